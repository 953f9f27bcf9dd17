"""Markdown and text notes, cut into entries that each make sense alone."""

import os
import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.token import Token

from memstrata.domain.redaction import redact
from memstrata.formats.front_matter import split_front_matter
from memstrata.formats.sources.noise import without_our_block
from memstrata.formats.text import read_text

INDEX_NAME = "memory.md"
_TOPIC_FIELDS = {"name", "description", "type"}
_LONGEST_GROUP = 2000
"""Characters. A longer list is a collection of entries, not one thought."""
_LINES_AT_ONCE = 2000
"""The parser's tokens take some thirty times the memory of short notes."""

_MARKER = re.compile(r"\s*(?:[-*+]|\d{1,9}[.)])(?:[ \t]+|$)(?:\[([ xX])\](?:[ \t]+|$))?")
_REASON = re.compile(r"(?i)[*_]{0,2}(?:why|reason|rationale|because|how to apply)[*_]{0,2}:")
_INDEX_LINE = re.compile(
    r"(?i)(?:[^\[\n]{1,60}(?::|[-–—→>]) )?[*_]{0,2}\[[^\]\n]*\]"
    r"\(<?(?![a-z]+:)([^)#>\n]+\.(?:md|markdown|txt))[^)\n]*\)[^\n]*"
)
_PLACEHOLDERS = (
    r"\[(?:[^\]\d,]*|e\.g\.[^\]]*)\]",
    r"<(?!https?:)[^>@]*>",
    r"\{\{[^}]*\}\}",
    r"(?<=[^*][_*])\([^)]*\)|(?<=^[_*])\([^)]*\)",
    r"\((?:optional|none|empty|add|fill|your|e\.g)\b[^)]*\)",
    r"todo|tbd|(?:none|nothing) yet",
)
_BLANK = re.compile(rf"(?i)(?:[^:\n]{{1,40}}:)?[\s*_`]*+(?:{'|'.join(_PLACEHOLDERS)})?[\s*_`.…-]*+")


@dataclass(frozen=True, slots=True)
class Note:
    """One entry: a paragraph, a list item with its children, a procedure or a table row."""

    text: str
    headings: tuple[str, ...]
    line: int
    done: bool | None = None
    """The state of its checkbox, if it has one."""
    steps: tuple[str, ...] = ()
    """The items of the list that `text` holds as a whole, for a reader that wants them apart."""
    sections: tuple[str, ...] = ()
    """Its headings of level two or lower: not the file's title, nor a list's caption."""

    @property
    def content(self) -> str:
        """The text under its heading path."""
        text = self.text if self.done is None else f"[{'x' if self.done else ' '}] {self.text}"
        return f"{' > '.join(self.headings)}: {text}" if self.headings else text


@dataclass(frozen=True, slots=True)
class Document:
    meta: dict[str, str]
    notes: list[Note]
    links: list[str]
    """The files that it lists, if it is an index."""
    topic: bool = False
    """Whether its front matter makes the whole file one memory."""


def read_markdown(text: str, *, index: bool = False) -> Document:
    """Read notes. With `index`, a line that points to another file is a link and not a note."""
    # A private span or a key may run across entries, so it has to go before they are cut apart.
    text = redact(without_our_block(text.replace("\r\n", "\n")))
    meta, body = split_front_matter(text)
    lines = [re.sub(r"^([ \t]*+)[•◦▪]\s", r"\1- ", line.rstrip()) for line in body.split("\n")]
    notes = _without_template(list(_notes(lines)))
    if not index and meta.keys() & _TOPIC_FIELDS:
        return Document(meta, _topic(meta, "\n".join(lines) if notes else ""), [], topic=True)
    pointers = [_INDEX_LINE.fullmatch(note.text) if index else None for note in notes]
    kept = [note for note, pointer in zip(notes, pointers, strict=True) if not pointer]
    lines_of_index = (_unmarked(line) for line in lines if index and "](" in line)
    links = [unquote(found[1]) for line in lines_of_index if (found := _INDEX_LINE.fullmatch(line))]
    return Document(meta, kept, list(dict.fromkeys(links)))


def read_memory_file(path: Path) -> Document:
    return read_markdown(read_text(path), index=path.name.lower() == INDEX_NAME)


def linked_files(path: Path, document: Document) -> list[Path]:
    """The files that an index lists, without those that are missing or outside its folder."""
    folder = path.parent.resolve()
    # os.path.realpath, unlike Path.resolve, does not raise on a loop of links.
    targets = (Path(os.path.realpath(folder / link)) for link in document.links if "\0" not in link)
    inside = (target for target in targets if target.is_relative_to(folder))
    found = dict.fromkeys(target for target in inside if os.path.isfile(target))  # noqa: PTH113
    return [target for target in found if target != path.resolve()]


def read_memory_files(path: str | Path) -> list[tuple[Path, Document]]:
    """A file and, if it is a `MEMORY.md` index, the files beside it that it links to."""
    first = Path(path)
    document = read_memory_file(first)
    linked = [(file, read_memory_file(file)) for file in linked_files(first, document)]
    return [(first, document), *linked]


def _topic(meta: dict[str, str], body: str) -> list[Note]:
    body = _without_comments(body).strip()
    summary = meta.get("description", "")
    parts = [body] if summary in body or _is_blank(summary) else [summary, body]
    text = "\n\n".join(parts).strip()
    name = meta.get("name") or meta.get("title")
    return [Note(text, (name,) if name else (), 1)] if text else []


