"""Where a memory came from, and what came from it."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from memstrata.core.context import Context
from memstrata.core.lookup import resolve, visible
from memstrata.core.remote.calls import served
from memstrata.domain.memory import SHORT_ID, Memory


class Link(NamedTuple):
    """One memory in a chain of provenance."""

    id: str
    depth: int
    """0 for the memory asked about, 1 for its sources, and so on."""
    cited_by: str | None
    memory: Memory | None
    """None for a source that was erased, or that is private to someone else."""

    @property
    def short_id(self) -> str:
        return self.memory.short_id if self.memory else self.id[:SHORT_ID]

    def to_dict(self) -> dict[str, Any]:
        shown = self.memory.to_dict() if self.memory else {"id": self.id, "state": "unavailable"}
        return shown | {"depth": self.depth, "cited_by": self.cited_by}


@served("why", "read")
def why(ctx: Context, memory_id: str) -> list[Link]:
    """The memory and then its sources, depth first. A shared source's own are listed once."""
    root = resolve(ctx, memory_id)
    chain: list[Link] = []
    followed: set[str] = set()
    waiting = [Link(root.id, 0, None, root)]
    while waiting:
        link = waiting.pop()
        chain.append(link)
        if link.memory is None or link.id in followed:
            continue
        followed.add(link.id)
        sources = {source.id: source for source in cited(ctx, link.memory.derived_from)}
        waiting += (
            Link(source_id, link.depth + 1, link.id, sources.get(source_id))
            for source_id in reversed(link.memory.derived_from)
        )
    return chain


def derived(ctx: Context, memory: Memory) -> list[Memory]:
    """The memories that cite this one and that the caller may see."""
    return visible(ctx, ctx.store.memories.derived_from(memory.id))


def cited(ctx: Context, ids: Iterable[str]) -> list[Memory]:
    """The memories with these ids that the caller may see, in the order given."""
    stored = ctx.store.memories.by_id(listed := list(ids))
    return visible(ctx, (stored[memory_id] for memory_id in listed if memory_id in stored))


def replaced(ctx: Context, memory_id: str) -> list[Memory]:
    """The memories whose place this one took."""
    return visible(ctx, ctx.store.memories.replaced_by(resolve(ctx, memory_id)))
