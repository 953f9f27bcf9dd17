"""A file of notes as entries, with its date and, for Claude Code's auto-memory, its project."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from memstrata.capture.readers import memory_index
from memstrata.capture.readers.entry import Entry, date_if_any
from memstrata.capture.readers.inputs import Input
from memstrata.core.formats import json_lines, markdown, placeholders
from memstrata.core.formats.decoding import named
from memstrata.core.formats.front_matter import COMMENTS, split_front_matter
from memstrata.core.formats.markdown import Note, Unwanted
from memstrata.domain import limits
from memstrata.domain.memory import Author, digest
from memstrata.domain.names import clean
from memstrata.text.json_values import string
from memstrata.text.redaction import UNCLOSED_NOTICE

_AUTO_MEMORY_TYPES = ("user", "feedback", "project", "reference")
_DATE_FIELDS = ("modified", "updated", "date", "created")
_RULE_FIELDS = {"globs", "alwaysapply", "applyto", "paths"}
# What tells a program how to treat the file, and a reader nothing.
_SETTINGS = re.compile(
    r"alwaysapply|originsessionid|node_type|layout|permalink|slug|cssclass(es)?|publish|draft"
    r"|sidebar_\w+|nav_order|weight|toc"
)
_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_LONGEST_TITLE = 300
_LINES_SEARCHED = 50
TOPIC_REF = "topic"
"""The ref of a file that is one note. Any other note's ref is a digest of its words."""


class NotesFile(NamedTuple):
    entries: list[Entry]
    """Their refs are unique within the file only."""
    folder: str | None
    is_cut: bool = False
    """Whether a <private> that is never closed took the rest of the file."""


def read_notes(found: Input, unwanted: Unwanted = lambda _: None) -> NotesFile:
    told: set[str] = set()

    def leave(reason: str, text: str, line: int | None) -> None:
        told.add(text)
        found.leave(reason, text, line)

    pieces = markdown.public_text(found.text(), leave)
    with named(found.name):
        return _read(found, pieces, unwanted)._replace(is_cut=UNCLOSED_NOTICE in told)


def _read(found: Input, pieces: Iterator[str], unwanted: Unwanted) -> NotesFile:
    path = found.path
    on_disk = path if path and os.path.isfile(path) else None  # noqa: PTH113
    fields, body = split_front_matter(next(pieces, ""))
    folder = _project_folder(on_disk) if on_disk else None
    by_model = folder or fields.get("type") in _AUTO_MEMORY_TYPES
    is_index = memory_index.is_index(found)
    is_topic = not is_index and _is_topic(fields, body)
    time = _take_date(fields, path) or (_modified(on_disk) if on_disk else None)
    title = _take_title(fields, path, is_topic)
    about = _properties(fields, found)

    def reason(note: Note) -> str | None:
        return (memory_index.only_points(found, note) if is_index else None) or unwanted(note)

    if is_topic:
        notes = iter(_topic(title, about, body, found))
    else:
        notes = markdown.notes_in(chain([body], pieces), found.leave, title, reason)
        notes = _with_properties(notes, about, title) if about else notes
    entries: dict[str, Entry] = {}
    size = 0
    for note in notes:
        # Known by its own words, a note is the same note under a renamed heading.
        content, ref = note.content, TOPIC_REF if is_topic and path else digest(note.text)
        if ref in entries and entries[ref].text != content:
            ref = digest(content)
        if ref not in entries:
            limits.check_entries(len(entries) + 1, size := size + len(content))
            author: Author = "model" if by_model else "user"
            entries[ref] = Entry(text=content, ref=ref, author=author, time=time, folder=folder)
    if not entries and found.size:
        found.leave("it holds no note", title)
    return NotesFile(list(entries.values()), folder)


def _is_topic(fields: dict[str, str], body: str) -> bool:
    """Whether its front matter makes the whole file one memory, as an agent's topic file does."""
    if fields.keys() & _RULE_FIELDS or len(body) > limits.MEMORY_BYTES:
        return False
    if fields.get("type") in _AUTO_MEMORY_TYPES or {"name", "description"} <= fields.keys():
        return True
    is_short = len(body) <= markdown.LONGEST_GROUP
    return is_short and bool(fields.keys() & {"name", "description", "type"})


