"""The work that `faults.py` interrupts, and the stack and files that it starts from.

Each piece of work calls `done()` after every step that must be whole or absent.
"""

import json
import logging
import random
import shutil
import sqlite3
import string
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from memstrata import Memstrata, MemstrataError
from memstrata.capture.ingest import ingest
from memstrata.learning import learner

SECRET = "plumcanary"
STACK = Path("stacks", "default.db")
SHARED = "shared"
"""The sync folder. It lies in the home folder, so that each trial gets a fresh copy."""
FORMAT_1 = Path(__file__).parent.parent / "tests" / "fixtures" / "upgrade" / "format-1.db"
Done = Callable[[], None]


class Work(NamedTuple):
    name: str
    run: Callable[[Memstrata, Path, Done], None]
    start: str = "used"
    """The home folder that it starts from."""
    in_batches: bool = False
    """Whether it commits parts of a step. Then nothing may be lost or made up on the way."""
    repeatable: bool = True
    """Whether running it again after a failure ends where one undisturbed run does."""


def open_stack(folder: Path, home: Path, project: str = "shop") -> Memstrata:
    logging.disable()  # Its warnings would drown the results.
    return Memstrata("default", folder / project, home, owner="tester", database_url="")


def prepare(folder: Path, seed: int) -> None:
    """Make each `Work.start`, and an export of the used stack after it has changed elsewhere."""
    rng = random.Random(seed)
    words = ["".join(rng.choices(string.ascii_lowercase, k=7)) for _ in range(2000)]

    def sentence() -> str:
        return " ".join(rng.choices(words, k=rng.randint(8, 40)))

    for project in ("shop", "garden"):
        (folder / project).mkdir()
        with open_stack(folder, folder / "used", project) as m:
            for number in range(40):
                m.remember(sentence(), key=f"{project}-{number}", tags=[project])
            for number in range(10):
                m.remember(f"{SECRET} {sentence()}", tags=["secret", f"n{number}"])
    with open_stack(folder, folder / "used") as m, open_stack(folder, folder / "other") as other:
        m.export(folder / "export.json")
        other.import_file(folder / "export.json")
        for number in range(40):
            other.remember(sentence(), key=f"shop-{number}")
            other.note(sentence(), derived_from=[other.raw(sentence()).id])
        other.export(folder / "export.json")
        shutil.copytree(folder / "used", folder / "behind")
        other.records.forget([memory.id for memory in other.list(scope="everywhere", tags=["n0"])])
        other.sync(folder / "behind" / SHARED)
    said = ({"conversation": f"talk{n // 50}", "id": n, "text": sentence()} for n in range(500))
    (folder / "talk.jsonl").write_text("".join(json.dumps(one) + "\n" for one in said))
    with open_stack(folder, folder / "behind") as m:
        m.ingest(folder / "talk.jsonl", embed=False)
    shutil.copytree(folder / "used", folder / "empty", ignore=shutil.ignore_patterns("stacks"))
    _enlarge_format_1(folder / "format 1" / STACK)
    shutil.copytree(folder / "used", folder / "unread")
    with open_stack(folder, folder / "unread") as m:
        m.ingest(
            [_session(folder, number, word) for number, word in enumerate(words[:60])], embed=False
        )


def _enlarge_format_1(file: Path) -> None:
    """The last release's own stack, with 100 more conversations of its long answer."""
    file.parent.mkdir(parents=True)
    shutil.copy(FORMAT_1, file)
    with closing(sqlite3.connect(file)) as db, db:
        db.execute("CREATE TEMP TABLE copy AS SELECT * FROM memories WHERE seq = 4")
        for seq in range(100, 200):
            db.execute(
                "UPDATE copy SET seq = ?1, id = ?1 || substr(id, 4), conversation = 'c' || ?1,"
                " position = 0, ref = NULL, origin = NULL",
                [seq],
            )
            db.execute("INSERT INTO memories SELECT * FROM copy")
            db.execute(
                "INSERT INTO search_entries SELECT ?, 0, traits, substance, terms"
                " FROM search_entries WHERE seq = 4",
                [seq],
            )
        db.execute("INSERT INTO search_text (search_text) VALUES ('rebuild')")


def _session(folder: Path, number: int, word: str) -> Path:
    """A transcript of Claude Code's, with a rule, and a command that fails and then works."""
    turns: list[tuple[str, object]] = [
        ("user", f"Always run {word} before you commit."),
        ("assistant", "Understood."),
        ("user", f"Fix the tests of {word}"),
    ]
    for call, command in (("a", f"pytest {word}"), ("b", f"uv run pytest {word}")):
        use = {"type": "tool_use", "id": call, "name": "Bash", "input": {"command": command}}
        output = "Exit code 127\nsh: 1: pytest: not found" if call == "a" else "ok"
        result = {"tool_use_id": call, "content": output, "is_error": call == "a"}
        turns += [("assistant", [use]), ("user", [{"type": "tool_result", **result}])]
    turns += [("assistant", f"The tests of {word} pass again.")]
    shared = {"sessionId": word, "cwd": str(folder / "shop")}
    shared["timestamp"] = f"2026-02-03T10:{number:02}:00Z"
    lines = (
        shared | {"type": role, "uuid": f"{word}{at}", "message": {"role": role, "content": said}}
        for at, (role, said) in enumerate(turns)
    )
    (file := folder / f"{word}.jsonl").write_text("".join(json.dumps(one) + "\n" for one in lines))
    return file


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

    ingest(m._ctx, folder / "talk.jsonl", progress=progress)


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


def _cut(m: Memstrata, folder: Path, done: Done) -> None:
    m.reindex()
    done()


def _learn(m: Memstrata, folder: Path, done: Done) -> None:
    learner.learn(m._ctx)
    done()


def _sync(m: Memstrata, folder: Path, done: Done) -> None:
    """It takes in another machine's edits and erasures, and sends what is new here."""
    problems = m.sync(m._ctx.folders.data / SHARED).problems
    # A sync learns for a limited time, so how far it gets would differ from run to run.
    learner.learn(m._ctx)
    if problems := problems or m.sync().problems:
        raise MemstrataError(problems[0])
    done()


WORKS = [
    Work("writes", _writes, repeatable=False),
    Work("ingest", _ingest),
    Work("import", _import, "empty"),
    Work("merge of an export", _merge_export),
    Work("merge of projects", _merge_projects),
    Work("purge", _purge),
    Work("creation", _create, "empty"),
    Work("migration", _create, "format 1"),
    Work("passages", _cut, "format 1", in_batches=True),
    Work("learning", _learn, "unread", in_batches=True),
    Work("sync", _sync, "behind", in_batches=True),
]
