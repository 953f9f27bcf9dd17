"""The passages nearest to a vector: a shortlist by their codes, and then by exact angle."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from memstrata.domain.view import Filter
from memstrata.store.codes import Codes, closest_first
from memstrata.store.database import Database
from memstrata.store.filters import where
from memstrata.store.shelves import Shelf

if TYPE_CHECKING:
    from memstrata.store.index import SearchIndex

_SHORTLIST = 4
"""How many times the wanted number of vectors is compared exactly."""
_WIDER = 10


class Nearest:
    def __init__(self, db: Database, index: "SearchIndex") -> None:
        self._db, self._index, self._codes = db, index, Codes(db)

    def find(
        self, model: int, vector: bytes, shelf: Shelf, wanted: Filter, limit: int
    ) -> list[int]:
        def best_of(shortlist: Iterable[int]) -> list[int]:
            ranked = closest_first(vector, self._index.vectors(shortlist, model))
            return self._index.wanted_among(ranked, wanted, limit)

        count = _SHORTLIST * limit
        for tried in (count, _WIDER * count):
            if shelf.size <= tried:
                return best_of(range(shelf.first, shelf.last + 1))
            found = best_of(self._codes.shortlist(model, vector, shelf, tried))
            if len(found) == limit:
                return found
        # The filter is narrow, so ask what passes it.
        condition, params = where(wanted)
        rows = self._db.rows(
            "SELECT p.seq FROM search_passages p CROSS JOIN memories m"
            f" WHERE p.seq BETWEEN ? AND ? AND m.seq = p.memory AND {condition}",
            [shelf.first, shelf.last, *params],
        )
        return best_of(self._codes.shortlist(model, vector, shelf, count, [seq for (seq,) in rows]))
