"""The memories that a search considers, each with its best passage and what surrounds it."""

from collections.abc import Mapping, Sequence

from memstrata.domain.passage import Entry
from memstrata.recall.query import Query
from memstrata.text.english import ROLES
from memstrata.text.terms import SPEAKER_MARK, term_set
from memstrata.text.traits import ASKS

CONTEXT_REACH = 2
"""How many messages on each side of a good match are read with it."""

_SATURATION = 1.2
_LENGTH_EFFECT = 0.4
_A_GOOD_MATCH = 0.5
_WORDS_AGAINST_MEANING = 0.25
"""In choosing among a memory's passages, the best keyword score is worth this much similarity."""


class Match:
    """A passage in the light of one query."""

    __slots__ = ("entry", "matches", "similarity", "spaced")

    def __init__(self, query: Query, entry: Entry) -> None:
        self.entry = entry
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


class Candidate:
    """A memory in the light of one query. Its `entry` and `matches` are its best passage's."""

    __slots__ = (
        "among_people",
        "answers",
        "by_agent",
        "entry",
        "held",
        "keywords",
        "matches",
        "meaning",
        "passages",
        "shelf_size",
        "similarity",
        "spaced",
        "speaker",
        "strength",
        "talk",
    )

    def __init__(self, first: Match, strength: float, shelf_size: int) -> None:
        self.passages = [first]
        """Those that were read."""
        self.strength, self.shelf_size = strength, shelf_size
        in_conversation = first.entry.conversation is not None and first.entry.kind == "raw"
        self.by_agent = bool(first.entry.by_model and in_conversation)
        self.speaker = first.entry.terms.partition(SPEAKER_MARK)[2]
        self.among_people = bool(self.speaker) and self.speaker not in term_set(ROLES)
        """Whether a person with a name said it, as people do when they talk to each other."""
        self.held: set[str] = set()
        """The query's terms that any of them has."""
        self.keywords = 0.0
        """Its BM25 score, as a share of the best."""
        self.meaning = 0.0
        """Its similarity or, without a vector, a guess from its keywords."""
        self.talk: dict[int, Candidate] = {}
        """The candidates of its conversation, by position. Empty if it stands alone."""
        self.answers: Candidate | None = None
        """The request whose turn it ends, if it is an agent's."""
        self.choose(first)

    def choose(self, best: Match) -> None:
        self.entry, self.matches = best.entry, best.matches
        self.similarity, self.spaced = best.similarity, best.spaced

    def neighbour(self, offset: int) -> "Candidate | None":
        return self.talk.get(self.entry.position + offset)

    def repeats(self, query: Query) -> bool:
        """Whether it is a message that says nothing that the query does not.

        `We use pnpm` has only the words of `Do we use pnpm?`, and yet answers it.
        """
        if query.asks and not self.entry.traits & ASKS:
            return False
        whole = self.entry.size == self.entry.stop - self.entry.start
        return bool(self.talk) and whole and self.entry.substance <= len(self.matches)


class Yardstick:
    """The best of the passages that a query found first, against which all are measured."""

    def __init__(self, query: Query, read: Sequence[Match]) -> None:
        self._query = query
        self._usual = sum([passage.entry.substance for passage in read]) / (len(read) or 1) or 1
        self._scores = {passage: self._score(passage) for passage in read}
        self._best = max(self._scores.values(), default=0) or 1
        self._closest = (
            max([passage.similarity or 0.0 for passage in read], default=0) or _A_GOOD_MATCH
        )
        self._talks: dict[str, dict[int, Candidate]] = {}

    def measure(self, found: Candidate) -> None:
        """Choose its best passage, and fill in what it is relative to the others."""
        own = found.passages
        chosen = max(own, key=self._fit) if len(own) > 1 else own[0]
        found.choose(chosen)
        found.keywords, found.meaning = self._values(chosen)
        found.held = {term for passage in own for term in passage.matches}
        if found.entry.conversation is not None and found.entry.kind == "raw":
            found.talk = self._talks.setdefault(found.entry.conversation, {})
            found.talk[found.entry.position] = found

    def _fit(self, passage: Match) -> tuple[float, int]:
        words, meaning = self._values(passage)
        return meaning + _WORDS_AGAINST_MEANING * words, -passage.entry.start

    def _values(self, passage: Match) -> tuple[float, float]:
        words = min(1.0, (self._scores.get(passage) or self._score(passage)) / self._best)
        similarity = passage.similarity
        return words, max(0.0, self._closest * words if similarity is None else similarity)

    def _score(self, passage: Match) -> float:
        if not passage.matches:
            return 0.0
        return _bm25(self._query, passage.matches, passage.entry.substance / self._usual)


def _bm25(query: Query, matches: Mapping[str, int], relative_length: float) -> float:
    damping = _SATURATION * (1 - _LENGTH_EFFECT + _LENGTH_EFFECT * relative_length)
    score = 0.0
    for term, count in matches.items():
        score += query.weights[term] * count / (count + damping)
    return score
