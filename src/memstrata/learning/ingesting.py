"""`ingest` as every interface offers it: what is stored is also learned from."""

from memstrata.capture import ingest as capturing
from memstrata.capture.ingest import IngestReport, IngestSource, Progress
from memstrata.core.context import Context
from memstrata.store.conversations import count_learned


def ingest(
    ctx: Context,
    source: IngestSource,
    *,
    embed: bool = True,
    scope: str | None = None,
    progress: Progress | None = None,
) -> IngestReport:
    """Store messages given as dicts, or what is in files, folders and binary streams.

    Learning needs the embedder too, so without `embed` it waits for a hook or for `maintain`.
    """
    report = capturing.ingest(ctx, source, embed=embed, scope=scope, progress=progress)
    if embed and report.added:
        from memstrata.learning.learner import learn
        from memstrata.recall.vectors import embed_newest

        before = count_learned(ctx.store.db, ctx.owner)
        learn(ctx, pulse=lambda: progress("learning", 0, None) if progress else None)
        embed_newest(ctx, count_learned(ctx.store.db, ctx.owner) - before, lambda *_: None)
    return report
