"""Telling what a file given to `import` is, and reading it."""

import json
import re
from collections import Counter
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import IO, NamedTuple

from memstrata.capture.readers import json_stream, recognise
from memstrata.capture.readers.entry import Entry
from memstrata.capture.readers.folders import JSON_SUFFIXES, NOTE_SUFFIXES
from memstrata.capture.readers.inputs import Input, inputs_at, inputs_in
from memstrata.capture.readers.memory_index import linked_files
from memstrata.capture.readers.notes import NotesFile, read_notes
from memstrata.core.formats.decoding import named
from memstrata.core.formats.markdown import Note
from memstrata.core.formats.omissions import Omissions
from memstrata.domain import limits
from memstrata.domain.errors import UsageError
from memstrata.domain.memory import Memory
from memstrata.transfer.formats import export_json, kernle
from memstrata.transfer.formats.export_json import Export
from memstrata.transfer.formats.sections import kind_of
from memstrata.transfer.formats.table import Table, read_table

FORMATS = {"json": JSON_SUFFIXES, "markdown": NOTE_SUFFIXES, "csv": (".csv", ".tsv")}
_MEMORY_STORES = ("mcp-memory", "mem0")


class Kernle(NamedTuple):
    memories: list[Memory]


class Notes(NamedTuple):
    files: list[tuple[Path | None, NotesFile]]
    """With their raw entries only."""
    skipped: Counter[str]
    """The other entries, by kind."""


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
        inputs_at(file, resources, Omissions())
        if isinstance(file, Path)
        else inputs_in(file, "standard input", resources, Omissions())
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
    format = format or next((kind for kind, ends in FORMATS.items() if name.endswith(ends)), None)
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
    if not any(map(str.strip, iter(lambda: text.read(limits.QUERY_BYTES), ""))):
        return Table([], Counter(), [])
    with named(source.name):
        return read_table(text, source.leave)


def _notes(source: Input) -> Notes:
    if (known := recognise.recognise(source)) and known.format in recognise.TRANSCRIPTS:
        raise UsageError(f"{source.name} is a conversation; use `memstrata ingest`")
    found = Notes([], Counter())

    def typed(note: Note) -> str | None:
        if kind := kind_of(note):
            found.skipped[kind] += 1
        return kind and "not raw"

    for file in (source, *linked_files(source)):
        file.omissions = source.omissions
        found.files.append((file.path, read_notes(file, typed)))
    return found


def _other_json(source: Input, reader: kernle.Reader) -> Importable:
    text = source.text()
    with named(source.name):
        document = json_stream.members(text, {"format", *kernle.LISTS}) or {}
    text.close()
    if document.get("format") == export_json.FORMAT and (ours := export_json.open_export(source)):
        return ours
    if document.keys() & kernle.LISTS.keys():
        with named(source.name):
            return Kernle(kernle.read_kernle(document, reader))
    known = recognise.recognise(replace(source, asked_for=False))
    if known is None or known.format not in _MEMORY_STORES:
        raise UsageError(
            f"{source.name} is not an export of memstrata or Kernle; for conversations and chat"
            " exports, use `memstrata ingest`"
        )
    entries: dict[str, Entry] = {}
    for entry in recognise.entries(known):
        entries[entry.ref] = entry
        limits.check_entries(len(entries), 0)
    return Statements(known.format, list(entries.values()))
