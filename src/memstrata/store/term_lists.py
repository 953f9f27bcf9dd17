"""For each term, the list of the passages that hold it.

A database's own full-text index visits every match of a common term. These lists are read whole, in
a few rows, and scored as arrays. A shelf's newest passages join them a run at a time, and until
then a search reads their terms from `search_entries`.
"""

import struct
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import filterfalse, groupby

from memstrata.store.database import Database, Row, batches, marks
from memstrata.store.shelves import ROOM, Shelf

RUN = 128
BLOCK = 16_384
"""Passages to a row. A holder is its place in the block, as two bytes, the high one first."""


def packed(places: Sequence[int]) -> bytes:
    return struct.pack(f">{len(places)}H", *places)


def _unpacked(data: bytes) -> tuple[int, ...]:
    return struct.unpack(f">{len(data) // 2}H", data)


def stretches(first: int, last: int) -> Iterator[tuple[int, int]]:
    """The first and last number in each block that these passages reach."""
    for block in range(first // BLOCK, last // BLOCK + 1):
        yield max(first, block * BLOCK), min(last, (block + 1) * BLOCK - 1)


def holders_between(db: Database, first: int, last: int) -> dict[str, list[int]]:
    """By term, the places of its holders in one block, as `search_entries` has them."""
    sql = "SELECT seq, terms FROM search_entries WHERE seq BETWEEN ? AND ? ORDER BY seq"
    return _by_term(db.rows(sql, (first, last)))


def _by_term(entries: Iterable[tuple[int, str]]) -> dict[str, list[int]]:
    holders: defaultdict[str, list[int]] = defaultdict(list)
    for seq, terms in entries:
        place = seq % BLOCK
        for term in set(terms.split(" ")):
            holders[term].append(place)
    holders.pop("", None)
    return holders


def take_out(db: Database, seqs: Sequence[int]) -> None:
    """Before these passages leave `search_entries`.

    A common term's list is long, so it is rewritten once, at the end of the write.
    """
    entries = db.rows(
        "SELECT e.seq, e.terms FROM search_entries e CROSS JOIN search_shelves s"
        f" WHERE e.seq IN ({marks(seqs)}) AND s.id = e.seq / {ROOM}"
        f" AND e.seq % {ROOM} <= s.listed",
        seqs,
    )
    db.defer(_rewrite_without, entries)


def _rewrite_without(db: Database, entries: list[Row]) -> None:
    for block, group in groupby(sorted(entries), lambda entry: entry[0] // BLOCK):
        gone = {term: set(places) for term, places in _by_term(group).items()}
        for terms in batches(gone):
            wanted = f"block = ? AND term IN ({marks(terms)})"
            rows = db.rows(f"SELECT term, places FROM search_lists WHERE {wanted}", [block, *terms])
            kept = {
                term: list(filterfalse(gone[term].__contains__, _unpacked(data)))
                for term, data in rows
            }
            db.execute(f"DELETE FROM search_lists WHERE {wanted}", [block, *terms])
            db.execute_many(
                "INSERT INTO search_lists (block, term, places) VALUES (?, ?, ?)",
                [(block, term, packed(places)) for term, places in kept.items() if places],
            )


def agree(db: Database, shelf: Shelf) -> bool:
    """Whether a shelf's lists name what `search_entries` holds, and no more."""
    base = shelf.first - shelf.first % ROOM
    for first, last in stretches(base, shelf.last):
        with db.snapshot():
            listed = db.value("SELECT listed FROM search_shelves WHERE id = ?", (base // ROOM,))
            expected = holders_between(db, first, min(last | BLOCK - 1, base + (listed or 0)))
            sql = "SELECT term, places FROM search_lists WHERE block = ?"
            rows = db.rows(sql, (first // BLOCK,))
        if {term: sorted(_unpacked(data)) for term, data in rows} != expected:
            return False
    return True
