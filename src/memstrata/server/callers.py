"""Who is calling, and the context that a route works in."""

from collections.abc import Callable
from dataclasses import replace
from typing import Annotated, NamedTuple

from fastapi import Depends, Query, Request
from fastapi.security import HTTPBearer

from memstrata.core import end_users
from memstrata.core.context import Context
from memstrata.domain import limits, validation
from memstrata.domain.errors import ForbiddenError, UsageError
from memstrata.domain.project import named_place

PROJECT_HEADER = "X-Memstrata-Project"
USER_HEADER = "X-Memstrata-User"


def _in_named_place(ctx: Context, project: str) -> Context:
    return replace(ctx, workspace=named_place(project))


class Caller(NamedTuple):
    ctx: Context
    read_only: bool = False
    service: bool = False
    visit: Callable[[Context, str], Context] = _in_named_place
    """Gives the context for the project that a request names."""


def context_of(request: Request, writes: bool, user: str | None = None) -> Context:
    """The context of a request that passed the gate, for the end user or project that it names."""
    caller: Caller = request.state.caller
    if writes and caller.read_only:
        raise ForbiddenError("this key is read-only; ask for a read-write one")
    users = {*request.query_params.getlist("user"), *([] if user is None else [user])}
    users |= set(map(_as_utf8, request.headers.getlist(USER_HEADER)))
    if users:
        require_service(request)
        if len(users) > 1:
            raise UsageError("the request names more than one user")
        return end_users.as_user(caller.ctx, users.pop())
    named = request.query_params.get("project") or _as_utf8(request.headers.get(PROJECT_HEADER, ""))
    project = validation.storable(named, "the project", limits.LABEL_BYTES).strip()
    return caller.visit(caller.ctx, project) if project else caller.ctx


def require_service(request: Request) -> None:
    if not request.state.caller.service:
        raise ForbiddenError("end users need a service key: `memstrata key create NAME --service`")


def _as_utf8(header: str) -> str:
    # Starlette reads headers as Latin-1, and clients send UTF-8.
    return header.encode("latin-1").decode(errors="surrogateescape")


async def described(
    key: Annotated[object, Depends(HTTPBearer(scheme_name="key", auto_error=False))],
    project: Annotated[
        str | None,
        Query(
            description="The caller's project: its id, its git remote's URL, or a name. The header"
            f" `{PROJECT_HEADER}` does the same. With neither, only global memories are in view."
        ),
    ] = None,
    user: Annotated[
        str | None,
        Query(
            description="With a service key, the end user to act for, in place of a project. The"
            f" header `{USER_HEADER}` does the same."
        ),
    ] = None,
) -> None:
    """Puts what the gate and `context_of` read into the OpenAPI document."""


def _reader(request: Request) -> Context:
    return context_of(request, writes=False)


def _writer(request: Request) -> Context:
    return context_of(request, writes=True)


async def _service(request: Request) -> Context:
    require_service(request)
    return context_of(request, writes=False)


Service = Annotated[Context, Depends(_service)]
Reader = Annotated[Context, Depends(_reader)]
Writer = Annotated[Context, Depends(_writer)]
