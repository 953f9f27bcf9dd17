"""`AsyncMemstrata`, and the async form of any client."""

from typing import Any, Self

from memstrata.api.async_everyday import AsyncEveryday
from memstrata.api.choices import UserId
from memstrata.api.client import Client, User
from memstrata.api.stack import Memstrata, stack_of
from memstrata.core.opening import open_context
from memstrata.domain import validation
from memstrata.domain.memory import Actor
from memstrata.domain.times import Clock
from memstrata.settings import StrPath

TIMEOUT = 120.0
"""Seconds. The first call may have to download the embedding model."""
_LONGEST_TIMEOUT = 86_400


class AsyncUser(AsyncEveryday):
    """One end user's view. What it writes is private to them; it reads that and what is shared."""

    _sync: User

    @property
    def id(self) -> str:
        """The id that the app knows them by."""
        return self._sync.id

    async def export(self) -> dict[str, Any]:
        """All that is stored about the user, as JSON data that `import_file` can read back."""
        return await self._run(self._sync.export)

    async def erase(self, *, conversation: str | None = None) -> int:
        """Erase the user, or one conversation and what was learned from it. It counts memories."""
        return await self._run(self._sync.erase, conversation=conversation)


class AsyncClient(AsyncEveryday):
    """A client whose calls are awaited. One that passes `timeout` raises `TimedOutError`."""

    _sync: Client

    def __init__(self, sync: Client, timeout: float | None = TIMEOUT) -> None:
        super().__init__(sync, _checked(timeout))

    def user(self, user_id: UserId) -> AsyncUser:
        """One end user's view. It costs nothing to make, and ignores the working folder."""
        return AsyncUser(self._sync.user(user_id), self._timeout)

    @property
    def shared(self) -> AsyncEveryday:
        """Where to `remember` what every end user may read, such as a refund policy."""
        return AsyncEveryday(self._sync.shared, self._timeout)

    async def users(self) -> list[str]:
        """The ids of the end users about whom anything is stored, sorted."""
        return await self._run(self._sync.users)

    async def status(self) -> dict[str, Any]:
        """Counts for this project and global, with the state of the checkpoint and the vectors."""
        return await self._run(self._sync.status)

    async def close(self) -> None:
        """Release the connections. Every write is already durable."""
        await self._run(self._sync.close)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *error: object) -> None:
        await self.close()


class AsyncMemstrata(AsyncClient):
    """The everyday calls of `Memstrata`, awaited. It takes the same arguments.

    `timeout` is the seconds that a call may take, or None for no limit. `sync` has the other calls.
    """

    _sync: Memstrata

    def __init__(
        self,
        stack_id: str | None = None,
        workspace: StrPath | None = None,
        home: StrPath | None = None,
        clock: Clock | None = None,
        *,
        owner: str | None = None,
        author: Actor | None = None,
        database_url: str | None = None,
        timeout: float | None = TIMEOUT,
    ) -> None:
        # A thread cannot be stopped, so it must give up on a busy database by itself.
        wait = _checked(timeout) or float("inf")
        opened = open_context(
            stack_id, workspace, home, clock, owner=owner, database_url=database_url, wait=wait
        )
        super().__init__(stack_of(opened.acting_as(author)), timeout)

    @property
    def sync(self) -> Memstrata:
        """The same open stack, with every call, none of which is awaited."""
        return self._sync


def _checked(timeout: float | None) -> float | None:
    if timeout is None:
        return None
    return validation.number(timeout, "the timeout", 0.001, _LONGEST_TIMEOUT)
