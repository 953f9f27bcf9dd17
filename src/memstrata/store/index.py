"""The search index: the part that is the same in every database.

Three tables have a row for each passage of each memory that is not erased, under one `seq`:

- `search_passages`: which memory it belongs to, and where in its text it lies.
- `search_entries`: its terms and traits. `model` is the tag of its vector's model, or `UNEMBEDDED`.
- `search_vectors`, once it has one: a signed byte for each dimension.

`term_lists` and `codes` are derived from them, and are what a search reads first.
"""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import groupby
from typing import TYPE_CHECKING, NamedTuple

from memstrata.domain.memory import Memory
from memstrata.domain.passage import Entry, Profile, Voice
from memstrata.domain.view import Filter
from memstrata.store import shelves, term_lists
from memstrata.store.database import Database, batches, marks
from memstrata.store.filters import listing, where
from memstrata.store.shelves import ROOM, UNSORTED, Shelf

if TYPE_CHECKING:
    from memstrata.store.codes import Codes
    from memstrata.store.keywords import Keywords

UNEMBEDDED = 0

_PERIOD_READ = 2000
"""A period with more memories than this is no help in narrowing a search."""
# CROSS JOIN fixes SQLite's join order, which would else start from the index of kinds.
_ENTRIES = """
SELECT p.seq, p.memory, p.start, coalesce(p.stop, m.size), m.size,
    CASE WHEN m.kind = 'raw' THEN coalesce(p.wording, m.digest) END, e.traits, e.substance, e.terms,
    (SELECT v.vector FROM search_vectors v WHERE v.seq = p.seq AND v.model = ?),
    CASE WHEN m.source = 'ingest' AND m.conversation IS NULL THEN m.ref END,
    m.project, m.key, m.conversation, coalesce(m.position, 0), m.author = 'model',
    m.author = 'model' AND EXISTS (
        SELECT 1 FROM memories n WHERE n.conversation = m.conversation
        AND n.position = m.position + 1 AND n.owner = m.owner AND n.author = 'model'
    ),
    m.author = 'user' OR m.verification = 'confirmed', m.occurred_at / 1e6,
    CASE WHEN m.author = 'file' AND m.source = 'repository' THEN 0
        WHEN m.key IS NOT NULL AND m.revision > 1 THEN m.updated_at ELSE m.occurred_at END / 1e6,
    m.kind, m.protected, m.half_life, m.level, m.since / 1e6, m.access_count
FROM search_passages p CROSS JOIN memories m CROSS JOIN search_entries e
WHERE m.seq = p.memory AND e.seq = p.seq
"""
_SHELVES_AT_ONCE = 8
_WITH_MODEL = """
SELECT * FROM (
    SELECT p.seq, p.memory, p.start, p.stop FROM search_entries e CROSS JOIN search_passages p
    WHERE e.model = ? AND e.seq BETWEEN ? AND ? AND p.seq = e.seq ORDER BY e.seq DESC LIMIT ?
) shelf
"""
_MODELS = """
WITH RECURSIVE tags (tag) AS (
    SELECT min(model) FROM search_entries UNION ALL
    SELECT (SELECT min(model) FROM search_entries WHERE model > tag) FROM tags WHERE tag IS NOT NULL
) SELECT tag FROM tags
"""


class Passage(NamedTuple):
    seq: int
    memory: int
    start: int
    stop: int | None
    """None for the whole of a memory that is not cut yet."""


class Embedded(NamedTuple):
    passage: Passage
    version: str
    """Of the memory, when its text was read."""
    vector: bytes


