"""A period of one person's work in one scope. It holds ids and times, and no text."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from datetime import datetime
from typing import Any, Self

from memstrata.domain.times import iso, local_day, parse_time


@dataclass(frozen=True, slots=True, kw_only=True)
class Epoch:
    id: str | None
    """None for the open epoch, which is whatever follows the last one closed."""
    number: int
    owner: str
    project: str | None
    started_at: datetime
    ended_at: datetime | None = None
    summary_id: str | None = None

    @property
    def span(self) -> str:
        end = local_day(self.ended_at) if self.ended_at else "now"
        return f"{local_day(self.started_at)} to {end}"

    def to_dict(self) -> dict[str, Any]:
        return asdict(self) | {"started_at": iso(self.started_at), "ended_at": iso(self.ended_at)}

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> Self:
        times = {name: parse_time(stored[name]) for name in ("started_at", "ended_at")}
        return cls(**{**stored, **times})
