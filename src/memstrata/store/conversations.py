"""Runs of messages from one conversation, in the order in which they were said."""

from memstrata.domain.memory import Memory
from memstrata.store.database import Database
from memstrata.store.memory_rows import SELECT, from_row

# `|| ''` keeps SQLite on the index of positions. Two projects may use one conversation's name.
_SAME = (
    "m.conversation = ? AND m.owner = ? AND coalesce(m.project, '') = ?"
    " AND m.state || '' = 'active' AND m.kind || '' = 'raw'"
)


def from_turn_of(db: Database, message: Memory, limit: int) -> list[Memory]:
    """Up to `limit` messages, from the user's words that began the turn of `message`."""
    start = db.value(
        f"SELECT m.position FROM memories m WHERE {_SAME} AND m.position <= ?"
        " AND m.author = 'user' ORDER BY m.position DESC LIMIT 1",
        [*_same_as(message), message.position],
    )
    return from_position(db, message, message.position if start is None else start, limit)


def from_position(db: Database, message: Memory, start: int | None, limit: int) -> list[Memory]:
    """Up to `limit` messages of the conversation of `message`, from a position on."""
    rows = db.rows(
        f"SELECT {SELECT} FROM memories m WHERE {_SAME} AND m.position >= ?"
        " ORDER BY m.position LIMIT ?",
        [*_same_as(message), start or 0, limit],
    )
    return [from_row(row) for row in rows]


def before(db: Database, message: Memory, limit: int) -> list[Memory]:
    """The last `limit` messages before this one."""
    rows = db.rows(
        f"SELECT {SELECT} FROM memories m WHERE {_SAME} AND m.position < ?"
        " ORDER BY m.position DESC LIMIT ?",
        [*_same_as(message), message.position or 0, limit],
    )
    return [from_row(row) for row in reversed(rows)]


def _same_as(message: Memory) -> tuple[str | None, ...]:
    return message.conversation, message.owner, message.project or ""
