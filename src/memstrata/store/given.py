"""What agents were given, as ids and offsets. No memory text."""

import json
from datetime import datetime
from typing import Any

from memstrata.domain.times import from_micros, to_micros
from memstrata.store.database import Connection, Database
from memstrata.store.memory_rows import to_json


def create_table(connection: Connection) -> None:
    connection.execute(
        "CREATE TABLE given (conversation TEXT NOT NULL, number INTEGER NOT NULL,"
        " owner TEXT NOT NULL, at BIGINT NOT NULL, value TEXT NOT NULL,"
        " PRIMARY KEY (conversation, number))"
    )
    connection.execute("CREATE INDEX given_by_time ON given (at)")


def add(db: Database, conversation: str, owner: str, at: datetime, value: object) -> None:
    """Inside the caller's write."""
    last = db.value("SELECT max(number) FROM given WHERE conversation = ?", (conversation,))
    db.execute(
        "INSERT INTO given (conversation, number, owner, at, value) VALUES (?, ?, ?, ?, ?)",
        (conversation, (last or 0) + 1, owner, to_micros(at), to_json(value)),
    )


def of(db: Database, conversation: str) -> list[tuple[datetime, Any]]:
    """In the order given."""
    sql = "SELECT at, value FROM given WHERE conversation = ? ORDER BY number"
    return [(from_micros(at), json.loads(value)) for at, value in db.rows(sql, (conversation,))]


def delete(db: Database, conversation: str) -> None:
    db.execute("DELETE FROM given WHERE conversation = ?", (conversation,))


def expire(db: Database, owner: str, before: datetime) -> None:
    db.execute("DELETE FROM given WHERE at < ? AND owner = ?", (to_micros(before), owner))
