"""Filling in the key and details that a draft's kind implies."""

from dataclasses import replace

from memstrata.domain import validation
from memstrata.domain.kinds import OUTCOME_TYPES
from memstrata.domain.memory import Draft

_LONGEST_NAME = 160
"""Characters. Anything longer is a description, by which nobody will ask."""


def key_for(kind: str, name: str) -> str:
    """The key of a value, drive or relationship, of which a scope has one for each name."""
    return f"{kind}:{validation.label(name, 'the name').casefold()}"


def natural_key(draft: Draft) -> str | None:
    """The key that follows from a draft's name, if its kind has names."""
    name = draft.details.get("name", "") if draft.kind == "value" else draft.content
    named = draft.kind in ("value", "drive", "relationship")
    return key_for(draft.kind, name) if named and 0 < len(name) <= _LONGEST_NAME else None


def completed(draft: Draft) -> Draft:
    """A checked draft, with the key and details that it leaves unsaid."""
    implied = {"status": "active"} if draft.kind == "goal" else {}
    if (outcome := draft.details.get("outcome", "").lower()) in OUTCOME_TYPES:
        implied["outcome_type"] = outcome
    return replace(draft, key=draft.key or natural_key(draft), details={**implied, **draft.details})
