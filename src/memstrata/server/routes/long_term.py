"""Long-term memory: distilled knowledge that every retrieval strengthens."""

from fastapi import APIRouter

from memstrata.api.stack import stack_of
from memstrata.server import bodies, replies
from memstrata.server.callers import Reader, Writer

router = APIRouter(prefix="/long-term", tags=["long-term"])


@router.post("", status_code=201, response_model=replies.Memory)
def create_long_term(ctx: Writer, body: bodies.NewText) -> object:
    """Keep knowledge directly. Its strength starts at its importance."""
    return stack_of(ctx).long_term.create(**body.given()).to_dict()


@router.post("/search", response_model=list[replies.Hit])
def search_long_term(ctx: Reader, body: bodies.LongTermSearch) -> object:
    """The best matches, each of which is strengthened."""
    return [replies.hit(found) for found in stack_of(ctx).long_term.find(**body.given())]


@router.post("/consolidate", response_model=replies.Consolidation)
def consolidate(ctx: Writer, body: bodies.Consolidate | None = None) -> object:
    """Distil what recurs among the caller's episodes."""
    return stack_of(ctx).long_term.consolidate(**(body.given() if body else {})).to_dict()


@router.get("/{id}", response_model=replies.Memory)
def get_long_term(ctx: Reader, id: str) -> object:
    """One long-term memory. The retrieval counts, and the reply includes it."""
    return stack_of(ctx).long_term.get(id).to_dict()


@router.post("/{id}/boost", response_model=replies.Memory)
def boost_long_term(ctx: Writer, id: str, body: bodies.Boost | None = None) -> object:
    """Add to its strength, up to 1."""
    return stack_of(ctx).long_term.boost(id, **(body.given() if body else {})).to_dict()


@router.post("/{id}/restore", response_model=replies.Memory)
def restore_long_term(ctx: Writer, id: str) -> object:
    """Bring back an archived one, as strong as when it was new."""
    return stack_of(ctx).long_term.restore(id).to_dict()
