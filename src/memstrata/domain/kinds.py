"""Everything that differs between kinds of memory, as one table."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from memstrata.domain.errors import UsageError

Family = Literal["evidence", "record", "experience", "identity", "distilled"]


class Detail(NamedTuple):
    """One typed field of a kind. A detail with a `label` is part of the memory's text."""

    type: Literal["text", "texts", "number", "count", "metadata", "verbatim"]
    label: str = ""
    choices: tuple[str, ...] = ()
    low: float = 0.0
    high: float = 1.0


class Kind(NamedTuple):
    family: Family
    priority: float | None = None
    """Weight in `load`; a kind without one is searched but never loaded."""
    half_life: float | None = None
    """Days; a kind without one does not fade this way."""
    trusted_priority: float | None = None
    """Takes the place of `priority` when the user wrote or confirmed the memory."""
    lasts_if_trusted: bool = False
    folds: bool = True
    """Whether adding the same text again reinforces the memory that holds it."""
    details: Mapping[str, Detail] = {}


GOAL_STATUSES = ("active", "paused", "completed")
GOAL_PRIORITIES = ("low", "medium", "high")
OUTCOME_TYPES = ("success", "partial", "failure")

_TEXT = Detail("text")
_SIGNED = Detail("number", low=-1.0)
_RECORD = Kind("record", 0.55, 180, trusted_priority=0.85, lasts_if_trusted=True)

KINDS: Mapping[str, Kind] = {
    "raw": Kind(
        "evidence",
        details={
            "role": _TEXT,
            "work": Detail("texts"),
            "document": Detail("verbatim"),
        },
    ),
    "preference": _RECORD,
    "decision": _RECORD,
    "fact": _RECORD,
    "lesson": _RECORD._replace(details={"command": _TEXT, "failed": _TEXT}),
    "episode": Kind(
        "experience",
        0.40,
        60,
        folds=False,
        details={
            "outcome": Detail("text", "outcome"),
            "outcome_type": Detail("text", choices=OUTCOME_TYPES),
            "lessons": Detail("texts", "lessons"),
            "tried": Detail("texts", "tried first"),
            "arousal": Detail("number"),
            "valence": _SIGNED,
        },
    ),
    "note": Kind(
        "experience",
        0.35,
        60,
        details={"type": _TEXT, "reason": Detail("text", "reason"), "arousal": Detail("number")},
    ),
    "value": Kind(
        "identity",
        0.90,
        365,
        lasts_if_trusted=True,
        details={"name": Detail("text", "name"), "priority": Detail("count", high=100)},
    ),
    "belief": Kind(
        "identity",
        0.70,
        180,
        details={
            "type": _TEXT,
            "times_reinforced": Detail("count", high=2**31),
            "supersedes": _TEXT,
        },
    ),
    "goal": Kind(
        "identity",
        0.65,
        180,
        lasts_if_trusted=True,
        details={
            "description": Detail("text", "description"),
            "priority": Detail("text", choices=GOAL_PRIORITIES),
            "status": Detail("text", choices=GOAL_STATUSES),
        },
    ),
    "drive": Kind(
        "identity",
        0.60,
        180,
        details={"intensity": Detail("number", "intensity"), "focus": Detail("texts", "focus")},
    ),
    "relationship": Kind(
        "identity",
        0.30,
        180,
        details={
            "type": Detail("text", "type"),
            "notes": Detail("text", "notes"),
            "sentiment": _SIGNED,
            "interactions": Detail("count", high=2**31),
        },
    ),
    "long_term": Kind("distilled", 0.55),
    "summary": Kind("distilled", 0.50, details={"epoch": _TEXT}),
    "narrative": Kind("distilled", 0.50),
}

COMMON_DETAILS: Mapping[str, Detail] = {
    "metadata": Detail("metadata"),
    "superseded_by": _TEXT,
    "file": _TEXT,
}
"""Details that a memory of any kind may have."""

RECORD_KINDS = tuple(name for name, kind in KINDS.items() if kind.family == "record")
LOADED_KINDS = tuple(name for name, kind in KINDS.items() if kind.priority is not None)


def kind_name(name: str, allowed: tuple[str, ...] = tuple(KINDS)) -> str:
    """The table's spelling of `name`. An unknown kind is an error, never a stored record."""
    spelled = str(name).strip().lower().replace("-", "_")
    if spelled not in allowed:
        raise UsageError(f"unknown kind {name!r}; choose one of: {', '.join(allowed)}")
    return spelled


def load_priority(name: str, *, trusted: bool) -> float:
    kind = KINDS[name]
    return (trusted and kind.trusted_priority) or kind.priority or 0.0
