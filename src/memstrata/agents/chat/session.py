"""Handling each typed line, while replies run in the background."""

import re
import threading
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import Protocol

from memstrata.agents.chat.conversation import Audience, CancelledError, Conversation
from memstrata.domain.errors import MemstrataError

_COMMAND = re.compile(r"/([A-Za-z]+)(?:\s+(.*))?", re.DOTALL)
_HELP = """\
/memory COMMAND  List, search, add, edit and erase records; see /memory help.
/clear           Begin a new conversation.
/exit            Leave. So does Ctrl-D.
Ctrl-C stops a reply. Commands work while the model is answering."""


class Screen(Audience, Protocol):
    def read(self) -> str:
        """The next line; `EOFError` at the end, and `KeyboardInterrupt` for Ctrl-C."""

    def show(self, text: str, is_notice: bool) -> None: ...

    def confirm(self, question: str) -> bool: ...


class Session:
    """`run_memory` runs what follows `/memory` and returns its exit code."""

    def __init__(
        self, conversation: Conversation, screen: Screen, run_memory: Callable[[str], int]
    ) -> None:
        self._conversation = conversation
        self._screen = screen
        self._run_memory = run_memory
        self._lock = threading.Lock()
        self._waiting: deque[str] = deque()
        self._running: threading.Event | None = None
        """Set it to cancel the turn that is under way."""
        self._exit_code = 0

    def interact(self) -> None:
        """Until the user leaves. Turns run on a thread, so that commands need not wait for them."""
        self._screen.show(f"Talking to {self._conversation.model.name}. /help has the rest.", True)
        while True:
            try:
                if not self._handle(self._screen.read(), self._enqueue):
                    break
            except KeyboardInterrupt:
                if self._cancel():
                    self._screen.show("Stopped.", True)
            except EOFError:
                break
        self._cancel()
        self._conversation.settle()

    def run_script(self) -> int:
        """Each line to its end before the next. Returns the worst exit code among them."""
        with suppress(EOFError):
            while self._handle(
                self._screen.read(), lambda text: self._turn(text, threading.Event())
            ):
                pass
        return self._exit_code

    def _handle(self, line: str, send: Callable[[str], None]) -> bool:
        """Returns whether to go on."""
        if not (command := _COMMAND.fullmatch(line.strip())):
            if line.strip():
                send(line)
            return True
        match command[1].lower():
            case "exit" | "quit":
                return False
            case "memory":
                self._exit_code = max(self._exit_code, self._run_memory(command[2] or ""))
            case "clear":
                self._cancel()
                self._conversation.clear()
                self._screen.show("This is a new conversation.", True)
            case "help":
                self._screen.show(_HELP, False)
            case unknown:
                self._screen.show(f"There is no /{unknown}; see /help.", True)
                self._exit_code = 2
        return True

    def _enqueue(self, text: str) -> None:
        with self._lock:
            self._waiting.append(text)
            if self._running:
                self._screen.show("This will be sent when the reply has ended.", True)
                return
            self._running = threading.Event()
            threading.Thread(target=self._work, args=(self._running,), daemon=True).start()

    def _work(self, cancelled: threading.Event) -> None:
        try:
            while (text := self._next(cancelled)) is not None:
                self._turn(text, cancelled)
        finally:
            # After a crash, the next message must not wait for a thread that is gone.
            with self._lock:
                if self._running is cancelled:
                    self._running = None

    def _next(self, cancelled: threading.Event) -> str | None:
        with self._lock:
            if cancelled.is_set():
                return None
            if not self._waiting:
                self._running = None
                return None
            return self._waiting.popleft()

    def _turn(self, text: str, cancelled: threading.Event) -> None:
        try:
            with suppress(CancelledError):
                self._conversation.turn(text, self._screen, cancelled)
        except MemstrataError as error:
            if not cancelled.is_set():
                self._screen.end_line()
                self._screen.show(f"Error: {error}", True)
                self._exit_code = max(self._exit_code, error.exit_code)

    def _cancel(self) -> bool:
        """A request cannot be woken, so its thread is left to end when it next hears anything."""
        with self._lock:
            running, self._running = self._running, None
            self._waiting.clear()
            if running:
                running.set()
                self._screen.end_line()
        return running is not None
