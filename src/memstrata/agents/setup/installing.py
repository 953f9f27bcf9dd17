"""Working out every change to a client's files, and then making them."""

import difflib
import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from memstrata.agents.setup import documents, entries, snippets
from memstrata.agents.setup.clients import CLIENTS, Files, project_root
from memstrata.agents.setup.documents import Edit
from memstrata.agents.setup.launch import NAME, Launch, this_program
from memstrata.core.context import Context
from memstrata.domain import validation
from memstrata.domain.errors import MemstrataError, UsageError
from memstrata.formats.files import refuse_foreign_link, write_text
from memstrata.formats.text import read_text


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
    changes: list[Change]
    steps: list[str]
    """What is left for the user to do."""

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
    root = None
    if scope != "user" and known.project and isinstance(ctx.workspace, Path):
        root = project_root(ctx.workspace)
    if scope == "project" and root is None:
        cause = "there is no project here" if known.project else f"{client} has no project settings"
        raise UsageError(f"{cause}; use --user")
    if portable and root is None:
        raise UsageError(
            "--portable is for a project's files, which others may share; leave it out"
        )
    files = known.project(root) if known.project and root else known.user()
    home = str(ctx.folders.data) if os.environ.get("MEMSTRATA_HOME") and not portable else None
    launch = Launch((NAME,) if portable else this_program(), ctx.stack, home)
    # These two start servers in a folder of their own choosing.
    workspace = {"claude-desktop": Path.home(), "cursor": None if portable else root}.get(client)
    changes: dict[Path, Change] = {}
    for path, what, edit in _edits(client, files, None if remove else launch, workspace):
        if root:
            refuse_foreign_link(path, root)
        if path not in changes:
            old = read_text(path) if path.exists() else None
            changes[path] = Change(path, (), old, old or "")
        last = changes[path]
        try:
            changes[path] = Change(path, (*last.holds, what), last.old, edit(last.new))
        except UsageError as error:
            raise UsageError(
                f"cannot change {path}: {error}. Nothing was changed; mend or move it and try again"
            ) from None
    steps = [] if remove else _steps(client, root, portable)
    return Plan(client, root, list(changes.values()), steps)


def apply(ctx: Context, planned: Plan) -> None:
    ctx.require_user("change a client's settings")
    for change in planned.changes:
        if change.action == "unchanged":
            continue
        if change.new or change.path.is_symlink():
            _write(change)
        else:
            _delete(change.path, planned.root or Path.home())


def _edits(
    client: str, files: Files, launch: Launch | None, workspace: Path | None
) -> Iterator[tuple[Path, str, Edit]]:
    """With no `launch`, the edits that take everything out again."""
    if files.hooks:
        hooks = partial(entries.remove_hooks, client=client)
        if launch:
            hooks = partial(entries.add_hooks, client=client, command=launch.hook(client))
        yield files.hooks, "hooks", documents.json_edit(hooks)
    if files.server:
        table = "mcp_servers" if client == "codex" else "mcpServers"
        server = partial(entries.remove_server, table=table)
        if launch:
            typed = {"type": "stdio"} if client == "cursor" else {}
            start = {"words": launch.server(workspace), "environment": launch.environment}
            server = partial(entries.add_server, table=table, **start, **typed)  # type: ignore[arg-type]
        edit = documents.toml_edit if client == "codex" else documents.json_edit
        yield files.server, "MCP server", edit(server)
    if files.instructions:
        own_files = {"claude-code": snippets.skill, "cursor": snippets.cursor_rule}
        section = snippets.instructions if files.hooks else snippets.shell_instructions
        body = own_files.get(client, section)(launch.for_model()) if launch else None
        if client in own_files:
            yield files.instructions, "instructions", documents.file_edit(snippets.MARK, body)
        else:
            yield files.instructions, "instructions", documents.section_edit(NAME, body)


def _steps(client: str, root: Path | None, portable: bool) -> list[str]:
    known = CLIENTS[client]
    steps = [*(known.project_steps if root else known.user_steps), *known.steps]
    if os.environ.get("MEMSTRATA_DATABASE_URL"):
        steps.insert(0, f"Give {client} MEMSTRATA_DATABASE_URL too: it was written to no file.")
    if portable:
        steps.insert(0, f"Make sure that `memstrata` is on the PATH that {client} starts with.")
    elif root and (root / ".git").exists():
        steps.append("These files name this machine's paths; before committing, add --portable.")
    return steps


def _write(change: Change) -> None:
    text = change.new or ("{}\n" if change.path.suffix == ".json" else "")
    if change.old and b"\r\n" in change.path.read_bytes():
        text = text.replace("\n", "\r\n")
    write_text(change.path, text)


def _delete(path: Path, top: Path) -> None:
    try:
        path.unlink()
    except OSError as error:
        raise MemstrataError(f"cannot delete {path}: {error.strerror}") from None
    # The first folder that holds anything else ends it.
    with suppress(OSError):
        for folder in path.parents:
            if folder != top and folder.is_relative_to(top):
                folder.rmdir()
