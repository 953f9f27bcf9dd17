"""What models propose, waiting for the user's word."""

from typing import Any, Literal

from fastapi import APIRouter

from memstrata.api.stack import stack_of
from memstrata.domain.suggestion import Status, Suggestion
from memstrata.domain.view import Bookmark, Reach
from memstrata.server import bodies, replies
from memstrata.server.callers import Reader, Writer
from memstrata.server.paging import Paging

router = APIRouter(prefix="/suggestions", tags=["suggestions"])


@router.get("", response_model=replies.SuggestionPage)
def list_suggestions(
    ctx: Reader,
    paging: Paging,
    status: Literal[Status, "all"] = "pending",
    kind: bodies.Kind | None = None,
    scope: Reach = "all",
) -> object:
    """The caller's suggestions, oldest first, each with what accepting it would do."""
    found = stack_of(ctx).suggestions.list(status, kind=kind, scope=scope)
    if after := paging.after:
        # The one that the page ended on may have been settled or erased since.
        ids = [suggestion.id for suggestion in stack_of(ctx).suggestions.list("all", scope=scope)]
        if after.id in ids:
            later = set(ids[ids.index(after.id) + 1 :])
            found = [suggestion for suggestion in found if suggestion.id in later]
        else:
            found = [suggestion for suggestion in found if suggestion.created_at >= after.time]

    def spell(suggestion: Suggestion) -> dict[str, Any]:
        is_open = suggestion.status == "pending"
        effect = stack_of(ctx).suggestions.effect(suggestion.id).to_dict() if is_open else None
        return suggestion.to_dict() | {"effect": effect}

    return paging.page(
        found[paging.offset :], lambda last: Bookmark(last.created_at, (), last.id), spell
    )


@router.get("/{id}", response_model=replies.Suggestion)
def get_suggestion(ctx: Reader, id: str) -> object:
    """One suggestion, by any unique prefix of its id."""
    return stack_of(ctx).suggestions.show(id).to_dict()


@router.post("/{id}/reopen", response_model=replies.Suggestion)
def reopen_suggestion(ctx: Writer, id: str) -> object:
    """Take back an acceptance or a dismissal. It is a 409 if its memory has changed since."""
    return stack_of(ctx).suggestions.reopen(id).to_dict()


@router.post("/{id}/accept", response_model=replies.Memory)
def accept_suggestion(ctx: Writer, id: str, body: bodies.Accept | None = None) -> object:
    """Carry it out, with any edits. It is a 409 if its target has changed since."""
    return stack_of(ctx).suggestions.accept(id, **(body.given() if body else {})).to_dict()


@router.post("/{id}/dismiss", response_model=replies.Suggestion)
def dismiss_suggestion(ctx: Writer, id: str) -> object:
    """Turn it down for good: the same thing is not suggested again."""
    return stack_of(ctx).suggestions.dismiss(id).to_dict()
