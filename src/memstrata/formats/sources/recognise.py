"""Telling by its content what an input is, and reading the formats that are JSON."""

import io
import json
import re
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, contextmanager
from itertools import islice
from typing import IO, Any, NamedTuple

from memstrata.domain import limits
from memstrata.domain.errors import UsageError
from memstrata.domain.memory import UNNAMED, digest
from memstrata.formats.sources import exports, json_lines, json_stream
from memstrata.formats.sources.entry import Entry
from memstrata.formats.sources.inputs import JSON_SUFFIXES, NOTE_SUFFIXES, Input
from memstrata.formats.sources.messages import Messages, is_message
from memstrata.formats.sources.tool_calls import ToolCalls
from memstrata.formats.sources.transcripts import Transcript, is_claude_code, is_codex

NOTES, MESSAGES = "notes", "messages"
TRANSCRIPTS = ("claude-code", "codex")

# Messages come last, since any of the others may have a `text` or a `content` as well.
_SIGNS: dict[str, Callable[[dict[str, Any]], bool]] = {
    "codex": is_codex,
    "claude-code": is_claude_code,
    "chatgpt": lambda record: isinstance(record.get("mapping"), dict),
    "claude.ai": lambda record: "chat_messages" in record,
    "mem0": lambda record: "memory" in record and not is_message(record),
    "mcp-memory": lambda record: bool(record.keys() & {"entityType", "relationType"}),
    MESSAGES: is_message,
}
_EXPORTS = {
    "chatgpt": exports.chatgpt,
    "claude.ai": exports.claude_ai,
    "mem0": exports.mem0,
    "mcp-memory": exports.graph,
}
_EMPTY_LIST = rf'(\{{\s*"({"|".join(json_stream.LISTS)})":)?[\s\[\]}}]*'
_HEAD = 64 * limits.KIB
_LINES_SAMPLED = 20


class Source(NamedTuple):
    input: Input
    format: str
    by_line: bool = False


def recognise(found: Input) -> Source | None:
    """None for a file in a folder that is none of our business, such as a `package.json`."""
    with _text(found) as stream:
        head = stream.read(_HEAD).lstrip()
    name = found.name.lower().removesuffix(".zst")
    lined = name.endswith((".jsonl", ".ndjson"))
    if not head or not (name.endswith(JSON_SUFFIXES) or _looks_like_json(head, name)):
        return Source(found, NOTES)
    source = Source(found, "", not _is_document(head))
    try:
        source = source._replace(format=_format_of(source))
    except UsageError:
        if found.asked_for:
            raise
        return None
    if source.format not in ("", MESSAGES):
        return source
    if not found.asked_for:
        return source if source.format and lined else None
    if source.format or source.by_line or re.fullmatch(_EMPTY_LIST, head):
        # Reading it as messages names the first line that is not one.
        return source._replace(format=MESSAGES)
    raise UsageError(
        f"{found.name}: this JSON holds no messages or chats that ingest knows;"
        " for an export of memories, use `memstrata import`"
    )


def entries(source: Source) -> Iterator[Entry]:
    """The entries of a JSON source. An error names the file, and the line or item."""
    found = source.input
    transcript, calls = Transcript(_conversation_of(found)), ToolCalls()
    messages = Messages(_conversation_of(found))
    for where, record in _records(source, strict=source.format not in TRANSCRIPTS):
        with _at(where):
            if source.format == MESSAGES:
                read = [messages.read(record)]
            elif not isinstance(record, dict):
                continue
            elif source.format in TRANSCRIPTS:
                calls.read(record)
                read = [calls.attach(entry)] if (entry := transcript.read(record)) else []
            else:
                read = list(_EXPORTS[source.format](record))
        yield from read


def _conversation_of(found: Input) -> str:
    """For messages that name none. Two files of one name are two conversations."""
    return f"{found.path.stem[:80]}@{digest(str(found.path))[:8]}" if found.path else UNNAMED


def _looks_like_json(head: str, name: str) -> bool:
    """Unless its name says notes, even broken JSON counts, so that it is reported, not stored."""
    first = '"' if name.endswith(NOTE_SUFFIXES) else "[^{%]"
    return bool(re.match(rf"(\[\s*)?\{{\s*{first}", head))


def _is_document(head: str) -> bool:
    """Whether it is one large value, as against one value on each line."""
    first = head.partition("\n")[0]
    if record := json_lines.record_in(first):
        listed = any(isinstance(record.get(name), list) for name in json_stream.LISTS)
        return listed and not is_message(record)
    lists = "|".join(json_stream.LISTS)
    return bool(re.match(rf'\[\s*([{{\]]|$)|\{{\s*$|\{{.*?"({lists})"\s*:\s*\[', first))


def _format_of(source: Source) -> str:
    with closing(_records(source, strict=False)) as records:
        first = islice(records, _LINES_SAMPLED if source.by_line else 1)
        sample = [record for _, record in first if isinstance(record, dict)]
    return next((name for name, sign in _SIGNS.items() if any(map(sign, sample))), "")


def _records(source: Source, *, strict: bool) -> Generator[tuple[str, object], None, None]:
    name = source.input.name
    with _text(source.input) as stream:
        if not source.by_line:
            with _at(name):
                for number, item in json_stream.items(stream):
                    yield f"{name}, item {number}", item
            return
        for number, line in enumerate(json_lines.lines(stream), 1):
            if line.strip():
                where = f"{name}, line {number}"
                with _at(where):
                    record = json_lines.parse(line) if strict else json_lines.record_in(line)
                yield where, record


@contextmanager
def _text(found: Input) -> Iterator[IO[str]]:
    with found.open() as stream:
        encoding = json.detect_encoding(stream.read(4))
    # Bytes that are not UTF-8 are let through, so that the reader can name their line.
    errors = "surrogateescape" if encoding.startswith("utf-8") else "replace"
    with found.open() as stream, io.TextIOWrapper(stream, encoding, errors) as text:
        yield text


@contextmanager
def _at(where: str) -> Iterator[None]:
    try:
        yield
    except UsageError as error:
        raise type(error)(f"{where}: {error}") from None
