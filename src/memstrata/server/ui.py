"""The local page: its files, and the one-time link that lets a browser in."""

import mimetypes
import secrets
import threading
from pathlib import Path

from fastapi import FastAPI, Request
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from memstrata.core.context import Context
from memstrata.records import projects
from memstrata.server.app import rest_app
from memstrata.server.callers import Caller
from memstrata.server.gate import bearer
from memstrata.server.routes import page

PAGE = Path(__file__).with_name("page")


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
    # Windows may have `.js` registered as plain text, which a browser will not run as a module.
    mimetypes.add_type("text/javascript", ".js")
    suffix = "" if port == 80 else f":{port}"
    app = rest_app(door.caller, hosts={f"127.0.0.1{suffix}", f"localhost{suffix}"})
    app.post("/session", include_in_schema=False)(door.enter)
    app.include_router(page.router, prefix="/v1")
    app.mount("/", StaticFiles(directory=PAGE, html=True))
    return app


def _same(given: str, expected: str | None) -> bool:
    return expected is not None and secrets.compare_digest(given.encode(), expected.encode())
