"""Storing a live conversation's new words, and a checkpoint of where it stands."""

from memstrata.capture.backlog import Said
from memstrata.capture.intake import Intake
from memstrata.capture.readers.entry import turn
from memstrata.core import checkpoints, identity
from memstrata.core.context import Context
from memstrata.core.remote.calls import served
from memstrata.domain import limits, validation
from memstrata.domain.memory import Memory, digest
from memstrata.domain.quoting import shorten
from memstrata.domain.view import Filter
from memstrata.domain.work import work_before
from memstrata.text.small_talk import has_subject

_FAREWELL_CHARS = 60
_RECENT_MESSAGES = 60
_TASK_CHARS = 400
_ANSWER_CHARS = 700


@served("capture.said", "write")
def keep_said(ctx: Context, conversation: str, said: list[Said], when: str | None) -> None:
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
    requests = (
        memory.content
        for memory in recent
        if memory.speaker == "user" and has_subject(memory.content)
    )
    kept = ctx.store.checkpoints.of(ctx.owner, identity.worktree(ctx))
    earlier = (checkpoint.task for checkpoint in kept if checkpoint.conversation == conversation)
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
    says_little = all(len(memory.content) <= _FAREWELL_CHARS for memory in recent[:2])
    return recent[2:] if says_little and not work_before(recent[0]) else recent


def _brief(text: str, length: int) -> str:
    return shorten(" ".join(text[: 8 * length].split()), length)
