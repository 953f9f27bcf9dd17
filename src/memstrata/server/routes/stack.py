"""The stack as the caller sees it."""

from fastapi import APIRouter

from memstrata.api.stack import stack_of
from memstrata.server import replies
from memstrata.server.callers import Reader

router = APIRouter(tags=["stack"])


@router.get("/status", response_model=replies.StackStatus)
def get_status(ctx: Reader) -> object:
    """Counts for the project and the caller's global memories."""
    return stack_of(ctx).status()


@router.get("/health", response_model=replies.Health)
def get_health(ctx: Reader) -> object:
    """How much needs attention, and the command that helps with each part."""
    return stack_of(ctx).anxiety().to_dict()


@router.get("/projects", response_model=list[replies.Project])
def list_projects(ctx: Reader) -> object:
    """The stack's projects. An `id` can be passed as `project`."""
    current = ctx.project()
    return [
        project.to_dict() | {"current": project.id == current}
        for project in stack_of(ctx).projects.list()
    ]
