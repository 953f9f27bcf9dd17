"""What still holds. Every reader asks here whether a later memory has replaced an earlier one.

Only what is sure is decided here. Where a later statement may or may not replace an earlier one,
recall gives both with their dates.
"""

from typing import Protocol

from memstrata.core import writing
from memstrata.core.context import Context
from memstrata.domain.memory import Memory


class Keyed(Protocol):
    @property
    def project(self) -> str | None: ...
    @property
    def key(self) -> str | None: ...
    @property
    def trusted(self) -> bool: ...


def supersede(
    ctx: Context, old: Memory, new: Memory, operation: str = "memory.superseded"
) -> Memory:
    """Archive `old`, naming `new` as what replaced it, inside the caller's write."""
    details = {**old.details, "superseded_by": new.id}
    logged: dict[str, object] = {"superseded_by": new.id}
    return writing.revise(ctx, old, operation, logged=logged, state="archived", details=details)


def overrides(local: Keyed, other: Keyed) -> bool:
    """A project's key hides the same global key, but a model's word never hides the user's."""
    same_key = other.key is not None and local.key == other.key
    return same_key and bool(local.project) and not other.project and local.trusted >= other.trusted
