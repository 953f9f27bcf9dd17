"""What a run of the pipeline did, and what the next one would do."""

from dataclasses import dataclass, field
from typing import Any

from memstrata.domain.memory import Memory
from memstrata.domain.suggestion import Suggestion


@dataclass(kw_only=True)
class Backlog:
    """The sources in one scope that one transition has not read."""

    transition: str
    project: str | None
    pending: int
    threshold: int

    @property
    def scope(self) -> str:
        return "global" if self.project is None else "project"

    @property
    def ready(self) -> bool:
        return self.pending >= self.threshold

    def to_dict(self) -> dict[str, Any]:
        counts = {"pending": self.pending, "threshold": self.threshold, "ready": self.ready}
        return {
            "transition": self.transition,
            "scope": self.scope,
            "project": self.project,
        } | counts


@dataclass(kw_only=True)
class Step(Backlog):
    """A backlog as a run found it, and what the run made of it."""

    ran: bool = False
    processed: int = 0
    """Sources that are now done with, small talk included."""
    small_talk: int = 0
    suggestions: list[Suggestion] = field(default_factory=list)
    memories: list[Memory] = field(default_factory=list)
    rejected: dict[str, int] = field(default_factory=dict)
    """How many results were turned away, by the reason."""
    failures: list[str] = field(default_factory=list)

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {
            "ran": self.ran,
            "processed": self.processed,
            "small_talk": self.small_talk,
            "suggestions": [suggestion.to_dict() for suggestion in self.suggestions],
            "memories": [memory.to_dict() for memory in self.memories],
            "rejected": self.rejected,
            "failures": self.failures,
        }


@dataclass(frozen=True, kw_only=True)
class ProcessReport:
    correlation_id: str
    model: str
    steps: list[Step]
    input_tokens: int
    output_tokens: int
    tokens_estimated: bool
    stopped: str | None = None
    """Why the run ended early, if the model could not be reached."""

    @property
    def suggestions(self) -> list[Suggestion]:
        return [suggestion for step in self.steps for suggestion in step.suggestions]

    @property
    def memories(self) -> list[Memory]:
        return [memory for step in self.steps for memory in step.memories]

    @property
    def failures(self) -> list[str]:
        """What went wrong. The sources concerned are left for the next run."""
        failed = [
            f"{step.transition}: {failure}" for step in self.steps for failure in step.failures
        ]
        return failed + ([self.stopped] if self.stopped else [])

    def to_dict(self) -> dict[str, Any]:
        steps = [step.to_dict() for step in self.steps]
        return vars(self) | {"steps": steps, "failures": self.failures}
