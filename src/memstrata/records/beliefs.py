"""Beliefs over time: gaining confidence, and giving way to better ones."""

from collections.abc import Iterable
from typing import Any

from memstrata.core import provenance, superseded, writing
from memstrata.core.context import Context
from memstrata.core.drafts import new_memory
from memstrata.core.lookup import resolve, resolve_active
from memstrata.core.reading import list_memories
from memstrata.domain import strength, validation
from memstrata.domain.errors import UsageError
from memstrata.domain.memory import Draft, Memory, digest
from memstrata.domain.view import Filter, View
from memstrata.records.entries import reported

_BELIEF = ("belief",)
_SHARE_OF_DOUBT_REMOVED = 0.05


def list_beliefs(ctx: Context, *, all: bool = False, scope: str | None = None) -> list[Memory]:
    """Active beliefs, the most confident first; with `all`, retired ones follow."""
    states = ("active", "archived") if all else ("active",)
    found = list_memories(ctx, _BELIEF, scope=scope, state=states, limit=None)
    return sorted(found, key=lambda belief: (belief.state != "active", -belief.confidence))


def reinforce(ctx: Context, belief_id: str, derived_from: Iterable[str] = ()) -> Memory:
    """Count one more confirmation: a little more confidence, and full strength."""
    evidence = [
        resolve(ctx, source).id for source in validation.several(derived_from, "derived_from")
    ]
    with ctx.store.write():
        belief = resolve_active(ctx, belief_id, kinds=_BELIEF)
        return _reinforce(ctx, belief, derived_from=(*belief.derived_from, *evidence))


def _reinforce(ctx: Context, belief: Memory, **changes: Any) -> Memory:
    renewed = strength.renewed(belief, ctx.now(), ctx.decay(belief.project))
    if ctx.author == "model" and belief.trusted:
        ctx.notice("This belief is the user's, so only its strength was renewed.")
        return writing.retrace(ctx, renewed, "belief.reinforced")
    times = belief.details.get("times_reinforced", 0) + 1
    changes["details"] = {**changes.get("details", belief.details), "times_reinforced": times}
    doubt = 1 - belief.confidence
    changes.setdefault("confidence", belief.confidence + _SHARE_OF_DOUBT_REMOVED * doubt)
    return writing.revise(ctx, belief, "belief.reinforced", trace=renewed.trace, **changes)


def supersede(
    ctx: Context, belief_id: str, statement: str, confidence: float | None = None
) -> Memory:
    """Retire a belief in favour of a new one, which is returned. The old one stays in history.

    If an active belief says the same already, that one is reinforced and takes its place.
    """
    with ctx.store.write():
        old = resolve_active(ctx, belief_id, kinds=_BELIEF)
        draft = validation.checked(
            Draft(
                content=statement,
                kind="belief",
                key=old.key,
                author=ctx.author,
                tags=old.tags,
                importance=old.importance,
                confidence=0.8 if confidence is None else confidence,
                protected=old.protected,
                derived_from=(old.id,),
                details={"supersedes": old.id},
            )
        )
        if digest(draft.content) == digest(old.content):
            raise UsageError(f"{old.short_id} already says that; use `belief reinforce`")
        if ctx.author == "model" and old.trusted:
            suggested = writing.change(
                ctx, old, "belief.revised", content=draft.content, confidence=draft.confidence
            )
            return reported(ctx, suggested)
        held = _holding(ctx, draft.content, old.project)
        new = held or new_memory(ctx, draft, old.project)
        superseded.supersede(ctx, old, new, "belief.deactivated")
        if held:
            return _succeed(ctx, held, old, confidence)
        return writing.insert(ctx, new, "belief.revised", supersedes=old.id)


def _holding(ctx: Context, statement: str, project: str | None) -> Memory | None:
    """An active belief with this text, in the same scope or else global."""
    wanted = Filter(view=View(ctx.owner, project), kinds=_BELIEF, digest=digest(statement))
    return min(ctx.store.memories.find(wanted), key=lambda memory: not memory.project, default=None)


def _succeed(ctx: Context, held: Memory, old: Memory, confidence: float | None) -> Memory:
    """`held` does not cite `old`, which may well be derived from it."""
    changes: dict[str, Any] = {"details": {"supersedes": old.id, **held.details}}
    if held.key is None and held.project == old.project:
        changes["key"] = old.key
    if confidence is not None:
        changes["confidence"] = confidence
    if ctx.author == "user" and not held.trusted:
        changes["verification"] = "confirmed"
    ctx.notice(f"Already known as {held.short_id}; reinforced it.")
    return _reinforce(ctx, held, **changes)


def lineage(ctx: Context, belief_id: str) -> list[Memory]:
    """The beliefs that this one replaced, itself, and those that replaced it, oldest first."""
    start = resolve(ctx, belief_id, kinds=_BELIEF)
    seen = {start.id}

    def follow(link: str) -> list[Memory]:
        chain = [start]
        while (next_id := chain[-1].details.get(link)) and next_id not in seen:
            seen.add(next_id)
            chain += provenance.cited(ctx, [next_id])
        return chain[1:]

    return [*reversed(follow("supersedes")), start, *follow("superseded_by")]
