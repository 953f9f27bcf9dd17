"""Average-linkage clustering of vectors, without comparing all pairs.

The mean similarity between two groups is the dot product of their mean vectors, so a group needs
only its mean. Only groups that are among each other's nearest are ever compared.
"""

import heapq
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]
Group = list[int]

_NEIGHBOURS = 8
_CELL = 128
"""Rows to a cell, on average, when there are too many to compare them all."""
_PROBES = 4
_BLOCK = 2048
"""The most rows that are compared with each other at once."""

_LOOSER = 0.12
"""How much less similar a newcomer may be than the last to join."""
_LEAST_RAISE, _MOST_RAISE = 0.04, 0.1

_SAMPLE = 256
_FEW = 10
_LEAST_LIFT, _MOST_LIFT = -0.03, 0.1
_FULL_LENGTH = 11
_BREVITY = 0.15


def lifts(vectors: Vectors, usual: float) -> Vectors:
    """How much more than is usual each row resembles the others, whatever they say.

    Text in a narrow field, or from a template, is close to all the rest. Taking this off each side
    of a similarity leaves what the two have in particular. A few rows say little about their field,
    and may all be on one theme, so the correction grows with their number and is bounded.

    In varied text the middle row sets what is usual, up to `usual`: a bland row must then be closer
    to join another, and a distinctive one may be a little further. Past `usual` no row is let off,
    since all that lies outside one prevailing subject would seem distinctive.
    """
    count = len(vectors)
    if count <= _FEW:
        return np.zeros(count, np.float32)
    sample = vectors[:: -(-count // _SAMPLE)]
    typical = np.median(vectors @ sample.T, axis=1)
    weight = (count - _FEW) / (count + _FEW)
    middle = float(np.median(typical))
    level, least = (middle, _LEAST_LIFT) if middle < usual else (usual, 0.0)
    return np.clip(weight * (typical - level), least, _MOST_LIFT).astype(np.float32)


def brevity(lengths: Sequence[int]) -> Vectors:
    """A penalty on the similarity of very short texts, where one shared term counts too much."""
    shortfall = np.log(_FULL_LENGTH / np.maximum(lengths, 1))
    return np.asarray(np.clip(_BREVITY * shortfall, 0, _MOST_LIFT), np.float32)


def cluster(vectors: Vectors, threshold: float, lift: Vectors | None = None) -> list[Group]:
    """Every row in one group. Groups merge while their mean similarity reaches `threshold`.

    A group asks more of newcomers the tighter it is, to keep out those that only share its subject.
    """
    groups = {row: [row] for row in range(len(vectors))}
    bars = [threshold] * len(vectors)
    means = vectors.copy()
    offsets = np.zeros(len(vectors), np.float32) if lift is None else lift.copy()
    # Close rows can fill each other's lists of neighbours, and hide a near group until they merge.
    before = len(groups) + 1
    while 1 < len(groups) < before:
        before = len(groups)
        _merge_neighbours(groups, means, offsets, bars, threshold)
    return sorted(sorted(group) for group in groups.values())


def nearest(vectors: Vectors, among: Vectors, most: int, least: float) -> Iterator[Group]:
    """For each row, up to `most` rows of `among` that are at least `least` similar, best first."""
    for start in range(0, len(vectors), _CELL):
        for scores in vectors[start : start + _CELL] @ among.T:
            close = np.flatnonzero(scores >= least)
            yield close[np.argsort(-scores[close], kind="stable")[:most]].tolist()


def unit(vectors: Vectors) -> Vectors:
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / np.maximum(lengths, 1e-9), np.float32)


def _merge_neighbours(
    groups: dict[int, Group], means: Vectors, offsets: Vectors, bars: list[float], threshold: float
) -> None:
    """One round. A group goes by the row that holds its mean, its offset and its bar."""
    rows = np.fromiter(groups, np.intp)
    heap = list(_edges(rows, means, offsets, threshold))
    heapq.heapify(heap)
    merged_into: dict[int, int] = {}
    while heap:
        promised, one, other = heapq.heappop(heap)
        while one in merged_into:
            one = merged_into[one]
        while other in merged_into:
            other = merged_into[other]
        if one == other:
            continue
        score = float(means[one] @ means[other] - offsets[one] - offsets[other])
        if score < max(bars[one], bars[other]):
            continue
        if score < -promised - 1e-4:
            heapq.heappush(heap, (-score, one, other))
            continue
        if len(groups[one]) < len(groups[other]):
            one, other = other, one
        share = len(groups[other]) / (len(groups[one]) + len(groups[other]))
        means[one] += share * (means[other] - means[one])
        offsets[one] += share * (offsets[other] - offsets[one])
        bars[one] = threshold + min(max(_LEAST_RAISE, score - _LOOSER - threshold), _MOST_RAISE)
        groups[one] += groups.pop(other)
        merged_into[other] = one


def _edges(
    rows: NDArray[np.intp], means: Vectors, offsets: Vectors, threshold: float
) -> set[tuple[float, int, int]]:
    """Each row with its nearest few, under the negated score that a heap puts first."""
    edges: dict[tuple[int, int], float] = {}
    for cell in _cells(means[rows]):
        block = rows[cell]
        scores = means[block] @ means[block].T - offsets[block, None] - offsets[block]
        np.fill_diagonal(scores, -np.inf)
        most = min(_NEIGHBOURS, len(block))
        best = np.argpartition(scores, -most, axis=1)[:, -most:]
        at, rank = np.nonzero(np.take_along_axis(scores, best, axis=1) >= threshold)
        to = best[at, rank]
        ends = np.sort([block[at], block[to]], axis=0).tolist()
        edges.update(zip(zip(*ends, strict=True), scores[at, to].tolist(), strict=True))
    return {(-score, one, other) for (one, other), score in edges.items()}


def _cells(vectors: Vectors) -> Iterator[NDArray[np.intp]]:
    """Overlapping sets of rows, such that close rows very likely share one."""
    if len(vectors) <= _BLOCK:
        yield np.arange(len(vectors))
        return
    centres = unit(vectors[::_CELL])
    home = (vectors @ centres.T).argmax(axis=1)
    np.add.at(centres, home, vectors)
    probed = np.argpartition(vectors @ unit(centres).T, -_PROBES, axis=1)[:, -_PROBES:].ravel()
    by_cell = np.argsort(probed, kind="stable") // _PROBES
    for cell in np.split(by_cell, np.cumsum(np.bincount(probed))[:-1]):
        for start in range(0, len(cell), _BLOCK):
            yield cell[start : start + _BLOCK]
