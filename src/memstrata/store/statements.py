"""The places in messages of statements that may last. They can be rebuilt from the messages."""

from base64 import b64decode, b64encode
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from memstrata.domain.memory import Memory
from memstrata.domain.times import to_micros
from memstrata.domain.view import View
from memstrata.store.database import Connection, Database, marks

_SCHEMA = (
    """CREATE TABLE statements (
    message_id TEXT NOT NULL,
    start INTEGER NOT NULL,
    stop INTEGER NOT NULL,
    quote_start INTEGER NOT NULL,
    quote_stop INTEGER NOT NULL,
    owner TEXT NOT NULL,
    project TEXT NOT NULL,
    odds DOUBLE PRECISION NOT NULL,
    priority DOUBLE PRECISION NOT NULL,
    quoted INTEGER NOT NULL,
    record_id TEXT,
    learned_at BIGINT NOT NULL,
    terms TEXT NOT NULL,
    model BIGINT NOT NULL,
    vector TEXT NOT NULL,
    PRIMARY KEY (message_id, start)
)""",
    "CREATE INDEX statements_by_priority ON statements (owner, priority)",
    "CREATE INDEX statements_quoted ON statements (owner, project, priority) WHERE quoted = 1",
    "CREATE INDEX statements_kept ON statements (owner, learned_at) WHERE record_id IS NOT NULL",
    "CREATE INDEX statements_by_record ON statements (record_id) WHERE record_id IS NOT NULL",
)


class Statement(NamedTuple):
    message_id: str
    start: int
    stop: int
    quote_start: int
    quote_stop: int
    """What is quoted, which may be more of the message than the statement."""
    owner: str
    project: str
    """Where it holds: a project's id, or nothing for everywhere."""
    odds: float
    """The log odds that it lasts."""
    priority: float
    """Its place among the others, by its odds and its date."""
    quoted: int
    """1 if it may be quoted at the start of a conversation."""
    record_id: str | None
    """The record or suggestion that was made of it."""
    learned_at: int
    terms: str
    model: int
    vector: bytes
    """Empty if there was no embedder."""

    @property
    def key(self) -> tuple[str, int]:
        return self.message_id, self.start


_COLUMNS = ", ".join(Statement._fields)


def create_table(connection: Connection) -> None:
    for statement in _SCHEMA:
        connection.execute(statement)


def save(db: Database, statement: Statement) -> None:
    delete(db, statement)
    db.execute(
        f"INSERT INTO statements ({_COLUMNS}) VALUES ({marks(statement)})",
        (*statement[:-1], b64encode(statement.vector).decode()),
    )


def delete(db: Database, statement: Statement) -> None:
    db.execute("DELETE FROM statements WHERE message_id = ? AND start = ?", statement.key)


def quote_apart(db: Database, message_id: str) -> None:
    """Quote each statement of a message alone, so that none brings another along."""
    sql = "UPDATE statements SET quote_start = start, quote_stop = stop WHERE message_id = ?"
    db.execute(sql, (message_id,))


def in_message(db: Database, message_id: str) -> list[Statement]:
    return _select(db, "message_id = ? ORDER BY start", [message_id])


def of_record(db: Database, record_id: str) -> list[Statement]:
    return _select(db, "record_id = ? ORDER BY learned_at, message_id, start", [record_id])


def best(db: Database, owner: str, limit: int) -> list[Statement]:
    """Up to `limit` of those that stand highest, and as many of the last to become records."""
    kept = "owner = ? AND record_id IS NOT NULL ORDER BY learned_at DESC LIMIT ?"
    ranked = "owner = ? AND record_id IS NULL ORDER BY priority DESC LIMIT ?"
    return _select(db, kept, [owner, limit]) + _select(db, ranked, [owner, limit])


def quoted(db: Database, view: View, since: datetime, limit: int) -> list[Statement]:
    """Those to quote in the view's project, best first."""
    tail = "quoted = 1 AND owner = ? AND project = ? AND learned_at >= ?"
    found = [
        statement
        for project in {view.project or "", ""}
        for statement in _select(
            db,
            f"{tail} ORDER BY priority DESC LIMIT ?",
            [view.owner, project, to_micros(since), limit],
        )
    ]
    return sorted(found, key=lambda statement: (-statement.priority, statement.key))[:limit]


def expire(db: Database, before: datetime) -> None:
    sql = "DELETE FROM statements WHERE record_id IS NULL AND learned_at < ?"
    db.execute(sql, (to_micros(before),))


def follow(db: Database, old: Memory, new: Memory) -> None:
    """Keep up with a change to a message, or to a record that was made of a statement."""
    if new.state == "erased":
        db.execute("DELETE FROM statements WHERE record_id = ?", (old.id,))
    if new.state == "erased" or new.content != old.content:
        db.execute("DELETE FROM statements WHERE message_id = ?", (old.id,))
    elif new.project != old.project:
        sql = "UPDATE statements SET project = ? WHERE message_id = ? AND project = ?"
        db.execute(sql, (new.project or "", old.id, old.project or ""))


def _select(db: Database, tail: str, params: Sequence[object]) -> list[Statement]:
    rows = db.rows(f"SELECT {_COLUMNS} FROM statements WHERE {tail}", params)
    return [Statement._make((*row[:-1], b64decode(row[-1]))) for row in rows]
