"""A proposed memory or change that waits for the user's review."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Any, Literal, NamedTuple, get_args

from memstrata.domain import validation
from memstrata.domain.kinds import KINDS
from memstrata.domain.memory import SHORT_ID, Draft, Memory
from memstrata.domain.snapshot import dump_draft
from memstrata.domain.times import iso

Action = Literal["create", "edit", "archive"]
Status = Literal["pending", "accepted", "dismissed", "expired", "lint_rejected"]
STATUSES: tuple[Status, ...] = get_args(Status)
EDITABLE = (
    *("content", "kind", "key", "tags", "importance", "confidence", "protected"),
    *("occurred_at", "derived_from", "details"),
)
"""The fields of a memory that accepting an edit sets."""
CONFLICT = "sync"
"""The proposer of the side that lost when two machines disagreed. It never expires."""


class Change(NamedTuple):
    name: str
    before: Any
    after: Any


def changes_between(old: Draft, new: Draft) -> list[Change]:
    """Every field or detail that differs, apart from the content and the sources."""
    before, after = (
        {name: data[name] for name in EDITABLE} | dict(data["details"])
        for data in map(dump_draft, (old, new))
    )
    return [
        Change(name, before.get(name), after.get(name))
        for name in before | after
        if name not in ("content", "details", "derived_from")
        and before.get(name) != after.get(name)
    ]


@dataclass(frozen=True)
class Review:
    """The `[suggestions]` settings."""

    expire_days: float = 7.0

    def __post_init__(self) -> None:
        validation.number(self.expire_days, "the days until expiry", high=36_500)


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

    @property
    def memory_ids(self) -> list[str]:
        """The memories that it would change, that it wrote, and that it was drawn from."""
        return list(filter(None, (self.target_id, self.memory_id, *self.draft.derived_from)))

    def fits(self, target: Memory) -> bool:
        """A conflict names no revision, since each machine counts them for itself."""
        return self.proposer == CONFLICT or self.target_revision == target.revision

    def as_of(self, now: datetime, review: Review) -> "Suggestion":
        """Expired if it has waited too long, whether or not that has been recorded yet."""
        deadline = self.created_at + timedelta(days=review.expire_days)
        if self.status != "pending" or now < deadline or self.proposer == CONFLICT:
            return self
        return replace(self, status="expired", resolved_at=deadline)

    def other_changes(self, target: Draft) -> list[str]:
        """What an edit would change that its text does not show."""
        shown = {name for name, detail in KINDS[self.draft.kind].details.items() if detail.label}
        return [
            f"{name} from {before} to {after}"
            for name, before, after in changes_between(target, self.draft)
            if name not in shown
        ]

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
