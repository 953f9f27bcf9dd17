"""Reading the lists of passages that `postgres_index` keeps for each term."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from memstrata.store.database import Database
from memstrata.store.postgres_session import array
from memstrata.store.shelves import BLOCK, ROOM, RUN, Shelf

_PLACE = ">u4"
_PACKED = f"""
SELECT block / {ROOM // BLOCK}, term, string_agg(places, '') FROM search_terms
WHERE block = ANY(?) AND term = ANY(?) GROUP BY 1, 2
"""
_LAST_RUNS = f"""
SELECT e.seq, e.terms FROM unnest(?::bigint[]) s (last), LATERAL (
    SELECT seq, terms FROM search_entries WHERE seq BETWEEN last - last % {RUN} AND last OFFSET 0
) e
"""
_UNCUT = """
SELECT term, (SELECT string_agg(int4send(seq::int4), '') FROM search_entries
    WHERE words @> ARRAY[term]) FROM unnest(?::text[]) q (term)
"""


class Lists:
    """What one snapshot has read."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self._places: dict[tuple[str, Shelf], bytes] = {}
        self._last_run: dict[Shelf, list[tuple[bytes, str]]] = {}

    def read(self, terms: Sequence[str], among: Sequence[Shelf]) -> None:
        unread = [(term, one) for term in terms for one in among if (term, one) not in self._places]
        if not unread:
            return
        listed = array(list({term for term, _ in unread}))
        cut = [shelf for shelf in among if shelf.first > ROOM]
        blocks = [n for one in cut for n in range(one.first // BLOCK, one.last // BLOCK + 1)]
        rows = self._db.rows(_PACKED, (array(blocks), listed))
        if len(cut) < len(among):
            rows += [(0, *row) for row in self._db.rows(_UNCUT, (listed,))]
        found = {(term, shelf): places for shelf, term, places in rows}
        if new := {one.first // ROOM: one for one in cut if one not in self._last_run}:
            self._last_run |= {shelf: [] for shelf in new.values()}
            for seq, held in self._db.rows(_LAST_RUNS, (array([s.last for s in new.values()]),)):
                self._last_run[new[seq // ROOM]].append(((seq % ROOM).to_bytes(4), f" {held} "))
        for term, shelf in unread:
            needle, packed = f" {term} ", found.get((term, shelf.first // ROOM)) or b""
            unpacked = [place for place, held in self._last_run.get(shelf, ()) if needle in held]
            self._places[term, shelf] = packed + b"".join(unpacked)

    def last(
        self, every: Sequence[str], some: Sequence[str], shelf: Shelf, limit: int
    ) -> list[int]:
        """The last passages that hold `every` term and, if any are given, one of `some`."""
        lists = [self._places[term, shelf] for term in every]
        lists += [b"".join([self._places[term, shelf] for term in some])] if some else []
        if not all(lists):
            return []
        first, stop = shelf.first % ROOM, shelf.last % ROOM + 1
        held = np.ones(shelf.size, np.bool_)
        for places in lists:
            # Places past the end of a stretch fall on the one that is left over.
            own = np.zeros(stop + 1, np.bool_)
            own.put(np.frombuffer(places, _PLACE), True, mode="clip")
            held &= own[first:stop]
        return (shelf.first + np.flatnonzero(held)[::-1][:limit]).tolist()  # type: ignore[no-any-return]


def agree(db: Database, block: int) -> bool:
    """Whether a block's lists name what `search_entries` holds, and no more."""
    first = block * BLOCK
    span = "FROM search_entries WHERE seq BETWEEN ? AND ?"
    last = db.value(f"SELECT max(seq) {span}", (first, first | ROOM - 1)) or 0
    expected: defaultdict[str, set[int]] = defaultdict(set)
    for seq, terms in db.rows(f"SELECT seq, terms {span}", (first, first + BLOCK - 1)):
        for term in filter(None, terms.split(" ")):
            expected[term].add(seq % ROOM)
    rows = db.rows("SELECT term, places FROM search_terms WHERE block = ?", (block,))
    stored = {term: set(np.frombuffer(places, _PLACE).tolist()) for term, places in rows}
    unpacked = set(range((last - last % RUN) % ROOM, last % ROOM + 1))
    return all(
        expected[term] - unpacked <= stored.get(term, set()) <= expected[term]
        for term in {*stored, *expected}
    )
