"""Reading memories as they are: one, a list, or one's earlier revisions."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from memstrata.core import team_rules
from memstrata.core.context import Context
from memstrata.core.lookup import resolve
from memstrata.core.remote.calls import served
from memstrata.domain import limits, metadata, validation
from memstrata.domain.errors import UsageError
from memstrata.domain.kinds import kind_name
from memstrata.domain.memory import Memory
from memstrata.domain.names import conversation_name
from memstrata.domain.times import When, parse_time
from memstrata.domain.view import Bookmark, Filter, checked_bookmark
from memstrata.store import conversations


@served("show", "read")
def show(ctx: Context, memory_id: str, *, scope: str | None = None) -> Memory:
    """One memory, which must be in `scope` if that is given. Looking does not count as access."""
    return resolve(ctx, memory_id, scope=scope or "everywhere")


@served("around", "read")
def around(ctx: Context, memory_id: str, before: int = 2, after: int = 2) -> list[Memory]:
    """A message with those just before and after it, in the order in which they were said.

    A memory that is in no conversation comes alone. Looking does not count as access.
    """
    validation.count(before, "before", low=0, high=limits.LIST_ITEMS)
    validation.count(after, "after", low=0, high=limits.LIST_ITEMS)
    with ctx.store.snapshot():
        memory, db = resolve(ctx, memory_id), ctx.store.db
        if memory.conversation is None or memory.position is None:
            return [memory]
        earlier = conversations.before(db, memory, before)
        later = conversations.from_position(db, memory, memory.position + 1, after)
    return [*map(ctx.with_strength, (*earlier, memory, *later))]


@served("history", "read")
def history(ctx: Context, memory_id: str) -> list[Memory]:
    """Every revision of a memory, oldest first."""
    with ctx.store.snapshot():
        memory = resolve(ctx, memory_id)
        earlier = ctx.store.revisions.of(memory.id)
    named = (replace(old, id_length=memory.id_length) for old in earlier)
    return [*map(ctx.with_strength, named), memory]


@served("list", "read")
def list_memories(
    ctx: Context,
    kind: str | Iterable[str] = (),
    *,
    scope: str | None = None,
    state: str | Iterable[str] = "active",
    tags: Iterable[str] = (),
    since: When | None = None,
    until: When | None = None,
    where: Mapping[str, Any] | None = None,
    conversation: str | None = None,
    processed: bool | None = None,
    limit: int | None = 50,
    offset: int = 0,
    after: Bookmark | None = None,
) -> list[Memory]:
    """Memories of any kind, newest first."""
    if processed not in (None, True, False):
        raise UsageError(f"`processed` must be True or False, not {processed!r:.60}")
    states: list[Any] = [
        validation.choice(name, "state", ("active", "archived"))
        for name in validation.several(state, "state")
    ]
    wanted = Filter(
        view=team_rules.current_view(ctx, scope),
        kinds=tuple(map(kind_name, validation.several(kind, "kind"))),
        states=tuple(states) or ("active",),
        tags=tuple(validation.label(tag, "a tag") for tag in validation.several(tags, "tags")),
        since=parse_time(since, now=ctx.now()) if since else None,
        until=parse_time(until, now=ctx.now(), end_of_day=True) if until else None,
        processed=processed,
        after=checked_bookmark(after),
    )
    found = ctx.store.memories.find(
        narrowed(wanted, where, conversation),
        order="newest",
        limit=None if limit is None else validation.count(limit, "the limit"),
        offset=validation.count(offset, "the offset", low=0),
    )
    return [ctx.with_strength(memory) for memory in found]


def narrowed(wanted: Filter, where: Mapping[str, Any] | None, conversation: str | None) -> Filter:
    """`wanted`, for only the memories with this metadata and in this conversation."""
    name = None if conversation is None else conversation_name(conversation)
    return replace(wanted, labels=metadata.conditions(where), conversation=name)


def list_raw(
    ctx: Context, *, unprocessed: bool = False, limit: int | None = 50, scope: str | None = None
) -> list[Memory]:
    """Raw entries, newest first; with `unprocessed`, those that nothing was learned from yet."""
    processed = False if unprocessed else None
    return list_memories(ctx, "raw", scope=scope, processed=processed, limit=limit)
