"""`memstrata hook CLIENT`: one event from standard input. Whatever happens, it exits 0.

It runs before every prompt, so it imports little, and each thing only when it is needed.
"""

import gc
import os
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, NoReturn

from memstrata.domain.errors import LimitError, MemstrataError, UsageError

if TYPE_CHECKING:
    from memstrata.agents.hooks.protocol import Event

_FLAGS = {"-s": "stack"} | {
    f"--{name}": name for name in ("stack", "home", "workspace", "projects")
}
_EVENT_BYTES = 16 << 20
_SECONDS_FOR_INPUT = 2.5
_SECONDS_TO_SPARE = 0.5


def main(args: Sequence[str]) -> NoReturn:
    # The process is too short to have garbage worth collecting, on the way or at the end.
    gc.disable()
    try:
        _Run(args).run()
    finally:
        os._exit(0)


class _Run:
    def __init__(self, args: Sequence[str]) -> None:
        self._options, self._words = _parse(args)
        self._label = " ".join(self._words[:1])
        self._timer: threading.Timer | None = None

    def run(self) -> None:
        from memstrata.agents.hooks import protocol as protocol

        client, event, context = self._label, None, ""
        try:
            self._check_arguments(list(protocol.EVENTS))
            self._give_up_in(_SECONDS_FOR_INPUT)
            event = protocol.read_event(client, _read_input())
            self._label += f" {event.name}"
            if event.moment and self._takes(client, event):
                self._give_up_in(protocol.TIMEOUTS[event.moment] - _SECONDS_TO_SPARE)
                from memstrata.agents.hooks.handling import handle

                context = handle(event, self._log, **self._options)
        except MemstrataError as error:
            self._log(str(error))
        except Exception as error:  # noqa: BLE001 (a hook must never break its client)
            import traceback

            # The message of an unforeseen error might quote a memory, so its place is logged.
            frame = traceback.extract_tb(error.__traceback__)[-1]
            self._log(f"{type(error).__name__} at {frame.filename}:{frame.lineno}")
        if client in protocol.EVENTS and (reply := protocol.reply(client, event, context)):
            with suppress(BrokenPipeError):
                print(reply, flush=True)

    def _takes(self, client: str, event: "Event") -> bool:
        """Whether the event is for this hook. A relay gets its options from its list here."""
        from pathlib import Path

        from memstrata.agents.hooks import relay
        from memstrata.settings import find_folders

        if projects := self._options.pop("projects", None):
            listed = relay.options_in(Path(event.folder), Path(projects))
            if listed is None:
                return False
            self._options = listed | self._options
        about = f"{self._options.get('stack')} {event.conversation} {event.name} {event.agent}"
        folders = find_folders(self._options.get("home"))
        return relay.claim(folders, about, f"{client} relay" if projects else client)

    def _check_arguments(self, clients: list[str]) -> None:
        if len(self._words) > 1:
            raise UsageError(f"bad argument in {' '.join(self._words)!r}; run `memstrata setup`")
        if self._label not in clients:
            raise UsageError(f"name the client, one of: {', '.join(clients)}")

    def _give_up_in(self, seconds: float) -> None:
        """Leave before the client's patience ends. Every write is atomic, so nothing is hurt."""

        def give_up() -> None:
            self._log(f"gave up after {seconds:g} seconds")
            os._exit(0)

        if self._timer:
            self._timer.cancel()
        self._timer = threading.Timer(seconds, give_up)
        self._timer.start()

    def _log(self, cause: str) -> None:
        from memstrata.agents.hooks import log as hooks_log
        from memstrata.settings import find_folders

        hooks_log.write(find_folders(self._options.get("home")), f"{self._label}: {cause}")


def _parse(args: Sequence[str]) -> tuple[dict[str, str], list[str]]:
    """The known options, and all other words. A parser from a library would exit 2 on a mistake."""
    options, words, rest = {}, [], list(args)
    while rest:
        word = rest.pop(0)
        flag, joined, value = word.partition("=")
        if flag in _FLAGS and (joined or rest):
            options[_FLAGS[flag]] = value if joined else rest.pop(0)
        else:
            words.append(word)
    return options, words


def _read_input() -> bytes:
    if sys.stdin is None or sys.stdin.isatty():
        raise UsageError(
            "a client runs this with an event on standard input; see `memstrata setup`"
        )
    data = sys.stdin.buffer.read(_EVENT_BYTES + 1)
    if len(data) > _EVENT_BYTES:
        raise LimitError(f"the event is over the limit of {_EVENT_BYTES >> 20} MiB")
    return data