def _notes(lines: list[str]) -> Iterator[Note]:
    path: dict[int, str] = {}
    held: Note | None = None
    for block in _blocks(lines):
        first = block[0]
        if _is_heading(first, lines) or first.type == "hr":
            yield from [held] if held else []
            held = None
            if first.type != "hr":
                level = int(first.tag[1])
                path = {depth: title for depth, title in path.items() if depth < level}
                path[level] = _without_comments(block[1].content).strip()
            continue
        headings = tuple(filter(None, path.values()))
        sections = tuple(title for level, title in path.items() if level > 1)
        note = Note(_source(first, lines), headings, _line(first), sections=sections)
        if first.type == "heading_open":
            note = replace(note, text=block[1].content)
        if not note.text:
            continue
        leads_in = held is not None and held.text.rstrip("*_").endswith((":", "："))
        if first.type == "table_open":
            parts = list(_rows(block, note))
        elif first.type.endswith("list_open"):
            parts = [_item(token, lines, note) for token in block if _is_top_item(token)]
            parts = [part for part in parts if not _is_blank(part.text)]
            together = leads_in or first.type == "ordered_list_open"
            if together and parts and len(note.text) <= _LONGEST_GROUP:
                steps = tuple(part.text for part in parts)
                if held and leads_in:
                    held = replace(held, text=f"{held.text}\n{note.text}", steps=steps)
                else:
                    yield from [held] if held else []
                    held = replace(note, steps=steps)
                continue
        else:
            follows = leads_in or first.type in ("fence", "code_block") or _REASON.match(note.text)
            if held and follows and len(held.text) <= _LONGEST_GROUP:
                held = replace(held, text=f"{held.text}\n\n{note.text}")
                continue
            parts, leads_in = [note], False
        if held and leads_in and not held.steps and len(held.text) <= _LONGEST_GROUP // 10:
            caption = (*held.headings, held.text.strip("*_:： "))
            parts = [replace(part, headings=caption) for part in parts]
        elif held:
            yield held
        yield from parts[:-1]
        held = parts[-1] if parts else None
    yield from [held] if held else []


def _blocks(lines: list[str]) -> Iterator[list[Token]]:
    """The tokens of each top-level block."""
    parser = MarkdownIt("commonmark").enable("table").disable(["inline", "reference"])
    first, count = 0, _LINES_AT_ONCE
    while True:
        tokens = parser.parse("\n".join(lines[first : first + count]))
        for token in tokens:
            token.map = token.map and [first + line for line in token.map]
        starts = [at for at, token in enumerate(tokens) if token.level == 0 and token.nesting >= 0]
        blocks = [tokens[start:end] for start, end in pairwise([*starts, len(tokens)])]
        if first + count >= len(lines):
            yield from blocks
            return
        # The last block may go on past these lines, so the next reading starts with it.
        yield from blocks[:-1]
        if blocks[1:]:
            first, count = _span(blocks[-1][0]).start, _LINES_AT_ONCE
        else:
            count *= 8


def _is_heading(token: Token, lines: list[str]) -> bool:
    """A line above `---` is a heading to Markdown, but to its writer a note and then a rule."""
    return token.type == "heading_open" and lines[_span(token).stop - 1].strip() != "---"


def _is_top_item(token: Token) -> bool:
    return token.type == "list_item_open" and token.level == 1


def _span(token: Token) -> slice:
    return slice(*token.map or (0, 0))


def _line(token: Token) -> int:
    return int(_span(token).start) + 1


def _source(token: Token, lines: list[str]) -> str:
    text = "\n".join(lines[_span(token)])
    return textwrap.dedent(text if token.type == "fence" else _without_comments(text)).strip()


def _item(token: Token, lines: list[str], place: Note) -> Note:
    text = _source(token, lines)
    marker = _MARKER.match(text)
    done = marker[1] != " " if marker and marker[1] else None
    text = text[marker.end() if marker else 0 :].strip()
    return replace(place, text=text, line=_line(token), done=done)


def _rows(table: list[Token], place: Note) -> Iterator[Note]:
    rows: list[tuple[int, list[str]]] = []
    for token in table:
        if token.type == "tr_open":
            rows.append((_line(token), []))
        elif token.type == "inline":
            rows[-1][1].append(token.content)
    (_, names), *body = rows
    for line, cells in body:
        pairs = [pair for pair in zip(names, cells, strict=True) if pair[1]]
        if not all(_is_blank(cell) for _, cell in pairs):
            text = "; ".join(f"{name}: {cell}" if name else cell for name, cell in pairs)
            yield replace(place, text=text, line=line)


def _without_comments(text: str) -> str:
    end = text.rfind("-->") + len("-->") if "-->" in text else 0
    return re.sub(r"(?s)<!--.*?(?:-->|\Z)", "", text[:end]) + text[end:]


def _is_blank(text: str) -> bool:
    """Whether it is only labels and placeholders, as in a template that nobody filled in."""
    return all(_BLANK.fullmatch(_unmarked(line)) for line in text.split("\n"))


def _without_template(notes: list[Note]) -> list[Note]:
    """A template's advice to its reader is set in italics; with nothing else, it is unfilled."""
    filled = [note for note in notes if not _is_blank(note.text)]
    advice = (re.fullmatch(r"(?s)>?\s*([*_])[^*_].*\1", note.text) for note in filled)
    return [] if all(advice) else filled


def _unmarked(line: str) -> str:
    marker = _MARKER.match(line)
    return line[marker.end() if marker else 0 :]
