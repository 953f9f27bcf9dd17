"""`connect`: the everyday calls, on a server."""

import os
from pathlib import Path

from memstrata.api.backend import Backend
from memstrata.api.client import Client
from memstrata.core.context import Context
from memstrata.core.identity import current_project
from memstrata.core.remote.address import Address, checked_key, checked_url
from memstrata.core.remote.link import Link
from memstrata.core.remote.opening import TIMEOUT, no_store
from memstrata.domain import limits, validation
from memstrata.domain.memory import Actor
from memstrata.domain.project import NO_PROJECT, named_place
from memstrata.domain.times import system_clock
from memstrata.settings import LOCAL_OWNER, Folders, Settings

_LONGEST_TIMEOUT = 86_400


def connect(
    url: str,
    *,
    key: str,
    timeout: float = TIMEOUT,
    project: str | None = None,
    author: Actor | None = None,
) -> Client:
    """A client of the server at `url`, with the results and errors of the local calls.

    `user`, `users` and `shared` need a service key. `project` is a git remote or any name; with
    none, only global memories are in view. A call that takes over `timeout` seconds raises
    `TimedOutError`, and one that gets no proper answer `ServerError`. Text is redacted before it is
    sent. For asyncio, wrap it: `AsyncClient(connect(...))`.
    """
    address = Address(checked_url(url), checked_key(key))
    seconds = validation.number(timeout, "the timeout", 0.001, _LONGEST_TIMEOUT)
    name = validation.storable(project or "", "the project", limits.LABEL_BYTES).strip()
    # No file of this machine plays a part.
    nowhere = Path(os.devnull)
    ctx = Context(
        find_project=current_project,
        stack=address.stack,
        server=Link(address, seconds),
        store=no_store(address),
        database_url="",
        folders=Folders(nowhere, nowhere),
        settings=Settings(nowhere, address.stack),
        workspace=named_place(name) if name else NO_PROJECT,
        owner=LOCAL_OWNER,
        clock=system_clock,
    )
    return Client(Backend(ctx.acting_as(author)))
