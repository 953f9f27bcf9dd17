"""Which conversations have a thread that is not closed yet. The start hook asks, so it is light."""

from memstrata.core.context import Context
from memstrata.domain.memory import digest
from memstrata.domain.work import SILENCE


def topic(ctx: Context) -> str:
    """Of the state that gives, by `key`, a thread's first id, last position and time."""
    return f"open threads of {digest(ctx.owner)}"


def key(owner: str, conversation: str | None) -> str:
    return digest(f"{owner}\0{conversation}")


def silent(ctx: Context) -> list[str]:
    """The keys of those in which nobody has spoken for hours."""
    before = (ctx.now() - SILENCE).timestamp()
    return [name for name, (*_, heard) in ctx.store.state.all(topic(ctx)).items() if heard < before]
