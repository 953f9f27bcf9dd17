"""The local page: its files, and the one-time link that lets a browser in."""

import secrets
import threading
from pathlib import Path

from fastapi import FastAPI, Request, Response
from starlette.exceptions import HTTPException

from memstrata.core.context import Context
from memstrata.records import projects
from memstrata.server.app import rest_app
from memstrata.server.callers import Caller
from memstrata.server.gate import bearer
from memstrata.server.routes import page

PAGE = Path(__file__).with_name("page")
_STYLES = ("theme", "controls", "shell", "memories", "detail", "transcript", "views")
"""In the order in which they apply."""
_TYPES = {".html": "text/html", ".js": "text/javascript", ".svg": "image/svg+xml"}


class Door:
    """Trades a one-time token, which a browser's history or a process list may show, for a session.

    The session is a bearer token and not a cookie, since a cookie goes to every port of a host.
    """

    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx
        self._session = secrets.token_urlsafe(32)
        self._token: str | None = None
        self._lock = threading.Lock()

    def new_token(self) -> str:
        """A token in place of any that is still unused."""
        self._token = secrets.token_urlsafe(24)
        return self._token

    def enter(self, request: Request) -> dict[str, str]:
        with self._lock:
            if not _same(bearer(request), self._token):
                raise HTTPException(
                    401, "this link has been used; get a new one from `memstrata ui`"
                )
            self._token = None
        return {"session": self._session}

    def caller(self, session: str) -> Caller:
        if not _same(session, self._session):
            raise HTTPException(401, "this session has ended; get a new link from `memstrata ui`")
        return Caller(self._ctx, visit=projects.visit)


def ui_app(door: Door, port: int) -> FastAPI:
    """The REST API as the local user, with the page at `/`."""
    suffix = "" if port == 80 else f":{port}"
    app = rest_app(door.caller, hosts={f"127.0.0.1{suffix}", f"localhost{suffix}"})
    app.post("/session", include_in_schema=False)(door.enter)
    app.include_router(page.router, prefix="/v1")
    files = _files()

    async def send_file(request: Request) -> Response:
        content, kind = files[request.url.path]
        return Response(content, media_type=kind)

    for path in files:
        app.add_route(path, send_file)
    return app


def _files() -> dict[str, tuple[bytes, str]]:
    """The content and type at each address. The styles come as one, to save requests."""
    files = {
        f"/{path.relative_to(PAGE).as_posix()}": (path.read_bytes(), _TYPES[path.suffix])
        for path in PAGE.rglob("*")
        if path.suffix in _TYPES
    }
    styles = b"".join((PAGE / "styles" / f"{name}.css").read_bytes() for name in _STYLES)
    return files | {"/": files["/index.html"], "/styles/all.css": (styles, "text/css")}


def _same(given: str, expected: str | None) -> bool:
    return expected is not None and secrets.compare_digest(given.encode(), expected.encode())
