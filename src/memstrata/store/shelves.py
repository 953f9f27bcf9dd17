"""Shelves: the passages of one project, owner and voice, numbered in one run.

A search reads only the shelves that its caller may see. So its cost and its scores do not depend
on other projects, or on what is private to someone else. A project that is merged into another
brings its shelves along.
"""

from collections.abc import Iterable
from typing import NamedTuple

from memstrata.domain.memory import Memory
from memstrata.domain.passage import voice_of
from memstrata.domain.view import Filter
from memstrata.store.database import Database

ROOM = 2**32
"""A passage's number is its shelf's id times this, plus its place on the shelf."""
UNSORTED = 0
"""The shelf of entries that are each a whole memory, until they are cut: those of format 1, and
the shared ones of an import that ran beside other writers."""

_SHARED = _GLOBAL = ""
_LOCKS = 2048
"""Shelves beyond this many share locks, of which a server has only some thousands."""
_LAST = (
    f"SELECT max(p.seq) FROM search_passages p WHERE p.seq > s.id * {ROOM}"
    f" AND p.seq < (s.id + 1) * {ROOM}"
)
# Entries leave the unsorted shelf from its start.
_FIRST = (
    f"CASE s.id WHEN {UNSORTED} THEN (SELECT min(seq) FROM search_passages)"
    f" ELSE s.id * {ROOM} + 1 END"
)


class Shelf(NamedTuple):
    """The passages from `first` to `last`: all of a shelf, or a stretch of it."""

    first: int
    last: int
    voice: int
    listed: int
    """The last place that the lists of terms cover."""

    @property
    def id(self) -> int:
        return self.first // ROOM

    @property
    def size(self) -> int:
        """Removed passages may still count."""
        return self.last - self.first + 1


def is_shared(memory: Memory) -> bool:
    return memory.project is not None and memory.conversation is None


def hold(db: Database, passages: Iterable[int]) -> None:
    """Keep other writers from removing these passages, or from giving vectors to their shelves."""
    db.hold(*(f"shelf {number}" for number in sorted({seq // ROOM % _LOCKS for seq in passages})))


def next_place(db: Database, memory: Memory) -> tuple[int, int]:
    """The number for the memory's first passage, and the shelf's first that is in no list of terms.

    Call it inside the write. A number that was listed is not given again.
    """
    owner = _SHARED if is_shared(memory) else memory.owner
    name = (owner, memory.project or _GLOBAL, int(voice_of(memory)))
    named = "owner = ? AND project = ? AND voice = ? ORDER BY id LIMIT 1"
    sql = f"SELECT s.id * {ROOM} + listed, ({_LAST}) FROM search_shelves s WHERE {named}"
    if found := db.row(sql, name):
        return max(found[0], found[1] or 0) + 1, found[0] + 1
    sql = "INSERT INTO search_shelves (owner, project, voice) VALUES (?, ?, ?) RETURNING id"
    first = int(db.value(sql, name)) * ROOM + 1
    return first, first


def shelves_for(db: Database, wanted: Filter) -> list[Shelf]:
    """The shelves in the filter's view that hold anything, whatever else it asks for."""
    condition, params = "1 = 1", []
    if view := wanted.view:
        condition, params = "owner IN (?, ?)", [view.owner, _SHARED]
        if view.reach != "everywhere":
            scopes = [_GLOBAL if view.reach != "project" else None]
            scopes += [view.project if view.reach != "global" else None]
            condition, params = f"{condition} AND project IN (?, ?)", [*params, *scopes]  # type: ignore[list-item]
        if view.checkout:
            condition, params = f"({condition}) OR owner = ?", [*params, view.checkout]
    rows = db.rows(
        f"SELECT {_FIRST}, ({_LAST}), voice, listed FROM search_shelves s"
        f" WHERE ({condition}) OR id = {UNSORTED} ORDER BY voice, project, owner, id",
        params,
    )
    return [Shelf(*row) for row in rows if row[1]]
