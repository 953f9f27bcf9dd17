"""An app's end users. With a service key, `user` names one on every route."""

from typing import Annotated, Any

from fastapi import APIRouter, Query

from memstrata.api import calls, end_users
from memstrata.server import bodies, replies
from memstrata.server.callers import Reader, Service, Writer

router = APIRouter(tags=["end users"])


@router.post("/messages", response_model=replies.Appended)
def add_messages(ctx: Writer, body: bodies.Append) -> object:
    """Append messages, as an SDK holds them, to a conversation. A known id is not stored twice."""
    return {"ids": calls.add(ctx.acting_as(body.author), **body.given("author"))}


@router.get("/users")
def list_users(ctx: Service) -> list[str]:
    """The ids of the end users about whom anything is stored, sorted."""
    return end_users.users(ctx)


@router.get("/user/export")
def export_user(ctx: Reader) -> dict[str, Any]:
    """All that is stored about the end user, in the format of `memstrata export`."""
    return end_users.export_user(ctx)


@router.delete("/user", response_model=replies.Erased)
def erase_user(
    ctx: Writer,
    conversation: Annotated[
        str | None, Query(description="Only this one, and what was learned from it.")
    ] = None,
) -> object:
    """Erase all that is stored about the end user, for good."""
    return {"erased": end_users.erase_user(ctx, conversation)}
