"""Shelves: the passages of one project, owner and voice, numbered in one run.

A search reads only the shelves that its caller may see. So its cost and its scores do not depend
on other projects, or on what is private to someone else.
"""

from typing import NamedTuple

from memstrata.domain.memory import Memory
from memstrata.domain.passage import Voice, voice_of
from memstrata.domain.view import Filter
from memstrata.store.database import Database

ROOM = 2**32
"""A passage's number is its shelf's id times this, plus its place on the shelf."""
UNSORTED = 0
"""The shelf of a stack's format 1 entries, each a whole memory, until they are cut."""

_SHARED = _GLOBAL = ""
_LAST = (
    f"SELECT max(p.seq) FROM search_passages p WHERE p.seq > s.id * {ROOM}"
    f" AND p.seq < (s.id + 1) * {ROOM}"
)


class Shelf(NamedTuple):
    """The passages from `first` to `last`: all of a shelf, or a stretch of it."""

    first: int
    last: int
    voice: int

    @property
    def size(self) -> int:
        """Removed passages may still count."""
        return self.last - self.first + 1


def next_place(db: Database, memory: Memory) -> int:
    """The number for the memory's first passage, inside the caller's write."""
    voice = voice_of(memory)
    shared = memory.project is not None and voice == Voice.RECORD
    name = (_SHARED if shared else memory.owner, memory.project or _GLOBAL, int(voice))
    named = "owner = ? AND project = ? AND voice = ?"
    if found := db.row(f"SELECT s.id, ({_LAST}) FROM search_shelves s WHERE {named}", name):
        return int(found[1] or found[0] * ROOM) + 1
    shelf = db.value(
        "INSERT INTO search_shelves (id, owner, project, voice)"
        " SELECT max(id) + 1, ?, ?, ? FROM search_shelves RETURNING id",
        name,
    )
    return int(shelf) * ROOM + 1


def shelves_for(db: Database, wanted: Filter) -> list[Shelf]:
    """The shelves in the filter's view that hold anything, whatever else it asks for."""
    condition, params = "1 = 1", []
    if view := wanted.view:
        condition, params = "owner IN (?, ?)", [view.owner, _SHARED]
        if view.reach != "everywhere":
            scopes = [_GLOBAL if view.reach != "project" else None]
            scopes += [view.project if view.reach != "global" else None]
            condition, params = f"{condition} AND project IN (?, ?)", [*params, *scopes]  # type: ignore[list-item]
    rows = db.rows(
        f"SELECT s.id * {ROOM} + 1, ({_LAST}), voice FROM search_shelves s"
        f" WHERE ({condition}) OR id = {UNSORTED} ORDER BY voice, project, owner",
        params,
    )
    return [Shelf(*row) for row in rows if row[1]]
