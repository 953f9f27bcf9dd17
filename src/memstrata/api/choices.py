"""The types of arguments, so that an editor can offer the choices."""

from collections.abc import Iterable, Mapping
from typing import IO, Any, Literal, Protocol
from uuid import UUID

from memstrata.settings import StrPath

RecordKind = Literal["preference", "decision", "fact", "lesson"]
Kind = Literal[
    "raw",
    RecordKind,
    "episode",
    "note",
    "value",
    "belief",
    "goal",
    "drive",
    "relationship",
    "long_term",
    "summary",
    "narrative",
]
ListedState = Literal["active", "archived"]
Status = Literal["pending", "accepted", "dismissed", "expired", "lint_rejected"]
GoalPriority = Literal["low", "medium", "high"]
Provider = Literal["openai", "anthropic", "ollama", "llama.cpp"]
Action = Literal["confirm", "protect", "unprotect", "archive", "restore", "reinforce"]
BulkAction = Literal[Action, "forget"]

UserId = str | int | UUID
File = StrPath | IO[bytes]


class _PydanticModel(Protocol):
    def model_dump(self) -> dict[str, Any]: ...


class _MessageOfParts(Protocol):
    @property
    def parts(self) -> Any: ...


Message = Mapping[str, Any] | tuple[str, str] | _PydanticModel | _MessageOfParts
"""A dict, a role with its text, or a message object of an SDK or an agent framework."""
Messages = str | Message | Iterable[str | Message]
