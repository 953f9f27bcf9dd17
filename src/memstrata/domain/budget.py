"""Counting tokens, and choosing what fits.

One token is 4 ASCII characters or 1 other character. Costs are counted in quarters of a token,
so that the cost of a whole is the sum of its parts.
"""

from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Sequence
from typing import TypeVar

from memstrata.domain.errors import UsageError
from memstrata.domain.quoting import shorten

T = TypeVar("T")

DEFAULT_BUDGET = 8_000
CONTEXT_BUDGET = 800
MIN_BUDGET = 100
MAX_BUDGET = 50_000
MAX_ITEM_CHARS = 500
QUARTERS = 4

_MISSES_TO_GIVE_UP = 25


def checked_budget(budget: int) -> int:
    if isinstance(budget, bool) or not isinstance(budget, int):
        raise UsageError(f"Budget must be a whole number of tokens, not {budget!r}")
    if budget < MIN_BUDGET:
        raise UsageError(f"Budget must be at least {MIN_BUDGET}")
    return min(budget, MAX_BUDGET)


def cost(text: str) -> int:
    ascii_length = len(text.encode("ascii", errors="ignore"))
    return ascii_length + QUARTERS * (len(text) - ascii_length)


def tokens(text: str) -> int:
    return -(-cost(text) // QUARTERS)


def cut_to_fit(text: str, room: int, price: Callable[[str], int], least: int = 0) -> str | None:
    """The longest start of `text` whose `price` is within `room`; None if under `least` long."""
    if len(text) <= room and price(text) <= room:
        return text
    lengths = range(least, min(len(text), room))
    fitting = bisect_right(lengths, room, key=lambda length: price(shorten(text, length)))
    return shorten(text, lengths[fitting - 1]) if fitting else None


def select(
    ranked: Sequence[tuple[str, T]],
    room: int,
    half: int,
    price: Callable[[T, int], int | None],
) -> list[T]:
    """The best items that fit `room`, in the order of `ranked`, which pairs each with its kind.

    No kind takes more than `half` while another has items waiting. `price` gives an item's cost,
    or None when it has no place in the given room; it may read the store, so a kind whose items
    keep missing is given up.
    """
    spent: Counter[str] = Counter()
    chosen: dict[int, T] = {}

    def take(positions: Sequence[int], capped: Callable[[str], bool]) -> list[int]:
        """Take what fits, and return the positions that only their kind's cap kept out."""
        nonlocal room
        misses: Counter[str] = Counter()
        held_back: list[int] = []
        full: set[str] = set()
        for position in positions:
            kind, item = ranked[position]
            if kind in full:
                held_back.append(position)
            elif misses[kind] < _MISSES_TO_GIVE_UP:
                needed = price(item, room)
                if needed is None:
                    misses[kind] += 1
                elif spent[kind] + needed > half and capped(kind):
                    full.add(kind)
                    held_back.append(position)
                else:
                    chosen[position] = item
                    spent[kind] += needed
                    room -= needed
        return held_back

    waiting = take(range(len(ranked)), lambda kind: True)
    rivals = {ranked[position][0] for position in waiting}
    # A lone waiting kind may have the rest. So may a kind's first item, or two kinds of large
    # items would keep each other out.
    take(waiting, lambda kind: len(rivals) > 1 and spent[kind] > 0)
    return [chosen[position] for position in sorted(chosen)]
