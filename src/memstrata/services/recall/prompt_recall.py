"""The few memories that a prompt calls for, found without a model."""

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING

from memstrata.domain.budget import MAX_ITEM_CHARS
from memstrata.domain.kinds import LOADED_KINDS
from memstrata.domain.layouts import Shown
from memstrata.domain.memory import Memory
from memstrata.domain.prompts import prompt_gate
from memstrata.domain.prompts.prompt_gate import Found, Prompt
from memstrata.domain.view import Filter, View
from memstrata.formats.sources.noise import spoken
from memstrata.services.context import Context

if TYPE_CHECKING:
    from memstrata.domain.search.ranking import Hit

_CANDIDATES = 12
_MOST = ((LOADED_KINDS, 4), (("raw",), 2))
"""Searched apart, so that a crowd of messages cannot hide a record."""
_NEAR_THE_BEST = 3.0
"""Log odds. Beside a clear match, a doubtful one is only in the way."""


def recall(ctx: Context, prompt: str, wanted: Callable[[Memory], bool]) -> list[Shown]:
    """The `wanted` memories that bear on `prompt`, records first, each from the part that does."""
    asked = prompt_gate.read_prompt(spoken(prompt))
    if not asked.words or not asked.sentences:
        return []
    # Imported here, since `thanks` needs no search.
    from memstrata.services.recall.search import search

    chosen: list[tuple[float, list[Shown]]] = []
    for kinds, most in _MOST:
        hits = search(
            ctx, asked.words, limit=_CANDIDATES, kinds=kinds, track_access=False, semantic=False
        )
        hits = [hit for hit in hits if wanted(hit.memory)]
        passed = list(_passing(asked, hits)) if hits else []
        chosen += sorted(passed, key=lambda pair: pair[0], reverse=True)[:most]
    least = max((odds for odds, _ in chosen), default=0) - _NEAR_THE_BEST
    shown = [item for odds, items in chosen if odds >= least for item in items]
    return [item for item in shown if wanted(item.memory) and not _is_hidden(ctx, item.memory)]


def _passing(asked: Prompt, hits: Sequence["Hit"]) -> Iterator[tuple[float, list[Shown]]]:
    """The odds of each hit that passes the gate, and what to show for it."""
    places = {(hit.memory.conversation, hit.memory.position): hit for hit in hits}
    memories = {hit.memory.id: hit.memory for hit in hits}
    found = [
        Found(hit.memory.text, hit.evidence.matched, hit.memory.conversation is not None)
        for hit in hits
    ]
    matches = prompt_gate.judge(asked, found, hits[0].evidence.frequencies, hits[0].evidence.size)
    for hit, match in zip(hits, matches, strict=True):
        if match is None:
            continue
        text = hit.memory.text
        far = match.start and len(text) > MAX_ITEM_CHARS
        shown = [Shown(hit.memory, f"...{text[match.start :]}" if far else text)]
        # What the user asked is little use without the answer.
        reply = places.get((hit.memory.conversation, (hit.memory.position or 0) + 1))
        if reply and (hit.memory.speaker, reply.memory.speaker) == ("user", "assistant"):
            shown.append(Shown(reply.memory, reply.memory.text))
        # A correction may share too few words with the prompt to pass by itself.
        if correction := memories.get(hit.evidence.corrected_by or ""):
            shown.insert(0, Shown(correction, correction.text))
        yield match.odds, shown


def _is_hidden(ctx: Context, memory: Memory) -> bool:
    """As in `load`, a project's key hides the same global key, but a model's not the user's."""
    if memory.key is None or memory.project is not None:
        return False
    view = View(ctx.owner, ctx.project(), "project")
    holders = ctx.store.memories.find(Filter(view=view, key=memory.key))
    return any(holder.trusted or not memory.trusted for holder in holders)
