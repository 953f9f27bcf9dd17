"""The work that `faults.py` interrupts, and the stack and files that it starts from.

Each piece of work calls `done()` after every step that must be whole or absent.
"""

import json
import random
import string
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from memstrata import Memstrata
from memstrata.store import sqlite
from memstrata.store.database import Connection

SECRET = "plumcanary"
Done = Callable[[], None]


class Work(NamedTuple):
    name: str
    run: Callable[[Memstrata, Path, Done], None]
    starts_empty: bool = False
    repeatable: bool = True
    """Whether running it again after a failure ends where one undisturbed run does."""


def open_stack(folder: Path, home: Path, project: str = "shop") -> Memstrata:
    return Memstrata("default", folder / project, home, owner="tester", database_url="")


def prepare(folder: Path, seed: int) -> None:
    """Make a used stack in `start`, and an export of it after it has changed elsewhere."""
    rng = random.Random(seed)
    words = ["".join(rng.choices(string.ascii_lowercase, k=7)) for _ in range(2000)]

    def sentence() -> str:
        return " ".join(rng.choices(words, k=rng.randint(8, 40)))

    for project in ("shop", "garden"):
        (folder / project).mkdir()
        with open_stack(folder, folder / "start", project) as m:
            for number in range(40):
                m.remember(sentence(), key=f"{project}-{number}", tags=[project])
            for number in range(10):
                m.remember(f"{SECRET} {sentence()}", tags=["secret", f"n{number}"])
    with open_stack(folder, folder / "start") as m, open_stack(folder, folder / "other") as other:
        m.export(folder / "export.json")
        other.import_file(folder / "export.json")
        for number in range(40):
            other.remember(sentence(), key=f"shop-{number}")
            other.note(sentence(), derived_from=[other.raw(sentence()).id])
        other.export(folder / "export.json")
    said = ({"conversation": f"talk{n // 50}", "id": n, "text": sentence()} for n in range(500))
    (folder / "talk.jsonl").write_text("".join(json.dumps(one) + "\n" for one in said))


def _writes(m: Memstrata, folder: Path, done: Done) -> None:
    for number in range(8):
        source = m.raw(f"Saw reading {number}", tags=["probe", "bed"])
        done()
        note = m.note(f"Reading {number} is low", derived_from=[source.id])
        done()
        m.remember(f"Now it is {number}", key=f"shop-{number}")
        done()
        m.records.archive(note.id, revision=1)
        done()
        m.checkpoint(f"At reading {number}")
        done()


def _ingest(m: Memstrata, folder: Path, done: Done) -> None:
    def progress(step: str, *_: object) -> None:
        if step == "storing":
            done()

    m.ingest(folder / "talk.jsonl", progress=progress)


def _import(m: Memstrata, folder: Path, done: Done) -> None:
    _create(m, folder, done)
    m.import_file(folder / "export.json")
    done()


def _merge_export(m: Memstrata, folder: Path, done: Done) -> None:
    m.import_file(folder / "export.json", merge=True)
    done()


def _merge_projects(m: Memstrata, folder: Path, done: Done) -> None:
    m.projects.merge("shop", "garden")
    done()


def _purge(m: Memstrata, folder: Path, done: Done) -> None:
    if secrets := m.list(scope="everywhere", tags=["secret"]):
        m.records.forget([memory.id for memory in secrets])
    done()
    m.records.purge()
    done()


def _create(m: Memstrata, folder: Path, done: Done) -> None:
    """The tables commit before the first write does, so they are a step of their own."""
    with m._ctx.store.write():
        pass
    done()


def _trial_step(connection: Connection) -> None:
    connection.execute("ALTER TABLE memories ADD COLUMN trial TEXT")
    connection.execute("UPDATE memories SET trial = hex(zeroblob(5000)), importance = 0.25")
    connection.execute("CREATE INDEX memories_by_trial ON memories (trial)")
    connection.execute("CREATE TABLE trial AS SELECT id, trial FROM memories")


@contextmanager
def release_for(work: Work) -> Iterator[None]:
    """The format has one version so far, so the migration is to a made-up second one."""
    known = sqlite.MIGRATIONS
    sqlite.MIGRATIONS = [*known, _trial_step] if work.name == "migration" else known
    try:
        yield
    finally:
        sqlite.MIGRATIONS = known


WORKS = [
    Work("writes", _writes, repeatable=False),
    Work("ingest", _ingest),
    Work("import", _import, starts_empty=True),
    Work("merge of an export", _merge_export),
    Work("merge of projects", _merge_projects),
    Work("purge", _purge),
    Work("creation", _create, starts_empty=True),
    Work("migration", _create),
]
