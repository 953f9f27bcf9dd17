"""The command by which a client starts memstrata."""

import os
import sys
import sysconfig
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from memstrata.agents.config import shells
from memstrata.settings import DEFAULT_STACK

NAME = "memstrata"
PROJECTS_FLAG = "--projects"

SECRET_VARIABLES = ("MEMSTRATA_DATABASE_URL", "MEMSTRATA_KEY", "PGPASSWORD")
STORE_VARIABLES = (
    *SECRET_VARIABLES,
    *("MEMSTRATA_URL", "MEMSTRATA_OWNER", "MEMSTRATA_EMBEDDER", "XDG_DATA_HOME", "XDG_CONFIG_HOME"),
    *("XDG_CACHE_HOME", "HF_HOME", "HF_HUB_CACHE", "HUGGINGFACE_HUB_CACHE", "HF_HUB_OFFLINE"),
    *("PGHOST", "PGPORT", "PGUSER", "PGDATABASE", "PGPASSFILE", "PGSERVICE", "PGSSLMODE"),
)
"""What decides, besides the stack and the home, which memories a process opens and searches."""


@dataclass(frozen=True, slots=True)
class Launch:
    program: tuple[str, ...]
    stack: str = DEFAULT_STACK
    home: str | None = None
    """`MEMSTRATA_HOME`, which an app that was not started from this shell would not see."""
    projects: Path | None = None
    """For a relay, its list of projects, which also gives the stack and home of each."""

    @property
    def portable(self) -> bool:
        return self.program == (NAME,)

    @property
    def environment(self) -> dict[str, str]:
        return {"MEMSTRATA_HOME": self.home} if self.home else {}

    def hook(self, client: str) -> list[str]:
        home = ["--home", self.home] if self.home else []
        return [*self.program, "hook", client, *self._stack, *home, *self._projects]

    def server(self, workspace: Path | None = None) -> list[str]:
        where = ["--workspace", str(workspace)] if workspace else []
        return [*self.program, *self._stack, "mcp", *where, *self._projects]

    def for_model(self, shell: shells.Shell) -> str:
        """The start of every command that a model is told to run."""
        return shells.join([*self.program, *self._stack, "--as", "model"], shell, self.environment)

    @property
    def _stack(self) -> list[str]:
        return [] if self.stack == DEFAULT_STACK else ["-s", self.stack]

    @property
    def _projects(self) -> list[str]:
        return [PROJECTS_FLAG, self.projects.as_posix()] if self.projects else []


def this_program() -> tuple[str, ...]:
    """By its full path, since a client's PATH need not hold this environment."""
    for name in (NAME, f"{NAME}.exe"):
        if (script := Path(sysconfig.get_path("scripts"), name)).is_file():
            return (script.as_posix(),)
    # -P keeps a folder named memstrata in the project from being imported in our place.
    return (Path(sys.executable).as_posix(), "-P", "-m", NAME)


def variables_in_force() -> dict[str, str]:
    return {name: value for name in STORE_VARIABLES if (value := os.environ.get(name))}


def program_in(words: Sequence[str]) -> tuple[str, ...]:
    """The first words, if they start memstrata; otherwise none."""
    for module in (("-m", NAME), ("-P", "-m", NAME)):
        if tuple(words[1 : 1 + len(module)]) == module:
            return (words[0], *module)
    return (words[0],) if words and PurePosixPath(words[0].replace("\\", "/")).stem == NAME else ()


def hook_words(command: object, client: str) -> list[str] | None:
    """The words of `command` if it is our hook for this client, and not someone's script."""
    words = shells.split(command) if isinstance(command, str) else []
    at = len(program_in(words))
    compound = any(word[0] in "&|;<>" for word in words if word)
    return words if at and not compound and words[at : at + 2] == ["hook", client] else None
