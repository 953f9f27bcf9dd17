"""The stack as the caller sees it."""

from fastapi import APIRouter

from memstrata.api import status
from memstrata.records import anxiety, projects
from memstrata.server import replies
from memstrata.server.callers import Reader

router = APIRouter(tags=["stack"])


@router.get("/status", response_model=replies.StackStatus)
def get_status(ctx: Reader) -> object:
    """Counts for the project and the caller's global memories."""
    return status.status(ctx)


@router.get("/health", response_model=replies.Health)
def get_health(ctx: Reader) -> object:
    """How much needs attention, and the command that helps with each part."""
    return anxiety.anxiety(ctx).to_dict()


@router.get("/projects", response_model=list[replies.Project])
def list_projects(ctx: Reader) -> object:
    """The stack's projects. An `id` can be passed as `project`."""
    current = ctx.project()
    return [one.to_dict() | {"current": one.id == current} for one in projects.list_projects(ctx)]
