"""Finding beliefs that disagree with each other or with an episode. Nothing is changed."""

import re
from typing import Any, Literal, NamedTuple

from memstrata.core.context import Context
from memstrata.core.lookup import resolve
from memstrata.domain.memory import Memory
from memstrata.domain.quoting import one_line, quoted
from memstrata.domain.view import Filter
from memstrata.text.sentences import sentences

Stance = Literal["supports", "challenges", "related"]

_NEAREST_BELIEFS = 20
_QUERY_CHARS = 2000
_SPEAKS_OF_IT = 0.6
_TOUCHES_ON_IT = 0.5


class Contradiction(NamedTuple):
    first: Memory
    second: Memory
    reason: str

    def to_dict(self) -> dict[str, Any]:
        return {
            "first": self.first.to_dict(),
            "second": self.second.to_dict(),
            "reason": self.reason,
        }


class Bearing(NamedTuple):
    """What an episode means for one belief."""

    belief: Memory
    stance: Stance
    reason: str

    def to_dict(self) -> dict[str, Any]:
        return self.belief.to_dict() | {"stance": self.stance, "reason": self.reason}


def suspected(ctx: Context, scope: str | None = None) -> list[Contradiction]:
    """Pairs of active beliefs that differ by a negation, a number or an opposite."""
    from memstrata.records.contradiction_rules import contradicting_pairs

    beliefs = _beliefs(ctx, scope)
    pairs = contradicting_pairs([belief.content for belief in beliefs])
    return [Contradiction(beliefs[one], beliefs[other], reason) for one, other, reason in pairs]


def contradictions(ctx: Context, scope: str | None = None) -> list[Contradiction]:
    """Pairs of active beliefs that seem to disagree. A bound language model has the last word."""
    from memstrata.records import judging

    beliefs = _beliefs(ctx, scope)
    if (pairs := judging.contradicting(ctx, beliefs)) is None:
        return suspected(ctx, scope)
    return [Contradiction(beliefs[one], beliefs[other], reason) for one, other, reason in pairs]


def suspicions_about(ctx: Context, memory: Memory) -> list[str]:
    """A warning for each belief that a belief just written seems to contradict."""
    if memory.kind != "belief":
        return []
    from memstrata.records.contradiction_rules import contradiction

    # A model gets no command to run, since its shell would run it as the user.
    advice = "; to retire that one: memstrata forget execute {}" if ctx.author == "user" else "."
    return [
        f"This may contradict {other.short_id} {quoted(one_line(other.content))} ({reason}). Both"
        f" stay active{advice.format(other.short_id)}"
        for other in _beliefs_near(ctx, memory.content, semantic=False)
        if (reason := contradiction(memory.content, other.content))
    ]


def revise(ctx: Context, episode_id: str) -> list[Bearing]:
    """The beliefs that an episode supports or challenges, for the caller to act on."""
    from memstrata.records import judging

    episode = resolve(ctx, episode_id, kinds=("episode",))
    near = _beliefs(ctx, None)
    if len(near) > _NEAREST_BELIEFS:
        near = _beliefs_near(ctx, episode.text, semantic=True)
    if (judged := judging.bearings(ctx, episode, near)) is not None:
        return [Bearing(*verdict) for verdict in judged]
    found = (_bearing(episode, belief) for belief in near)
    return sorted(filter(None, found), key=lambda bearing: bearing.stance == "related")


def _beliefs(ctx: Context, scope: str | None) -> list[Memory]:
    found = ctx.store.memories.find(Filter(view=ctx.view(scope), kinds=("belief",)))
    return [ctx.with_strength(belief) for belief in found]


def _beliefs_near(ctx: Context, text: str, *, semantic: bool) -> list[Memory]:
    from memstrata.recall.search import search

    hits = search(
        ctx,
        text[:_QUERY_CHARS],
        limit=_NEAREST_BELIEFS,
        kinds=("belief",),
        min_strength=0.0,
        track_access=False,
        semantic=semantic,
    )
    return [hit.memory for hit in hits]


def _bearing(episode: Memory, belief: Memory) -> Bearing | None:
    """Judge by a lesson or outcome that mentions the belief, or else by how the episode went."""
    from memstrata.records.contradiction_rules import bearing

    findings = [*episode.details.get("lessons", ()), episode.details.get("outcome", "")]
    clauses = [
        clause.rstrip(".")
        for sentence in sentences("\n".join(findings))
        for clause in re.split("[;:] ", sentence)
    ]
    closest = max(clauses, key=lambda clause: bearing(clause, belief.content)[0], default="")
    share, difference = bearing(closest, belief.content)
    if share >= _SPEAKS_OF_IT:
        said = quoted(one_line(closest))
        if difference:
            return Bearing(belief, "challenges", f"{said} differs by {difference}")
        return Bearing(belief, "supports", f"{said} says much the same")
    if bearing(episode.text, belief.content)[0] < _TOUCHES_ON_IT:
        return None
    match episode.details.get("outcome_type"):
        case "success":
            return Bearing(belief, "supports", "the episode is about it, and succeeded")
        case "failure":
            return Bearing(belief, "challenges", "the episode is about it, and failed")
    return Bearing(belief, "related", "the episode is about it")
