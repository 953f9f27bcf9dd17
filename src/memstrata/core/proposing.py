"""Making suggestions, and keeping out those that are not worth a review."""

from dataclasses import replace

from memstrata.core import markers
from memstrata.core.context import Context
from memstrata.domain import validation
from memstrata.domain.kinds import RECORD_KINDS
from memstrata.domain.lint import Fault, essence, fault_of
from memstrata.domain.memory import LEARNED, Draft, Memory, digest, new_id
from memstrata.domain.snapshot import dump_draft, load_draft
from memstrata.domain.suggestion import Action, Review, Suggestion
from memstrata.domain.view import Filter, View

_STATEMENT_KINDS = (*RECORD_KINDS, "note", "belief", "long_term")


def propose(
    ctx: Context,
    draft: Draft,
    project: str | None,
    *,
    action: Action = "create",
    target: Memory | None = None,
    proposer: str = "model",
    reason: str | None = None,
) -> Suggestion:
    """Suggest a memory, or a change to `target`, inside the caller's write.

    If the same thing is pending or was dismissed, that suggestion is returned and none is made.
    """
    suggestion = _new(ctx, draft, project, proposer)
    suggestion = replace(
        suggestion,
        action=action,
        target_id=target.id if target else None,
        target_revision=target.revision if target else None,
        reason=validation.text(reason, "the reason") if reason else None,
    )
    for earlier in earlier_suggestions(ctx, suggestion.draft, project):
        if _stands_for(earlier, suggestion):
            return earlier
    ctx.store.suggestions.save(suggestion)
    ctx.audit(
        "suggestion.created",
        suggestion.target_id,
        suggestion_id=suggestion.id,
        action=action,
        kind=draft.kind,
        proposer=proposer,
    )
    return suggestion


def reject(ctx: Context, draft: Draft, project: str | None, proposer: str, fault: Fault) -> None:
    """Record what the lint turned away, inside the caller's write. Empty text is only counted."""
    kept_id = None
    if fault != "empty":
        kept = _new(ctx, draft, project, proposer)
        ctx.store.suggestions.save(
            replace(kept, status="lint_rejected", reason=fault, resolved_at=kept.created_at)
        )
        kept_id = kept.id
    ctx.audit("suggestion.resolved", suggestion_id=kept_id, resolution="lint_rejected", fault=fault)


def review_settings(ctx: Context) -> Review:
    return ctx.settings.section("suggestions", Review)


def earlier_suggestions(ctx: Context, draft: Draft, project: str | None) -> list[Suggestion]:
    """The caller's suggestions that say what `draft` says, in any status."""
    found = ctx.store.suggestions.find(View(ctx.owner, project), content=draft.content)
    now, review = ctx.now(), review_settings(ctx)
    return [
        suggestion.as_of(now, review)
        for suggestion in found
        if suggestion.draft.kind in _kin(draft.kind) and essence(suggestion.draft) == essence(draft)
    ]


class Lint:
    """Checks drafts against what one scope holds, inside the caller's writes.

    With `to_confirm`, a record that was only learned is no duplicate: accepting makes it last.
    """

    def __init__(self, ctx: Context, project: str | None, *, to_confirm: bool = False) -> None:
        self._ctx, self._to_confirm = ctx, to_confirm
        self._view = View(ctx.owner, project)
        self._known: dict[tuple[str, ...], set[str]] = {}

    def fault(self, draft: Draft, target: Memory | None = None) -> Fault | None:
        """A duplicate is stored, archived, erased, waiting for review, or was reviewed.

        With a `target`, the draft is that memory's next revision, and has only to differ from it.
        """
        if fault := fault_of(draft.content):
            return fault
        ctx = self._ctx
        earlier = earlier_suggestions(ctx, draft, self._view.project)
        settled = ("pending", "dismissed") if target else ("pending", "dismissed", "accepted")
        if (
            any(suggestion.status in settled for suggestion in earlier)
            or (draft.text == target.text if target else self._is_stored(draft))
            or markers.is_relearned(ctx, draft.content, draft.derived_from, self._view)
        ):
            return "duplicate"
        return None

    def admit(self, draft: Draft) -> None:
        """Note a draft that has been written, so that its repeats are duplicates."""
        self._stored(draft.kind).add(essence(draft))

    def _is_stored(self, draft: Draft) -> bool:
        """The scope is read once. What others write after that is found by its exact words."""
        since = replace(self._holding(draft.kind), digest=digest(draft.content))
        said = essence(draft)
        return said in self._stored(draft.kind) or said in self._essences(since)

    def _stored(self, kind: str) -> set[str]:
        if _kin(kind) not in self._known:
            self._known[_kin(kind)] = self._essences(self._holding(kind))
        return self._known[_kin(kind)]

    def _holding(self, kind: str) -> Filter:
        return Filter(view=self._view, kinds=_kin(kind), states=("active", "archived"))

    def _essences(self, wanted: Filter) -> set[str]:
        return {
            essence(memory)
            for memory in self._ctx.store.memories.each(wanted)
            if self._counts(memory)
        }

    def _counts(self, memory: Memory) -> bool:
        guessed = memory.source == LEARNED and memory.verification == "unconfirmed"
        return not (self._to_confirm and guessed and memory.state == "active")


def _kin(kind: str) -> tuple[str, ...]:
    """The kinds to look for a duplicate in: a note may repeat a decision."""
    return _STATEMENT_KINDS if kind in _STATEMENT_KINDS else (kind,)


def _new(ctx: Context, draft: Draft, project: str | None, proposer: str) -> Suggestion:
    suggestion = Suggestion(
        id=new_id(),
        action="create",
        draft=validation.checked(load_draft(dump_draft(draft))),
        project=project,
        owner=ctx.owner,
        proposer=proposer,
        created_at=ctx.now(),
        correlation_id=ctx.correlation_id,
    )
    while ctx.store.suggestions.find(prefix=suggestion.short_id):
        suggestion = replace(suggestion, id=new_id())
    return suggestion


def _stands_for(earlier: Suggestion, new: Suggestion) -> bool:
    """Whether an earlier suggestion of the same words makes the new one needless."""
    if (earlier.action, earlier.target_id) != (new.action, new.target_id):
        return False
    if new.action == "edit" and _settings_of(earlier.draft) != _settings_of(new.draft):
        return False
    waiting = earlier.status == "pending" and earlier.target_revision == new.target_revision
    return waiting or earlier.status == "dismissed"


def _settings_of(draft: Draft) -> Draft:
    return replace(draft, content="", derived_from=())
