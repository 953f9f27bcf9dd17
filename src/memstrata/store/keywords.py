"""The passages that hold the most weight of a query's terms."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from memstrata.store.database import Database, marks
from memstrata.store.least import least
from memstrata.store.shelves import ROOM, UNSORTED, Shelf
from memstrata.store.term_lists import BLOCK

Places = NDArray[np.intp]

_STEPS = 64
"""Scores are whole numbers, in this many steps to a weight of 1."""
_BEST = np.iinfo(np.uint16).max
_NONE = np.zeros(0, np.intp)
_NEWEST = f"""
SELECT e.seq, e.terms FROM search_shelves s CROSS JOIN search_entries e
WHERE s.id IN ({{}}) AND e.seq > s.id * {ROOM} + s.listed AND e.seq < (s.id + 1) * {ROOM}
"""


class Keywords:
    """One search's look-ups, inside a snapshot. Each term is read once."""

    def __init__(
        self, db: Database, shelves: Sequence[Shelf], uncut_holders: Callable[[str, int], list[int]]
    ) -> None:
        self._db, self._uncut_holders = db, uncut_holders
        self._shelves = {shelf.id: shelf for shelf in shelves}
        self._holders: dict[str, dict[int, Places]] = {}
        """By term and then by shelf."""
        cut = [shelf for shelf in shelves if shelf.id != UNSORTED]
        self._blocks = [
            block
            for shelf in cut
            if shelf.listed
            for block in range(shelf.first // BLOCK, shelf.last // BLOCK + 1)
        ]
        rows = db.rows(_NEWEST.format(marks(cut)), [shelf.id for shelf in cut]) if cut else []
        self._newest = [(seq, f" {terms} ") for seq, terms in rows]
        self._all_newest = "".join([terms for _, terms in self._newest])

    def frequencies(self, terms: Sequence[str], among: Iterable[Shelf]) -> dict[str, int]:
        """How many passages of these shelves hold each term."""
        self._read(terms)
        ids = {shelf.id for shelf in among}
        return {
            term: sum([len(held) for id_, held in self._holders[term].items() if id_ in ids])
            for term in terms
        }

    def best(
        self,
        weights: Mapping[str, float],
        shelf: Shelf,
        limit: int,
        among: Sequence[int] | None = None,
        *,
        holding: str = "",
    ) -> list[int]:
        """Up to `limit` passages by the weight of the terms they hold; the newest among equals.

        They are `among` those given, if any are, and with `holding` they hold that term too.
        """
        self._read([*weights, holding] if holding else weights)
        base = shelf.id * ROOM
        scores = np.zeros((self._shelves[shelf.id].last - base) // BLOCK * BLOCK + BLOCK, np.uint16)
        for term, weight in weights.items():
            if (held := self._holders[term].get(shelf.id)) is not None:
                scores[held] += max(1, round(_STEPS * weight))
        if holding:
            scores = _only(scores, self._holders[holding].get(shelf.id, _NONE))
        if among is not None:
            scores = _only(scores, np.array(among, np.intp) - base)
        newest_first = _BEST - scores[shelf.first - base : shelf.last - base + 1][::-1]
        return (shelf.last - least(newest_first, limit, below=_BEST)).tolist()  # type: ignore[no-any-return]

    def _read(self, terms: Iterable[str]) -> None:
        unread = [term for term in dict.fromkeys(terms) if term not in self._holders]
        listed: defaultdict[str, dict[int, dict[int, bytes]]] = defaultdict(dict)
        if unread and self._blocks:
            for term, block, data in self._db.rows(
                "SELECT term, block, places FROM search_lists"
                f" WHERE block IN ({marks(self._blocks)}) AND term IN ({marks(unread)})",
                [*self._blocks, *unread],
            ):
                shelf, start = divmod(block * BLOCK, ROOM)
                listed[term].setdefault(shelf, {})[start] = data
        for term in unread:
            held = {shelf: _places(blocks) for shelf, blocks in listed[term].items()}
            for shelf, places in self._unlisted(term).items():
                held[shelf] = np.concatenate([held.get(shelf, _NONE), np.array(places, np.intp)])
            self._holders[term] = held

    def _unlisted(self, term: str) -> dict[int, list[int]]:
        """By shelf, the places of a term's holders that its lists do not have."""
        places: defaultdict[int, list[int]] = defaultdict(list)
        if (needle := f" {term} ") in self._all_newest:
            for seq in [seq for seq, terms in self._newest if needle in terms]:
                places[seq // ROOM].append(seq % ROOM)
        if unsorted := self._shelves.get(UNSORTED):
            places[UNSORTED] = self._uncut_holders(term, unsorted.last)
        return places


def _places(blocks: Mapping[int, bytes]) -> Places:
    """`blocks` has a term's rows, by the place on the shelf at which each starts."""
    starts = np.array(list(blocks), np.intp).repeat([len(data) // 2 for data in blocks.values()])
    return starts + np.frombuffer(b"".join(blocks.values()), ">u2")  # type: ignore[no-any-return]


def _only(scores: NDArray[np.uint16], places: Places) -> NDArray[np.uint16]:
    kept = np.zeros_like(scores)
    kept[places] = scores[places]
    return kept
