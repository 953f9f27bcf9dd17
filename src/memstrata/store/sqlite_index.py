"""Candidate search in SQLite: FTS5 for terms, a scan in memory for vectors."""

import json
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from memstrata.domain.errors import StoreError
from memstrata.domain.search.candidates import Profile
from memstrata.domain.view import Filter
from memstrata.store.filters import where
from memstrata.store.index import UNEMBEDDED, Embedded, SearchIndex
from memstrata.text.terms import TERM_PUNCTUATION

if TYPE_CHECKING:
    from memstrata.store.sqlite_vectors import VectorScan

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
    # Ids only count up, so a process that holds the vectors reads just the new ones.
    """CREATE TABLE search_vectors (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        seq INTEGER NOT NULL UNIQUE,
        model INTEGER NOT NULL,
        vector BLOB NOT NULL
    )""",
    # A new token tells such a process to read them all again.
    "CREATE TABLE search_generation (token INTEGER NOT NULL)",
    "INSERT INTO search_generation VALUES (random())",
)

COMMON = 1000
"""A term in this many entries is never read in full, so a query's cost stays level."""
_MOST_COMMON_TERMS = 6
_SAMPLE = 200
"""Past this many entries, a term's frequency is estimated from how densely the newest lie."""
_NEAREST_TRIED = 2000

Span = tuple[int, int]
"""The least and the greatest `seq` that are worth a look."""
_ALL: Span = (0, 2**62)

_NEWEST = "SELECT rowid FROM search_text(?) WHERE rowid BETWEEN ? AND ? ORDER BY rowid DESC LIMIT ?"


