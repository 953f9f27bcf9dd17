"""Keeping up with live conversations: their new words, and a checkpoint of where each stands.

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
from typing import NamedTuple

from memstrata.capture import backlog
from memstrata.capture.capture import capture_transcript
from memstrata.capture.intake import Intake
from memstrata.capture.readers.entry import turn
from memstrata.capture.switch import is_capturing, observe
from memstrata.core import checkpoints, identity, places
from memstrata.core.context import Context
from memstrata.core.formats.noise import spoken
from memstrata.core.remote.calls import served
from memstrata.domain import limits, validation
from memstrata.domain.errors import ForbiddenError, UsageError
from memstrata.domain.memory import Memory, digest
from memstrata.domain.quoting import shorten
from memstrata.domain.times import iso
from memstrata.domain.view import Filter
from memstrata.domain.work import work_before
from memstrata.text.redaction import redact
from memstrata.text.small_talk import has_subject

_IDLE_SECONDS = 24 * 3600
"""A transcript that is read to its end and this old is no longer watched."""
_FAREWELL_CHARS = 60
_RECENT_MESSAGES = 60
_TASK_CHARS = 400
_ANSWER_CHARS = 700


class Said(NamedTuple):
    role: str
    text: str
    turn: str = ""
    """The client's id for the turn, which tells the same words said twice from one event."""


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
    said = [one._replace(text=redact(spoken(one.text))) for one in said]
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
        answer = next((one.text for one in said if one.role == "assistant"), None)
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
    if job.transcript is None:
        _keep_said(ctx, job.conversation, [Said(*one) for one in job.said], job.time)
        path.unlink(missing_ok=True)
        return
    if (size := backlog.size(job)) < 0:
        # It comes with the first prompt, or never, if the client was told to keep none.
        if job.ended:
            path.unlink(missing_ok=True)
        return
    skip = backlog.passed_over(ctx, job.transcript)
    capture = capture_transcript(ctx, job.transcript, seconds=max(seconds, 0.05), skip=skip)
    if capture.added:
        save_checkpoint(ctx, job.conversation, capture.conversation, answer)
    # Watched even after its end: a client may write its last lines after its last hook.
    if capture.finished:
        backlog.save(ctx, path, job._replace(read=size))


@served("capture.said", "write")
def _keep_said(ctx: Context, conversation: str, said: list[Said], when: str | None) -> None:
    intake = Intake(ctx, "capture")
    entries = [
        turn(
            text,
            role,
            conversation=conversation,
            ref=digest(f"{role} {turn_id} {text}"),
            time=when,
            folder=str(ctx.workspace),
        )
        for role, text, turn_id in said
        if turn_id or not _holds(ctx, conversation, text)
    ]
    list(intake.take(entries))
    if intake.counts["added"]:
        save_checkpoint(ctx, conversation, conversation)


def _holds(ctx: Context, conversation: str, text: str) -> bool:
    view, words = ctx.view("everywhere"), digest(text.strip())
    wanted = Filter(view=view, states=(), conversation=conversation, digest=words)
    return bool(ctx.store.memories.count(wanted))


@served("capture.checkpoint", "write")
def save_checkpoint(
    ctx: Context, conversation: str, stored_as: str, answer: str | None = None
) -> None:
    """The last request and what came of it, from the stored messages, so none that was erased.

    `answer` stands in where the transcript lags behind the client's event.
    """
    name = validation.storable(stored_as, "the conversation", limits.LABEL_BYTES)
    wanted = Filter(view=ctx.view("everywhere"), kinds=("raw",), conversation=name)
    recent = ctx.store.memories.find(wanted, order="newest", limit=_RECENT_MESSAGES)
    stored, recent = len(recent), _without_farewell(recent)
    requests = (one.content for one in recent if one.speaker == "user" and has_subject(one.content))
    kept = ctx.store.checkpoints.of(ctx.owner, identity.worktree(ctx))
    earlier = (one.task for one in kept if one.conversation == conversation)
    if not (task := next(requests, None) or next(earlier, None)):
        return
    if recent and recent[0].speaker == "assistant" and (not answer or len(recent) < stored):
        answer = recent[0].content
    checkpoints.save(
        ctx,
        _brief(task, _TASK_CHARS),
        context=answer and f"the agent last said: {_brief(answer, _ANSWER_CHARS)}",
        author="model",
        conversation=conversation,
    )


def _without_farewell(recent: list[Memory]) -> list[Memory]:
    """Newest first. A last exchange of a few words says less than the work before it."""
    if not any(map(work_before, recent[2:])) or recent[0].speaker != "assistant":
        return recent
    says_little = all(len(one.content) <= _FAREWELL_CHARS for one in recent[:2])
    return recent[2:] if says_little and not work_before(recent[0]) else recent


def _brief(text: str, length: int) -> str:
    return shorten(" ".join(text[: 8 * length].split()), length)
