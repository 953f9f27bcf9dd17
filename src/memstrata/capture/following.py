"""Keeping up with live conversations.

What is to be captured is first noted in the backlog, so if this call fails, a later one from any
conversation catches up.
"""

import math
import os
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from memstrata.capture import backlog
from memstrata.capture.backlog import Said
from memstrata.capture.switch import is_capturing, observe
from memstrata.core import places
from memstrata.core.context import Context
from memstrata.core.formats.noise import spoken
from memstrata.domain.errors import ForbiddenError, UsageError
from memstrata.domain.memory import digest
from memstrata.domain.times import iso
from memstrata.text.redaction import redact

_IDLE_SECONDS = 24 * 3600
"""A transcript that is read to its end and this old is no longer watched."""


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
    places.note_worktree(ctx.folders, ctx.place)
    job, own = backlog.Job(conversation, str(ctx.workspace)), None
    said = [words._replace(text=redact(spoken(words.text))) for words in said]
    capturing = observe(ctx)
    if transcript:
        path = str(Path(transcript).expanduser().absolute())
        job = job._replace(transcript=path, ended=ended)
        if capturing:
            own = backlog.note(ctx, digest(path), job)
        else:
            backlog.pass_over(ctx, job)
    elif said and capturing:
        # Named by time, so that words wait in the order in which they were said.
        job = job._replace(said=said, time=iso(ctx.now()))
        own = backlog.note(ctx, f"{time.time_ns()}-{os.getpid()}", job)
    # The others go first, so that the newest checkpoint is this conversation's.
    catch_up(ctx, seconds / 2, but=own)
    if own and not (job.said and _has_earlier_words(ctx, own, conversation)):
        answer = next((words.text for words in said if words.role == "assistant"), None)
        _do(ctx, own, job, start + seconds - time.monotonic(), answer)


def _has_earlier_words(ctx: Context, own: Path, conversation: str) -> bool:
    """After a long outage they may not all be stored yet, and these must not overtake them."""
    earlier = (backlog.read(path) for path in backlog.waiting(ctx) if path < own)
    return any(job and job.said and job.conversation == conversation for job in earlier)


def catch_up(ctx: Context, seconds: float = math.inf, *, but: Path | None = None) -> None:
    """Capture what is waiting in the backlog, as far as the time allows."""
    deadline = time.monotonic() + seconds
    for path in backlog.waiting(ctx):
        if path != but and (left := deadline - time.monotonic()) > 0:
            _resume(ctx, path, left)


def _resume(ctx: Context, path: Path, seconds: float) -> None:
    job = backlog.read(path)
    if job and (job.said or backlog.size(job) != job.read):
        ctx = replace(ctx, workspace=Path(job.folder))
        try:
            if is_capturing(ctx):
                _do(ctx, path, job, seconds)
                return
            backlog.pass_over(ctx, job)
        except ForbiddenError:
            # The words wait for a key that may write.
            raise
        except UsageError as error:
            ctx.warn(f"Conversation {job.conversation} cannot be captured: {error}")
        path.unlink(missing_ok=True)
        return
    with suppress(FileNotFoundError):
        if time.time() - path.stat().st_mtime > _IDLE_SECONDS:
            path.unlink()


def _do(
    ctx: Context, path: Path, job: backlog.Job, seconds: float, answer: str | None = None
) -> None:
    size = backlog.size(job)
    if job.transcript and size < 0:
        # It comes with the first prompt, or never, if the client was told to keep none.
        if job.ended:
            path.unlink(missing_ok=True)
        return
    # Imported here, since at the start of a conversation there is mostly nothing to read.
    from memstrata.capture.capture import capture_transcript
    from memstrata.capture.storing import keep_said, save_checkpoint

    if job.transcript is None:
        keep_said(ctx, job.conversation, [Said(*fields) for fields in job.said], job.time)
        path.unlink(missing_ok=True)
        return
    skip = backlog.passed_over(ctx, job.transcript)
    capture = capture_transcript(ctx, job.transcript, seconds=max(seconds, 0.05), skip=skip)
    if capture.added:
        save_checkpoint(ctx, job.conversation, capture.conversation, answer)
    # Watched even after its end: a client may write its last lines after its last hook.
    if capture.finished:
        backlog.save(ctx, path, job._replace(read=size))
