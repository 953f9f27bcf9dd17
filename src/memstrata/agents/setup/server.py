"""Choosing a server with `setup --url`, and checking it with `doctor`."""

from functools import partial
from pathlib import Path

from memstrata.capture import backlog, switch
from memstrata.core import identity
from memstrata.core.context import Context
from memstrata.core.remote import choosing
from memstrata.core.remote.address import Address
from memstrata.core.remote.calls import served
from memstrata.core.remote.opening import Access, access, on_server
from memstrata.core.workspace import main_worktree
from memstrata.domain.errors import ServerError, TimedOutError
from memstrata.learning.doctor import Check, Finding, attempt

_SECONDS = 10.0


def known_key(ctx: Context, url: str) -> str | None:
    """From the environment, or else the one that is saved here for this server."""
    folder = ctx.workspace if isinstance(ctx.workspace, Path) else Path.home()
    saved = choosing.saved_for(ctx.folders, ctx.stack, folder, ctx.warn)
    return choosing.key_for(ctx.folders, url, saved, folder, ctx.warn)


def try_server(ctx: Context, address: Address) -> None:
    """Say what the key opens. A wrong key is an error; a server that is down is not."""
    remote = on_server(ctx, address, _SECONDS)
    try:
        ctx.notice(_finding(address, access(remote))[1])
    except (ServerError, TimedOutError) as error:
        ctx.warn(f"The key was not checked: {error}")
    finally:
        remote.close()


def choose_server(ctx: Context, root: Path | None, url: str, key: str | None) -> None:
    """For the project at `root` and all its worktrees or, with None, for the user."""
    ctx.require_user("choose a server")
    identity.keep_machine_id(ctx.folders)
    choosing.save(ctx.folders, ctx.stack, root and main_worktree(root), url, key)


@served("project", "write")
def register_project(ctx: Context) -> None:
    with ctx.store.write():
        identity.project_for_write(ctx, "project")


def check_server(ctx: Context, address: Address) -> list[Check]:
    return [
        attempt("server", lambda: _finding(address, access(ctx))),
        attempt("capture", partial(_capture, ctx)),
    ]


def _finding(address: Address, allowed: Access) -> Finding:
    doubts = {
        "The key is read-only, so conversations are not captured.": allowed.read_only,
        "The key is a model's, so nothing is learned from what you say.": allowed.author == "model",
        "This is plain HTTP: the key and your text cross the network unencrypted.": (
            address.is_exposed
        ),
    }
    found = [doubt for doubt, holds in doubts.items() if holds]
    opens = f"{address.url} knows you as {allowed.owner}, in stack {allowed.stack}."
    return "warning" if found else "ok", " ".join([opens, *found])


def _capture(ctx: Context) -> Finding:
    state = f"{'on' if switch.is_capturing(ctx) else 'off'} here"
    if waiting := backlog.count(ctx):
        return "warning", f"{state}; conversations that the next hook will send: {waiting}"
    return "ok", state
