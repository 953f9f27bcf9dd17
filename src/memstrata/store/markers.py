"""Fingerprints of erased memories, which keep `ingest` and `import` from bringing them back."""

from collections.abc import Iterable

from memstrata.domain.view import View
from memstrata.store.database import Database, batches, marks
from memstrata.store.filters import visible


class Markers:
    """A fingerprint is the `digest` of a text or the `origin` of an ingested entry."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def add(self, memory_id: str, fingerprints: Iterable[str]) -> None:
        self._db.execute_many(
            "INSERT INTO markers (fingerprint, memory_id) VALUES (?, ?) ON CONFLICT DO NOTHING",
            [(fingerprint, memory_id) for fingerprint in fingerprints],
        )

    def by_memory(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for memory_id, fingerprint in self._db.rows(
            "SELECT memory_id, fingerprint FROM markers ORDER BY memory_id, fingerprint"
        ):
            found.setdefault(memory_id, []).append(fingerprint)
        return found

    def among(self, fingerprints: Iterable[str], view: View) -> set[str]:
        """Those of `fingerprints` that belong to an erased memory which `view` could see."""
        condition, params = visible(view)
        found: set[str] = set()
        for batch in batches(fingerprints):
            rows = self._db.rows(
                "SELECT k.fingerprint FROM markers k JOIN memories m ON m.id = k.memory_id"
                f" WHERE k.fingerprint IN ({marks(batch)}) AND {condition}",
                [*batch, *params],
            )
            found.update(fingerprint for (fingerprint,) in rows)
        return found
