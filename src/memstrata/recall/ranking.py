"""The ranker: a weighted sum of signals over the candidates that are relevant at all."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from operator import mul
from typing import Any, NamedTuple

from memstrata.domain.memory import Memory
from memstrata.recall import signals
from memstrata.recall.candidates import Candidate
from memstrata.recall.query import Query
from memstrata.recall.signals import Pool, Signal

Weights = Mapping[Signal, float]

# Log odds, from `benchmarks/fit.py`.
WITH_VECTORS: Weights = {
    signals.keywords: 1.00,
    signals.coverage: 0.50,
    signals.exact: 5.00,
    signals.meaning: 2.50,
    signals.own_words: 3.55,
    signals.brevity: 2.75,
    signals.exchange: 0.79,
    signals.nearby: 0.24,
    signals.conversation: 2.15,
    signals.subject: 6.60,
    signals.reply: 1.04,
    signals.reply_meaning: 1.04,
    signals.speaker: 2.59,
    signals.date: 3.58,
    signals.tells_when: 2.05,
    signals.substance: 2.65,
    signals.specifics: 0.97,
    signals.statement: 0.78,
}
KEYWORDS_ONLY: Weights = {
    signals.keywords: 1.00,
    signals.coverage: 0.50,
    signals.exact: 5.00,
    signals.own_words: 3.02,
    signals.brevity: 3.97,
    signals.exchange: 1.29,
    signals.nearby: 1.53,
    signals.conversation: 2.62,
    signals.reply: 1.51,
    signals.speaker: 2.61,
    signals.date: 3.53,
    signals.tells_when: 2.18,
    signals.substance: 1.55,
    signals.specifics: 0.96,
    signals.statement: 0.71,
}
# Set by hand, since no labelled data tells of them. The last three only order near equals.
UNFITTED: Weights = {
    signals.conclusion: 2.0,
    signals.news: 6.0,
    signals.other_package: -8.0,
    signals.strength: 0.8,
    signals.trust: 1.0,
    signals.recency: 0.2,
}
# A first look, before any neighbour is read.
_ALONE: Weights = {
    signals.keywords: 4.0,
    signals.meaning: 5.0,
    signals.own_words: 3.0,
    signals.speaker: 1.0,
    signals.date: 4.0,
}

VARIETY = "variety"
"""For having no better hit from its own conversation, and none in much the same words."""
PRECEDENCE = "precedence"
"""The share of a hit that was lifted for being the later word on another."""

SCALE = 30
"""Log odds to a score of 1."""
_FOR_VARIETY = 0.6
_CROWD = 10
_FOR_EACH_ALIKE = -2.0
_ALIKE = 0.75
"""A share of two messages' terms."""


class Evidence(NamedTuple):
    """Why a memory matched, in terms that do not depend on the other hits' scores."""

    matched: tuple[str, ...]
    """The query's terms that its passage holds."""
    similarity: float | None
    corrected_by: str | None
    """The id of a later hit that seems to have the last word on what this one says."""


@dataclass(frozen=True, slots=True)
class Hit:
    """A memory that a search found. Scores compare within one search only."""

    memory: Memory
    score: float
    passage: str
    """The part of the memory's text that bears most on the query."""
    probability: float
    """From 0 to 1, how likely it is to bear on the query at all. It compares across searches."""
    shares: Mapping[str, float] = field(repr=False)
    """What each signal added to the score."""
    evidence: Evidence = field(repr=False)

    def excerpt(self, most: int) -> str:
        """The memory's text if it has at most `most` characters, and else its passage."""
        text = self.memory.text
        if len(text) <= most:
            return text
        before, after = not text.startswith(self.passage), not text.endswith(self.passage)
        return f"{'...' * before}{self.passage}{'...' * after}"

    def to_dict(self) -> dict[str, Any]:
        own = {"score": self.score, "passage": self.passage, "probability": self.probability}
        return self.memory.to_dict() | own


@dataclass(eq=False, slots=True)
class Ranked:
    candidate: Candidate
    score: float
    _parts: tuple[Weights, tuple[float, ...]]
    variety: float = 0.0
    lift: float = 0.0
    odds: float = 0.0
    """The gate's log odds."""
    later: list["Ranked"] = field(default_factory=list)
    """Later statements that may have changed what it says, the newest first."""
    corrected_by: "Ranked | None" = None

    def lift_to(self, score: float) -> None:
        if score > self.score:
            self.lift, self.score = self.lift + score - self.score, score

    @property
    def shares(self) -> dict[str, float]:
        weights, values = self._parts
        named = {
            signal.__name__: weight * value / SCALE
            for (signal, weight), value in zip(weights.items(), values, strict=True)
        }
        parts = named | {VARIETY: self.variety, PRECEDENCE: self.lift}
        return {name: part for name, part in parts.items() if part}


def weights_for(pool: Pool) -> Weights:
    return WITH_VECTORS if any(found.similarity is not None for found in pool) else KEYWORDS_ONLY


def leaders(query: Query, pool: Pool, count: int) -> list[Candidate]:
    """The candidates that match best on their own, whose neighbours are worth reading."""
    return [item.candidate for item in _scored(query, pool, _ALONE)[:count]]


def rank(query: Query, pool: Pool, weights: Weights) -> list[Ranked]:
    """Best first, with raw entries that say the same as one."""
    distinct: dict[str | int, Ranked] = {}
    for item in _scored(query, pool, {**weights, **UNFITTED}):
        distinct.setdefault(item.candidate.entry.wording or item.candidate.entry.memory, item)
    before: Counter[str | int] = Counter()
    for item, alike in zip(distinct.values(), _alike_before(distinct.values()), strict=True):
        entry = item.candidate.entry
        source = (item.candidate.talk and entry.conversation) or entry.memory
        # People take several short messages to say what an agent's turn says in one.
        before[source] = 1 if item.candidate.among_people else before[source] + 1
        item.variety = _FOR_VARIETY * math.log(_CROWD / min(_CROWD, before[source])) / SCALE
        item.variety += _FOR_EACH_ALIKE * alike / SCALE
        item.score += item.variety
    return best_first(list(distinct.values()))


def _alike_before(ranked: Iterable[Ranked]) -> Iterator[int]:
    """For each message, how many before it differ only by a figure or a name, as chores do."""
    seen: defaultdict[tuple[bool, int], list[set[str]]] = defaultdict(list)
    for found in [item.candidate for item in ranked]:
        if not found.talk or found.among_people:
            yield 0
            continue
        terms, others = set(found.spaced.split()), seen[found.by_agent, found.entry.substance]
        yield sum([len(terms & other) >= _ALIKE * len(terms | other) for other in others])
        others.append(terms)


def unranked(found: Candidate) -> Ranked:
    """For one that is given only as the later word on another."""
    return Ranked(found, 0.0, ({}, ()))


def best_first(ranked: list[Ranked]) -> list[Ranked]:
    return sorted(ranked, key=lambda item: (-item.score, -item.candidate.entry.memory))


def _scored(query: Query, pool: Pool, weights: Weights) -> list[Ranked]:
    factors = [weight / SCALE for weight in weights.values()]
    rows = zip(*[signal(query, pool) for signal in weights], strict=True) if pool else ()
    return best_first(
        [
            Ranked(found, sum(map(mul, row, factors)), (weights, row))
            for found, row in zip(pool, rows, strict=True)
        ]
    )
