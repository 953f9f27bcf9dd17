"""A checkpoint: a saved note of where the work stands."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from memstrata.domain.memory import Actor
from memstrata.domain.times import iso


@dataclass(frozen=True, slots=True, kw_only=True)
class Checkpoint:
    task: str
    """Empty once it is cleared. That much is kept, or a merge would bring it back."""
    pending: tuple[str, ...] = ()
    context: str | None = None
    author: Actor = "user"
    owner: str
    project: str | None
    worktree: str
    conversation: str | None = None
    """Set on an automatic checkpoint; a saved one has none, so the two never replace each other."""
    saved_at: datetime

    @property
    def automatic(self) -> bool:
        return self.conversation is not None

    @property
    def text(self) -> str:
        pending = self.pending and f"pending: {'; '.join(self.pending)}"
        context = self.context and f"context: {self.context}"
        return " | ".join(part for part in (self.task, pending, context) if part)

    def cleared(self) -> "Checkpoint":
        return replace(self, task="", pending=(), context=None)

    def changed(self, change: Callable[[str], str]) -> "Checkpoint":
        """With each of its texts passed through `change`."""
        return replace(
            self,
            task=change(self.task),
            pending=tuple(map(change, self.pending)),
            context=self.context and change(self.context),
        )

    def to_dict(self) -> dict[str, Any]:
        return {
            "task": self.task,
            "pending": list(self.pending),
            "context": self.context,
            "author": self.author,
            "automatic": self.automatic,
            "conversation": self.conversation,
            "saved_at": iso(self.saved_at),
        }
