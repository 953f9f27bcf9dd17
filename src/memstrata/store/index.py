"""The search index: the part that is the same in every database."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING

from memstrata.domain.memory import Memory
from memstrata.domain.terms import memory_terms

if TYPE_CHECKING:
    from memstrata.store.database import Database


class SearchIndex(ABC):
    """Terms and vectors of memories, by `seq`. All of it can be rebuilt from the memories."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def add(self, seq: int, memory: Memory) -> None:
        """Index a memory, inside the transaction that writes it."""
        terms = memory_terms(memory)
        self._insert_terms(seq, " ".join(terms))
        self._db.execute("UPDATE search_totals SET entries = entries + 1", ())

    def remove(self, seq: int) -> None:
        """Drop a memory's terms and vector, inside the transaction that changes it."""
        self._db.execute("DELETE FROM search_vectors WHERE seq = ?", (seq,))
        if self._delete_terms(seq):
            self._db.execute("UPDATE search_totals SET entries = entries - 1", ())

    @abstractmethod
    def compact(self) -> None:
        """Leave no trace of removed memories in the index."""

    @abstractmethod
    def _insert_terms(self, seq: int, terms: str) -> None: ...

    @abstractmethod
    def _delete_terms(self, seq: int) -> bool: ...
