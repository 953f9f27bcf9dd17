"""What the prompt hook would add to a prompt, and why it would leave the rest out."""

from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from memstrata.core import team_rules
from memstrata.core.context import Context
from memstrata.core.formats.noise import spoken
from memstrata.domain.budget import tokens
from memstrata.domain.memory import Memory
from memstrata.domain.strength import WEAK
from memstrata.recall import gate
from memstrata.recall.injection import Rehearsal, injection_settings, rehearse
from memstrata.recall.note import Quote
from memstrata.recall.ranking import Hit
from memstrata.recall.search import checked_query, search
from memstrata.text.small_talk import has_subject

Reason = Literal[
    "at_start", "repeat", "budget", "faded", "replaced", "unsure", "weaker", "archived", "elsewhere"
]

_LOOKED_AT = 12
_OUT_OF_REACH = 3
_EXPLANATIONS: dict[Reason, str] = {
    "at_start": "The agent has it from the start block.",
    "repeat": "It says the same as one that is given.",
    "budget": "It does not fit in the budget for a prompt.",
    "faded": "It has faded too far to be given unasked.",
    "replaced": "A later word has replaced it.",
    "unsure": "It is not likely enough to bear on the prompt.",
    "weaker": "It adds too little to the better matches.",
    "archived": "It is archived.",
    "elsewhere": "It belongs to another project.",
}


class LeftOut(NamedTuple):
    memory: Memory
    passage: str
    reason: Reason

    def to_dict(self) -> dict[str, Any]:
        told = {"memory": self.memory.to_dict(), "explanation": _EXPLANATIONS[self.reason]}
        return self._asdict() | told


class Preview(NamedTuple):
    text: str
    """The block, or "" if the hook would add nothing."""
    summary: str
    left_out: list[LeftOut]
    """The nearest misses."""

    def to_dict(self) -> dict[str, Any]:
        return self._asdict() | {"left_out": [miss.to_dict() for miss in self.left_out]}


def preview(ctx: Context, prompt: str, *, cap: int | None = None) -> Preview:
    """What a new conversation would get with its first prompt. Nothing is kept or strengthened."""
    said = spoken(checked_query(prompt))
    if not injection_settings(ctx).additions:
        return Preview("", "Nothing is added to prompts: the setting `additions` is off.", [])
    if not has_subject(said):
        return Preview("", "Nothing is added: the prompt has no subject to look for.", [])
    tried = rehearse(ctx, prompt, cap)
    summary = f"It adds {tokens(tried.text)} tokens, of at most {tried.budget}."
    left_out = [*_in_view(ctx, said, tried), *_out_of_reach(ctx, said)]
    return Preview(tried.text, summary if tried.text else "Nothing is added.", left_out)


def _in_view(ctx: Context, said: str, tried: Rehearsal) -> Iterator[LeftOut]:
    told = {quote.memory.id for quote in tried.quotes}
    for quote in (quote for group in tried.groups for quote in group.quotes):
        if quote.memory.id not in told:
            told.add(quote.memory.id)
            yield LeftOut(quote.memory, quote.text, _why_not_added(quote, tried))
    hits = search(ctx, said, limit=_LOOKED_AT, min_strength=0, track_access=False)
    for hit in hits:
        if hit.memory.id not in told:
            yield LeftOut(hit.memory, hit.passage, _why_not_found(hit, tried))


def _why_not_added(quote: Quote, tried: Rehearsal) -> Reason:
    if tried.held(quote):
        return "at_start"
    return "repeat" if any(quote.repeats(given) for given in tried.quotes) else "budget"


def _why_not_found(hit: Hit, tried: Rehearsal) -> Reason:
    if tried.held(Quote(hit.memory)):
        return "at_start"
    if hit.memory.strength < WEAK:
        return "faded"
    if hit.evidence.corrected_by:
        return "replaced"
    bar = gate.PROMPT.others if tried.groups else gate.PROMPT.best
    return "unsure" if hit.probability < gate.probability(bar) else "weaker"


def _out_of_reach(ctx: Context, said: str) -> Iterator[LeftOut]:
    """Good matches where the hook does not look."""
    likely, view = gate.probability(gate.PROMPT.best), team_rules.view(ctx)
    for hit in search(ctx, said, limit=_OUT_OF_REACH, state="archived"):
        if hit.probability >= likely:
            reason: Reason = "replaced" if hit.memory.superseded_by else "archived"
            yield LeftOut(hit.memory, hit.passage, reason)
    for hit in search(ctx, said, limit=_OUT_OF_REACH, scope="everywhere", track_access=False):
        if hit.probability >= likely and not view.sees(hit.memory):
            yield LeftOut(hit.memory, hit.passage, "elsewhere")
