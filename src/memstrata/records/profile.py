"""Listing and updating values, goals, drives and relationships."""

from collections.abc import Iterable

from memstrata.core import writing
from memstrata.core.context import Context
from memstrata.core.lookup import resolve_active
from memstrata.core.reading import list_memories
from memstrata.domain import strength
from memstrata.domain.completion import key_for
from memstrata.domain.errors import NotFoundError, UsageError
from memstrata.domain.kinds import GOAL_PRIORITIES
from memstrata.domain.memory import Memory
from memstrata.domain.quoting import one_line
from memstrata.domain.view import Filter
from memstrata.records.entries import reported


def values(ctx: Context, scope: str | None = None) -> list[Memory]:
    """Values, the highest priority first."""
    found = list_memories(ctx, "value", scope=scope, limit=None)
    return sorted(found, key=lambda value: -value.details.get("priority", 50))


def goals(ctx: Context, *, all: bool = False, scope: str | None = None) -> list[Memory]:
    """Open goals, the highest priority first; with `all`, completed ones follow."""
    found = list_memories(ctx, "goal", scope=scope, limit=None)
    found.sort(key=lambda goal: -GOAL_PRIORITIES.index(goal.details.get("priority", "medium")))
    done = [goal for goal in found if goal.details.get("status") == "completed"]
    return [goal for goal in found if goal.details.get("status") != "completed"] + done * all


def drives(ctx: Context, scope: str | None = None) -> list[Memory]:
    """Drives, the most intense first."""
    found = list_memories(ctx, "drive", scope=scope, limit=None)
    return sorted(found, key=lambda drive: -drive.details.get("intensity", 0))


def relationships(ctx: Context, scope: str | None = None) -> list[Memory]:
    """Relationships, by name."""
    found = list_memories(ctx, "relationship", scope=scope, limit=None)
    return sorted(found, key=lambda relationship: relationship.content.casefold())


def update_goal(
    ctx: Context,
    goal_id: str,
    *,
    title: str | None = None,
    description: str | None = None,
    priority: str | None = None,
    status: str | None = None,
) -> Memory:
    """Change a goal. `status` is active, paused or completed; only an active goal never fades."""
    with ctx.store.write():
        goal = resolve_active(ctx, goal_id, kinds=("goal",))
        return _update(ctx, goal, title, description=description, priority=priority, status=status)


def complete_goal(ctx: Context, goal_id: str) -> Memory:
    """Mark a goal completed. It is no longer loaded, can still be found, and starts to fade."""
    return update_goal(ctx, goal_id, status="completed")


def update_drive(
    ctx: Context, type: str, *, intensity: float | None = None, focus: Iterable[str] = ()
) -> Memory:
    """Change the drive of this type, or with this id."""
    with ctx.store.write():
        drive = _named(ctx, "drive", type)
        return _update(ctx, drive, None, intensity=intensity, focus=focus or None)


def update_relationship(
    ctx: Context,
    name: str,
    *,
    type: str | None = None,
    notes: str | None = None,
    sentiment: float | None = None,
) -> Memory:
    """Change the relationship of this name, or with this id."""
    with ctx.store.write():
        relationship = _named(ctx, "relationship", name)
        return _update(ctx, relationship, None, type=type, notes=notes, sentiment=sentiment)


def _named(ctx: Context, kind: str, name: str) -> Memory:
    found = ctx.store.memories.find(Filter(view=ctx.view(), kinds=(kind,), key=key_for(kind, name)))
    if found:
        return min(found, key=lambda memory: memory.project is None)
    try:
        return resolve_active(ctx, name, kinds=(kind,))
    except NotFoundError:
        raise NotFoundError(f"no {kind} has the name or id {one_line(name)!r}") from None


def _update(ctx: Context, memory: Memory, content: str | None, **details: object) -> Memory:
    given = {name: value for name, value in details.items() if value is not None}
    if content is None and not given:
        raise UsageError(f"say what to change: {', '.join(details)}")
    written = writing.change(
        ctx,
        memory,
        f"{memory.kind}.updated",
        content=memory.content if content is None else content,
        details={**memory.details, **given},
    )
    if written.outcome != "revised":
        return reported(ctx, written)
    # A goal that stops being active starts to fade now, not from the day it was set.
    renewed = strength.renewed(written.memory, ctx.now(), ctx.decay(memory.project))
    ctx.store.memories.save_traces([renewed])
    return ctx.with_strength(renewed)
