"""Adding memories and records, and reading them."""

from typing import Annotated, Literal, get_args

from fastapi import APIRouter, Query, Response

from memstrata.api.choices import RecordKind
from memstrata.api.stack import stack_of
from memstrata.core import provenance
from memstrata.domain.view import Bookmark, Reach
from memstrata.records import records
from memstrata.server import bodies, replies
from memstrata.server.callers import Reader, Writer
from memstrata.server.paging import Paging

router = APIRouter(tags=["memories"])

State = Literal["active", "archived"]


@router.get("/memories", response_model=replies.MemoryPage)
def list_memories(
    ctx: Reader,
    paging: Paging,
    kind: Annotated[list[bodies.Kind] | None, Query()] = None,
    tag: Annotated[list[bodies.Text] | None, Query()] = None,
    scope: Reach = "all",
    state: State = "active",
    since: bodies.When | None = None,
    until: bodies.When | None = None,
) -> object:
    """Memories of any kind, newest first."""
    found = stack_of(ctx).list(
        kind or (),
        scope=scope,
        state=state,
        tags=tag or (),
        since=since,
        until=until,
        limit=paging.limit + 1,
        offset=paging.offset,
        after=paging.after,
    )
    return paging.page(found, Bookmark.at)


@router.post("/memories", status_code=201, response_model=replies.Memory, responses=replies.ADDED)
def add_memory(ctx: Writer, body: bodies.NewMemory, response: Response) -> object:
    """Keep a memory of any kind. Saying the same again reinforces the one that says it."""
    return replies.written(stack_of(ctx).write(**body.given()), response)


@router.get("/records", response_model=replies.MemoryPage)
def list_records(
    ctx: Reader,
    paging: Paging,
    words: Annotated[str | None, Query(description="Each must be in the content or key.")] = None,
    scope: Reach = "all",
    archived: Annotated[bool, Query(description="Whether to include archived ones.")] = False,
) -> object:
    """Preferences, decisions, facts and lessons: newest first, or with `words` best first."""
    most, offset = paging.limit + 1, paging.offset
    if words:
        # An edit changes a record's rank, so every page ranks them as the first did.
        began = paging.after.time if paging.after else ctx.now()
        found = records.search(
            ctx, words, scope=scope, archived=archived, limit=offset + most, after=paging.after
        )
        return paging.page(found[offset:], lambda last: records.bookmark(ctx, last, words, began))
    states: tuple[State, ...] = ("active", "archived") if archived else ("active",)
    found = stack_of(ctx).list(
        get_args(RecordKind),
        scope=scope,
        state=states,
        limit=most,
        offset=offset,
        after=paging.after,
    )
    return paging.page(found, Bookmark.at)


@router.post("/records", status_code=201, response_model=replies.Memory, responses=replies.ADDED)
def add_record(ctx: Writer, body: bodies.NewRecord, response: Response) -> object:
    """Add a record; a taken key is a 409. It is read and changed like any other memory."""
    return add_memory(ctx, bodies.NewMemory(**body.given()), response)


@router.get("/memories/{id}", response_model=replies.Memory)
def get_memory(ctx: Reader, id: str) -> object:
    """One memory, by any unique prefix of its id. Looking does not strengthen it."""
    return stack_of(ctx).show(id).to_dict()


@router.get("/memories/{id}/around", response_model=list[replies.Memory])
def get_around(ctx: Reader, id: str, before: int = 2, after: int = 2) -> object:
    """A message with those just before and after it, in the order in which they were said."""
    return [memory.to_dict() for memory in stack_of(ctx).around(id, before, after)]


@router.get("/memories/{id}/history", response_model=list[replies.Memory])
def get_history(ctx: Reader, id: str) -> object:
    """Every revision, oldest first."""
    return [memory.to_dict() for memory in stack_of(ctx).history(id)]


@router.get("/memories/{id}/provenance", response_model=replies.Provenance)
def get_provenance(ctx: Reader, id: str) -> object:
    """Where it came from, what was derived from it, and what it replaced or was replaced by."""
    chain = [
        link._asdict() | {"memory": link.memory and link.memory.to_dict()}
        for link in stack_of(ctx).why(id)
    ]
    memory = stack_of(ctx).show(id)
    newer = provenance.cited(ctx, filter(None, [memory.superseded_by]))
    return {
        "chain": chain,
        "derived": [other.to_dict() for other in stack_of(ctx).derived(memory.id)],
        "replaced": [other.to_dict() for other in stack_of(ctx).replaced(memory.id)],
        "replaced_by": newer[0].to_dict() if newer else None,
    }


@router.get("/memories/{id}/strength", response_model=replies.Outlook)
def get_strength(ctx: Reader, id: str) -> object:
    """Its strength, the reasons for it, and the curve that it follows if it is not used."""
    return stack_of(ctx).forget_strength(id).to_dict() | {"as_of": ctx.now()}
