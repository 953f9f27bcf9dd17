"""Cursor's agent transcripts. Their lines have no id, time or folder."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from memstrata.capture.readers.entry import Entry, Record, date_if_any, numbered, turn
from memstrata.capture.readers.inputs import Input
from memstrata.core.formats.noise import words_in
from memstrata.text.json_values import mapping, texts_of

_TRANSCRIPTS = "agent-transcripts"
_HIDDEN_THINKING = "[REDACTED]"


def is_record(record: Record) -> bool:
    is_turn = "role" in record and "content" in mapping(record.get("message"))
    return (is_turn and "type" not in record) or record.get("type") == "turn_ended"


def read(records: Iterable[Record], found: Input) -> Iterator[Entry]:
    return placed(numbered(_turns(records, found)), found)


def placed(turns: Iterable[Entry], found: Input) -> Iterator[Entry]:
    """In Cursor's folder, the path tells the conversation and the project."""
    if not found.path or _TRANSCRIPTS not in found.path.parts[2:]:
        yield from turns
        return
    slug = found.path.parts[found.path.parts.index(_TRANSCRIPTS, 2) - 1]
    folder = _folder(Path(found.path.anchor), _slug(slug))
    if folder or found.asked_for:
        yield from (replace(turn, conversation=found.path.stem, folder=folder) for turn in turns)
    else:
        found.leave("its project is unknown; name the file to read it here")


def _turns(records: Iterable[Record], found: Input) -> Iterator[Entry]:
    time = None
    for record in records:
        role, content = record.get("role"), mapping(record.get("message")).get("content")
        if role == "user":
            stamp = re.search(r"<timestamp>([^<]{1,80})</timestamp>", "".join(texts_of(content)))
            time = (stamp and date_if_any(re.sub("[()]", "", stamp[1]))) or time
        text = words_in(content)
        text = text.removesuffix(_HIDDEN_THINKING).strip() if role == "assistant" else text
        if text and role in ("user", "assistant"):
            yield turn(text, role, conversation=found.conversation or "cursor", ref=None, time=time)


def _slug(name: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", name.lower()).strip("-")


def _folder(below: Path, slug: str) -> str | None:
    """The one folder whose path, with a dash for each other sign, is `slug`."""
    found = set(_folders(below, slug.removeprefix(f"{_slug(below.drive)}-")))
    return found.pop() if len(found) == 1 else None


def _folders(below: Path, slug: str) -> Iterator[str]:
    with suppress(OSError):
        for child in below.iterdir():
            name = _slug(child.name)
            if name == slug and child.is_dir():
                yield os.path.realpath(child)
            elif name and slug.startswith(f"{name}-"):
                yield from _folders(child, slug.removeprefix(f"{name}-"))
