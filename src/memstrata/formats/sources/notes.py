"""A file of notes as entries, with its date and, for Claude Code's auto-memory, its project."""

import os
import re
from contextlib import suppress
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from memstrata.domain.memory import digest
from memstrata.formats.markdown import INDEX_NAME, Document, linked_files, read_markdown
from memstrata.formats.sources import json_lines
from memstrata.formats.sources.entry import Entry, date_if_any, string
from memstrata.formats.sources.inputs import Input

_AUTO_MEMORY_TYPES = ("user", "feedback", "project", "reference")
_LINES_SEARCHED = 50
TOPIC_REF = "topic"
"""The ref of a file that is one note. Any other note's ref is a digest of its words."""


class NotesFile(NamedTuple):
    entries: list[Entry]
    """Their refs are unique within the file only."""
    folder: str | None
    linked: list[Path]
    unread_links: int


def read_notes(found: Input) -> NotesFile:
    path = found.path
    on_disk = path if path and os.path.isfile(path) else None  # noqa: PTH113
    text = found.text()
    document = read_markdown(text, index=bool(path and path.name.lower() == INDEX_NAME))
    folder = _project_folder(on_disk) if on_disk else None
    by_model = folder or document.meta.get("type") in _AUTO_MEMORY_TYPES
    time = _date(document, path) or (_modified(on_disk) if on_disk else None)
    entries: dict[str, Entry] = {}
    for note in document.notes:
        # Known by its own words, a note is the same note under a renamed heading.
        ref = TOPIC_REF if document.topic and path else digest(note.text)
        if ref in entries and entries[ref].text != note.content:
            ref = digest(note.content)
        entries[ref] = Entry(
            text=note.content,
            ref=ref,
            author="model" if by_model else "user",
            time=time,
            folder=folder,
        )
    linked = linked_files(on_disk, document) if on_disk else []
    unread = len(document.links) - len(linked) if on_disk else 0
    return NotesFile(list(entries.values()), folder, linked, unread)


def _date(document: Document, path: Path | None) -> datetime | None:
    daily_log = re.match(r"\d{4}-\d\d-\d\d", path.name if path else "")
    stated = [document.meta.get(name) for name in ("modified", "updated", "date", "created")]
    return next(filter(None, map(date_if_any, [*stated, daily_log and daily_log[0]])), None)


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
