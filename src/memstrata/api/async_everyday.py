"""The everyday calls for asyncio. Each runs the call of the same name on a worker thread."""

import asyncio
import builtins
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar

import memstrata
from memstrata.api.choices import Kind, ListedState, Messages
from memstrata.api.everyday import Everyday
from memstrata.api.group import arguments
from memstrata.domain.budget import CONTEXT_BUDGET, DEFAULT_BUDGET, MAX_ITEM_CHARS
from memstrata.domain.errors import TimedOutError
from memstrata.domain.memory import Actor, Memory, Scope
from memstrata.domain.times import When
from memstrata.domain.view import Bookmark, Reach

R = TypeVar("R")


class AsyncEveryday:
    """`Everyday`, awaited. Its docstrings say more of each call."""

    def __init__(self, sync: Everyday, timeout: float | None) -> None:
        self._sync, self._timeout = sync, timeout

    async def _run(self, call: Callable[..., R], /, **given: object) -> R:
        try:
            async with asyncio.timeout(self._timeout) as limit:
                return await asyncio.to_thread(call, **given)
        except TimeoutError:
            if not limit.expired():
                raise
            raise TimedOutError(
                f"{call.__name__} took over {self._timeout:g} seconds, and may still finish;"
                " try again, or give a longer timeout"
            ) from None

    async def add(
        self,
        messages: Messages,
        *,
        conversation: str | None = None,
        metadata: Mapping[str, Any] | None = None,
    ) -> builtins.list[str]:
        """Append messages to a conversation, and return the ids of those in which someone spoke."""
        return await self._run(self._sync.add, **arguments(locals()))

    async def remember(
        self,
        text: str,
        kind: Kind | None = None,
        key: str | None = None,
        *,
        scope: Scope | None = None,
        author: Actor | None = None,
        tags: Iterable[str] = (),
        importance: float | None = None,
        confidence: float | None = None,
        protected: bool = False,
        derived_from: Iterable[str] = (),
        occurred_at: When | None = None,
        source: str | None = None,
        metadata: Mapping[str, Any] | None = None,
    ) -> Memory:
        """Keep `text`, by default as a fact. A taken `key` revises the memory that holds it."""
        return await self._run(self._sync.remember, **arguments(locals()))

    async def context(
        self, query: str, budget: int = CONTEXT_BUDGET, *, track_access: bool = True
    ) -> "memstrata.Recalled":
        """What bears on `query`, dated and with any later word on it, in `budget` tokens."""
        return await self._run(self._sync.context, **arguments(locals()))

    async def search(
        self,
        query: str,
        *,
        limit: int = 10,
        kinds: Kind | Iterable[Kind] | None = (),
        scope: Reach | None = None,
        state: ListedState = "active",
        tags: str | Iterable[str] | None = (),
        since: When | None = None,
        until: When | None = None,
        where: Mapping[str, Any] | None = None,
        conversation: str | None = None,
        min_strength: float | None = None,
        track_access: bool = True,
        semantic: bool = True,
    ) -> "builtins.list[memstrata.Hit]":
        """The memories that bear on `query`, best first; none if nothing does."""
        return await self._run(self._sync.search, **arguments(locals()))

    async def load_text(
        self,
        budget: int = DEFAULT_BUDGET,
        *,
        truncate: bool = True,
        max_item_chars: int = MAX_ITEM_CHARS,
        track_access: bool = True,
        query: str | None = None,
        conversation: str | None = None,
    ) -> str:
        """What an agent should start from, as a block for a prompt that fits `budget` tokens."""
        return await self._run(self._sync.load_text, **arguments(locals()))

    async def show(self, memory_id: str) -> Memory:
        """One memory, active or archived. Looking does not count as access."""
        return await self._run(self._sync.show, **arguments(locals()))

    async def around(
        self, memory_id: str, before: int = 2, after: int = 2
    ) -> builtins.list[Memory]:
        """A message with those just before and after it. Any other memory comes alone."""
        return await self._run(self._sync.around, **arguments(locals()))

    async def history(self, memory_id: str) -> builtins.list[Memory]:
        """Every revision of a memory, oldest first."""
        return await self._run(self._sync.history, **arguments(locals()))

    async def list(
        self,
        kind: Kind | Iterable[Kind] = (),
        *,
        scope: Reach | None = None,
        state: ListedState | Iterable[ListedState] = "active",
        tags: Iterable[str] = (),
        since: When | None = None,
        until: When | None = None,
        where: Mapping[str, Any] | None = None,
        conversation: str | None = None,
        processed: bool | None = None,
        limit: int | None = 50,
        offset: int = 0,
        after: Bookmark | None = None,
    ) -> builtins.list[Memory]:
        """Memories of any kind, newest first. The conditions are as in `search`."""
        return await self._run(self._sync.list, **arguments(locals()))

    async def edit(
        self,
        memory_id: str,
        text: str | None = None,
        *,
        tags: Iterable[str] | None = None,
        confidence: float | None = None,
        details: Mapping[str, Any] | None = None,
        revision: int | None = None,
    ) -> Memory:
        """Change what is given. A `revision` that is not current is a conflict.

        `details` sets fields of the kind, such as an episode's `outcome`; None clears one.
        """
        return await self._run(self._sync.edit, **arguments(locals()))

    async def delete(self, ids: str | Iterable[str]) -> int:
        """Erase memories for good, with their revisions, all or none, and count them."""
        return await self._run(self._sync.delete, **arguments(locals()))

    async def checkpoint(
        self,
        task: str,
        pending: Iterable[str] = (),
        context: str | None = None,
        *,
        author: Actor | None = None,
        conversation: str | None = None,
    ) -> "memstrata.Checkpoint":
        """Save where the work stands. With a `conversation`, it is that one's automatic one."""
        return await self._run(self._sync.checkpoint, **arguments(locals()))

    async def checkpoint_load(self) -> "memstrata.Checkpoint | None":
        """The saved checkpoint, or else the newest automatic one."""
        return await self._run(self._sync.checkpoint_load, **arguments(locals()))
