"""The calls that read a stack, beyond the everyday ones."""

from collections.abc import Callable
from typing import Any

import memstrata
from memstrata.api import services
from memstrata.api.group import Group, arguments
from memstrata.domain.budget import DEFAULT_BUDGET, MAX_ITEM_CHARS
from memstrata.domain.memory import Memory
from memstrata.domain.view import Reach


class Reading(Group):
    """Loading as data, provenance, and an agent loop of your own."""

    def load(
        self,
        budget: int = DEFAULT_BUDGET,
        *,
        truncate: bool = True,
        max_item_chars: int = MAX_ITEM_CHARS,
        track_access: bool = True,
        query: str | None = None,
        conversation: str | None = None,
    ) -> dict[str, Any]:
        """What an agent should start from, as data whose JSON form fits `budget` tokens."""
        return self._do(services.load.load, **arguments(locals()))

    def injector(self, conversation: str, *, cap: int | None = None) -> "memstrata.Injector":
        """The `Injector` of a conversation. It goes on where the last of that name stopped."""
        return self._do(services.injection.injector, conversation, cap=cap)

    def preview(self, prompt: str, *, cap: int | None = None) -> "memstrata.Preview":
        """What an `Injector` would add to a first prompt, and why it would leave the rest out."""
        return self._do(services.preview.preview, prompt, cap=cap)

    def replaced(self, memory_id: str) -> list[Memory]:
        """The memories whose place this one took. Each names it in `superseded_by`."""
        return self._do(services.provenance.replaced, memory_id)

    def checkpoint_clear(self) -> int:
        """Remove this worktree's checkpoints, and count them."""
        return self._do(services.checkpoints.clear)

    def why(self, memory_id: str) -> "list[memstrata.Link]":
        """The memory and then its sources, depth first. A shared source's own are listed once."""
        return self._do(services.provenance.why, memory_id)

    def derived(self, memory_id: str) -> list[Memory]:
        """The memories that cite this one."""
        memory = self._do(services.reading.show, memory_id)
        return self._do(services.provenance.derived, memory)

    def raw_list(
        self, *, unprocessed: bool = False, limit: int | None = 50, scope: Reach | None = None
    ) -> list[Memory]:
        """Raw entries, newest first; with `unprocessed`, those not yet learned from."""
        return self._do(
            services.reading.list_raw, unprocessed=unprocessed, limit=limit, scope=scope
        )

    def reindex(
        self, *, progress: Callable[[int, int], None] | None = None
    ) -> "memstrata.Reindexed":
        """Repair the terms and fill in the vectors. A run that is stopped loses nothing."""
        return self._do(services.reindex.reindex, progress=progress)
