"""The command by which a client starts memstrata."""

import shlex
import sys
import sysconfig
from dataclasses import dataclass
from pathlib import Path, PurePath

from memstrata.settings import DEFAULT_STACK

NAME = "memstrata"


@dataclass(frozen=True, slots=True)
class Launch:
    program: tuple[str, ...]
    stack: str
    home: str | None
    """`MEMSTRATA_HOME`, which an app that was not started from this shell would not see."""

    @property
    def environment(self) -> dict[str, str]:
        return {"MEMSTRATA_HOME": self.home} if self.home else {}

    def hook(self, client: str) -> str:
        home = ["--home", self.home] if self.home else []
        return shlex.join([*self.program, "hook", client, *self._stack, *home])

    def server(self, workspace: Path | None = None) -> list[str]:
        where = ["--workspace", str(workspace)] if workspace else []
        return [*self.program, *self._stack, "mcp", *where]

    def for_model(self) -> str:
        """The start of every command that a model is told to run."""
        settings = [f"{name}={shlex.quote(value)} " for name, value in self.environment.items()]
        return "".join(settings) + shlex.join([*self.program, *self._stack, "--as", "model"])

    @property
    def _stack(self) -> list[str]:
        return [] if self.stack == DEFAULT_STACK else ["-s", self.stack]


def this_program() -> tuple[str, ...]:
    """By its full path, since a client's PATH need not hold this environment."""
    for name in (NAME, f"{NAME}.exe"):
        if (script := Path(sysconfig.get_path("scripts"), name)).is_file():
            return (script.as_posix(),)
    # -P keeps a folder named memstrata in the project from being imported in our place.
    return (Path(sys.executable).as_posix(), "-P", "-m", NAME)


def hook_words(command: object, client: str) -> list[str] | None:
    """The words of `command` if it is our hook for this client, and not someone's script."""
    try:
        words = shlex.split(command) if isinstance(command, str) else []
        at = words.index("hook")
    except ValueError:
        return None
    program = words[:at]
    direct = len(program) == 1 and PurePath(program[0]).stem == NAME
    ours = direct or program[1:] in (["-m", NAME], ["-P", "-m", NAME])
    compound = any(word[:1] in "&|;<>" for word in words if word)
    return words if ours and not compound and words[at + 1 : at + 2] == [client] else None
