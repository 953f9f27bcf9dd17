"""The reasons that a memory may answer a query. Each gives every candidate a value from 0 to 1.

A memory outside any conversation is its own context, so it never loses to a message for having no
neighbours.
"""

import math
from collections.abc import Callable, Iterable, Sequence

from memstrata.domain.strength import DAY
from memstrata.recall.candidates import Candidate
from memstrata.recall.query import Query
from memstrata.text import traits
from memstrata.text.passages import PROSE_SIZE
from memstrata.text.terms import SPEAKER_MARK, text_terms

Pool = Sequence[Candidate]
Signal = Callable[[Query, Pool], list[float]]

_AMPLE_TERMS = 20
_LONG = 10
"""Passages. Past this, a memory's length counts no further."""
_LATER_NAME = 0.7
_LEAD_DAYS, _LAG_DAYS = 2, 7
_RECENT_DAYS = 90
_NEARLY_AS_GOOD = 0.7
_FROM_ABOVE = 0.5
"""A note from a folder that holds the package applies there too, but the nearer one goes first."""


def keywords(query: Query, pool: Pool) -> list[float]:
    """Its passage holds the query's rarer words."""
    return [found.keywords for found in pool]


def coverage(query: Query, pool: Pool) -> list[float]:
    """Taken whole, it holds most of what the query asks about."""
    return [sum([query.weights[term] for term in found.held]) / query.whole for found in pool]


def exact(query: Query, pool: Pool) -> list[float]:
    """It holds the very identifiers or figures that the query does."""
    if not query.exact:
        return [0.0] * len(pool)
    weights, whole = query.weights, sum(query.weights.values())
    return [
        sum([weights[term] for term in query.exact if term in found.held]) / whole for found in pool
    ]


def meaning(query: Query, pool: Pool) -> list[float]:
    """Its passage's vector is close to the query's."""
    return [found.meaning for found in pool]


def own_words(query: Query, pool: Pool) -> list[float]:
    """It is relevant, and no agent said it. An agent says much that is near any subject."""
    return [0.0 if found.by_agent and not query.asks_of_agent else found.meaning for found in pool]


def brevity(query: Query, pool: Pool) -> list[float]:
    """It is short. A long text has many passages, and so many chances to match."""
    most = math.log1p(_LONG)
    return [1 - math.log1p(min(_LONG, found.entry.size / PROSE_SIZE)) / most for found in pool]


def conclusion(query: Query, pool: Pool) -> list[float]:
    """It is no narration: an agent that uses tools says what it will do, and its answer last."""
    return [0.0 if found.entry.narrates else 1.0 for found in pool]


def news(query: Query, pool: Pool) -> list[float]:
    """It is no earlier copy of the question."""
    return [
        0.0 if found.entry.traits & traits.ENDS_ASKING and found.repeats(query) else 1.0
        for found in pool
    ]


def exchange(query: Query, pool: Pool) -> list[float]:
    """The query's words are in it, the two messages before it or the one after."""
    return _covered(query, pool, before=2, after=1)


def nearby(query: Query, pool: Pool) -> list[float]:
    """In talk among people, the query's words are within four messages of it."""
    if not any(found.among_people for found in pool):
        return keywords(query, pool)
    covered = _covered(query, pool, before=4, after=4)
    return [
        near if found.among_people else found.keywords
        for found, near in zip(pool, covered, strict=True)
    ]


def conversation(query: Query, pool: Pool) -> list[float]:
    """Between them, the matches in its conversation hold most of what the query asks about."""

    def share(members: Iterable[Candidate]) -> float:
        held = {term for found in members for term in found.held}
        return sum([query.weights[term] for term in sorted(held)]) / query.whole

    return _by_talk(pool, share)


def subject(query: Query, pool: Pool) -> list[float]:
    """Something in its conversation is close to the query in meaning."""
    return _by_talk(pool, lambda members: max([found.meaning for found in members]))


def reply(query: Query, pool: Pool) -> list[float]:
    """It answers a question that holds the query's words."""
    return [asked.keywords if asked else 0.0 for asked in map(question_before, pool)]


def reply_meaning(query: Query, pool: Pool) -> list[float]:
    """In talk among people, it answers a question that is close to the query in meaning."""
    asked = [question_before(found) if found.among_people else found for found in pool]
    return [question.meaning if question else 0.0 for question in asked]


def speaker(query: Query, pool: Pool) -> list[float]:
    """The query names who said it, or whom it is about. The first name counts for most."""
    values = [0.0] * len(pool)
    for place, name in reversed(list(enumerate(query.speakers))):
        said, mentioned = f" {SPEAKER_MARK}{name} ", f" {name} "
        for at, found in enumerate(pool):
            if said in found.spaced or (mentioned in found.spaced and not _beside(found, said)):
                values[at] = _LATER_NAME if place else 1.0
    return values


