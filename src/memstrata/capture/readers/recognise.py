"""Telling by its content what an input is, and reading the formats that are JSON."""

import io
import json
import re
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing, contextmanager
from itertools import islice
from typing import IO, Literal, NamedTuple

from memstrata.capture.readers import (
    aider,
    chatgpt,
    claude_ai,
    cursor,
    databases,
    gemini,
    json_stream,
    memory_tools,
    openclaw,
    opencode,
    slack,
    text_chat,
    transcripts,
)
from memstrata.capture.readers.entry import Entry, Record
from memstrata.capture.readers.folders import JSON_SUFFIXES, NOTE_SUFFIXES
from memstrata.capture.readers.inputs import Input
from memstrata.capture.readers.messages import Messages, is_message
from memstrata.core.formats import json_lines
from memstrata.core.formats.decoding import named
from memstrata.domain import limits
from memstrata.domain.errors import UsageError
from memstrata.domain.memory import UNNAMED


class _Format(NamedTuple):
    sign: Callable[[Record], bool]
    read: Callable[[Iterable[Record], Input], Iterator[Entry]]
    is_log: bool = False
    """A client's own log, where a damaged line must not stop the reading."""


NOTES, MESSAGES = "notes", "messages"
_JSON = {
    "codex": _Format(transcripts.is_codex, transcripts.read, is_log=True),
    "gemini": _Format(gemini.is_record, gemini.read, is_log=True),
    "openclaw": _Format(openclaw.is_record, openclaw.read, is_log=True),
    "cursor": _Format(cursor.is_record, cursor.read, is_log=True),
    "opencode": _Format(opencode.is_record, opencode.read, is_log=True),
    "claude-code": _Format(transcripts.is_claude_code, transcripts.read, is_log=True),
    "chatgpt": _Format(chatgpt.is_chat, chatgpt.read),
    "claude.ai": _Format(claude_ai.is_record, claude_ai.read),
    "slack": _Format(slack.is_record, slack.read),
    "mem0": _Format(memory_tools.is_mem0, memory_tools.mem0),
    "mcp-memory": _Format(memory_tools.is_graph, memory_tools.graph),
}
_TEXT = {"aider": aider.read, "specstory": text_chat.read, "chat": text_chat.read}
_LOGS = [name for name, known in _JSON.items() if known.is_log]
TRANSCRIPTS = (*_LOGS, *_TEXT)
"""The formats that hold a conversation with an agent."""

_EMPTY_LIST = rf'(\{{\s*"({"|".join(json_stream.LISTS)})":)?[\s\[\]}}]*'
_HEAD = 64 * limits.KIB
_LINES_SAMPLED = 20


class Source(NamedTuple):
    input: Input
    format: str
    layout: Literal["text", "lines", "document", "database"] = "text"

    @property
    def can_fail(self) -> bool:
        """Whether reading it may end in an error. No line of a log can."""
        return not (self.layout == "lines" and self.format in _LOGS)


def recognise(found: Input) -> Source | None:
    """None for a file in a folder that is none of our business, such as a `package.json`."""
    with _text(found) as stream:
        head = stream.read(_HEAD).lstrip()
    name = found.name.lower().removesuffix(".zst")
    lined = name.endswith((".jsonl", ".ndjson"))
    if head.startswith(databases.START):
        return Source(found, databases.format_of(found), "database")
    if not head or not (name.endswith(JSON_SUFFIXES) or _looks_like_json(head, name)):
        chat = "aider" if aider.is_history(name, head) else text_chat.format_of(head)
        return Source(found, chat or NOTES)
    source = Source(found, "", "document" if _is_document(head) else "lines")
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
    if source.format or source.layout == "lines" or re.fullmatch(_EMPTY_LIST, head):
        # Reading it as messages names the first line that is not one.
        return source._replace(format=MESSAGES)
    raise UsageError(
        f"{found.name}: this JSON holds no messages or chats that ingest knows;"
        " for an export of memories, use `memstrata import`"
    )


def entries(source: Source) -> Iterator[Entry]:
    """The entries of any source but notes. An error names the file, and the line or item."""
    found = source.input
    if source.layout == "text":
        return _TEXT[source.format](found)
    if source.layout == "database":
        return _JSON[source.format].read(databases.records(found, source.format), found)
    if source.format == MESSAGES:
        return _messages(source)
    records = (record for _, record in _records(source, strict=source.can_fail))
    return _JSON[source.format].read(
        (record for record in records if isinstance(record, dict)), found
    )


def _messages(source: Source) -> Iterator[Entry]:
    messages = Messages(source.input.conversation or UNNAMED)
    for where, record in _records(source, strict=True):
        if not isinstance(record, json_stream.Header):
            with named(where):
                entry = messages.read(record)
            yield entry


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
    """Messages come last, since any other format may have a `text` or a `content` as well."""
    signs = {name: known.sign for name, known in _JSON.items()} | {MESSAGES: is_message}
    seen = set()
    with closing(_records(source, strict=False)) as records:
        for _, record in islice(records, _LINES_SAMPLED):
            if isinstance(record, dict):
                seen |= {name for name, sign in signs.items() if sign(record)}
            if source.layout == "document" and seen - {MESSAGES}:
                break
    return next((name for name in signs if name in seen), "")


def _records(source: Source, *, strict: bool) -> Generator[tuple[str, object], None, None]:
    name = source.input.name
    with _text(source.input) as stream:
        if source.layout == "document":
            with named(name):
                for number, item in json_stream.items(stream):
                    yield f"{name}, item {number}", item
            return
        for number, line in enumerate(json_lines.lines(stream), 1):
            if line.strip():
                where = f"{name}, line {number}"
                with named(where):
                    record = json_lines.parse(line) if strict else json_lines.record_in(line)
                if record is None and not strict:
                    source.input.leave("a damaged, unfinished or overlong line", "", number)
                yield where, record


@contextmanager
def _text(found: Input) -> Iterator[IO[str]]:
    with found.open() as stream:
        encoding = json.detect_encoding(stream.read(4))
    # Bytes that are not UTF-8 are let through, so that the reader can name their line.
    errors = "surrogateescape" if encoding.startswith("utf-8") else "replace"
    with found.open() as stream, io.TextIOWrapper(stream, encoding, errors) as text:
        yield text
