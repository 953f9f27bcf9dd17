"""Records as Markdown that a person edits and git compares.

An entry is a heading, `## kind` or `## kind: key`, then a comment with its id and revision, then
its text. Text that could be taken for any of that goes inside a fence marked `verbatim`.
"""

import re
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from memstrata.domain.errors import UsageError
from memstrata.domain.kinds import RECORD_KINDS, kind_name
from memstrata.domain.memory import Memory, Scope
from memstrata.domain.quoting import LOW_TRUST, printable

if TYPE_CHECKING:
    from markdown_it.token import Token

_VERBATIM = "verbatim"
_HEADER = """\
<!-- memstrata records, scope: {scope}

Edit the text, kind or key of an entry, and leave the comment under its heading as it is.
To add one, write "## fact" or "## fact: a-key" and the text under it.
The kinds are {kinds}. Removing an entry here does not remove the record.
Read the file back with: memstrata memory import FILE
-->
"""
_SCOPE = re.compile(r"<!--\s*memstrata records, scope:\s*(project|global)\b", re.IGNORECASE)
_OPENS_A_BLOCK = re.compile(r"^\s*(?:#|<|```|~~~)", re.MULTILINE)
_MARKER_START = re.compile(r"\s*<!--\s*id\b", re.IGNORECASE)
_MARKER = re.compile(
    rf"\s*<!--\s*id:?\s*([^\s,]+)[\s,]+revision:?\s*(\d{{1,9}})([\s,]+{LOW_TRUST})?\s*-->\s*",
    re.IGNORECASE,
)
_UNSPACED_HEADING = re.compile(rf"^##(?=(?:{'|'.join(RECORD_KINDS)})\s*(?::|$))", re.IGNORECASE)


class Entry(NamedTuple):
    line: int
    kind: str
    key: str | None
    text: str
    id: str | None = None
    revision: int | None = None
    low_trust: bool = False
    is_verbatim: bool = False


class Document(NamedTuple):
    scope: Scope | None
    entries: list[Entry]
    stray_line: int | None
    """Where text stands above the first entry, and so belongs to none."""


def unspelled(text: str, original: str) -> str:
    """An edit of `original`, with the characters that the export wrote as escapes put back."""
    escapes = {printable(character): character for character in set(original)}
    for escape, character in escapes.items():
        if escape != character and escape not in original:
            text = text.replace(escape, character)
    return text


def spelled(text: str) -> str:
    """`text` as it comes back from a file, after an editor that trims lines has saved it."""
    return "\n".join(line.rstrip() for line in printable(text).split("\n")).strip()


def write(scope: Scope, records: Iterable[Memory]) -> str:
    """Oldest first and with no date of export, so that a diff shows only what changed."""
    header = _HEADER.format(scope=scope, kinds=", ".join(RECORD_KINDS))
    ordered = sorted(records, key=lambda record: (record.created_at, record.id))
    return "\n".join([f"# {scope.capitalize()} memory\n", header, *map(_entry, ordered)])


def read(text: str, *, any_title: bool = False) -> Document:
    """A failure is a `UsageError` that starts with the number of the line.

    With `any_title`, a `##` heading that names no kind is the first line of a fact.
    """
    from markdown_it import MarkdownIt

    lines = text.split("\n")
    # Only places are taken from the tokens; the text comes from `lines`, exactly as it was typed.
    # An open fence or comment would take in the heading that is added at the end.
    source = "\n".join([*(_UNSPACED_HEADING.sub("## ", line) for line in lines), "", "## end"])
    tokens = MarkdownIt("commonmark").disable("inline").parse(source)
    *blocks, last = (token for token in tokens if token.level == 0 and token.map)
    if _span(last)[0] < len(lines):
        raise UsageError(f"line {_span(last)[0] + 1}: this fence or comment is never closed")
    groups: list[list[Token]] = [[]]
    for block in blocks:
        if _starts_entry(block, lines):
            groups.append([])
        groups[-1].append(block)
    above, *entries = groups
    ends = [_span(group[0])[0] for group in entries[1:]] + [len(lines)]
    _refuse_markers(lines, 0, _span(entries[0][0])[0] if entries else len(lines))
    scopes = (found[1].lower() for block in above if (found := _SCOPE.search(block.content)))
    strays = (
        _span(token)[0] + 1 for token in above if token.type not in ("heading_open", "html_block")
    )
    return Document(
        next(scopes, None),  # type: ignore[arg-type]
        [
            _read_entry(group, lines, end, any_title)
            for group, end in zip(entries, ends, strict=False)
        ],
        next(strays, None),
    )


def bare_entry(kind: str, key: str | None, content: str, marker: str = "") -> str:
    text = printable(content)
    if _OPENS_A_BLOCK.search(text) or "<!--" in text:
        fence = "`" * (1 + max(map(len, re.findall("`+", f"{text} ``"))))
        text = f"{fence}{_VERBATIM}\n{text}\n{fence}"
    title = f"{kind}: {printable(key)}" if key else kind
    return f"## {title}\n{marker}\n{text}\n"


def _entry(record: Memory) -> str:
    trust = "" if record.trusted else f", {LOW_TRUST}"
    marker = f"<!-- id {record.id}, revision {record.revision}{trust} -->\n"
    return bare_entry(record.kind, record.key, record.content, marker)


def _span(block: "Token") -> Sequence[int]:
    return block.map or (0, 0)


def _title(line: str) -> tuple[str, str | None]:
    kind, _, key = line.strip().lstrip("#").partition(":")
    return kind.strip(), " ".join(key.split()) or None


def _starts_entry(block: "Token", lines: list[str]) -> bool:
    """A kind under another number of `#` is meant as an entry too."""
    if block.type != "heading_open" or not block.markup.startswith("#"):
        return False
    return block.markup == "##" or _title(lines[_span(block)[0]])[0].lower() in RECORD_KINDS


def _read_entry(blocks: list["Token"], lines: list[str], end: int, any_title: bool) -> Entry:
    heading, *body = blocks
    at, start = _span(heading)
    kind, key = _title(lines[at])
    parts = []
    if any_title and kind.lower() not in RECORD_KINDS:
        parts, kind, key = [lines[at].strip("# ")], "fact", None
    try:
        entry = Entry(at + 1, kind_name(kind, RECORD_KINDS), key, "")
    except UsageError as error:
        raise UsageError(f"line {at + 1}: {error}") from None
    if body and (marker := _MARKER.fullmatch(lines[_span(body[0])[0]])):
        entry = entry._replace(id=marker[1], revision=int(marker[2]), low_trust=bool(marker[3]))
        start = _span(body.pop(0))[1]
    for block in body:
        if block.type == "fence" and block.info.strip() == _VERBATIM:
            opens, closes = _span(block)
            _refuse_markers(lines, start, opens)
            parts += lines[start:opens] + lines[opens + 1 : closes - 1]
            start, entry = closes, entry._replace(is_verbatim=True)
    _refuse_markers(lines, start, end)
    return entry._replace(text="\n".join(parts + lines[start:end]).strip())


def _refuse_markers(lines: list[str], start: int, end: int) -> None:
    """One out of place means that two entries would be read as one."""
    for at in range(start, end):
        if _MARKER_START.match(lines[at]):
            raise UsageError(
                f"line {at + 1}: an id must stand right under its `## kind` heading, as"
                " `<!-- id ID, revision N -->`; look for a missing heading or an open fence above"
            )
