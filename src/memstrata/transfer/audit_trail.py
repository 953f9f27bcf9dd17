"""Reading the audit trail."""

from collections.abc import Iterator

from memstrata.core.context import Context
from memstrata.core.lookup import id_prefix
from memstrata.domain import limits, validation
from memstrata.domain.audit import AuditEntry
from memstrata.domain.errors import NotFoundError, UsageError
from memstrata.domain.kinds import kind_name
from memstrata.domain.quoting import one_line
from memstrata.domain.times import When, parse_time
from memstrata.domain.view import Filter


def audit(
    ctx: Context,
    *,
    operation: str | None = None,
    memory_id: str | None = None,
    kind: str | None = None,
    author: str | None = None,
    correlation_id: str | None = None,
    since: When | None = None,
    until: When | None = None,
    all_owners: bool = False,
) -> Iterator[AuditEntry]:
    """The caller's entries in the audit trail, oldest first, that meet every condition given.

    `operation` is a whole name such as `belief.revised`, or a family such as `belief`.
    """
    if all_owners:
        ctx.require_user("read the audit trail of other owners")
    kind = kind and kind_name(kind)
    author = author and validation.choice(author, "author", ("user", "model"))
    now = ctx.now()
    entries = ctx.store.audit.each(
        owner=None if all_owners else ctx.owner,
        operation=operation and _name(operation, "the operation").lower().rstrip(".*"),
        memory_id=None if memory_id is None else _whole_id(ctx, memory_id, all_owners),
        correlation_id=correlation_id and _name(correlation_id, "the correlation id"),
        since=None if since is None else parse_time(since, now=now),
        until=None if until is None else parse_time(until, now=now, end_of_day=True),
    )
    return (
        entry
        for entry in entries
        if kind in (None, entry.details.get("kind")) and author in (None, entry.author)
    )


def _name(given: str, what: str) -> str:
    return validation.storable(given, what, limits.LABEL_BYTES).strip()


def _whole_id(ctx: Context, given: str, all_owners: bool) -> str:
    """An erased memory has a trail too, so this looks in every state."""
    prefix = id_prefix(given)
    wanted = Filter(view=None if all_owners else ctx.view("everywhere"), states=())
    found = ctx.store.memories.with_prefix(prefix, wanted, 2)
    if not found:
        raise NotFoundError(f"no memory has the id {one_line(given)}")
    if len(found) > 1 and found[0].id != prefix:
        raise UsageError(f"the id {one_line(given)} is ambiguous; give more of it")
    return found[0].id
