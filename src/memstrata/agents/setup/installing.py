"""Working out every change to a client's files, and then making them."""

import difflib
import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from memstrata.agents.clients import CLIENTS, Client
from memstrata.agents.config.launch import NAME, Launch, this_program
from memstrata.agents.config.parts import Listing, Part
from memstrata.agents.setup.finding import look_at, project_root
from memstrata.core.context import Context
from memstrata.core.formats.decoding import read_text
from memstrata.core.formats.files import refuse_foreign_link, write_text
from memstrata.core.workspace import main_worktree
from memstrata.domain import validation
from memstrata.domain.errors import MemstrataError, UsageError


@dataclass(frozen=True, slots=True)
class Change:
    path: Path
    holds: tuple[str, ...]
    old: str | None
    """None if there is no file."""
    new: str

    @property
    def action(self) -> str:
        if self.new == (self.old or ""):
            return "unchanged"
        return "created" if self.old is None else "updated" if self.new else "deleted"

    def diff(self) -> str:
        """With no lines of context: the file may hold other servers' keys."""
        old, new = (self.old or "").splitlines(), self.new.splitlines()
        return "\n".join(list(difflib.unified_diff(old, new, n=0, lineterm=""))[2:])

    def to_dict(self) -> dict[str, Any]:
        return {"path": str(self.path), "action": self.action, "holds": self.holds}


@dataclass(frozen=True, slots=True)
class Plan:
    client: str
    root: Path | None
    """The project's folder, or None if it is for the user."""
    files: dict[Path, Change] = field(default_factory=dict)
    steps: list[str] = field(default_factory=list)
    """What is left for the user to do."""

    @property
    def changes(self) -> list[Change]:
        """Without the files that are not there and will not be."""
        return [change for change in self.files.values() if change.old or change.new]

    @property
    def changed(self) -> list[Change]:
        return [change for change in self.changes if change.action != "unchanged"]

    def add(self, parts: Iterable[Part], launch: Launch | None, root: Path | None = None) -> None:
        """Put the parts in or, with no `launch`, take them out. `root` is their repository."""
        for part in parts:
            path = part.path
            if root and path.is_relative_to(root):
                refuse_foreign_link(path, root)
            old = read_text(path) if path.exists() else None
            last = self.files.get(path) or Change(path, (), old, old or "")
            try:
                new = part.edit(launch)(last.new)
            except UsageError as error:
                raise UsageError(f"cannot change {path}: {error}") from None
            self.files[path] = Change(path, (*dict.fromkeys((*last.holds, part.holds)),), old, new)

    def to_dict(self) -> dict[str, Any]:
        scope = "project" if self.root else "user"
        return {"client": self.client, "scope": scope, "files": self.changes, "steps": self.steps}


def plan(
    ctx: Context,
    client: str,
    *,
    scope: str | None = None,
    remove: bool = False,
    portable: bool = False,
) -> Plan:
    """Nothing is written yet, so one file that cannot be parsed leaves all of them as they are."""
    known = CLIENTS[validation.choice(client, "client", CLIENTS)]
    root = root_for(ctx, scope) if known.project else None
    if scope == "project" and root is None:
        cause = "there is no project here" if known.project else f"{client} has no project settings"
        raise UsageError(f"{cause}; use --user")
    if portable and root is None:
        raise UsageError(
            "--portable is for a project's files, which others may share; leave it out"
        )
    home = str(ctx.folders.data) if os.environ.get("MEMSTRATA_HOME") else None
    here = None if remove else Launch(this_program(), ctx.stack, home)
    launch = Launch((NAME,), ctx.stack) if here and portable else here
    planned = Plan(client, root)
    try:
        planned.add(known.project(root) if known.project and root else known.user(), launch, root)
        if root and known.local:
            planned.add(known.local(main_worktree(root)), launch, main_worktree(root))
    except UsageError as error:
        advice = "" if "Nothing" in str(error) else ". Nothing was changed; fix or move it"
        raise UsageError(f"{error}{advice}") from None
    if known.project and not known.local and (root or remove):
        try:
            _plan_relay(planned, known, here)
        except UsageError as error:
            planned.steps.append(f"Subfolders and worktrees are left as they were: {error}.")
    planned.steps.extend([] if remove else _steps(known, root, portable))
    return planned


