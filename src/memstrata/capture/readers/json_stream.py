"""The objects in a JSON document of any size, one at a time."""

import re
from collections import deque
from collections.abc import Container, Iterator
from contextlib import suppress
from itertools import chain
from typing import IO, Any

import ijson

from memstrata.core.formats import json_lines
from memstrata.domain import limits
from memstrata.domain.errors import LimitError, UsageError

LISTS = ("results", "memories", "messages", "conversations")
_DEPTHS = {"start_map": 1, "start_array": 1, "end_map": -1, "end_array": -1}
_CHUNK = 64 * limits.KIB
_PAIR_LENGTH = len(r"\ud83d\ude00")
_ESCAPE = re.compile(r"(?i)(\\\\|\\ud[89ab]..\\ud[c-f]..)|\\ud[89a-f]..")


class Header(dict[str, Any]):
    """The other members of an object, as far as they stand before its list."""


class _Mended:
    """The text as UTF-8. Chat exports hold halves of emoji, which the parser cannot take."""

    def __init__(self, stream: IO[str]) -> None:
        self._stream = stream
        self.pending = 0
        """Characters read since the count was last set to zero."""

    def read(self, size: int) -> bytes:
        parts = [self._stream.read(size)]
        while "\\" in parts[-1][-_PAIR_LENGTH:]:
            parts.append(self._stream.read(2 * _PAIR_LENGTH))
        text = "".join(parts)
        self.pending += len(text)
        # The parser reads a chunk ahead.
        if self.pending > limits.RECORD_BYTES + 2 * _CHUNK:
            limit = limits.describe(limits.RECORD_BYTES)
            raise LimitError(f"one item is over the limit of {limit}")
        if "\\ud" in text or "\\uD" in text:
            text = _ESCAPE.sub(lambda found: found[1] or "\ufffd", text)
        return text.encode(errors="surrogateescape")


Events = Iterator[tuple[str, Any]]


class _Builder:
    def __init__(self) -> None:
        self.values = 0
        """Built since the count was last set to zero."""

    def value(self, first: tuple[str, Any], events: Events) -> Any:
        builder = ijson.ObjectBuilder()
        for event, value in _events_of(first, events):
            builder.event(event, value)
            self.values += event not in ("map_key", "end_map", "end_array")
            json_lines.check_values(self.values)
        return builder.value


def items(stream: IO[str]) -> Iterator[tuple[int, Any]]:
    """The numbered items of a list that is the document, or is in it under a usual name.

    A `Header` has the number of the item before it.
    """
    mended, number, builder = _Mended(stream), 0, _Builder()
    events = ijson.basic_parse(mended, buf_size=_CHUNK, multiple_values=True)
    try:
        for item in _items(events, builder):
            mended.pending = builder.values = 0
            number += not isinstance(item, Header)
            yield number, item
    except (UnicodeError, ijson.JSONError) as error:
        raise _fault(error, f" after {number} items") from None


def members(stream: IO[str], wanted: Container[str]) -> dict[str, Any] | None:
    """Some members of the object that a document starts with, or None if it starts with none."""
    # Python's own parser also takes the `NaN` that Python writes, but holds all that it reads.
    small = json_lines.record_in(stream.read(limits.RECORD_VALUES))
    if small is not None and not stream.read(1):
        with suppress(RecursionError):
            return {
                name: value
                for name, value in json_lines.within_nesting(small).items()
                if name in wanted
            }
    stream.seek(0)
    mended, found, builder = _Mended(stream), {}, _Builder()

    def parsed() -> Events:
        for event in ijson.basic_parse(
            mended, buf_size=_CHUNK, multiple_values=True, use_float=True
        ):
            mended.pending = 0
            yield event

    stream_events = parsed()
    try:
        events = _events_of(next(stream_events, ("", None)), stream_events)
        if next(events)[0] != "start_map":
            return None
        while (name := next(events)[1]) is not None:
            if name in wanted:
                found[name] = builder.value(next(events), events)
            else:
                deque(_events_of(next(events), events), maxlen=0)
    except (UnicodeError, ijson.JSONError) as error:
        raise _fault(error, "") from None
    return found


def _fault(error: Exception, where: str) -> UsageError:
    if isinstance(error, UnicodeError):
        return UsageError(f"the text{where} is not UTF-8; save the file as UTF-8")
    said = error.args[0]
    cause = (said.decode(errors="replace") if isinstance(said, bytes) else said).split("\n")[0]
    return UsageError(f"not valid JSON{where} ({cause}); fix it or export it again")


def _items(events: Events, builder: _Builder) -> Iterator[Any]:
    for event, _ in events:
        if event == "start_array":
            yield from _list(events, builder)
        elif event == "start_map":
            rest, listed = dict[str, Any](), False
            while (name := next(events)[1]) is not None:
                first = next(events)
                if name in LISTS and first[0] == "start_array":
                    listed = True
                    yield Header(rest)
                    rest = {}
                    yield from _list(events, builder)
                else:
                    rest[name] = builder.value(first, events)
            if not listed:
                yield rest


def _list(events: Events, builder: _Builder) -> Iterator[Any]:
    while (first := next(events))[0] != "end_array":
        yield builder.value(first, events)


def _events_of(first: tuple[str, Any], events: Events) -> Events:
    depth = 0
    for event in chain([first], events):
        yield event
        depth += _DEPTHS.get(event[0], 0)
        if depth == 0:
            return
        if depth > limits.NESTING:
            raise LimitError(f"it is nested over the limit of {limits.NESTING} levels")
