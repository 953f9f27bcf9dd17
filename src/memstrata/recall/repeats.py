"""Showing a learned memory and the message that it came from as one hit."""

from collections.abc import Sequence

from memstrata.core.context import Context
from memstrata.domain.lint import gist
from memstrata.domain.memory import LEARNED, Memory
from memstrata.recall.ranking import Ranked, best_first


def without_repeats(ctx: Context, ranked: Sequence[Ranked], limit: int) -> list[Ranked]:
    """The message stays, unless the user has confirmed the memory. It takes the better place."""
    hits = ranked[: 2 * limit]
    if not any(hit.candidate.entry.conversation and not hit.candidate.talk for hit in hits):
        return list(hits[:limit])
    seqs = {hit: hit.candidate.entry.memory for hit in hits}
    stored = ctx.store.memories.by_seq(seqs.values())
    memories = {hit: stored[seq] for hit, seq in seqs.items()}
    stand_ins: dict[Ranked, Ranked] = {}
    for learned, memory in memories.items():
        source = next((item for item, said in memories.items() if _repeats(memory, said)), None)
        if source is None or source in stand_ins:
            continue
        confirmed = memory.verification == "confirmed" and memory.kind != "episode"
        gone, kept = (source, learned) if confirmed else (learned, source)
        stand_ins[gone] = kept
        kept.lift_to(gone.score)
        kept.odds = max(kept.odds, gone.odds)
        kept.later = kept.later or gone.later
    left = [hit for hit in hits if hit not in stand_ins]
    for item in left:
        later = dict.fromkeys(stand_ins.get(hit, hit) for hit in item.later)
        item.later = [hit for hit in later if hit is not item]
        newer = item.corrected_by and stand_ins.get(item.corrected_by, item.corrected_by)
        item.corrected_by = None if newer is item else newer
    return best_first(left)[:limit]


def _repeats(memory: Memory, message: Memory) -> bool:
    """A command that worked is in no message's text, and nor is a rule that was reworded."""
    if memory.source != LEARNED or message.kind != "raw":
        return False
    if memory.kind == "episode":
        return message.id in memory.derived_from
    return gist(memory.content) in gist(message.content)
