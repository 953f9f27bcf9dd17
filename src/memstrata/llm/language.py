"""A language model, as the rest of the program uses one."""

import json
from collections.abc import Callable, Sequence
from contextlib import closing
from typing import TypeVar

from memstrata.domain.budget import tokens
from memstrata.domain.errors import ModelError
from memstrata.domain.quoting import one_line
from memstrata.llm.dialogue import (
    Answer,
    Backend,
    ContextError,
    Message,
    Reply,
    ReplyError,
    Request,
    Tool,
    Usage,
)
from memstrata.text.redaction import redact, without_secrets

T = TypeVar("T")

_LONGEST_REPLY = 8192
# Ids and code take more tokens than our count says, and some servers silently drop the excess.
_SAFE_SHARE = 0.75


class LanguageModel:
    """One user's handle on a model. `usage` adds up its requests, failed replies included."""

    def __init__(self, name: str, context: int, backend: Backend) -> None:
        self.name = name
        self.context = context
        self.reply_tokens = min(context // 4, _LONGEST_REPLY)
        self.prompt_tokens = int((context - self.reply_tokens) * _SAFE_SHARE)
        """What a request may hold, as `domain.budget.tokens` counts."""
        self.usage = Usage()
        self._backend = backend

    def room(self, instructions: str, form: type) -> int:
        """The tokens of material that `ask` can take with these instructions."""
        from memstrata.llm.structured import Shape

        return self.prompt_tokens - tokens(instructions) - tokens(Shape(form).instruction)

    def ask(self, instructions: str, material: str, form: type[T]) -> T:
        """The model's answer as a `form`, which is a dataclass or a pydantic model.

        `ReplyError` means that this answer is of no use; any other `ModelError`, that the model
        cannot be reached. Never call it inside a write.
        """
        from memstrata.llm.structured import Shape

        if tokens(material) > self.room(instructions, form):
            raise ContextError(f"the request is too long for a context of {self.context} tokens")
        shape = Shape(form)
        messages = [
            Message("system", instructions),
            Message("user", f"{material}\n\n{shape.instruction}"),
        ]
        reply = self._send(Request(messages, self.reply_tokens, shape.schema))
        if reply.ending == "refused":
            raise ReplyError("the model refused to answer")
        if reply.ending == "cut_off":
            raise ReplyError(f"the reply was cut off at its limit of {self.reply_tokens} tokens")
        if reply.ending == "off_schema":
            raise ReplyError("the model could not keep to the schema")
        return shape.read(reply.text)

    def chat(
        self,
        messages: Sequence[Message],
        tools: Sequence[Tool] = (),
        on_text: Callable[[str], object] | None = None,
    ) -> Reply:
        """One turn. With `on_text` the reply is streamed, and what that raises ends the turn."""
        request = Request(messages, self.reply_tokens, tools=tools, stream=on_text is not None)
        return self._send(request, on_text)

    def _send(self, request: Request, on_text: Callable[[str], object] | None = None) -> Reply:
        clean = [
            message._replace(content=without_secrets(message.content))
            for message in request.messages
        ]
        with closing(self._backend(request._replace(messages=clean))) as answer:
            while isinstance(reply := next(answer), str):
                if on_text:
                    on_text(reply)
        sent = sum(tokens(message.content) for message in request.messages)
        usage = reply.usage or Usage(sent, tokens(reply.text), estimated=True)
        self.usage += usage
        return reply._replace(usage=usage)


def callable_backend(function: Callable[[str], object]) -> Backend:
    """A Python function from a prompt to a reply. It is offered no tools."""

    def send(request: Request) -> Answer:
        prompt = "\n\n".join(
            message.content if request.schema else f"{message.role}: {message.content}"
            for message in request.messages
        )
        try:
            answer = function(prompt)
        except Exception as error:
            cause = one_line(redact(f"{type(error).__name__}: {error}"), 300)
            raise ModelError(f"the model's function raised {cause}") from error
        if isinstance(answer, dict | list):
            answer = json.dumps(answer, default=str)
        if not isinstance(answer, str):
            raise ModelError(f"the model's function must return text, not {type(answer).__name__}")
        yield answer
        yield Reply(answer)

    return send
