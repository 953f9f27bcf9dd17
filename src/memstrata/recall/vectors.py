"""The embedder of an open stack, and the vectors that it makes. No write ever waits for it."""

import os
import threading
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from typing import TYPE_CHECKING, Any

from memstrata.core.context import Context
from memstrata.domain.errors import ModelError, StoreError
from memstrata.domain.memory import Memory
from memstrata.embedding import embedder_files
from memstrata.embedding.embedder_files import NO_MODEL, EmbedderSettings
from memstrata.store.database import batches
from memstrata.store.index import UNEMBEDDED, Embedded

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from memstrata.embedding.embedder import Embedder

Progress = Callable[[int, int], None]
"""Hears how many are done, and of how many."""

SMALL_BACKLOG = 256
"""As many memories as a search will embed before it answers: about a second's work."""
_BATCH = 256


@dataclass(frozen=True, slots=True)
class Coverage:
    model: str | None
    """None when the embedder is turned off."""
    available: bool
    """Whether the model's files are on this machine."""
    embedded: int
    missing: int
    """Memories with no vector yet."""
    stale: int
    """Memories whose vector is from another model."""

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


class _Loaded:
    """The embedder, or None once loading it has failed, for each choice of settings."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.catching_up = threading.Lock()
        self.embedders: dict[EmbedderSettings, Embedder | None] = {}


def embedder(ctx: Context) -> "Embedder | None":
    """None if it is turned off or, with one warning, if it cannot be had."""
    settings = _settings(ctx)
    if settings is None:
        return None
    loaded = ctx.shared(_Loaded)
    with loaded.lock:
        if settings not in loaded.embedders:
            try:
                loaded.embedders[settings] = _load(ctx, settings)
            except ModelError as error:
                loaded.embedders[settings] = None
                ctx.warn(f"Search is by keywords only, since {error}")
        return loaded.embedders[settings]


def backfill(ctx: Context, *, limit: int | None = None, progress: Progress | None = None) -> int:
    """Embed the memories that have no vector, newest first, and count them."""
    seqs = ctx.store.index.with_model(UNEMBEDDED, limit)
    if len(seqs) > SMALL_BACKLOG:
        return embed(ctx, seqs, progress)
    return _catch_up(ctx, seqs, progress)


def _catch_up(ctx: Context, seqs: Sequence[int], progress: Progress | None = None) -> int:
    """A server's requests take turns at a small backlog, or each would embed all of it."""
    if not seqs:
        return 0
    with ctx.shared(_Loaded).catching_up:
        left = set(ctx.store.index.with_model(UNEMBEDDED, 2 * SMALL_BACKLOG))
        return embed(ctx, [seq for seq in seqs if seq in left], progress)


def embed(ctx: Context, seqs: Sequence[int], progress: Progress | None = None) -> int:
    """Give these memories new vectors. Each batch commits alone, after its work is done."""
    if not seqs or (model := embedder(ctx)) is None:
        return 0
    done = saved = 0
    for batch in batches(seqs, _BATCH):
        memories = ctx.store.memories.by_seq(batch)
        vectors = model.embed_texts([memory.text for memory in memories.values()])
        made = [
            Embedded(seq, memory.version, vector)
            for (seq, memory), vector in zip(memories.items(), vectors, strict=True)
        ]
        saved += ctx.store.index.save_vectors(model.tag, made)
        done += len(batch)
        if progress:
            progress(done, len(seqs))
    return saved


def ready_for_search(ctx: Context) -> "Embedder | None":
    """The embedder, with a small backlog cleared and a warning about what only `reindex` can."""
    tags = ctx.store.index.models()
    if not tags or (model := embedder(ctx)) is None:
        return None
    if set(tags) - {UNEMBEDDED, model.tag}:
        ctx.warn(
            "Some vectors are from another embedding model, so those memories are found by"
            " keywords only; run `memstrata reindex`."
        )
    backlog = (
        ctx.store.index.with_model(UNEMBEDDED, SMALL_BACKLOG + 1) if UNEMBEDDED in tags else []
    )
    if len(backlog) > SMALL_BACKLOG:
        ctx.warn(
            "Many memories have no vector yet, and are found by keywords only;"
            " run `memstrata reindex`."
        )
        return model
    try:
        _catch_up(ctx, backlog)
    except StoreError as error:
        ctx.warn(f"New memories are found by keywords only, since {error}")
    return model


def vectors_of(ctx: Context, memories: Sequence[Memory]) -> "NDArray[np.float32] | None":
    """A row of length 1 for each memory, or None if there is no embedder."""
    if (model := embedder(ctx)) is None:
        return None
    from memstrata.embedding.embedder import unit_rows

    known = ctx.store.index.vectors((memory.id for memory in memories), model.tag)
    lacking = {
        (memory.id, memory.version): memory.text
        for memory in memories
        if (memory.id, memory.version) not in known
    }
    known.update(zip(lacking, model.embed_texts(list(lacking.values())), strict=True))
    return unit_rows([known[memory.id, memory.version] for memory in memories])


def coverage(ctx: Context) -> Coverage:
    """How much of the stack has vectors, without loading the model."""
    settings = _settings(ctx)
    files = embedder_files.local_files(settings.model) if settings else None
    counts = ctx.store.index.counts_by_model()
    missing = counts.pop(UNEMBEDDED, 0)
    total = sum(counts.values())
    # With no model to compare with, no vector is known to be from another.
    embedded = total
    if settings and files:
        embedded = counts.get(embedder_files.model_tag(files, settings), 0)
    name = settings.model if settings else None
    return Coverage(name, files is not None, embedded, missing, total - embedded)


def _settings(ctx: Context) -> EmbedderSettings | None:
    settings = ctx.settings.section("embedder", EmbedderSettings)
    if chosen := os.environ.get("MEMSTRATA_EMBEDDER", "").strip():
        settings = replace(settings, model=chosen)
    return None if settings.model.lower() == NO_MODEL else settings


def _load(ctx: Context, settings: EmbedderSettings) -> "Embedder":
    files = embedder_files.local_files(settings.model)
    if files is None:
        if embedder_files.is_folder(settings.model):
            raise ModelError(
                f"{settings.model} is not a folder with model.onnx and tokenizer.json,"
                " named by its full path"
            )
        ctx.notice(f"Downloading the embedding model {settings.model}; this happens once.")
        files = embedder_files.download(settings.model)
    from memstrata.embedding.embedder import Embedder

    return Embedder(files, settings)
