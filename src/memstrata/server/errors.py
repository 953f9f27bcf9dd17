"""Every failure as one JSON shape with the status that fits it."""

import logging
from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel
from starlette.exceptions import HTTPException
from starlette.routing import compile_path

from memstrata.core.remote.link import ERROR_HEADER
from memstrata.domain import errors
from memstrata.domain.quoting import one_line

_LONGEST_MESSAGE = 600
_STATUSES = {
    errors.LimitError: 413,
    errors.ForbiddenError: 403,
    errors.UsageError: 422,
    errors.NotFoundError: 404,
    errors.ConflictError: 409,
}
_MEANINGS = {
    400: ("malformed", "The body is not JSON."),
    401: ("unauthorized", "The key is missing, unknown, revoked or for another stack."),
    403: ("forbidden", "The key may not do this."),
    404: ("not_found", "Nothing that the key may see has this id."),
    409: ("conflict", "The revision is stale, the key is taken or the state does not allow it."),
    413: ("too_large", "The input is past a limit."),
    422: ("invalid", "The input is not valid."),
    429: (
        "too_many_requests",
        "The key is over its rate; `Retry-After` gives the seconds to wait.",
    ),
    503: ("unavailable", "The database or a model cannot be used just now."),
}


class Problem(BaseModel):
    code: str
    message: str


class Failure(BaseModel):
    error: Problem


DOCUMENTED: dict[int | str, dict[str, Any]] = {
    status: {"model": Failure, "description": meaning} for status, (_, meaning) in _MEANINGS.items()
}


def response_for(error: Exception) -> Response:
    """What to answer to an `HTTPException`, a validation error or one of our own."""
    if isinstance(error, HTTPException):
        kind = {401: errors.ForbiddenError, 403: errors.ForbiddenError}.get(error.status_code)
        named = {ERROR_HEADER: (kind or errors.ServerError).__name__}
        return _failure(error.status_code, error.detail, {**named, **(error.headers or {})})
    if isinstance(error, RequestValidationError):
        return _invalid(error.errors()[0])
    status = _status_of(error)
    retry = {"Retry-After": "1"} if status == 503 else {}
    return _failure(status, message_for(error), {ERROR_HEADER: type(error).__name__, **retry})


def message_for(error: Exception) -> str:
    """What a remote caller is told."""
    if _status_of(error) != 503:
        return str(error)
    # The cause names files and hosts, which are for the operator and not for any caller.
    logging.getLogger("memstrata").error("%s", error)
    what = "the database" if isinstance(error, errors.StoreError) else "a model"
    return f"{what} is unavailable; try again shortly. The server's log has the cause"


def problem_of(error: errors.MemstrataError) -> Problem:
    return _problem(_status_of(error), message_for(error))


def handle_errors(app: FastAPI) -> None:
    async def answer(request: Request, error: Exception) -> Response:
        response = response_for(error)
        if response.status_code == 405 and (methods := _methods(app, request.scope["path"])):
            response.headers["Allow"] = methods
        return response

    for kind in (HTTPException, RequestValidationError, errors.MemstrataError):
        app.add_exception_handler(kind, answer)


def _methods(app: FastAPI, path: str) -> str | None:
    """Every method that a documented path takes. Starlette names only its first route's."""
    for template, operations in app.openapi()["paths"].items():
        if compile_path(template)[0].match(path):
            return ", ".join(operations).upper()
    return None


def _status_of(error: Exception) -> int:
    return next((status for kind, status in _STATUSES.items() if isinstance(error, kind)), 503)


def _problem(status: int, message: str) -> Problem:
    code = _MEANINGS[status][0] if status in _MEANINGS else HTTPStatus(status).name.lower()
    # A message may repeat input that is not valid Unicode.
    valid = message.encode(errors="replace").decode()
    return Problem(code=code, message=one_line(valid, _LONGEST_MESSAGE))


def _invalid(first: Mapping[str, Any]) -> Response:
    if first["type"] == "json_invalid":
        return _failure(400, f"the body is not valid JSON ({first['ctx']['error']})")
    if isinstance(first.get("input"), bytes):
        return _failure(400, "send the body as JSON, with Content-Type: application/json")
    part, *path = first["loc"]
    status = 413 if first["type"] == "too_long" else 422
    return _failure(status, f"{'.'.join(map(str, path)) or part}: {first['msg']}")


def _failure(status: int, message: str, headers: Mapping[str, str] | None = None) -> Response:
    body = Failure(error=_problem(status, message)).model_dump_json()
    challenge = {"WWW-Authenticate": "Bearer"} if status == 401 else {}
    return Response(body, status, {**challenge, **(headers or {})}, "application/json")
