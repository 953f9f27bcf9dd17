"""Memories, with their tags, provenance links and search index kept in step."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from os.path import commonprefix
from typing import Literal

from memstrata.domain import metadata
from memstrata.domain.errors import StoreBusyError
from memstrata.domain.kinds import LOADED_KINDS
from memstrata.domain.memory import LEARNED, SHORT_ID, Memory
from memstrata.domain.passage import voice_of
from memstrata.domain.strength import Outline, Vitals
from memstrata.domain.times import to_micros
from memstrata.domain.view import Filter
from memstrata.store import statements
from memstrata.store.database import BATCH, COMMON, CROSSED, Database, batches, marks
from memstrata.store.filters import listing, where
from memstrata.store.index import SearchIndex
from memstrata.store.memory_rows import COLUMNS, SELECT, from_row, micros_or_none, to_json, to_row
from memstrata.store.shelves import is_shared

Order = Literal["written", "newest", "oldest", "changed"]

_ORDERS: dict[Order, str] = {
    "written": "m.seq",
    "newest": "m.occurred_at DESC, m.seq DESC",
    "oldest": "m.occurred_at, m.seq",
    "changed": "m.updated_at DESC, m.seq DESC",
}
_INSERT = f"INSERT INTO memories ({', '.join(COLUMNS)}) VALUES ({marks(COLUMNS)}) RETURNING seq"
# The id and its short length lead the row, and never change through an update.
_UPDATE = (
    f"UPDATE memories SET {' = ?, '.join(COLUMNS[2:])} = ? WHERE id = ? AND version = ?"
    " RETURNING seq"
)
_AFTER_ALL = "\U0010ffff"
_NO_LIMIT = 2**62


class Memories:
    """Memories come back without their strength, which takes a clock: see `Context`."""

    def __init__(self, db: Database, index: SearchIndex) -> None:
        self._db = db
        self._index = index

    def insert(self, memory: Memory) -> Memory:
        """Store a new memory, inside the caller's write. Returns it with its short id settled."""
        length = self._claim_short_id(memory.id)
        if length != memory.id_length:
            memory = replace(memory, id_length=length)
        seq = self._db.value(_INSERT, to_row(memory))
        self._add_lists(memory)
        if memory.state != "erased":
            self._index.add(seq, memory)
        return memory

    def update(self, old: Memory, new: Memory) -> None:
        """Replace the stored `old` with `new`, inside the caller's write."""
        reindexed = new.state == "erased" or _indexed(old) != _indexed(new)
        if reindexed and is_shared(old):
            self._db.hold(COMMON)
        seq = self._db.value(_UPDATE, (*to_row(new)[2:], old.id, old.version))
        if seq is None:
            raise StoreBusyError(CROSSED)
        if (_tags(old), old.derived_from) != (_tags(new), new.derived_from):
            self._db.execute("DELETE FROM tags WHERE memory_id = ?", (old.id,))
            self._db.execute("DELETE FROM links WHERE memory_id = ?", (old.id,))
            self._add_lists(new)
        if old.conversation or old.source == LEARNED:
            statements.follow(self._db, old, new)
        if new.state == "erased":
            self._index.remove(seq)
        elif reindexed:
            self._index.replace(seq, old, new)

    def save_traces(self, memories: Iterable[Memory]) -> None:
        """Store strength and access counts, which change without a new revision."""
        self._db.execute_many(
            "UPDATE memories SET level = ?, since = ?, boosted_at = ?, access_count = ?,"
            " last_accessed = ? WHERE id = ?",
            [
                (
                    memory.trace.level,
                    to_micros(memory.trace.since),
                    micros_or_none(memory.trace.boosted_at),
                    memory.access_count,
                    micros_or_none(memory.last_accessed),
                    memory.id,
                )
                for memory in memories
            ],
        )

    def mark_processed(self, ids: Iterable[str], step: str | None = None) -> None:
        """Mark the raw entries among `ids` processed, and all of them as read by `step`."""
        listed = list(ids)
        self._db.execute_many(
            "UPDATE memories SET processed = 1 WHERE id = ? AND kind || '' = 'raw'",
            [(memory_id,) for memory_id in listed],
        )
        if step:
            self._db.execute_many(
                "INSERT INTO progress (memory_id, step) VALUES (?, ?) ON CONFLICT DO NOTHING",
                [(memory_id, step) for memory_id in listed],
            )

    def read_by(self, step: str, ids: Iterable[str]) -> set[str]:
        """Those of `ids` that a step of the pipeline is done with."""
        read: set[str] = set()
        for batch in batches(ids):
            sql = f"SELECT memory_id FROM progress WHERE step = ? AND memory_id IN ({marks(batch)})"
            read.update(memory_id for (memory_id,) in self._db.rows(sql, [step, *batch]))
        return read

    def scopes(self) -> list[tuple[str, str | None]]:
        """Each owner with each project in which they have an active memory; None is global."""
        rows = self._db.rows("SELECT DISTINCT owner, project FROM memories WHERE state = 'active'")
        return sorted(rows, key=lambda row: (row[0], row[1] or ""))

    def get(self, memory_id: str) -> Memory | None:
        """The memory with exactly this id, in any state and whoever owns it."""
        return self.by_id([memory_id]).get(memory_id)

    def by_id(self, ids: Iterable[str]) -> dict[str, Memory]:
        return dict(self._keyed("id", ids))  # type: ignore[arg-type]

    def locked(self, ids: Iterable[str]) -> list[Memory]:
        """These memories, which no other writer can change until the caller's write ends."""
        lock = self._db.row_lock
        return [
            memory
            for batch in batches(sorted(ids))
            for memory in self._select(f"m.id IN ({marks(batch)}) ORDER BY m.id{lock}", batch)
        ]

    def by_seq(self, seqs: Iterable[int]) -> dict[int, Memory]:
        return dict(self._keyed("seq", seqs))  # type: ignore[arg-type]

    def with_prefix(self, prefix: str, wanted: Filter, limit: int) -> list[Memory]:
        condition, params = where(wanted)
        return self._select(
            f"m.id >= ? AND m.id < ? AND {condition} ORDER BY m.id LIMIT ?",
            [prefix, prefix + _AFTER_ALL, *params, limit],
        )

    def find(
        self, wanted: Filter, *, order: Order = "written", limit: int | None = None, offset: int = 0
    ) -> list[Memory]:
        condition, params = listing(wanted)
        return self._select(
            f"{condition} ORDER BY {_ORDERS[order]} LIMIT ? OFFSET ?",
            [*params, _NO_LIMIT if limit is None else limit, offset],
        )

    def each(self, wanted: Filter) -> Iterator[Memory]:
        """Matching memories in the order written, holding only a batch of them at a time."""
        condition, params = listing(wanted)
        rows = self._db.rows(f"SELECT m.seq FROM memories m WHERE {condition}", params)
        for batch in batches(sorted(seq for (seq,) in rows), BATCH):
            found = self.by_seq(batch)
            yield from (found[seq] for seq in batch if seq in found)

    def with_text_or_key(
        self, wanted: Filter, digests: Iterable[str], keys: Iterable[str]
    ) -> Iterator[Memory]:
        # Without its kinds, so that the index of digests or of keys is the one that is used.
        condition, params = where(replace(wanted, kinds=()))
        for column, values in (("digest", digests), ("key", keys)):
            for batch in batches(values):
                tail = f"m.{column} IN ({marks(batch)}) AND {condition}"
                found = self._select(tail, [*batch, *params])
                yield from (memory for memory in found if memory.kind in wanted.kinds)

    def derived_from(self, source_id: str) -> list[Memory]:
        """The memories that cite this one, in any state and whoever owns them."""
        return self._select(
            "m.id IN (SELECT memory_id FROM links WHERE source_id = ?) ORDER BY m.seq", [source_id]
        )

    def replaced_by(self, newer: Memory) -> list[Memory]:
        """The memories that name this one as what replaced them, whoever owns them."""
        # Quotes in a detail's own text are escaped, so this can match only the field.
        field = to_json({"superseded_by": newer.id})[1:-1]
        return self._select(
            f"m.kind IN ({marks(LOADED_KINDS)}) AND m.state = 'archived' AND m.details LIKE ?"
            " ORDER BY m.seq",
            [*LOADED_KINDS, f"%{field}%"],
        )

    def labelled(self, label: str) -> list[Memory]:
        """The memories with a tag or a label of metadata, in any state and whoever owns them."""
        return self._select(
            "m.id IN (SELECT memory_id FROM tags WHERE tag = ?) ORDER BY m.seq", [label]
        )

    def counts(self, wanted: Filter) -> dict[str, int]:
        """How many memories match, by kind."""
        condition, params = listing(wanted)
        sql = f"SELECT m.kind, count(*) FROM memories m WHERE {condition} GROUP BY m.kind"
        return dict(self._db.rows(sql, params))

    def count(self, wanted: Filter) -> int:
        return sum(self.counts(wanted).values())

    def next_position(self, owner: str, conversation: str) -> int:
        """Two owners may give their conversations the same name."""
        last = self._db.value(
            "SELECT position FROM memories WHERE conversation = ? AND owner = ?"
            " AND position IS NOT NULL ORDER BY position DESC LIMIT 1",
            (conversation, owner),
        )
        return 0 if last is None else int(last) + 1

    def refs(self, owner: str, conversation: str, start: int) -> dict[int, str | None]:
        """The ref of each message from the position `start` on, in order."""
        sql = (
            "SELECT position, ref FROM memories WHERE conversation = ? AND owner = ?"
            " AND position >= ? ORDER BY position"
        )
        return dict(self._db.rows(sql, (conversation, owner, start)))

    def conversations_with(self, owner: str, ref: str, time: datetime) -> list[str]:
        """The owner's conversations that hold a message with this id, said at this very time."""
        sql = "SELECT conversation, owner FROM memories WHERE occurred_at = ? AND ref = ?"
        rows = self._db.rows(sql, (to_micros(time), ref))
        return [conversation for conversation, whose in rows if conversation and whose == owner]

    def outlines(self, wanted: Filter) -> list[Outline]:
        """Enough to rank every matching memory by strength, without reading any text."""
        condition, params = listing(wanted)
        rows = self._db.rows(
            "SELECT m.seq, m.project, m.key, m.author = 'user' OR m.verification = 'confirmed',"
            " m.size, m.importance, m.kind, m.protected, m.half_life, m.level, m.since,"
            f" m.access_count, m.owner, m.source, m.occurred_at FROM memories m WHERE {condition}",
            params,
        )
        return [
            Outline(*row[:6], Vitals(*row[6:10], row[10] / 1e6, row[11]), *row[12:])  # type: ignore[call-arg]
            for row in rows
        ]

    def seqs(self, ids: Iterable[str]) -> dict[str, int]:
        return dict(self._db.rows_among("SELECT id, seq FROM memories WHERE id IN ({})", ids))

    def _select(self, tail: str, params: Sequence[object]) -> list[Memory]:
        rows = self._db.rows(f"SELECT {SELECT} FROM memories m WHERE {tail}", params)
        return [from_row(row) for row in rows]

    def _keyed(self, column: str, values: Iterable[object]) -> Iterator[tuple[object, Memory]]:
        for batch in batches(values):
            sql = (
                f"SELECT m.{column}, {SELECT} FROM memories m WHERE m.{column} IN ({marks(batch)})"
            )
            for row in self._db.rows(sql, batch):
                yield row[0], from_row(row[1:])

    def _add_lists(self, memory: Memory) -> None:
        if tags := _tags(memory):
            self._db.execute_many(
                "INSERT INTO tags (memory_id, tag) VALUES (?, ?) ON CONFLICT DO NOTHING",
                [(memory.id, tag) for tag in tags],
            )
        if memory.derived_from:
            self._db.execute_many(
                "INSERT INTO links (memory_id, source_id) VALUES (?, ?)",
                [(memory.id, source) for source in memory.derived_from],
            )

    def _claim_short_id(self, new: str) -> int:
        """Lengthen the short ids that `new` would make ambiguous, and return its own length.

        Ids that share the most with `new` sort next to it, and they share still more with those
        further off, so only its two neighbours matter.
        """
        length = SHORT_ID
        neighbours = self._db.row(
            "SELECT (SELECT max(id) FROM memories WHERE id < ?),"
            " (SELECT min(id) FROM memories WHERE id > ?)",
            (new, new),
        )
        for other in filter(None, neighbours or ()):
            needed = len(commonprefix([new, other])) + 1  # noqa: RUF071 (ids, not paths)
            if needed > SHORT_ID:
                length = max(length, needed)
                self._db.execute(
                    "UPDATE memories SET id_length = ? WHERE id = ? AND id_length < ?",
                    (needed, other, needed),
                )
        return length


def _tags(memory: Memory) -> list[str]:
    return [*map(str.casefold, memory.tags), *metadata.labels(memory.metadata)]


def _indexed(memory: Memory) -> tuple[object, ...]:
    """The parts of a memory that its passages, and their place in the index, are made from."""
    words = (memory.text, memory.key, memory.tags, memory.speaker, memory.kind == "raw")
    shelf = (memory.project, memory.owner, is_shared(memory), voice_of(memory))
    return (*words, *shelf, memory.state == "erased")
