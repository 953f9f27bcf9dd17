"""A context whose stack is on a server."""

from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

from memstrata.core.context import Context
from memstrata.core.remote import choosing
from memstrata.core.remote.address import Address
from memstrata.core.remote.calls import served
from memstrata.domain.errors import UsageError
from memstrata.domain.memory import Actor

TIMEOUT = 30.0


class _NoStore(NamedTuple):
    """Stands where the store would be, so that nothing is written to this machine's by mistake."""

    url: str

    def __getattr__(self, name: str) -> NoReturn:
        raise UsageError(
            f"memory is on {self.url}, and this works only on the server's own machine."
            f" For the stack on this one, set {choosing.URL}={choosing.NO_SERVER}"
        )


def where_chosen(ctx: Context) -> Context:
    """`ctx`, moved to the server that the user has chosen for its folder, if there is one."""
    folder = ctx.workspace if isinstance(ctx.workspace, Path) else Path.home()
    address = choosing.chosen(ctx.folders, ctx.stack, folder, ctx.warn)
    if address:
        return on_server(ctx, address)
    choosing.refuse_repositorys_database(ctx.database_url, folder)
    return ctx


def on_server(ctx: Context, address: Address, timeout: float = TIMEOUT) -> Context:
    from memstrata.core.remote.link import Link

    return replace(ctx, server=Link(address, timeout), store=no_store(address))


def no_store(address: Address) -> Any:
    return _NoStore(address.url)


class Access(NamedTuple):
    """What a server lets a key do."""

    stack: str
    owner: str
    author: Actor
    read_only: bool


@served("access", "read")
def access(ctx: Context) -> Access:
    return Access(ctx.stack, ctx.owner, ctx.author, read_only=not ctx.counts_access)
