"""The applications: the REST API, and the service that adds MCP to it."""

from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager
from importlib.metadata import version
from typing import Any

from fastapi import Depends, FastAPI

from memstrata.core.context import Context
from memstrata.domain import limits
from memstrata.server import callers, errors
from memstrata.server.gate import Authenticate, Gate
from memstrata.server.keyring import Keyring
from memstrata.server.routes import (
    calls,
    changes,
    conversations,
    end_users,
    learned,
    long_term,
    memories,
    recall,
    stack,
    suggestions,
)


def rest_app(
    authenticate: Authenticate, hosts: Collection[str] | None = None, **options: Any
) -> FastAPI:
    app = FastAPI(
        title="memstrata",
        summary="Memory for AI agents.",
        version=version("memstrata"),
        # The interactive pages would load their scripts from the network.
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,
        **options,
    )
    for module in (
        memories,
        changes,
        recall,
        conversations,
        learned,
        suggestions,
        long_term,
        stack,
        end_users,
    ):
        app.include_router(
            module.router,
            prefix="/v1",
            dependencies=[Depends(callers.described)],
            responses=errors.DOCUMENTED,
        )
    errors.handle_errors(app)
    app.add_middleware(Gate, authenticate=authenticate, hosts=hosts)
    return app


def service_app(keyring: Keyring) -> FastAPI:
    """What `serve` runs. MCP is stateless, so any of several servers can take any request."""
    # Imported here, since it takes a second and the page has no use for it.
    from mcp.server.transport_security import TransportSecuritySettings

    from memstrata.agents.mcp_server import build_server

    def context_for(call: Any, writes: bool) -> Context:
        return callers.context_of(call.request_context.request, writes)

    mcp = build_server(context_for, errors.message_for)
    transport = mcp.streamable_http_app(
        stateless_http=True,
        json_response=True,
        max_request_body_size=limits.BODY_BYTES,
        # The gate has checked the origin and the key, whatever name the server goes by.
        transport_security=TransportSecuritySettings(enable_dns_rebinding_protection=False),
    )

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        async with mcp.session_manager.run():
            yield

    app = rest_app(keyring.caller, lifespan=lifespan)
    app.include_router(calls.router, prefix="/v1")
    app.router.routes.extend(transport.routes)

    @app.get("/healthz", tags=["stack"], responses={503: errors.DOCUMENTED[503]})
    def healthz() -> dict[str, str]:
        """Whether the server can read its database. It needs no key."""
        keyring.check()
        return {"status": "ok"}

    return app
