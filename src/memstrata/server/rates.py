"""How often each key may call."""

import math
import threading
import time
from collections.abc import Callable

from starlette.exceptions import HTTPException

from memstrata.core.keys import Key
from memstrata.domain.limits import REQUESTS_A_MINUTE

_BURST_SECONDS = 20
_SERVICE_SHARES = 10
"""A service key calls for all the users of an app."""


class Rates:
    """A token bucket for each key, in this process. A `per_minute` of 0 is no limit."""

    def __init__(
        self, per_minute: int = REQUESTS_A_MINUTE, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._per_minute = per_minute
        self._clock = clock
        self._buckets: dict[str, tuple[float, float]] = {}
        self._lock = threading.Lock()

    def spend(self, key: Key) -> None:
        """Count one request, or raise a 429. A refused request is not counted."""
        if not (per_minute := self._per_minute * (_SERVICE_SHARES if key.service else 1)):
            return
        per_second = per_minute / 60
        most = max(1.0, per_second * _BURST_SECONDS)
        with self._lock:
            now = self._clock()
            left, then = self._buckets.get(key.id, (most, now))
            left = min(most, left + (now - then) * per_second)
            if left >= 1:
                self._buckets[key.id] = left - 1, now
                return
        wait = math.ceil((1 - left) / per_second)
        raise HTTPException(
            429,
            f"this key is over its limit of {per_minute:,} requests a minute; wait {wait} s",
            {"Retry-After": str(wait)},
        )
