"""The earlier turns of a chat, as they may be sent again."""

import re
from collections.abc import Iterable

from memstrata.core import reading
from memstrata.core.context import Context
from memstrata.domain.budget import tokens
from memstrata.domain.errors import NotFoundError
from memstrata.llm.dialogue import Message

# A quoted memory: one line in a note, or two in a tool's result. Stored text cannot begin a line.
_QUOTED = re.compile(r"^(?:- \[(\w+)\] .*|(\w+)  revision \d+ .*\n  .*)$", re.MULTILINE)
_FRAME_TOKENS = 4


def size(messages: Iterable[Message]) -> int:
    return sum(
        tokens(message.content + "".join(call.arguments for call in message.tool_calls))
        + _FRAME_TOKENS
        for message in messages
    )


class Quotes:
    """Keeps a memory that was edited, archived or forgotten from being sent again as it was."""

    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx
        self._as_quoted: dict[str, object] = {}

    def note(self, text: str) -> str:
        """Take note of how the memories stand that `text` has just quoted."""
        for quote in _QUOTED.finditer(text):
            self._as_quoted[quote[0]] = self._version_of(quote)
        return text

    def current(self, message: Message) -> Message:
        if message.role not in ("system", "tool"):
            return message
        return message._replace(content=_QUOTED.sub(self._checked, message.content))

    def _checked(self, quote: re.Match[str]) -> str:
        version = self._version_of(quote)
        if version and version == self._as_quoted.get(quote[0]):
            return quote[0]
        return f"({quote[1] or quote[2]} has since been changed or withdrawn.)"

    def _version_of(self, quote: re.Match[str]) -> object:
        try:
            memory = reading.show(self._ctx, quote[1] or quote[2])
        except NotFoundError:
            return None
        return memory.text, memory.state, memory.project
