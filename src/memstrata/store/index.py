"""The search index: the part that is the same in every database.

A database supplies two tables, and the search for candidates:

- `search_entries (seq, model, traits, substance, terms)`: a row for each memory that is not erased,
  with its `Profile`. `model` is the tag of its vector's model, by default `UNEMBEDDED`. It is
  indexed by `(model, seq)`.
- `search_vectors (seq, model, vector)`: `vector` is one signed byte a dimension.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from memstrata.domain.memory import Memory
from memstrata.domain.search.candidates import CONTEXT_REACH, Entry, Profile, profile_of
from memstrata.domain.view import Filter
from memstrata.store.database import Database, Row, batches, marks
from memstrata.store.filters import where

UNEMBEDDED = 0

# CROSS JOIN fixes SQLite's join order, which would else start from the index of kinds.
_ENTRIES = """
SELECT m.seq, m.project, m.conversation, coalesce(m.position, 0),
    CASE WHEN m.kind = 'raw' THEN m.digest END, m.occurred_at / 1e6,
    CASE WHEN m.key IS NOT NULL AND m.revision > 1 THEN m.updated_at ELSE m.occurred_at END / 1e6,
    m.author = 'user' OR m.verification = 'confirmed', e.traits, e.substance, e.terms,
    (SELECT v.vector FROM search_vectors v WHERE v.seq = e.seq AND v.model = ?),
    m.kind, m.protected, m.half_life, m.level, m.since / 1e6, m.access_count
