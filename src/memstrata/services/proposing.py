"""Making suggestions."""

from dataclasses import replace

from memstrata.domain import validation
from memstrata.domain.memory import Draft, Memory, new_id
from memstrata.domain.snapshot import dump_draft, load_draft
from memstrata.domain.suggestion import Action, Suggestion
from memstrata.domain.view import View
from memstrata.services.context import Context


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
    suggestion = Suggestion(
        id=new_id(),
        action=action,
        draft=validation.checked(load_draft(dump_draft(draft))),
        project=project,
        owner=ctx.owner,
        proposer=proposer,
        created_at=ctx.now(),
        target_id=target.id if target else None,
        target_revision=target.revision if target else None,
        reason=validation.text(reason, "the reason") if reason else None,
        correlation_id=ctx.correlation_id,
    )
    for earlier in ctx.store.suggestions.find(
        View(ctx.owner, project),
        statuses=("pending", "dismissed"),
        content=suggestion.draft.content,
    ):
        if _essence(earlier) == _essence(suggestion):
            return earlier
    while ctx.store.suggestions.find(prefix=suggestion.short_id):
        suggestion = replace(suggestion, id=new_id())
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


def _essence(suggestion: Suggestion) -> tuple[object, ...]:
    """What makes two suggestions of the same content the same."""
    details = suggestion.draft.details if suggestion.target_id else None
    return suggestion.action, suggestion.target_id, suggestion.target_revision, details
