"""Turning a checked draft into a memory."""

from dataclasses import fields

from memstrata.core.context import Context
from memstrata.domain import strength
from memstrata.domain.memory import Draft, Memory, new_id
from memstrata.domain.times import in_utc

_DRAFT_FIELDS = tuple(field.name for field in fields(Draft))


def new_memory(ctx: Context, draft: Draft, project: str | None) -> Memory:
    """A checked draft with an identity, ready for `insert`."""
    now = ctx.now()
    values = {name: getattr(draft, name) for name in _DRAFT_FIELDS}
    values["occurred_at"] = in_utc(draft.occurred_at or now)
    return Memory(
        **values,
        id=new_id(),
        version=new_id(),
        project=project,
        owner=ctx.owner,
        created_at=now,
        updated_at=now,
        trace=strength.first_trace(draft.kind, draft.importance, now),
    )
