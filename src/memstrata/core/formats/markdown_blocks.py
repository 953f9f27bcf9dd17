"""The top-level blocks of Markdown of any size, read a window of lines at a time."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Literal, NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token

_LINES_AT_ONCE = 4000
"""The parser's tokens take some thirty times the memory of short notes. A longer block is cut."""
_CHARACTERS_AT_ONCE = 4_000_000
_LONGEST_HEADING = 300

_ENDS = ("-->", "`", "</pre>", "</script>", "</style>")
_INDENT = "[ \t\u00a0\u2007\u202f\u3000]"
# As word processors and web pages write a list or a heading.
_ODD_START = re.compile(rf"({_INDENT}*+)(?:([-*+•◦▪‣●]|\d{{1,9}}[.)]|#{{1,6}}){_INDENT})?")
_DELIMITER_ROW = re.compile(r"(?=.*\|)\s*+\|?(?:\s*+:?-++:?\s*+(?:\||$))++\s*")
_CELL = re.compile(r"(?:\\.|[^|])*+")
_CELL_WITH_CODE = re.compile(r"(?:\\.|`[^`]{1,200}+`|[^|])*+")


class Block(NamedTuple):
    kind: Literal["heading", "rule", "item", "row", "columns", "fence", "code", "text"]
    text: str
    line: int
    markup: str = ""
    """A heading's `#` signs, or the sign that an item shares with the others of its list."""


def blocks(lines: Iterable[str]) -> Iterator[Block]:
    parser = MarkdownIt("commonmark").disable(["inline", "reference"])
    rest, window, first = iter(lines), list[str](), 1
    while True:
        is_last = not _fill(window, rest)
        tokens = parser.parse("\n".join(map(_outline, window)))
        found = [token for token in tokens if token.map and _is_top(token)]
        # The last block may go on past these lines, so the next window starts with it.
        restart = 0 if is_last or not found else _span(found[-1]).start
        for token in found[:-1] if restart else found:
            yield from _read(token, window[_span(token)], first + _span(token).start)
        if is_last:
            return
        is_cut = found and not restart and _span(found[0]).stop >= len(window)
        kept = window[restart:] if restart else _reopening(found[0], window) if is_cut else []
        first, window = first + len(window) - len(kept), kept


def _fill(window: list[str], rest: Iterator[str]) -> bool:
    """Whether there may be more."""
    size = sum(map(len, window))
    for line in rest:
        window.append(line.rstrip())
        size += len(line)
        if len(window) >= _LINES_AT_ONCE or size >= _CHARACTERS_AT_ONCE:
            return True
    return False


def _outline(line: str) -> str:
    """What the parser needs of a line: its start, and the signs that end a block. It is slow."""
    if len(line) > 1000 or (len(line) > 40 and re.search(r"[^\W_]", line[:40])):
        line = line[:40] + "".join(sign for sign in _ENDS if sign in line[30:])
    # Some agents part the entries of their memory file with a section sign.
    return "***" if line.strip() == "§" else _plain(line)


def _plain(line: str) -> str:
    if line[:40].isascii() or not (start := _ODD_START.match(line)):
        return line
    sign = f"{start[2] if start[2].isascii() else '-'} " if start[2] else ""
    return re.sub(r"[^\t]", " ", start[1]) + sign + line[start.end() :]


def _is_top(token: Token) -> bool:
    if token.type == "list_item_open":
        return token.level == 1
    return token.level == 0 and not token.type.endswith("list_open")


def _span(token: Token) -> slice:
    return slice(*token.map or (0, 0))


def _reopening(token: Token, lines: list[str]) -> list[str]:
    """The lines that make the rest of a block that was cut a block of the same kind."""
    if token.type == "fence":
        is_closed = len(lines) > 1 and lines[-1].strip().startswith(token.markup)
        return [] if is_closed else [token.markup]
    at = _header(lines) if token.type == "paragraph_open" else None
    return [] if at is None or len(lines[at]) > 10_000 else [lines[at], "|-|"]


def _read(token: Token, lines: list[str], line: int) -> Iterator[Block]:
    if token.type in ("fence", "code_block"):
        yield Block("fence" if token.type == "fence" else "code", "\n".join(lines), line)
        return
    lines = [*map(_plain, lines)]
    if token.type == "hr":
        yield Block("rule", "", line)
    elif token.type == "list_item_open":
        yield Block("item", "\n".join(lines), line, token.markup)
    elif token.type != "heading_open":
        yield from _paragraph(lines, line)
    elif token.markup.startswith("#"):
        title = re.sub(r"(?:^| )#++$", "", lines[0].strip().lstrip("#")).strip()
        is_title = len(title) <= _LONGEST_HEADING
        yield Block("heading" if is_title else "text", title, line, token.markup)
    # Markdown takes a line above `---` for a heading, but its writer meant a note.
    elif len(lines) > 2 or lines[1].strip() == "---" or len(lines[0]) > _LONGEST_HEADING:
        yield from _paragraph(lines[:-1], line)
        yield Block("rule", "", line + len(lines) - 1)
    else:
        yield Block("heading", lines[0].strip(), line, "#" * int(token.tag[1]))


def _header(lines: list[str]) -> int | None:
    pairs = enumerate(pairwise(lines))
    return next(
        (at for at, (_, under) in pairs if "|" in under and _DELIMITER_ROW.fullmatch(under)), None
    )


def _paragraph(lines: list[str], line: int) -> Iterator[Block]:
    """Tables are read here, since the parser drops the cells of a row that has too many."""
    at = _header(lines)
    if at != 0:
        yield Block("text", "\n".join(lines[:at]), line)
    if at is None:
        return
    names = _cells(lines[at], _CELL_WITH_CODE)
    unused = dict.fromkeys(names)
    for number, row in enumerate(lines[at + 2 :], line + at + 2):
        cells = _cells(row, _CELL)
        cells = _cells(row, _CELL_WITH_CODE) if len(cells) > len(names) else cells
        pairs = [(names[n] if n < len(names) else "", cell) for n, cell in enumerate(cells) if cell]
        for name, _ in pairs:
            unused.pop(name, None)
        if pairs:
            text = "; ".join(f"{name}: {cell}" if name else cell for name, cell in pairs)
            yield Block("row", text, number, "\n".join(cell for _, cell in pairs))
    if any(unused):
        yield Block("columns", ", ".join(filter(None, unused)), line + at)


def _cells(row: str, cell: re.Pattern[str]) -> list[str]:
    """Past a thousand cells, the rest of the row is one."""
    row, cells, at = row.strip().removeprefix("|"), list[str](), 0
    while at < len(row):
        end = found.end() if len(cells) < 1000 and (found := cell.match(row, at)) else len(row)
        cells.append(row[at:end].strip().replace("\\|", "|"))
        at = end + 1
    return cells
