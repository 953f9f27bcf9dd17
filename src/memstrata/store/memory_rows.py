"""A memory as a row of `memories`, and back."""

import json
from datetime import datetime

from memstrata.domain.memory import Memory, Trace, digest
from memstrata.domain.strength import half_life
from memstrata.domain.times import from_micros, to_micros
from memstrata.store.database import Row

_PLAIN = (
    *("id", "id_length", "kind", "state", "project", "owner", "author", "verification", "source"),
    *("revision", "version", "parent", "importance", "confidence", "access_count"),
    *("conversation", "position", "speaker", "ref", "key", "content"),
)
_CONVERTED = (
    *("protected", "processed", "level", "since", "boosted_at", "last_accessed"),
    *("created_at", "updated_at", "occurred_at", "tags", "derived_from", "details"),
)
SELECT = ", ".join(f"m.{column}" for column in (*_PLAIN, *_CONVERTED))
"""The columns that `from_row` reads."""
COLUMNS = (*_PLAIN, *_CONVERTED, "half_life", "origin", "digest", "size")
"""The columns that `to_row` fills. The last four are derived, so that queries can use them."""


def to_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, allow_nan=False)


def micros_or_none(moment: datetime | None) -> int | None:
    return None if moment is None else to_micros(moment)


def time_or_none(micros: int | None) -> datetime | None:
    return None if micros is None else from_micros(micros)


def to_row(memory: Memory) -> Row:
    return (
        *(getattr(memory, column) for column in _PLAIN),
        int(memory.protected),
        int(memory.processed),
        memory.trace.level,
        to_micros(memory.trace.since),
        micros_or_none(memory.trace.boosted_at),
        micros_or_none(memory.last_accessed),
        to_micros(memory.created_at),
        to_micros(memory.updated_at),
        to_micros(memory.occurred_at),
        to_json(memory.tags) if memory.tags else "",
        to_json(memory.derived_from) if memory.derived_from else "",
        to_json(dict(memory.details)) if memory.details else "",
        half_life(memory),
        memory.origin,
        digest(memory.content) if memory.content else None,
        len(memory.text),
    )


def from_row(row: Row) -> Memory:
    protected, processed, level, since, boosted_at, last_accessed, *rest = row[len(_PLAIN) :]
    created_at, updated_at, occurred_at, tags, derived_from, details = rest
    return Memory(
        **dict(zip(_PLAIN, row, strict=False)),
        protected=bool(protected),
        processed=bool(processed),
        trace=Trace(level, from_micros(since), time_or_none(boosted_at)),
        last_accessed=time_or_none(last_accessed),
        created_at=from_micros(created_at),
        updated_at=from_micros(updated_at),
        occurred_at=from_micros(occurred_at),
        tags=tuple(json.loads(tags)) if tags else (),
        derived_from=tuple(json.loads(derived_from)) if derived_from else (),
        details=json.loads(details) if details else {},
    )