def plan_all(
    ctx: Context, *, scope: str | None = None, remove: bool = False, portable: bool = False
) -> list[Plan]:
    """For each installed client that can be set up so. Inside a project, that is for it alone."""
    root = root_for(ctx, scope)
    plans, found = [], [client for client in CLIENTS.values() if remove or client.is_installed]
    for client in found:
        if client.project or not root:
            try:
                plans.append(plan(ctx, client.name, scope=scope, remove=remove, portable=portable))
            except UsageError as error:
                ctx.warn(f"Left out {client.name}: {error}")
        elif not remove:
            ctx.warn(f"Left out {client.name}, which has no project settings; name it to add it.")
    if remove and not any(planned.changed for planned in plans):
        ctx.warn(f"No client is set up {'in this project' if root else 'for your user'}.")
    elif not plans:
        cause = "no client can be set up here" if found else "no client was found on this machine"
        raise UsageError(f"{cause}; name one of {', '.join(CLIENTS)}")
    return [planned for planned in plans if planned.changed or not remove]


def apply(ctx: Context, planned: Plan) -> None:
    ctx.require_user("change a client's settings")
    for change in planned.changed:
        if change.new or change.path.is_symlink():
            _write(change)
        else:
            _delete(change.path, (planned.root, CLIENTS[planned.client].folder(), Path.home()))


def root_for(ctx: Context, scope: str | None) -> Path | None:
    folder = ctx.workspace
    return project_root(folder) if scope != "user" and isinstance(folder, Path) else None


def _plan_relay(planned: Plan, client: Client, launch: Launch | None) -> None:
    """The user's settings hold a relay while its list has a project, unless they serve all."""
    path = client.projects_file
    if planned.root:
        planned.add([Listing(path, main_worktree(planned.root))], launch)
    wanted = bool(planned.files[path].new) if planned.root else path.exists()
    for part in client.user():
        there = look_at(part)
        for_all = planned.root and there.starts and not there.relays
        if part.relayed and part.holds != Part.holds and not for_all and (wanted or there.starts):
            planned.add([part], Launch(this_program(), projects=path) if wanted else None)


def _steps(client: Client, root: Path | None, portable: bool) -> list[str]:
    steps = [*(client.project_steps if root else ()), *client.steps]
    if os.environ.get("MEMSTRATA_DATABASE_URL"):
        steps.insert(0, f"Give {client.name} MEMSTRATA_DATABASE_URL too: it is written to no file.")
    if os.environ.get("MEMSTRATA_URL"):
        steps.insert(0, f"Give {client.name} MEMSTRATA_URL and its key, unless --url saved them.")
    if portable:
        steps.insert(0, f"Make sure that `memstrata` is on the PATH of {client.name}.")
    elif root and (root / ".git").exists():
        steps.append("These files name this machine's paths; before committing, add --portable.")
    return steps


def _write(change: Change) -> None:
    text = change.new or ("{}\n" if change.path.suffix == ".json" else "")
    if change.old and b"\r\n" in change.path.read_bytes():
        text = text.replace("\n", "\r\n")
    write_text(change.path, text)


def _delete(path: Path, tops: tuple[Path | None, ...]) -> None:
    try:
        path.unlink()
    except OSError as error:
        raise MemstrataError(f"cannot delete {path}: {error.strerror}") from None
    # The first folder that holds anything else ends it.
    with suppress(OSError):
        for folder in path.parents:
            if not any(top and top in folder.parents for top in tops) or folder == tops[0]:
                break
            folder.rmdir()
