"""Who is asking, from where, of which stack, and at what time."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from memstrata.core.places import place_of
from memstrata.domain import validation
from memstrata.domain.audit import AuditEntry
from memstrata.domain.errors import ForbiddenError
from memstrata.domain.memory import Actor, Memory
from memstrata.domain.project import Place
from memstrata.domain.strength import Decay, strength_of
from memstrata.domain.times import Clock, in_utc
from memstrata.domain.view import View, reach_of
from memstrata.settings import Folders, Settings
from memstrata.store.repository import Repository

if TYPE_CHECKING:
    from memstrata.core.remote.link import Link

T = TypeVar("T")
Listener = Callable[[str, bool], None]
"""Hears each message for the user, and whether it is a warning and not just a notice."""


def log(message: str, warning: bool) -> None:
    import logging

    logging.getLogger("memstrata").log(logging.WARNING if warning else logging.INFO, message)


@dataclass(eq=False, repr=False)
class _Shared:
    """What all contexts of one open stack have in common."""

    lock: threading.RLock = field(default_factory=threading.RLock)
    objects: dict[object, Any] = field(default_factory=dict)
    warned: set[str] = field(default_factory=set)


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Context:
    """Cheap to copy with `dataclasses.replace`: a server makes one for each request."""

    stack: str
    store: Repository
    database_url: str
    """Empty for SQLite."""
    folders: Folders
    settings: Settings
    workspace: Path | Place
    """A folder, or the place that a remote caller named."""
    owner: str
    clock: Clock
    find_project: Callable[["Context"], str | None]
    author: Actor = "user"
    correlation_id: str | None = None
    counts_access: bool = True
    """False for a caller who may only read, whose reads then strengthen nothing."""
    gives_hints: bool = True
    """False in a folder that the caller is not in. A hint costs a look at every project."""
    attended: bool = True
    """False in a hook, which has no time to download a model and nobody to give advice to."""
    end_user: str | None = None
    """The id of the app's user who is asking. All that they write is private to them."""
    listener: Listener = log
    operator: Listener | None = None
    """Receives warnings in place of the caller: on a server they may name files and hosts."""
    server: "Link | None" = None
    """Where the stack is, if not here. Only functions that are marked `served` then reach it."""
    _shared: _Shared = field(default_factory=_Shared)

    def __post_init__(self) -> None:
        if self.server is None and self.store.owner != self.owner:
            object.__setattr__(self, "store", self.store.used_by(self.owner))

    def now(self) -> datetime:
        return in_utc(self.clock())

    @cached_property
    def place(self) -> Place:
        if isinstance(self.workspace, Place):
            return self.workspace
        return place_of(self.folders, self.workspace)

    def project(self) -> str | None:
        """The id of the caller's project, or None if the place is not registered."""
        return self.find_project(self)

    def view(self, scope: str | None = None) -> View:
        reach = reach_of(scope)
        if self.end_user and reach == "everywhere":
            reach = "all"
        return View(self.owner, self.project() if reach in ("project", "all") else None, reach)

    def acting_as(self, author: str | None) -> "Context":
        """The same caller writing as `author`. A model cannot step up to be the user."""
        if author is None or author == self.author:
            return self
        if validation.choice(author, "author", ("user", "model")) == "user":
            self.require_user("write as the user")
            return self
        acting = replace(self, author="model")
        if "place" in vars(self):
            vars(acting)["place"] = self.place
        return acting

    def require_user(self, action: str) -> None:
        if self.author != "user":
            raise ForbiddenError(f"a model cannot {action}; ask the user to do it")

    def require_own(self, memory: Memory) -> None:
        if self.end_user and memory.owner != self.owner:
            raise ForbiddenError(f"{memory.short_id} is shared, so an end user cannot change it")

    def project_names(self, project_id: str | None) -> tuple[str, ...]:
        """The names under which `config.toml` may hold overrides for a project."""
        if project_id is None or not self.settings.has_project_overrides:
            return ()
        project = self.store.projects.get(project_id)
        return (project.name, project_id) if project else ()

    def decay(self, project_id: str | None) -> Decay:
        return self.settings.section("long_term", Decay, self.project_names(project_id))

    def with_strength(self, memory: Memory) -> Memory:
        """The memory with its strength as of now, which the store does not know."""
        strength = strength_of(memory, self.now(), self.decay(memory.project))
        return memory if strength == memory.strength else replace(memory, strength=strength)

    def audit(self, operation: str, memory_id: str | None = None, **details: object) -> None:
        """Log a write, inside its transaction. `details` hold ids and numbers, never text."""
        who = (self.author, self.owner, self.correlation_id)
        self.store.audit.add(AuditEntry(self.now(), operation, memory_id, *who, details))

    def notice(self, message: str) -> None:
        self.listener(message, False)

    def warn(self, message: str) -> None:
        """Warn once for as long as the stack is open."""
        if message not in self._shared.warned:
            self._shared.warned.add(message)
            (self.operator or self.listener)(message, True)

    def close(self) -> None:
        (self.server or self.store.db).close()

    def shared(self, factory: Callable[[], T]) -> T:
        """The one `factory()` of this open stack, for caches and models that are slow to load."""
        with self._shared.lock:
            if factory not in self._shared.objects:
                self._shared.objects[factory] = factory()
            return self._shared.objects[factory]  # type: ignore[no-any-return]
