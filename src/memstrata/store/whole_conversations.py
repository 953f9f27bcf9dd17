"""Conversations as wholes: their lengths and times, and what cites them."""

from datetime import datetime
from typing import NamedTuple

from memstrata.domain.memory import Memory
from memstrata.domain.times import from_micros, to_micros
from memstrata.domain.view import Bookmark, Filter
from memstrata.store.database import Database
from memstrata.store.filters import where
from memstrata.store.memory_rows import SELECT, from_row


class Span(NamedTuple):
    name: str
    project: str | None
    messages: int
    started_at: datetime
    ended_at: datetime
    bookmark: Bookmark


def spans(
    db: Database,
    wanted: Filter,
    until: datetime | None = None,
    after: Bookmark | None = None,
    limit: int = 1,
    offset: int = 0,
) -> list[Span]:
    """The conversations of the wanted messages that began by `until`, the last spoken in first.

    Later pages keep the order of the first, by leaving out of it the messages stored since.
    """
    condition, params = where(wanted)
    if after:
        newest = after.rank[0]
    else:
        newest = db.value(f"SELECT max(m.seq) FROM memories m WHERE {condition}", params) or 0
    ended = f"max(CASE WHEN m.seq <= {newest:d} THEN m.occurred_at END)"
    having, values = [f"min(m.seq) <= {newest:d}"], list(params)
    if until:
        having.append("min(m.occurred_at) <= ?")
        values.append(to_micros(until))
    if after:
        having.append(f"({ended}, -min(m.seq)) < (?, ?)")
        values += [to_micros(after.time), -after.rank[1]]
    rows = db.rows(
        "SELECT m.conversation, m.project, count(*), min(m.occurred_at), max(m.occurred_at),"
        f" {ended}, min(m.seq) FROM memories m WHERE {condition} GROUP BY m.conversation, m.project"
        f" HAVING {' AND '.join(having)} ORDER BY 6 DESC, 7 LIMIT ? OFFSET ?",
        [*values, limit, offset],
    )
    return [
        Span(
            name,
            project,
            count,
            from_micros(first),
            from_micros(last),
            Bookmark(from_micros(then), (newest, seq), "conversation"),
        )
        for name, project, count, first, last, then, seq in rows
    ]


def opening(db: Database, messages: Filter) -> Memory:
    """The user's first message or, if they said nothing, anybody's."""
    condition, params = where(messages)
    order = "m.author <> 'user', m.position"
    sql = f"SELECT {SELECT} FROM memories m WHERE {condition} ORDER BY {order} LIMIT 1"
    return from_row(db.rows(sql, params)[0])


def prompts(db: Database, messages: Filter) -> list[tuple[int, datetime]]:
    """The position and time of each message that is the user's, and is not archived."""
    condition, params = where(messages)
    rows = db.rows(
        f"SELECT m.position, m.occurred_at FROM memories m WHERE {condition}"
        " AND m.author = 'user' AND m.state = 'active' ORDER BY m.position",
        params,
    )
    return [(position, from_micros(at)) for position, at in rows]


def citing(db: Database, messages: Filter) -> list[Memory]:
    """The memories that cite any of the messages, in any state and whoever owns them."""
    condition, params = where(messages)
    rows = db.rows(
        f"SELECT {SELECT} FROM memories m WHERE m.id IN (SELECT l.memory_id FROM links l"
        f" WHERE l.source_id IN (SELECT m.id FROM memories m WHERE {condition})) ORDER BY m.seq",
        params,
    )
    return [from_row(row) for row in rows]
