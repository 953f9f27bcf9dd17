"""Encoding a call's arguments and result as JSON, and decoding them to the same values.

What JSON has no form for is an object with its type's name under `$`. Only the types in the
call's own signature are ever built.
"""

import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import fields, is_dataclass
from datetime import date, datetime
from functools import cache
from itertools import islice
from typing import Any, get_args, get_type_hints

from memstrata.domain import limits
from memstrata.domain.errors import LimitError, UsageError
from memstrata.domain.project import Place

Types = Mapping[str, type]

_MOST_ITEMS = 100_000


def _uuid(text: object) -> object:
    """The module is slow to import, and a hook never needs it."""
    from uuid import UUID

    return UUID(str(text))


_BUILT_IN: Mapping[str, Callable[[Any], object]] = {
    "tuple": tuple,
    "dict": dict,
    "date": date.fromisoformat,
    "datetime": datetime.fromisoformat,
    "uuid": _uuid,
}


def _as_it_is(text: str, name: object) -> str:
    return text


def packed(
    value: object,
    text: Callable[[str, object], str] = _as_it_is,
    name: object = None,
    depth: int = 0,
) -> Any:
    """`text` is given each string, with the name of the field that holds it."""

    def inner(item: object, item_name: object = name) -> Any:
        return packed(item, text, item_name, depth + 1)

    if depth > limits.NESTING:
        raise LimitError(f"{name} is nested over the limit of {limits.NESTING} levels")
    if isinstance(value, str):
        return text(value, name)
    if value is None or isinstance(value, int | float):
        return value
    if isinstance(value, date):
        return {"$": "datetime" if isinstance(value, datetime) else "date", "v": value.isoformat()}
    if isinstance(value, Place):
        # A place's keys hold no password, and redacting them would name another project.
        text = _as_it_is
    if names := _fields_of(type(value)):
        return {
            "$": type(value).__name__,
            **{name: inner(getattr(value, name), name) for name in names},
        }
    if isinstance(value, Mapping):
        pairs = [[inner(key, None), inner(item, key)] for key, item in value.items()]
        is_plain = all(isinstance(key, str) and key != "$" for key in value)
        return dict(pairs) if is_plain else {"$": "dict", "v": pairs}
    if not isinstance(value, Iterable) or isinstance(value, bytes):
        from uuid import UUID

        if isinstance(value, UUID):
            return {"$": "uuid", "v": str(value)}
        raise UsageError(f"{name} cannot be of type {type(value).__name__}")
    items = list(map(inner, value if isinstance(value, list) else islice(value, _MOST_ITEMS + 1)))
    if len(items) > _MOST_ITEMS and not isinstance(value, list):
        raise LimitError(f"{name} is over the limit of {_MOST_ITEMS:,} items")
    return {"$": "tuple", "v": items} if isinstance(value, tuple) else items


def dumps(plain: object) -> bytes:
    # Text that is not valid Unicode gets the error that it would get here.
    return json.dumps(plain, ensure_ascii=False).encode(errors="surrogatepass")


def loads(
    data: bytes,
    types: Types,
    build: Callable[[type, dict[str, Any]], object] = lambda kind, given: kind(**given),
) -> Any:
    """It raises a LookupError, a TypeError or a ValueError on what `packed` did not make."""

    def revive(plain: dict[str, Any]) -> object:
        if "$" not in plain:
            return plain
        if plain["$"] in _BUILT_IN:
            return _BUILT_IN[plain["$"]](plain["v"])
        kind = types[plain["$"]]
        # A later version may have more fields.
        return build(kind, {name: plain[name] for name in _fields_of(kind) if name in plain})

    return json.loads(data, object_hook=revive)


@cache
def types_in(function: Callable[..., Any], *, result: bool) -> Types:
    """The record types that its result may hold, or else those that its arguments may."""
    hints = get_type_hints(function)
    del hints["ctx"]
    returned = hints.pop("return")
    waiting, found = [returned] if result else list(hints.values()), {}
    while waiting:
        hint = waiting.pop()
        waiting += get_args(hint)
        if isinstance(hint, type) and _fields_of(hint) and hint.__name__ not in found:
            found[hint.__name__] = hint
            waiting += get_type_hints(hint).values()
    return found


def _fields_of(kind: type) -> tuple[str, ...]:
    """Of a dataclass or a named tuple."""
    if is_dataclass(kind):
        return tuple(field.name for field in fields(kind))
    return getattr(kind, "_fields", ()) if issubclass(kind, tuple) else ()
