"""Whole conversations. `id` is that of any message in one."""

from typing import Annotated

from fastapi import APIRouter, Query

from memstrata.api.stack import stack_of
from memstrata.domain.view import Reach
from memstrata.server import bodies, replies
from memstrata.server.callers import Reader, Writer
from memstrata.server.paging import Paging

router = APIRouter(prefix="/conversations", tags=["conversations"])


@router.get("", response_model=replies.ConversationPage)
def list_conversations(
    ctx: Reader, paging: Paging, scope: Reach = "all", until: bodies.When | None = None
) -> object:
    """The caller's conversations, the last spoken in first."""
    found = stack_of(ctx).conversations.list(
        scope=scope,
        until=until,
        limit=paging.limit + 1,
        offset=paging.offset,
        after=paging.after,
    )
    return paging.page(found, lambda last: last.bookmark)


@router.get("/{id}", response_model=replies.ConversationDetail)
def get_conversation(ctx: Reader, id: str) -> object:
    """What was drawn from it, and what the agent was given. `around` reads its messages."""
    return stack_of(ctx).conversations.show(id).to_dict()


@router.delete("/{id}", status_code=204)
def erase_conversation(
    ctx: Writer,
    id: str,
    messages: Annotated[
        int | None, Query(ge=1, description="How many the caller saw; any other number is a 409.")
    ] = None,
) -> None:
    """Erase its messages for good, with what was learned in their words."""
    stack_of(ctx).conversations.erase(id, messages=messages)
