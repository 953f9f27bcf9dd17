"""What an app attaches to a memory, and the conditions that find it again.

Each value becomes a label in the table of tags, so that one lookup serves both databases.
"""

import json
import math
from collections.abc import Mapping
from typing import Any

from memstrata.domain import limits
from memstrata.domain.errors import LimitError, UsageError
from memstrata.domain.memory import digest
from memstrata.text.redaction import redact

_PREFIX = "META:"
"""No tag is stored with capitals."""
_SCALARS = (str, int, float, type(None))


def checked(given: object) -> dict[str, Any]:
    """A copy that JSON can hold, with secrets taken out of its text."""
    if not isinstance(given, Mapping):
        raise UsageError(f"metadata must be a dict, not {type(given).__name__}")
    kept: dict[str, Any] = _redacted("", _plain(given, [limits.METADATA_BYTES], 0))
    return kept


def labels(metadata: Mapping[str, Any]) -> list[str]:
    """A label for each value, and for each item of a list."""
    return [
        _label(name, item)
        for name, value in metadata.items()
        for item in (value if isinstance(value, list) else [value])
        if isinstance(item, _SCALARS)
    ]


def conditions(where: object) -> tuple[tuple[str, ...], ...]:
    """For each name in `where`, the labels of which a memory needs one."""
    if where is None:
        return ()
    if not isinstance(where, Mapping):
        raise UsageError(f"`where` must be a dict such as {{'ticket': 7}}, not {where!r}")
    groups = []
    for name, value in _plain(where, [limits.METADATA_BYTES], 0).items():
        if _redacted(name, value) != value:
            raise UsageError(f"{name!r} looks like a secret, so it is never stored or found")
        choices = value if isinstance(value, list) else [value]
        if not choices or not all(isinstance(choice, _SCALARS) for choice in choices):
            raise UsageError(
                f"`where` compares for equality only; give {name!r} a value, or a list of values"
            )
        groups.append(tuple(_label(name, choice) for choice in choices))
    return tuple(groups)


def _label(name: str, value: object) -> str:
    whole = isinstance(value, float) and value.is_integer()
    spelled = json.dumps([name, int(value) if whole else value])  # type: ignore[call-overload]
    # A digest ignores how spaces are laid out.
    return _PREFIX + digest(spelled.replace(" ", r"\s"))


def _plain(value: object, room: list[int], depth: int) -> Any:
    """`room` holds the bytes that are left, so that a huge value is refused before it is read."""
    room[0] -= len(value.encode(errors="replace")) + 2 if isinstance(value, str) else 4
    if room[0] < 0 or depth > limits.NESTING:
        size = limits.describe(limits.METADATA_BYTES)
        raise LimitError(f"metadata is over the limit of {size}, or {limits.NESTING} levels")
    if isinstance(value, str):
        if "\0" in value or any("\ud800" <= letter <= "\udfff" for letter in value):
            raise UsageError("metadata holds a NUL or bytes that are not UTF-8; pass plain text")
        return value
    if isinstance(value, Mapping) and all(isinstance(name, str) for name in value):
        return {
            _plain(name, room, depth): _plain(item, room, depth + 1) for name, item in value.items()
        }
    if isinstance(value, list | tuple):
        return [_plain(item, room, depth + 1) for item in value]
    if isinstance(value, int | None) or (isinstance(value, float) and math.isfinite(value)):
        return value
    raise UsageError(
        f"metadata cannot hold {value!r:.60}; give text, numbers, booleans, None, lists,"
        " and dicts whose keys are text"
    )


def _redacted(name: str, value: Any) -> Any:
    """A password is known by the name beside it."""
    if isinstance(value, dict):
        return {redact(inner): _redacted(inner, item) for inner, item in value.items()}
    if isinstance(value, list):
        return [_redacted(name, item) for item in value]
    if not isinstance(value, str):
        return value
    start = f"{redact(name)}: "
    return redact(start + redact(value)).removeprefix(start)
