"""Look-ups in PostgreSQL: an inverted index (GIN) for terms, and HNSW for vectors."""

from collections.abc import Mapping, Sequence

from memstrata.domain.view import Filter
from memstrata.store.database import Connection
from memstrata.store.filters import where
from memstrata.store.index import UNEMBEDDED, SearchIndex, add_passages, passages_table
from memstrata.store.shelves import Shelf

# Terms are an array and not a `tsvector`, which holds less than the largest memory does.
SCHEMA: tuple[str, ...] = (
    f"""CREATE TABLE search_entries (
        seq BIGINT PRIMARY KEY,
        model BIGINT NOT NULL DEFAULT {UNEMBEDDED},
        traits BIGINT NOT NULL,
        substance INTEGER NOT NULL,
        terms TEXT NOT NULL,
        words TEXT[] COLLATE "C" GENERATED ALWAYS AS (string_to_array(terms, ' ')) STORED
    )""",
    "CREATE INDEX search_entries_by_model ON search_entries (model, seq)",
    "CREATE INDEX search_words ON search_entries USING gin (words) WITH (fastupdate = off)",
    # A half-precision float holds each byte of `vector` exactly.
    """CREATE TABLE search_vectors (
        seq BIGINT PRIMARY KEY,
        model BIGINT NOT NULL,
        vector BYTEA NOT NULL,
        point HALFVEC NOT NULL
    )""",
)
# An iterative scan goes on through the graph until enough rows have passed the filter.
SETTINGS = {"hnsw.iterative_scan": "strict_order", "hnsw.ef_search": "100"}

_SCANNED = 4000
"""A shelf of up to this many passages is compared in full, which is exact and as quick."""


def to_format_2(connection: Connection) -> None:
    connection.execute(passages_table("BIGINT"))
    add_passages(connection)


class PostgresIndex(SearchIndex):
    """A stack that does not exist has no shelves, and is never sent PostgreSQL's own SQL."""

    def holders(self, terms: Sequence[str], among: Sequence[Shelf], limit: int) -> list[list[int]]:
        if not among:
            return []
        rows = self._db.rows(
            # `+ 0` keeps the plan off the primary key, which it would walk in full for a rare term.
            "SELECT ARRAY(SELECT e.seq FROM search_entries e WHERE e.words @> ARRAY[q.term]"
            " AND e.seq BETWEEN s.first AND s.last ORDER BY e.seq + 0 DESC LIMIT ?)"
            " FROM unnest(?::text[]) WITH ORDINALITY q(term, place),"
            " unnest(?::bigint[], ?::bigint[]) WITH ORDINALITY s(first, last, place)"
            " ORDER BY q.place, s.place",
            [limit, list(terms), [one.first for one in among], [one.last for one in among]],
        )
        return [seqs for (seqs,) in rows]

    def holding(
        self, every: Sequence[str], some: Sequence[str], shelf: Shelf, wanted: Filter, limit: int
    ) -> list[int]:
        condition, params = where(wanted)
        rows = self._db.rows(
            "SELECT e.seq FROM (SELECT e.seq FROM search_entries e WHERE e.words @> ?::text[]"
            " AND e.words && ?::text[] AND e.seq BETWEEN ? AND ?"
            " ORDER BY e.seq + 0 DESC OFFSET 0) e,"
            # OFFSET 0 fixes the plan: memories are looked up in order, and only until enough.
            " LATERAL (SELECT FROM search_passages p, memories m WHERE p.seq = e.seq"
            f" AND m.seq = p.memory AND {condition} OFFSET 0) m LIMIT ?",
            [list(every), list(some or every), shelf.first, shelf.last, *params, limit],
        )
        return [seq for (seq,) in rows]

    def nearest(
        self, model: int, vector: bytes, shelf: Shelf, wanted: Filter, limit: int
    ) -> list[int]:
        condition, params = where(wanted)

        def closest(order: str) -> list[int]:
            rows = self._db.rows(
                "SELECT v.seq FROM search_vectors v JOIN search_passages p ON p.seq = v.seq"
                f" JOIN memories m ON m.seq = p.memory WHERE v.model = {model:d}"
                f" AND v.seq BETWEEN ? AND ? AND {condition} ORDER BY {order} LIMIT ?",
                [shelf.first, shelf.last, *params, _literal(vector), limit],
            )
            return [seq for (seq,) in rows]

        distance = f"v.point::halfvec({len(vector)}) <=> ?::halfvec"
        found = closest(distance) if shelf.size > _SCANNED else []
        # The graph gives up on a narrow filter; `+ 0` asks for an exact scan of what passes it.
        return found if len(found) == limit else closest(f"({distance}) + 0, v.seq DESC")

    def compact(self) -> None:
        self._db.execute("REINDEX TABLE search_entries")

    def is_sound(self) -> bool:
        """The server keeps an index in step with its table, unless building it failed."""
        return not self._db.exists() or not self._db.value(
            "SELECT count(*) FROM pg_index WHERE NOT indisvalid"
            " AND indrelid IN ('search_entries'::regclass, 'search_vectors'::regclass)"
        )

    def _index_terms(self, terms: Sequence[tuple[int, str]]) -> None:
        """The server keeps its index in step with `search_entries`."""

    def _unindex_terms(self, seqs: Sequence[tuple[int]]) -> None:
        """The same."""

    def _insert_vectors(self, model: int, vectors: Mapping[int, bytes]) -> None:
        # HNSW needs a fixed dimension, so each model has a graph of its own.
        graph = f"search_vectors_of_{model:d}"
        if self._db.value("SELECT to_regclass(?)", (graph,)) is None:
            self._db.execute(
                f"CREATE INDEX {graph} ON search_vectors USING hnsw"
                f" ((point::halfvec({len(next(iter(vectors.values())))})) halfvec_cosine_ops)"
                f" WHERE model = {model:d}"
            )
        self._db.execute_many(
            "INSERT INTO search_vectors (seq, model, vector, point) VALUES (?, ?, ?, ?::halfvec)",
            [(seq, model, vector, _literal(vector)) for seq, vector in vectors.items()],
        )


def _literal(vector: bytes) -> str:
    return str(memoryview(vector).cast("b").tolist())
