"""Memory for the OpenAI Agents SDK."""

import inspect
from typing import Any

from agents import RunContextWrapper, Session, TResponseInputItem
from agents.run import CallModelData, ModelInputData

from memstrata.api.async_everyday import AsyncEveryday
from memstrata.api.everyday import Everyday
from memstrata.capture.intake import kept_text
from memstrata.capture.readers.messages import spoken
from memstrata.domain.budget import CONTEXT_BUDGET, checked_budget
from memstrata.domain.memory import new_id
from memstrata.integrations.turns import awaited, memory_for

Wrapper = RunContextWrapper[Any] | None


class MemstrataSession:
    """Wraps the app's session, which keeps the verbatim history, and remembers what is said in it.

    Pass it as `session`, and its `add_context` as the run's `call_model_input_filter`.
    """

    def __init__(
        self, session: Session, memory: Everyday | AsyncEveryday, *, budget: int = CONTEXT_BUDGET
    ) -> None:
        self._session, self._memory, self._budget = session, awaited(memory), checked_budget(budget)
        self.session_id = session.session_id
        self.session_settings = getattr(session, "session_settings", None)

    async def add_context(self, data: CallModelData[Any]) -> ModelInputData:
        """The model's input, with what bears on the user's last message put just before that."""
        given = data.model_data
        if (found := await memory_for(self._memory, given.input, self._budget)) is None:
            return given
        at, block = found
        recalled: TResponseInputItem = {"role": "user", "content": block}
        return ModelInputData([*given.input[:at], recalled, *given.input[at:]], given.instructions)

    async def get_items(
        self, limit: int | None = None, *, wrapper: Wrapper = None
    ) -> list[TResponseInputItem]:
        """The history, as the app's session has it."""
        return await self._session.get_items(limit, **self._passed_on(wrapper))

    async def add_items(self, items: list[TResponseInputItem], *, wrapper: Wrapper = None) -> None:
        """Add to the history, and remember what the user and the assistant said."""
        await self._session.add_items(items, **self._passed_on(wrapper))
        # A session is given each item once, and some models give all their messages one id.
        said = [message | {"id": new_id()} for message in spoken(items)]
        await self._memory.add(said, conversation=self.session_id)

    async def pop_item(self, *, wrapper: Wrapper = None) -> TResponseInputItem | None:
        """Take back the last item, from memory too."""
        item = await self._session.pop_item(**self._passed_on(wrapper))
        for message in spoken([item] if item else []):
            for last in await self._memory.list("raw", conversation=self.session_id, limit=1):
                if last.content == kept_text(message["text"]):
                    await self._memory.delete(last.id)
        return item

    async def clear_session(self, *, wrapper: Wrapper = None) -> None:
        """Clear the history. What was said is still remembered, until it is erased."""
        await self._session.clear_session(**self._passed_on(wrapper))

    def _passed_on(self, wrapper: Wrapper) -> dict[str, Any]:
        takes_it = "wrapper" in inspect.signature(self._session.add_items).parameters
        return {"wrapper": wrapper} if wrapper and takes_it else {}

    # The runner asks a session for its class and its optional methods, such as compaction.

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "_session"), name)

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        return type(self._session)
