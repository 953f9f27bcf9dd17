"""A `MEMORY.md` whose lines link to the files beside it."""

import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from memstrata.capture.readers.inputs import Input
from memstrata.core.formats.markdown import Note, public_text
from memstrata.core.formats.placeholders import unmarked

_LINK = r"\[[^\[\]\n]*+\]\(<?(?![a-z]+:)([^()#>\n]{1,500}\.(?:md|markdown|txt))[^()\n]*+\)"
_INDEX_LINE = re.compile(rf"(?i)(?:[^\[\n]{{1,60}}(?::|[-–—→>]) )?[*_]{{0,2}}{_LINK}([^\n]*)")
_LONGEST_REMARK = 150
"""A longer remark beside a link is a note, and not only a pointer to one."""


def is_index(found: Input) -> bool:
    return bool(found.path and found.path.name.lower() == "memory.md")


def linked_files(found: Input) -> list[Input]:
    """The files that it lists, without those that are missing or outside its folder."""
    if not is_index(found):
        return []
    targets = (_target(found, link) for link in dict.fromkeys(_links(found)))
    return list({target.path: target for target in targets if target}.values())


def only_points(found: Input, note: Note) -> str | None:
    """The reason to leave a note out. With no file to point to, its line is the only copy."""
    if note.cells or not (line := _INDEX_LINE.fullmatch(note.text)):
        return None
    if _target(found, line[1]):
        return "an index line, whose file is read" if len(line[2]) <= _LONGEST_REMARK else None
    is_bare = note.text.lstrip("*_").startswith("[") and not re.search(r"[^\W_]", line[2])
    return "a link to no file inside its folder" if is_bare else None


def _links(found: Input) -> Iterator[str]:
    for piece in public_text(found.text(), lambda *_: None):
        for line in (line for line in piece.split("\n") if "](" in line):
            if "|" in line:
                yield from re.findall(f"(?i){_LINK}", line)
            elif pointer := _INDEX_LINE.fullmatch(unmarked(line)):
                yield pointer[1]


def _target(index: Input, link: str) -> Input | None:
    target = None if "\0" in unquote(link) else index.beside(unquote(link))
    folder = index.path.parent if index.path else Path()
    is_inside = target and target.path and target.path.is_relative_to(folder)
    return target if is_inside and target and target.path != index.path else None