def _topic(title: str, about: str, body: str, found: Input) -> list[Note]:
    if not any(markdown.notes_in([body], lambda *_: None)):
        body = "".join(note.text for note in markdown.notes_in([body], found.leave))
    lines = markdown.without_comments(body, found.leave, None).split("\n")
    body = "\n".join(line.rstrip() for line in lines).strip()
    text = body if about in body else f"{about}\n\n{body}".strip()
    return [Note(text, (title,) if title else (), 1)] if text else []


def _with_properties(notes: Iterator[Note], about: str, title: str) -> Iterator[Note]:
    """They go with the first note. Alone they would be found in its place, and tell less."""
    first = next(notes, Note("", (title,) if title else (), 1))
    return chain([first._replace(text=f"{first.text}\n\n{about}".strip())], notes)


def _take_date(fields: dict[str, str], path: Path | None) -> datetime | None:
    dates = {name: day for name in _DATE_FIELDS if (day := date_if_any(fields.get(name)))}
    for name in dates:
        del fields[name]
    daily_log = _DAY.match(path.name if path else "")
    return next(iter(dates.values()), None) or date_if_any(daily_log and daily_log[0])


def _take_title(fields: dict[str, str], path: Path | None, is_topic: bool) -> str:
    """A rule's title says what it is about, and to which files it applies."""

    def take(*names: str) -> str:
        fitting = (name for name in names if 0 < len(fields.get(name, "")) <= _LONGEST_TITLE)
        name = next((name for name in fitting if not placeholders.is_blank(fields[name])), "")
        return fields.pop(name, "")

    if fields.keys() & _RULE_FIELDS:
        title, files = take("title", "name", "description"), take("globs", "applyto", "paths")
        return f"{title} (for {files})".strip() if files.strip("[] ") else title
    return take(*(("name", "title") if is_topic else ("title",))) or _title_in_name(path)


def _title_in_name(path: Path | None) -> str:
    """In Obsidian the file's name is its title. Elsewhere `notes` or `README` tells nothing."""
    if not path or not re.search(r"[^\W\d_]{2}", name := _DAY.sub("", path.stem).strip(" -_")):
        return ""
    in_vault = any(os.path.isdir(folder / ".obsidian") for folder in path.parents)  # noqa: PTH112
    return (
        clean(name) if in_vault or not re.fullmatch(r"(?a)[a-z\d][\w.-]*|[A-Z\d_.-]+", name) else ""
    )


def _properties(fields: dict[str, str], found: Input) -> str:
    """What is left of the front matter, as text."""
    told = []
    for name, value in fields.items():
        if name == COMMENTS:
            found.leave("a comment", value, 1)
        elif _SETTINGS.fullmatch(name) or (name == "type" and value.startswith(_AUTO_MEMORY_TYPES)):
            found.leave("a setting in front matter", f"{name}: {value}", 1)
        elif not placeholders.is_blank(value) and value != "[]":
            told.append(value if name == "description" else f"{name}: {value}")
        elif name != "metadata":
            found.leave(markdown.BLANK, f"{name}: {value}", 1)
    return "; ".join(told)


def _modified(path: Path) -> datetime:
    return datetime.fromtimestamp(path.stat().st_mtime, UTC)


def _project_folder(path: Path) -> str | None:
    """Where the transcripts beside `projects/<name>/memory` were made; the name does not tell."""
    if path.parent.name != "memory" or path.parts[-4:-3] != ("projects",):
        return None
    for transcript in sorted(path.parent.parent.glob("*.jsonl")):
        with suppress(OSError), transcript.open("rb") as stream:
            for line in islice(json_lines.lines(stream), _LINES_SEARCHED):
                record = json_lines.record_in(line) or {}
                if "sessionId" in record and (folder := string(record.get("cwd"))):
                    return folder
    return None
