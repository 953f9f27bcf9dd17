"""Checking and repairing the search index, which is all derived from the memories."""

from dataclasses import asdict, dataclass

from memstrata.core.context import Context
from memstrata.domain.view import Filter
from memstrata.recall import cutting, vectors
from memstrata.store import index_check
from memstrata.store.database import batches


@dataclass(frozen=True, slots=True)
class Reindexed:
    indexed: int
    """Passages in the index."""
    repaired: int
    """Entries that were missing, out of date or left over."""
    embedded: int
    """Vectors made by this run."""
    without_vector: int
    """Passages that are found by keywords only."""

    def to_dict(self) -> dict[str, int]:
        return asdict(self)


def reindex(ctx: Context, *, progress: vectors.Progress | None = None) -> Reindexed:
    """Fix the terms and fill in the vectors. Every step commits alone and leaves search working,
    so a run that is stopped loses nothing, and the next one goes on from there."""
    index = ctx.store.index
    if not ctx.store.db.exists():
        return Reindexed(0, 0, 0, 0)
    # First, since an entry cannot be taken out of a full-text index that disagrees with it.
    index.compact()
    with ctx.store.write(turn="stack"):
        index.delete(index_check.strays(ctx.store.db))
    repaired = 0
    for batch in batches(_faulty(ctx)):
        with ctx.store.write(turn="stack"):
            memories = ctx.store.memories.by_seq(batch)
            for seq in batch:
                index.remove(seq)
                if seq in memories and memories[seq].state != "erased":
                    index.add(seq, memories[seq])
        repaired += len(batch)
    cutting.cut_all(ctx)
    embedded = 0
    if (tags := index.models()) and (model := vectors.embedder(ctx)):
        shelves, others = index.shelves(Filter()), set(tags) - {model.tag}
        lacking = [passage for tag in others for passage in index.with_model(tag, shelves, None)]
        embedded = vectors.embed(ctx, lacking, progress)
    covered = vectors.coverage(ctx)
    without = covered.missing + covered.stale
    return Reindexed(covered.embedded + without, repaired, embedded, without)


def check_index(ctx: Context) -> list[str]:
    """What is wrong with the index. A vector that is merely not made yet is no fault."""
    if not ctx.store.db.exists():
        return []
    problems = []
    if not ctx.store.index.is_sound():
        problems.append("the full-text index is damaged")
    if faulty := len(_faulty(ctx)) + len(index_check.strays(ctx.store.db)):
        problems.append(f"index entries that do not match their memories: {faulty}")
    if stale := vectors.coverage(ctx).stale:
        problems.append(f"vectors from another embedding model: {stale}")
    return [f"{problem}; run `memstrata reindex`" for problem in problems]


def _faulty(ctx: Context) -> list[int]:
    faulty = []
    for batch in batches(index_check.memories_to_check(ctx.store.db)):
        with ctx.store.snapshot():
            faulty += index_check.faulty(ctx.store.db, batch, ctx.store.memories.by_seq(batch))
    return faulty
