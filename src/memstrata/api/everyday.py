"""The calls that every face offers: a stack, an end user's view, and a server."""

import builtins
from collections.abc import Iterable, Mapping
from typing import Any

import memstrata
from memstrata.api.backend import Backend
from memstrata.api.choices import Kind, ListedState, Messages
from memstrata.api.group import arguments
from memstrata.domain.budget import CONTEXT_BUDGET, DEFAULT_BUDGET, MAX_ITEM_CHARS
from memstrata.domain.memory import Actor, Memory, Scope
from memstrata.domain.times import When
from memstrata.domain.view import Bookmark, Reach


class Everyday:
    """Storing, recalling and correcting memories. An id may be any unique prefix."""

    def __init__(self, backend: Backend) -> None:
        self._backend = backend

    def add(
        self,
        messages: Messages,
        *,
        conversation: str | None = None,
        metadata: Mapping[str, Any] | None = None,
    ) -> builtins.list[str]:
        """Append messages to a conversation, and return the ids of those in which someone spoke.

        They may be as OpenAI, Anthropic, LangChain or pydantic-ai hold them. Plain text is the
        user's. System prompts, tool calls and tool output are left out. A message whose id is
        stored already is not stored twice. `metadata` is kept on each, for `where` to find.
        """
        from memstrata.capture.readers.messages import spoken

        given = {"messages": spoken(messages), "conversation": conversation, "metadata": metadata}
        return self._backend.call("add", given)

    def remember(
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
        """Keep `text`, by default as a fact. A taken `key` revises the memory that holds it.

        `scope` defaults to the project in the default stack, and else to global. `importance` and
        `confidence` are from 0 to 1, a `protected` memory never fades, and `derived_from` holds the
        ids of its sources.
        """
        return self._backend.call("remember", arguments(locals()))

    def context(
        self, query: str, budget: int = CONTEXT_BUDGET, *, track_access: bool = True
    ) -> "memstrata.Recalled":
        """What bears on `query`, dated and with any later word on it, in `budget` tokens.

        `str()` of the result is ready for a prompt, and is empty if nothing bears on the query.
        """
        return self._backend.call("context", arguments(locals()))

    def search(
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
        """The memories that bear on `query`, best first; none if nothing does.

        `where` gives the value that each name must have in their metadata, or a list of values of
        which one will do. With `semantic` off, no model is loaded and only keywords count.
        """
        return self._backend.call("search", arguments(locals()))

    def load_text(
        self,
        budget: int = DEFAULT_BUDGET,
        *,
        truncate: bool = True,
        max_item_chars: int = MAX_ITEM_CHARS,
        track_access: bool = True,
        query: str | None = None,
        conversation: str | None = None,
    ) -> str:
        """What an agent should start from, as a block for a prompt that fits `budget` tokens.

        Without `truncate`, an item is shown whole or left out. What bears on `query` comes first,
        and `conversation` says whose automatic checkpoint to prefer.
        """
        return self._backend.call("load_text", arguments(locals()))

    def show(self, memory_id: str) -> Memory:
        """One memory, active or archived. Looking does not count as access."""
        return self._backend.call("show", arguments(locals()))

    def around(self, memory_id: str, before: int = 2, after: int = 2) -> builtins.list[Memory]:
        """A message with those just before and after it. Any other memory comes alone."""
        return self._backend.call("around", arguments(locals()))

    def history(self, memory_id: str) -> builtins.list[Memory]:
        """Every revision of a memory, oldest first."""
        return self._backend.call("history", arguments(locals()))

    def list(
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
        """Memories of any kind, newest first. The conditions are as in `search`.

        To page while others write, pass `Bookmark.at` the last memory of a page as `after`.
        """
        return self._backend.call("list", arguments(locals()))

    def edit(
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
        return self._backend.call("edit", arguments(locals()))

    def delete(self, ids: str | Iterable[str]) -> int:
        """Erase memories for good, with their revisions, all or none, and count them."""
        return self._backend.call("delete", arguments(locals()))

    def checkpoint(
        self,
        task: str,
        pending: Iterable[str] = (),
        context: str | None = None,
        *,
        author: Actor | None = None,
        conversation: str | None = None,
    ) -> "memstrata.Checkpoint":
        """Save where the work stands. With a `conversation`, it is that one's automatic one."""
        return self._backend.call("checkpoint", arguments(locals()))

    def checkpoint_load(self) -> "memstrata.Checkpoint | None":
        """The saved checkpoint, or else the newest automatic one."""
        return self._backend.call("checkpoint_load", {})
