"""Who is calling, and the context that a route works in."""

from collections.abc import Callable
from dataclasses import replace
from typing import Annotated, NamedTuple

from fastapi import Depends, Query, Request
from fastapi.security import HTTPBearer

from memstrata.core.context import Context
from memstrata.domain import limits, validation
from memstrata.domain.errors import ForbiddenError
from memstrata.domain.project import named_place

PROJECT_HEADER = "X-Memstrata-Project"


def _in_named_place(ctx: Context, project: str) -> Context:
    return replace(ctx, workspace=named_place(project))


class Caller(NamedTuple):
    ctx: Context
    read_only: bool = False
    visit: Callable[[Context, str], Context] = _in_named_place
    """Gives the context for the project that a request names."""


def context_of(request: Request, writes: bool) -> Context:
    """The context of a request that passed the gate, in the project that it names."""
    caller: Caller = request.state.caller
    if writes and caller.read_only:
        raise ForbiddenError("this key is read-only; ask for a read-write one")
    named = request.query_params.get("project") or _header_text(request, PROJECT_HEADER)
    project = validation.storable(named, "the project", limits.LABEL_BYTES).strip()
    return caller.visit(caller.ctx, project) if project else caller.ctx


def _header_text(request: Request, name: str) -> str:
    # Starlette reads headers as Latin-1, and clients send UTF-8.
    return request.headers.get(name, "").encode("latin-1").decode(errors="surrogateescape")


async def described(
    key: Annotated[object, Depends(HTTPBearer(scheme_name="key", auto_error=False))],
    project: Annotated[
        str | None,
        Query(
            description="The caller's project: its id, its git remote's URL, or a name. The header"
            f" `{PROJECT_HEADER}` does the same. With neither, only global memories are in view."
        ),
    ] = None,
) -> None:
    """Puts what the gate and `context_of` read into the OpenAPI document."""


def _reader(request: Request) -> Context:
    return context_of(request, writes=False)


def _writer(request: Request) -> Context:
    return context_of(request, writes=True)


Reader = Annotated[Context, Depends(_reader)]
Writer = Annotated[Context, Depends(_writer)]
