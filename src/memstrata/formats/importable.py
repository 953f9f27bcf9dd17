"""Telling what a file given to `import` is, and reading it."""

import json
import re
from contextlib import ExitStack
from pathlib import Path
from typing import IO, Any, NamedTuple

from memstrata.domain import limits
from memstrata.domain.errors import LimitError, UsageError
from memstrata.domain.memory import Memory
from memstrata.formats import export_json, kernle
from memstrata.formats.export_json import Export
from memstrata.formats.sections import typed_entries
from memstrata.formats.sources import json_lines, recognise
from memstrata.formats.sources.entry import Entry
from memstrata.formats.sources.inputs import (
    JSON_SUFFIXES,
    NOTE_SUFFIXES,
    Input,
    file_input,
    inputs_at,
    inputs_in,
)
from memstrata.formats.sources.notes import NotesFile, read_notes
from memstrata.formats.table import Table, read_table

FORMATS = {"json": JSON_SUFFIXES, "markdown": NOTE_SUFFIXES, "csv": (".csv", ".tsv")}
_MEMORY_STORES = ("mcp-memory", "mem0")


class Kernle(NamedTuple):
    memories: list[Memory]


class Notes(NamedTuple):
    files: list[tuple[Path | None, NotesFile]]
    """With their raw entries only."""
    skipped: list[str]
    """The kind of each other entry."""


class Statements(NamedTuple):
    """What another memory tool has stored."""

    format: str
    entries: list[Entry]


Importable = Export | Kernle | Notes | Table | Statements


def one_input(file: Path | IO[bytes], resources: ExitStack) -> Input:
    if isinstance(file, Path) and file.is_dir():
        raise UsageError(f"{file} is a folder; import one file, or use `memstrata ingest {file}`")
    named = isinstance(file, Path)
    found = list(
        inputs_at(file, resources)
        if isinstance(file, Path)
        else inputs_in(file, "standard input", resources)
    )
    if len(found) != 1:
        raise UsageError(
            f"cannot import {file if named else 'standard input'}: it is an archive or a workbook;"
            " unpack it, or save the sheet as CSV"
        )
    return found[0]


def read_importable(source: Input, format: str | None, reader: kernle.Reader) -> Importable:
    """`format` is one of `FORMATS`, or None to go by the name and then by the content."""
    with source.open() as stream:
        data = stream.read(limits.QUERY_BYTES)
    head = data.decode(json.detect_encoding(data), errors="replace")
    name = source.name.lower().removesuffix(".zst")
    format = format or next((one for one, ends in FORMATS.items() if name.endswith(ends)), None)
    if format == "markdown":
        return _notes(source)
    if format == "csv":
        return _table(source)
    if format is None and not re.match(r"\s*[{\[]", head):
        raise UsageError(
            f"cannot tell what {source.name} is; import reads {', '.join(FORMATS)}. Name the"
            " format with --format, or use `memstrata ingest`"
        )
    # Ours may be of any size, so it is known by its first member and never read whole.
    first = re.match(r'\s*\{\s*"(\w+)"', head)
    if first and first[1] in export_json.MEMBERS and (export := export_json.open_export(source)):
        return export
    return _other_json(source, reader)


def _table(source: Input) -> Table:
    text = source.text()
    try:
        return read_table(text) if text.strip() else Table([], [], [])
    except UsageError as error:
        raise type(error)(f"{source.name}: {error}") from None


def _notes(source: Input) -> Notes:
    first = read_notes(source)
    linked = [file_input(path, asked_for=True) for path in first.linked]
    found = Notes([], [])
    for one, notes in [(source, first), *((one, read_notes(one)) for one in linked)]:
        typed = typed_entries(one.text())
        found.skipped.extend(typed[entry.text] for entry in notes.entries if entry.text in typed)
        raw = [entry for entry in notes.entries if entry.text not in typed]
        found.files.append((one.path, notes._replace(entries=raw)))
    return found


def _other_json(source: Input, reader: kernle.Reader) -> Importable:
    document = _document(source)
    if isinstance(document, dict):
        if document.get("format") == export_json.FORMAT and (
            ours := export_json.open_export(source)
        ):
            return ours
        if document.keys() & kernle.LISTS.keys():
            try:
                return Kernle(kernle.read_kernle(document, reader))
            except UsageError as error:
                raise type(error)(f"{source.name}: {error}") from None
    known = recognise.recognise(Input(source.name, source.path, source.size, source.opener, False))
    if known is None or known.format not in _MEMORY_STORES:
        raise UsageError(
            f"{source.name} is not an export of memstrata or Kernle; for conversations and chat"
            " exports, use `memstrata ingest`"
        )
    entries = {entry.ref: entry for entry in recognise.entries(known)}
    return Statements(known.format, list(entries.values()))


def _document(source: Input) -> Any:
    """The file's one value, or None if it has one on each line."""
    text = source.text()
    try:
        return json_lines.within_nesting(json.loads(text))
    except RecursionError:
        raise LimitError(
            f"{source.name} is nested over the limit of {limits.NESTING} levels"
        ) from None
    except ValueError as error:
        if isinstance(error, json.JSONDecodeError) and error.msg == "Extra data":
            return None
        raise UsageError(f"{source.name} is not valid JSON ({error}); mend it") from None
