"""The records of our export, and the checks that each passes on its way back in."""

import math
import re
from collections.abc import Callable, Iterable
from dataclasses import asdict
from datetime import datetime
from typing import Any, TypeVar, get_args

from memstrata.domain import limits, validation
from memstrata.domain.audit import AuditEntry
from memstrata.domain.checkpoint import Checkpoint
from memstrata.domain.epoch import Epoch
from memstrata.domain.errors import UsageError
from memstrata.domain.kinds import kind_name
from memstrata.domain.markers import wordless
from memstrata.domain.memory import Author, Draft, Memory, State, Trace, Verification
from memstrata.domain.portable import (
    ERASED_SUGGESTIONS,
    TOPICS,
    Dossier,
    KeyedProject,
    Part,
    StateValue,
)
from memstrata.domain.project import Project, ProjectKey
from memstrata.domain.quoting import one_line
from memstrata.domain.snapshot import dump_draft, dump_memory
from memstrata.domain.suggestion import Action, Status, Suggestion
from memstrata.domain.times import iso, parse_time
from memstrata.text.redaction import redact

T = TypeVar("T")
Check = Callable[[Any, str], T]
"""Takes a value and its name; returns it as it may be stored, or raises an error that names it."""

_ID = re.compile(r"[a-z0-9][a-z0-9_-]{0,63}")
# Leaves room to count on from an imported number.
_MOST = 2**30


def identifier(value: object, what: str) -> str:
    if not isinstance(value, str) or not _ID.fullmatch(value):
        raise UsageError(
            f"{what} must be up to 64 lower-case letters, digits, '-' or '_', not"
            f" {one_line(repr(value), 80)}"
        )
    return value


def flag(value: object, what: str) -> bool:
    if not isinstance(value, bool):
        raise UsageError(f"{what} must be true or false, not {one_line(repr(value), 40)}")
    return value


def tally(value: object, what: str) -> int:
    return validation.count(value, what, 0, _MOST)


