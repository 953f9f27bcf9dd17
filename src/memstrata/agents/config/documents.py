"""Editing our part of a client's file, and leaving the rest as it is.

An edit takes a file's text, "" if there is none, and returns the new text, "" to delete it.
"""

import json
import re
from collections.abc import Callable, MutableMapping, Sequence
from typing import TYPE_CHECKING, Any

from memstrata.domain.errors import UsageError

if TYPE_CHECKING:
    from tomlkit import TOMLDocument

Edit = Callable[[str], str]
Table = MutableMapping[str, Any]


def read_json(text: str, *, comments: bool = False) -> Table:
    try:
        document = json.loads(text if text.strip() else "{}")
    except json.JSONDecodeError as error:
        if not comments:
            cause = "a comment" if text[error.pos :].startswith(("//", "/*")) else error.msg
            raise UsageError(f"it is not plain JSON (line {error.lineno}: {cause})") from None
        from memstrata.agents.config import commented_json

        document = commented_json.read(text)
    except (ValueError, RecursionError):
        raise UsageError(
            "its JSON is nested too deeply, or has a number that is too long"
        ) from None
    if not isinstance(document, dict):
        raise UsageError("it is not a JSON object")
    return document


def read_toml(text: str) -> "TOMLDocument":
    import tomlkit
    from tomlkit.exceptions import TOMLKitError

    try:
        return tomlkit.parse(text)
    except TOMLKitError as error:
        raise UsageError(f"it is not valid TOML ({error})") from None


def json_edit(change: Callable[[Table], None], *, comments: bool = False) -> Edit:
    def edit(text: str) -> str:
        document = read_json(text, comments=comments)
        before = json.dumps(document)
        change(document)
        if json.dumps(document) == before:
            return text
        try:
            read_json(text)
        except UsageError:
            from memstrata.agents.config import commented_json

            return commented_json.rewrite(text, document)
        if not document:
            return ""
        indent = found[1] if (found := re.search(r'\n([ \t]+)"', text)) else "  "
        written = json.dumps(document, indent=indent, ensure_ascii=False)
        # Half of an emoji, which a client may have kept, goes back as the escape that it was.
        written = written.encode(errors="backslashreplace").decode()
        return written + ("\n" if text.endswith("\n") or not text.strip() else "")

    return edit


def toml_edit(change: Callable[[Table], None]) -> Edit:
    def edit(text: str) -> str:
        document = read_toml(text)
        before = document.unwrap()
        change(document)
        if document.unwrap() == before:
            return text
        written = document.as_string().rstrip("\n")
        return written and written + "\n"

    return edit


def section_edit(name: str, body: str | None) -> Edit:
    """Put `body` between markers in a Markdown file or, if it is None, take it out."""
    begin, end = f"<!-- {name}: begin -->", f"<!-- {name}: end -->"

    def edit(text: str) -> str:
        section = "" if body is None else f"{begin}\n{body}{end}\n"
        before, begun, rest = text.partition(begin)
        _, ended, after = rest.partition(end)
        if not begun and end not in text:
            gap = "" if not text else "\n" if text.endswith("\n") else "\n\n"
            return text + gap + section if section else text
        if not ended or begin in rest:
            raise UsageError(f"{begin} and {end} do not make one pair")
        after = after.removeprefix("\n")
        if not section and before.endswith("\n\n"):
            before = before[:-1]
        return before + section + after

    return edit


def file_edit(mark: str, body: str | None) -> Edit:
    """A whole file of ours, known by the `mark` in it."""

    def edit(text: str) -> str:
        if text.strip() and mark not in text:
            if body is None:
                return text
            raise UsageError("it was not written by `memstrata setup`")
        return body or ""

    return edit


def part(table: Table, name: str, shape: type[Any]) -> Any:
    """`table[name]`, a `dict` or a `list`, which is added if it is missing."""
    if table.get(name) is None:
        table[name] = shape()
    if not isinstance(table[name], MutableMapping if shape is dict else shape):
        raise UsageError(f'its "{name}" is not {"a table" if shape is dict else "a list"}')
    return table[name]


def remove_at(table: Any, names: Sequence[str]) -> None:
    """Take out a nested value, if it is there, and the tables that this leaves empty."""
    first, *rest = names
    if not isinstance(table, MutableMapping) or first not in table:
        return
    was_empty = not table[first]
    if rest:
        remove_at(table[first], rest)
    if not rest or not (table[first] or was_empty):
        del table[first]
