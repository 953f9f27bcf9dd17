"""The stretch of time that English text names, such as `8 May 2026` or `last week`."""

import re
from datetime import date, datetime, timedelta
from typing import NamedTuple

from memstrata.domain.times import day_bound, local_day
from memstrata.text.english import MONTHS, WEEKDAYS

_MONTH = "(?P<month>" + "|".join(f"{name}|{name[:3]}" for name in MONTHS) + r"|sept)\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_DURING = "(?:in|during|of|early|late|mid)[ -]"
_CALENDAR = (
    rf"{_YEAR}-(?P<month>\d\d)(?:-(?P<day>\d\d))?",
    rf"{_DAY} (?:of )?{_MONTH}(?:,? ?{_YEAR})?",
    rf"{_MONTH} {_DAY}(?:,? ?{_YEAR})?",
    rf"{_MONTH},? {_YEAR}",
    rf"{_DURING}{_MONTH}",
    rf"{_DURING}{_YEAR}",
)
_UNIT_DAYS = {"day": 1, "week": 7, "weekend": 7, "month": 30, "year": 365}
_COUNTS = {"a": 1, "one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "a few": 3}
_UNIT = f"(?P<unit>{'|'.join(_UNIT_DAYS)})"
_RELATIVE = (
    r"(?P<today>today|tonight|this (?:morning|afternoon|evening))",
    r"(?P<yesterday>(?P<earlier>day before )?yesterday|last night)",
    rf"(?P<count>\d{{1,2}}|{'|'.join(_COUNTS)}) {_UNIT}s? ago",
    rf"(?P<which>this|last|past) {_UNIT}(?! of)",
    rf"(?:last|on) (?P<weekday>{'|'.join(WEEKDAYS)})",
)
_OTHER_CUES = "sept today tonight morning afternoon evening night yesterday ago"
_CUES = {*MONTHS, *(name[:3] for name in MONTHS), *WEEKDAYS, *_UNIT_DAYS, *_OTHER_CUES.split()}


class Period(NamedTuple):
    start: datetime
    end: datetime
    words: str
    """The part of the text that names it, in lower case."""


def period_in(text: str, now: datetime) -> Period | None:
    """The most exact period that `text` names, in local days; with no year, the latest so far."""
    lowered = text.lower()
    # Most text names no time, and a hook cannot spare the time to compile the patterns.
    if _CUES.isdisjoint(re.findall("[a-z]+", lowered)) and not re.search(r"\d{4}", lowered):
        return None
    for pattern in _CALENDAR + _RELATIVE:
        if match := re.search(rf"\b{pattern}\b", lowered):
            read = _on_calendar if pattern in _CALENDAR else _before
            try:
                first, last = read(match.groupdict(), local_day(now))
            except (ValueError, OverflowError):
                continue  # It only looked like a date, as `31 February` does.
            return Period(day_bound(first), day_bound(last, end=True), match[0])
    return None


def _on_calendar(parts: dict[str, str], today: date) -> tuple[date, date]:
    if not (name := parts.get("month")):
        return date(int(parts["year"]), 1, 1), date(int(parts["year"]), 12, 31)
    month = int(name) if name.isdigit() else [full[:3] for full in MONTHS].index(name[:3]) + 1
    day = int(parts.get("day") or 1)
    year = int(parts.get("year") or today.year - ((month, day) > (today.month, today.day)))
    first = date(year, month, day)
    if parts.get("day"):
        return first, first
    return first, date(year + month // 12, month % 12 + 1, 1) - timedelta(days=1)


def _before(parts: dict[str, str], today: date) -> tuple[date, date]:
    if "today" in parts:
        nearest = furthest = 0
    elif "yesterday" in parts:
        nearest = furthest = 2 if parts["earlier"] else 1
    elif "weekday" in parts:
        nearest = furthest = (today.weekday() - WEEKDAYS.index(parts["weekday"])) % 7 or 7
    elif "count" in parts:
        unit = _UNIT_DAYS[parts["unit"]]
        middle = unit * (_COUNTS.get(parts["count"]) or int(parts["count"]))
        nearest, furthest = middle - unit // 2, middle + unit // 2
    else:
        unit = _UNIT_DAYS[parts["unit"]]
        into = _days_into(unit, today)
        whole = _days_into(unit, today - timedelta(days=into))
        spans = {"this": (0, into - 1), "last": (into, into + whole - 1), "past": (0, unit)}
        nearest, furthest = spans[parts["which"]]
    return today - timedelta(days=furthest), today - timedelta(days=nearest)


def _days_into(unit: int, day: date) -> int:
    """Which day of its week, month or year `day` is, counting from 1."""
    return {1: 1, 7: day.isoweekday(), 30: day.day, 365: day.timetuple().tm_yday}[unit]
