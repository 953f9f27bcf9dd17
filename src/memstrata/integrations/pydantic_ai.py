"""Memory for pydantic-ai."""

from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any, Self, TypeVar

from pydantic_ai import Agent, AgentRunResult, RunContext
from pydantic_ai.capabilities import (
    AbstractCapability,
    AgentNode,
    NodeResult,
)
from pydantic_ai.messages import (
    ModelMessage,
    ModelRequest,
    ModelResponse,
    SpeechPart,
    UserPromptPart,
)
from pydantic_ai.models import ModelRequestContext

from memstrata.api.async_everyday import AsyncEveryday
from memstrata.api.everyday import Everyday
from memstrata.capture.readers.messages import spoken
from memstrata.domain.budget import CONTEXT_BUDGET
from memstrata.integrations.turns import awaited, memory_for

Deps = TypeVar("Deps")


@dataclass
class MemstrataMemory(AbstractCapability[Deps]):
    """Remembers what is said in each run, and adds context to each request but not to the history.

    `memory` is a view, or a function that picks one from the run's context.
    """

    memory: Everyday | AsyncEveryday | Callable[[RunContext[Deps]], Everyday | AsyncEveryday]
    _: KW_ONLY
    budget: int = CONTEXT_BUDGET
    _prompt: object = field(default=None, init=False, repr=False, compare=False)
    _reply: ModelResponse | None = field(default=None, init=False, repr=False, compare=False)

    @classmethod
    def get_serialization_name(cls) -> None:
        """An agent's spec cannot hold an open stack."""

    async def for_run(self, ctx: RunContext[Deps]) -> Self:
        """Later on, the `prompt` of a run that was given none may be a tool's words."""
        run = copy(self)
        run._prompt = ctx.prompt
        return run

    async def before_model_request(
        self, ctx: RunContext[Deps], request_context: ModelRequestContext
    ) -> ModelRequestContext:
        messages = list(request_context.messages)
        said = self._with_prompt_apart(ctx, messages)
        if (found := await memory_for(self._view(ctx), said, self.budget)) is None:
            return request_context
        at, block = found
        request = messages[at]
        assert isinstance(request, ModelRequest)
        parts = list(request.parts)
        is_said = [isinstance(part, UserPromptPart | SpeechPart) for part in parts]
        parts.insert(is_said.index(True), UserPromptPart(block))
        messages[at] = replace(request, parts=parts)
        return replace(request_context, messages=messages)

    async def after_model_request(
        self,
        ctx: RunContext[Deps],
        *,
        request_context: ModelRequestContext,
        response: ModelResponse,
    ) -> ModelResponse:
        """A streamed reply joins the history only when its stream is closed."""
        self._reply = response
        return response

    async def after_node_run(
        self, ctx: RunContext[Deps], *, node: "AgentNode[Deps]", result: "NodeResult[Deps]"
    ) -> "NodeResult[Deps]":
        """A stream that is read but never closed does not reach `after_run`.

        Its run is the only kind that does not end in a node that calls tools.
        """
        if self._reply and Agent.is_end_node(result) and not Agent.is_call_tools_node(node):
            earlier = [message for message in ctx.messages if message is not self._reply]
            await self._remember(ctx, [*earlier, self._reply], _start_of_run(ctx, earlier))
        return result

    async def after_run(
        self, ctx: RunContext[Deps], *, result: AgentRunResult[Any]
    ) -> AgentRunResult[Any]:
        messages = result.all_messages()
        await self._remember(ctx, messages, len(messages) - len(result.new_messages()))
        return result

    async def _remember(
        self, ctx: RunContext[Deps], messages: Sequence[ModelMessage], start: int
    ) -> None:
        """Each message has its time, so one that is added twice is stored once."""
        kinds = [message.kind for message in messages[start - 1 : start + 1]]
        if kinds == ["request", "response"]:
            # The prompt came in the history, as it does from the adapters for web pages.
            start -= 1
        said = self._with_prompt_apart(ctx, messages)[start:]
        await self._view(ctx).add(said, conversation=ctx.conversation_id)

    def _with_prompt_apart(
        self, ctx: RunContext[Deps], messages: Sequence[ModelMessage]
    ) -> list[ModelMessage]:
        """Beside deferred results, a prompt looks like a tool's words. Only the run knows it."""
        said, at = list(messages), _start_of_run(ctx, messages)
        if at == len(said) or spoken([said[at]]):
            return said
        for part in said[at].parts:
            if isinstance(part, UserPromptPart) and part.content == self._prompt:
                said[at] = ModelRequest([part])
        return said

    def _view(self, ctx: RunContext[Deps]) -> AsyncEveryday:
        return awaited(self.memory(ctx) if callable(self.memory) else self.memory)


def _start_of_run(ctx: RunContext[Any], messages: Sequence[ModelMessage]) -> int:
    own = (at for at, message in enumerate(messages) if message.run_id == ctx.run_id)
    return next(own, len(messages))
