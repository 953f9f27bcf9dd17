"""What was learned with nobody typing. For a line of `Said earlier`, `id` is its message's."""

from typing import Any

from fastapi import APIRouter

from memstrata.api.stack import stack_of
from memstrata.core.context import Context
from memstrata.domain.view import Bookmark, Reach
from memstrata.learning.review import Learned
from memstrata.server import bodies, replies
from memstrata.server.callers import Reader, Writer
from memstrata.server.paging import Paging

router = APIRouter(prefix="/learned", tags=["learned"])


@router.get("", response_model=replies.LearnedPage)
def list_learned(ctx: Reader, paging: Paging, scope: Reach = "all") -> object:
    """The last learned first, each with the messages that it came from and what it replaced."""
    if after := paging.after:
        found = stack_of(ctx).learned.list(scope=scope, limit=None)
        ids = [learned.id for learned in found]
        older = [learned for learned in found if learned.memory.created_at <= after.time]
        found = found[ids.index(after.id) + 1 :] if after.id in ids else older
    else:
        found = stack_of(ctx).learned.list(scope=scope, limit=paging.offset + paging.limit + 1)
    return paging.page(
        found[paging.offset :],
        lambda last: Bookmark(last.memory.created_at, (), last.id),
        lambda learned: _in_full(ctx, learned),
    )


@router.post("/{id}/keep", response_model=replies.Learned)
def keep_learned(ctx: Writer, id: str, body: bodies.Keep | None = None) -> object:
    """Confirm it, so that it does not fade. `content` rewords it."""
    body = body or bodies.Keep()
    return _in_full(ctx, stack_of(ctx).learned.keep(id, body.content, revision=body.revision))


@router.post("/{id}/drop", response_model=list[replies.Memory])
def drop_learned(ctx: Writer, id: str, body: bodies.Seen | None = None) -> object:
    """It is not learned again. Restoring the archived records in the reply brings it back."""
    dropped = stack_of(ctx).learned.dismiss(id, revision=body.revision if body else None)
    return [learned.memory.to_dict() for learned in dropped]


def _in_full(ctx: Context, learned: Learned) -> dict[str, Any]:
    return learned.to_dict() | {
        "memory": learned.memory.to_dict(),
        "sources": [source.to_dict() for source in learned.sources],
        "replaced": [memory.to_dict() for memory in stack_of(ctx).replaced(learned.id)],
    }
