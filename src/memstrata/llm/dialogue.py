"""What passes to and from a language model, whoever serves it."""

from collections.abc import Callable, Generator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from memstrata.domain.errors import ModelError

Ending = Literal["done", "cut_off", "refused", "off_schema"]


class ReplyError(ModelError):
    """The model answered, but with nothing usable. Another request may go better."""


class ContextError(ReplyError):
    """The request does not fit the model's context."""


class Tool(NamedTuple):
    name: str
    description: str
    parameters: Mapping[str, Any]
    """A JSON Schema of an object."""


class ToolCall(NamedTuple):
    id: str
    name: str
    arguments: str
    """JSON as the model wrote it, which may not be valid."""


class Message(NamedTuple):
    role: Literal["system", "user", "assistant", "tool"]
    content: str
    tool_calls: tuple[ToolCall, ...] = ()
    call_id: str = ""
    """In a `tool` message, the call that it answers."""


@dataclass(frozen=True, slots=True)
class Usage:
    input_tokens: int = 0
    output_tokens: int = 0
    estimated: bool = False
    """Whether some of it was worked out from the length of the text, for want of a count."""

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            self.input_tokens + other.input_tokens,
            self.output_tokens + other.output_tokens,
            self.estimated or other.estimated,
        )

    @property
    def total(self) -> int:
        return self.input_tokens + self.output_tokens


class Request(NamedTuple):
    messages: Sequence[Message]
    max_tokens: int
    schema: Mapping[str, Any] | None = None
    tools: Sequence[Tool] = ()
    stream: bool = False


class Reply(NamedTuple):
    text: str
    ending: Ending = "done"
    tool_calls: tuple[ToolCall, ...] = ()
    usage: Usage | None = None

    @property
    def message(self) -> Message:
        """The reply as the next message of the conversation."""
        return Message("assistant", self.text, self.tool_calls)


Answer = Generator[str | Reply, None, None]
"""The pieces of a streamed reply as they come, and last the whole reply."""
Backend = Callable[[Request], Answer]
