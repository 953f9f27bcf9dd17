"""`ingest` as every interface offers it: what is stored is also learned from."""

import time
from dataclasses import replace

from memstrata.capture import ingest as capturing
from memstrata.capture.ingest import IngestReport, IngestSource, Progress
from memstrata.core.context import Context
from memstrata.core.remote.calls import served
from memstrata.store.conversations import count_learned

_PASSAGES_A_CALL = 100
_SECONDS_A_CALL = 2.0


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
    here = embed and not ctx.server
    report = capturing.ingest(ctx, source, embed=here, scope=scope, progress=progress)
    if embed and ctx.server:
        return replace(report, embedded=absorb_on_server(ctx, progress))
    if embed and report.added:
        from memstrata.learning.learner import learn
        from memstrata.recall.vectors import embed_newest

        before = count_learned(ctx.store.db, ctx.owner)
        learn(ctx, pulse=lambda: progress("learning", 0, None) if progress else None)
        embed_newest(ctx, count_learned(ctx.store.db, ctx.owner) - before, lambda *_: None)
    return report


def absorb_on_server(ctx: Context, progress: Progress | None) -> int:
    """Have the server embed and learn from what was sent, in short calls. It counts passages."""
    total, has_more = 0, True
    while has_more:
        embedded, has_more = _absorb_some(ctx)
        total += embedded
        if progress:
            progress("embedding", total, None)
    return total


@served("ingest.absorb", "write")
def _absorb_some(ctx: Context) -> tuple[int, bool]:
    from memstrata.learning.learner import learn
    from memstrata.recall import vectors

    deadline = time.monotonic() + _SECONDS_A_CALL
    if embedded := vectors.backfill(ctx, limit=_PASSAGES_A_CALL, view=ctx.view("everywhere")):
        return embedded, True
    learn(ctx, _SECONDS_A_CALL)
    return 0, time.monotonic() > deadline
