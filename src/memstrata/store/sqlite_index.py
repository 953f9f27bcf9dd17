"""Look-ups in SQLite: FTS5 for terms, and a scan of compact codes for vectors."""

import json
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import groupby
from typing import TYPE_CHECKING

from memstrata.domain.errors import StoreError
from memstrata.domain.view import Filter
from memstrata.store.database import Connection
from memstrata.store.filters import where
from memstrata.store.index import UNEMBEDDED, SearchIndex, add_passages, passages_table
from memstrata.store.shelves import ROOM, Shelf
from memstrata.text.terms import TERM_PUNCTUATION

if TYPE_CHECKING:
    from memstrata.store.sqlite_codes import Codes

SCHEMA: tuple[str, ...] = (
    f"""CREATE TABLE search_entries (
        seq INTEGER PRIMARY KEY,
        model INTEGER NOT NULL DEFAULT {UNEMBEDDED},
        traits INTEGER NOT NULL,
        substance INTEGER NOT NULL,
        terms TEXT NOT NULL
    )""",
    "CREATE INDEX search_entries_by_model ON search_entries (model)",
    f"""CREATE VIRTUAL TABLE search_text USING fts5(
        terms, content=search_entries, content_rowid=seq, detail=none, columnsize=0,
        tokenize="ascii tokenchars '{TERM_PUNCTUATION}'"
    )""",
    """CREATE TABLE search_vectors (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        seq INTEGER NOT NULL UNIQUE,
        model INTEGER NOT NULL,
        vector BLOB NOT NULL
    )""",
    # A new token tells a process that holds vectors' codes to read them all again.
    "CREATE TABLE search_generation (token INTEGER NOT NULL)",
    "INSERT INTO search_generation VALUES (random())",
)

_SHORTLIST = 3
"""How many times the wanted number of vectors is compared exactly."""
_WIDER = 10
_RECODED_AT_ONCE = 8192

_HOLDERS = """
SELECT (
    SELECT json_group_array(rowid) FROM (
        SELECT rowid FROM search_text WHERE search_text MATCH term.value AND rowid
        BETWEEN json_extract(shelf.value, '$[0]') AND json_extract(shelf.value, '$[1]')
        ORDER BY rowid DESC LIMIT ?
    )
) FROM json_each(?) term CROSS JOIN json_each(?) shelf
"""


def to_format_2(connection: Connection) -> None:
    connection.execute(passages_table("INTEGER"))
    add_passages(connection)
    # A block that changes gets a new id, so a process that holds the codes reads only that one.
    connection.execute(
        "CREATE TABLE search_codes (id INTEGER PRIMARY KEY AUTOINCREMENT, model INTEGER NOT NULL,"
        " block INTEGER NOT NULL, codes BLOB NOT NULL)"
    )
    connection.execute("CREATE UNIQUE INDEX search_codes_by_block ON search_codes (model, block)")


class SqliteIndex(SearchIndex):
    def holders(self, terms: Sequence[str], among: Sequence[Shelf], limit: int) -> list[list[int]]:
        # One JSON value crosses into Python several times faster than a row for each passage.
        queries = json.dumps([_any_of([term]) for term in terms])
        rows = self._db.rows(_HOLDERS, (limit, queries, json.dumps(among)))
        return [json.loads(listed) for (listed,) in rows]

    def holding(
        self, every: Sequence[str], some: Sequence[str], shelf: Shelf, wanted: Filter, limit: int
    ) -> list[int]:
        query = " AND ".join(map(_any_of, filter(None, [*([term] for term in every), some])))
        condition, params = where(wanted)
        rows = self._db.rows(
            "SELECT f.rowid FROM search_text(?) f CROSS JOIN search_passages p"
            " CROSS JOIN memories m WHERE f.rowid BETWEEN ? AND ? AND p.seq = f.rowid"
            f" AND m.seq = p.memory AND {condition} ORDER BY f.rowid DESC LIMIT ?",
            [query, shelf.first, shelf.last, *params, limit],
        )
        return [seq for (seq,) in rows]

    def nearest(
        self, model: int, vector: bytes, shelf: Shelf, wanted: Filter, limit: int
    ) -> list[int]:
        from memstrata.store.sqlite_codes import closest_first

        def best_of(shortlist: Iterable[int]) -> list[int]:
            ranked = closest_first(vector, self.vectors(shortlist, model))
            return self.wanted_among(ranked, wanted, limit)

        count = _SHORTLIST * limit
        for tried in (count, _WIDER * count):
            if shelf.size <= tried:
                return best_of(range(shelf.first, shelf.last + 1))
            if shelf.first < ROOM:
                continue  # Entries from format 1 have no codes.
            found = best_of(self._codes.shortlist(model, vector, shelf, tried))
            if len(found) == limit:
                return found
        if shelf.first < ROOM:
            return []
        # The filter is narrow, so ask what passes it.
        condition, params = where(wanted)
        passing = self._db.value(
            "SELECT json_group_array(p.seq) FROM search_passages p CROSS JOIN memories m"
            f" WHERE p.seq BETWEEN ? AND ? AND m.seq = p.memory AND {condition}",
            [shelf.first, shelf.last, *params],
        )
        return best_of(self._codes.shortlist(model, vector, shelf, count, json.loads(passing)))

    def compact(self) -> None:
        with self._db.write():
            # A delete only adds a marker to FTS5, and the marker spells the term again.
            self._db.execute("INSERT INTO search_text (search_text) VALUES ('rebuild')")
            self._db.execute("INSERT INTO search_text (search_text) VALUES ('optimize')")
            self._db.execute("UPDATE search_generation SET token = random()")
            self._db.execute("DELETE FROM search_codes")
            sql = "SELECT model, seq, vector FROM search_vectors WHERE seq > ? ORDER BY seq LIMIT ?"
            after = ROOM
            while rows := self._db.rows(sql, (after, _RECODED_AT_ONCE)):
                for model, made in groupby(sorted(rows), key=lambda row: row[0]):
                    self._save_codes(model, {seq: vector for _, seq, vector in made})
                after = rows[-1][1]

    def is_sound(self) -> bool:
        try:
            self._db.execute(
                "INSERT INTO search_text (search_text, rank) VALUES ('integrity-check', 1)"
            )
        except StoreError as error:
            if getattr(error.__cause__, "sqlite_errorname", "").startswith("SQLITE_CORRUPT"):
                return False
            raise
        return True

    def _index_terms(self, terms: Sequence[tuple[int, str]]) -> None:
        self._db.execute_many("INSERT INTO search_text (rowid, terms) VALUES (?, ?)", terms)

    def _unindex_terms(self, seqs: Sequence[tuple[int]]) -> None:
        self._db.execute_many("DELETE FROM search_text WHERE rowid = ?", seqs)

    def _insert_vectors(self, model: int, vectors: Mapping[int, bytes]) -> None:
        self._db.execute_many(
            "INSERT INTO search_vectors (seq, model, vector) VALUES (?, ?, ?)",
            [(seq, model, vector) for seq, vector in vectors.items()],
        )
        self._save_codes(model, vectors)

    def _save_codes(self, model: int, vectors: Mapping[int, bytes]) -> None:
        from memstrata.store import sqlite_codes

        sqlite_codes.save(self._db, model, vectors)

    @cached_property
    def _codes(self) -> "Codes":
        from memstrata.store.sqlite_codes import Codes

        return Codes(self._db)


def _any_of(terms: Iterable[str]) -> str:
    """An FTS5 query. A term holds no quote, so in quotes it can only be text."""
    return "(" + " OR ".join(f'"{term}"' for term in terms) + ")"
