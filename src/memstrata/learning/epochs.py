"""Epochs, their summaries, and the narrative that runs through them."""

from memstrata.core.context import Context
from memstrata.core.identity import project_for_write
from memstrata.domain import validation
from memstrata.domain.epoch import Epoch
from memstrata.domain.errors import ConflictError, NotFoundError, UsageError
from memstrata.domain.memory import Draft, Memory
from memstrata.learning import epoch_summaries
from memstrata.learning.timeline import Timeline
from memstrata.records.entries import reported
from memstrata.settings import DEFAULT_STACK


def timeline(ctx: Context, scope: str | None) -> Timeline:
    """The timeline of the scope that a write would go to, without registering a project."""
    default = "project" if ctx.stack == DEFAULT_STACK and ctx.place.keys else "global"
    if validation.choice(scope or default, "scope", ("project", "global")) == "global":
        return Timeline(ctx, None)
    # No project has the empty id, so a folder that is not registered has an empty timeline.
    return Timeline(ctx, ctx.project() or "")


def list_epochs(ctx: Context, scope: str | None = None) -> list[Epoch]:
    """Your epochs, oldest first; the last is still open if it has no `ended_at`."""
    line = timeline(ctx, scope)
    return [*line.closed(), *filter(None, [line.current()])]


def epoch_memories(
    ctx: Context, number: int | None = None, scope: str | None = None
) -> list[Memory]:
    """The records, experience and identity from one epoch, by default the latest."""
    epochs = list_epochs(ctx, scope)
    if number is not None and validation.count(number, "the epoch") > len(epochs):
        raise NotFoundError(f"there is no epoch {number}; see `memstrata epoch list`")
    chosen = epochs[-1:] if number is None else epochs[number - 1 : number]
    line = timeline(ctx, scope)
    return [ctx.with_strength(memory) for epoch in chosen for memory in line.memories(epoch)]


def close_epoch(ctx: Context, summary: str | None = None, scope: str | None = None) -> Epoch:
    """End the open epoch now, with its `summary` if you have one. The next memory opens another."""
    line = timeline(ctx, scope)
    if line.current():
        with ctx.store.write():
            if closed := line.close():
                if summary is not None:
                    line.summarise(closed, Draft(content=summary))
                return line.numbered(closed.number)
    raise ConflictError("no epoch is open here: the next memory that you write will open one")


def write_summary(
    ctx: Context, text: str | None = None, epoch: int | None = None, scope: str | None = None
) -> Memory:
    """Set the summary of a closed epoch, by default the last. With no text the model writes it."""
    line = timeline(ctx, scope)
    closed = line.numbered(epoch)
    if text is not None:
        return reported(ctx, line.summarise(closed, Draft(content=text)))
    return reported(ctx, epoch_summaries.summarise(line, closed))


def summaries(ctx: Context, scope: str | None = None) -> list[Memory]:
    """The summaries of your epochs, oldest first."""
    return timeline(ctx, scope).summaries()


def summary(ctx: Context, epoch: int | None = None, scope: str | None = None) -> Memory:
    """The summary of a closed epoch, by default the last."""
    line = timeline(ctx, scope)
    closed = line.numbered(epoch)
    for memory in line.summaries():
        if memory.id == closed.summary_id:
            return memory
    raise NotFoundError(f"epoch {closed.number} has no summary; run `memstrata summary write`")


def write_narrative(ctx: Context, text: str | None = None, scope: str | None = None) -> Memory:
    """Set the story so far. With no text the model writes it from the summaries."""
    if text is not None:
        draft = validation.checked(Draft(content=text))
        with ctx.store.write():
            return reported(ctx, Timeline(ctx, project_for_write(ctx, scope)).narrate(draft))
    line = timeline(ctx, scope)
    if not line.summaries():
        raise UsageError("there are no epoch summaries to write it from; give the text yourself")
    return reported(ctx, epoch_summaries.narrate(line))


def narrative(ctx: Context, scope: str | None = None) -> Memory | None:
    """The story so far, if one has been written."""
    return timeline(ctx, scope).narrative()
