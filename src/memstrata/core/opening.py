"""Opening a stack."""

import math
import os
from pathlib import Path

from memstrata.core.context import Context, Listener, log
from memstrata.core.identity import current_project
from memstrata.domain import validation
from memstrata.domain.errors import UsageError
from memstrata.domain.times import Clock, system_clock
from memstrata.settings import DEFAULT_STACK, Settings, StrPath, find_folders
from memstrata.store.backends import open_repository

_WAITING = "Waiting for another writer to finish, such as an import."


def open_context(
    stack: str | None = None,
    workspace: StrPath | None = None,
    home: StrPath | None = None,
    clock: Clock | None = None,
    *,
    owner: str | None = None,
    database_url: str | None = None,
    listener: Listener = log,
    wait: float = math.inf,
) -> Context:
    """Arguments win over the environment, and an empty `database_url` means SQLite.

    `wait` is the seconds to wait for another writer. The listener hears of a long wait.
    """
    if database_url is None:
        database_url = os.environ.get("MEMSTRATA_DATABASE_URL", "")
    if stack is None:
        stack = os.environ.get("MEMSTRATA_STACK") or DEFAULT_STACK
    stack = validation.stack_name(stack)
    folders = find_folders(home)
    settings = Settings(folders.config_file, stack)
    store = open_repository(stack, folders.stacks, database_url, wait)
    store.db.on_wait = lambda: listener(_WAITING, True)
    return Context(
        find_project=current_project,
        stack=stack,
        store=store,
        database_url=database_url,
        folders=folders,
        settings=settings,
        workspace=_folder(workspace),
        owner=validation.owner(settings.owner if owner is None else owner),
        clock=clock or system_clock,
        listener=listener,
    )


def _folder(workspace: StrPath | None) -> Path:
    try:
        folder = Path(workspace or "").expanduser().absolute()
    except FileNotFoundError:
        raise UsageError("the current folder no longer exists; change to one that does") from None
    if not folder.is_dir():
        raise UsageError(f"the workspace {folder} is not a folder")
    return folder


def missing_stack(ctx: Context) -> str | None:
    """The stack's name, if it was asked for by name and nothing was ever written to it."""
    return None if ctx.server or ctx.stack == DEFAULT_STACK or ctx.store.db.exists() else ctx.stack