def date(query: Query, pool: Pool) -> list[float]:
    """It is from the time that the query names, or soon after: people tell of things later."""
    if query.period is None:
        return [0.0] * len(pool)
    start, end = query.period.start.timestamp(), query.period.end.timestamp()
    return [
        math.exp(-max(0.0, (start - when) / _LEAD_DAYS, (when - end) / _LAG_DAYS) / DAY)
        for when in [found.entry.occurred_at for found in pool]
    ]


def tells_when(query: Query, pool: Pool) -> list[float]:
    """The query is about a time, and it has a word for one."""
    if not (query.asks_when or query.period):
        return [0.0] * len(pool)
    return [
        max(query.asks_when, near / 2) if found.entry.traits & traits.TELLS_TIME else 0.0
        for found, near in zip(pool, date(query, pool), strict=True)
    ]


def substance(query: Query, pool: Pool) -> list[float]:
    """It says more than a few words. This and the next two tell small talk among people apart."""
    ample = math.log1p(_AMPLE_TERMS)
    return [
        math.log1p(found.entry.substance) / ample
        if found.among_people and found.entry.substance < _AMPLE_TERMS
        else 1.0
        for found in pool
    ]


def specifics(query: Query, pool: Pool) -> list[float]:
    """It holds a name, a figure or code."""
    return [
        1.0 if not found.among_people or found.entry.traits & traits.SPECIFIC else 0.0
        for found in pool
    ]


def statement(query: Query, pool: Pool) -> list[float]:
    """It does not end by asking."""
    return [
        0.0 if found.among_people and found.entry.traits & traits.ENDS_ASKING else 1.0
        for found in pool
    ]


def other_package(query: Query, pool: Pool) -> list[float]:
    """It is a note from elsewhere in a monorepo, and the package at hand has one on its subject."""
    own = [found for found in pool if query.is_from_here(found.entry.note)]

    def value(found: Candidate) -> float:
        note = found.entry.note
        if not note or query.is_from_here(note) or not any(_rivals(other, found) for other in own):
            return 0.0
        folder = note.rpartition("#")[0].rpartition("/")[0]
        if not folder or query.package.startswith(f"{folder}/"):
            return _FROM_ABOVE
        others = [name for name in folder.split("/") if name not in query.package.split("/")]
        is_named = any(term in query.frequencies for term in text_terms(" ".join(others[:2])))
        return 0.0 if is_named else 1.0

    return list(map(value, pool)) if own else [0.0] * len(pool)


def strength(query: Query, pool: Pool) -> list[float]:
    """It has not faded."""
    return [found.strength for found in pool]


def trust(query: Query, pool: Pool) -> list[float]:
    """It is a message, or the user wrote or confirmed it."""
    return [1.0 if found.entry.trusted or found.talk else 0.0 for found in pool]


def recency(query: Query, pool: Pool) -> list[float]:
    """It happened lately."""
    now, scale = query.now.timestamp(), _RECENT_DAYS * DAY
    return [scale / (scale + abs(now - found.entry.occurred_at)) for found in pool]


def question_before(found: Candidate) -> Candidate | None:
    """The request or question that a message replies to."""
    if not found.talk or found.answers:
        return found.answers or found
    before = found.neighbour(-1)
    return before if before and before.entry.traits & traits.ASKS else None


def _rivals(one: Candidate, other: Candidate) -> bool:
    """Whether one matches nearly as well as the other: in meaning, or by half of its words."""
    by_words = len(one.held & other.held) >= max(2, len(other.held) / 2)
    return by_words or one.meaning >= _NEARLY_AS_GOOD * other.meaning


def _beside(found: Candidate, said: str) -> bool:
    """Next to a person's own message, their name is most often just a form of address."""
    beside = [near for near in map(found.neighbour, (-1, 1)) if near]
    # With its neighbours unread, a message is not given the benefit of the doubt.
    return any(said in near.spaced for near in beside) if beside else bool(found.talk)


def _covered(query: Query, pool: Pool, *, before: int, after: int) -> list[float]:
    """The weight of the query's terms in the messages around each candidate."""
    bits = {term: 1 << place for place, term in enumerate(query.weights)}
    held = dict.fromkeys(pool, 0)
    for found in pool:
        if found.matches:
            mask = sum([bits[term] for term in found.matches])
            held[found] |= mask
            first, last = found.entry.position - after, found.entry.position + before
            for position, near in found.talk.items():
                if first <= position <= last and near in held:
                    held[near] |= mask
    weights = {
        mask: sum([query.weights[term] for term, bit in bits.items() if mask & bit])
        for mask in set(held.values())
    }
    return _shares([weights[mask] for mask in held.values()])


def _by_talk(pool: Pool, score: Callable[[Iterable[Candidate]], float]) -> list[float]:
    talks = {found.entry.conversation: found.talk for found in pool if found.talk}
    scores = {name: score(talk.values()) for name, talk in talks.items()}
    return [scores[found.entry.conversation] if found.talk else score([found]) for found in pool]


def _shares(values: list[float]) -> list[float]:
    best = max(values) or 1
    return [value / best for value in values]
