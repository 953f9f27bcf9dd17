"""Keeping up with live conversations: their new words, and a checkpoint of where each stands.

What is to be captured is first noted in a folder beside the stacks. So if the store is locked or
damaged, or the client is killed, a later call from any conversation catches up.
"""

import json
import math
import os
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from memstrata.domain.errors import MemstrataError, StoreError, UsageError
from memstrata.domain.memory import digest
from memstrata.domain.prompts.subjects import has_subject
from memstrata.domain.quoting import shorten
from memstrata.domain.redaction import redact
from memstrata.domain.times import iso
from memstrata.domain.view import Filter
from memstrata.formats.files import write_text
from memstrata.formats.sources.entry import turn
from memstrata.formats.sources.noise import spoken
from memstrata.services import checkpoints, identity
from memstrata.services.capturing.capture import capture_transcript
from memstrata.services.capturing.intake import Intake
from memstrata.services.context import Context

_IDLE_SECONDS = 24 * 3600
"""A transcript that is read to its end and this old is no longer watched."""
_RECENT_MESSAGES = 60
_TASK_CHARS = 400
_ANSWER_CHARS = 700


@dataclass(frozen=True, slots=True)
class CaptureSettings:
    """The `[capture]` settings."""

    enabled: bool = True


class Said(NamedTuple):
    role: str
    text: str
    turn: str = ""
    """The client's id for the turn, which tells the same words said twice from one event."""


class _Job(NamedTuple):
    """One file of the backlog: a transcript to watch, or words that are kept nowhere else."""

    conversation: str
    folder: str
    transcript: str | None = None
    read: int = -1
    """The transcript's size when it was last read to its end."""
    ended: bool = False
    said: Sequence[Sequence[str]] = ()
    time: str | None = None


def follow(
    ctx: Context,
    conversation: str,
    *,
    transcript: str | None = None,
    said: Sequence[Said] = (),
    ended: bool = False,
    seconds: float,
) -> None:
    """Capture what is new in the `transcript` or, with none, what was `said`; then catch up."""
    start = time.monotonic()
    identity.note_worktree(ctx)
    job, own = _Job(conversation, str(ctx.workspace)), None
    said = [one._replace(text=redact(spoken(one.text))) for one in said]
    if transcript:
        path = str(Path(transcript).expanduser().absolute())
        job = job._replace(transcript=path, ended=ended)
        if is_capturing(ctx):
            own = _note(ctx, digest(path), job)
        else:
            _pass_over(ctx, job)
    elif said and is_capturing(ctx):
        # Named by time, so that words wait in the order in which they were said.
        job = job._replace(said=said, time=iso(ctx.now()))
        own = _note(ctx, f"{time.time_ns()}-{os.getpid()}", job)
    # The others go first, so that the newest checkpoint is this conversation's.
    catch_up(ctx, seconds / 2, but=own)
    if own:
        answer = next((one.text for one in said if one.role == "assistant"), None)
        _do(ctx, own, job, start + seconds - time.monotonic(), answer)


def catch_up(ctx: Context, seconds: float = math.inf, *, but: Path | None = None) -> None:
    """Capture what is waiting in the backlog, as far as the time allows."""
    deadline = time.monotonic() + seconds
    for path in _waiting(ctx):
        if path != but and (left := deadline - time.monotonic()) > 0:
            _resume(ctx, path, left)


def is_capturing(ctx: Context) -> bool:
    """Whether the settings let this project's conversations be captured."""
    return ctx.settings.section("capture", CaptureSettings, _names(ctx)).enabled


def has_opted_out(ctx: Context) -> bool:
    """Whether capture is off for this project in particular, and not only for all."""
    return ctx.settings.project_overrides("capture", _names(ctx)) and not is_capturing(ctx)


def set_capturing(ctx: Context, enabled: bool) -> str:
    """Turn capture on or off for this project, or outside any for all; say for which."""
    from memstrata.services.configuring import configure

    ctx.require_user("turn capture on or off")
    if enabled:
        _pass_over_all_that_is_off(ctx)
    if not ctx.place.keys:
        configure(ctx, ("capture",), {"enabled": enabled})
        return "every project"
    # By name, which holds in every stack and outlives the project's record.
    configure(ctx, ("projects", ctx.place.name, "capture"), {"enabled": enabled})
    return f"every project named {ctx.place.name}"


def backlog(ctx: Context) -> int:
    """How many conversations have words that are still to be captured."""
    jobs = filter(None, map(_read, _waiting(ctx)))
    return len({job.conversation for job in jobs if job.said or _size(job) > max(job.read, 0)})


def backlog_folder(ctx: Context) -> Path:
    return ctx.folders.data / "backlog" / ctx.stack


def _names(ctx: Context) -> tuple[str, ...]:
    names: tuple[str, ...] = (ctx.place.name,)
    if ctx.settings.has_project_overrides:
        # With the store out of reach the folder's name decides, and is asked again later.
        with suppress(StoreError):
            names += ctx.project_names(ctx.project())
    return names


