"""The ranker: a weighted sum of signals over the candidates that are relevant at all."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from operator import mul
from typing import Any, NamedTuple

from memstrata.domain.memory import Memory
from memstrata.domain.search import signals
from memstrata.domain.search.candidates import Candidate
from memstrata.domain.search.corrections import precedence
from memstrata.domain.search.query import Query
from memstrata.domain.search.signals import Pool, Signal

Weights = Mapping[Signal, float]

# Log odds, from `benchmarks/fit_ranker.py`.
WITH_VECTORS: Weights = {
    signals.keywords: 0.67,
    signals.meaning: 3.83,
    signals.exchange: 1.47,
    signals.passage: 1.58,
    signals.subject: 5.16,
    signals.reply_keywords: 0.99,
    signals.reply_meaning: 1.22,
    signals.speaker: 2.50,
    signals.date: 3.50,
    signals.tells_when: 2.44,
    signals.substance: 1.12,
    signals.specifics: 0.85,
    signals.statement: 0.70,
    signals.first_mention: 0.99,
}
KEYWORDS_ONLY: Weights = {
    signals.keywords: 1.61,
    signals.exchange: 1.81,
    signals.passage: 1.81,
    signals.conversation: 1.56,
    signals.reply_keywords: 1.87,
    signals.speaker: 2.61,
    signals.date: 3.82,
    signals.tells_when: 2.48,
    signals.substance: 0.50,
    signals.specifics: 0.87,
    signals.statement: 0.66,
    signals.first_mention: 0.84,
}
# Set by hand, and small: they order what is about equally relevant.
NUDGES: Weights = {signals.strength: 0.8, signals.trust: 0.3, signals.recency: 0.2}
# A first look, before any neighbour is read.
_ALONE: Weights = {
    signals.keywords: 4.0,
    signals.meaning: 8.0,
    signals.speaker: 1.0,
    signals.date: 4.0,
}

PRECEDENCE = "precedence"
"""The share of a hit that was lifted above one that it corrects."""

_SCALE = 20
_CORRECTIONS_AMONG = 20
_JUST_ABOVE = 1e-3


class Evidence(NamedTuple):
    """Why a memory matched, in terms that do not depend on the other hits' scores."""

    matched: tuple[str, ...]
    """The query's terms that it holds."""
    frequencies: Mapping[str, int]
    """For every term of the query, how many memories hold it."""
    size: int
    """How many memories the stack holds."""
    similarity: float | None
    corrected_by: str | None
    """The id of the hit that has the last word on what this one says."""


@dataclass(frozen=True, slots=True)
class Hit:
    """A memory that a search found. Scores compare within one search only."""

    memory: Memory
    score: float
    shares: Mapping[str, float] = field(repr=False)
    """What each signal added to the score."""
    evidence: Evidence = field(repr=False)

    def to_dict(self) -> dict[str, Any]:
        return self.memory.to_dict() | {"score": self.score}


class Ranked(NamedTuple):
    candidate: Candidate
    score: float
    shares: Mapping[str, float]
    corrected_by: Candidate | None

    def hit(self, query: Query, memories: Mapping[int, Memory]) -> Hit:
        """`memories` are those of all the hits, by `seq`."""
        found = self.candidate
        newer = memories[self.corrected_by.entry.seq].id if self.corrected_by else None
        matched = tuple(found.matches)
        evidence = Evidence(matched, query.frequencies, query.size, found.similarity, newer)
        return Hit(memories[found.entry.seq], self.score, self.shares, evidence)


def weights_for(pool: Pool) -> Weights:
    return WITH_VECTORS if any(found.similarity is not None for found in pool) else KEYWORDS_ONLY


def leaders(query: Query, pool: Pool, count: int) -> list[Candidate]:
    """The candidates that match best on their own, whose neighbours are worth reading."""
    scores = {
        found: sum(map(mul, row, _ALONE.values()))
        for found, row in _values(query, pool, _ALONE).items()
    }
    return sorted(pool, key=scores.__getitem__, reverse=True)[:count]


def rank(query: Query, pool: Pool, limit: int, weights: Weights) -> list[Ranked]:
    """The best `limit` of `pool`, best first, with identical raw entries as one."""
    weighted = {**weights, **NUDGES}
    factors = [weight / _SCALE for weight in weighted.values()]
    values = _values(query, pool, weighted)
    scores = {found: sum(map(mul, row, factors)) for found, row in values.items()}
    distinct: dict[str | int, Candidate] = {}
    for found in sorted(pool, key=lambda one: (-scores[one], -one.entry.seq)):
        distinct.setdefault(found.entry.identity or found.entry.seq, found)
    best = list(distinct.values())[: max(limit, _CORRECTIONS_AMONG)]
    lifts: dict[Candidate, float] = {}
    corrections: dict[Candidate, Candidate] = {}
    # A query that names a past time asks what held then, not what holds now.
    about_now = query.period is None or query.period.end >= query.now
    for first, second in precedence(query, best[:_CORRECTIONS_AMONG]) if about_now else ():
        corrections[second] = first
        if (lift := scores[second] + _JUST_ABOVE - scores[first]) > 0:
            scores[first] += lift
            lifts[first] = lifts.get(first, 0) + lift

    def shares(found: Candidate) -> dict[str, float]:
        names = [*(signal.__name__ for signal in weighted), PRECEDENCE]
        parts = [*map(mul, values[found], factors), lifts.get(found, 0)]
        return {name: part for name, part in zip(names, parts, strict=True) if part}

    best.sort(key=scores.__getitem__, reverse=True)
    del best[limit:]
    corrections = {old: new for old, new in corrections.items() if new in best}
    return [Ranked(found, scores[found], shares(found), corrections.get(found)) for found in best]


def _values(query: Query, pool: Pool, weights: Weights) -> dict[Candidate, tuple[float, ...]]:
    columns = [signal(query, pool) for signal in weights] if pool else []
    return dict(zip(pool, zip(*columns, strict=True), strict=True))
