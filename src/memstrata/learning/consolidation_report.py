"""What a run of consolidation did, or would do."""

from dataclasses import asdict, dataclass
from typing import Any, Literal

Action = Literal["created", "strengthened", "suggested"]

SOURCE = "consolidation"
"""The source of the memories that it makes."""


@dataclass(frozen=True, slots=True)
class Change:
    action: Action
    id: str | None
    """The long-term memory or the suggestion; None for one that a dry run would make."""
    content: str
    importance: float
    sources: tuple[str, ...]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self) | {"sources": list(self.sources)}


@dataclass(frozen=True, slots=True)
class Consolidation:
    changes: tuple[Change, ...] = ()
    problems: tuple[str, ...] = ()
    """Why a theme was not distilled. Its sources wait for the next run."""
    dry_run: bool = False

    @property
    def created(self) -> int:
        """How many long-term memories are new."""
        return self._count("created")

    @property
    def strengthened(self) -> int:
        """How many long-term memories new episodes bore out."""
        return self._count("strengthened")

    @property
    def suggested(self) -> int:
        """How many suggestions came from captured text."""
        return self._count("suggested")

    def _count(self, action: Action) -> int:
        return len(
            {change.id or change.sources for change in self.changes if change.action == action}
        )

    def to_dict(self) -> dict[str, Any]:
        return {
            "created": self.created,
            "strengthened": self.strengthened,
            "suggested": self.suggested,
            "dry_run": self.dry_run,
            "changes": [change.to_dict() for change in self.changes],
            "problems": list(self.problems),
        }
