"""CSV as spreadsheets save it: a memory on each row, under a row of column names."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from memstrata.domain import limits, validation
from memstrata.domain.errors import UsageError
from memstrata.domain.kinds import KINDS
from memstrata.domain.matching import fold
from memstrata.domain.memory import Draft, digest
from memstrata.domain.quoting import one_line
from memstrata.domain.redaction import redact
from memstrata.formats.dates import is_day_first, read_date

_NAMES = {
    "content": ("content", "text", "body", "memory", "statement", "description", "objective"),
    "kind": ("type", "kind", "memory_type"),
    "tags": ("tags", "tag", "labels", "label"),
    "date": ("date", "time", "timestamp", "occurred_at", "created_at", "created"),
    "speaker": ("speaker",),
    "importance": ("importance",),
    "confidence": ("confidence",),
}
_KNOWN = {name for names in _NAMES.values() for name in names}
# The first is in no file: under a single column, a comma is part of the text.
_SEPARATORS = "\0,;\t|"
_ROWS_ABOVE_HEADER = 50
_DEFAULTS = Draft(content="")
_BLANKS = ("", "-", "n/a")


class Table(NamedTuple):
    drafts: list[Draft]
    """The raw rows."""
    skipped: list[str]
    """The kind of each other row."""
    unread_columns: list[str]


class _Header(NamedTuple):
    separator: str
    line: int
    names: list[str]


def read_table(text: str) -> Table:
    """An error names the line at fault."""
    # The limit is the process's, and by default an eighth of what a memory may hold.
    csv.field_size_limit(max(csv.field_size_limit(), 2 * limits.MEMORY_BYTES))
    header = _header(text)
    table = Table([], [], [name for name in header.names if name and name not in _KNOWN])
    day_first = is_day_first(
        _fields(header.names, cells).get("date", "") for _, cells in _body(text, header)
    )
    for line, cells in _body(text, header):
        try:
            if any(cell.strip() for cell in cells[len(header.names) :]):
                raise UsageError("it has more cells than there are columns; put its text in quotes")
            _read_row(_fields(header.names, cells), table, day_first)
        except UsageError as error:
            raise type(error)(f"line {line}: {error}") from None
    return table


def _header(text: str) -> _Header:
    """Of the first rows under each separator, the one that names the most columns we know."""
    found = []
    for separator in _SEPARATORS:
        # Under the wrong separator, quotes are not where they should be.
        with suppress(UsageError):
            for line, cells in islice(_rows(text, separator), _ROWS_ABOVE_HEADER):
                if any(name in _NAMES["content"] for name in _names(cells)):
                    found.append(_Header(separator, line, _names(cells)))
    if not found:
        raise UsageError("no row names the columns; add one above the data, such as: type,content")
    return max(found, key=lambda one: (len(_KNOWN & {*one.names}), "content" in one.names))


def _body(text: str, header: _Header) -> Iterator[tuple[int, list[str]]]:
    for line, cells in _rows(text, header.separator):
        if line > header.line and _names(cells) != header.names:
            yield line, cells


def _rows(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise UsageError(
            f'line {line} is not valid CSV ({error}); put the cell in quotes, and write " as ""'
        ) from None


def _names(cells: list[str]) -> list[str]:
    return ["_".join(cell[: limits.LABEL_BYTES].lower().split()) for cell in cells]


def _fields(names: list[str], cells: list[str]) -> dict[str, str]:
    given: dict[str, str] = {}
    for name, cell in zip(names, cells, strict=False):
        if cell.strip().lower() not in _BLANKS:
            given.setdefault(name, cell.strip())
    return {
        field: value
        for field, spellings in _NAMES.items()
        if (value := next((given[name] for name in spellings if name in given), None))
    }


def _read_row(row: dict[str, str], table: Table, day_first: bool | None) -> None:
    kind = fold(row.get("kind", "raw")).rstrip(".")
    if "content" not in row and kind not in KINDS:
        # A row of totals, or a footer.
        return
    confidence = _share(row.get("confidence"), "confidence", _DEFAULTS.confidence)
    if kind != "raw":
        table.skipped.append(one_line(redact(kind), 30))
        return
    if not redact(row.get("content", "")).strip():
        return
    date = read_date(row["date"], day_first) if "date" in row else None
    draft = Draft(
        content=row["content"],
        kind="raw",
        tags=tuple(tag for tag in re.split(r"[,;|]", row.get("tags", "")) if tag.strip()),
        occurred_at=date,
        speaker=row.get("speaker"),
        ref=f"row:{digest(' '.join((redact(row['content']), str(date), row.get('speaker', ''))))}",
        importance=_share(row.get("importance"), "importance", _DEFAULTS.importance),
        confidence=confidence,
    )
    table.drafts.append(validation.checked(draft))


def _share(cell: str | None, what: str, default: float) -> float:
    """A number from 0 to 1, which has no thousands: a comma can only be the decimal mark."""
    if cell is None:
        return default
    value: object = one_line(cell, 30)
    with suppress(ValueError):
        value = float(fold(cell).removesuffix("%").replace(",", ".")) / (100 if "%" in cell else 1)
    return validation.number(value, what)