def record(value: object, what: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise UsageError(f"{what} must be an object")
    return value


def _ordinal(value: object, what: str) -> int:
    return validation.count(value, what, 1, _MOST)


def _time(value: Any, what: str) -> datetime:
    try:
        return parse_time(value)
    except UsageError as error:
        raise UsageError(f"{what}: {error}") from None


def _name(value: object, what: str) -> str:
    """Text that is compared as it is, such as a path, and so is not tidied."""
    return validation.storable(value, what, limits.QUERY_BYTES)


def _redacted(value: object, what: str) -> str:
    return redact(validation.storable(value, what))


def _json(value: object, what: str) -> Any:
    if isinstance(value, dict):
        return {_name(name, what): _json(item, what) for name, item in value.items()}
    if isinstance(value, list):
        return [_json(item, what) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        raise UsageError(f"{what} holds {value}, which is not a number")
    return _redacted(value, what) if isinstance(value, str) else value


def _as_given(value: object, what: str) -> object:
    """For the fields that `validation.checked` goes through."""
    return value


def _optional(check: Check[T]) -> Check[T | None]:
    return lambda value, what: None if value is None else check(value, what)


def _one_of(choices: Iterable[str]) -> Check[str]:
    return lambda value, what: validation.choice(value, what, choices)


def _each(check: Check[T]) -> Check[tuple[T, ...]]:
    def check_each(values: object, what: str) -> tuple[T, ...]:
        if not isinstance(values, list | None):
            raise UsageError(f"{what} must be a list")
        return tuple(check(value, f"an item of {what}") for value in values or ())

    return check_each


def _fields(data: object, checks: dict[str, Check[Any]], what: str = "it") -> dict[str, Any]:
    """A field that is missing counts as null, which only the optional ones may be."""
    given = record(data, what)
    return {name: check(given.get(name), name) for name, check in checks.items()}


def _trace(data: object, what: str) -> Trace:
    times: dict[str, Check[Any]] = {"since": _time, "boosted_at": _optional(_time)}
    return Trace(**_fields(data, {"level": validation.number, **times}, what))


_DRAFT: dict[str, Check[Any]] = {
    **dict.fromkeys(("content", "key", "speaker"), _as_given),
    "kind": lambda value, what: kind_name(value),
    "author": _one_of(get_args(Author)),
    "source": validation.label,
    "tags": _each(_as_given),
    "importance": validation.number,
    "confidence": validation.number,
    "protected": flag,
    "occurred_at": _optional(_time),
    "derived_from": _each(identifier),
    "details": lambda value, what: _optional(record)(value, what) or {},
    "conversation": _optional(_redacted),
    "position": _optional(tally),
    "ref": _optional(_redacted),
}
_MEMORY: dict[str, Check[Any]] = _DRAFT | {
    **dict.fromkeys(("id", "version"), identifier),
    **dict.fromkeys(("project", "parent"), _optional(identifier)),
    **dict.fromkeys(("created_at", "updated_at", "occurred_at"), _time),
    "owner": validation.label,
    "trace": _trace,
    "revision": _ordinal,
    "state": _one_of(get_args(State)),
    "verification": _one_of(get_args(Verification)),
    "access_count": tally,
    "last_accessed": _optional(_time),
    "processed": flag,
}
_EPOCH: dict[str, Check[Any]] = {
    "id": identifier,
    "number": _ordinal,
    "owner": validation.label,
    **dict.fromkeys(("project", "summary_id"), _optional(identifier)),
    **dict.fromkeys(("started_at", "ended_at"), _time),
}


def _memory(data: object, what: str = "it") -> Memory:
    fields = _fields(data, _MEMORY, what)
    if fields["state"] == "erased":
        return wordless(Memory(**fields))
    return validation.checked(Memory(**fields))


def _dossier(data: object) -> Dossier:
    memory = _memory(data)
    lists: dict[str, Check[Any]] = {"revisions": _memory, "steps": validation.label}
    lists |= dict.fromkeys(("aliases", "origins", "fingerprints"), identifier)
    dossier = Dossier(
        memory, **_fields(data, {name: _each(check) for name, check in lists.items()})
    )
    if memory.state == "erased":
        return dossier._replace(revisions=())
    numbers = [version.revision for version in dossier.versions]
    foreign = any(old.id != memory.id or old.state == "erased" for old in dossier.revisions)
    if foreign or numbers != sorted(set(numbers)):
        raise UsageError("its revisions must be earlier versions of it, oldest first")
    return dossier._replace(origins=(), fingerprints=())


def _project(data: object) -> KeyedProject:
    project = Project(**_fields(data, {"id": identifier, "name": _name, "created_at": _time}))

    def key(data: object, what: str) -> ProjectKey:
        checks = {"key": _name, "remote": _optional(_name)}
        return ProjectKey(project=project.id, **_fields(data, checks, what))

    return KeyedProject(project, **_fields(data, {"keys": _each(key), "former": _each(identifier)}))


def _suggestion(data: object) -> Suggestion:
    checks: dict[str, Check[Any]] = {
        "id": identifier,
        "action": _one_of(get_args(Action)),
        "status": _one_of(get_args(Status)),
        "draft": lambda value, what: validation.checked(Draft(**_fields(value, _DRAFT, what))),
        **dict.fromkeys(("project", "target_id", "memory_id"), _optional(identifier)),
        **dict.fromkeys(("owner", "proposer"), validation.label),
        **dict.fromkeys(("reason", "correlation_id"), _optional(_redacted)),
        "target_revision": _optional(_ordinal),
        "created_at": _time,
        "resolved_at": _optional(_time),
    }
    return Suggestion(**_fields(data, checks))


def _checkpoint(data: object) -> Checkpoint:
    checks: dict[str, Check[Any]] = {
        "task": lambda value, what: "" if value == "" else validation.text(value, what),
        "pending": _each(validation.text),
        "context": _optional(validation.text),
        "author": _one_of(get_args(Author)),
        "owner": validation.label,
        "project": _optional(identifier),
        "worktree": _name,
        "conversation": _optional(validation.label),
        "saved_at": _time,
    }
    checkpoint = Checkpoint(**_fields(data, checks))
    return checkpoint if checkpoint.task else checkpoint.cleared()


def _state(data: object) -> StateValue:
    checks: dict[str, Check[Any]] = {
        "topic": _one_of(TOPICS),
        "name": _name,
        "value": record,
        "updated_at": _time,
    }
    state = StateValue(**_fields(data, checks))
    if state.topic == "epochs":
        return state._replace(value=Epoch(**_fields(state.value, _EPOCH)).to_dict())
    if state.topic == ERASED_SUGGESTIONS:
        return state._replace(value=_fields(state.value, {"owner": validation.label}))
    digests = {
        _redacted(ref, "a ref"): identifier(value, "a digest") for ref, value in state.value.items()
    }
    return state._replace(value=digests)


def _audit(data: object) -> AuditEntry:
    checks: dict[str, Check[Any]] = {
        "at": _time,
        "memory_id": _optional(identifier),
        "author": _one_of(get_args(Author)),
        **dict.fromkeys(("operation", "owner"), validation.label),
        "correlation_id": _optional(_redacted),
        "details": lambda value, what: _json(record(value, what), what),
    }
    return AuditEntry(**_fields(data, checks))


SECTIONS: dict[str, Callable[[object], Part]] = {
    "projects": _project,
    "memories": _dossier,
    "suggestions": _suggestion,
    "checkpoints": _checkpoint,
    "state": _state,
    "audit": _audit,
}
"""The lists of an export with their readers. Each may refer to those before it."""


def dump_part(part: Part) -> dict[str, Any]:
    match part:
        case Dossier(memory, revisions, steps, aliases, origins):
            earlier = [dump_memory(old) for old in revisions]
            lists = {"revisions": earlier, "steps": steps, "aliases": aliases, "origins": origins}
            return {"id": memory.id} | dump_memory(memory) | lists
        case KeyedProject(project, keys, former):
            fields = project._asdict() | {"former": former}
            fields["keys"] = [{"key": key.key, "remote": key.remote} for key in keys]
        case Suggestion():
            fields = asdict(part) | {"draft": dump_draft(part.draft)}
        case Checkpoint():
            fields = asdict(part)
        case _:
            fields = part._asdict()
    return {
        name: iso(value) if isinstance(value, datetime) else value for name, value in fields.items()
    }
