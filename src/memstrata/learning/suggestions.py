"""Reviewing suggestions.

The user may resolve any of theirs, and what they accept is confirmed. A model may resolve those
that leave the user's own memories alone, and what it accepts stays unconfirmed.
"""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any, NamedTuple, TypeVar

from memstrata.core import writing
from memstrata.core.context import Context
from memstrata.core.drafts import new_memory
from memstrata.core.identity import project_for_write
from memstrata.core.lookup import expect_revision, id_prefix, resolve
from memstrata.core.proposing import review_settings
from memstrata.core.provenance import cited
from memstrata.core.remote.calls import served
from memstrata.domain import strength, validation
from memstrata.domain.errors import ConflictError, NotFoundError, UsageError
from memstrata.domain.kinds import KINDS, LOADED_KINDS, kind_name
from memstrata.domain.lint import fault_of
from memstrata.domain.memory import LEARNED, Draft, Memory, digest
from memstrata.domain.quoting import one_line
from memstrata.domain.suggestion import (
    CONFLICT,
    EDITABLE,
    STATUSES,
    Change,
    Review,
    Status,
    Suggestion,
    changes_between,
)
from memstrata.domain.view import Filter, View

T = TypeVar("T")


class Effect(NamedTuple):
    """What accepting a suggestion would do."""

    target: Memory | None
    """The memory that it would change. A new one changes the memory that holds its key."""
    changes: list[Change]
    """All that it sets besides the text."""
    is_stale: bool
    """Whether its memory has changed or gone since, so that it can only be dismissed."""

    def to_dict(self) -> dict[str, Any]:
        return {
            "target": self.target and self.target.to_dict(),
            "changes": [change._asdict() for change in self.changes],
            "is_stale": self.is_stale,
        }


@served("suggestions.list", "read")
def list_suggestions(
    ctx: Context,
    status: str = "pending",
    *,
    kind: str | None = None,
    scope: str | None = None,
    limit: int | None = None,
) -> list[Suggestion]:
    """Your suggestions, oldest first. `status` may also be `all`."""
    wanted = validation.choice(str(status).replace("-", "_"), "status", (*STATUSES, "all"))
    kinds = KINDS if kind is None else (kind_name(kind),)
    most = None if limit is None else validation.count(limit, "the limit")
    stored = [status for status in STATUSES if wanted in (status, "all") or status == "pending"]
    now, review = ctx.now(), review_settings(ctx)
    found = ctx.store.suggestions.find(ctx.view(scope), statuses=stored)
    current = (
        suggestion.as_of(now, review) for suggestion in found if suggestion.draft.kind in kinds
    )
    return [suggestion for suggestion in current if wanted in (suggestion.status, "all")][:most]


@served("suggestions.show", "read")
def get(ctx: Context, suggestion_id: str) -> Suggestion:
    """One of your suggestions, by any unique prefix of its id."""
    found = ctx.store.suggestions.find(ctx.view("everywhere"), prefix=id_prefix(suggestion_id))
    if not found:
        raise NotFoundError(
            f"no suggestion has the id {one_line(suggestion_id)}; see `memstrata suggestions list`"
        )
    if len(found) > 1:
        options = ", ".join(suggestion.short_id for suggestion in found[:5])
        raise UsageError(
            f"the id {one_line(suggestion_id)} is ambiguous ({options}); give more of it"
        )
    return found[0].as_of(ctx.now(), review_settings(ctx))


@served("suggestions.related", "read")
def related(ctx: Context, suggestion: Suggestion) -> tuple[Memory | None, list[Memory]]:
    """The memory that a suggestion would change, if any, and those that it cites."""
    target = next(iter(cited(ctx, [suggestion.target_id or ""])), None)
    return target, cited(ctx, suggestion.draft.derived_from)


def effect(ctx: Context, suggestion_id: str) -> Effect:
    """What accepting one of your suggestions would do, as things stand. Nothing is changed."""
    with ctx.store.snapshot():
        return effect_of(ctx, get(ctx, suggestion_id))


