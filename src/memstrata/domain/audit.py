"""One entry of the audit trail. It never holds the text of a memory.

Its details are ids and numbers, and a `reason` where the caller gave one. An erased reason reads
`[forgotten]`, which tells a merge to erase it on the other side too.
"""

from collections.abc import Mapping
from datetime import datetime
from typing import Any, NamedTuple

from memstrata.domain.times import iso


class AuditEntry(NamedTuple):
    at: datetime
    operation: str
    memory_id: str | None
    author: str
    owner: str
    correlation_id: str | None
    details: Mapping[str, Any]

    @property
    def reason(self) -> str | None:
        return str(self.details["reason"]) if self.details.get("reason") else None

    def to_dict(self) -> dict[str, Any]:
        return self._asdict() | {"at": iso(self.at)}
