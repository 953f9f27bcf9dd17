"""Measuring a stack's health. Captured conversations need no attention, so they never count."""

from datetime import timedelta

from memstrata.core import checkpoints
from memstrata.core.context import Context
from memstrata.domain.budget import MAX_ITEM_CHARS, QUARTERS
from memstrata.domain.kinds import KINDS, LOADED_KINDS
from memstrata.domain.memory import Memory
from memstrata.domain.strength import FADING, Outline, curve_of
from memstrata.domain.times import MICROSECOND
from memstrata.domain.view import Filter, View
from memstrata.records import contradictions
from memstrata.records.anxiety_rules import MEASURES, Anxiety, Finding
from memstrata.settings import DEFAULT_STACK

_WORK = tuple(name for name, kind in KINDS.items() if kind.family in ("evidence", "experience"))
_UNCERTAIN = 0.5
_MOST_NAMED = 200


def anxiety(ctx: Context) -> Anxiety:
    """A number from 0 to 100; its `dimensions` say what raises it and which command lowers each."""
    view = ctx.view()
    memories = ctx.store.memories
    with ctx.store.snapshot():
        saved_at = max(
            (checkpoint.saved_at for checkpoint in checkpoints.in_effect(ctx)), default=None
        )
        unsaved = Filter(
            view=view, kinds=_WORK, ingested=False, since=saved_at and saved_at + MICROSECOND
        )
        unlearned = Filter(view=view, kinds=("episode",), unlearned=True)
        beliefs = [*map(ctx.with_strength, memories.each(Filter(view=view, kinds=("belief",))))]
        findings = {
            "context_pressure": _pressure(ctx, view),
            "unsaved_work": Finding(memories.count(unsaved)),
            "consolidation_debt": Finding(memories.count(unlearned)),
            "ageing_raw": _ageing(ctx, view),
            "uncertain_beliefs": _each(
                [belief for belief in beliefs if belief.confidence < _UNCERTAIN]
            ),
            "conflicting_beliefs": _conflicts(ctx),
            "fading_beliefs": _each([belief for belief in beliefs if belief.strength < FADING]),
        }
    program = "memstrata" if ctx.stack == DEFAULT_STACK else f"memstrata --stack {ctx.stack}"
    return Anxiety.of(findings, program)


def _each(memories: list[Memory]) -> Finding:
    return Finding(len(memories), memories[:_MOST_NAMED])


def _ageing(ctx: Context, view: View) -> Finding:
    yesterday = ctx.now() - timedelta(days=1)
    ageing = Filter(view=view, kinds=("raw",), ingested=False, processed=False, until=yesterday)
    count = ctx.store.memories.count(ageing)
    return Finding(count, ctx.store.memories.find(ageing, limit=_MOST_NAMED) if count else ())


def _conflicts(ctx: Context) -> Finding:
    pairs = contradictions.suspected(ctx)
    sides = {memory.id: memory for pair in pairs for memory in (pair.first, pair.second)}
    return Finding(
        len(pairs), [side for side in sides.values() if not side.protected][:_MOST_NAMED]
    )


def _pressure(ctx: Context, view: View) -> Finding:
    """Also names the weakest memories that would have to go for the rest to fit."""
    outlines = ctx.store.memories.outlines(Filter(view=view, kinds=LOADED_KINDS))
    size = sum(min(outline.size, MAX_ITEM_CHARS) for outline in outlines)
    excess = size - MEASURES["context_pressure"].calm * QUARTERS
    now = ctx.now().timestamp()
    decays = {project: ctx.decay(project) for project in (None, view.project)}

    def worth(outline: Outline) -> tuple[float, bool, int]:
        return (
            round(curve_of(outline.vitals, decays[outline.project]).at(now), 2),
            outline.trusted,
            outline.seq,
        )

    weakest: list[int] = []
    movable = (
        [outline for outline in outlines if not outline.vitals.protected] if excess > 0 else []
    )
    for outline in sorted(movable, key=worth)[:_MOST_NAMED]:
        if excess > 0:
            weakest.append(outline.seq)
            excess -= min(outline.size, MAX_ITEM_CHARS)
    found = ctx.store.memories.by_seq(weakest)
    return Finding(size // QUARTERS, [ctx.with_strength(found[seq]) for seq in weakest])
