"""Erasing memories for good. Forgetting blanks the rows; purging then rewrites the files."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

from memstrata.core import provenance
from memstrata.core.context import Context
from memstrata.core.lookup import resolve
from memstrata.domain import limits, matching, validation
from memstrata.domain.errors import MemstrataError, StoreError, UsageError
from memstrata.domain.memory import Memory, digest, new_id
from memstrata.domain.view import Filter, View
from memstrata.records import echoes
from memstrata.store import texts

_UNPURGED = "unpurged"
_LOGS = ("hooks.log", "hooks.log.1")
"""They are not meant to hold memory text, but an error's message may quote some."""
_SHORTEST_TEXT = 4
"""Characters. Fewer would be found inside a great many words."""


@dataclass(frozen=True)
class Related:
    """The other memories that may say what the `memories` say. Each is in one list only."""

    memories: list[Memory]
    copies: list[Memory]
    """Messages and other memories that hold the text, now or in an earlier revision."""
    derived: list[Memory]
    sources: list[Memory]

    @property
    def others(self) -> list[Memory]:
        return [*self.copies, *self.derived, *self.sources]

    def to_dict(self) -> dict[str, Any]:
        return {name: [one.to_dict() for one in found] for name, found in vars(self).items()}


@dataclass(frozen=True)
class Containing:
    """What holds a text. It is false if nothing does."""

    memories: list[Memory]
    checkpoints: int
    suggestions: int
    reasons: int
    """In the audit trail."""

    def __bool__(self) -> bool:
        return bool(self.memories or self.checkpoints or self.suggestions or self.reasons)


def related(ctx: Context, ids: str | Iterable[str], *, scope: str | None = None) -> Related:
    """What to consider forgetting with these memories: copies, derived memories and sources."""
    view = ctx.view("everywhere")
    memories = _resolved(ctx, ids, scope)
    seen = {memory.id for memory in memories}

    def visible(found: Iterable[str]) -> list[Memory]:
        stored = ctx.store.memories.by_id(found).values()
        kept = (one for one in stored if one.state != "erased" and view.sees(one))
        return sorted(map(ctx.with_strength, kept), key=lambda one: (one.occurred_at, one.id))

    with ctx.store.snapshot():
        copies = visible(_holders(ctx, memories, view) - seen)
        derived = _reached(memories + copies, lambda one: provenance.derived(ctx, one))
        sources = _reached(memories, lambda one: visible(one.derived_from))
    # A link says more about a memory than a shared text does.
    derived = {name: one for name, one in derived.items() if name not in sources}
    linked = derived.keys() | sources.keys()
    return Related(
        memories,
        [one for one in copies if one.id not in linked],
        [one for one in derived.values() if one.id not in seen],
        [one for one in sources.values() if one.id not in seen],
    )


def forget(
    ctx: Context,
    ids: str | Iterable[str],
    *,
    with_related: bool = False,
    scope: str | None = None,
) -> list[Memory]:
    """Erase memories for good, all or none, and return their markers. `purge` removes the bytes.

    `with_related` erases everything that `related` lists too.
    """
    ctx.require_user("erase a memory")
    with ctx.store.write():
        if not with_related:
            return erase_all(ctx, _resolved(ctx, ids, scope))
        found = related(ctx, ids, scope=scope)
        return erase_all(ctx, found.memories + found.others)


def containing(ctx: Context, text: str) -> Containing:
    """What holds `text`, in any letter case, in every project and in earlier revisions too.

    Words that wait to be captured are stored first, so that they are among the memories.
    """
    ctx.require_user("erase a memory")
    literal = _literal(text)
    _capture_what_waits(ctx)
    with ctx.store.snapshot():
        return _containing(ctx, literal)


def forget_containing(ctx: Context, text: str) -> Containing:
    """Erase the memories and suggestions that `containing` finds, and cut `text` from the rest.

    It returns what it found, with markers for the memories. `purge` removes the bytes.
    """
    ctx.require_user("erase a memory")
    literal = _literal(text)
    _capture_what_waits(ctx)
    with ctx.store.write():
        found = _containing(ctx, literal)
        markers = erase_all(ctx, found.memories)
        echoes.remove_literal(ctx, literal)
        ctx.audit("text.erased", count=len(markers))
    return replace(found, memories=markers)


def erase(ctx: Context, memory: Memory) -> Memory:
    """Turn a memory that was read inside the caller's write into a marker with no text."""
    return erase_all(ctx, [memory])[0]


def erase_all(ctx: Context, memories: Sequence[Memory]) -> list[Memory]:
    """`erase` for many, with one pass over suggestions, checkpoints and the audit trail."""
    ctx.require_user("erase a memory")
    erased, said = [], []
    for memory in memories:
        if memory.state == "erased":
            erased.append(memory)
            continue
        versions = [*ctx.store.revisions.of(memory.id), memory]
        said.append((memory, matching.phrases(versions)))
        erased.append(_blank(ctx, memory, versions))
    echoes.remove(ctx, said)
    return erased


