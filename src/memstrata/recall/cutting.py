"""Cutting into passages the memories that are still indexed whole, as after an upgrade."""

from itertools import accumulate

from memstrata.core.context import Context
from memstrata.store.database import Turn
from memstrata.store.index import Passage
from memstrata.store.shelves import is_shared

_CHARACTERS_A_PASSAGE = 400
_AT_ONCE = 100
"""Passages: few enough that other writers do not notice the wait."""


def cut_some(ctx: Context, passages: int, *, incidental: bool = False) -> list[Passage]:
    """Cut the oldest, to about this many passages in all. Returns those that need a vector."""
    index, memories = ctx.store.index, ctx.store.memories
    sizes = index.uncut(passages)
    before = accumulate(sizes.values(), initial=0)
    room = passages * _CHARACTERS_A_PASSAGE
    chosen = [seq for seq, taken in zip(sizes, before, strict=False) if taken < room]
    found = memories.by_seq(chosen)
    others = any(memory.owner != ctx.owner and not is_shared(memory) for memory in found.values())
    turn: Turn = "stack" if others else "common"
    lacking = []
    with ctx.store.write(incidental=incidental, turn=turn):
        # Another writer may have cut or changed some meanwhile.
        still = [seq for seq in index.uncut(passages) if seq in chosen]
        found = memories.by_seq(still)
        for seq in still:
            if memory := found.get(seq):
                lacking += index.replace(seq, memory, memory)
            else:
                index.remove(seq)
    return lacking


def cut_all(ctx: Context) -> None:
    while ctx.store.index.uncut(1):
        cut_some(ctx, _AT_ONCE)
