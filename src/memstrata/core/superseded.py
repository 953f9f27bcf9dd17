"""Whether a later memory has replaced an earlier one. Every reader asks here.

Only what is sure is decided here. Where a later statement may or may not replace an earlier one,
recall gives both with their dates.
"""

from typing import Protocol

from memstrata.core.context import Context
from memstrata.domain import strength
from memstrata.domain.kinds import RECORD_KINDS
from memstrata.domain.memory import LEARNED, Memory, digest
from memstrata.domain.view import Filter
from memstrata.store import statements


class Keyed(Protocol):
    @property
    def project(self) -> str | None: ...
    @property
    def key(self) -> str | None: ...
    @property
    def trusted(self) -> bool: ...


def supersede(
    ctx: Context, old: Memory, new: Memory, operation: str = "memory.superseded"
) -> Memory:
    """Archive `old`, naming `new` as what replaced it, inside the caller's write."""
    # Imported here, since the hook on every prompt only reads.
    from memstrata.core import writing

    details = {**old.details, "superseded_by": new.id}
    logged: dict[str, object] = {"superseded_by": new.id}
    return writing.revise(ctx, old, operation, logged=logged, state="archived", details=details)


def is_near(ctx: Context, memory: Keyed) -> bool:
    """Whether it is a project's and not global or, for an end user, their own and not shared."""
    return bool(memory.project) != bool(ctx.end_user)


def overrides(ctx: Context, near: Keyed, other: Keyed) -> bool:
    """The nearer of two with one key hides the other, but a model's word never hides the user's."""
    if other.key is None or near.key != other.key:
        return False
    return is_near(ctx, near) and not is_near(ctx, other) and near.trusted >= other.trusted


def was_dismissed(ctx: Context, record: Memory) -> bool:
    """Whether somebody archived it on purpose, and it did not just fade or get replaced."""
    if record.state != "archived" or record.superseded_by:
        return False
    curve = strength.curve_of(strength.vitals_of(record), ctx.decay(record.project))
    return curve.at(record.updated_at.timestamp()) >= strength.WEAK


def is_withdrawn(ctx: Context, memory: Memory, passage: str) -> bool:
    """Whether it is a raw entry, and a record of the passage's words was put away since."""
    if memory.kind != "raw":
        return False
    made = [
        statement.record_id
        for statement in statements.in_message(ctx.store.db, memory.id)
        if statement.record_id and memory.content[statement.start : statement.stop] in passage
    ]
    if any(was_dismissed(ctx, memory) for memory in ctx.store.memories.by_id(made).values()):
        return True
    same = Filter(
        view=ctx.view(), kinds=RECORD_KINDS, states=("archived",), digest=digest(memory.content)
    )
    return any(
        record.updated_at >= memory.occurred_at and record.trusted >= memory.trusted
        for record in ctx.store.memories.find(same)
        if record.source != LEARNED or record.superseded_by
    )


def replacements(ctx: Context, memory: Memory, passage: str) -> list[Memory]:
    """What now stands in place of the records that were drawn from this passage of a message."""
    view, found = ctx.view(), []
    for record in ctx.store.memories.derived_from(memory.id) if memory.processed else ():
        newer: Memory | None = record if record.content in passage else None
        followed = set()
        while newer and newer.superseded_by and newer.id not in followed:
            followed.add(newer.id)
            newer = ctx.store.memories.get(newer.superseded_by)
        if newer and followed and newer.state == "active" and view.sees(newer):
            found.append(newer)
    return found
