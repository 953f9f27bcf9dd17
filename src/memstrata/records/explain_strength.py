"""Why a memory is as strong as it is, and what will become of it."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any

from memstrata.core.context import Context
from memstrata.core.lookup import resolve
from memstrata.domain import strength
from memstrata.domain.kinds import KINDS
from memstrata.domain.memory import Memory
from memstrata.domain.strength import Curve, Decay, Tier
from memstrata.domain.times import iso, local_day

_POINTS = 48
_FLAT_SPAN = 365 * strength.DAY
_FARTHEST = 200 * 365 * strength.DAY


@dataclass(frozen=True, slots=True)
class StrengthReport:
    memory: Memory
    tier: Tier
    reasons: tuple[str, ...]
    next_tier: Tier | None
    next_tier_at: datetime | None
    """When it falls to `next_tier` if it is not used; None if it never does."""
    curve: tuple[tuple[datetime, float], ...]
    """Its strength from when that was last set until it would be forgotten."""

    @property
    def strength(self) -> float:
        return self.memory.strength

    def to_dict(self) -> dict[str, Any]:
        return self.memory.to_dict() | {
            "tier": self.tier,
            "reasons": list(self.reasons),
            "next_tier": self.next_tier,
            "next_tier_at": iso(self.next_tier_at),
            "curve": [{"at": iso(at), "strength": level} for at, level in self.curve],
        }


def explain_strength(ctx: Context, memory_id: str) -> StrengthReport:
    """A memory's strength, the reasons for it, and when it will reach the next tier."""
    memory = resolve(ctx, memory_id)
    if memory.state != "active":
        return StrengthReport(
            memory, "forgotten", ("It is archived, and can be recovered.",), None, None, ()
        )
    now, decay = ctx.now(), ctx.decay(memory.project)
    curve = strength.curve_of(strength.vitals_of(memory), decay)
    threshold = strength.forgetting_threshold(memory.kind, decay)
    edges: list[tuple[float, Tier]] = [
        (strength.STRONG, "fading"),
        (strength.FADING, "weak"),
        (strength.WEAK, "dormant"),
        (threshold, "forgotten"),
    ]
    edge, lower = next((edge for edge in edges if edge[0] <= memory.strength), (0.0, None))
    falls = _within_reach(curve.falls_to(edge), now)
    start = min(now.timestamp(), curve.since)
    gone = _within_reach(curve.falls_to(threshold), now) or now.timestamp() + _FLAT_SPAN
    span = max(gone, now.timestamp()) - start
    times = (start + span * step / _POINTS for step in range(_POINTS + 1))
    return StrengthReport(
        memory,
        strength.tier_of(memory.strength),
        tuple(_reasons(memory, curve, decay, now)),
        lower if falls else None,
        datetime.fromtimestamp(falls, UTC) if falls else None,
        tuple((datetime.fromtimestamp(at, UTC), curve.at(at)) for at in times),
    )


def _within_reach(moment: float | None, now: datetime) -> float | None:
    return moment if moment and moment - now.timestamp() < _FARTHEST else None


def _reasons(memory: Memory, curve: Curve, decay: Decay, now: datetime) -> list[str]:
    days = (now - memory.trace.since) / timedelta(days=1)
    half_life = strength.half_life(memory)
    if memory.protected:
        reasons = ["It is protected, so it never fades."]
    elif memory.kind == "long_term":
        reasons = [f"It decays at a rate of {decay.decay_rate:g} per {decay.decay_unit}."]
    elif half_life is None:
        whose = " that the user wrote or confirmed" if KINDS[memory.kind].half_life else ""
        reasons = [f"A {memory.kind} memory{whose} does not fade."]
    else:
        arousal = memory.details.get("arousal")
        slowed = f", lengthened by an arousal of {arousal:g}" if arousal else ""
        reasons = [f"Its half-life is {half_life:g} days{slowed}."]
    if days < 0:
        reasons.append(
            f"It was recovered, and holds its strength until {local_day(memory.trace.since)}."
        )
    elif curve.rate:
        reasons.append(f"It has faded from {curve.level:.2f} for {days:.1f} days.")
    if memory.access_count:
        bonus = f", which adds {curve.floor:.2f}" if curve.floor else ""
        times = "once" if memory.access_count == 1 else f"{memory.access_count} times"
        reasons.append(f"It was used {times}{bonus}.")
    return reasons
