"""All that differs between `memstrata memory ...` in a shell and `/memory ...` in a chat."""

import json
import os
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import click

from memstrata.cli import support
from memstrata.core.context import Context
from memstrata.core.formats.decoding import read_stream, read_text
from memstrata.domain.errors import UsageError
from memstrata.domain.quoting import printable

TERMINAL = "memstrata.terminal"
_STDIN_NOTICE = "`-` reads stdin only in `memstrata memory`"


class Terminal(Protocol):
    prefix: str
    """How a `memory` command is typed here."""

    @property
    def context(self) -> Context: ...

    def out(self, text: str) -> None:
        """Show a result."""

    def say(self, text: str) -> None:
        """Show a notice."""

    def ask(self, question: str) -> bool: ...

    def text(self, words: tuple[str, ...]) -> str:
        """The text argument of `add` or `edit`."""

    def secret(self, given: str) -> str:
        """The text that `forget --containing` names."""

    def read(self, source: str) -> str:
        """The text of the file that `import` names."""

    def path(self, given: str) -> Path: ...


def terminal() -> Terminal:
    """The one that the running command was handed, or else the shell."""
    return click.get_current_context().meta.get(TERMINAL) or Shell()


def out_json(value: object) -> None:
    terminal().out(
        json.dumps(value, default=lambda item: item.to_dict(), ensure_ascii=False, indent=2)
    )


def go_ahead(question: str, yes: bool) -> None:
    if not (yes or terminal().ask(question)):
        raise UsageError("cancelled; nothing was changed")


def counted(memories: int) -> str:
    return f"{memories} {'memory' if memories == 1 else 'memories'}"


def one_scope(function: support.F) -> support.F:
    return support.combined(
        support.scope_flag("--project", "project", "This project's records."),
        support.scope_flag("--global", "global", "Global records."),
    )(function)


def yes_option(function: support.F) -> support.F:
    return click.option("--yes", "-y", is_flag=True, help="Do not ask.")(function)


class Shell:
    prefix = "memstrata memory"

    @property
    def context(self) -> Context:
        return support.context()

    def out(self, text: str) -> None:
        support.out(text)

    def say(self, text: str) -> None:
        support.say(text)

    def ask(self, question: str) -> bool:
        if not sys.stdin.isatty():
            support.confirm(question, given=False)
        return click.confirm(printable(question), err=True)

    def text(self, words: tuple[str, ...]) -> str:
        return support.text_from(words)

    def secret(self, given: str) -> str:
        if given == "-" and sys.stdin.isatty():
            return str(click.prompt("Text to forget", hide_input=True, err=True))
        return support.text_from([given])

    def read(self, source: str) -> str:
        if source == "-":
            return read_stream(sys.stdin.buffer, "standard input")
        return read_text(self.path(source))

    def path(self, given: str) -> Path:
        return Path(given)


@dataclass
class Chat:
    """`show(text, is_notice)` prints. `confirm(question)` is True for y, False for n or esc."""

    context: Context
    show: Callable[[str, bool], None]
    confirm: Callable[[str], bool]
    prefix: str = "/memory"

    def out(self, text: str) -> None:
        self.show(printable(text), False)

    def say(self, text: str) -> None:
        self.show(printable(text), True)

    def ask(self, question: str) -> bool:
        return self.confirm(printable(question))

    def text(self, words: tuple[str, ...]) -> str:
        if words == ("-",):
            raise UsageError(f"{_STDIN_NOTICE}; type the text here")
        return " ".join(words)

    def secret(self, given: str) -> str:
        return self.text((given,))

    def read(self, source: str) -> str:
        if source == "-":
            raise UsageError(f"{_STDIN_NOTICE}; give a file path here")
        return read_text(self.path(source))

    def path(self, given: str) -> Path:
        """A relative path stays in the workspace, and no path ends in a symbolic link."""
        path = Path(given)
        whole = Path(str(self.context.workspace)) / path
        if not path.is_absolute() and ".." in path.parts:
            raise UsageError(f"refused {given}: it contains `..`; give an absolute path")
        steps = [whole] if path.is_absolute() else [whole, *whole.parents][: len(path.parts)]
        if any(map(os.path.islink, steps)):
            raise UsageError(
                f"refused {given}: it goes through a symbolic link; give the real path"
            )
        return whole
