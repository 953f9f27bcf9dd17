"""Reading runs of messages and what was learned from them, as quickly in a store of any size."""

from memstrata.domain.memory import LEARNED, Memory
from memstrata.store.database import Connection, Database
from memstrata.store.memory_rows import SELECT, from_row

# `|| ''` keeps SQLite on the index of positions. Two projects may use one conversation's name.
_ACTIVE_MESSAGE = "m.state || '' = 'active' AND m.kind || '' = 'raw'"
_SAME = f"m.conversation = ? AND m.owner = ? AND coalesce(m.project, '') = ? AND {_ACTIVE_MESSAGE}"
_OWN = "m.owner = ? AND m.position IS NOT NULL"
_INDEXES = (
    "CREATE INDEX memories_said ON memories (owner, seq) WHERE position IS NOT NULL",
    "CREATE INDEX memories_saved ON memories (owner, seq) WHERE source = 'mcp'",
    "CREATE INDEX memories_learned ON memories (owner, (coalesce(project, '')), kind, seq)"
    f" WHERE source = '{LEARNED}'",
)


def create_indexes(connection: Connection) -> None:
    for statement in _INDEXES:
        connection.execute(statement)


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


def latest_seq(db: Database, owner: str, skipped: int = 0) -> int:
    """The `seq` of an owner's last message, or of the one that many before it; else 0."""
    sql = f"SELECT m.seq FROM memories m WHERE {_OWN} ORDER BY m.seq DESC LIMIT 1 OFFSET ?"
    return int(db.value(sql, (owner, skipped)) or 0)


def written_between(
    db: Database, owner: str, after: int, through: int, limit: int
) -> dict[int, Memory]:
    """By `seq`, an owner's first messages in a range of it, in any state."""
    rows = db.rows(
        f"SELECT m.seq, {SELECT} FROM memories m WHERE {_OWN} AND m.seq > ? AND m.seq <= ?"
        " ORDER BY m.seq LIMIT ?",
        (owner, after, through, limit),
    )
    return {row[0]: from_row(row[1:]) for row in rows}


def latest_requests(db: Database, owner: str, reach: int) -> list[Memory]:
    """What the user said among an owner's last `reach` messages, the newest first."""
    after = latest_seq(db, owner, reach)
    found = written_between(db, owner, after, latest_seq(db, owner), reach).values()
    return [
        memory for memory in reversed(found) if (memory.author, memory.state) == ("user", "active")
    ]


def saved_by_agents(db: Database, owner: str, limit: int) -> list[Memory]:
    """The last that an owner's agents saved over MCP, if they are still active."""
    rows = db.rows(
        f"SELECT {SELECT} FROM memories m WHERE m.source = 'mcp' AND m.owner = ?"
        " ORDER BY m.seq DESC LIMIT ?",
        (owner, limit),
    )
    return [memory for memory in map(from_row, rows) if memory.state == "active"]


def count_learned(db: Database, owner: str) -> int:
    sql = f"SELECT count(*) FROM memories WHERE source = '{LEARNED}' AND owner = ?"
    return int(db.value(sql, (owner,)))


def learned_in(db: Database, message: Memory, kind: str, limit: int) -> list[Memory]:
    """The last that were learned of a kind for a message's owner and project, archived or not."""
    rows = db.rows(
        f"SELECT {SELECT} FROM memories m WHERE m.source = '{LEARNED}' AND m.owner = ?"
        " AND coalesce(m.project, '') = ? AND m.kind = ? ORDER BY m.seq DESC LIMIT ?",
        (message.owner, message.project or "", kind, limit),
    )
    return [from_row(row) for row in rows]
