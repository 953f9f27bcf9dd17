"""The one way into the store: validation, scope, keys, repeats, trust, revisions and audit."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from memstrata.core.context import Context
from memstrata.core.drafts import new_memory
from memstrata.core.identity import project_for_write, writes_to_project
from memstrata.core.lookup import changeable, resolve
from memstrata.domain import strength, validation
from memstrata.domain.completion import completed, natural_key
from memstrata.domain.errors import ConflictError, UsageError
from memstrata.domain.kinds import KINDS
from memstrata.domain.memory import Draft, Memory, digest, new_id
from memstrata.domain.quoting import one_line
from memstrata.domain.view import Filter, View

if TYPE_CHECKING:
    from memstrata.domain.suggestion import Suggestion

Outcome = Literal["created", "reinforced", "revised", "unchanged", "suggested"]
TakenKey = Literal["revise", "revise_text", "conflict"]

_DEFAULTS = Draft(content="")


class Written(NamedTuple):
    """What a write came to. When it was `suggested`, `memory` is the target, unchanged."""

    memory: Memory
    outcome: Outcome
    suggestion: "Suggestion | None" = None

    @property
    def remark(self) -> str | None:
        """What to tell a caller who expected a new memory."""
        short, suggestion = self.memory.short_id, self.suggestion
        if suggestion and suggestion.status == "dismissed":
            return f"{short} was not changed: the user has dismissed this change before."
        if suggestion:
            return (
                f"{short} is the user's, so it was not changed. The change waits as suggestion"
                f" {suggestion.short_id}; tell the user, and leave it to them."
            )
        if self.outcome == "revised" and self.memory.state == "active":
            return f"Revised {short}; it is now at revision {self.memory.revision}."
        return f"Already known as {short}; reinforced it." if self.outcome == "reinforced" else None


def add(
    ctx: Context,
    draft: Draft,
    *,
    scope: str | None = None,
    taken_key: TakenKey = "revise",
    operation: str | None = None,
) -> Written:
    """Write a memory as `ctx.author`. A repeat reinforces, and a taken key follows `taken_key`.

    `revise_text` keeps the kind of the memory that holds the key. `derived_from` may hold id
    prefixes; without a `scope`, a derived memory goes where its sources are.
    """
    draft = completed(validation.checked(replace(draft, author=ctx.author)))
    scope = scope and validation.choice(scope, "scope", ("project", "global"))
    sources = [resolve(ctx, source) for source in draft.derived_from]
    if sources:
        draft = replace(draft, derived_from=tuple(dict.fromkeys(source.id for source in sources)))
    shared = sources or writes_to_project(ctx, scope)
    with ctx.store.write(turn="common" if shared else "own"):
        if sources and scope is None and not ctx.end_user:
            project = next((source.project for source in sources if source.project), None)
        else:
            project = project_for_write(ctx, scope)
        held = key_holder(ctx, project, draft.key)
        if held and taken_key == "revise_text":
            draft = replace(draft, kind=held.kind)
        if same := _repeat_of(ctx, draft, project):
            return _reinforce(ctx, same, draft)
        if held is None:
            return Written(insert(ctx, new_memory(ctx, draft, project), operation), "created")
        if taken_key == "conflict":
            raise _key_conflict(held)
        return change(ctx, held, "memory.revised", **_restated(held, draft))


def insert(ctx: Context, memory: Memory, operation: str | None = None, **details: object) -> Memory:
    """Store a memory as it is, with its audit row, inside the caller's write."""
    stored = ctx.store.memories.insert(memory)
    if memory.derived_from:
        ctx.store.memories.mark_processed(memory.derived_from)
    operation = operation or ("raw.ingested" if memory.kind == "raw" else "memory.created")
    ctx.audit(operation, memory.id, kind=memory.kind, **details)
    return ctx.with_strength(stored)


def change(
    ctx: Context,
    memory: Memory,
    operation: str,
    *,
    logged: dict[str, object] | None = None,
    **changes: Any,
) -> Written:
    """`revise` under the rule of trust: a model's change to the user's memory is a suggestion."""
    wanted = validation.checked(replace(memory, **changes))
    if wanted == memory:
        return Written(ctx.with_strength(memory), "unchanged")
    if (memory.state, wanted.state) == ("archived", "active"):
        ctx.require_user("restore an archived memory")
    if ctx.author == "model" and memory.trusted:
        from memstrata.core.proposing import propose

        action: Any = "edit" if wanted.state == memory.state else "archive"
        reason: Any = (logged or {}).get("reason")
        suggestion = propose(
            ctx, wanted, memory.project, action=action, target=memory, reason=reason
        )
        return Written(ctx.with_strength(memory), "suggested", suggestion)
    if wanted.text != memory.text:
        # New text gets its writer as author, and the strength of a new memory.
        fresh = strength.renewed(wanted, ctx.now(), ctx.decay(memory.project))
        changes = {"author": ctx.author, "trace": fresh.trace} | changes
    return Written(revise(ctx, memory, operation, logged=logged, **changes), "revised")


