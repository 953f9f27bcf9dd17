"""Erasing memories for good. Forgetting blanks the rows; purging then rewrites the files."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial

from memstrata.core import team_rules
from memstrata.core.context import Context
from memstrata.core.keeping import leaving_with
from memstrata.domain import limits, markers, matching, validation
from memstrata.domain.errors import StoreError, UsageError
from memstrata.domain.memory import Memory
from memstrata.domain.view import Filter
from memstrata.recall import injection
from memstrata.records import erase_copies
from memstrata.records.related import related, resolved, versions_of, with_details_of
from memstrata.store import notes_state
from memstrata.store.database import IMPORT, Turn
from memstrata.store.markers import UNPURGED
from memstrata.store.shelves import is_shared

_LOGS = ("hooks.log", "hooks.log.1")
"""They are not meant to hold memory text, but an error's message may quote some."""
_SHORTEST_TEXT = 4
"""Characters. Fewer would be found inside a great many words."""


@dataclass(frozen=True)
class Containing:
    """What holds a text. It is false if nothing does."""

    memories: list[Memory]
    checkpoints: int
    suggestions: int
    reasons: int
    """In the audit trail."""
    same_detail: list[Memory] = field(default_factory=list)
    """Memories that write the text's phone number, address or code in another way. They stay."""

    def __bool__(self) -> bool:
        return bool(self.memories or self.checkpoints or self.suggestions or self.reasons)


def forget(
    ctx: Context,
    ids: str | Iterable[str],
    *,
    with_related: bool = False,
    scope: str | None = None,
) -> list[Memory]:
    """Erase memories by id, all or none, and return their markers."""
    ctx.require_user("erase a memory")
    if not with_related:
        return forget_listed(ctx, resolved(ctx, ids, scope))
    found = related(ctx, ids, scope=scope)
    return forget_listed(ctx, found.memories + found.others, found.memories)


def forget_listed(
    ctx: Context, memories: Sequence[Memory], quoted: Sequence[Memory] = ()
) -> list[Memory]:
    """Erase `memories`, and cut the text of those `quoted` from what else the caller wrote."""
    with ctx.store.write(turn=turn_for(memories)):
        if quoted:
            cut = matching.Phrases(versions_of(ctx, quoted)).cut
            erase_copies.remove(ctx, erase_copies.holding(ctx, cut), cut)
        return erase_all(ctx, _current(ctx, memories))


def literal_of(text: str) -> str:
    """`text` as it is looked for."""
    literal = matching.fold(validation.storable(text, "the text", limits.QUERY_BYTES))
    if len(literal) < _SHORTEST_TEXT:
        raise UsageError(f"the text is too short; give at least {_SHORTEST_TEXT} characters")
    return literal


def containing(ctx: Context, literal: str) -> Containing:
    def holds(memory: Memory) -> bool:
        versions = versions_of(ctx, [memory])
        return any(literal in matching.fold(matching.all_words(version)) for version in versions)

    stored = Filter(view=ctx.view("everywhere"), states=("active", "archived"))
    with ctx.store.snapshot():
        found = {
            memory.id: ctx.with_strength(memory)
            for memory in ctx.store.memories.each(stored)
            if holds(memory)
        }
        found |= {memory.id: memory for memory in leaving_with(ctx, list(found.values()))}
        counts = erase_copies.holding(
            ctx, partial(matching.without_literal, literal=literal)
        ).counts()
        alike = [memory for memory in with_details_of(ctx, literal) if memory.id not in found]
    return Containing(list(found.values()), **counts, same_detail=alike)


def forget_containing(ctx: Context, literal: str) -> Containing:
    """The search comes before the write, so that nobody waits for it."""
    found = containing(ctx, literal)
    for rule in team_rules.in_force(ctx):
        if literal in matching.fold(rule.content):
            ctx.warn(f"The repository's file {rule.file} holds the text too; take it out there.")
    cut = partial(matching.without_literal, literal=literal)
    with ctx.store.write(turn=turn_for(found.memories)):
        holders = erase_copies.holding(ctx, cut)
        erase_copies.remove(ctx, holders, cut)
        erased = erase_all(ctx, _current(ctx, found.memories), secret=literal)
        ctx.audit("text.erased", count=len(erased))
    return Containing(erased, **holders.counts(), same_detail=found.same_detail)


