"""Instants and days. An instant is an aware datetime in UTC; a day is the user's local day."""

from collections.abc import Callable
from datetime import UTC, date, datetime, time, timedelta

from memstrata.domain.errors import UsageError

Clock = Callable[[], datetime]
When = datetime | date | str

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
MICROSECOND = timedelta(microseconds=1)
_AGES = {"h": timedelta(hours=1), "d": timedelta(days=1), "w": timedelta(weeks=1)}
_DAYS_AGO = {"today": 0, "yesterday": 1}


def system_clock() -> datetime:
    return datetime.now(UTC)


def in_utc(moment: datetime) -> datetime:
    """Convert to UTC. A time with no zone is taken as UTC, so the machine's zone never matters."""
    return moment.replace(tzinfo=UTC) if moment.tzinfo is None else moment.astimezone(UTC)


def local(moment: datetime) -> datetime:
    """On this machine's clock. The first and last years of the calendar stay in UTC."""
    try:
        return moment.astimezone()
    except (OverflowError, ValueError, OSError):
        return moment


def local_day(moment: datetime) -> date:
    return local(moment).date()


def local_minute(moment: datetime) -> str:
    return f"{local(moment):%Y-%m-%d %H:%M %Z}"


def day_bound(day: date, *, end: bool = False) -> datetime:
    """The first instant of a local day, or its last."""
    return in_utc(local(datetime.combine(day, time.max if end else time.min)))


def parse_time(value: When, *, now: datetime | None = None, end_of_day: bool = False) -> datetime:
    """Read an ISO 8601 date or time or, given `now`, `today`, `yesterday` or an age like `7d`.

    A bare date means the start of that local day, or its last instant with `end_of_day`.
    """
    try:
        moment = _read(value.strip(), now) if isinstance(value, str) else value
        return in_utc(moment) if isinstance(moment, datetime) else day_bound(moment, end=end_of_day)
    except (ValueError, OverflowError, TypeError):
        ages = ", today, yesterday, or an age such as 7d" if now else ""
        raise UsageError(
            f"{value!r} is not a date; write 2026-05-08 or 2026-05-08T13:56:00Z{ages}"
        ) from None


def _read(text: str, now: datetime | None) -> datetime | date:
    if now and text[:-1].isdigit() and text[-1].lower() in _AGES:
        return now - int(text[:-1]) * _AGES[text[-1].lower()]
    if now and text.lower() in _DAYS_AGO:
        return local_day(now) - timedelta(days=_DAYS_AGO[text.lower()])
    if len(text) <= len("2026-05-08"):
        return date.fromisoformat(text)
    return datetime.fromisoformat(text.upper())


def iso(moment: datetime | None) -> str | None:
    return moment.isoformat().replace("+00:00", "Z") if moment else None


def to_micros(moment: datetime) -> int:
    """The stored form of an instant: exact, and ordered alike in every database."""
    return (moment - EPOCH) // MICROSECOND


def from_micros(micros: int) -> datetime:
    return EPOCH + micros * MICROSECOND
