"""Runs of messages, and what was learned from them, read at a cost that no store's size changes."""

from collections.abc import Sequence

from memstrata.domain.memory import LEARNED, Memory
from memstrata.store.database import Database, marks
from memstrata.store.memory_rows import SELECT, from_row

# `|| ''` keeps SQLite on the index of positions. Two projects may use one conversation's name.
_ACTIVE_MESSAGE = "m.state || '' = 'active' AND m.kind || '' = 'raw'"
_SAME = f"m.conversation = ? AND m.owner = ? AND coalesce(m.project, '') = ? AND {_ACTIVE_MESSAGE}"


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


def last_seq(db: Database) -> int:
    return int(db.value("SELECT max(seq) FROM memories") or 0)


def written_between(db: Database, after: int, through: int) -> list[Memory]:
    """The active messages among a range of `seq`, of every conversation and owner."""
    rows = db.rows(
        f"SELECT {SELECT} FROM memories m WHERE m.seq > ? AND m.seq <= ? AND {_ACTIVE_MESSAGE}"
        " AND m.conversation || '' IS NOT NULL ORDER BY m.seq",
        (after, through),
    )
    return [from_row(row) for row in rows]


def latest_written(db: Database, owner: str, kinds: Sequence[str], reach: int) -> list[Memory]:
    """An owner's active memories of these kinds, among the last `reach` that anyone wrote."""
    rows = db.rows(
        f"SELECT {SELECT} FROM memories m WHERE m.seq > ? AND m.owner = ?"
        f" AND m.state || '' = 'active' AND m.kind || '' IN ({marks(kinds)}) ORDER BY m.seq DESC",
        (last_seq(db) - reach, owner, *kinds),
    )
    return [from_row(row) for row in rows]


def learned_after(db: Database, seq: int) -> int:
    sql = f"SELECT count(*) FROM memories WHERE seq > ? AND source || '' = '{LEARNED}'"
    return int(db.value(sql, (seq,)))


def learned_in(db: Database, message: Memory, kind: str, limit: int) -> list[Memory]:
    """The last that were learned of a kind for a message's owner and project, archived or not."""
    rows = db.rows(
        f"SELECT {SELECT} FROM memories m WHERE m.source = '{LEARNED}' AND m.owner = ?"
        " AND coalesce(m.project, '') = ? AND m.kind = ? ORDER BY m.seq DESC LIMIT ?",
        (message.owner, message.project or "", kind, limit),
    )
    return [from_row(row) for row in rows]
