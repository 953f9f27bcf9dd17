"""The ranker: a weighted sum of signals over the candidates that are relevant at all."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from operator import mul
from typing import Any, NamedTuple

from memstrata.domain import english, signals
from memstrata.domain.candidates import Candidate
from memstrata.domain.memory import Memory
from memstrata.domain.query import Query, rarity
from memstrata.domain.signals import Pool, Signal
from memstrata.domain.terms import term_set

Weights = Mapping[Signal, float]

# Log odds, from `benchmarks/fit_ranker.py`.
WITH_VECTORS: Weights = {
    signals.keywords: 1.0,
    signals.meaning: 3.5,
    signals.exchange: 1.5,
    signals.passage: 1.5,
    signals.conversation: 1.0,
    signals.subject: 3.0,
    signals.reply_keywords: 0.5,
    signals.reply_meaning: 2.0,
    signals.follow_up: 1.0,
    signals.speaker: 2.7,
    signals.date: 5.0,
    signals.tells_when: 2.5,
    signals.news: 2.0,
    signals.specifics: 0.5,
    signals.statement: 0.4,
    signals.opening: 0.8,
}
KEYWORDS_ONLY: Weights = {
    signals.keywords: 2.0,
    signals.exchange: 1.5,
    signals.passage: 1.5,
    signals.conversation: 2.0,
    signals.reply_keywords: 1.0,
    signals.speaker: 2.7,
    signals.date: 5.0,
    signals.tells_when: 2.5,
    signals.news: 2.0,
    signals.specifics: 0.5,
    signals.statement: 0.4,
    signals.opening: 0.8,
}
# Set by hand, and small: they order what is about equally relevant.
NUDGES: Weights = {signals.strength: 0.8, signals.trust: 0.3, signals.recency: 0.2}

CLOSE = 0.28
"""The similarity at which a memory is relevant with none of the query's words."""
RELATED = 0.12
"""The similarity that backs up weaker evidence."""
ENOUGH_WORDS = 0.25
"""The share of the query's weight at which its words need no backing."""

_SCALE = 20
_CORRECTIONS_AMONG = 20
_JUST_ABOVE = 1e-3


class Evidence(NamedTuple):
    """Why a memory matched, in terms that do not depend on the other hits."""

    matched: tuple[str, ...]
    """The query's terms that it holds."""
    frequencies: Mapping[str, int]
    """For every term of the query, how many memories hold it."""
    size: int
    """How many memories the stack holds."""
    similarity: float | None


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


@dataclass(slots=True)
class Ranked:
    candidate: Candidate
    shares: dict[str, float]

    @property
    def score(self) -> float:
        return sum(self.shares.values())

    def hit(self, query: Query, memory: Memory) -> Hit:
        found = self.candidate
        evidence = Evidence(tuple(found.matches), query.frequencies, query.size, found.similarity)
        return Hit(memory, self.score, self.shares, evidence)


def weights_for(pool: Pool) -> Weights:
    return WITH_VECTORS if any(found.similarity is not None for found in pool) else KEYWORDS_ONLY


def relevant(query: Query, pool: Pool) -> list[Candidate]:
    """The candidates with evidence of their own; good company alone is not enough."""
    whole = sum(rarity(max(1, count), query.size) for count in query.frequencies.values())

    def matches(found: Candidate) -> bool:
        if found.similarity is None:
            return bool(found.matches)
        if not found.matches:
            return found.similarity >= CLOSE
        held = sum(query.weights[term] for term in found.matches)
        return found.similarity >= RELATED or held >= ENOUGH_WORDS * whole

    direct = set(filter(matches, pool))

    def follows(found: Candidate) -> bool:
        if signals.prompt_of(found) in direct:
            return True
        dated = signals.nearness_in_time(query, found)
        named = signals.is_from_or_about(query, found) > 0
        related = (found.similarity or 0) >= RELATED
        if query.only_period:
            return dated == 1
        if named and (not query.weights.keys() - query.speakers or related or dated > 0.5):
            return True
        beside = not direct.isdisjoint(map(found.neighbour, (-2, -1, 1, 2)))
        return beside and (named or related or _revises(found))

    return [found for found in pool if found in direct or follows(found)]


def rank(query: Query, pool: Pool, limit: int, weights: Weights) -> list[Ranked]:
    """The best `limit` of `pool`, best first, with identical raw entries as one."""
    if not pool:
        return []
    weighted = {**weights, **NUDGES}
    names = [signal.__name__ for signal in weighted]
    factors = [weight / _SCALE for weight in weighted.values()]
    rows = list(zip(*(signal(query, pool) for signal in weighted), strict=True))
    order = sorted(
        range(len(pool)),
        key=lambda at: (sum(map(mul, rows[at], factors)), pool[at].entry.seq),
        reverse=True,
    )
    best: dict[str | int, Ranked] = {}
    for at in order:
        shares = zip(names, map(mul, rows[at], factors), strict=True)
        best.setdefault(
            pool[at].entry.identity,
            Ranked(pool[at], {name: share for name, share in shares if share}),
        )
        if len(best) == max(limit, _CORRECTIONS_AMONG):
            break
    ranked = list(best.values())
    if query.period is None:
        _lift_corrections(ranked[:_CORRECTIONS_AMONG])
    return sorted(ranked, key=lambda item: item.score, reverse=True)[:limit]


def _lift_corrections(ranked: Sequence[Ranked]) -> None:
    """Put a correction just above what it corrects. Oldest first, so the last word wins."""
    in_time = sorted(ranked, key=lambda r: (r.candidate.entry.occurred_at, r.candidate.entry.seq))
    scores = [item.score for item in in_time]
    for at, newer in enumerate(in_time):
        revises = _revises(newer.candidate)
        corrected = [
            score
            for older, score in zip(in_time[:at], scores, strict=False)
            if score >= scores[at] and _corrects(newer.candidate, older.candidate, revises)
        ]
        if corrected:
            newer.shares["correction"] = max(corrected) - scores[at] + _JUST_ABOVE
            scores[at] = newer.score


def _revises(found: Candidate) -> bool:
    return re.search(english.REVISES, found.entry.opening.lower()) is not None


def _corrects(newer: Candidate, older: Candidate, revises: bool) -> bool:
    if older.entry.trusted and not newer.entry.trusted and not older.thread:
        return False
    if (
        revises
        and older.entry.speaker == newer.entry.speaker
        and older in (newer.neighbour(-1), newer.neighbour(-2))
    ):
        return True
    stop = term_set(english.STOP_WORDS)
    old, new = older.terms - stop, newer.terms - stop
    shared = len(old & new)
    if revises:
        return shared >= 0.4 * min(len(old), len(new)) and 2 * len(newer.matches) >= len(
            older.matches
        )
    # With no such word, it must say nearly the same again, and match the query as fully.
    return (
        shared >= 0.6 * max(len(old), len(new))
        and newer.matches.keys() >= older.matches.keys() != set()
        and newer.strength >= older.strength
    )
