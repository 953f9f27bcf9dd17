"""The audit trail."""

import json
from collections.abc import Iterator
from datetime import datetime

from memstrata.domain.audit import AuditEntry
from memstrata.domain.matching import FORGOTTEN
from memstrata.domain.times import from_micros, to_micros
from memstrata.store.database import BATCH, Database, Row
from memstrata.store.memory_rows import micros_or_none, to_json

_COLUMNS = ", ".join(AuditEntry._fields)


class Audit:
    def __init__(self, db: Database) -> None:
        self._db = db

    def add(self, entry: AuditEntry) -> None:
        self._db.execute(
            f"INSERT INTO memory_audit ({_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?)",
            (to_micros(entry.at), *entry[1:-1], to_json(entry.details)),
        )

    def each(
        self,
        *,
        owner: str | None = None,
        operation: str | None = None,
        memory_id: str | None = None,
        correlation_id: str | None = None,
        since: datetime | None = None,
        until: datetime | None = None,
    ) -> Iterator[AuditEntry]:
        """Oldest first. `operation` is a whole name, or a family such as `belief`."""
        optional = {
            "owner = ?": owner,
            "memory_id = ?": memory_id,
            "correlation_id = ?": correlation_id,
            "at >= ?": micros_or_none(since),
            "at <= ?": micros_or_none(until),
        }
        given = {sql: value for sql, value in optional.items() if value is not None}
        if operation:
            given[f"substr(operation || '.', 1, {len(operation) + 1}) = ?"] = f"{operation}."
        condition = " AND ".join(["seq > ?", *given])
        last = 0
        while rows := self._db.rows(
            f"SELECT seq, {_COLUMNS} FROM memory_audit WHERE {condition} ORDER BY seq LIMIT ?",
            (last, *given.values(), BATCH),
        ):
            last = rows[-1][0]
            yield from (_entry(row[1:]) for row in rows)

    def last(self) -> int:
        """A number that changes with every write."""
        return int(self._db.value("SELECT max(seq) FROM memory_audit") or 0)

    def with_reasons(self, owner: str | None = None) -> list[tuple[int, AuditEntry]]:
        """The entries that give a reason, oldest first, each with its `seq`."""
        rows = self._db.rows(
            f"SELECT seq, {_COLUMNS} FROM memory_audit WHERE details LIKE ? ORDER BY seq",
            ('%"reason":%',),
        )
        entries = ((row[0], _entry(row[1:])) for row in rows)
        return [
            (seq, entry) for seq, entry in entries if entry.reason and owner in (None, entry.owner)
        ]

    def erase_reason(self, seq: int) -> None:
        stored = self._db.value("SELECT details FROM memory_audit WHERE seq = ?", (seq,))
        details = to_json(json.loads(stored) | {"reason": FORGOTTEN})
        self._db.execute("UPDATE memory_audit SET details = ? WHERE seq = ?", (details, seq))


def _entry(row: Row) -> AuditEntry:
    at, *names, details = row
    return AuditEntry._make([from_micros(at), *names, json.loads(details)])
