"""CSV as spreadsheets save it: a memory on each row, under a row of column names."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice, takewhile
from typing import IO, NamedTuple

from memstrata.capture.readers.dates import is_day_first, read_date
from memstrata.core.formats.omissions import Leave
from memstrata.domain import limits, validation
from memstrata.domain.errors import LimitError, UsageError
from memstrata.domain.kinds import KINDS
from memstrata.domain.matching import fold
from memstrata.domain.memory import Draft, digest
from memstrata.domain.quoting import one_line
from memstrata.text.redaction import redact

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
# The first occurs in no file. It reads a single column, in which a comma is text.
_SEPARATORS = "\0,;\t|"
_ROWS_ABOVE_HEADER = 50
_ROW_CHARACTERS = 4 * limits.MIB
_DEFAULTS = Draft(content="")
_BLANKS = ("", "-", "n/a")


class Table(NamedTuple):
    drafts: list[Draft]
    """The raw rows."""
    skipped: Counter[str]
    """The other rows, by kind."""
    unread_columns: list[str]


class _Header(NamedTuple):
    separator: str
    line: int
    names: list[str]


def read_table(text: IO[str], leave: Leave) -> Table:
    """An error names the line at fault."""
    # The limit is the process's, and by default an eighth of what a memory may hold.
    csv.field_size_limit(max(csv.field_size_limit(), 2 * limits.MEMORY_BYTES))
    header = _header(text)
    table = Table([], Counter(), [name for name in header.names if name and name not in _KNOWN])
    day_first = is_day_first(
        _fields(header.names, cells).get("date", "") for _, cells in _body(text, header)
    )
    for line, cells in takewhile(lambda row: row[0] < header.line, _rows(text, header.separator)):
        leave("a row above the column names", " ".join(cells), line)
    size = 0
    for line, cells in _body(text, header):
        try:
            if any(cell.strip() for cell in cells[len(header.names) :]):
                raise UsageError("it has more cells than there are columns; put its text in quotes")
            row = _fields(header.names, cells)
            for name, cell in _passed_over(header.names, cells, row):
                leave("a cell whose column is not read", f"{name}: {cell}".lstrip(": "), line)
            if not _read_row(row, table, day_first):
                leave("a row with no text", " ".join(cells), line)
            size += len(row.get("content", ""))
            limits.check_entries(len(table.drafts) + len(table.skipped), size)
        except UsageError as error:
            raise type(error)(f"line {line}: {error}") from None
    return table


def _header(text: IO[str]) -> _Header:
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
    return max(found, key=lambda header: (len(_KNOWN & {*header.names}), "content" in header.names))


def _body(text: IO[str], header: _Header) -> Iterator[tuple[int, list[str]]]:
    for line, cells in _rows(text, header.separator):
        if line > header.line and _names(cells) != header.names:
            yield line, cells


def _rows(text: IO[str], separator: str) -> Iterator[tuple[int, list[str]]]:
    text.seek(0)
    size = 0

    def lines() -> Iterator[str]:
        nonlocal size
        while read := text.readline(_ROW_CHARACTERS + 1):
            starts_row, size = size == 0, size + len(read)
            if size > _ROW_CHARACTERS:
                limit = limits.describe(_ROW_CHARACTERS)
                raise LimitError(f"line {line}: the row is over the limit of {limit}")
            # A table that was copied from a chat is still in its fence.
            yield "\n" if starts_row and re.fullmatch(r"(```+|~~~+) ?\w*\s*", read) else read

    reader = csv.reader(lines(), delimiter=separator, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            size = 0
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


def _passed_over(names: list[str], cells: list[str], row: dict[str, str]) -> list[tuple[str, str]]:
    """Cells with no column name, or in a second column for one field, which are left out."""
    return [
        (name, cell)
        for name, cell in zip(names, map(str.strip, cells), strict=False)
        if (not name or name in _KNOWN) and cell.lower() not in _BLANKS and cell not in row.values()
    ]


def _read_row(row: dict[str, str], table: Table, day_first: bool | None) -> bool:
    """False if it holds nothing."""
    kind = fold(row.get("kind", "raw")).rstrip(".")
    if "content" not in row and kind not in KINDS:
        # A row of totals, or a footer.
        return False
    confidence = _share(row.get("confidence"), "confidence", _DEFAULTS.confidence)
    if kind != "raw":
        table.skipped[one_line(redact(kind), 30)] += 1
        return True
    if not redact(row.get("content", "")).strip():
        return False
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
    return True


def _share(cell: str | None, what: str, default: float) -> float:
    """A number from 0 to 1, which has no thousands: a comma can only be the decimal mark."""
    if cell is None:
        return default
    value: object = one_line(cell, 30)
    with suppress(ValueError):
        value = float(fold(cell).removesuffix("%").replace(",", ".")) / (100 if "%" in cell else 1)
    return validation.number(value, what)