class SqliteIndex(SearchIndex):
    def frequencies(self, terms: Sequence[str]) -> dict[str, int]:
        size = self.size()
        counts = {}
        for term in terms:
            sql = f"SELECT count(*), min(rowid) FROM ({_NEWEST})"
            [(count, oldest)] = self._db.rows(sql, (_any_of([term]), *_ALL, _SAMPLE))
            counts[term] = count if count < _SAMPLE else count * size // (size - oldest + 1)
        return counts

    def matching(self, weights: Mapping[str, float], wanted: Filter, limit: int) -> list[int]:
        """FTS5's own ranking scores every match of every term, which common words make slow.

        Here an entry with a rare term gets its exact weight. Those with common terms alone are
        found newest first, from the ones that hold all of them down to the ones that hold any.
        """
        if (span := self._span(wanted)) is None:
            return []
        scores: dict[int, float] = {}
        rare, common = [], []
        for term in sorted(weights, key=weights.__getitem__, reverse=True):
            holders = self._newest(_any_of([term]), span)
            if len(holders) == COMMON:
                common.append(term)
            elif holders:
                rare.append(term)
                _credit(scores, holders, weights[term])
        del common[_MOST_COMMON_TERMS:]
        for term in common if rare else ():
            holders = self._newest(f"{_any_of([term])} AND {_any_of(rare)}", span)
            _credit(scores, holders, weights[term])
        found = self._wanted_among(_best_first(scores), wanted, limit)
        best = {seq: scores[seq] for seq in found}
        for query, weight in _loosening(common, weights):
            if sum(score >= weight for score in best.values()) >= limit:
                break
            for seq in self._newest_wanted(query, span, wanted, limit):
                best.setdefault(seq, weight)
        return _best_first(best)[:limit]

    def nearest(self, model: int, vector: bytes, wanted: Filter, limit: int) -> list[int]:
        if (span := self._span(wanted)) is None:
            return []
        scanned = self._scan.scan(model, vector)
        if span != _ALL:
            scanned = scanned.between(*span)
        for tried in (2 * limit, max(_NEAREST_TRIED, 4 * limit)):
            found = self._wanted_among(scanned.closest(tried), wanted, limit)
            if len(found) == limit or len(scanned) <= tried:
                return found
        # The filter is narrow, so ask what passes it.
        condition, params = where(wanted)
        sql = f"SELECT json_group_array(m.seq) FROM memories m WHERE {condition}"
        return scanned.among(json.loads(self._db.value(sql, params))).closest(limit)

    def compact(self) -> None:
        with self._db.write():
            # A delete only adds a marker to FTS5, and the marker spells the term again.
            self._db.execute("INSERT INTO search_text (search_text) VALUES ('rebuild')")
            self._db.execute("INSERT INTO search_text (search_text) VALUES ('optimize')")
            self._db.execute("UPDATE search_generation SET token = random()")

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

    def _insert_entry(self, seq: int, profile: Profile) -> None:
        self._db.execute(
            "INSERT INTO search_entries (seq, traits, substance, terms) VALUES (?, ?, ?, ?)",
            (seq, *profile),
        )
        self._db.execute(
            "INSERT INTO search_text (rowid, terms) VALUES (?, ?)", (seq, profile.terms)
        )

    def _delete_entry(self, seq: int) -> None:
        self._db.execute("DELETE FROM search_text WHERE rowid = ?", (seq,))
        self._db.execute("DELETE FROM search_entries WHERE seq = ?", (seq,))

    def _insert_vectors(self, model: int, vectors: Sequence[Embedded]) -> None:
        self._db.execute_many(
            "INSERT INTO search_vectors (seq, model, vector) VALUES (?, ?, ?)",
            [(made.seq, model, made.vector) for made in vectors],
        )

    @cached_property
    def _scan(self) -> "VectorScan":
        from memstrata.store.sqlite_vectors import VectorScan

        return VectorScan(self._db)

    def _span(self, wanted: Filter) -> Span | None:
        """Memories are mostly written in order of time, so a period is a short run of them."""
        if not (wanted.since or wanted.until):
            return _ALL
        condition, params = where(Filter(states=(), since=wanted.since, until=wanted.until))
        sql = f"SELECT min(m.seq), max(m.seq) FROM memories m WHERE {condition}"
        [(first, last)] = self._db.rows(sql, params)
        return None if first is None else (first, last)

    def _wanted_among(self, ranked: Sequence[int], wanted: Filter, limit: int) -> list[int]:
        """The first `limit` of `ranked` that are wanted. The rest are never looked up."""
        condition, params = where(wanted)
        sql = (
            "SELECT m.seq FROM json_each(?) ranked CROSS JOIN memories m"
            f" WHERE m.seq = ranked.value AND {condition} LIMIT ?"
        )
        found: list[int] = []
        # The first few nearly always do, and the rest are then not even sent.
        for part in (ranked[: 2 * limit], ranked[2 * limit :]):
            if part and len(found) < limit:
                rows = self._db.rows(sql, [json.dumps(part), *params, limit - len(found)])
                found += [seq for (seq,) in rows]
        return found

    def _newest(self, query: str, span: Span) -> list[int]:
        # One JSON value crosses into Python several times faster than a row for each entry.
        sql = f"SELECT json_group_array(rowid) FROM ({_NEWEST})"
        listed = self._db.value(sql, (query, *span, COMMON))
        return json.loads(listed)  # type: ignore[no-any-return]

    def _newest_wanted(self, query: str, span: Span, wanted: Filter, limit: int) -> list[int]:
        condition, params = where(wanted)
        rows = self._db.rows(
            "SELECT f.rowid FROM search_text(?) f CROSS JOIN memories m"
            f" WHERE f.rowid BETWEEN ? AND ? AND m.seq = f.rowid AND {condition}"
            " ORDER BY f.rowid DESC LIMIT ?",
            [query, *span, *params, limit],
        )
        return [seq for (seq,) in rows]


def _any_of(terms: Iterable[str]) -> str:
    """An FTS5 query. A term holds no quote, so in quotes it can only be text."""
    return "(" + " OR ".join(f'"{term}"' for term in terms) + ")"


def _loosening(terms: Sequence[str], weights: Mapping[str, float]) -> list[tuple[str, float]]:
    """Ever looser queries for `terms`, heaviest first, each with the weight that it assures."""
    groups = [terms[:count] for count in range(len(terms), 1, -1)] + [[term] for term in terms]
    return [
        (" AND ".join(_any_of([term]) for term in group), sum(weights[term] for term in group))
        for group in groups
    ]


def _credit(scores: dict[int, float], holders: list[int], weight: float) -> None:
    """Add `weight` to each holder's score, looping in Python only over those that have one."""
    added = dict.fromkeys(holders, weight)
    for seq in added.keys() & scores.keys():
        added[seq] += scores[seq]
    scores.update(added)


def _best_first(scores: Mapping[int, float]) -> list[int]:
    return sorted(sorted(scores, reverse=True), key=scores.__getitem__, reverse=True)