def revise(
    ctx: Context,
    memory: Memory,
    operation: str,
    *,
    logged: dict[str, object] | None = None,
    **changes: Any,
) -> Memory:
    """Store the next revision of a memory that was read inside the caller's write.

    It does not ask who is writing. `logged` adds to the audit row's details.
    """
    ctx.require_own(changeable(memory))
    if "content" in changes and memory.key and memory.key == natural_key(memory):
        # What is renamed goes by its new name.
        changes.setdefault("key", natural_key(replace(memory, **changes)))
    new = validation.checked(
        replace(
            memory,
            revision=memory.revision + 1,
            version=new_id(),
            parent=memory.version,
            updated_at=ctx.now(),
            **changes,
        )
    )
    held = key_holder(ctx, new.project, new.key, new.owner) if new.state == "active" else None
    if held and held.id != memory.id:
        raise _key_conflict(held)
    _refuse_circle(ctx, memory, set(new.derived_from) - set(memory.derived_from))
    ctx.store.revisions.keep(memory)
    ctx.store.memories.update(memory, new)
    withdrawn = new.content != memory.content or new.state == "archived"
    if memory.kind == "raw" and memory.conversation and withdrawn:
        # It may quote the old words. The conversation's next turn makes a new one.
        ctx.store.checkpoints.delete_automatic(memory.owner, memory.conversation)
    if new.derived_from != memory.derived_from:
        ctx.store.memories.mark_processed(new.derived_from)
    ctx.audit(operation, memory.id, kind=new.kind, revision=new.revision, **logged or {})
    return ctx.with_strength(new)


def retrace(ctx: Context, memory: Memory, operation: str, **details: object) -> Memory:
    """Store a change of strength alone, inside the caller's write. It makes no new revision."""
    ctx.store.memories.save_traces([memory])
    ctx.audit(operation, memory.id, kind=memory.kind, **details)
    return ctx.with_strength(memory)


def scope_view(owner: str, project: str | None) -> View:
    """A view of exactly one scope."""
    return View(owner, project, "global" if project is None else "project")


def key_holder(
    ctx: Context, project: str | None, key: str | None, owner: str | None = None
) -> Memory | None:
    """The active memory that holds `key` in this scope."""
    if key is None:
        return None
    wanted = Filter(view=scope_view(owner or ctx.owner, project), key=key)
    return next(iter(ctx.store.memories.find(wanted)), None)


def _key_conflict(held: Memory) -> ConflictError:
    return ConflictError(
        f"conflict: the key {one_line(held.key or '')!r} is taken by {held.short_id} (revision"
        f" {held.revision}); edit or archive that memory, or choose another key"
    )


def _refuse_circle(ctx: Context, memory: Memory, new_sources: set[str]) -> None:
    seen: set[str] = set()
    waiting = new_sources
    while waiting:
        if memory.id in waiting:
            raise UsageError(f"{memory.short_id} cannot cite a memory that is derived from it")
        seen |= waiting
        found = ctx.store.memories.by_id(waiting).values()
        waiting = {source for memory in found for source in memory.derived_from} - seen


def _repeat_of(ctx: Context, draft: Draft, project: str | None) -> Memory | None:
    if not KINDS[draft.kind].folds:
        return None
    view = scope_view(ctx.owner, project)
    wanted = Filter(view=view, kinds=(draft.kind,), digest=digest(draft.content), messages=False)
    for memory in ctx.store.memories.find(wanted):
        same_text = digest(memory.text) == digest(draft.text)
        finished = memory.details.get("status") == "completed"
        clashes = memory.metadata and draft.metadata and memory.metadata != draft.metadata
        if (
            same_text
            and memory.key == draft.key
            and memory.ref is None
            and not (finished or clashes)
        ):
            return memory
    return None


def _reinforce(ctx: Context, memory: Memory, draft: Draft) -> Written:
    """A repeat renews strength, and brings along what it adds, such as a tag or a source."""
    additions: dict[str, Any] = _restated(memory, draft) | {"content": memory.content}
    if ctx.author == "user" and not memory.trusted:
        additions["verification"] = "confirmed"
    may_change = ctx.author == "user" or not memory.trusted
    restated = replace(memory, **additions) if may_change else memory
    trace = strength.renewed(restated, ctx.now(), ctx.decay(memory.project)).trace
    if restated != memory:
        stored = revise(ctx, memory, "memory.reinforced", trace=trace, **additions)
    else:
        stored = retrace(ctx, replace(memory, trace=trace), "memory.reinforced")
    return Written(stored, "reinforced")


def _restated(memory: Memory, draft: Draft) -> dict[str, Any]:
    """The fields of `memory` with `draft` applied. Those that the draft does not set stay."""
    kept_details = memory.details if memory.kind == draft.kind else {}
    said = {
        name: getattr(draft, name)
        for name in ("importance", "confidence", "protected", "occurred_at")
        if getattr(draft, name) != getattr(_DEFAULTS, name)
    }
    return said | {
        "content": draft.content,
        "kind": draft.kind,
        "details": {**kept_details, **draft.details},
        "tags": tuple(dict.fromkeys(memory.tags + draft.tags)),
        "derived_from": tuple(
            source
            for source in dict.fromkeys(memory.derived_from + draft.derived_from)
            if source != memory.id
        ),
    }
