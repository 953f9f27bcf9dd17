"""Which memories a request is about."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal, NamedTuple, get_args

from memstrata.domain.errors import UsageError
from memstrata.domain.memory import Author, Memory, State

Reach = Literal["project", "global", "all", "everywhere"]
"""`all` is this project and global; `everywhere` adds the other projects."""
END_USER = "user:"
"""Starts an end user's owner, so that no id can name the operator or a teammate."""


def reach_of(scope: str | None) -> Reach:
    for reach in get_args(Reach):
        if reach == (scope or "all"):
            return reach  # type: ignore[no-any-return]
    raise UsageError(f"unknown scope {scope!r}; choose one of: {', '.join(get_args(Reach))}")


class View(NamedTuple):
    """What one person sees from one project.

    Global memories and conversation messages belong to their owner alone. The other memories of
    a project are shared.
    """

    owner: str
    project: str | None
    reach: Reach = "all"
    checkout: str | None = None
    """The owner of the rules in the caller's working copy, if they are to be seen too."""

    def sees(self, memory: Memory) -> bool:
        if memory.owner == self.checkout:
            return True
        private = memory.project is None or memory.conversation is not None
        if private and memory.owner != self.owner:
            return False
        if memory.project is None:
            return self.reach != "project"
        if self.reach == "everywhere":
            return True
        return self.reach != "global" and memory.project == self.project


class Bookmark(NamedTuple):
    """Where a page of a list ended: its last item, and the time and rank that place it."""

    time: datetime
    rank: tuple[int, ...]
    id: str

    @classmethod
    def at(cls, memory: Memory) -> "Bookmark":
        """In a list that has the newest first."""
        return cls(memory.occurred_at, (), memory.id)


def checked_bookmark(after: object) -> Bookmark | None:
    match after:
        case None | Bookmark(datetime(), tuple(), str()):
            return after
    raise UsageError(
        f"`after` must be a Bookmark, such as Bookmark.at(the last of a page), not {after!r:.60}"
    )


@dataclass(frozen=True, slots=True, kw_only=True)
class Filter:
    """Conditions on memories, all of which must hold. An empty one holds for any memory."""

    view: View | None = None
    """None is the whole stack, whoever owns it: for maintenance, never for answering a caller."""
    kinds: tuple[str, ...] = ()
    states: tuple[State, ...] = ("active",)
    tags: tuple[str, ...] = ()
    labels: tuple[tuple[str, ...], ...] = ()
    """From `metadata.conditions`: a memory must have one label of each group."""
    since: datetime | None = None
    until: datetime | None = None
    """`since` and `until` bound when it happened, and include both ends."""
    after: Bookmark | None = None
    """Keeps what follows this memory in a list that has the newest first."""
    author: Author | None = None
    key: str | None = None
    digest: str | None = None
    origins: tuple[str, ...] = ()
    conversation: str | None = None
    messages: bool | None = None
    """True keeps only conversation messages; False leaves them out."""
    ingested: bool | None = None
    """True keeps only what `ingest` or a capture brought in; False only what was written."""
    processed: bool | None = None
    unlearned: bool = False
    """Keeps memories that nothing cites and that no step of the pipeline has read."""
    pending_step: str | None = None
    """Keeps memories that this step of the pipeline has not read yet."""