def _pass_over(ctx: Context, job: _Job) -> None:
    """Note that the transcript is never to be captured up to its present end.

    The note is a file, so that a locked store cannot lose it, and it holds for every stack.
    """
    if job.transcript:
        with suppress(OSError):
            ctx.folders.data.mkdir(mode=0o700, parents=True, exist_ok=True)
        passed = job._replace(read=max(_size(job), _passed_over(ctx, job.transcript)))
        write_text(_off_file(ctx, job.transcript), json.dumps(passed._asdict()))


def _pass_over_all_that_is_off(ctx: Context) -> None:
    """Before capture is turned on: words may have been said since a conversation's last hook."""
    for path in (*_waiting(ctx), *_off_folder(ctx).glob("[!.]*.json")):
        if (job := _read(path)) and _size(job) > job.read:
            with suppress(UsageError):
                if not is_capturing(replace(ctx, workspace=Path(job.folder))):
                    _pass_over(ctx, job)


def _passed_over(ctx: Context, transcript: str) -> int:
    job = _read(_off_file(ctx, transcript))
    return job.read if job else 0


def _off_folder(ctx: Context) -> Path:
    return ctx.folders.data / "uncaptured"


def _off_file(ctx: Context, transcript: str) -> Path:
    return _off_folder(ctx) / f"{digest(transcript)}.json"


def _waiting(ctx: Context) -> list[Path]:
    return sorted(backlog_folder(ctx).glob("[!.]*.json"))


def _note(ctx: Context, name: str, job: _Job) -> Path:
    path = backlog_folder(ctx) / f"{name}.json"
    with suppress(OSError):
        # `write_text` makes only the last folder private, and reports a failure itself.
        ctx.folders.data.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.parent.parent.mkdir(mode=0o700, exist_ok=True)
    write_text(path, json.dumps(job._asdict()))
    return path


def _read(path: Path) -> _Job | None:
    """None if another hook has just finished it, or if it is not ours."""
    try:
        return _Job(**json.loads(path.read_bytes()))
    except (OSError, ValueError, TypeError):
        return None


def _size(job: _Job) -> int:
    """-1 if there is no transcript, as there is none until the first prompt."""
    try:
        return Path(job.transcript or "").stat().st_size
    except OSError:
        return -1


def _resume(ctx: Context, path: Path, seconds: float) -> None:
    job = _read(path)
    if job and (job.said or _size(job) != job.read):
        ctx = replace(ctx, workspace=Path(job.folder))
        try:
            if is_capturing(ctx):
                _do(ctx, path, job, seconds)
                return
            _pass_over(ctx, job)
        except UsageError as error:
            ctx.warn(f"Conversation {job.conversation} cannot be captured: {error}")
        path.unlink(missing_ok=True)
        return
    with suppress(FileNotFoundError):
        if time.time() - path.stat().st_mtime > _IDLE_SECONDS:
            path.unlink()


def _do(ctx: Context, path: Path, job: _Job, seconds: float, answer: str | None = None) -> None:
    if job.transcript is None:
        if _store_said(ctx, job):
            _checkpoint(ctx, job.conversation, job.conversation)
        path.unlink(missing_ok=True)
        return
    if (size := _size(job)) < 0:
        if job.ended:
            path.unlink(missing_ok=True)
        if answer:
            raise MemstrataError(f"the transcript {job.transcript} is not there")
        return
    skip = _passed_over(ctx, job.transcript)
    capture = capture_transcript(ctx, job.transcript, seconds=max(seconds, 0.05), skip=skip)
    if capture.added:
        _checkpoint(ctx, job.conversation, capture.conversation, answer)
    # Watched even after its end: a client may write its last lines after its last hook.
    if capture.finished:
        write_text(path, json.dumps(job._replace(read=size)._asdict()))


def _store_said(ctx: Context, job: _Job) -> int:
    intake = Intake(ctx, "capture")
    entries = [
        turn(
            text,
            role,
            conversation=job.conversation,
            ref=digest(f"{role} {turn_id} {text}"),
            time=job.time,
            folder=job.folder,
        )
        for role, text, turn_id in job.said
    ]
    list(intake.take(entries))
    return intake.counts["added"]


def _checkpoint(ctx: Context, conversation: str, stored_as: str, answer: str | None = None) -> None:
    """The last request and what came of it, from the stored messages, so none that was erased.

    `answer` stands in where the transcript lags behind the client's event.
    """
    wanted = Filter(view=ctx.view("everywhere"), conversation=stored_as)
    recent = ctx.store.memories.find(wanted, order="newest", limit=_RECENT_MESSAGES)
    requests = (one.content for one in recent if one.speaker == "user" and has_subject(one.content))
    kept = ctx.store.checkpoints.of(ctx.owner, identity.worktree(ctx))
    earlier = (one.task for one in kept if one.conversation == conversation)
    if not (task := next(requests, None) or next(earlier, None)):
        return
    if not answer and recent and recent[0].speaker == "assistant":
        answer = recent[0].content
    checkpoints.save(
        ctx,
        _brief(task, _TASK_CHARS),
        context=answer and f"the agent last said: {_brief(answer, _ANSWER_CHARS)}",
        author="model",
        conversation=conversation,
    )


def _brief(text: str, length: int) -> str:
    return shorten(" ".join(text[: 8 * length].split()), length)
