"""The one record type."""

import hashlib
import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal, NamedTuple

from memstrata.domain.kinds import KINDS
from memstrata.domain.times import iso

Actor = Literal["user", "model"]
"""Who is calling."""
Author = Literal["user", "model", "file"]
"""Whose words they are. `file` is a repository's file, which anybody may have written."""
Verification = Literal["unconfirmed", "confirmed"]
State = Literal["active", "archived", "erased"]
Scope = Literal["project", "global"]

SHORT_ID = 8
UNNAMED = "unnamed"
"""The conversation of messages that name none and come from no file."""
LEARNED = "learned"
"""The source of what was learned from conversations with nobody typing."""
REPOSITORY = "repository"
"""The source of the rules in a repository's files."""


def new_id() -> str:
    return os.urandom(16).hex()


def strings_in(values: Iterable[object]) -> Iterator[str]:
    """The text among values such as a memory's details, some of which are lists or mappings."""
    for value in values:
        if isinstance(value, str):
            yield value
        elif isinstance(value, list | tuple | dict):
            yield from strings_in(value.values() if isinstance(value, dict) else value)


def digest(text: str) -> str:
    """A fingerprint of `text` that ignores how its white space is laid out."""
    return hashlib.sha256(" ".join(text.split()).encode(errors="replace")).hexdigest()[:32]


class Trace(NamedTuple):
    """The stored values that strength is computed from."""

    level: float
    """Strength at `since`, leaving out a long-term memory's access bonus."""
    since: datetime
    """When fading starts from `level`; a time in the future holds the level until then."""
    boosted_at: datetime | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Draft:
    """What a writer says about a memory; the store adds identity, scope and times."""

    content: str
    kind: str = "fact"
    key: str | None = None
    author: Author = "user"
    source: str = "manual"
    tags: tuple[str, ...] = ()
    importance: float = 0.5
    confidence: float = 0.8
    protected: bool = False
    occurred_at: datetime | None = None
    derived_from: tuple[str, ...] = ()
    details: Mapping[str, Any] = field(default_factory=dict)
    conversation: str | None = None
    position: int | None = None
    speaker: str | None = None
    ref: str | None = None

    @property
    def text(self) -> str:
        """The content with the details that belong to it: what is searched and loaded."""
        if not self.details:
            return self.content
        parts = [self.content]
        for name, detail in KINDS[self.kind].details.items():
            value = self.details.get(name)
            if detail.label and value not in (None, [], self.content):
                spelled = "; ".join(value) if detail.type == "texts" else value
                parts.append(f"{detail.label}: {spelled}")
        return " | ".join(parts)

    @property
    def file(self) -> str | None:
        """The file of notes, or the repository's file, that it was read from."""
        return self.details.get("file")

    @property
    def metadata(self) -> Mapping[str, Any]:
        """What the app attached to it, to find it by."""
        return self.details.get("metadata") or {}

    @property
    def origin(self) -> str | None:
        """A fingerprint of where an ingested entry came from, which tells it from all others."""
        return None if self.ref is None else digest(f"{self.conversation or ''}\0{self.ref}")


@dataclass(frozen=True, slots=True, kw_only=True)
class Memory(Draft):
    """A stored memory at one revision, with its strength at the time it was read."""

    id: str
    project: str | None
    """The project's id, or None for a global memory."""
    owner: str
    version: str
    """Unique to this revision on every machine; `parent` is the version that it replaced."""
    created_at: datetime
    updated_at: datetime
    occurred_at: datetime
    trace: Trace
    parent: str | None = None
    revision: int = 1
    state: State = "active"
    verification: Verification = "unconfirmed"
    access_count: int = 0
    last_accessed: datetime | None = None
    processed: bool = False
    """Whether something has been learned from this raw entry."""
    strength: float = field(default=1.0, compare=False)
    id_length: int = field(default=SHORT_ID, compare=False, repr=False)

    @property
    def short_id(self) -> str:
        """A prefix of the id that no other memory in the stack shares."""
        return self.id[: self.id_length]

    @property
    def scope(self) -> Scope:
        return "global" if self.project is None and not self.is_team_rule else "project"

    @property
    def is_team_rule(self) -> bool:
        """Whether it is the copy of a rule in a repository's files."""
        return (self.author, self.source) == ("file", REPOSITORY)

    @property
    def trusted(self) -> bool:
        """Whether the user wrote or confirmed it."""
        return self.author == "user" or self.verification == "confirmed"

    @property
    def superseded_by(self) -> str | None:
        """The id of the memory that replaced it, which happened at `updated_at`."""
        return self.details.get("superseded_by")

    def to_dict(self) -> dict[str, Any]:
        """The JSON form that every interface shows."""
        return {
            "id": self.id,
            "kind": self.kind,
            "content": self.content,
            "scope": self.scope,
            "project": self.project,
            "key": self.key,
            "author": self.author,
            "owner": self.owner,
            "source": self.source,
            "verification": self.verification,
            "revision": self.revision,
            "state": self.state,
            "tags": list(self.tags),
            "importance": self.importance,
            "confidence": self.confidence,
            "protected": self.protected,
            "strength": self.strength,
            "access_count": self.access_count,
            "last_accessed": iso(self.last_accessed),
            "created_at": iso(self.created_at),
            "updated_at": iso(self.updated_at),
            "occurred_at": iso(self.occurred_at),
            "derived_from": list(self.derived_from),
            "details": dict(self.details),
            "processed": self.processed,
            "conversation": self.conversation,
            "position": self.position,
            "speaker": self.speaker,
            "ref": self.ref,
        }
