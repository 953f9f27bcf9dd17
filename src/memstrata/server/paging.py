"""Pages of a list.

A cursor names the item that a page ended on, so a write elsewhere in the list moves nothing.
"""

from collections.abc import Callable, Sequence
from operator import methodcaller
from typing import Annotated, Any, NamedTuple

from fastapi import Depends, Query

from memstrata.domain import limits
from memstrata.domain.errors import UsageError
from memstrata.domain.times import from_micros, to_micros
from memstrata.domain.view import Bookmark

_FARTHEST = 10**9
_CURSOR = r"^(-?[0-9]{1,18}_){1,5}[0-9A-Za-z-]{1,64}$"


class Window(NamedTuple):
    limit: int
    offset: int
    after: Bookmark | None

    def page(
        self,
        found: Sequence[Any],
        mark: Callable[[Any], Bookmark],
        spell: Callable[[Any], dict[str, Any]] = methodcaller("to_dict"),
    ) -> dict[str, Any]:
        """`found` starts where the window does, and has over `limit` items if a page follows."""
        items, more = found[: self.limit], len(found) > self.limit
        return {
            "items": [*map(spell, items)],
            "next_cursor": _cursor(mark(items[-1])) if more else None,
            "next_offset": self.offset + self.limit if more and not self.after else None,
        }


def _cursor(mark: Bookmark) -> str:
    return "_".join(map(str, (to_micros(mark.time), *mark.rank, mark.id)))


async def _window(
    limit: Annotated[int, Query(ge=1, le=limits.LIST_ITEMS)] = 50,
    cursor: Annotated[
        str | None, Query(pattern=_CURSOR, description="The `next_cursor` of the page before.")
    ] = None,
    offset: Annotated[int, Query(ge=0, le=_FARTHEST, description="How many to jump over.")] = 0,
) -> Window:
    if cursor is None:
        return Window(limit, offset, None)
    micros, *rank, last = cursor.split("_")
    try:
        return Window(
            limit, offset, Bookmark(from_micros(int(micros)), tuple(map(int, rank)), last)
        )
    except (OverflowError, ValueError):
        raise UsageError("cursor: pass a page's `next_cursor` as it is") from None


Paging = Annotated[Window, Depends(_window)]
