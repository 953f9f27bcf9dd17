"""Counting a retrieval, which strengthens a memory."""

from collections.abc import Sequence

from memstrata.core.context import Context
from memstrata.domain import strength
from memstrata.domain.errors import StoreError
from memstrata.domain.memory import LEARNED, Memory


def record_access(ctx: Context, memories: Sequence[Memory]) -> list[Memory]:
    """Count one retrieval of each memory, and return them as they then stand.

    A read does not fail because the store is busy or read-only: it goes uncounted, with a warning.
    """
    if not memories or not ctx.counts_access:
        return [ctx.with_strength(memory) for memory in memories]
    now = ctx.now()
    # Using a message also counts as using what was learned from it.
    citing = (ctx.store.memories.derived_from(memory.id) for memory in memories if memory.processed)
    learned = [memory for group in citing for memory in group if memory.source == LEARNED]
    try:
        with ctx.store.write(incidental=True, turn="rows"):
            # Read again under the lock, so that two readers both count.
            current = ctx.store.memories.locked({memory.id for memory in (*memories, *learned)})
            counted = {
                memory.id: strength.accessed(memory, now, ctx.decay(memory.project))
                for memory in current
                if memory.state == "active"
            }
            ctx.store.memories.save_traces(counted.values())
    except StoreError as error:
        ctx.warn(f"This read was not counted: {error}")
        counted = {}
    return [ctx.with_strength(counted.get(memory.id, memory)) for memory in memories]
