"""What `setup` and `doctor` need to know of a client."""

import os
import shutil
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from memstrata.agents.config.parts import Part


@dataclass(frozen=True, kw_only=True)
class Client:
    name: str
    program: str | None
    folder: Callable[[], Path]
    """Where it keeps the user's settings."""
    user: Callable[[], Sequence[Part]]
    project: Callable[[Path], Sequence[Part]] | None = None
    """Given the top of the project. Without it, the client is always set up for the user."""
    local: Callable[[Path], Sequence[Part]] | None = None
    """Settings for one repository that hold in all its folders and worktrees, and that are not
    meant for git. A client that has none gets a relay: see `agents.hooks.relay`."""
    history: Callable[[], Iterable[Path]] = tuple
    """The files of its past conversations."""
    steps: tuple[str, ...]
    """What is left for the user to do."""
    project_steps: tuple[str, ...] = ()

    @property
    def is_installed(self) -> bool:
        return self.folder().is_dir() or bool(self.program and shutil.which(self.program))

    @property
    def projects_file(self) -> Path:
        """The list that its relay goes by."""
        return self.folder() / "memstrata-projects.json"


def folder_from(variable: str, usual: Path) -> Path:
    return Path(os.environ.get(variable) or usual).expanduser()
