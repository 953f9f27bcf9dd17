"""Strength: a pure function of stored values and the time.

Every kind follows `min(1, level * e^(-rate * elapsed) + floor)`. For most kinds the rate comes
from a half-life and the floor is zero. For `long_term` the rate is a setting, the level starts at
the memory's importance, and the floor is its access bonus.
"""

import math
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Literal, NamedTuple

from memstrata.domain.errors import UsageError
from memstrata.domain.kinds import KINDS
from memstrata.domain.memory import LEARNED, Memory, Trace

Tier = Literal["strong", "fading", "weak", "dormant", "forgotten"]
Comeback = Literal["as it was", "weak", "as new"]
"""How strong a restored memory is. A weak one holds its strength for a week."""

STRONG = 0.8
FADING = 0.5
"""The least strength that `load` shows."""
WEAK = 0.2
"""The least strength that `search` shows unless it is asked for less."""

DAY = 86_400
UNIT_SECONDS = {"hour": 3_600, "day": DAY, "week": 7 * DAY}


@dataclass(frozen=True, slots=True)
class Decay:
    """The `[long_term]` settings."""

    decay_rate: float = 0.1
    decay_unit: str = "week"
    threshold: float = 0.05

    def __post_init__(self) -> None:
        if self.decay_unit not in UNIT_SECONDS:
            raise UsageError(f"decay_unit must be one of: {', '.join(UNIT_SECONDS)}")
        if not (0 <= self.decay_rate < math.inf and 0 <= self.threshold <= 1):
            raise UsageError("decay_rate must be 0 or more, and threshold from 0 to 1")


class Vitals(NamedTuple):
    """All that strength depends on, light enough to read for a whole stack."""

    kind: str
    protected: bool
    half_life: float | None
    level: float
    since: float
    access_count: int


class Outline(NamedTuple):
    """A stored memory without its text; `seq` is the store's own number for it."""

    seq: int
    project: str | None
    key: str | None
    trusted: bool
    size: int
    importance: float
    vitals: Vitals
    owner: str
    source: str
    occurred_at: int


class Curve(NamedTuple):
    """Strength over time, with times in seconds since 1970."""

    level: float
    since: float
    rate: float
    floor: float

    def fading_part(self, now: float) -> float:
        return self.level * math.exp(-self.rate * max(0.0, now - self.since))

    def at(self, now: float) -> float:
        # Rounded, so that a memory set to the edge of a tier is in that tier.
        return min(1.0, round(self.fading_part(now) + self.floor, 12))

    def falls_to(self, strength: float) -> float | None:
        """When the curve comes down to `strength`, or None if it never does."""
        if self.rate == 0 or strength <= self.floor or self.level <= 0:
            return None
        return self.since + max(0.0, math.log(self.level / (strength - self.floor))) / self.rate


def half_life(memory: Memory) -> float | None:
    """Days in which the memory's strength halves when it is not protected, or None."""
    kind = KINDS[memory.kind]
    in_force = memory.details.get("status", "active") == "active"
    # The user said it, but nobody has said that it is meant to last.
    guessed = memory.source == LEARNED and memory.verification == "unconfirmed"
    lasts = kind.lasts_if_trusted and memory.trusted and in_force and not guessed
    if kind.half_life is None or lasts:
        return None
    return kind.half_life * (1 + float(memory.details.get("arousal", 0)))


def vitals_of(memory: Memory) -> Vitals:
    level, since, _ = memory.trace
    return Vitals(
        memory.kind,
        memory.protected,
        half_life(memory),
        level,
        since.timestamp(),
        memory.access_count,
    )


def curve_of(vitals: Vitals, decay: Decay) -> Curve:
    kind, protected, days, level, since, access_count = vitals
    if kind == "long_term":
        rate = decay.decay_rate / UNIT_SECONDS[decay.decay_unit]
        floor = 0.1 * math.log1p(access_count)
    else:
        rate = math.log(2) / (days * DAY) if days else 0.0
        floor = 0.0
    return Curve(level, since, 0.0 if protected else rate, floor)


def strength_of(memory: Memory, now: datetime, decay: Decay) -> float:
    if memory.state != "active":
        return 0.0
    return curve_of(vitals_of(memory), decay).at(now.timestamp())


def tier_of(strength: float) -> Tier:
    if strength >= STRONG:
        return "strong"
    if strength >= FADING:
        return "fading"
    if strength >= WEAK:
        return "weak"
    return "dormant" if strength > 0 else "forgotten"


def first_trace(kind: str, importance: float, now: datetime) -> Trace:
    return Trace(importance if kind == "long_term" else 1.0, now)


def renewed(memory: Memory, now: datetime, decay: Decay) -> Memory:
    """The memory after it is stated again: at least as strong as a new one."""
    left = curve_of(vitals_of(memory), decay).fading_part(now.timestamp())
    fresh = first_trace(memory.kind, memory.importance, now).level
    return replace(memory, trace=memory.trace._replace(level=max(left, fresh), since=now))


def with_strength(memory: Memory, strength: float, now: datetime, decay: Decay) -> Memory:
    """The memory set to `strength` and fading from there. An access bonus is not taken away."""
    floor = curve_of(vitals_of(memory), decay).floor
    level = max(0.0, min(1.0, strength) - floor)
    since = max(now, memory.trace.since)
    return replace(memory, trace=memory.trace._replace(level=level, since=since))


def restored(memory: Memory, comeback: Comeback, now: datetime, decay: Decay) -> Trace:
    """The trace of a memory brought back. It is never too weak for a search to find."""
    if comeback == "as new":
        level = first_trace(memory.kind, memory.importance, now).level
        return memory.trace._replace(level=max(level, WEAK), since=now)
    if comeback == "as it was" and curve_of(vitals_of(memory), decay).at(now.timestamp()) >= WEAK:
        return memory.trace
    return with_strength(memory, WEAK, now, decay).trace._replace(since=now + timedelta(weeks=1))


def forgetting_threshold(kind: str, decay: Decay) -> float:
    """The strength under which `forget run` archives a memory."""
    return decay.threshold if kind == "long_term" else WEAK


def accessed(memory: Memory, now: datetime, decay: Decay) -> Memory:
    """The memory after one retrieval.

    A boost closes part of the gap to full strength. That part shrinks with the count, and it is
    given once a day at most, so a loop of reads cannot pin a memory at the top. A long-term memory
    gains through its access bonus instead.
    """
    counted = replace(memory, access_count=memory.access_count + 1, last_accessed=now)
    boosted_at = memory.trace.boosted_at
    if memory.kind == "long_term" or (boosted_at and now - boosted_at < timedelta(days=1)):
        return counted
    strength = strength_of(memory, now, decay)
    share = 0.5 / (1 + math.log1p(memory.access_count))
    boosted = with_strength(counted, strength + share * (1 - strength), now, decay)
    return replace(boosted, trace=boosted.trace._replace(boosted_at=now))
