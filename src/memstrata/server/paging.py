"""`limit` and `offset`, for every route that lists."""

from collections.abc import Sequence
from typing import Annotated, Any, NamedTuple

from fastapi import Depends, Query

from memstrata.domain import limits

_FARTHEST = 10**9


class Window(NamedTuple):
    limit: int
    offset: int

    def page(self, found: Sequence[Any]) -> dict[str, Any]:
        """`found` starts at the offset, and holds more than `limit` items if a page follows."""
        return {
            "items": [item.to_dict() for item in found[: self.limit]],
            "next_offset": self.offset + self.limit if len(found) > self.limit else None,
        }


async def _window(
    limit: Annotated[int, Query(ge=1, le=limits.LIST_ITEMS)] = 50,
    offset: Annotated[int, Query(ge=0, le=_FARTHEST)] = 0,
) -> Window:
    return Window(limit, offset)


Paging = Annotated[Window, Depends(_window)]