FROM search_entries e CROSS JOIN memories m WHERE m.seq = e.seq
"""
_ANSWERS = """
SELECT m.seq, (
    SELECT a.seq FROM memories a WHERE a.conversation = m.conversation AND a.position > m.position
    AND a.position < coalesce((
        SELECT u.position FROM memories u WHERE u.conversation = m.conversation
        AND u.position > m.position AND u.author = 'user' ORDER BY u.position LIMIT 1
    ), 2147483647) ORDER BY a.position DESC LIMIT 1
) FROM memories m WHERE m.seq IN ({}) AND m.author = 'user'
"""


class Embedded(NamedTuple):
    seq: int
    version: str
    """Of the memory, when its text was read."""
    vector: bytes


class SearchIndex(ABC):
    """Terms and vectors of memories, by `seq`. All of it can be rebuilt from the memories."""

    def __init__(self, db: Database) -> None:
        self._db = db

    @abstractmethod
    def frequencies(self, terms: Sequence[str]) -> dict[str, int]:
        """How many entries hold each term. The count of a common term may be an estimate."""

    @abstractmethod
    def matching(self, weights: Mapping[str, float], wanted: Filter, limit: int) -> list[int]:
        """Up to `limit` wanted memories that hold the most weight of terms; newest among equals."""

    @abstractmethod
    def nearest(self, model: int, vector: bytes, wanted: Filter, limit: int) -> list[int]:
        """Up to `limit` wanted memories whose vectors from `model` are closest to `vector`."""

    @abstractmethod
    def compact(self) -> None:
        """Rebuild what is derived from `search_entries`, leaving no trace of removed memories."""

    @abstractmethod
    def is_sound(self) -> bool:
        """Whether what is derived from `search_entries` agrees with it."""

    @abstractmethod
    def _insert_entry(self, seq: int, profile: Profile) -> None: ...

    @abstractmethod
    def _delete_entry(self, seq: int) -> None: ...

    @abstractmethod
    def _insert_vectors(self, model: int, vectors: Sequence[Embedded]) -> None: ...

    def add(self, seq: int, memory: Memory) -> None:
        """Index a memory, inside the transaction that writes it."""
        self._insert_entry(seq, profile_of(memory))

    def remove(self, seq: int) -> None:
        """Drop a memory's terms and vector, inside the transaction that changes it."""
        self._db.execute("DELETE FROM search_vectors WHERE seq = ?", (seq,))
        self._delete_entry(seq)

    def size(self) -> int:
        """How many memories were ever indexed: near enough to weigh terms, and not a scan."""
        return int(self._db.value("SELECT max(seq) FROM search_entries") or 0)

    def entries(self, seqs: Iterable[int], wanted: Filter, model: int) -> list[Entry]:
        """What the ranker reads of the wanted memories among `seqs`."""
        condition, params = where(wanted)
        entries: list[Entry] = []
        for batch in batches(sorted(seqs)):
            sql = f"{_ENTRIES} AND e.seq IN ({marks(batch)}) AND {condition}"
            entries += map(Entry._make, self._db.rows(sql, [model, *batch, *params]))
        return entries

    def around(self, seqs: Iterable[int]) -> set[int]:
        """The messages just before and after these."""
        rows = self._each_batch(
            "SELECT n.seq FROM memories m CROSS JOIN memories n WHERE m.seq IN ({})"
            " AND n.conversation = m.conversation AND n.position"
            f" BETWEEN m.position - {CONTEXT_REACH} AND m.position + {CONTEXT_REACH}",
            seqs,
        )
        return {seq for (seq,) in rows}

    def answers(self, seqs: Iterable[int]) -> dict[int, int]:
        """For a person's messages, an agent's last one before a person speaks again.

        An agent that uses tools says what it is about to do first, and its answer last.
        """
        return {seq: answer for seq, answer in self._each_batch(_ANSWERS, seqs) if answer}

    def latest(self, wanted: Filter, limit: int) -> list[int]:
        condition, params = where(wanted)
        sql = f"SELECT m.seq FROM memories m WHERE {condition} ORDER BY m.seq DESC LIMIT ?"
        return [seq for (seq,) in self._db.rows(sql, [*params, limit])]

    def models(self) -> list[int]:
        """The tags in use, `UNEMBEDDED` among them. Each costs one step through the index."""
        tags = [UNEMBEDDED - 1]
        sql = "SELECT min(model) FROM search_entries WHERE model > ?"
        while (tag := self._db.value(sql, tags[-1:])) is not None:
            tags.append(tag)
        return tags[1:]

    def counts_by_model(self) -> dict[int, int]:
        return dict(self._db.rows("SELECT model, count(*) FROM search_entries GROUP BY model"))

    def with_model(self, model: int, limit: int | None = None) -> list[int]:
        """The entries that have this tag, newest first."""
        sql = "SELECT seq FROM search_entries WHERE model = ? ORDER BY seq DESC LIMIT ?"
        return [seq for (seq,) in self._db.rows(sql, (model, 2**62 if limit is None else limit))]

    def vectors(self, ids: Iterable[str], model: int) -> dict[tuple[str, str], bytes]:
        """Stored vectors by the id and version of their memories."""
        rows = self._each_batch(
            "SELECT m.id, m.version, v.vector FROM memories m CROSS JOIN search_vectors v"
            f" WHERE m.id IN ({{}}) AND v.seq = m.seq AND v.model = {model:d}",
            ids,
        )
        return {(memory_id, version): vector for memory_id, version, vector in rows}

    def save_vectors(self, model: int, vectors: Sequence[Embedded]) -> int:
        """Store and count the vectors of memories that are unchanged since they were read."""
        with self._db.write():
            sql = (
                "SELECT m.seq, m.version FROM search_entries e CROSS JOIN memories m"
                " WHERE e.seq IN ({}) AND m.seq = e.seq"
            )
            versions: dict[int, str] = dict(self._each_batch(sql, (made.seq for made in vectors)))
            current = [made for made in vectors if versions.get(made.seq) == made.version]
            self._db.execute_many(
                "DELETE FROM search_vectors WHERE seq = ?", [(made.seq,) for made in current]
            )
            self._db.execute_many(
                "UPDATE search_entries SET model = ? WHERE seq = ?",
                [(model, made.seq) for made in current],
            )
            self._insert_vectors(model, current)
        return len(current)

    def seqs(self) -> list[int]:
        """Every `seq` that is, or should be, in the index."""
        rows = self._db.rows(
            "SELECT seq FROM memories WHERE state != 'erased' UNION SELECT seq FROM search_entries"
            " UNION SELECT seq FROM search_vectors ORDER BY 1"
        )
        return [seq for (seq,) in rows]

    def faulty(self, seqs: Sequence[int], memories: Mapping[int, Memory]) -> list[int]:
        """Those of `seqs` whose rows are not what their `memories` call for."""
        sql = "SELECT seq, model, traits, substance, terms FROM search_entries WHERE seq IN ({})"
        stored = {row[0]: row[1:] for row in self._each_batch(sql, seqs)}
        tags: dict[int, int] = dict(
            self._each_batch("SELECT seq, model FROM search_vectors WHERE seq IN ({})", seqs)
        )

        def agrees(seq: int) -> bool:
            if seq not in memories or memories[seq].state == "erased":
                return seq not in stored and seq not in tags
            return stored.get(seq) == (tags.get(seq, UNEMBEDDED), *profile_of(memories[seq]))

        return [seq for seq in seqs if not agrees(seq)]

    def _each_batch(self, sql: str, values: Iterable[object]) -> list[Row]:
        """The rows of `sql`, whose `{}` stands for a list of `values` of any length."""
        return [
            row
            for batch in batches(values)
            for row in self._db.rows(sql.format(marks(batch)), batch)
        ]
