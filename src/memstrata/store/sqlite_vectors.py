"""A SQLite stack's vectors, held in memory and scanned with the processor's vector instructions."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass

import numkong
import numpy as np
from numpy.typing import NDArray

from memstrata.store.database import Database

_BLOCK = 16_384
"""Vectors to a block: growing copies one block at most, and never the whole store."""
_SAMPLE_STEP = 16


@dataclass(frozen=True, slots=True)
class Scanned:
    seqs: NDArray[np.int64]
    closeness: NDArray[np.float32]

    def __len__(self) -> int:
        return len(self.seqs)

    def among(self, seqs: Sequence[int]) -> "Scanned":
        return self._only(np.isin(self.seqs, seqs))

    def between(self, first: int, last: int) -> "Scanned":
        return self._only((self.seqs >= first) & (self.seqs <= last))

    def closest(self, count: int) -> list[int]:
        # The best of a sample bound the best of all, and spare a selection over every row.
        sample = self.closeness[::_SAMPLE_STEP]
        bound = np.partition(sample, -count)[-count] if len(sample) > count else -np.inf
        rows = np.flatnonzero(self.closeness >= bound)
        ordered = self.seqs[rows[np.argsort(-self.closeness[rows])[:count]]]
        return list(dict.fromkeys(ordered.tolist()))

    def _only(self, kept: NDArray[np.bool_]) -> "Scanned":
        return Scanned(self.seqs[kept], self.closeness[kept])


class VectorScan:
    """Proposes candidates only. A vector that was replaced or removed stays here until the next
    `compact`, and does no harm: the ranker reads each candidate's vector from the database."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self._lock = threading.Lock()
        self._source: tuple[int, int] | None = None
        self._last_id = 0
        self._seqs: NDArray[np.int64] = np.empty(0, np.int64)
        self._lengths: NDArray[np.float32] = np.empty(0, np.float32)
        self._blocks: list[NDArray[np.int8]] = []

    def scan(self, model: int, vector: bytes) -> Scanned:
        with self._lock:
            self._catch_up(model)
            seqs, lengths, blocks = self._seqs, self._lengths, list(self._blocks)
        query = np.frombuffer(vector, np.int8)
        products = np.empty(len(seqs), np.float32)
        for number, block in enumerate(blocks):
            products[number * _BLOCK :][: len(block)] = numkong.dot(block, query)
        products /= lengths
        return Scanned(seqs, products)

    def _catch_up(self, model: int) -> None:
        [(token, last_id)] = self._db.rows(
            "SELECT token, (SELECT coalesce(max(id), 0) FROM search_vectors) FROM search_generation"
        )
        if self._source != (token, model):
            self._source, self._last_id = (token, model), 0
            self._seqs, self._lengths, self._blocks = self._seqs[:0], self._lengths[:0], []
        while self._last_id < last_id:
            room = _BLOCK - len(self._seqs) % _BLOCK
            rows = self._db.rows(
                "SELECT id, seq, vector FROM search_vectors WHERE id > ? AND model = ?"
                " ORDER BY id LIMIT ?",
                (self._last_id, model, room),
            )
            if not rows:
                self._last_id = last_id
                return
            ids, seqs, vectors = zip(*rows, strict=True)
            block = np.frombuffer(b"".join(vectors), np.int8).reshape(len(rows), -1)
            lengths = np.sqrt(np.asarray(numkong.dot(block, block), np.float32).clip(min=1))
            self._lengths = np.append(self._lengths, lengths)
            if room < _BLOCK:
                block = np.concatenate([self._blocks.pop(), block])
            self._blocks.append(block)
            self._seqs, self._last_id = np.concatenate([self._seqs, seqs]), ids[-1]
