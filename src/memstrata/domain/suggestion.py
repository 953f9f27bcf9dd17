"""A change that waits for the user's word."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

from memstrata.domain.memory import SHORT_ID, Draft
from memstrata.domain.snapshot import dump_draft
from memstrata.domain.times import iso

Action = Literal["create", "edit", "archive"]
Status = Literal["pending", "accepted", "dismissed", "expired", "lint_rejected"]


@dataclass(frozen=True, slots=True, kw_only=True)
class Suggestion:
    id: str
    action: Action
    draft: Draft
    """The memory to create, or the target as it would be after the change."""
    project: str | None
    owner: str
    proposer: str
    """What made it: `model`, or the name of a step of the pipeline."""
    created_at: datetime
    target_id: str | None = None
    target_revision: int | None = None
    reason: str | None = None
    status: Status = "pending"
    resolved_at: datetime | None = None
    memory_id: str | None = None
    """The memory that accepting it wrote."""
    correlation_id: str | None = None

    @property
    def short_id(self) -> str:
        return self.id[:SHORT_ID]

    def to_dict(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "action": self.action,
            "status": self.status,
            **dump_draft(self.draft),
            "scope": "global" if self.project is None else "project",
            "project": self.project,
            "owner": self.owner,
            "proposer": self.proposer,
            "reason": self.reason,
            "target_id": self.target_id,
            "target_revision": self.target_revision,
            "memory_id": self.memory_id,
            "correlation_id": self.correlation_id,
            "created_at": iso(self.created_at),
            "resolved_at": iso(self.resolved_at),
        }
