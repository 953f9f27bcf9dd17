"""Where a chat is read and shown: a terminal, or a pair of pipes."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from prompt_toolkit import Application, PromptSession
from prompt_toolkit.completion import NestedCompleter
from prompt_toolkit.key_binding import KeyBindings
from prompt_toolkit.layout import FormattedTextControl, Layout, Window
from prompt_toolkit.output.vt100 import Vt100_Output
from prompt_toolkit.patch_stdout import patch_stdout
from prompt_toolkit.shortcuts import CompleteStyle

from memstrata.domain.errors import UsageError
from memstrata.domain.quoting import printable

_PROMPT = "> "
_ESCAPE_SECONDS = 0.05
"""How long a lone Esc is given to turn out to be the start of an arrow key."""


class Terminal:
    """Finished lines scroll up. The line that the model is still writing is part of the prompt."""

    def __init__(self, memory_commands: Sequence[str]) -> None:
        words = {"/memory": set(memory_commands), "/clear": None, "/help": None, "/exit": None}
        self._unfinished = ""
        self._input: PromptSession[str] = PromptSession(
            lambda: f"{self._unfinished}\n{_PROMPT}" if self._unfinished else _PROMPT,
            completer=NestedCompleter.from_nested_dict(words),
            complete_while_typing=False,
            complete_style=CompleteStyle.READLINE_LIKE,
            erase_when_done=True,
        )
        if isinstance(output := self._input.output, Vt100_Output):
            # Nothing here needs the cursor's position, and some terminals never report it.
            output.enable_cpr = False

    @contextmanager
    def opened(self) -> Iterator[None]:
        with patch_stdout():
            yield

    def read(self) -> str:
        line = self._input.prompt()
        self.show(f"{_PROMPT}{line}", False)
        return line

    def show(self, text: str, is_notice: bool) -> None:
        sys.stdout.write(f"{printable(text)}\n")

    def stream(self, piece: str) -> None:
        finished, ended, self._unfinished = (self._unfinished + printable(piece)).rpartition("\n")
        if ended:
            self.show(finished, False)
        self._input.app.invalidate()

    def end_line(self) -> None:
        if self._unfinished:
            self.stream("\n")

    def confirm(self, question: str) -> bool:
        keys = KeyBindings()
        for key in ("y", "Y", "n", "N", "escape", "c-c", "c-d"):
            keys.add(key, eager=True)(lambda event: event.app.exit(event.data.lower() == "y"))
        shown = Window(FormattedTextControl(f"{question} [y/n]"), wrap_lines=True)
        asking: Application[bool] = Application(
            Layout(shown), key_bindings=keys, erase_when_done=True
        )
        asking.ttimeoutlen = _ESCAPE_SECONDS
        agreed = asking.run()
        self.show(f"{question} {'yes' if agreed else 'no'}", True)
        return agreed


class Pipes:
    """Replies and results go to standard output, and notices to standard error."""

    def __init__(self, lines: Iterable[str]) -> None:
        self._lines = iter(lines)
        self._in_a_line = False

    def read(self) -> str:
        if (line := next(self._lines, None)) is None:
            raise EOFError
        return line

    def show(self, text: str, is_notice: bool) -> None:
        print(printable(text), file=sys.stderr if is_notice else sys.stdout, flush=True)

    def stream(self, piece: str) -> None:
        print(printable(piece), end="", flush=True)
        self._in_a_line = not piece.endswith("\n")

    def end_line(self) -> None:
        if self._in_a_line:
            self.stream("\n")

    def confirm(self, question: str) -> bool:
        raise UsageError(f"{question} There is no terminal to ask on; pass --yes to go ahead")
