"""Measuring a stack's health. Captured conversations are evidence, not a debt: none counts."""

from datetime import timedelta

from memstrata.core import checkpoints
from memstrata.core.context import Context
from memstrata.domain.anxiety import Anxiety
from memstrata.domain.budget import MAX_ITEM_CHARS, QUARTERS
from memstrata.domain.kinds import KINDS, LOADED_KINDS
from memstrata.domain.strength import FADING
from memstrata.domain.times import MICROSECOND
from memstrata.domain.view import Filter
from memstrata.records import contradictions

_WORK = tuple(name for name, kind in KINDS.items() if kind.family in ("evidence", "experience"))
_UNCERTAIN = 0.5


def anxiety(ctx: Context) -> Anxiety:
    """A number from 0 to 100; its `dimensions` say what raises it and which command lowers each."""
    view = ctx.view()
    memories = ctx.store.memories
    with ctx.store.snapshot():
        saved_at = max((one.saved_at for one in checkpoints.in_effect(ctx)), default=None)
        unsaved = Filter(
            view=view, kinds=_WORK, ingested=False, since=saved_at and saved_at + MICROSECOND
        )
        yesterday = ctx.now() - timedelta(days=1)
        ageing = Filter(view=view, kinds=("raw",), ingested=False, processed=False, until=yesterday)
        loadable = memories.standings(Filter(view=view, kinds=LOADED_KINDS))
        beliefs = [*map(ctx.with_strength, memories.each(Filter(view=view, kinds=("belief",))))]
        return Anxiety.of(
            {
                "context_pressure": sum(min(one.size, MAX_ITEM_CHARS) for one in loadable)
                // QUARTERS,
                "unsaved_work": memories.count(unsaved),
                "consolidation_debt": memories.count(
                    Filter(view=view, kinds=("episode",), unlearned=True)
                ),
                "ageing_raw": memories.count(ageing),
                "uncertain_beliefs": sum(belief.confidence < _UNCERTAIN for belief in beliefs),
                "conflicting_beliefs": len(contradictions.suspected(ctx)),
                "fading_beliefs": sum(belief.strength < FADING for belief in beliefs),
            }
        )
