"""What an import found, and what became of it."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from memstrata.domain.memory import Memory

Outcome = Literal["added", "updated", "unchanged", "erased", "withheld", "declined"]
OUTCOMES: dict[Outcome, str] = {
    "added": "added",
    "updated": "updated",
    "unchanged": "already here",
    "erased": "erased, as in the file",
    "withheld": "left out, since they were erased here",
    "declined": "declined",
}


class Item(NamedTuple):
    """A memory that a file offers."""

    kind: str
    text: str


Review = Callable[[Item], str | None]
"""Answers with the text to import, changed or not, or with None to leave the item out."""


class Conflict(NamedTuple):
    cause: Literal["revision", "key"]
    """One memory was changed on both sides, or two memories claim one key."""
    ours: Memory
    theirs: Memory

    def to_dict(self) -> dict[str, Any]:
        sides = {"ours": self.ours.to_dict(), "theirs": self.theirs.to_dict()}
        return {"id": self.theirs.id, "cause": self.cause} | sides


@dataclass(slots=True)
class ImportReport:
    format: str
    dry_run: bool
    counts: Counter[str] = field(default_factory=Counter)
    """The memories in the file that import reads, by kind; erasure markers are `erased`."""
    skipped: Counter[str] = field(default_factory=Counter)
    """The entries of a Markdown or CSV file that are not raw, by kind."""
    outcomes: Counter[Outcome] = field(default_factory=Counter)
    conflicts: list[Conflict] = field(default_factory=list)
    """Those that are still open. This stack's side of each was kept."""
    items: list[Item] = field(default_factory=list)
    """In a dry run, the start of each memory that would be written; kind `erase` if erased."""

    @property
    def found(self) -> int:
        return self.counts.total() + self.skipped.total()

    def to_dict(self) -> dict[str, Any]:
        return {
            "format": self.format,
            "dry_run": self.dry_run,
            "found": self.found,
            "counts": dict(self.counts),
            "skipped_non_raw": self.skipped.total(),
            "skipped": dict(self.skipped),
            **{outcome: self.outcomes[outcome] for outcome in OUTCOMES},
            "conflicts": [conflict.to_dict() for conflict in self.conflicts],
            "items": [item._asdict() for item in self.items],
        }
