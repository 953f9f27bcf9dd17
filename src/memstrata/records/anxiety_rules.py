"""How much a stack needs attention, from 0 to 100: a weighted mean of named dimensions."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Self

from memstrata.domain.memory import Memory


class Measure(NamedTuple):
    weight: float
    calm: float
    """The amount up to which the dimension scores 0."""
    dire: float
    """The amount from which it scores 100."""
    counts: str
    remedy: str
    """A command, in which `ID` stands for the first memory that is named."""


MEASURES = {
    "context_pressure": Measure(
        0.20, 8_000, 40_000, "tokens competing for a place in load", "forget execute ID"
    ),
    "unsaved_work": Measure(
        0.25, 3, 25, "written since the last checkpoint", "checkpoint save TASK"
    ),
    "consolidation_debt": Measure(
        0.20, 5, 40, "of the episodes not yet learned from", "long-term consolidate"
    ),
    "ageing_raw": Measure(
        0.10, 0, 10, "of the raw entries unprocessed after a day", "note TEXT --derived-from ID"
    ),
    "uncertain_beliefs": Measure(
        0.08, 0, 5, "with a confidence under 50%", "belief supersede ID STATEMENT"
    ),
    "conflicting_beliefs": Measure(0.10, 0, 3, "suspected", "forget execute ID"),
    "fading_beliefs": Measure(0.07, 0, 5, "too weak to be loaded", "belief reinforce ID"),
}
_LEVELS = ((30, "calm"), (50, "aware"), (70, "elevated"), (85, "high"), (100, "critical"))


class Finding(NamedTuple):
    amount: int
    memories: Sequence[Memory] = ()
    """The memories that need attention first."""


class Dimension(NamedTuple):
    name: str
    score: int
    weight: float
    detail: str
    remedy: str
    """The command that lowers it."""
    memories: Sequence[Memory]
    """The memories that need attention first, if single memories are the cause."""

    def to_dict(self) -> dict[str, Any]:
        return self._asdict() | {"memories": [memory.to_dict() for memory in self.memories]}


def _dimension(name: str, found: Finding, program: str) -> Dimension:
    weight, calm, dire, counts, remedy = MEASURES[name]
    score = round(100 * min(1, max(0, (found.amount - calm) / (dire - calm))))
    named = found.memories if score else ()
    command = remedy.replace("ID", named[0].short_id) if named else remedy
    detail = f"{found.amount:,} {counts}"
    return Dimension(name, score, weight, detail, f"{program} {command}", named)


class Anxiety(int):
    """The overall score, which compares as a number and carries its `dimensions`."""

    dimensions: tuple[Dimension, ...]

    @classmethod
    def of(cls, findings: Mapping[str, Finding], program: str) -> Self:
        """Score what was found for each of `MEASURES`. Each remedy starts with `program`."""
        dimensions = tuple(_dimension(name, findings[name], program) for name in MEASURES)
        overall = cls(round(sum(dimension.score * dimension.weight for dimension in dimensions)))
        overall.dimensions = dimensions
        return overall

    @property
    def level(self) -> str:
        return next(name for highest, name in _LEVELS if self <= highest)

    def to_dict(self) -> dict[str, Any]:
        dimensions = [dimension.to_dict() for dimension in self.dimensions]
        return {"score": int(self), "level": self.level, "dimensions": dimensions}
