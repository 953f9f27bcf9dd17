"""Markdown and text notes, cut into entries that each make sense alone."""

import io
import re
import textwrap
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, groupby, islice
from typing import IO, NamedTuple

from memstrata.core.formats import placeholders
from memstrata.core.formats.markdown_blocks import Block, blocks
from memstrata.core.formats.noise import without_our_block
from memstrata.core.formats.omissions import Leave
from memstrata.domain import limits
from memstrata.domain.errors import LimitError
from memstrata.text.redaction import PRIVATE_TAG, redact, removals

LONGEST_GROUP = 2000
"""Characters. A longer list is a collection of entries, not one thought."""
BARE_HEADING = "a heading with nothing under it"
BLANK = "an unfilled part of a template"

_PIECE = 4 * limits.MIB
_LONGEST_TEMPLATE = 200
_REASON = re.compile(r"(?i)[*_]{0,2}(?:why|reason|rationale|because|how to apply)[*_]{0,2}:")
_EMBEDS = re.compile(r"(?:\s*+(?:!\[\[[^\]\n]*+\]\]|!\[\]\([^)\n]*+\)))++")
_CODE_OR_COMMENT = re.compile(r"(?s)`[^`]*+`|<!--(.*?)(?:-->|\Z)")


class Note(NamedTuple):
    """One entry: a paragraph, a list item with its children, a procedure or a table row."""

    text: str
    """Empty for a heading, which is only a step in the path of other notes."""
    headings: tuple[str, ...]
    line: int
    done: bool | None = None
    """The state of its checkbox, if it has one."""
    sections: tuple[str, ...] = ()
    """Its headings of level two or lower: not the file's title, nor a list's caption."""
    cells: str | None = None
    """A table row's cells without their names, one on each line."""

    @property
    def content(self) -> str:
        """The text under its heading path."""
        text = self.text if self.done is None else f"[{'x' if self.done else ' '}] {self.text}"
        return f"{' > '.join(self.headings)}: {text}" if self.headings else text


Unwanted = Callable[[Note], str | None]
"""Gives the reason to leave a note out, if there is one."""


def read_markdown(text: str, leave: Leave, title: str = "") -> Iterator[Note]:
    return notes_in(public_text(io.StringIO(text, newline=None), leave), leave, title)


def public_text(text: IO[str], leave: Leave) -> Iterator[str]:
    """Whole lines in large pieces, with nothing private in them.

    A private span or a key may run across entries, so it has to go before they are cut apart.
    """
    while piece := text.read(_PIECE):
        piece += text.readline(limits.RECORD_BYTES)
        while len(piece) <= limits.RECORD_BYTES and _is_open(piece) and (more := text.read(_PIECE)):
            piece += more + text.readline(_PIECE)
        if len(piece) > limits.RECORD_BYTES:
            limit = limits.describe(limits.RECORD_BYTES)
            raise LimitError(f"a line or a <private> span is over the limit of {limit}")
        if (own := without_our_block(piece)) != piece:
            leave("memstrata's own injected block", "", None)
        piece = redact(own)
        for told in removals(own) if piece != own else ():
            leave("private or secret", told, None)
        del own
        yield piece


def _is_open(piece: str) -> bool:
    depth = 0
    for tag in re.finditer(PRIVATE_TAG, piece, re.ASCII | re.IGNORECASE):
        depth = max(0, depth + (-1 if tag[1] else 1))
    end = piece[-limits.QUERY_BYTES :]
    return depth > 0 or end.rfind("-----BEGIN") > end.rfind("-----END") or not end.endswith("\n")


def notes_in(
    pieces: Iterable[str], leave: Leave, title: str = "", unwanted: Unwanted = lambda _: None
) -> Iterator[Note]:
    """Every word of the text goes into a note or is passed to `leave`. `title` heads each path."""
    lines = (line for piece in pieces for line in piece.removesuffix("\n").split("\n"))
    notes = _Outline(leave, title).notes(blocks(lines))
    start = list(islice(notes, _LONGEST_TEMPLATE))
    is_template = len(start) < _LONGEST_TEMPLATE and _is_template(start)
    unused: list[Note] = []
    for note in chain(start, notes, [Note("", (), 0)]):
        if note.text and (reason := BLANK if is_template else _emptiness(note) or unwanted(note)):
            leave(reason, note.text, note.line)
            continue
        above = [
            parent for parent in unused if parent.headings == note.headings[: len(parent.headings)]
        ]
        for heading in unused:
            if heading not in above:
                leave(BARE_HEADING, heading.headings[-1], heading.line)
        if note.text:
            unused = []
            yield note
        elif not above or above[-1].headings != note.headings:
            unused = [*above, note]


