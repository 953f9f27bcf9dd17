"""The memories that a search considers, each with what it matches and what surrounds it."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from memstrata.domain.memory import Draft
from memstrata.domain.search.query import Query
from memstrata.domain.search.traits import traits_of
from memstrata.domain.strength import Vitals
from memstrata.text.terms import SPEAKER_MARK, memory_terms, stop_terms

CONTEXT_REACH = 2
"""How many messages on each side of a good match are read with it."""

_SATURATION = 1.2
_LENGTH_EFFECT = 0.4


class Profile(NamedTuple):
    """What the index keeps of a memory's text."""

    traits: int
    substance: int
    """How many different terms it has, stop words aside."""
    terms: str
    """Separated by spaces, with the repeats of a term side by side."""


def profile_of(memory: Draft) -> Profile:
    terms = memory_terms(memory)
    distinct = {term for term in terms if not term.startswith(SPEAKER_MARK)}
    return Profile(traits_of(memory.text, distinct), len(distinct - stop_terms()), " ".join(terms))


class Entry(NamedTuple):
    """What the ranker reads of a memory. Times are seconds since 1970."""

    seq: int
    project: str | None
    conversation: str | None
    position: int
    identity: str | None
    """Equal for identical raw entries, which search shows as one hit. Other kinds have none."""
    occurred_at: float
    stated_at: float
    """The same, but for a keyed record that was revised since."""
    trusted: bool
    traits: int
    substance: int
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


class Candidate:
    """An entry in the light of one query."""

    __slots__ = (
        "answers",
        "entry",
        "keywords",
        "matches",
        "meaning",
        "similarity",
        "spaced",
        "strength",
        "thread",
    )

    def __init__(self, query: Query, entry: Entry, strength: float) -> None:
        self.entry = entry
        self.strength = strength
        self.spaced = spaced = f" {entry.terms} "
        """Its terms between spaces: looking for a few in this beats splitting it."""
        self.matches = {
            term: spaced.split().count(term) if twice in spaced else 1
            for term, once, twice in query.needles
            if once in spaced
        }
        """How often it holds each of the query's terms that it has."""
        self.similarity: float | None = None
        """To the query; None without a vector."""
        self.keywords = 0.0
        """Its BM25 score, as a share of the best."""
        self.meaning = 0.0
        """Its similarity or, without a vector, a guess from its keywords."""
        self.thread: dict[int, Candidate] = {}
        """The candidates of its conversation, by position. Empty if it stands alone."""
        self.answers: Candidate | None = None
        """The question whose turn it ends, if it is an agent's."""

    def neighbour(self, offset: int) -> "Candidate | None":
        return self.thread.get(self.entry.position + offset)


def relate(query: Query, pool: Sequence[Candidate]) -> None:
    """Fill in what each candidate is relative to the others."""
    if not pool:
        return
    usual = sum([found.entry.substance for found in pool]) / len(pool) or 1
    scores = [
        bm25(query, found.matches, found.entry.substance / usual) if found.matches else 0.0
        for found in pool
    ]
    best = max(scores) or 1
    closest = max([found.similarity or 0.0 for found in pool])
    threads: dict[str, dict[int, Candidate]] = {}
    for found, score in zip(pool, scores, strict=True):
        found.keywords = score / best
        similarity = closest * found.keywords if found.similarity is None else found.similarity
        found.meaning = similarity if similarity > 0 else 0.0
        if found.entry.conversation is not None:
            found.thread = threads.setdefault(found.entry.conversation, {})
            found.thread[found.entry.position] = found


def bm25(query: Query, matches: Mapping[str, int], relative_length: float = 1.0) -> float:
    damping = _SATURATION * (1 - _LENGTH_EFFECT + _LENGTH_EFFECT * relative_length)
    score = 0.0
    for term, count in matches.items():
        score += query.weights[term] * count / (count + damping)
    return score
