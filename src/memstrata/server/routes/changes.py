"""Editing, confirming, protecting, archiving and forgetting, one at a time or in bulk."""

from typing import Annotated, get_args

from fastapi import APIRouter, Query, Response

from memstrata.api.choices import Action
from memstrata.api.stack import stack_of
from memstrata.server import bodies, errors, replies
from memstrata.server.callers import Reader, Writer

router = APIRouter(tags=["memories"])

_DESCRIPTIONS: dict[Action, str] = {
    "confirm": "Vouch for a model's memory, so that it is trusted as the user's own.",
    "protect": "Return it to full strength, and keep it from fading.",
    "unprotect": "Let it fade again.",
    "archive": "Keep it out of loading and search until it is restored.",
    "restore": "Bring back an archived memory.",
    "reinforce": "Strengthen a memory that has proved true.",
}


@router.patch("/memories/{id}", response_model=replies.Memory, responses=replies.SUGGESTED)
def edit_memory(ctx: Writer, id: str, body: bodies.Edit, response: Response) -> object:
    """Change its content, tags, confidence or details. The old revision is kept."""
    records = stack_of(ctx.acting_as(body.author)).records
    written = records.revise(id, body.content, **body.given("author", "content"))
    return replies.written(written, response)


def _route(action: Action) -> None:
    @router.post(
        f"/memories/{{id}}/{action}",
        name=f"{action}_memory",
        description=_DESCRIPTIONS[action],
        response_model=replies.Memory,
        responses=replies.SUGGESTED if action == "archive" else None,
    )
    def act(ctx: Writer, id: str, response: Response, body: bodies.Change | None = None) -> object:
        body = body or bodies.Change()
        records = stack_of(ctx.acting_as(body.author)).records
        written = records.change(action, id, revision=body.revision)
        return replies.written(written, response)


for _action in get_args(Action):
    _route(_action)


@router.delete("/memories/{id}", status_code=204)
def forget_memory(
    ctx: Writer, id: str, revision: Annotated[int | None, Query(ge=1)] = None
) -> None:
    """Erase it for good. The bytes stay until `memstrata memory purge` runs on the server."""
    [outcome] = stack_of(ctx).records.change_each("forget", [(id, revision)])
    if outcome.error:
        raise outcome.error


@router.post("/related", response_model=list[replies.Relative])
def list_related(ctx: Reader, body: bodies.Ids) -> object:
    """What to consider forgetting with these memories: copies, derived memories, sources, and
    those that hold the same phone number, address or code."""
    found = stack_of(ctx).records.related(body.ids)
    relations = {
        "copy": found.copies,
        "derived": found.derived,
        "source": found.sources,
        "same_detail": found.same_detail,
        "learned": found.learned,
    }
    return [
        memory.to_dict() | {"relation": name} for name, ones in relations.items() for memory in ones
    ]


@router.post("/bulk", response_model=list[replies.Outcome])
def change_many(ctx: Writer, body: bodies.Bulk) -> object:
    """One action on many memories. Each has its own outcome: one conflict stops no other."""
    targets = [(target.id, target.revision) for target in body.memories]
    return [
        {
            "id": memory_id,
            "memory": memory and memory.to_dict(),
            "error": error and errors.problem_of(error),
        }
        for memory_id, memory, error in stack_of(ctx.acting_as(body.author)).records.change_each(
            body.action, targets
        )
    ]