def effect_of(ctx: Context, suggestion: Suggestion) -> Effect:
    draft = suggestion.draft
    if suggestion.action == "create":
        if held := _holder(ctx, draft, suggestion.project):
            changes = changes_between(held, validation.checked(said_over(held, draft)))
            return Effect(ctx.with_strength(held), changes, is_stale=False)
        plain = Draft(content="", kind=draft.kind, occurred_at=draft.occurred_at)
        return Effect(None, changes_between(plain, draft), is_stale=False)
    target, _ = related(ctx, suggestion)
    if target is None or not suggestion.fits(target):
        return Effect(target, [], is_stale=True)
    changes = changes_between(target, draft) if suggestion.action == "edit" else []
    return Effect(target, changes, is_stale=False)


def accept(
    ctx: Context,
    suggestion_id: str,
    content: str | None = None,
    *,
    kind: str | None = None,
    key: str | None = None,
    tags: Iterable[str] | None = None,
    importance: float | None = None,
    confidence: float | None = None,
    scope: str | None = None,
    revision: int | None = None,
) -> Memory:
    """Carry out a suggestion, with any edits, and return the memory that it wrote or changed.

    `revision` is that of its effect's target when you looked, or 0 if there was none.
    """
    given = {"content": content, "kind": kind, "key": key, "tags": tags}
    given |= {"importance": importance, "confidence": confidence}  # type: ignore[dict-item]
    edits = {name: value for name, value in given.items() if value is not None}
    with ctx.store.write():
        suggestion, target = _open(ctx, suggestion_id, "accept")
        if suggestion.action == "archive" and edits:
            raise UsageError(f"{suggestion.short_id} archives a memory; there is nothing to edit")
        if before := effect_of(ctx, suggestion).target:
            expect_revision(before, revision)
        draft = _edited(ctx, suggestion.draft, edits)
        if suggestion.proposer == CONFLICT and draft.content == suggestion.draft.content:
            draft = replace(draft, author=suggestion.draft.author)
        if suggestion.action == "create":
            project = suggestion.project if scope is None else project_for_write(ctx, scope)
            memory = _create(ctx, draft, project)
        elif suggestion.proposer == CONFLICT and target and target.state == "archived":
            # The version that won has since been archived, so this one takes its place.
            memory = _create(ctx, draft, target.project) if suggestion.action == "edit" else target
        elif scope is not None:
            raise UsageError(f"{suggestion.short_id} changes a memory, which keeps its scope")
        else:
            memory = _apply(ctx, suggestion, draft, target)
        made = {} if before and before.version == memory.version else {"version": memory.version}
        _resolve(ctx, replace(suggestion, memory_id=memory.id), "accepted", **made)
    return memory


def dismiss(ctx: Context, suggestion_id: str) -> Suggestion:
    """Turn a suggestion down for good: the same thing is not suggested again."""
    with ctx.store.write():
        suggestion, _ = _open(ctx, suggestion_id, "dismiss")
        return _resolve(ctx, suggestion, "dismissed")


def reopen(ctx: Context, suggestion_id: str) -> Suggestion:
    """Take back an acceptance or a dismissal, so that the suggestion waits again.

    A memory that it changed is put back as it was, and one that it wrote is archived. It is a
    conflict if that memory has changed since.
    """
    ctx.require_user("reopen a suggestion")
    with ctx.store.write():
        suggestion = get(ctx, suggestion_id)
        if suggestion.status not in ("accepted", "dismissed"):
            raise ConflictError(f"{suggestion.short_id} was neither accepted nor dismissed")
        waiting = replace(suggestion, status="pending", resolved_at=None, memory_id=None)
        if suggestion.memory_id:
            memory = resolve(ctx, suggestion.memory_id)
            restored = _put_back(ctx, _as_accepted(ctx, suggestion, memory))
            if suggestion.target_id:
                waiting = replace(waiting, target_revision=restored.revision)
        ctx.store.suggestions.save(waiting)
        ctx.audit("suggestion.reopened", suggestion.memory_id, suggestion_id=suggestion.id)
    return waiting


