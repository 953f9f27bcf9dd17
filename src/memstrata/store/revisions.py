"""The versions that memories had before their current one."""

import json

from memstrata.domain.memory import Memory
from memstrata.domain.snapshot import dump_memory, load_memory
from memstrata.store.database import Database
from memstrata.store.memory_rows import to_json


class Revisions:
    def __init__(self, db: Database) -> None:
        self._db = db

    def keep(self, old: Memory) -> None:
        self._db.execute(
            "INSERT INTO revisions (memory_id, revision, snapshot) VALUES (?, ?, ?)",
            (old.id, old.revision, to_json(dump_memory(old))),
        )

    def of(self, memory_id: str) -> list[Memory]:
        """Oldest first."""
        rows = self._db.rows(
            "SELECT snapshot FROM revisions WHERE memory_id = ? ORDER BY revision", (memory_id,)
        )
        return [load_memory(json.loads(snapshot)) for (snapshot,) in rows]

    def drop(self, memory_id: str) -> None:
        self._db.execute("DELETE FROM revisions WHERE memory_id = ?", (memory_id,))
