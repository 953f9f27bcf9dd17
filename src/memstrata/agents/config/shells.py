"""Quoting and splitting command lines for a POSIX shell or PowerShell."""

import re
import shlex
import shutil
import sys
from collections.abc import Mapping, Sequence
from typing import Literal

Shell = Literal["posix", "powershell"]

# PowerShell ends a string at a typographic apostrophe too.
_QUOTES = "'\u2018\u2019\u201a\u201b"
_POWERSHELL_WORD = rf"'((?:[^{_QUOTES}]|[{_QUOTES}]{{2}})*+)'(?!\S)|(\S+)"


def native() -> Shell:
    """The shell through which clients run a hook on this system."""
    return "powershell" if sys.platform == "win32" else "posix"


def join(words: Sequence[str], shell: Shell, variables: Mapping[str, str] | None = None) -> str:
    settings = (variables or {}).items()
    if shell == "posix":
        before = [f"{name}={shlex.quote(value)}" for name, value in settings]
        return " ".join([*before, shlex.join(words)])
    before = [f"$env:{name} = {_string(value)};" for name, value in settings]
    quoted = [word if re.fullmatch(r"[\w./:-]+", word, re.A) else _string(word) for word in words]
    # Without `&` a quoted program is only a string. A line with no quotes suits every shell.
    return " ".join([*before, *(["&"] if quoted != list(words) else []), *quoted])


def split(command: str) -> list[str]:
    """The words of a line of either kind. Empty if its quotes do not match."""
    if command.startswith("& "):
        found = re.findall(_POWERSHELL_WORD, command[2:])
        return [bare or re.sub(rf"[{_QUOTES}]([{_QUOTES}])", r"\1", text) for text, bare in found]
    try:
        return shlex.split(command)
    except ValueError:
        return []


def invocation(command: str, shell: Shell) -> list[str]:
    """The arguments that run `command` as a client does."""
    if shell == "posix":
        return [shutil.which("bash") or "sh", "-c", command]
    program = shutil.which("pwsh") or "powershell"
    return [program, "-NoProfile", "-NonInteractive", "-Command", command]


def _string(text: str) -> str:
    return "'" + re.sub(f"[{_QUOTES}]", r"\g<0>\g<0>", text) + "'"
