"""Whether a candidate bears on a query at all. Scores cannot say: they are relative to the best."""

from memstrata.domain.search import signals, traits
from memstrata.domain.search.candidates import Candidate
from memstrata.domain.search.query import Query, rarity
from memstrata.domain.search.signals import Pool

CLOSE = 0.25
"""The similarity at which a memory is relevant with none of the query's words."""
RELATED = 0.12
"""The similarity that backs up weaker evidence."""
ENOUGH_WORDS = 0.25
"""The share of the query's weight at which its words need no backing."""

_AROUND_THEN = 0.5
_FEW_WORDS, _VAGUENESS = 2, 0.12


def relevant(query: Query, pool: Pool) -> list[Candidate]:
    """The candidates with evidence of their own; good company alone is not enough."""
    dates = signals.date(query, pool)
    if query.only_period:
        return [
            found for found, dated in zip(pool, dates, strict=True) if dated == 1 or found.matches
        ]
    whole = sum(rarity(max(1, count), query.size) for count in query.frequencies.values())

    def matches(found: Candidate) -> bool:
        if not found.matches:
            return _likeness(found) >= CLOSE
        return (
            found.similarity is None
            or found.similarity >= RELATED
            or sum(query.weights[term] for term in found.matches) >= ENOUGH_WORDS * whole
        )

    direct = set(filter(matches, pool))

    def follows(found: Candidate, named: float, dated: float) -> bool:
        if named and (query.only_speakers or dated > _AROUND_THEN):
            return True
        if signals.question_before(found) in direct:
            return True
        if not (named or _likeness(found) >= RELATED or found.entry.traits & traits.REVISES):
            return False
        return not direct.isdisjoint(map(found.neighbour, (-1, -2, 1, 2)))

    rows = zip(pool, signals.speaker(query, pool), dates, strict=True)
    return [
        found for found, named, dated in rows if found in direct or follows(found, named, dated)
    ]


def _likeness(found: Candidate) -> float:
    """The vector of a message such as `thanks` is a little like that of any short query."""
    vague = bool(found.thread) and found.entry.substance <= _FEW_WORDS
    return (found.similarity or 0.0) - vague * _VAGUENESS
