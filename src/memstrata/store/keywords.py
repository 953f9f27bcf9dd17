"""The passages that hold the most of a query's terms, at a cost that stays level as a stack grows.

A database's own ranking scores every match of every term, which common words make slow. Here a
passage is weighed by its rare terms and the rarest of its common ones. Those with common terms
alone are found newest first, from the ones that hold all of them down to the ones that hold any.
"""

from collections.abc import Iterable, Mapping, Sequence
from itertools import product

from memstrata.domain.view import Filter
from memstrata.store.index import SearchIndex
from memstrata.store.shelves import Shelf

COMMON = 200
"""A term that this many of a shelf's passages hold is never read in full."""
_MOST_COMMON_TERMS = 3
_RAREST = 3
"""Among the passages that hold one of so many rare terms, a common term helps to choose."""


class Keywords:
    """One search's look-ups. Each term is read once from each shelf."""

    def __init__(self, index: SearchIndex) -> None:
        self._index = index
        self._holders: dict[tuple[str, Shelf], list[int]] = {}

    def frequencies(self, terms: Sequence[str], among: Sequence[Shelf]) -> dict[str, int]:
        """How many passages hold each term. A common one is judged by how densely its last lie."""
        self._read(terms, among)
        counts = dict.fromkeys(terms, 0)
        for term, shelf in product(counts, among):
            holders = self._holders[term, shelf]
            whole = len(holders) < COMMON
            counts[term] += (
                len(holders) if whole else COMMON * shelf.size // (shelf.last - holders[-1] + 1)
            )
        return counts

    def best(
        self, weights: Mapping[str, float], shelf: Shelf, wanted: Filter, limit: int
    ) -> list[int]:
        """Up to `limit` wanted passages that hold the most weight; the newest among equals."""
        self._read(weights, [shelf])
        scores: dict[int, float] = {}
        rare, common = [], []
        for term in sorted(weights, key=weights.__getitem__, reverse=True):
            holders = self._holders[term, shelf]
            if len(holders) == COMMON:
                common.append(term)
            elif holders:
                rare.append(term)
                _credit(scores, holders, weights[term])
        del common[_MOST_COMMON_TERMS:]
        if common and len(scores) > limit:
            both = self._index.holding(common[:1], rare[:_RAREST], shelf, Filter(states=()), COMMON)
            _credit(scores, both, weights[common[0]])
        found = self._index.wanted_among(_best_first(scores), wanted, limit)
        best = {seq: scores[seq] for seq in found}
        groups = [common[:count] for count in range(len(common), 1, -1)] + [[one] for one in common]
        for group in groups:
            assured = sum(weights[term] for term in group)
            if sum(score >= assured for score in best.values()) >= limit:
                break
            for seq in self._index.holding(group, (), shelf, wanted, limit):
                best.setdefault(seq, assured)
            if len(best) >= limit:
                break
        return _best_first(best)[:limit]

    def _read(self, terms: Iterable[str], among: Sequence[Shelf]) -> None:
        unread = [
            term for term in terms if any((term, shelf) not in self._holders for shelf in among)
        ]
        if unread:
            found = self._index.holders(unread, among, COMMON)
            self._holders.update(zip(product(unread, among), found, strict=True))


def _credit(scores: dict[int, float], holders: list[int], weight: float) -> None:
    """Add `weight` to each holder's score, looping in Python only over those that have one."""
    added = dict.fromkeys(holders, weight)
    for seq in added.keys() & scores.keys():
        added[seq] += scores[seq]
    scores.update(added)


def _best_first(scores: Mapping[int, float]) -> list[int]:
    return sorted(sorted(scores, reverse=True), key=scores.__getitem__, reverse=True)
