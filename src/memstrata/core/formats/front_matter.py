"""The fields at the top of a Markdown file.

They look like YAML but often are not: `description: Rule: never force-push` is common, and a YAML
parser refuses it. So a field is read as a name and the rest of its line.
"""

import re

COMMENTS = "#"
"""The name under which its comments are given."""

_FIELD = re.compile(r"(\s*+)([^\W\d][\w-]*+(?: [\w-]++){0,3}):(?:\s+(.*))?")
_LONGEST = 100_000


def split_front_matter(text: str) -> tuple[dict[str, str], str]:
    """The fields by lower-case name, and the text with empty lines in their place."""
    block = re.match(r"(?s)\s*+---[ \t]*\n(.*?\n)(?:---|\.\.\.)[ \t]*(?:\n|\Z)", text[:_LONGEST])
    if not block:
        return {}, text
    fields: dict[str, list[str]] = {}
    value: list[str] | None = None
    in_group = False
    for line in filter(str.strip, block[1].split("\n")):
        field = _FIELD.fullmatch(line.rstrip())
        # An indented field belongs to a group such as `metadata:`, unless it continues a text.
        is_grouped = field and (not value or field[2] in ("type", "modified") or in_group)
        if field and (not field[1] or is_grouped):
            in_group = bool(field[1])
            value = fields.setdefault(field[2].lower(), [])
            value += [field[3]] if field[3] else []
        elif value is not None and line[0] in " \t-":
            value.append(line.strip())
        elif line.startswith("#"):
            fields.setdefault(COMMENTS, []).append(line.lstrip("# "))
        else:
            return {}, text
    if not fields.keys() - {COMMENTS}:
        return {}, text
    body = "\n" * block[0].count("\n") + text[block.end() :]
    return {name: _plain(parts) for name, parts in fields.items()}, body


def _plain(parts: list[str]) -> str:
    if parts and all(part.startswith("- ") for part in parts):
        return ", ".join(_unquoted(part[2:].strip()) for part in parts)
    return _unquoted(re.sub(r"^[>|][+-]?(?: |$)", "", " ".join(parts)))


def _unquoted(value: str) -> str:
    quoted = len(value) > 1 and value[0] == value[-1] and value[0] in "\"'"
    return value[1:-1] if quoted else value
