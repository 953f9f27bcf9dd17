"""The messages beside a hit in its conversation, by their `seq`."""

from collections.abc import Iterable

from memstrata.store.database import Database

_SAME_TALK = "{0}.conversation = m.conversation AND {0}.owner = m.owner"
_ANSWERS = f"""
SELECT m.seq, (
    SELECT a.seq FROM memories a WHERE {_SAME_TALK.format("a")} AND a.position > m.position
    AND a.position < coalesce((
        SELECT u.position FROM memories u WHERE {_SAME_TALK.format("u")}
        AND u.position > m.position AND u.author = 'user' ORDER BY u.position LIMIT 1
    ), 2147483647) ORDER BY a.position DESC LIMIT 1
) FROM memories m WHERE m.seq IN ({{}}) AND m.author = 'user'
"""
_REQUESTS = f"""
SELECT m.seq, (
    SELECT u.seq FROM memories u WHERE {_SAME_TALK.format("u")} AND u.position < m.position
    AND u.author = 'user' ORDER BY u.position DESC LIMIT 1
) FROM memories m WHERE m.seq IN ({{}}) AND m.author = 'model'
"""


def around(db: Database, memories: Iterable[int], reach: int, others: Iterable[int]) -> set[int]:
    """The first passages of the messages just before and after these, and of `others`."""
    first = "SELECT (SELECT min(p.seq) FROM search_passages p WHERE p.memory = n.seq)"
    rows = db.rows_among(f"{first} FROM memories n WHERE n.seq IN ({{}})", others)
    rows += db.rows_among(
        f"{first} FROM memories m CROSS JOIN memories n WHERE m.seq IN ({{}})"
        f" AND {_SAME_TALK.format('n')} AND n.seq != m.seq"
        f" AND n.position BETWEEN m.position - {reach:d} AND m.position + {reach:d}",
        memories,
    )
    return {seq for (seq,) in rows if seq}


def answers(db: Database, memories: Iterable[int]) -> dict[int, int]:
    """For a person's messages, an agent's last one before a person speaks again.

    An agent that uses tools says what it is about to do first, and its answer last.
    """
    return {seq: answer for seq, answer in db.rows_among(_ANSWERS, memories) if answer}


def requests(db: Database, memories: Iterable[int]) -> dict[int, int]:
    """For an agent's messages, the person's message that began their turn."""
    return {seq: request for seq, request in db.rows_among(_REQUESTS, memories) if request}
