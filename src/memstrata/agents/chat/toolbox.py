"""The tools that a chat offers its model: the MCP tools that only read."""

import inspect
from collections.abc import Callable
from functools import partial

from pydantic import TypeAdapter, ValidationError

from memstrata.agents import tools
from memstrata.core.context import Context
from memstrata.domain.budget import QUARTERS, cost, cut_to_fit, tokens
from memstrata.domain.errors import MemstrataError
from memstrata.domain.quoting import BLOCK_TAG, one_line
from memstrata.llm.dialogue import Tool, ToolCall

_OFFERED: tuple[Callable[..., str], ...] = (tools.memory_search, tools.memory_recall)
_CUT = f"\nThe rest does not fit; ask for less.\n</{BLOCK_TAG}>"


class Toolbox:
    def __init__(self, ctx: Context) -> None:
        model = ctx.acting_as("model")
        # Validating a function's arguments calls it.
        self._callers: dict[str, TypeAdapter[str]] = {
            function.__name__: TypeAdapter(partial(function, model))  # type: ignore[arg-type]
            for function in _OFFERED
        }
        self.tools = [
            Tool(
                function.__name__,
                " ".join(str(inspect.getdoc(function)).split()),
                self._callers[function.__name__].json_schema(),
            )
            for function in _OFFERED
        ]

    def answer(self, call: ToolCall, room: int) -> str:
        """The result in at most `room` tokens, or what was wrong, so the model can try again."""
        if call.name not in self._callers:
            return f"Error: there is no such tool; choose from: {', '.join(self._callers)}"
        try:
            result = self._callers[call.name].validate_json(call.arguments or "{}")
        except ValidationError as error:
            first = error.errors()[0]
            place = ".".join(map(str, first["loc"])) or "the arguments"
            return f"Error: {one_line(place)}: {first['msg']}"
        except MemstrataError as error:
            return f"Error: {error}"
        if tokens(result) <= room:
            return result
        kept = cut_to_fit(result, room * QUARTERS, lambda text: cost(text + _CUT))
        return kept + _CUT if kept else "Error: there is no room for more results in this turn."
