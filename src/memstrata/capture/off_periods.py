"""When capture was off in a place, so that what was said then stays out for good.

A message is known by its time, which it keeps when a fork copies it into another transcript.
"""

import json
import math
import time
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from memstrata.core.context import Context
from memstrata.domain.memory import digest


class Period(NamedTuple):
    start: float
    end: float
    own: bool
    """Whether it was off for this project in particular, and not only for all."""
    ongoing: bool = True
    """If so, `end` is when it was last seen to be off."""

    def holds(self, moment: datetime) -> bool:
        # A client may round its times down to the second.
        return self.start <= moment.timestamp() < math.floor(self.end)


def extend(ctx: Context, *, own: bool) -> None:
    """Capture is off now."""
    periods, now = _read(ctx), time.time()
    last = periods.pop() if periods and periods[-1].ongoing else Period(now, now, own)
    _write(ctx, [*periods, Period(last.start, now, own or last.own)])


def close(ctx: Context) -> None:
    """Capture is on now."""
    if any(period.ongoing for period in _read(ctx)):
        _write(ctx, ended(ctx))


def ended(ctx: Context) -> list[Period]:
    """For a place where capture is on: it has been since the settings were last saved."""
    saved = 0.0
    with suppress(OSError):
        saved = ctx.settings.path.stat().st_mtime
    return [
        period._replace(end=max(period.end, saved), ongoing=False) if period.ongoing else period
        for period in _read(ctx)
    ]


def _file(ctx: Context) -> Path:
    key = next(iter(ctx.place.keys), ctx.place.worktree)
    return ctx.folders.data / "uncaptured" / f"{digest(key)}.periods"


def _read(ctx: Context) -> list[Period]:
    try:
        return [Period(*fields) for fields in json.loads(_file(ctx).read_bytes())]
    except (OSError, ValueError, TypeError):
        return []


def _write(ctx: Context, periods: list[Period]) -> None:
    from memstrata.core.formats.files import write_text

    with suppress(OSError):
        ctx.folders.data.mkdir(mode=0o700, parents=True, exist_ok=True)
    write_text(_file(ctx), json.dumps(periods))