def _as_accepted(ctx: Context, suggestion: Suggestion, memory: Memory) -> Memory:
    """The memory, if accepting this suggestion made its latest revision."""
    for entry in ctx.store.audit.each(operation="suggestion.resolved", memory_id=memory.id):
        made = entry.details.get("suggestion_id"), entry.details.get("version")
        if made == (suggestion.id, memory.version):
            return memory
    raise ConflictError(f"{memory.short_id} has changed since it was accepted; edit it instead")


def _put_back(ctx: Context, memory: Memory) -> Memory:
    earlier = ctx.store.revisions.of(memory.id)
    if not earlier:
        return writing.revise(ctx, memory, "memory.archived", state="archived")
    names = (*EDITABLE, "state", "author", "verification", "trace")
    values = {name: getattr(earlier[-1], name) for name in names}
    return writing.revise(ctx, memory, "memory.revised", **values)


@served("suggestions.accept_all", "write")
def accept_all(ctx: Context, /, suggestion_ids: Iterable[str], **edits: Any) -> list[Memory]:
    return _resolve_all(ctx, accept, suggestion_ids, **edits)


@served("suggestions.dismiss_all", "write")
def dismiss_all(ctx: Context, suggestion_ids: Iterable[str]) -> list[Suggestion]:
    return _resolve_all(ctx, dismiss, suggestion_ids)


def _resolve_all(
    ctx: Context, settle: Callable[..., T], suggestion_ids: Iterable[str], **edits: Any
) -> list[T]:
    """`accept` or `dismiss` several suggestions: all of them, or after an error none."""
    with ctx.store.write():
        distinct = dict.fromkeys(
            get(ctx, given).id for given in validation.several(suggestion_ids, "ids")
        )
        return [settle(ctx, suggestion_id, **edits) for suggestion_id in distinct]


def expire(ctx: Context, days: float | None = None) -> list[Suggestion]:
    """Close your suggestions that have waited for `days`, by default a week, and return them."""
    if days is not None:
        ctx.require_user("choose when suggestions expire")
    return expire_overdue(ctx, ctx.view("everywhere"), None if days is None else Review(days))


def expire_overdue(
    ctx: Context, view: View | None = None, review: Review | None = None
) -> list[Suggestion]:
    """`expire` for upkeep: no view means every owner's suggestions."""
    now, review = ctx.now(), review or review_settings(ctx)

    def overdue() -> list[Suggestion]:
        pending = ctx.store.suggestions.find(view, statuses=("pending",))
        return [
            suggestion
            for suggestion in pending
            if suggestion.as_of(now, review).status == "expired"
        ]

    if not overdue():
        return []
    with ctx.store.write():
        return [_resolve(ctx, suggestion, "expired") for suggestion in overdue()]


def _open(ctx: Context, suggestion_id: str, verb: str) -> tuple[Suggestion, Memory | None]:
    """A suggestion that the caller may resolve, and its target."""
    suggestion = get(ctx, suggestion_id)
    if suggestion.status != "pending":
        status = suggestion.status.replace("_", "-")
        raise ConflictError(f"{suggestion.short_id} is already {status}; nothing was changed")
    target, _ = related(ctx, suggestion)
    if target and target.trusted:
        ctx.require_user(f"{verb} a change to the user's memory")
    return suggestion, target


def _edited(ctx: Context, draft: Draft, edits: dict[str, Any]) -> Draft:
    if "kind" in edits and kind_name(edits["kind"], LOADED_KINDS) != draft.kind:
        # The new kind has no place for the old one's details, so they become part of the text.
        draft = replace(draft, content=draft.text, details={})
    edited = validation.checked(replace(draft, **edits))
    if "content" in edits and (fault := fault_of(edited.content)):
        kind = "empty" if fault == "empty" else "only a placeholder"
        raise UsageError(f"the text is {kind}; say what to remember, or dismiss the suggestion")
    by_user = ctx.author == "user" and edited.content != draft.content
    return replace(edited, author="user" if by_user else "model")


