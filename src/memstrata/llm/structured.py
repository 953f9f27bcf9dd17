"""Asking for JSON of a given shape, and finding it in what comes back."""

import json
import re
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any, Generic, TypeVar

from pydantic import TypeAdapter, ValidationError

from memstrata.domain.quoting import one_line
from memstrata.llm.dialogue import ReplyError

T = TypeVar("T")

_MOST_OPENINGS = 500


class Shape(Generic[T]):
    """A dataclass or a pydantic model, as the form of a reply."""

    def __init__(self, form: type[T]) -> None:
        self._adapter = TypeAdapter(form)
        loose = self._adapter.json_schema()
        self.schema = _strict(loose, loose.get("$defs", {}))
        # Small models copy a JSON Schema back, and some servers ignore the one sent beside the
        # prompt. An outline works for both, in fewer tokens.
        outline = json.dumps(_outline(self.schema), ensure_ascii=False)
        self.instruction = f"Reply with JSON only, in this form:\n{outline}"

    def read(self, text: str) -> T:
        """The longest JSON value in `text` that fits. Fences and chatter around it are ignored."""
        answer = text.rpartition("</think>")[2]
        if not answer.strip():
            raise ReplyError("the reply is empty")
        values, broken = _values(answer)
        problem = None
        for value in values:
            try:
                return self._adapter.validate_python(_listed(self._wrapped(value), self.schema))
            except ValidationError as error:
                problem = problem or error.errors()[0]
        if broken:
            raise ReplyError("the reply's JSON is cut off or malformed")
        if problem is None:
            raise ReplyError("the reply holds no JSON")
        place = ".".join(map(str, problem["loc"])) or "the whole"
        raise ReplyError(f"the reply does not fit the schema ({one_line(place)}: {problem['msg']})")

    def _wrapped(self, value: object) -> object:
        """A bare list stands for an object whose one field is that list."""
        names = list(self.schema["properties"])
        return {names[0]: value} if isinstance(value, list) and len(names) == 1 else value


def _listed(value: object, schema: Mapping[str, Any]) -> object:
    """`value` with a list of one wherever a lone string stands for a list of strings."""
    if isinstance(value, dict) and (fields := schema.get("properties")):
        return {name: _listed(item, fields.get(name, {})) for name, item in value.items()}
    items = schema.get("items", {})
    if isinstance(value, list):
        return [_listed(item, items) for item in value] if items else value
    # An id that is all digits may come as a number.
    return [value] if isinstance(value, str | int) and items.get("type") == "string" else value


def _values(text: str) -> tuple[list[object], bool]:
    """The outermost JSON values in `text`, longest first, and whether one broke off."""
    decoder = json.JSONDecoder(strict=False, object_hook=_without_nulls)
    found: list[tuple[int, object]] = []
    done = 0
    for start in islice(_openings(text), _MOST_OPENINGS):
        if start < done:
            continue
        try:
            value, done = decoder.raw_decode(text, start)
        except (ValueError, RecursionError):
            # What follows is inside the broken value, and a part must not pass for the whole.
            return [], True
        found.append((done - start, value))
    return [value for _, value in sorted(found, key=lambda pair: -pair[0])], False


def _without_nulls(fields: dict[str, object]) -> dict[str, object]:
    """Models write null for a field that they mean to leave out."""
    return {name: value for name, value in fields.items() if value is not None}


def _openings(text: str) -> Iterator[int]:
    opening = r'\{\s*(?:["}]|\Z)|\[\s*\{|^[ \t]*\[\s*\]\s*$'
    for match in re.finditer(opening, text, re.MULTILINE):
        yield match.end() - len(match[0].lstrip())


def _strict(schema: Mapping[str, Any], definitions: Mapping[str, Any]) -> dict[str, Any]:
    """As providers want it: no references, every property required, and no others allowed."""
    if "$ref" in schema:
        return _strict(definitions[schema["$ref"].rpartition("/")[2]], definitions)
    strict = {
        name: value for name, value in schema.items() if name not in ("$defs", "title", "default")
    }
    if "items" in schema:
        strict["items"] = _strict(schema["items"], definitions)
    if "anyOf" in schema:
        strict["anyOf"] = [_strict(option, definitions) for option in schema["anyOf"]]
    if "properties" in schema:
        fields = {name: _strict(field, definitions) for name, field in schema["properties"].items()}
        strict |= {"properties": fields, "required": list(fields), "additionalProperties": False}
    return strict


def _outline(schema: Mapping[str, Any], hint: str | None = None) -> object:
    hint = schema.get("description", hint)
    if "anyOf" in schema:
        return _outline(schema["anyOf"][0], hint)
    if "properties" in schema:
        return {name: _outline(field) for name, field in schema["properties"].items()}
    if "items" in schema:
        return [_outline(schema["items"], hint)]
    return f"<{' or '.join(map(str, schema.get('enum', ()))) or hint or schema.get('type')}>"
