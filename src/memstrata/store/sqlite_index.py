"""Look-ups by term in SQLite, through FTS5."""

import json
from collections.abc import Iterable, Sequence

from memstrata.domain.errors import StoreError
from memstrata.domain.view import Filter
from memstrata.store.database import Connection
from memstrata.store.filters import where
from memstrata.store.index import UNEMBEDDED, SearchIndex
from memstrata.store.index_tables import add_passages
from memstrata.store.shelves import Shelf
from memstrata.text.terms import TERM_PUNCTUATION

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
    "CREATE TABLE search_generation (token INTEGER NOT NULL)",
    "INSERT INTO search_generation VALUES (random())",
)

_HOLDERS = """
SELECT (
    SELECT json_group_array(rowid) FROM (
        SELECT rowid FROM search_terms WHERE search_terms MATCH term.value AND rowid
        BETWEEN json_extract(shelf.value, '$[0]') AND json_extract(shelf.value, '$[1]')
        ORDER BY rowid DESC LIMIT ?
    )
) FROM json_each(?) term CROSS JOIN json_each(?) shelf
"""


def to_format_2(connection: Connection) -> None:
    serial = "INTEGER PRIMARY KEY"
    add_passages(connection, serial=serial, counter=f"{serial} AUTOINCREMENT", bytes="BLOB")
    # A process of the last release may have the stack open. It would write memories that no search
    # finds, and erase others only in part; with this name gone, it fails and changes nothing.
    connection.execute("ALTER TABLE search_text RENAME TO search_terms")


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
            "SELECT f.rowid FROM search_terms(?) f CROSS JOIN search_passages p"
            " CROSS JOIN memories m WHERE f.rowid BETWEEN ? AND ? AND p.seq = f.rowid"
            f" AND m.seq = p.memory AND {condition} ORDER BY f.rowid DESC LIMIT ?",
            [query, shelf.first, shelf.last, *params, limit],
        )
        return [seq for (seq,) in rows]

    def is_sound(self) -> bool:
        try:
            self._db.execute(
                "INSERT INTO search_terms (search_terms, rank) VALUES ('integrity-check', 1)"
            )
        except StoreError as error:
            if getattr(error.__cause__, "sqlite_errorname", "").startswith("SQLITE_CORRUPT"):
                return False
            raise
        return True

    def _index_terms(self, terms: Sequence[tuple[int, str]]) -> None:
        self._db.execute_many("INSERT INTO search_terms (rowid, terms) VALUES (?, ?)", terms)

    def _unindex_terms(self, seqs: Sequence[tuple[int]]) -> None:
        self._db.execute_many("DELETE FROM search_terms WHERE rowid = ?", seqs)

    def _rebuild_terms(self) -> None:
        # A delete only adds a marker to FTS5, and the marker spells the term again.
        self._db.execute("INSERT INTO search_terms (search_terms) VALUES ('rebuild')")
        self._db.execute("INSERT INTO search_terms (search_terms) VALUES ('optimize')")


def _any_of(terms: Iterable[str]) -> str:
    """An FTS5 query. A term holds no quote, so in quotes it can only be text."""
    return "(" + " OR ".join(f'"{term}"' for term in terms) + ")"
