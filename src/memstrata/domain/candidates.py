"""The memories that a search considers, each with what it matches and what surrounds it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from memstrata.domain.query import Query
from memstrata.domain.strength import Vitals

CONTEXT_REACH = 2
"""How many messages on each side of a match are read with it."""
OPENING = 600
"""How many characters of a memory are read for signs that its terms do not keep."""

_SATURATION = 1.2
_LENGTH_EFFECT = 0.4


class Entry(NamedTuple):
    """What the ranker reads of a memory. Times are seconds since 1970."""

    seq: int
    project: str | None
    conversation: str | None
    position: int | None
    speaker: str | None
    occurred_at: float
    digest: str
    trusted: bool
    opening: str
    terms: str
    vector: bytes | None
    kind: str
    protected: bool
    half_life: float | None
    level: float
    since: float
    access_count: int

    @property
    def vitals(self) -> Vitals:
        return Vitals._make(self[-len(Vitals._fields) :])

    @property
    def identity(self) -> str | int:
        """Equal for identical raw entries, which search shows as one hit."""
        return self.digest if self.kind == "raw" else self.seq


@dataclass(slots=True, eq=False)
class Candidate:
    entry: Entry
    strength: float
    similarity: float | None
    """To the query; None without a vector."""
    terms: set[str]
    length: int
    matches: dict[str, int]
    """How often it holds each of the query's terms that it has."""
    keywords: float = 0.0
    """Its BM25 score, as a share of the best."""
    meaning: float = 0.0
    """Its similarity or, without a vector, a guess from its keywords."""
    thread: dict[int, "Candidate"] = field(default_factory=dict)
    """The candidates of its conversation, by position. Empty if it stands alone."""

    def neighbour(self, offset: int) -> "Candidate | None":
        return self.thread.get((self.entry.position or 0) + offset)


def candidate(query: Query, entry: Entry, strength: float, similarity: float | None) -> Candidate:
    listed = entry.terms.split()
    terms = set(listed)
    matches = {term: listed.count(term) for term in query.weights if term in terms}
    return Candidate(entry, strength, similarity, terms, len(listed), matches)


def relate(query: Query, pool: Sequence[Candidate]) -> None:
    """Fill in what each candidate is relative to the others."""
    usual_length = sum(found.length for found in pool) / len(pool) or 1
    scores = [bm25(query, found.matches, found.length / usual_length) for found in pool]
    best = max(scores) or 1
    closest = max(found.similarity or 0 for found in pool)
    threads: dict[str, dict[int, Candidate]] = {}
    for found, score in zip(pool, scores, strict=True):
        found.keywords = score / best
        guess = closest * found.keywords
        found.meaning = guess if found.similarity is None else max(0.0, found.similarity)
        if found.entry.conversation is not None and found.entry.position is not None:
            found.thread = threads.setdefault(found.entry.conversation, {})
            found.thread[found.entry.position] = found


def bm25(query: Query, matches: dict[str, int], relative_length: float = 1.0) -> float:
    damping = _SATURATION * (1 - _LENGTH_EFFECT + _LENGTH_EFFECT * relative_length)
    score = 0.0
    for term, count in matches.items():
        score += query.weights[term] * count / (count + damping)
    return score
