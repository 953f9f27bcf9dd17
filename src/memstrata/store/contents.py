"""A whole stack, read a page at a time, for export and merge."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from itertools import accumulate

from memstrata.domain import limits
from memstrata.domain.kinds import KINDS
from memstrata.domain.memory import REPOSITORY, Memory
from memstrata.domain.portable import TOPICS, Dossier, KeyedProject, StateValue
from memstrata.domain.suggestion import Suggestion
from memstrata.domain.times import from_micros
from memstrata.store.database import Row, batches, marks
from memstrata.store.markers import NAMED
from memstrata.store.memory_rows import time_or_none
from memstrata.store.repository import Repository

_KINDS = tuple(KINDS)
"""Naming them all lets a query by state use the index of kinds."""
_PAGE_ROWS = 200
_PAGE_CHARACTERS = limits.MIB


class Contents:
    """Whoever owns them and in any state. Read them inside one snapshot or write."""

    def __init__(self, store: Repository) -> None:
        self._store = store
        self._db = store.db

    def projects(self) -> list[KeyedProject]:
        projects, keys, former = self._store.projects, defaultdict(list), defaultdict(list)
        for key in sorted(projects.keys().values()):
            keys[key.project].append(key)
        for old, project in sorted(projects.former_ids().items()):
            former[project].append(old)
        return [
            KeyedProject(project, tuple(keys[project.id]), tuple(former[project.id]))
            for project in projects.all()
        ]

    def dossiers(self) -> Iterator[Dossier]:
        """In the order written."""
        last = 0
        while rows := self._page("memories", "size", last):
            before = accumulate((size for _, size in rows), initial=0)
            seqs = [row[0] for row, at in zip(rows, before, strict=False) if at < _PAGE_CHARACTERS]
            found = self._store.memories.by_seq(seqs)
            yield from self.dossiers_of([found[seq] for seq in seqs])
            last = seqs[-1]

    def dossiers_of(self, memories: Sequence[Memory]) -> Iterator[Dossier]:
        ids = [memory.id for memory in memories]
        erased = [memory.id for memory in memories if memory.state == "erased"]
        steps = self._lists("progress", "step", ids)
        fingerprints = self._lists("markers", "fingerprint", erased)
        aliases = self._lists("aliases", "alias", ids)
        for memory in memories:
            named = (
                fingerprint
                for fingerprint in fingerprints[memory.id]
                if fingerprint.startswith(NAMED)
            )
            yield Dossier(
                memory,
                tuple(self._store.revisions.of(memory.id)) if memory.revision > 1 else (),
                tuple(steps[memory.id]),
                tuple(aliases[memory.id]),
                tuple(fingerprint.removeprefix(NAMED) for fingerprint in named),
            )

    def suggestions(self) -> Iterator[Suggestion]:
        last = 0
        while rows := self._page("suggestions", "id", last):
            yield from filter(None, (self.suggestion(name) for _, name in rows))
            last = rows[-1][0]

    def suggestion(self, suggestion_id: str) -> Suggestion | None:
        found = self._store.suggestions.find(prefix=suggestion_id)
        return next((suggestion for suggestion in found if suggestion.id == suggestion_id), None)

    def state(self, topics: Sequence[str] = TOPICS) -> list[StateValue]:
        return self._state(f"topic IN ({marks(topics)})", topics)

    def state_value(self, topic: str, name: str) -> StateValue | None:
        return next(iter(self._state("topic = ? AND name = ?", (topic, name))), None)

    def _state(self, condition: str, params: Sequence[str]) -> list[StateValue]:
        sql = f"SELECT topic, name, value, updated_at FROM state WHERE {condition}"
        rows = self._db.rows(sql, params)
        return [
            StateValue(topic, name, json.loads(value), from_micros(at))
            for topic, name, value, at in sorted(rows)
        ]

    def links(self, ids: Iterable[str]) -> dict[str, list[str]]:
        """The sources of these memories, and theirs in turn."""
        sources: dict[str, list[str]] = {}
        waiting = sorted(ids)
        while waiting:
            for batch in batches(waiting):
                found = self._lists("links", "source_id", batch)
                sources |= {memory_id: found[memory_id] for memory_id in batch}
            waiting = sorted(
                {cited for memory_id in waiting for cited in sources[memory_id]} - sources.keys()
            )
        return sources

    def saying_the_same(self, ids: Sequence[str]) -> list[str]:
        """The ids of the other memories, raw ones apart, that have the text of one of these."""
        rows = (
            self._db.rows(
                "SELECT DISTINCT o.id FROM memories m JOIN memories o ON o.digest = m.digest"
                f" WHERE m.id IN ({marks(ids)}) AND m.kind <> 'raw' AND o.kind || '' = m.kind",
                ids,
            )
            if ids
            else []
        )
        return sorted({name for (name,) in rows} - set(ids))

    def last_erasure(self) -> datetime | None:
        sql = (
            f"SELECT max(updated_at) FROM memories WHERE kind IN ({marks(_KINDS)})"
            " AND state = 'erased' AND source <> ?"
        )
        return time_or_none(self._db.value(sql, (*_KINDS, REPOSITORY)))

    def add_steps(self, memory_id: str, steps: Sequence[str]) -> None:
        self._db.execute_many(
            "INSERT INTO progress (memory_id, step) VALUES (?, ?) ON CONFLICT DO NOTHING",
            [(memory_id, step) for step in steps],
        )

    def _page(self, table: str, column: str, after: int) -> list[Row]:
        sql = f"SELECT seq, {column} FROM {table} WHERE seq > ? ORDER BY seq LIMIT ?"
        return self._db.rows(sql, (after, _PAGE_ROWS))

    def _lists(self, table: str, column: str, ids: Sequence[str]) -> dict[str, list[str]]:
        found = defaultdict(list)
        sql = f"SELECT memory_id, {column} FROM {table} WHERE memory_id IN ({marks(ids)})"
        # Sorted here, since databases order text differently.
        for memory_id, value in sorted(self._db.rows(sql, ids)) if ids else ():
            found[memory_id].append(value)
        return found
