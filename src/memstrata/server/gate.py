"""What every request passes before a route sees it: Host, Origin, the key, then the body's limits.

FastAPI parses a body before it runs a route's dependencies, so these checks cannot be
dependencies: a caller with no key would have 16 MiB parsed first.
"""

from collections.abc import Callable, Collection
from contextlib import suppress
from itertools import accumulate

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from memstrata.domain import limits
from memstrata.domain.errors import LimitError, MemstrataError
from memstrata.server.callers import Caller
from memstrata.server.errors import response_for
from memstrata.text.redaction import telling

Authenticate = Callable[[str], Caller]
"""Takes a bearer token, and raises a 401 unless it is good. It may block."""

_NEED_A_KEY = ("/v1/", "/mcp")
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self';"
        " connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none';"
        " require-trusted-types-for 'script'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
NOTICE_HEADER = "X-Memstrata-Notice"
_NOT_BRACKETS = bytes(set(range(256)) - set(b'[]{}"'))
_STEPS = {ord("["): 1, ord("{"): 1, ord("]"): -1, ord("}"): -1}


class Gate:
    def __init__(
        self, app: ASGIApp, authenticate: Authenticate, hosts: Collection[str] | None = None
    ) -> None:
        """`hosts` are the Host headers to accept; None accepts any."""
        self._app = app
        self._authenticate = authenticate
        self._hosts = hosts

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
                if notices and message["status"] < 400:
                    MutableHeaders(scope=message)[NOTICE_HEADER] = " ".join(notices)
            await send(message)

        with suppress(ClientDisconnect), telling() as notices:
            try:
                body = await self._admit(Request(scope, receive))
            except (HTTPException, MemstrataError) as error:
                await response_for(error)(scope, receive, send_with_headers)
            else:
                await self._app(scope, _replaying(body, receive), send_with_headers)

    async def _admit(self, request: Request) -> bytes:
        host = request.headers.get("host", "").lower()
        if self._hosts is not None and host not in self._hosts:
            raise HTTPException(403, "this server does not answer to that host name")
        origin = request.headers.get("origin")
        if origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}"):
            raise HTTPException(403, "pages of other sites may not call this server")
        path = request.scope["path"].removeprefix(request.scope.get("root_path", ""))
        if not path.startswith(_NEED_A_KEY):
            # No open route takes a body, so none is read from a caller who has shown no key.
            return b""
        request.state.caller = await run_in_threadpool(self._authenticate, bearer(request))
        body = await _read(request)
        if body.count(b"[") + body.count(b"{") > limits.NESTING:
            await run_in_threadpool(_check_nesting, body)
        return body


def bearer(request: Request) -> str:
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() != "bearer" or not token.strip():
        raise HTTPException(401, "send a key in the header `Authorization: Bearer KEY`")
    return token.strip()


async def _read(request: Request) -> bytes:
    too_large = LimitError(
        f"the body is over the limit of {limits.describe(limits.BODY_BYTES)}; send it in parts"
    )
    if int(request.headers.get("content-length", 0)) > limits.BODY_BYTES:
        raise too_large
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > limits.BODY_BYTES:
            raise too_large
    return bytes(body)


def _check_nesting(body: bytes) -> None:
    """Counts the brackets outside strings, in linear time and before anything is built."""
    unescaped = body.replace(b"\\\\", b"").replace(b'\\"', b"")
    marks = unescaped.translate(None, _NOT_BRACKETS).replace(b'""', b"")
    brackets = b"".join(marks.split(b'"')[::2])
    if any(depth > limits.NESTING for depth in accumulate(map(_STEPS.__getitem__, brackets))):
        raise LimitError(f"the body is nested over the limit of {limits.NESTING} levels")


def _replaying(body: bytes, receive: Receive) -> Receive:
    waiting: list[Message] = [{"type": "http.request", "body": body}]

    async def replay() -> Message:
        return waiting.pop() if waiting else await receive()

    return replay
