"""Lossless JSON forms of drafts and memories: old revisions, suggestions and exports use them."""

from collections.abc import Mapping
from dataclasses import fields
from datetime import datetime
from typing import Any

from memstrata.domain.memory import Draft, Memory, Trace
from memstrata.domain.times import iso, parse_time

_DRAFT = tuple(field.name for field in fields(Draft))
_STORED = tuple(field.name for field in fields(Memory) if field.compare)
_TIMES = ("created_at", "updated_at", "occurred_at", "last_accessed")


def dump_draft(draft: Draft) -> dict[str, Any]:
    return {name: _plain(getattr(draft, name)) for name in _DRAFT}


def load_draft(data: Mapping[str, Any]) -> Draft:
    return Draft(**_typed(data, _DRAFT))


def dump_memory(memory: Memory) -> dict[str, Any]:
    """Every stored field. Strength is left out, since it depends on when it is read."""
    return {name: _plain(getattr(memory, name)) for name in _STORED}


def load_memory(data: Mapping[str, Any]) -> Memory:
    return Memory(**_typed(data, _STORED))


def _plain(value: object) -> object:
    if isinstance(value, Trace):
        return {name: _plain(part) for name, part in value._asdict().items()}
    if isinstance(value, datetime):
        return iso(value)
    return list(value) if isinstance(value, tuple) else value


def _typed(data: Mapping[str, Any], names: tuple[str, ...]) -> dict[str, Any]:
    values = {name: data[name] for name in names if name in data}
    for name, value in values.items():
        if name in _TIMES and value is not None:
            values[name] = parse_time(value)
        elif isinstance(value, list):
            values[name] = tuple(value)
    if trace := values.get("trace"):
        boosted_at = trace.get("boosted_at") and parse_time(trace["boosted_at"])
        values["trace"] = Trace(trace["level"], parse_time(trace["since"]), boosted_at)
    return values
