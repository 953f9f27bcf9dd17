"""Candidate search in SQLite: FTS5 for terms, a scan in memory for vectors."""

from memstrata.domain.terms import TERM_PUNCTUATION
from memstrata.store.index import SearchIndex

SCHEMA: tuple[str, ...] = (
    "CREATE TABLE search_entries (seq INTEGER PRIMARY KEY, terms TEXT NOT NULL)",
    f"""CREATE VIRTUAL TABLE search_text USING fts5(
        terms, content=search_entries, content_rowid=seq, detail=none, columnsize=0,
        tokenize="ascii tokenchars '{TERM_PUNCTUATION}'"
    )""",
    "CREATE TABLE search_totals (entries INTEGER NOT NULL)",
    "INSERT INTO search_totals VALUES (0)",
    """CREATE TABLE search_vectors (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        seq INTEGER NOT NULL UNIQUE,
        model TEXT NOT NULL,
        vector BLOB NOT NULL
    )""",
)


class SqliteIndex(SearchIndex):
    def compact(self) -> None:
        # A delete only adds a marker to FTS5, and the marker spells the term again.
        with self._db.write():
            self._db.execute("INSERT INTO search_text (search_text) VALUES ('rebuild')", ())

    def _insert_terms(self, seq: int, terms: str) -> None:
        self._db.execute("INSERT INTO search_entries VALUES (?, ?)", (seq, terms))
        self._db.execute("INSERT INTO search_text (rowid, terms) VALUES (?, ?)", (seq, terms))

    def _delete_terms(self, seq: int) -> bool:
        self._db.execute("DELETE FROM search_text WHERE rowid = ?", (seq,))
        return bool(self._db.execute("DELETE FROM search_entries WHERE seq = ?", (seq,)))
