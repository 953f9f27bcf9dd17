"""The route of this package's own clients: `connect`, and hooks, MCP and commands on a server.

It is left out of the OpenAPI document. Programs in other languages use the other routes.
"""

import inspect
import logging
from dataclasses import dataclass, replace
from functools import cache
from importlib import import_module
from typing import Any

from fastapi import APIRouter, Request, Response
from pydantic import TypeAdapter
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException

from memstrata.core.remote import wire
from memstrata.core.remote.calls import SERVED, Call
from memstrata.domain.errors import MemstrataError, UsageError
from memstrata.domain.memory import Actor
from memstrata.domain.project import Place, checked_place
from memstrata.server import callers

router = APIRouter(include_in_schema=False)

# Importing a module adds its functions to `SERVED`.
_SERVING = {
    "agents": "hooks.handling mcp_server setup.server",
    "api": "calls end_users erasing status",
    "capture": "capture ingest_files ingest_notes storing",
    "core": "checkpoints provenance reading remote.opening",
    "learning": "ingesting review suggestions",
    "recall": "context load search",
    "records": "entries records related sharing",
}
for _package, _modules in _SERVING.items():
    for _module in _modules.split():
        import_module(f"memstrata.{_package}.{_module}")


@dataclass(frozen=True)
class _Sent:
    place: Place
    author: Actor
    user: str | None
    arguments: dict[str, Any]


@router.post("/calls/{name}")
async def call(name: str, request: Request) -> Response:
    if name not in SERVED:
        raise HTTPException(501, f"the server has no call {name}; upgrade it")
    reply = await run_in_threadpool(_run, SERVED[name], request, await request.body())
    return Response(reply, media_type="application/json")


def _run(call: Call, request: Request, body: bytes) -> bytes:
    sent = _read(call, body)
    needs = call.needs(sent.arguments) if callable(call.needs) else call.needs
    caller = callers.context_of(request, needs == "write", sent.user)
    if needs == "service":
        callers.require_service(request)
    notices: list[tuple[str, bool]] = []
    ctx = replace(
        caller.acting_as("model" if sent.author == "model" else None),
        workspace=caller.workspace if caller.end_user else checked_place(sent.place),
        listener=lambda *notice: notices.append(notice),
        operator=caller.listener,
    )
    try:
        result = call.function(ctx, **sent.arguments)
    except MemstrataError:
        raise
    except (AttributeError, LookupError, TypeError, ValueError):
        logging.getLogger("memstrata").exception("the call %s failed", call.name)
        raise UsageError(f"an argument of {call.name} is of the wrong type") from None
    return wire.dumps({"result": wire.packed(result), "notices": notices})


def _read(call: Call, body: bytes) -> _Sent:
    types = {"Place": Place, **wire.types_in(call.function, result=False)}
    try:
        sent: _Sent = _build(_Sent, wire.loads(body, types, _build))
        inspect.signature(call.function).bind(None, **sent.arguments)
    except (LookupError, TypeError, ValueError):
        raise HTTPException(
            400,
            f"the server cannot read this call to {call.name}; run the same version on both ends",
        ) from None
    return sent


def _build(kind: type, fields: dict[str, Any]) -> Any:
    return _adapter(kind).validate_python(fields)


@cache
def _adapter(kind: type) -> TypeAdapter[Any]:
    return TypeAdapter(kind)
