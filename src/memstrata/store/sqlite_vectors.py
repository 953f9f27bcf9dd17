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


@dataclass(frozen=True, slots=True)
class Distances:
    seqs: NDArray[np.int64]
    values: NDArray[np.float32]

    def __len__(self) -> int:
        return len(self.seqs)

    def among(self, seqs: Sequence[int]) -> "Distances":
        kept = np.isin(self.seqs, seqs)
        return Distances(self.seqs[kept], self.values[kept])

    def closest(self, count: int) -> list[int]:
        rows = np.arange(len(self))
        if len(self) > count:
            rows = np.argpartition(self.values, count)[:count]
        ordered = self.seqs[rows[np.argsort(self.values[rows])]]
        return list(dict.fromkeys(ordered.tolist()))


class VectorScan:
    """Proposes candidates only. A vector that was replaced or removed stays here until the next
    `compact`, and does no harm: the ranker reads each candidate's vector from the database."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self._lock = threading.Lock()
        self._source: tuple[int, int] | None = None
        self._last_id = 0
        self._seqs: NDArray[np.int64] = np.empty(0, np.int64)
        self._blocks: list[NDArray[np.int8]] = []

    def distances(self, model: int, vector: bytes) -> Distances:
        with self._lock:
            self._catch_up(model)
            seqs, blocks = self._seqs, list(self._blocks)
        query = np.frombuffer(vector, np.int8)[None]
        values = np.empty((len(seqs), 1), np.float32)
        for number, block in enumerate(blocks):
            part = values[number * _BLOCK :][: len(block)]
            numkong.cdist(block, query, metric="angular", out=part)
        return Distances(seqs, values[:, 0])

    def _catch_up(self, model: int) -> None:
        [(token, last_id)] = self._db.rows(
            "SELECT token, (SELECT coalesce(max(id), 0) FROM search_vectors) FROM search_generation"
        )
        if self._source != (token, model):
            self._source, self._last_id = (token, model), 0
            self._seqs, self._blocks = np.empty(0, np.int64), []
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
            if room < _BLOCK:
                block = np.concatenate([self._blocks.pop(), block])
            self._blocks.append(block)
            self._seqs, self._last_id = np.concatenate([self._seqs, seqs]), ids[-1]
