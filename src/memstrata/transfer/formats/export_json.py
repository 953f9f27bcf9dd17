"""Our export as one JSON document, written and read a record at a time."""

import io
import json
from collections.abc import Generator, Iterable, Iterator, Mapping
from contextlib import closing
from typing import IO, Any, NamedTuple

import ijson

from memstrata.capture.readers.inputs import Input
from memstrata.domain import limits, validation
from memstrata.domain.errors import LimitError, UsageError
from memstrata.domain.portable import Part
from memstrata.domain.quoting import one_line, printable
from memstrata.transfer.formats.export_records import SECTIONS, dump_part

FORMAT = "memstrata"
VERSION = 2

_HEADER = ("format", "version", "owner")
MEMBERS = (*_HEADER, *SECTIONS)
# A memory's text may be written with six characters for each of its bytes.
_LONGEST_VALUE = 8 * limits.MEMORY_BYTES


def write_export(
    stream: IO[str], owner: str | None, sections: Mapping[str, Iterable[Part]]
) -> dict[str, int]:
    """Write a record on each line, and count them by section. `owner` is None for everyone's."""
    header = dict(zip(_HEADER, (FORMAT, VERSION, owner), strict=True))
    stream.write(_line(header).removesuffix("}"))
    counts = dict.fromkeys(SECTIONS, 0)
    for name in SECTIONS:
        stream.write(f',\n"{name}": [')
        for part in sections[name]:
            stream.write(f"{',' if counts[name] else ''}\n{_line(dump_part(part))}")
            counts[name] += 1
        stream.write("\n]")
    stream.write("}\n")
    return counts


def _line(value: object) -> str:
    return printable(json.dumps(value, ensure_ascii=False, allow_nan=False))


class Export(NamedTuple):
    """An export whose header has been checked. Its records can be read more than once."""

    source: Input
    owner: str | None

    def parts(self) -> Iterator[Part]:
        """Section by section: in one pass, or in more if a tool has sorted the members."""
        pending = list(SECTIONS)
        while pending:
            first = pending[0]
            with closing(_members(self.source)) as members:
                for name, value in members:
                    if pending and name == pending[0]:
                        yield from self._section(pending.pop(0), value)
            if first in pending:
                raise UsageError(f"{self.source.name} has no list of {first}; export it again")

    def _section(self, name: str, items: object) -> Iterator[Part]:
        if not isinstance(items, Iterator):
            raise UsageError(f"{self.source.name}: {name} must be a list")
        for number, item in enumerate(items, 1):
            try:
                part = SECTIONS[name](item)
            except UsageError as error:
                raise type(error)(
                    f"{self.source.name}, {_place(name, number, item)}: {error}"
                ) from None
            yield part


def open_export(source: Input) -> Export | None:
    """None if the document does not say that it is ours."""
    header = {}
    with closing(_members(source)) as members:
        for name, value in members:
            header[name] = value
            if header.keys() >= {*_HEADER}:
                break
    if header.get("format") != FORMAT:
        return None
    version = validation.count(header.get("version"), f"{source.name}: the version")
    if version > VERSION:
        raise UsageError(
            f"{source.name} is an export of version {version}, and this memstrata reads up to"
            f" {VERSION}; upgrade memstrata"
        )
    owner = header.get("owner")
    return Export(source, None if owner is None else validation.label(owner, "the owner"))


def _place(section: str, number: int, item: object) -> str:
    named = isinstance(item, dict) and isinstance(item.get("id"), str) and item["id"]
    return f"item {number} of {section}" + (f" (id {one_line(named, 64)})" if named else "")


def _members(source: Input) -> Generator[tuple[str, Any], None, None]:
    with source.open() as raw:
        encoding = json.detect_encoding(raw.read(4))
    with source.open() as raw, io.TextIOWrapper(raw, encoding) as text:
        yield from _Parser(text, source.name).members()


class _Parser:
    """The members of one JSON object. A list comes as an iterator, so that it is never held."""

    def __init__(self, text: IO[str], name: str) -> None:
        self._text = text
        self._name = self._where = name
        self._unparsed = 0
        self._events = self._parse()

    def read(self, size: int) -> bytes:
        chunk = self._text.read(size)
        self._unparsed += len(chunk)
        if self._unparsed > _LONGEST_VALUE:
            limit = limits.describe(limits.MEMORY_BYTES)
            raise LimitError(f"{self._where}: a text is over the limit of {limit}")
        return chunk.encode()

    def members(self) -> Iterator[tuple[str, Any]]:
        if next(self._events)[0] != "start_map":
            return
        # To the end of the events, so that anything after the object is reported.
        for event, name in self._events:
            if event == "map_key":
                first = next(self._events)
                items = self._items(name) if first[0] == "start_array" else None
                yield name, self._value(*first) if items is None else items
                for _ in items or ():
                    pass

    def _items(self, section: str) -> Iterator[Any]:
        number = 1
        self._where = f"{self._name}, {_place(one_line(section, 40), number, None)}"
        while (first := next(self._events))[0] != "end_array":
            yield self._value(*first)
            number += 1
            self._where = f"{self._name}, {_place(one_line(section, 40), number, None)}"
        self._where = self._name

    def _value(self, event: str, value: Any, depth: int = 1) -> Any:
        self._unparsed = 0
        if event not in ("start_map", "start_array"):
            return value
        if depth > limits.NESTING:
            raise LimitError(f"{self._where}: nested over the limit of {limits.NESTING} levels")
        if event == "start_map":
            names = iter(lambda: next(self._events)[1], None)
            return {name: self._value(*next(self._events), depth + 1) for name in names}
        items = iter(self._events.__next__, ("end_array", None))
        return [self._value(*item, depth + 1) for item in items]

    def _parse(self) -> Iterator[tuple[str, Any]]:
        try:
            yield from ijson.basic_parse(self, use_float=True)
        except UnicodeError:
            raise UsageError(f"cannot read {self._name}: save it as UTF-8") from None
        except ijson.JSONError as error:
            said = error.args[0]
            cause = (said.decode(errors="replace") if isinstance(said, bytes) else said).split("\n")
            raise UsageError(
                f"{self._where}: not valid JSON ({cause[0].rstrip('.')}); it may be cut off, or"
                " hold NaN or Infinity. Fix it or export it again"
            ) from None
