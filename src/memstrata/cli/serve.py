"""`serve` and `ui`."""

import logging
import signal
import socket
import sys
import threading
import webbrowser
from collections.abc import Callable
from contextlib import ExitStack, suppress
from importlib.util import find_spec
from typing import TYPE_CHECKING

import click

from memstrata.api.stack import stack_of
from memstrata.cli.support import context, out, say
from memstrata.core.context import Context
from memstrata.domain import limits
from memstrata.domain.errors import UsageError

if TYPE_CHECKING:
    from fastapi import FastAPI

LOOPBACK = "127.0.0.1"
_PORT = click.IntRange(0, 65535)

_WAIT_FOR_WRITERS = 60.0
"""Seconds. A request that waits holds a thread, so in the end it is told to try again."""


@click.command()
@click.option("--host", default=LOOPBACK, show_default=True, help="The address to listen on.")
@click.option("--port", type=_PORT, default=8420, show_default=True, help="0 takes a free one.")
@click.option("--all-stacks", is_flag=True, help="Serve each stack to the holders of its keys.")
@click.option(
    "--rate",
    type=click.IntRange(0),
    default=limits.REQUESTS_A_MINUTE,
    show_default=True,
    metavar="N",
    help="Requests a minute for each key, and ten times that for a service key. 0 is no limit.",
)
def serve(host: str, port: int, all_stacks: bool, rate: int) -> None:
    """Serve the REST API under /v1, and MCP at /mcp, to the holders of this stack's keys."""
    _require_extra()
    from memstrata.learning.maintenance import in_background
    from memstrata.server import running
    from memstrata.server.app import service_app
    from memstrata.server.keyring import Keyring
    from memstrata.server.rates import Rates

    ctx = context(wait=_WAIT_FOR_WRITERS, local=True)
    ctx.require_user("serve a stack")
    with running.listen(host, port, "--host or --port") as listening, ExitStack() as upkeep:

        def adopt(stack: Context) -> None:
            upkeep.callback(stack.store.db.close)
            upkeep.enter_context(in_background(stack))

        if not all_stacks and all(key.revoked_at for key in stack_of(ctx).keys.list()):
            say(f"No key opens this stack yet. Make one with: memstrata -s {ctx.stack} key create")
        if not running.is_loopback(listening):
            say("This is plain HTTP, so keys cross the network in the clear. Put TLS in front.")
        app = service_app(Keyring(ctx, adopt if all_stacks else None, Rates(rate)))
        upkeep.enter_context(in_background(ctx))
        served = "every stack" if all_stacks else f"stack {ctx.stack}"
        out(f"Serving {served} at {running.url_of(listening)}")
        _run(app, listening)


@click.command()
@click.option("--port", type=_PORT, default=0, help="By default, a free one.")
@click.option("--open/--no-open", "opens", default=True, help="Open a browser, or print the link.")
def ui(port: int, opens: bool) -> None:
    """Open a page to search, read and correct memories. It is served to this machine only."""
    _require_extra()
    from memstrata.learning.maintenance import in_background
    from memstrata.server import running
    from memstrata.server.ui import Door, ui_app

    ctx = context(wait=_WAIT_FOR_WRITERS)
    # A stack that cannot be read fails here, with its cause, and not in the browser.
    ctx.project()
    door = Door(ctx)
    with running.listen(LOOPBACK, port) as listening, in_background(ctx):
        app = ui_app(door, listening.getsockname()[1])

        def print_link() -> str:
            link = f"{running.url_of(listening)}/#token={door.new_token()}"
            out(link)
            return link

        first = print_link()
        say("The link works once. Press Enter for another, or Ctrl-C to stop.")
        if opens:
            # Some browsers do not return until they are closed.
            threading.Thread(target=webbrowser.open, args=[first], daemon=True).start()
        threading.Thread(target=_on_enter, args=[print_link], daemon=True).start()
        _run(app, listening)


def _require_extra() -> None:
    if not (find_spec("fastapi") and find_spec("uvicorn")):
        raise UsageError(
            'this needs the server extra; in a clone, run: pipx install --force ".[all]"'
        )


def _on_enter(action: Callable[[], object]) -> None:
    if sys.platform != "win32":
        # In a shell's background, reading the terminal then fails, and does not stop the server.
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTTIN])
    # Unbuffered, since a thread that holds the buffer's lock would keep Python from exiting.
    with suppress(OSError), open(0, "rb", buffering=0, closefd=False) as typed:
        for _ in typed:
            action()


def _run(app: "FastAPI", listening: socket.socket) -> None:
    from memstrata.server.running import server_for

    logging.basicConfig(level=logging.WARNING, format="%(asctime)s %(message)s", force=True)
    # uvicorn raises the signal again once it has drained; this way the stack is closed too.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        server_for(app).run([listening])
