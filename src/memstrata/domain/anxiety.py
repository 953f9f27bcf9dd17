"""How much a stack needs attention, from 0 to 100: a weighted mean of named dimensions."""

from collections.abc import Mapping
from typing import Any, NamedTuple, Self


class Measure(NamedTuple):
    weight: float
    calm: float
    """The amount up to which the dimension scores 0."""
    dire: float
    """The amount from which it scores 100."""
    counts: str
    remedy: str


MEASURES = {
    "context_pressure": Measure(
        0.20, 8_000, 40_000, "tokens competing for a place in load", "memstrata forget run"
    ),
    "unsaved_work": Measure(
        0.25,
        3,
        25,
        "written since the last checkpoint",
        "memstrata checkpoint save TASK",
    ),
    "consolidation_debt": Measure(
        0.20, 5, 40, "of the episodes not yet learned from", "memstrata long-term consolidate"
    ),
    "ageing_raw": Measure(
        0.10,
        0,
        10,
        "of the raw entries unprocessed after a day",
        "memstrata note TEXT --derived-from ID",
    ),
    "uncertain_beliefs": Measure(
        0.08, 0, 5, "with a confidence under 50%", "memstrata belief supersede ID STATEMENT"
    ),
    "conflicting_beliefs": Measure(0.10, 0, 3, "suspected", "memstrata forget execute ID"),
    "fading_beliefs": Measure(0.07, 0, 5, "too weak to be loaded", "memstrata belief reinforce ID"),
}
_LEVELS = ((30, "calm"), (50, "aware"), (70, "elevated"), (85, "high"), (100, "critical"))


class Dimension(NamedTuple):
    name: str
    score: int
    weight: float
    detail: str
    remedy: str
    """The command that lowers it."""


class Anxiety(int):
    """The overall score, which compares as a number and carries its `dimensions`."""

    dimensions: tuple[Dimension, ...]

    @classmethod
    def of(cls, amounts: Mapping[str, int]) -> Self:
        """Score the amount found for each of `MEASURES`."""
        dimensions = tuple(
            Dimension(
                name,
                round(100 * min(1, max(0, (amounts[name] - calm) / (dire - calm)))),
                weight,
                f"{amounts[name]:,} {counts}",
                remedy,
            )
            for name, (weight, calm, dire, counts, remedy) in MEASURES.items()
        )
        overall = cls(round(sum(one.score * one.weight for one in dimensions)))
        overall.dimensions = dimensions
        return overall

    @property
    def level(self) -> str:
        return next(name for highest, name in _LEVELS if self <= highest)

    def to_dict(self) -> dict[str, Any]:
        dimensions = [dimension._asdict() for dimension in self.dimensions]
        return {"score": int(self), "level": self.level, "dimensions": dimensions}
