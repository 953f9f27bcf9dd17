"""One suite for every face of the library. Each is driven as if it were the local one."""

import asyncio
import inspect

import pytest

from memstrata import AsyncClient, AsyncEveryday, AsyncMemstrata, connect
from memstrata.core import keys


class Awaiting:
    """An async face, with each call run to its end."""

    def __init__(self, face):
        self._face = face

    def __getattr__(self, name):
        found = getattr(self._face, name)
        if inspect.iscoroutinefunction(found):
            return lambda *args, **options: asyncio.run(found(*args, **options))
        if callable(found):
            return lambda *args: Awaiting(found(*args))
        return Awaiting(found) if isinstance(found, AsyncEveryday) else found


@pytest.fixture(params=["local", "async", "remote", "remote async"])
def face(request, m, clock):
    """The same stack as `m`."""
    if request.param == "local":
        yield m
        return
    if request.param == "async":
        opened = Awaiting(AsyncMemstrata(clock=clock))
    else:
        secret = keys.create(m._ctx, service=True).secret
        opened = connect(request.getfixturevalue("url"), key=secret, project="shop")
        opened = Awaiting(AsyncClient(opened)) if "async" in request.param else opened
    yield opened
    opened.close()