def _trust(ctx: Context) -> dict[str, Any]:
    return {"verification": "confirmed"} if ctx.author == "user" else {}


def _create(ctx: Context, draft: Draft, project: str | None) -> Memory:
    held = _holder(ctx, draft, project)
    if held is None:
        return writing.insert(ctx, replace(new_memory(ctx, draft, project), **_trust(ctx)))
    if held.text == draft.text:
        ctx.notice(f"Already known as {held.short_id}.")
        if ctx.author == "model" and held.trusted:
            return ctx.with_strength(held)
    else:
        if held.trusted:
            ctx.require_user("accept a change to the user's memory")
        ctx.notice(f"Revised {held.short_id}, which holds the same key.")
    return _rewrite(ctx, held, said_over(held, draft))


def said_over(held: Memory, draft: Draft) -> Draft:
    """`draft` as the next revision of `held`, which keeps what the draft leaves unsaid."""
    return replace(
        held,
        content=draft.content,
        kind=draft.kind,
        author=draft.author,
        tags=held.tags + draft.tags,
        details={**(held.details if held.kind == draft.kind else {}), **draft.details},
        derived_from=held.derived_from
        + tuple(source for source in draft.derived_from if source != held.id),
    )


def _holder(ctx: Context, draft: Draft, project: str | None) -> Memory | None:
    """A memory with the same key, or else the same words, learned or written meanwhile."""
    if draft.key or not KINDS[draft.kind].folds:
        return writing.key_holder(ctx, project, draft.key)
    same = Filter(view=writing.scope_view(ctx.owner, project), digest=digest(draft.content))
    found = ctx.store.memories.find(same)
    # What the user says of themselves in one project is learned for all.
    everywhere = ctx.store.memories.find(replace(same, view=writing.scope_view(ctx.owner, None)))
    found += [memory for memory in everywhere if memory.source == LEARNED]
    return next(
        (memory for memory in found if (memory.kind, memory.text) == (draft.kind, draft.text)), None
    )


def _apply(ctx: Context, suggestion: Suggestion, draft: Draft, target: Memory | None) -> Memory:
    if target is None or not suggestion.fits(target):
        change = (
            f"{target.short_id} is at revision {target.revision}, not {suggestion.target_revision}"
            if target
            else "its memory is gone"
        )
        raise ConflictError(
            f"conflict: {suggestion.short_id} is out of date, since {change}; dismiss it with"
            f" `memstrata suggestions dismiss {suggestion.short_id}`"
        )
    if suggestion.action == "archive":
        return writing.revise(ctx, target, "memory.archived", state="archived")
    return _rewrite(ctx, target, draft)


def _rewrite(ctx: Context, memory: Memory, draft: Draft) -> Memory:
    changes = {name: getattr(draft, name) for name in EDITABLE} | _trust(ctx)
    reworded = draft.text != memory.text
    if reworded:
        changes["author"] = draft.author
    trace = strength.renewed(replace(memory, **changes), ctx.now(), ctx.decay(memory.project)).trace
    operation = "belief.revised" if reworded and memory.kind == "belief" else "memory.revised"
    return writing.revise(ctx, memory, operation, trace=trace, **changes)


def _resolve(ctx: Context, suggestion: Suggestion, status: Status, **logged: str) -> Suggestion:
    resolved = replace(suggestion, status=status, resolved_at=ctx.now())
    ctx.store.suggestions.save(resolved)
    about = resolved.memory_id or resolved.target_id
    ctx.audit("suggestion.resolved", about, suggestion_id=resolved.id, resolution=status, **logged)
    return resolved
