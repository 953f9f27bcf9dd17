"""Dates as people type them and as programs export them."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

from memstrata.domain.errors import UsageError
from memstrata.domain.quoting import one_line
from memstrata.domain.times import EPOCH, day_bound, in_utc, parse_time

_ADVICE = "write it as 2026-05-08 or 2026-05-08T13:56:00Z"
_LONGEST = 100
# From 1973 to the year 5138, so that no count of one unit can be taken for a count of another.
_EPOCH_SECONDS = (10**8, 10**11)
_DAY_AND_MONTH = re.compile(r"(?<![\d/:.-])(\d\d?)[/-](\d\d?)[/-](?:\d{4}|\d\d)(?!\d)")


def is_day_first(dates: Iterable[str]) -> bool | None:
    """Whether dates such as 25/12/2025 put the day first; None if none shows it, or they differ."""
    found = filter(None, (_DAY_AND_MONTH.search(text[:_LONGEST]) for text in dates))
    pairs = ((int(match[1]), int(match[2])) for match in found)
    orders = {first > second for first, second in pairs if max(first, second) > 12}
    return orders.pop() if len(orders) == 1 else None


def read_date(value: object, day_first: bool | None = None) -> datetime:
    """The instant that `value` names, in UTC. One that could mean two days is refused.

    `day_first` settles a date such as 1/2/2026.
    """
    if isinstance(value, date):
        return parse_time(value)
    text = str(value).strip()
    if isinstance(value, str | int | float | Decimal) and len(text) <= _LONGEST:
        if re.fullmatch(r"\d{9,19}(\.\d+)?", text) and (moment := _from_epoch(Decimal(text))):
            return moment
        with suppress(UsageError):
            return parse_time(text)
        readings = _readings(text, day_first if _DAY_AND_MONTH.search(text) else None)
        if len(readings) == 1:
            moment = readings.pop()
            return moment if names_a_time(text) else day_bound(moment.date())
        if readings:
            raise UsageError(f"the date {text!r} is ambiguous or incomplete; {_ADVICE}")
    raise UsageError(f"{one_line(text, 40)!r} is not a date; {_ADVICE}")


def names_a_time(value: object) -> bool:
    """Whether a date that `read_date` takes has a time of day. One with none is a local day."""
    return bool(re.search(r"(?i)\d[:Th]\d|\d ?[ap]\.?m\b|^\d{9}", str(value).strip()))


def _from_epoch(count: Decimal) -> datetime | None:
    low, high = _EPOCH_SECONDS
    for per_second in (1, 10**3, 10**6, 10**9):
        if low <= count / per_second < high:
            return EPOCH + timedelta(microseconds=round(count * 10**6 / per_second))
    return None


def _readings(text: str, known_order: bool | None) -> set[datetime]:
    """What `text` means in each possible order, with different stand-ins for missing parts."""
    from dateutil import parser

    text = re.sub(r"(\d{4})年(\d+)月(\d+)日", r"\1-\2-\3 ", text)
    # dateutil reads GMT+2 as POSIX does, two hours behind; people mean two hours ahead.
    text = re.sub(r"(?:GMT|UTC)(?=[+-]\d)", "", text)
    year_first = bool(re.search(r"\b\d{4}([-/.])\d\d?\1\d", text))
    dotted = bool(re.search(r"\b\d\d?\.\d\d?\.\d{4}", text))
    readings = set()
    for day_first, year in ((False, 2000), (True, 2004)):
        order = day_first if known_order is None else known_order
        with suppress(ValueError, ArithmeticError):
            moment = parser.parse(
                text,
                default=datetime(year, 1 + 2 * day_first, 1 + day_first, tzinfo=UTC),
                dayfirst=(order or dotted) and not year_first,
                tzinfos=_offset,
            )
            readings.add(in_utc(moment))
    return readings


def _offset(name: str | None, seconds: int | None) -> int:
    if name and seconds is None:
        raise ValueError(f"{name} names different time zones in different places")
    return seconds or 0