def without_comments(text: str, leave: Leave, line: int | None) -> str:
    def kept(found: re.Match[str]) -> str:
        if found[1] is None or not found[0].endswith("-->"):
            return found[0]
        if found[1].strip():
            leave("a comment", found[1], line)
        return ""

    return _CODE_OR_COMMENT.sub(kept, text) if "-->" in text else text


def _is_template(notes: list[Note]) -> bool:
    texts = [note.cells or note.text for note in notes]
    has_gaps = any(map(placeholders.is_blank, texts))
    return has_gaps and all(map(placeholders.suits_a_template, texts))


def _emptiness(note: Note) -> str | None:
    if _EMBEDS.fullmatch(note.text):
        return "only an embedded file"
    return BLANK if placeholders.is_blank(note.cells or note.text) else None


class _Outline:
    """Joins the blocks that belong together, under their headings."""

    def __init__(self, leave: Leave, title: str) -> None:
        self._leave = leave
        self._title = title
        self._path: dict[int, str] = {}
        self._place = Note("", (title,) if title else (), 0)
        self._held: Note | None = None
        """The last note, which the next block may continue."""

    def notes(self, found: Iterable[Block]) -> Iterator[Note]:
        for (kind, sign), run in groupby(found, lambda b: (b.kind, b.kind == "item" and b.markup)):
            if kind == "item":
                yield from self._list(run, ordered=sign in (".", ")"))
            elif kind == "row":
                yield from self._each(run)
            else:
                for block in run:
                    yield from self._block(block)
        yield from self._hold(None)

    def _block(self, block: Block) -> Iterator[Note]:
        if block.kind == "columns":
            self._leave("a table's empty columns", block.text, block.line)
        elif block.kind == "rule":
            yield from self._hold(None)
        elif block.kind == "heading":
            yield from self._hold(None)
            yield from self._heading(block)
        elif text := self._text(block):
            follows = self._leads_in() or block.kind != "text" or _REASON.match(text)
            if self._held and follows and len(self._held.text) <= LONGEST_GROUP:
                self._held = self._held._replace(text=f"{self._held.text}\n\n{text}", cells=None)
            else:
                yield from self._hold(self._place._replace(text=text, line=block.line))

    def _heading(self, block: Block) -> Iterator[Note]:
        level, title = len(block.markup), self._text(block)
        self._path = {depth: heading for depth, heading in self._path.items() if depth < level}
        self._path |= {level: title} if title else {}
        headings = tuple(self._path.values())
        if self._title and not any(
            self._title.casefold() in heading.casefold() for heading in headings
        ):
            headings = (self._title, *headings)
        sections = tuple(heading for depth, heading in self._path.items() if depth > 1)
        self._place = Note("", headings, block.line, sections=sections)
        yield from [self._place] if title else []

    def _list(self, items: Iterator[Block], *, ordered: bool) -> Iterator[Note]:
        """Steps stay together, and so does a list with the line that leads in to it."""
        start, size = [], 0
        for item in items:
            start.append(item)
            if (size := size + len(item.text.rstrip()) + 1) > LONGEST_GROUP:
                break
        source = "\n".join(item.text for item in start)
        together = size <= LONGEST_GROUP and (ordered or self._leads_in())
        if not together or placeholders.is_blank(source.strip()):
            yield from self._each(chain(start, items))
            return
        text = self._text(Block("text", source, start[0].line))
        if self._held and self._leads_in() and len(self._held.text) <= LONGEST_GROUP:
            self._held = self._held._replace(text=f"{self._held.text}\n{text}", cells=None)
        elif text:
            yield from self._hold(self._place._replace(text=text, line=start[0].line))

    def _each(self, found: Iterable[Block]) -> Iterator[Note]:
        """A note for each item or row. A short line that leads in to them heads each one."""
        place, held = self._place, self._held
        if held and self._leads_in() and len(held.text) <= LONGEST_GROUP // 10:
            caption = held.text.strip("*_:： ")
            place = place._replace(headings=(*held.headings, caption), line=held.line)
            self._held = None
            yield place
        for block in found:
            text = self._text(block)
            marker = placeholders.MARKER.match(text) if block.kind == "item" else None
            if text := text[marker.end() if marker else 0 :].strip():
                done = marker[1] != " " if marker and marker[1] else None
                cells = block.markup if block.kind == "row" else None
                yield from self._hold(
                    Note(text, place.headings, block.line, done, place.sections, cells)
                )

    def _hold(self, note: Note | None) -> list[Note]:
        """Returns the note that was held before."""
        before, self._held = self._held, note
        return [before] if before else []

    def _leads_in(self) -> bool:
        return self._held is not None and self._held.text.rstrip("*_").endswith((":", "："))

    def _text(self, block: Block) -> str:
        text = block.text
        if block.kind not in ("fence", "code"):
            text = without_comments(text, self._leave, block.line)
        return (textwrap.dedent(text) if "\n" in text else text).strip()
