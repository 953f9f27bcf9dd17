"""`Memstrata`, the front door: a table that binds each service to one open stack."""

from collections.abc import Callable
from functools import wraps
from typing import Any, Concatenate, ParamSpec, Self, TypeVar

from memstrata.domain.times import Clock
from memstrata.services import checkpoints, entries, provenance, reading
from memstrata.services import load as loading
from memstrata.services.context import Context
from memstrata.services.opening import open_context
from memstrata.settings import StrPath

P = ParamSpec("P")
R = TypeVar("R")


def _bound(service: Callable[Concatenate[Context, P], R]) -> Callable[Concatenate[Any, P], R]:
    """A service as a method, with its own signature and docstring."""

    @wraps(service)
    def method(self: Any, /, *args: P.args, **kwargs: P.kwargs) -> R:
        return service(self._ctx, *args, **kwargs)

    return method


class Memstrata:
    """One stack of memories, seen from one workspace. An instance is safe across threads.

    `stack_id` defaults to `MEMSTRATA_STACK` or `default`, `workspace` to the current folder, and
    `home` to `MEMSTRATA_HOME` or the platform's user folders. `clock` returns an aware datetime.
    With `author="model"`, every write is a model's. Notices go to the `memstrata` logger.
    """

    def __init__(
        self,
        stack_id: str | None = None,
        workspace: StrPath | None = None,
        home: StrPath | None = None,
        clock: Clock | None = None,
        *,
        owner: str | None = None,
        author: str | None = None,
    ) -> None:
        self._ctx = open_context(stack_id, workspace, home, clock, owner=owner).acting_as(author)

    @property
    def stack_id(self) -> str:
        return self._ctx.stack

    def close(self) -> None:
        """Release the database. Every write is already durable, and a later call opens it again."""
        self._ctx.store.db.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    remember = _bound(entries.remember)
    raw = _bound(entries.raw)
    episode = _bound(entries.episode)
    note = _bound(entries.note)
    value = _bound(entries.value)
    goal = _bound(entries.goal)
    drive_set = _bound(entries.drive)
    relation_add = _bound(entries.relationship)
    belief_add = _bound(entries.belief)

    load = _bound(loading.load)
    load_text = _bound(loading.load_text)
    checkpoint = _bound(checkpoints.save)
    checkpoint_load = _bound(checkpoints.current)
    checkpoint_clear = _bound(checkpoints.clear)

    show = _bound(reading.show)
    why = _bound(provenance.why)
    history = _bound(reading.history)
    list = _bound(reading.list_memories)
    raw_list = _bound(reading.list_raw)
