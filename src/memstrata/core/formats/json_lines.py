"""One JSON value on each line."""

import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import IO, Any, AnyStr

from memstrata.domain import limits
from memstrata.domain.errors import LimitError, UsageError


def lines(stream: IO[AnyStr]) -> Iterator[AnyStr]:
    """Lines with their ends. One past the limit comes in pieces, none of which parses."""
    while line := stream.readline(limits.RECORD_BYTES + 1):
        yield line


def check_values(count: int) -> None:
    if count > limits.RECORD_VALUES:
        raise LimitError(f"it holds more than the limit of {limits.RECORD_VALUES:,} values")


def _check_size(line: str) -> None:
    if len(line) > limits.RECORD_BYTES:
        raise LimitError(f"the line is over the limit of {limits.describe(limits.RECORD_BYTES)}")
    # Each value follows one of these signs. They are counted inside strings only at first.
    if len(line) > limits.RECORD_VALUES and sum(map(line.count, ",[{")) >= limits.RECORD_VALUES:
        signs = re.finditer(r'"(?:[^"\\]++|\\.)*+"?|(,|[\[{](?!\s*+[\]}]))', line)
        before_values = filter(None, (sign[1] for sign in signs))
        check_values(1 + sum(1 for _ in islice(before_values, limits.RECORD_VALUES + 1)))


def parse(line: str) -> Any:
    """The value on a line that a person may have written, or an error that says what is wrong."""
    _check_size(line)
    try:
        line.encode()
        # Joining files that each start with a byte order mark leaves marks inside.
        return within_nesting(json.loads(line.lstrip("\ufeff").rstrip(), strict=False))
    except UnicodeEncodeError:
        raise UsageError("the line is not UTF-8; save the file as UTF-8") from None
    except RecursionError:
        raise LimitError(f"the line is nested over the limit of {limits.NESTING} levels") from None
    except ValueError as error:
        cause = re.sub(r":? line \d+ (column \d+).*", r", \1", str(error))
        raise UsageError(f"not valid JSON ({cause}); fix or remove the line") from None


def within_nesting(value: Any) -> Any:
    """`value`, or the `RecursionError` that the parser would raise only far past our limit."""
    level = [value]
    for _ in range(limits.NESTING + 1):
        nested = [item for item in level if isinstance(item, dict | list)]
        if not nested:
            return value
        level = [
            item
            for holder in nested
            for item in (holder.values() if type(holder) is dict else holder)
        ]
    raise RecursionError


def record_in(line: str | bytes) -> dict[str, Any] | None:
    """The object on a line of a program's log, where a damaged line must not stop the reading."""
    value = value_in(line)
    return value if isinstance(value, dict) else None


def value_in(line: str | bytes) -> Any:
    """None if it is not JSON."""
    text = line.decode(errors="replace") if isinstance(line, bytes) else line
    try:
        _check_size(text)
        return json.loads(text.lstrip("\ufeff"), strict=False)
    except (ValueError, RecursionError, LimitError):
        return None
