"""Small pieces of working state, such as how far a transcript has been read. No memory text."""

import json
from datetime import datetime
from typing import Any

from memstrata.domain.times import to_micros
from memstrata.store.database import Database
from memstrata.store.memory_rows import to_json


class State:
    """JSON values, each under a topic and a name."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def get(self, topic: str, name: str) -> Any:
        """The value, or None if there is none."""
        sql = "SELECT value FROM state WHERE topic = ? AND name = ?"
        return json.loads(self._db.value(sql, (topic, name)) or "null")

    def all(self, topic: str) -> dict[str, Any]:
        rows = self._db.rows(
            "SELECT name, value FROM state WHERE topic = ? ORDER BY name", (topic,)
        )
        return {name: json.loads(value) for name, value in rows}

    def set(self, topic: str, name: str, value: object, now: datetime) -> None:
        self._db.execute(
            "INSERT INTO state (topic, name, updated_at, value) VALUES (?, ?, ?, ?) ON CONFLICT"
            " (topic, name) DO UPDATE SET updated_at = excluded.updated_at, value = excluded.value",
            (topic, name, to_micros(now), to_json(value)),
        )

    def delete(self, topic: str, name: str) -> None:
        self._db.execute("DELETE FROM state WHERE topic = ? AND name = ?", (topic, name))

    def expire(self, topic: str, before: datetime) -> int:
        """Delete the topic's values that were last set before a time, and count them."""
        sql = "DELETE FROM state WHERE topic = ? AND updated_at < ?"
        return self._db.execute(sql, (topic, to_micros(before)))
