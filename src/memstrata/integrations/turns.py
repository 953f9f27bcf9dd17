"""What the integrations do before each call of a model."""

from collections.abc import Sequence

from memstrata.api.async_everyday import AsyncEveryday
from memstrata.api.everyday import Everyday
from memstrata.capture.readers.messages import spoken
from memstrata.domain import limits
from memstrata.domain.errors import UsageError

_QUERY_CHARACTERS = limits.QUERY_BYTES // 8
"""From each end of a long prompt, which fits a query in any script."""


def awaited(memory: Everyday | AsyncEveryday) -> AsyncEveryday:
    """`memory`, in the form that does not hold up the event loop."""
    if isinstance(memory, Everyday):
        return AsyncEveryday(memory, timeout=None)
    if not isinstance(memory, AsyncEveryday):
        raise UsageError(f"give a view such as m.user(id), not {type(memory).__name__}")
    return memory


async def memory_for(
    memory: AsyncEveryday, messages: Sequence[object], budget: int
) -> tuple[int, str] | None:
    """The place of the user's last message, and the block that bears on it, if there is one."""
    for at in reversed(range(len(messages))):
        said = (said["text"] for said in spoken([messages[at]]) if said["role"] == "user")
        if prompt := "\n".join(said):
            if len(prompt) >= 2 * _QUERY_CHARACTERS:
                prompt = f"{prompt[: _QUERY_CHARACTERS - 1]}\n{prompt[-_QUERY_CHARACTERS:]}"
            block = str(await memory.context(prompt, budget))
            return (at, block) if block else None
    return None
