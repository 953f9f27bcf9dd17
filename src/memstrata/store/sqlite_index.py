"""The search index in SQLite. FTS5 serves only the entries that are not cut into passages yet."""

import json
from collections.abc import Sequence

from memstrata.domain.errors import StoreError
from memstrata.store import term_lists
from memstrata.store.database import Connection
from memstrata.store.index import UNEMBEDDED, SearchIndex
from memstrata.store.index_tables import add_passages
from memstrata.store.shelves import ROOM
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

_APPEND = """
INSERT INTO search_lists (block, term, places) VALUES (?, ?, ?)
ON CONFLICT (block, term) DO UPDATE SET places = CAST(places || excluded.places AS BLOB)
"""


def to_format_2(connection: Connection) -> None:
    serial = "INTEGER PRIMARY KEY"
    types = {"serial": serial, "counter": f"{serial} AUTOINCREMENT", "term": "TEXT"}
    add_passages(connection, **types, bytes="BLOB", lists="WITHOUT ROWID")
    # A process of the last release may have the stack open. It would write memories that no search
    # finds, and erase others only in part; with this name gone, it fails and changes nothing.
    connection.execute("ALTER TABLE search_text RENAME TO search_terms")


class SqliteIndex(SearchIndex):
    def _uncut_holders(self, term: str, last: int) -> list[int]:
        # One JSON value crosses into Python several times faster than a row for each entry.
        sql = "SELECT json_group_array(rowid) FROM search_terms(?) WHERE rowid <= ?"
        # A term holds no quote, so in quotes it can only be text.
        return json.loads(self._db.value(sql, (f'"{term}"', last)))  # type: ignore[no-any-return]

    def is_sound(self) -> bool:
        try:
            self._db.execute("INSERT INTO search_terms (search_terms) VALUES ('integrity-check')")
        except StoreError as error:
            if getattr(error.__cause__, "sqlite_errorname", "").startswith("SQLITE_CORRUPT"):
                return False
            raise
        return super().is_sound()

    def _append_to_lists(self, first: int, last: int) -> None:
        holders = sorted(term_lists.holders_between(self._db, first, last).items())
        block = first // term_lists.BLOCK
        rows = [(block, term, term_lists.packed(places)) for term, places in holders]
        self._db.execute_many(_APPEND, rows)

    def _forget_uncut(self, seqs: Sequence[int]) -> None:
        self._db.execute_many("DELETE FROM search_terms WHERE rowid = ?", [(seq,) for seq in seqs])

    def _rebuild_uncut(self) -> None:
        # A delete only adds a marker to FTS5, and the marker spells the term again.
        self._db.execute("INSERT INTO search_terms (search_terms) VALUES ('delete-all')")
        self._db.execute(
            "INSERT INTO search_terms (rowid, terms)"
            f" SELECT seq, terms FROM search_entries WHERE seq < {ROOM}"
        )
