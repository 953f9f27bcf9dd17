"""The objects in a JSON document of any size, one at a time."""

import re
from collections.abc import Iterator
from itertools import chain
from typing import IO, Any

import ijson

from memstrata.domain import limits
from memstrata.domain.errors import LimitError, UsageError

LISTS = ("results", "memories", "messages", "conversations")
_DEPTHS = {"start_map": 1, "start_array": 1, "end_map": -1, "end_array": -1}
_CHUNK = 64 * limits.KIB
_PAIR_LENGTH = len(r"\ud83d\ude00")
_ESCAPE = re.compile(r"(?i)(\\\\|\\ud[89ab]..\\ud[c-f]..)|\\ud[89a-f]..")


class _Mended:
    """The text as UTF-8. Chat exports hold halves of emoji, which the parser cannot take."""

    def __init__(self, stream: IO[str]) -> None:
        self._stream = stream
        self.pending = 0
        """Characters read since the last item ended."""

    def read(self, size: int) -> bytes:
        parts = [self._stream.read(size)]
        while "\\" in parts[-1][-_PAIR_LENGTH:]:
            parts.append(self._stream.read(2 * _PAIR_LENGTH))
        text = "".join(parts)
        self.pending += len(text)
        if self.pending > limits.FILE_BYTES:
            raise LimitError(f"one item is over the limit of {limits.describe(limits.FILE_BYTES)}")
        if "\\ud" in text or "\\uD" in text:
            text = _ESCAPE.sub(lambda found: found[1] or "\ufffd", text)
        return text.encode(errors="surrogateescape")


def items(stream: IO[str]) -> Iterator[tuple[int, Any]]:
    """The numbered items of a list that is the document, or is in it under a usual name."""
    mended, number = _Mended(stream), 0
    events = ijson.basic_parse(mended, buf_size=_CHUNK, multiple_values=True)
    try:
        for number, item in enumerate(_items(events), 1):
            mended.pending = 0
            yield number, item
    except UnicodeError:
        raise UsageError(f"item {number + 1} is not UTF-8; save the file as UTF-8") from None
    except ijson.JSONError as error:
        said = error.args[0]
        cause = (said.decode(errors="replace") if isinstance(said, bytes) else said).split("\n")[0]
        raise UsageError(
            f"not valid JSON after {number} items ({cause}); mend it or export it again"
        ) from None


def _items(events: Iterator[tuple[str, Any]]) -> Iterator[Any]:
    for event, _ in events:
        if event == "start_array":
            yield from _list(events)
        elif event == "start_map":
            rest, listed = {}, False
            while (name := next(events)[1]) is not None:
                first = next(events)
                if name in LISTS and first[0] == "start_array":
                    listed = True
                    yield from _list(events)
                else:
                    rest[name] = _value(first, events)
            if not listed:
                yield rest


def _list(events: Iterator[tuple[str, Any]]) -> Iterator[Any]:
    while (first := next(events))[0] != "end_array":
        yield _value(first, events)


def _value(first: tuple[str, Any], events: Iterator[tuple[str, Any]]) -> Any:
    builder, depth = ijson.ObjectBuilder(), 0
    for event, value in chain([first], events):
        builder.event(event, value)
        depth += _DEPTHS.get(event, 0)
        if depth == 0:
            break
        if depth > limits.NESTING:
            raise LimitError(f"it is nested over the limit of {limits.NESTING} levels")
    return builder.value
