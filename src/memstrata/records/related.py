"""What to show before an erasure: memories that may say the same, and what will be erased too."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

from memstrata.core import provenance
from memstrata.core.context import Context
from memstrata.core.keeping import leaving_with
from memstrata.core.lookup import changeable, resolve
from memstrata.core.remote.calls import served
from memstrata.domain.errors import UsageError
from memstrata.domain.matching import Phrases
from memstrata.domain.memory import Memory
from memstrata.domain.view import Filter
from memstrata.records import erase_copies
from memstrata.records.private_details import mentions, private_details
from memstrata.store import texts


@dataclass(frozen=True)
class Related:
    """The other memories that may say what the `memories` say. Each is in one list only."""

    memories: list[Memory]
    copies: list[Memory]
    """Messages and other memories that hold the text, now or in an earlier revision."""
    derived: list[Memory]
    sources: list[Memory]
    same_detail: list[Memory]
    """Those that hold the same phone number, address or code, in other words."""
    going_too: dict[str, int]
    """How many of the caller's checkpoints, suggestions and reasons were made from `memories`."""
    quoting: dict[str, int]
    """How many others hold their text. These stay, unless all that is related is erased."""
    learned: list[Memory]
    """What was learned from the `memories` in their words, and is erased with them."""

    @property
    def others(self) -> list[Memory]:
        return [*self.copies, *self.derived, *self.sources, *self.same_detail]

    def to_dict(self) -> dict[str, Any]:
        return {
            name: found if isinstance(found, dict) else [memory.to_dict() for memory in found]
            for name, found in vars(self).items()
        }


@served("related", "read")
def related(ctx: Context, ids: str | Iterable[str], *, scope: str | None = None) -> Related:
    """What to consider forgetting with these memories: copies, derived memories and sources."""
    memories = resolved(ctx, ids, scope)
    seen = {memory.id for memory in memories}

    def unseen(found: Iterable[Memory]) -> list[Memory]:
        new = [memory for memory in found if memory.id not in seen]
        seen.update(memory.id for memory in new)
        return new

    with ctx.store.snapshot():
        learned = unseen(leaving_with(ctx, memories))
        versions = versions_of(ctx, memories)
        phrases = Phrases(versions)
        details = {detail for version in versions for detail in private_details(version.text)}
        copies, alike = _holders(ctx, phrases, details)
        # A link says more about a memory than a shared text does.
        sources = unseen(_reached(memories, lambda memory: _visible(ctx, memory.derived_from)))
        derived = unseen(
            _reached(memories + copies, lambda memory: provenance.derived(ctx, memory))
        )
        linked = erase_copies.made_from(ctx, memories)
        quoting = erase_copies.holding(ctx, phrases.cut).without(linked)
    copies = unseen(copies)
    counts = linked.counts(), quoting.counts()
    return Related(memories, copies, derived, sources, unseen(alike), *counts, learned)


def with_details_of(ctx: Context, text: str) -> list[Memory]:
    """The memories that hold a private detail of `text`, however they write it."""
    details = private_details(text)
    return _holders(ctx, Phrases([]), details)[1] if details else []


def resolved(ctx: Context, ids: str | Iterable[str], scope: str | None) -> list[Memory]:
    given = [ids] if isinstance(ids, str) else list(ids or ())
    if not given:
        raise UsageError("give the id of a memory to forget")
    found = (
        changeable(resolve(ctx, memory_id, scope=scope or "everywhere")) for memory_id in given
    )
    return list({memory.id: memory for memory in found}.values())


def versions_of(ctx: Context, memories: Sequence[Memory]) -> list[Memory]:
    edited = (memory for memory in memories if memory.revision > 1)
    return [*(old for memory in edited for old in ctx.store.revisions.of(memory.id)), *memories]


def _holders(
    ctx: Context, phrases: Phrases, details: set[str]
) -> tuple[list[Memory], list[Memory]]:
    """The memories that repeat one of the `phrases`, and those that mention one of the details."""
    stored = Filter(view=ctx.view("everywhere"), states=("active", "archived"))
    copies, alike = set(), set()
    for text in chain(texts.current(ctx.store.db, stored), texts.earlier(ctx.store.db, stored)):
        words = f"{text.content}\n{text.details}\n{text.key or ''}"
        if phrases.is_one(text.content) or phrases.found_in(words):
            copies.add(text.id)
        elif details and mentions(words, details):
            alike.add(text.id)
    return _visible(ctx, copies), _visible(ctx, alike)


def _visible(ctx: Context, ids: Iterable[str]) -> list[Memory]:
    return sorted(provenance.cited(ctx, ids), key=lambda memory: (memory.occurred_at, memory.id))


def _reached(start: Sequence[Memory], step: Callable[[Memory], list[Memory]]) -> list[Memory]:
    found: dict[str, Memory] = {}
    waiting = list(start)
    while waiting:
        new = {memory.id: memory for memory in step(waiting.pop()) if memory.id not in found}
        found |= new
        waiting += new.values()
    return list(found.values())
