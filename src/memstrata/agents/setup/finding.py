"""Finding where a client's hooks, server and instructions go, and which are installed."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from memstrata.agents.clients import Client
from memstrata.agents.config.launch import NAME
from memstrata.agents.config.parts import Hooks, Part, Start
from memstrata.core.formats.decoding import read_text
from memstrata.core.workspace import main_worktree
from memstrata.domain.errors import UsageError


class Installed(NamedTuple):
    part: Part
    starts: list[Start]
    root: Path | None = None
    """The project that it is for. None if it is for the user."""
    fault: str | None = None
    """Why the file, which mentions us, cannot be read."""
    disabled: bool = False

    @property
    def relays(self) -> bool:
        return any(start.relays for start in self.starts)


def project_root(folder: Path) -> Path | None:
    """The top of the git working copy, or else `folder`. None in the home folder and above it."""
    folder, home = folder.resolve(), Path.home().resolve()
    upward = [path for path in (folder, *folder.parents) if not home.is_relative_to(path)]
    return next((path for path in upward if (path / ".git").exists()), next(iter(upward), None))


def installed(client: Client, folder: Path) -> Iterator[Installed]:
    """The parts that start memstrata: the project's, and then the user's."""
    root = project_root(folder) if client.project else None
    own = [*client.project(root)] if client.project and root else []
    own += client.local(main_worktree(root)) if client.local and root else []
    found = [*(look_at(part, root) for part in own), *map(look_at, client.user())]
    return (installed for installed in found if installed.starts or installed.fault)


def look_at(part: Part, root: Path | None = None) -> Installed:
    try:
        text = read_text(part.path) if part.path.is_file() else ""
        starts = part.starts(text) if NAME in text else []
        off = starts and isinstance(part, Hooks) and part.read(text).get("disableAllHooks")
        return Installed(part, starts, root, disabled=off is True)
    except UsageError as error:
        return Installed(part, [], root, str(error))
