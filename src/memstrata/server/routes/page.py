"""What only the local page asks: where it is, and whether anything has changed."""

import shlex
from pathlib import Path

from fastapi import APIRouter

from memstrata.core.context import Context
from memstrata.records import projects
from memstrata.server.callers import Reader

router = APIRouter(include_in_schema=False)


@router.get("/here")
def get_here(own: Reader, of: str = "") -> object:
    """The project `of`, or else the folder's own. The page polls this, so it counts nothing."""
    known = own.store.projects.all()
    ctx = projects.visit(own, of) if any(project.id == of for project in known) else own
    return _place(ctx) | {
        "own": _place(own),
        "stack": ctx.stack,
        "projects": [{"id": project.id, "name": project.name} for project in known],
        "command": _command(ctx),
        "has_folder": isinstance(ctx.workspace, Path),
        "last_change": ctx.store.audit.last(),
    }


def _place(ctx: Context) -> dict[str, object]:
    return {"project": ctx.project(), "name": ctx.place.name if ctx.place.keys else None}


def _command(ctx: Context) -> str:
    """The start of a command that works on this stack and project, from any folder."""
    folder = ["--workspace", str(ctx.workspace)] if isinstance(ctx.workspace, Path) else []
    return shlex.join(["memstrata", "--stack", ctx.stack, *folder])