def erase(ctx: Context, memory: Memory) -> Memory:
    """Turn a memory that was read inside the caller's write into a marker with no text."""
    return erase_all(ctx, [memory])[0]


def erase_all(
    ctx: Context,
    memories: Sequence[Memory],
    secret: str | None = None,
    operation: str = "memory.erased",
) -> list[Memory]:
    """Erase many memories, and the caller's checkpoints, suggestions and reasons made from them.

    No hash of a name that holds `secret` will leave the store.
    """
    ctx.require_user("erase a memory")
    for memory in memories:
        ctx.require_own(memory)
    memories = [*memories, *leaving_with(ctx, memories)]
    if turn_for(memories) == "stack":
        ctx.store.db.hold(IMPORT)
    erase_copies.remove(ctx, erase_copies.made_from(ctx, memories))
    notes = {
        memory.ref
        for memory in versions_of(ctx, memories)
        if memory.ref and not memory.conversation
    }
    erased = [
        memory if memory.state == "erased" else _blank(ctx, memory, secret, operation)
        for memory in memories
    ]
    injection.forget_wordings(ctx, {memory.id for memory in memories})
    if notes:
        notes_state.prune(ctx.store.db.connection, notes)
    return erased


def unpurged(ctx: Context, scope: str | None = None) -> int:
    """How many forgotten memories that the caller could see may still have bytes on disk."""
    waiting = ctx.store.memories.by_id(ctx.store.state.all(UNPURGED)).values()
    return sum(map(ctx.view(scope or "everywhere").sees, waiting))


def purge(ctx: Context, scope: str | None = None) -> int:
    """Rewrite the stack's files without what was forgotten, and count those memories in `scope`.

    All scopes share the files, so every purge cleans them all. If it cannot finish, as when
    another process is in the middle of a read, it raises `StoreError`.
    """
    ctx.require_user("purge")
    count = unpurged(ctx, scope)
    if not ctx.store.db.exists():
        return count
    waiting = ctx.store.state.all(UNPURGED)
    try:
        ctx.store.index.compact()
        ctx.store.db.scrub()
        for log in _LOGS:
            (ctx.folders.data / log).unlink(missing_ok=True)
    except (StoreError, OSError) as error:
        raise StoreError(
            f"the purge could not finish, so forgotten text may still be on disk: {error}."
            " Run `memstrata memory purge` again"
        ) from error
    with ctx.store.write():
        for memory_id in waiting:
            ctx.store.state.delete(UNPURGED, memory_id)
        ctx.audit("memory.purged", count=count)
    if ctx.store.state.get("sync", "link"):
        ctx.warn("The sync folder holds the text until each of your machines has synced.")
    if ctx.database_url:
        ctx.warn("The server's write-ahead log, replicas and backups may still hold the text.")
    return count


def turn_for(memories: Sequence[Memory]) -> Turn:
    """Another owner's import may be bringing earlier versions of a shared memory."""
    return "stack" if any(map(is_shared, memories)) else "common"


def _current(ctx: Context, memories: Sequence[Memory]) -> list[Memory]:
    """Read again, inside the write, the memories that were found before it."""
    stored = ctx.store.memories.by_id(memory.id for memory in memories)
    return [stored[memory.id] for memory in memories]


def _blank(ctx: Context, memory: Memory, secret: str | None, operation: str) -> Memory:
    versions, marker = versions_of(ctx, [memory]), markers.marker_of(memory, ctx.owner, ctx.now())
    named = markers.named_origins(versions, secret)
    ctx.store.markers.add(memory.id, markers.fingerprints(versions), named)
    ctx.store.revisions.drop(memory.id)
    ctx.store.memories.update(memory, marker)
    ctx.store.state.set(UNPURGED, memory.id, True, ctx.now())
    ctx.audit(operation, memory.id, kind=memory.kind, revision=marker.revision)
    return marker
