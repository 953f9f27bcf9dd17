"""What a server lets a key do."""

from typing import NamedTuple

from memstrata.core.context import Context
from memstrata.core.remote.calls import served
from memstrata.domain.memory import Actor


class Access(NamedTuple):
    stack: str
    owner: str
    author: Actor
    read_only: bool


@served("access", "read")
def access(ctx: Context) -> Access:
    return Access(ctx.stack, ctx.owner, ctx.author, read_only=not ctx.counts_access)
