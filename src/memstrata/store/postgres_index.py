"""Candidate search in PostgreSQL: an inverted index (GIN) for terms, and HNSW for vectors."""

from collections.abc import Mapping, Sequence

from memstrata.domain.search.candidates import Profile
from memstrata.domain.view import Filter
from memstrata.store.filters import where
from memstrata.store.index import UNEMBEDDED, Embedded, SearchIndex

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

_HOLDS = "e.words @> ARRAY[q.term]"


class PostgresIndex(SearchIndex):
    """A stack that does not exist has no size, and is never sent PostgreSQL's own SQL."""

    def frequencies(self, terms: Sequence[str]) -> dict[str, int]:
        if not self.size():
            return dict.fromkeys(terms, 0)
        sql = (
            f"SELECT q.term, (SELECT count(*) FROM search_entries e WHERE {_HOLDS})"
            " FROM unnest(?::text[]) q(term)"
        )
        return dict(self._db.rows(sql, [list(terms)]))

    def matching(self, weights: Mapping[str, float], wanted: Filter, limit: int) -> list[int]:
        if not weights or not self.size():
            return []
        condition, params = where(wanted)
        rows = self._db.rows(
            "SELECT s.seq FROM (SELECT e.seq, sum(q.weight) AS score"
            " FROM unnest(?::text[], ?::float8[]) q(term, weight),"
            f" LATERAL (SELECT e.seq FROM search_entries e WHERE {_HOLDS} OFFSET 0) e"
            " GROUP BY e.seq ORDER BY score DESC, e.seq DESC) s,"
            # OFFSET 0 fixes the plan: memories are looked up best first, and only until enough.
            f" LATERAL (SELECT FROM memories m WHERE m.seq = s.seq AND {condition} OFFSET 0) m"
            " ORDER BY s.score DESC, s.seq DESC LIMIT ?",
            [list(weights), [*map(float, weights.values())], *params, limit],
        )
        return [seq for (seq,) in rows]

    def nearest(self, model: int, vector: bytes, wanted: Filter, limit: int) -> list[int]:
        if not self.size():
            return []
        condition, params = where(wanted)

        def closest(order: str) -> list[int]:
            rows = self._db.rows(
                "SELECT v.seq FROM search_vectors v JOIN memories m ON m.seq = v.seq"
                f" WHERE v.model = {model:d} AND {condition} ORDER BY {order} LIMIT ?",
                [*params, _literal(vector), limit],
            )
            return [seq for (seq,) in rows]

        distance = f"v.point::halfvec({len(vector)}) <=> ?::halfvec"
        found = closest(distance)
        # The graph gives up on a narrow filter; `+ 0` asks for an exact scan of what passes it.
        return found if len(found) == limit else closest(f"({distance}) + 0")

    def compact(self) -> None:
        self._db.execute("REINDEX TABLE search_entries")

    def is_sound(self) -> bool:
        """The server keeps an index in step with its table, unless building it failed."""
        return not self.size() or not self._db.value(
            "SELECT count(*) FROM pg_index WHERE NOT indisvalid"
            " AND indrelid IN ('search_entries'::regclass, 'search_vectors'::regclass)"
        )

    def _insert_entry(self, seq: int, profile: Profile) -> None:
        self._db.execute(
            "INSERT INTO search_entries (seq, traits, substance, terms) VALUES (?, ?, ?, ?)",
            (seq, *profile),
        )

    def _delete_entry(self, seq: int) -> None:
        self._db.execute("DELETE FROM search_entries WHERE seq = ?", (seq,))

    def _insert_vectors(self, model: int, vectors: Sequence[Embedded]) -> None:
        if not vectors:
            return
        # HNSW needs a fixed dimension, so each model has a graph of its own.
        graph = f"search_vectors_of_{model:d}"
        if self._db.value("SELECT to_regclass(?)", (graph,)) is None:
            self._db.execute(
                f"CREATE INDEX {graph} ON search_vectors USING hnsw"
                f" ((point::halfvec({len(vectors[0].vector)})) halfvec_cosine_ops)"
                f" WHERE model = {model:d}"
            )
        self._db.execute_many(
            "INSERT INTO search_vectors (seq, model, vector, point) VALUES (?, ?, ?, ?::halfvec)",
            [(made.seq, model, made.vector, _literal(made.vector)) for made in vectors],
        )


def _literal(vector: bytes) -> str:
    return str(memoryview(vector).cast("b").tolist())
