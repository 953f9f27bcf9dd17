"""What only the local page asks: where it is, and whether anything has changed."""

import shlex
from pathlib import Path

from fastapi import APIRouter

from memstrata.core.context import Context
from memstrata.server.callers import Reader

router = APIRouter(include_in_schema=False)


@router.get("/here")
def get_here(ctx: Reader) -> object:
    """The page polls this, so it counts nothing."""
    return {
        "stack": ctx.stack,
        "project": ctx.project(),
        "name": ctx.place.name if ctx.place.keys else None,
        "projects": [{"id": one.id, "name": one.name} for one in ctx.store.projects.all()],
        "command": _command(ctx),
        "has_folder": isinstance(ctx.workspace, Path),
        "last_change": ctx.store.audit.last(),
    }


def _command(ctx: Context) -> str:
    """The start of a command that works on this stack and project, from any folder."""
    folder = ["--workspace", str(ctx.workspace)] if isinstance(ctx.workspace, Path) else []
    return shlex.join(["memstrata", "--stack", ctx.stack, *folder])
