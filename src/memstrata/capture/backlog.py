"""Files beside the stacks that say what is still to be captured, and what is never to be.

They are files so that a locked or damaged store, or a killed client, cannot lose them.
"""

import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from memstrata.core.context import Context
from memstrata.core.formats.files import write_text
from memstrata.domain.memory import digest


class Said(NamedTuple):
    role: str
    text: str
    turn: str = ""
    """The client's id for the turn, which tells the same words said twice from one event."""


class Job(NamedTuple):
    """One file of the backlog: a transcript to watch, or words that are kept nowhere else."""

    conversation: str
    folder: str
    transcript: str | None = None
    read: int = -1
    """The transcript's size when it was last read to its end."""
    ended: bool = False
    said: Sequence[Sequence[str]] = ()
    time: str | None = None


def folder(ctx: Context) -> Path:
    """What was said for one stack, here or on a server, is never handed to another."""
    return ctx.folders.data / "backlog" / (ctx.server.address.name if ctx.server else ctx.stack)


def waiting(ctx: Context) -> list[Path]:
    return _files_in(folder(ctx))


def passed(ctx: Context) -> list[Path]:
    """The notes that `pass_over` has made."""
    return _files_in(_off_folder(ctx))


def note(ctx: Context, name: str, job: Job) -> Path:
    path = folder(ctx) / f"{name}.json"
    save(ctx, path, job)
    return path


def save(ctx: Context, path: Path, job: Job) -> None:
    with suppress(OSError):
        # `write_text` makes only the last folder private, and reports a failure itself.
        ctx.folders.data.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.parent.parent.mkdir(mode=0o700, exist_ok=True)
    write_text(path, json.dumps(job._asdict()))


def read(path: Path) -> Job | None:
    """None if another hook has just finished it, or if it is not ours."""
    try:
        return Job(**json.loads(path.read_bytes()))
    except (OSError, ValueError, TypeError):
        return None


def size(job: Job) -> int:
    """-1 if there is no transcript, as there is none until the first prompt."""
    try:
        return Path(job.transcript or "").stat().st_size
    except OSError:
        return -1


def count(ctx: Context) -> int:
    """How many conversations have words that are still to be captured."""
    jobs = filter(None, map(read, waiting(ctx)))
    return len({job.conversation for job in jobs if job.said or size(job) > max(job.read, 0)})


def blank_words(ctx: Context, blank: Callable[[str], str]) -> None:
    """Pass through `blank` the words that a hook could not store at the time."""
    for path in waiting(ctx):
        try:
            job = json.loads(path.read_bytes())
        except (FileNotFoundError, ValueError):
            # A hook has just finished it, or it is not ours.
            continue
        said = job.get("said", [])
        blanked = [[role, blank(text), turn] for role, text, turn in said]
        if blanked != said:
            write_text(path, json.dumps(job | {"said": blanked}))


def pass_over(ctx: Context, job: Job) -> None:
    """Note, for every stack, that the transcript is never to be captured up to its present end."""
    if job.transcript:
        end = max(size(job), passed_over(ctx, job.transcript))
        save(ctx, _off_file(ctx, job.transcript), job._replace(read=end))


def passed_over(ctx: Context, transcript: str) -> int:
    job = read(_off_file(ctx, transcript))
    return job.read if job else 0


def _off_folder(ctx: Context) -> Path:
    return ctx.folders.data / "uncaptured"


def _off_file(ctx: Context, transcript: str) -> Path:
    return _off_folder(ctx) / f"{digest(transcript)}.json"


def _files_in(parent: Path) -> list[Path]:
    return sorted(parent.glob("[!.]*.json"))