class SearchIndex(ABC):
    """Terms and vectors of passages. All of it can be rebuilt from the memories."""

    def __init__(self, db: Database) -> None:
        self._db = db

    @abstractmethod
    def _uncut_holders(self, term: str, last: int) -> list[int]:
        """The entries of the unsorted shelf, up to `last`, that hold a term."""

    @abstractmethod
    def _append_to_lists(self, first: int, last: int) -> None:
        """Add these passages, which are all in one block, to the lists of their terms."""

    def _index_uncut(self, seq: int) -> None:  # noqa: B027 (only where imports run beside writers)
        """Make a new entry of the unsorted shelf findable."""

    def _forget_uncut(self, seqs: Sequence[int]) -> None:  # noqa: B027
        """Before these entries leave the unsorted shelf."""

    def _rebuild_uncut(self) -> None:  # noqa: B027
        """Index the unsorted shelf afresh."""

    def is_sound(self) -> bool:
        """Whether what is derived from `search_entries` agrees with it."""
        cut = [shelf for shelf in self.shelves(Filter()) if shelf.id != UNSORTED]
        return all(term_lists.agree(self._db, shelf) for shelf in cut)

    def keywords(self, among: Sequence[Shelf]) -> "Keywords":
        from memstrata.store.keywords import Keywords

        return Keywords(self._db, among, self._uncut_holders)

    def nearest(
        self,
        model: int,
        vector: bytes,
        shelf: Shelf,
        limit: int,
        among: Sequence[int] | None = None,
    ) -> list[int]:
        """The `limit` passages closest to `vector`, of the shelf or of those `among` it."""
        from memstrata.store.codes import closest_first

        shortlist = self._codes.shortlist(model, vector, shelf, limit, among)
        return closest_first(vector, self.vectors(shortlist, model))[:limit]

    def compact(self) -> None:
        """Rebuild what is derived from the three tables, leaving no trace of removed passages."""
        from memstrata.store import codes

        with self._db.write(turn="stack"):
            self._rebuild_uncut()
            self._db.execute("DELETE FROM search_lists")
            self._db.execute("UPDATE search_shelves SET listed = 0 WHERE listed > 0")
            for shelf in self.shelves(Filter()):
                if shelf.id != UNSORTED:
                    self._list(shelf.first, shelf.last)
            codes.rebuild(self._db.connection)

    def add(self, seq: int, memory: Memory) -> list[Passage]:
        """Index a memory, inside the transaction that writes it."""
        from memstrata.domain.profiles import profiles_of, uncut_profile

        if shelves.is_shared(memory) and self._db.is_importing():
            # Others go on writing to its shelf, so it is cut once the import is over.
            passages = self._insert(seq, seq, [uncut_profile(memory)])
            self._index_uncut(seq)
            return passages
        first, unlisted = shelves.next_place(self._db, memory)
        passages = self._insert(seq, first, profiles_of(memory))
        self._list(unlisted, first + len(passages) - 1)
        return passages

    def _list(self, first: int, last: int) -> None:
        """Add a shelf's newest passages to the lists of terms, once they make a run."""
        if last - first + 1 >= term_lists.RUN:
            for stretch in term_lists.stretches(first, last):
                self._append_to_lists(*stretch)
            shelf, place = divmod(last, ROOM)
            self._db.execute("UPDATE search_shelves SET listed = ? WHERE id = ?", (place, shelf))

    def _insert(self, seq: int, first: int, profiles: Sequence[Profile]) -> list[Passage]:
        numbered = list(enumerate(profiles, first))
        self._db.execute_many(
            "INSERT INTO search_passages (seq, memory, start, stop, wording)"
            " VALUES (?, ?, ?, ?, ?)",
            [(number, seq, *profile[:3]) for number, profile in numbered],
        )
        self._db.execute_many(
            "INSERT INTO search_entries (seq, traits, substance, terms) VALUES (?, ?, ?, ?)",
            [(number, *profile[3:]) for number, profile in numbered],
        )
        return [Passage(number, seq, profile.start, profile.stop) for number, profile in numbered]

    def remove(self, seq: int) -> None:
        """Drop a memory's passages, inside the transaction that changes it."""
        self.delete([passage.seq for passage in self.passages([seq])])

    def replace(self, seq: int, old: Memory, new: Memory) -> list[Passage]:
        """Index a memory afresh, and return the passages that need a vector.

        One whose words have not changed keeps its own.
        """
        rows = self._db.rows(
            "SELECT p.start, p.stop, v.model, v.vector FROM search_passages p"
            " CROSS JOIN search_vectors v WHERE p.memory = ? AND v.seq = p.seq",
            (seq,),
        )
        before, after = old.text, new.text
        known = {before[start:stop].strip(): made for start, stop, *made in rows}
        self.remove(seq)
        kept: defaultdict[int, dict[int, bytes]] = defaultdict(dict)
        lacking = []
        for passage in self.add(seq, new):
            if passage.stop and (made := known.get(after[passage.start : passage.stop])):
                kept[made[0]][passage.seq] = made[1]
            else:
                lacking.append(passage)
        for model, vectors in kept.items():
            self._set_vectors(model, vectors)
        return lacking

    def shelves(self, wanted: Filter) -> list[Shelf]:
        return shelves.shelves_for(self._db, wanted)

    def during(self, wanted: Filter, among: Sequence[Shelf]) -> list[Shelf]:
        """Memories are mostly written in order of time, so a period is a stretch of each shelf."""
        if not (wanted.since or wanted.until):
            return list(among)
        then = Filter(
            view=wanted.view, states=("active", "archived"), since=wanted.since, until=wanted.until
        )
        condition, params = listing(then)
        sql = f"SELECT m.seq FROM memories m WHERE {condition} LIMIT {_PERIOD_READ}"
        if self._db.value(f"SELECT count(*) FROM ({sql}) m", params) == _PERIOD_READ:
            return list(among)
        rows = self._db.rows(
            f"SELECT p.seq / {ROOM}, min(p.seq), max(p.seq) FROM ({sql}) m"
            " CROSS JOIN search_passages p WHERE p.memory = m.seq GROUP BY 1",
            params,
        )
        spans = {shelf: span for shelf, *span in rows}
        return [
            shelf._replace(first=span[0], last=span[1])
            for shelf in among
            if (span := spans.get(shelf.id))
        ]

    def entries(self, seqs: Iterable[int], wanted: Filter, model: int) -> list[Entry]:
        """What the ranker reads of the wanted passages among `seqs`."""
        condition, params = where(wanted)
        entries: list[Entry] = []
        for batch in batches(sorted(seqs)):
            sql = f"{_ENTRIES} AND p.seq IN ({marks(batch)}) AND {condition}"
            entries += map(Entry._make, self._db.rows(sql, [model, *batch, *params]))
        return entries

    def wanted_on(self, shelf: Shelf, wanted: Filter) -> list[int]:
        """Every wanted passage of a shelf. It reads them all, so it is for narrow filters."""
        condition, params = where(wanted)
        rows = self._db.rows(
            "SELECT p.seq FROM search_passages p CROSS JOIN memories m"
            f" WHERE p.seq BETWEEN ? AND ? AND m.seq = p.memory AND {condition}",
            [shelf.first, shelf.last, *params],
        )
        return [seq for (seq,) in rows]

    def latest(self, shelf: Shelf, wanted: Filter, limit: int) -> list[int]:
        """The first passages of the shelf's last wanted memories."""
        condition, params = where(wanted)
        rows = self._db.rows(
            "SELECT p.seq FROM search_passages p CROSS JOIN memories m WHERE p.seq BETWEEN ? AND ?"
            f" AND p.start = 0 AND m.seq = p.memory AND {condition} ORDER BY p.seq DESC LIMIT ?",
            [shelf.first, shelf.last, *params, limit],
        )
        return [seq for (seq,) in rows]

    def first_passages(self, wanted: Filter) -> list[int]:
        condition, params = listing(wanted)
        first = "SELECT min(p.seq) FROM search_passages p WHERE p.memory = m.seq"
        rows = self._db.rows(f"SELECT ({first}) FROM memories m WHERE {condition}", params)
        return [seq for (seq,) in rows if seq]

    def passages(self, memories: Iterable[int]) -> list[Passage]:
        sql = "SELECT seq, memory, start, stop FROM search_passages WHERE memory IN ({}) ORDER BY 1"
        return list(map(Passage._make, self._db.rows_among(sql, memories)))

    def uncut(self, limit: int) -> dict[int, int]:
        """The oldest memories that have one entry for all of their text, with its size."""
        size = "coalesce((SELECT m.size FROM memories m WHERE m.seq = p.memory), 0)"
        sql = f"SELECT memory, {size} FROM search_passages p WHERE seq < {ROOM} ORDER BY seq"
        return dict(self._db.rows(f"{sql} LIMIT ?", (limit,)))

    def models(self) -> list[int]:
        """The tags in use, `UNEMBEDDED` among them. Each costs one step through the index."""
        return [tag for (tag,) in self._db.rows(_MODELS) if tag is not None]

    def counts_by_model(self, among: Sequence[Shelf]) -> dict[int, int]:
        sql = "SELECT count(*) FROM search_entries WHERE model = ? AND seq BETWEEN ? AND ?"
        return {
            model: sum(self._db.value(sql, (model, shelf.first, shelf.last)) for shelf in among)
            for model in self.models()
        }

    def with_model(self, model: int, among: Sequence[Shelf], limit: int | None) -> list[Passage]:
        """The cut passages that have this tag: people's before agents', and the newest first."""
        found: list[tuple[bool, int, Passage]] = []
        agents = {shelf.id for shelf in among if shelf.voice == Voice.AGENT}
        most = 2**62 if limit is None else limit
        for batch in batches(among, _SHELVES_AT_ONCE):
            sql = " UNION ALL ".join([_WITH_MODEL] * len(batch))
            params = [
                n for shelf in batch for n in (model, max(shelf.first, ROOM), shelf.last, most)
            ]
            rows = self._db.rows(sql, params)
            found += [(row[0] // ROOM in agents, -row[1], Passage(*row)) for row in rows]
        return [passage for *_, passage in sorted(found)[:limit]]

    def vectors(self, seqs: Iterable[int], model: int) -> dict[int, bytes]:
        """The stored vectors of these passages."""
        sql = f"SELECT seq, vector FROM search_vectors WHERE seq IN ({{}}) AND model = {model:d}"
        return dict(self._db.rows_among(sql, seqs))

    def save_vectors(self, model: int, vectors: Sequence[Embedded], *, incidental: bool) -> int:
        """Store and count the vectors of passages that are unchanged since they were read."""
        saved = 0
        # A write for each shelf, so that none waits for a shelf while it holds another.
        for _, group in groupby(sorted(vectors), lambda made: made.passage.seq // ROOM):
            batch = list(group)
            with self._db.write(incidental=incidental, turn="rows"):
                shelves.hold(self._db, [batch[0].passage.seq])
                rows = self._db.rows_among(
                    "SELECT p.seq, p.memory, p.start, p.stop, m.version FROM search_passages p"
                    " CROSS JOIN memories m WHERE p.seq IN ({}) AND m.seq = p.memory",
                    (made.passage.seq for made in batch),
                )
                stored = set(rows)
                current = {
                    made.passage.seq: made.vector
                    for made in batch
                    if (*made.passage, made.version) in stored
                }
                self._set_vectors(model, current)
            saved += len(current)
        return saved

    def delete(self, passages: Iterable[int]) -> None:
        for seqs in batches(passages):
            shelves.hold(self._db, seqs)
            self._forget_uncut([seq for seq in seqs if seq < ROOM])
            term_lists.take_out(self._db, seqs)
            for table in ("search_vectors", "search_entries", "search_passages"):
                self._db.execute(f"DELETE FROM {table} WHERE seq IN ({marks(seqs)})", seqs)

    def _set_vectors(self, model: int, vectors: Mapping[int, bytes]) -> None:
        if not vectors:
            return
        from memstrata.store import codes

        shelves.hold(self._db, vectors)
        for seqs in batches(vectors):
            sql = f"UPDATE search_entries SET model = ? WHERE seq IN ({marks(seqs)})"
            self._db.execute(sql, [model, *seqs])
        self._db.execute_many(
            "INSERT INTO search_vectors (seq, model, vector) VALUES (?, ?, ?)"
            " ON CONFLICT (seq) DO UPDATE SET model = excluded.model, vector = excluded.vector",
            [(seq, model, vector) for seq, vector in vectors.items()],
        )
        codes.save(self._db.connection, model, vectors)

    @cached_property
    def _codes(self) -> "Codes":
        from memstrata.store.codes import Codes

        return Codes(self._db)
