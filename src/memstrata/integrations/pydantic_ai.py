"""Memory for pydantic-ai."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any, TypeVar

from pydantic_ai import AgentRunResult, RunContext
from pydantic_ai.capabilities import AbstractCapability
from pydantic_ai.messages import ModelRequest, SpeechPart, UserPromptPart
from pydantic_ai.models import ModelRequestContext

from memstrata.api.async_everyday import AsyncEveryday
from memstrata.api.everyday import Everyday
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

    @classmethod
    def get_serialization_name(cls) -> None:
        """An agent's spec cannot hold an open stack."""

    async def before_model_request(
        self, ctx: RunContext[Deps], request_context: ModelRequestContext
    ) -> ModelRequestContext:
        messages = list(request_context.messages)
        if (found := await memory_for(self._view(ctx), messages, self.budget)) is None:
            return request_context
        at, block = found
        request = messages[at]
        assert isinstance(request, ModelRequest)
        parts = list(request.parts)
        is_said = [isinstance(part, UserPromptPart | SpeechPart) for part in parts]
        parts.insert(is_said.index(True), UserPromptPart(block))
        messages[at] = replace(request, parts=parts)
        return replace(request_context, messages=messages)

    async def after_run(
        self, ctx: RunContext[Deps], *, result: AgentRunResult[Any]
    ) -> AgentRunResult[Any]:
        await self._view(ctx).add(result.new_messages(), conversation=ctx.conversation_id)
        return result

    def _view(self, ctx: RunContext[Deps]) -> AsyncEveryday:
        return awaited(self.memory(ctx) if callable(self.memory) else self.memory)
