"""The checks that all text and numbers pass on their way into the store."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any, TypeVar, get_args

from memstrata.domain import limits, metadata
from memstrata.domain.errors import LimitError, UsageError
from memstrata.domain.kinds import COMMON_DETAILS, KINDS, Detail, kind_name
from memstrata.domain.memory import Author, Draft
from memstrata.text.redaction import redact

D = TypeVar("D", bound=Draft)
T = TypeVar("T", bound=str)


def stack_name(name: str) -> str:
    """A stack's name becomes a file or schema name, so it is short and has no separators."""
    if not isinstance(name, str) or not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9._-]{0,47}", name):
        raise UsageError(
            f"{name!r} is not a stack name; use up to 48 letters, digits, '.', '_' or '-',"
            " starting with a letter or digit"
        )
    return name


def storable(value: object, what: str, limit: int = limits.MEMORY_BYTES) -> str:
    """`value` unchanged, if it is text that every database can hold."""
    if not isinstance(value, str):
        raise UsageError(f"{what} must be text, not {type(value).__name__}")
    limits.check_size(value, limit, what)
    if re.search(r"[\x00\ud800-\udfff]", value):
        raise UsageError(f"{what} holds a NUL or bytes that are not UTF-8; pass plain text")
    return value


def text(value: object, what: str = "the text", limit: int = limits.MEMORY_BYTES) -> str:
    """`value` trimmed, with secrets and private spans taken out. It must not end up empty."""
    given = storable(value, what, limit).strip()
    kept = redact(given).strip()
    if not kept:
        reason = "is all private" if given else "is empty"
        raise UsageError(f"{what} {reason}; there is nothing to store")
    return kept


def label(value: object, what: str) -> str:
    """A short name on one line, such as a key or a tag."""
    return " ".join(text(value, what, limits.LABEL_BYTES).split())


def owner(value: object) -> str:
    """A person's name. It is never redacted or given a default, or two people would share one."""
    name = " ".join(storable(value, "the owner", limits.LABEL_BYTES).split())
    if not name:
        raise UsageError("the owner is blank; give a name, or do not set an owner at all")
    if redact(name) != name:
        raise UsageError("the owner looks like a secret or private text; give a plain name")
    return name


def number(value: object, what: str, low: float = 0.0, high: float = 1.0) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not low <= value <= high:
        raise UsageError(f"{what} must be a number from {low:g} to {high:g}, not {value!r}")
    return float(value)


def count(value: object, what: str, low: int = 1, high: int = 2**31 - 1) -> int:
    if isinstance(value, bool) or not isinstance(value, int) or not low <= value <= high:
        raise UsageError(f"{what} must be a whole number from {low} to {high}, not {value!r}")
    return value


def choice(value: object, what: str, choices: Iterable[T]) -> T:
    for option in choices:
        if str(value).strip().lower() == option:
            return option
    raise UsageError(f"unknown {what} {value!r}; choose one of: {', '.join(choices)}")


def several(values: object, what: str) -> tuple[Any, ...]:
    """A list argument. One string counts as a list of one, not as its letters."""
    if values is None:
        return ()
    if isinstance(values, str):
        return (values,)
    if not isinstance(values, Iterable) or isinstance(values, Mapping):
        raise UsageError(f"{what} must be a list")
    listed = tuple(values)
    if len(listed) > limits.LIST_ITEMS:
        raise LimitError(f"{what} is over the limit of {limits.LIST_ITEMS} items")
    return listed


def checked(draft: D) -> D:
    """The draft or memory as it may be stored, or an error that names the field at fault."""
    kind = kind_name(draft.kind)
    tags = dict.fromkeys(label(tag, "a tag") for tag in several(draft.tags, "tags"))
    clean = replace(
        draft,
        kind=kind,
        content=text(draft.content),
        key=None if draft.key is None else label(draft.key, "the key"),
        author=choice(draft.author, "author", get_args(Author)),
        source=label(draft.source, "the source"),
        tags=tuple(tags),
        importance=number(draft.importance, "importance"),
        confidence=number(draft.confidence, "confidence"),
        protected=bool(draft.protected),
        derived_from=tuple(dict.fromkeys(several(draft.derived_from, "derived_from"))),
        details=_details(kind, draft.details),
        speaker=None if draft.speaker is None else label(draft.speaker, "the speaker"),
    )
    for what, name in (("the conversation", draft.conversation), ("the id", draft.ref)):
        if name is not None:
            storable(name, what, limits.LABEL_BYTES)
    if clean.details:
        limits.check_size(clean.text, limits.MEMORY_BYTES, "the memory")
    return clean


def _details(kind: str, given: Mapping[str, Any]) -> dict[str, Any]:
    known = {**KINDS[kind].details, **COMMON_DETAILS}
    if not isinstance(given, Mapping):
        raise UsageError("details must map names to values")
    if unknown := sorted(map(str, given.keys() - known.keys())):
        has = ", ".join(KINDS[kind].details) or "none"
        raise UsageError(f"kind {kind} has no detail {unknown[0]!r}; its details: {has}")
    return {
        name: _detail(given[name], name, detail)
        for name, detail in known.items()
        if given.get(name) not in (None, [], (), {})
    }


def _detail(value: object, name: str, detail: Detail) -> object:
    match detail.type:
        case "number":
            return number(value, name, detail.low, detail.high)
        case "count":
            return count(value, name, int(detail.low), int(detail.high))
        case "metadata":
            return metadata.checked(value)
        case "verbatim":
            return storable(value, name)
        case "texts":
            return [text(item, f"an item of {name}") for item in several(value, name)]
        case "text":
            return choice(value, name, detail.choices) if detail.choices else text(value, name)