def unpurged(ctx: Context, scope: str | None = None) -> int:
    """How many forgotten memories may still have bytes on disk; by default, in the whole stack."""
    waiting = ctx.store.state.all(_UNPURGED)
    if scope is None:
        return len(waiting)
    return sum(map(ctx.view(scope).sees, ctx.store.memories.by_id(waiting).values()))


def purge(ctx: Context, scope: str | None = None) -> int:
    """Rewrite the stack's files without what was forgotten, and count those memories in `scope`.

    All scopes share the files, so every purge cleans them all. If it cannot finish, as when
    another process is in the middle of a read, it raises `StoreError`.
    """
    ctx.require_user("purge")
    count = unpurged(ctx, scope)
    if not ctx.store.db.exists():
        return count
    waiting = ctx.store.state.all(_UNPURGED)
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
            ctx.store.state.delete(_UNPURGED, memory_id)
        ctx.audit("memory.purged", count=len(waiting))
    if ctx.database_url:
        ctx.warn("The server's write-ahead log, replicas and backups may still hold the text.")
    return count


def _resolved(ctx: Context, ids: str | Iterable[str], scope: str | None) -> list[Memory]:
    given = [ids] if isinstance(ids, str) else list(ids or ())
    if not given:
        raise UsageError("give the id of a memory to forget")
    found = (resolve(ctx, one, scope=scope or "everywhere") for one in given)
    return list({memory.id: memory for memory in found}.values())


def _literal(text: str) -> str:
    literal = matching.fold(validation.storable(text, "the text", limits.QUERY_BYTES))
    if len(literal) < _SHORTEST_TEXT:
        raise UsageError(f"the text is too short; give at least {_SHORTEST_TEXT} characters")
    return literal


def _capture_what_waits(ctx: Context) -> None:
    """Or else the unread end of a transcript would bring the text back at the next hook."""
    from memstrata.capture.following import catch_up

    try:
        catch_up(ctx)
    except MemstrataError as error:
        ctx.warn(f"A conversation still waits to be captured, and may hold the text: {error}")


def _containing(ctx: Context, literal: str) -> Containing:
    def holds(memory: Memory) -> bool:
        earlier = ctx.store.revisions.of(memory.id) if memory.revision > 1 else []
        return any(literal in matching.fold(matching.all_words(one)) for one in (memory, *earlier))

    stored = Filter(view=ctx.view("everywhere"), states=("active", "archived"))
    return Containing(
        [ctx.with_strength(one) for one in ctx.store.memories.each(stored) if holds(one)],
        checkpoints=len(echoes.checkpoints_with(ctx, literal)),
        suggestions=len(echoes.suggestions_with(ctx, literal)),
        reasons=sum(literal in matching.fold(one) for one in texts.reasons(ctx.store.db)),
    )


def _holders(ctx: Context, memories: Sequence[Memory], view: View) -> set[str]:
    earlier = (old for memory in memories for old in ctx.store.revisions.of(memory.id))
    wanted = matching.phrases(chain(earlier, memories))
    stored = Filter(view=view, states=("active", "archived"))
    return {
        text.id
        for text in chain(texts.current(ctx.store.db, stored), texts.earlier(ctx.store.db, stored))
        if matching.repeats(f"{text.content}\n{text.details}\n{text.key or ''}", wanted)
    }


def _reached(start: Sequence[Memory], step: Callable[[Memory], list[Memory]]) -> dict[str, Memory]:
    found: dict[str, Memory] = {}
    waiting = list(start)
    while waiting:
        new = {one.id: one for one in step(waiting.pop()) if one.id not in found}
        found |= new
        waiting += new.values()
    return found


def _blank(ctx: Context, memory: Memory, versions: Sequence[Memory]) -> Memory:
    marker = replace(
        memory,
        state="erased",
        content="",
        key=None,
        tags=(),
        details={},
        speaker=None,
        ref=None,
        # A conversation may be named by its title. That there was one keeps the marker private.
        conversation=memory.conversation and digest(memory.conversation),
        protected=False,
        revision=memory.revision + 1,
        version=new_id(),
        parent=memory.version,
        updated_at=ctx.now(),
        strength=0.0,
    )
    prints = {one for version in versions for one in (digest(version.content), version.origin)}
    ctx.store.markers.add(memory.id, filter(None, prints))
    ctx.store.revisions.drop(memory.id)
    ctx.store.memories.update(memory, marker)
    ctx.store.state.set(_UNPURGED, memory.id, True, ctx.now())
    ctx.audit("memory.erased", memory.id, kind=memory.kind, revision=marker.revision)
    return marker
