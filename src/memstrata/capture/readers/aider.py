"""Aider's `.aider.chat.history.md`: `####` starts the user's lines, and `>` the program's."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from itertools import groupby

from memstrata.capture.readers.entry import Entry, numbered, turn
from memstrata.capture.readers.inputs import Input
from memstrata.capture.readers.text_chat import joined, lines_in
from memstrata.domain import limits

_START = "# aider chat started at "
_TALK_COMMANDS = ("/ask ", "/code ", "/architect ", "/context ", "/help ")


def is_history(name: str, head: str) -> bool:
    return name.endswith(".aider.chat.history.md") or head.startswith(_START)


def read(found: Input) -> Iterator[Entry]:
    return numbered(_turns(found))


def _turns(found: Input) -> Iterator[Entry]:
    started, time = "", None
    for role, marked in groupby(_marked(found), key=lambda pair: pair[0]):
        text = joined((line for _, line in marked), found)
        if role == "start":
            started, time = text.rpartition(_START)[2], None
            with suppress(ValueError, OverflowError):
                # It is written in local time.
                time = datetime.fromisoformat(started).astimezone()
        elif text and role != "program" and not (role == "user" and _is_command(text)):
            conversation = f"{found.conversation or 'aider'} {started[:40]}"
            yield turn(text, role, conversation=conversation, ref=None, time=time)


def _marked(found: Input) -> Iterator[tuple[str, str]]:
    # Aider ends the user's lines in two spaces, which tells them from a heading in an answer.
    # An editor may have trimmed those.
    text = found.text()
    is_trimmed = "  \n" not in text.read(limits.QUERY_BYTES)
    text.seek(0)
    for line, in_fence in lines_in(text):
        is_own = line.rstrip("\n").endswith("  ") or (is_trimmed and not in_fence)
        if line.startswith(_START):
            yield "start", line
        elif is_own and line.startswith("####") and line[4:5] in " \n":
            yield "user", line[5:].rstrip() + "\n"
        else:
            is_output = line.startswith(("> ", ">\n")) and (is_own or not in_fence)
            yield "program" if is_output else "assistant", line


def _is_command(text: str) -> bool:
    return text == "<blank>" or (
        text.startswith(("/", "!")) and not text.startswith(_TALK_COMMANDS)
    )
