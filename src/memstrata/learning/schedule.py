"""When maintenance is due, and the lease that lets one process at a time run it."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from memstrata.core.context import Context
from memstrata.domain import validation
from memstrata.domain.memory import new_id
from memstrata.domain.times import iso, parse_time

_TOPIC = "maintenance"
LEASE = timedelta(minutes=5)
"""How long a process that was killed keeps the others waiting."""
_RENEW_AFTER = timedelta(seconds=30)


@dataclass(frozen=True, slots=True)
class MaintenanceSettings:
    """The `[maintenance]` settings. Zero turns either off."""

    interval_hours: float = 6.0
    epoch_days: float = 30.0

    def __post_init__(self) -> None:
        validation.number(self.interval_hours, "interval_hours", 0, 100_000)
        validation.number(self.epoch_days, "epoch_days", 0, 100_000)


def settings(ctx: Context, project: str | None = None) -> MaintenanceSettings:
    return ctx.settings.section(_TOPIC, MaintenanceSettings, ctx.project_names(project))


def last_run(ctx: Context) -> datetime | None:
    """When maintenance last ran to its end, in any process."""
    stored = ctx.store.state.get(_TOPIC, "finished")
    return parse_time(stored) if stored else None


def is_on(ctx: Context) -> bool:
    """Whether there is a schedule, and a stack to keep by it."""
    return bool(settings(ctx).interval_hours) and ctx.store.db.exists()


def is_due(ctx: Context) -> bool:
    if not is_on(ctx):
        return False
    last, hours = last_run(ctx), settings(ctx).interval_hours
    # A run dated far ahead came from a wrong clock, and must not put off all others.
    return last is None or abs(ctx.now() - last) >= timedelta(hours=hours)


class InterruptedRunError(Exception):
    """The process is ending, or another has taken over. What was written so far stays."""


class Lease:
    """The right to run maintenance on a stack. Another thread may `release` it."""

    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx
        self._id = new_id()
        self._renewed: datetime | None = None

    def take(self, *, only_if_due: bool) -> bool:
        ctx = self._ctx
        with ctx.store.write():
            held = ctx.store.state.get(_TOPIC, "lease")
            taken = held and abs(ctx.now() - parse_time(held["renewed"])) < LEASE
            if taken or (only_if_due and not is_due(ctx)):
                return False
            self._stamp()
        return True

    def keep(self) -> None:
        """Call this between small pieces of work. It raises once the lease is gone."""
        renewed = self._renewed
        if renewed and self._ctx.now() - renewed < _RENEW_AFTER:
            return
        if renewed:
            with self._ctx.store.write():
                if self._is_ours():
                    self._stamp()
                    return
        raise InterruptedRunError

    def finish(self) -> None:
        self._ctx.store.state.set(_TOPIC, "finished", iso(self._ctx.now()), self._ctx.now())

    def release(self) -> None:
        if self._renewed is None:
            return
        with self._ctx.store.write():
            if self._is_ours():
                self._ctx.store.state.delete(_TOPIC, "lease")
            self._renewed = None

    def _is_ours(self) -> bool:
        held = self._ctx.store.state.get(_TOPIC, "lease")
        return bool(held and held["holder"] == self._id)

    def _stamp(self) -> None:
        self._renewed = now = self._ctx.now()
        self._ctx.store.state.set(_TOPIC, "lease", {"holder": self._id, "renewed": iso(now)}, now)
