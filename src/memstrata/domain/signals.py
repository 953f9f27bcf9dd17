"""The reasons that a memory may answer a query. Each gives every candidate a value from 0 to 1.

A memory outside any conversation is its own context, and gets full marks from the signals that
tell statements from small talk, so it never loses to a message for having no neighbours.
"""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from memstrata.domain import english
from memstrata.domain.candidates import Candidate, bm25
from memstrata.domain.query import Query
from memstrata.domain.strength import DAY
from memstrata.domain.terms import SPEAKER_MARK, term_set

Pool = Sequence[Candidate]
Signal = Callable[[Query, Pool], list[float]]

_EXCHANGE = (-2, -1, 1)
_PASSAGE = (-4, -3, -2, -1, 1, 2, 3, 4)
_AMPLE_TERMS = 20
_LEAD_DAYS, _LAG_DAYS = 2, 7
_RECENT_DAYS = 90
_NAME_OR_FIGURE = re.compile(r"[a-z,] [\"'`]?[A-Z][a-z]+\b(?![,.!?])|[a-z] [\"'`]?[A-Z][a-z]|\d|`")


def keywords(query: Query, pool: Pool) -> list[float]:
    """It holds the query's rarer words."""
    return [found.keywords for found in pool]


def meaning(query: Query, pool: Pool) -> list[float]:
    """Its vector is close to the query's."""
    return [found.meaning for found in pool]


def exchange(query: Query, pool: Pool) -> list[float]:
    """The query's words are in it, the two messages before it or the one after."""
    return _covered(query, pool, _EXCHANGE)


def passage(query: Query, pool: Pool) -> list[float]:
    """The query's words are within four messages of it."""
    return _covered(query, pool, _PASSAGE)


def conversation(query: Query, pool: Pool) -> list[float]:
    """Its conversation dwells on the query's words."""

    def score(members: Iterable[Candidate]) -> float:
        return bm25(query, Counter(term for found in members for term in found.matches))

    return _shares(_by_thread(pool, score))


def subject(query: Query, pool: Pool) -> list[float]:
    """Something in its conversation is close to the query in meaning."""
    return _by_thread(pool, lambda members: max(found.meaning for found in members))


def reply_keywords(query: Query, pool: Pool) -> list[float]:
    """It answers a question that holds the query's words."""
    return [asked.keywords if (asked := prompt_of(found)) else 0.0 for found in pool]


def reply_meaning(query: Query, pool: Pool) -> list[float]:
    """It answers a question that is close to the query in meaning."""
    return [asked.meaning if (asked := prompt_of(found)) else 0.0 for found in pool]


def follow_up(query: Query, pool: Pool) -> list[float]:
    """It goes on from what was said two messages before, usually by the same speaker."""
    return [
        earlier.meaning if (earlier := found.neighbour(-2) if found.thread else found) else 0.0
        for found in pool
    ]


def speaker(query: Query, pool: Pool) -> list[float]:
    """The query names who said it, or whom it is about. The first name counts for most."""
    return [is_from_or_about(query, found) for found in pool]


def date(query: Query, pool: Pool) -> list[float]:
    """It is from the time that the query names, or soon after: people tell of things later."""
    return [nearness_in_time(query, found) for found in pool]


def tells_when(query: Query, pool: Pool) -> list[float]:
    """The query is about a time, and it has a word for one."""
    words = term_set(english.TIME_WORDS)
    return [
        max(query.asks_when, nearness_in_time(query, found) / 2)
        if (query.asks_when or query.period)
        and not (found.thread and words.isdisjoint(found.terms))
        else 0.0
        for found in pool
    ]


def news(query: Query, pool: Pool) -> list[float]:
    """It says things that the two messages before it did not."""
    stop = term_set(english.STOP_WORDS)

    def value(found: Candidate) -> float:
        fresh = found.terms.difference(stop, *(near.terms for near in _near(found, (-2, -1))))
        return min(1.0, math.log1p(len(fresh)) / math.log1p(_AMPLE_TERMS))

    return [value(found) if found.thread else 1.0 for found in pool]


def specifics(query: Query, pool: Pool) -> list[float]:
    """It holds a name, a figure or code."""
    names = {found.entry.speaker or "" for found in pool}

    def is_specific(text: str) -> bool:
        return any(
            not any(name.startswith(word) for name in names)
            for word in re.findall(r"(?<=[a-z,] )[\"']?([A-Z][a-z]+)", text)
        ) or bool(re.search(r"[\d`]", text))

    return [float(not found.thread or is_specific(found.entry.opening)) for found in pool]


def statement(query: Query, pool: Pool) -> list[float]:
    """It does not end by asking."""
    return [
        float(not (found.thread and found.entry.opening.endswith(("?", "？")))) for found in pool
    ]


def opening(query: Query, pool: Pool) -> list[float]:
    """It comes early in its conversation, where people say what they came to say."""
    return [1 / (1 + (found.entry.position or 0) / 3) for found in pool]


def strength(query: Query, pool: Pool) -> list[float]:
    return [found.strength for found in pool]


def trust(query: Query, pool: Pool) -> list[float]:
    """The user wrote or confirmed it."""
    return [float(found.entry.trusted) for found in pool]


def recency(query: Query, pool: Pool) -> list[float]:
    now, scale = query.now.timestamp(), _RECENT_DAYS * DAY
    return [1 / (1 + max(0.0, now - found.entry.occurred_at) / scale) for found in pool]


def prompt_of(found: Candidate) -> Candidate | None:
    """The question that a message replies to."""
    if not found.thread:
        return found
    before = found.neighbour(-1)
    return (
        before if before and ("?" in before.entry.opening or "？" in before.entry.opening) else None
    )


def is_from_or_about(query: Query, found: Candidate) -> float:
    for place, name in enumerate(query.speakers):
        mark = SPEAKER_MARK + name
        # Beside that person's own messages, their name is most often a form of address.
        if mark in found.terms or (
            name in found.terms and not any(mark in near.terms for near in _near(found, (-1, 1)))
        ):
            return 0.7 if place else 1.0
    return 0.0


def nearness_in_time(query: Query, found: Candidate) -> float:
    if query.period is None:
        return 0.0
    early = (query.period.start.timestamp() - found.entry.occurred_at) / DAY
    late = (found.entry.occurred_at - query.period.end.timestamp()) / DAY
    return math.exp(-max(0.0, early / _LEAD_DAYS, late / _LAG_DAYS))


def _near(found: Candidate, offsets: Sequence[int]) -> list[Candidate]:
    thread, position = found.thread, found.entry.position or 0
    return [thread[position + offset] for offset in offsets if position + offset in thread]


def _covered(query: Query, pool: Pool, offsets: Sequence[int]) -> list[float]:
    def weight(found: Candidate) -> float:
        terms = set(found.matches).union(*[near.matches for near in _near(found, offsets)])
        return math.fsum(map(query.weights.__getitem__, terms))

    return _shares([weight(found) for found in pool])


def _by_thread(pool: Pool, score: Callable[[Iterable[Candidate]], float]) -> list[float]:
    threads = {found.entry.conversation: found.thread for found in pool if found.thread}
    scores = {name: score(thread.values()) for name, thread in threads.items()}
    return [scores[found.entry.conversation] if found.thread else score([found]) for found in pool]


def _shares(values: list[float]) -> list[float]:
    best = max(values) or 1
    return [value / best for value in values]
