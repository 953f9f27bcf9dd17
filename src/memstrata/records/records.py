"""Records that people control: listing, every-word search, and changes at a known revision."""

from collections.abc import Iterable
from datetime import datetime
from typing import Unpack

from memstrata.core import access, identity, team_rules, writing
from memstrata.core.context import Context
from memstrata.core.reading import show
from memstrata.core.remote.calls import served
from memstrata.domain import limits, matching, validation
from memstrata.domain.errors import UsageError
from memstrata.domain.kinds import RECORD_KINDS, kind_name
from memstrata.domain.memory import Memory, State
from memstrata.domain.times import to_micros
from memstrata.domain.view import Bookmark, Filter
from memstrata.records import curating, entries
from memstrata.store import texts


@served("records.list", "read")
def list_records(ctx: Context, *, scope: str | None = None, archived: bool = False) -> list[Memory]:
    """The project's records, then global ones; in each, the user's first, then the newest."""
    identity.give_hints(ctx, ctx.project())
    found = ctx.store.memories.find(_records(ctx, scope, archived))
    return [ctx.with_strength(memory) for memory in sorted(found, key=_order)]


@served("records.search", "read")
def search(
    ctx: Context,
    query: str,
    *,
    scope: str | None = None,
    limit: int | None = None,
    archived: bool = False,
    track_access: bool = False,
    after: Bookmark | None = None,
) -> list[Memory]:
    """Records with every word of `query` in their content or key, in any case.

    They are ordered by scope, trust, match, recency and id. With `after`, those that
    followed that one at its time are given, in the order of that time.
    """
    words = _words(query)
    most = None if limit is None else validation.count(limit, "the limit")
    wanted = _records(ctx, scope, archived)
    with ctx.store.snapshot():
        matches = {
            text.id: quality
            for text in texts.current(ctx.store.db, wanted)
            if (quality := matching.match(words, text.content, text.key)) is not None
        }
        found = ctx.store.memories.by_id(matches).values()
    if after:
        marked = sorted((bookmark(ctx, memory, query, after.time), memory) for memory in found)
        best = [memory for mark, memory in marked if mark > after][:most]
    else:
        best = sorted(found, key=lambda memory: _order(memory, matches[memory.id]))[:most]
    if track_access:
        return access.record_access(ctx, best)
    return [ctx.with_strength(memory) for memory in best]


def bookmark(ctx: Context, memory: Memory, query: str, time: datetime) -> Bookmark:
    """Where a record stood in a `search` at `time`, whatever was done to it since."""
    if memory.updated_at > time:
        earlier = reversed(ctx.store.revisions.of(memory.id))
        memory = next((old for old in earlier if old.updated_at <= time), memory)
    match = matching.match(_words(query), memory.content, memory.key) or 0
    return Bookmark(time, _order(memory, match)[:-1], memory.id)


def read(ctx: Context, ids: Iterable[str], *, scope: str | None = None) -> list[Memory]:
    """`show` for several ids, in the order of a search."""
    found = (show(ctx, memory_id, scope=scope) for memory_id in validation.several(ids, "ids"))
    return sorted({memory.id: memory for memory in found}.values(), key=_order)


@served("records.add", "write")
def add(
    ctx: Context,
    text: str,
    kind: str = "fact",
    key: str | None = None,
    **options: Unpack[entries.Options],
) -> Memory:
    """Add a record, to the project unless `scope` is `global`. A taken key is a conflict."""
    options["scope"] = options.get("scope") or "project"
    kind = kind_name(kind, RECORD_KINDS)
    return entries.write(ctx, kind, text, {}, options, key, taken_key="conflict")


@served("records.edit", "write")
def edit(
    ctx: Context, memory_id: str, text: str, *, revision: int, scope: str | None = None
) -> Memory:
    """Change the content. A `revision` that is not the current one is a conflict."""
    # Only checked here: the write redacts it, and says so.
    validation.text(text, "the text")
    return _told(ctx, curating.edit(ctx, memory_id, text, revision=_known(revision), scope=scope))


@served("records.archive", "write")
def archive(ctx: Context, memory_id: str, *, revision: int, scope: str | None = None) -> Memory:
    """Keep a memory out of loading and search until it is restored."""
    return _act(ctx, "archive", memory_id, revision, scope)


@served("records.restore", "write")
def restore(ctx: Context, memory_id: str, *, revision: int, scope: str | None = None) -> Memory:
    """Bring back an archived memory. It is a conflict if another has taken its key."""
    return _act(ctx, "restore", memory_id, revision, scope)


@served("records.confirm", "write")
def confirm(ctx: Context, memory_id: str, *, revision: int, scope: str | None = None) -> Memory:
    """Vouch for a memory, so that it is trusted as the user's own. Its source and author stay."""
    return _act(ctx, "confirm", memory_id, revision, scope)


def _act(
    ctx: Context, action: curating.Action, memory_id: str, revision: int, scope: str | None
) -> Memory:
    return _told(ctx, curating.act(ctx, action, memory_id, revision=_known(revision), scope=scope))


def _known(revision: int) -> int:
    return validation.count(revision, "the revision", low=0)


def _told(ctx: Context, written: writing.Written) -> Memory:
    """Tell the caller only if the outcome is not the revision that they asked for."""
    if written.outcome == "unchanged":
        ctx.notice(f"{written.memory.short_id} is like that already; nothing was changed.")
    return written.memory if written.outcome == "revised" else entries.reported(ctx, written)


def _records(ctx: Context, scope: str | None, archived: bool) -> Filter:
    states: tuple[State, ...] = ("active", "archived") if archived else ("active",)
    return Filter(view=team_rules.current_view(ctx, scope), kinds=RECORD_KINDS, states=states)


def _words(query: str) -> list[str]:
    given = validation.storable(query, "the query", limits.QUERY_BYTES)
    if words := list(dict.fromkeys(matching.fold(given).split())):
        return words
    raise UsageError("the query is empty; give the words to look for")


def _order(memory: Memory, match: int = 0) -> tuple[int, int, int, int, str]:
    recency = to_micros(memory.updated_at)
    return int(memory.scope == "global"), int(not memory.trusted), -match, -recency, memory.id
