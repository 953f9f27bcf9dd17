"""What must hold of a stack after a fault. Its contents are read with SQL, not by the product."""

import shutil
import sqlite3
from collections import Counter
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from fault_work import SECRET, SHARED, STACK, Work, open_stack

from memstrata import MemstrataError
from memstrata.learning.doctor import doctor

LOST = "something acknowledged is lost"
TORN = "a step is neither whole nor absent"
UNHEALTHY = "doctor is not clean"
EXPOSED = "purged text is still on disk"
STUCK = "running it again does not finish the work"

_COUNTED = (
    *("tags", "links", "revisions", "markers", "projects", "memory_audit"),
    *("search_entries", "search_passages", "statements"),
)
_QUERIES = [
    "SELECT content, kind, state, revision, key, importance, tags, position, p.name"
    " FROM memories m LEFT JOIN projects p ON p.id = m.project",
    "SELECT task FROM checkpoints",
    "SELECT name FROM sqlite_master",
    "PRAGMA user_version",
]

State = list[list[str]]


def state_of(home: Path) -> State:
    """Read from a copy, so that the product is the first to meet the files as they were left."""
    if not (home / STACK).exists():
        return []
    with TemporaryDirectory() as scratch:
        copy = shutil.copytree(home, Path(scratch, "home"))
        with closing(sqlite3.connect(copy / STACK)) as db:
            if not (names := {name for (name,) in db.execute("SELECT name FROM sqlite_master")}):
                return []
            counts = [f"SELECT count(*) FROM {table}" for table in _COUNTED if table in names]
            return [sorted(map(repr, db.execute(query))) for query in (*_QUERIES, *counts)]


def tamper(home: Path, statement: str) -> None:
    with closing(sqlite3.connect(home / STACK, isolation_level=None)) as db:
        db.execute(statement)


def health(folder: Path, home: Path) -> list[str]:
    with open_stack(folder, home) as m:
        return [f"{UNHEALTHY}: {one.detail}" for one in doctor(m._ctx) if one.status == "failed"]


def problems_after(
    work: Work, folder: Path, home: Path, states: list[State], acknowledged: int, *, killed: bool
) -> list[str]:
    """`states` are those of an undisturbed run: at its start, and after each step.

    A killed process may have committed one step more than it could acknowledge. One that was
    told of a failure must not have.
    """
    problems = []
    state = state_of(home)
    finished = acknowledged == len(states) - 1
    if work.in_batches and not finished:
        before, now, after = (Counter(one[0]) for one in (states[0], state, states[-1]))
        problems += [LOST] if (before & after) - now else []
        problems += [TORN] if now - (before | after) else []
    elif state not in states[acknowledged : acknowledged + 1 + killed]:
        problems.append(LOST if state in states[:acknowledged] else TORN)
    problems += _exposure(work, home) if finished else []
    problems += health(folder, home)
    if work.repeatable and not finished:
        problems += _repeat(work, folder, home, states[-1], needed=state != states[-1])
    return problems


def _repeat(work: Work, folder: Path, home: Path, end: State, *, needed: bool) -> list[str]:
    try:
        with open_stack(folder, home) as m:
            # A sync may have stored all, and not yet sent it.
            if needed or work.name == "sync":
                work.run(m, folder, lambda: None)
    except MemstrataError as error:
        return [f"{STUCK}: {error}"]
    if work.name == "sync":
        return [] if state_of(home)[0] == _sent(folder, home) == end[0] else [STUCK]
    return _exposure(work, home) if state_of(home) == end else [STUCK]


def _sent(folder: Path, home: Path) -> list[str]:
    """The memories that a new machine gets from the sync folder."""
    with TemporaryDirectory() as new:
        with open_stack(folder, Path(new)) as m:
            m.sync(shutil.copytree(home / SHARED, Path(new, SHARED)))
        return state_of(Path(new))[0]


def _exposure(work: Work, home: Path) -> list[str]:
    files = (path for path in home.rglob("*") if path.is_file() and work.name == "purge")
    return [f"{EXPOSED}: {path.name}" for path in files if SECRET.encode() in path.read_bytes()]
