"""The embedder of an open stack, and the vectors that it makes. No write ever waits for it."""

import os
import threading
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from heapq import nlargest
from itertools import chain, islice
from typing import TYPE_CHECKING, Any

from memstrata.core import team_rules
from memstrata.core.context import Context
from memstrata.domain.errors import ModelError, StoreError
from memstrata.domain.memory import Memory
from memstrata.domain.view import Filter, View
from memstrata.embedding import embedder_files
from memstrata.embedding.embedder_files import NO_MODEL, EmbedderSettings
from memstrata.recall import cutting
from memstrata.store.database import batches
from memstrata.store.index import UNEMBEDDED, Embedded, Passage
from memstrata.store.shelves import ROOM
from memstrata.text.passages import passages_in

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from memstrata.embedding.embedder import Embedder

Progress = Callable[[int, int], None]
"""Hears how many are done, and of how many."""

SMALL_BACKLOG = 256
"""As many passages as a search will embed before it answers: about a second's work."""
_PART_OF_LARGE = 4
_PASSAGES_A_MEMORY = 3
_BATCH = 256
_WAIT_FOR_OTHERS = 2.0
"""Seconds. Another thread may have taken a whole batch."""


@dataclass(frozen=True, slots=True)
class Coverage:
    model: str | None
    """None when the embedder is turned off."""
    available: bool
    """Whether the model's files are on this machine."""
    embedded: int
    missing: int
    """Passages with no vector yet."""
    stale: int
    """Passages whose vector is from another model."""

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


class _Loaded:
    """The embedder, or None once loading it has failed, for each choice of settings."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.embedders: dict[EmbedderSettings, Embedder | None] = {}
        self.unsaved: dict[int, bytes] = {}


class _UnderWay:
    """The passages that threads are embedding, each with the event that says when it is done."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.passages: dict[Passage, threading.Event] = {}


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


def embedder_at_hand(ctx: Context) -> "Embedder | None":
    """`embedder`, if that takes no download."""
    settings = _settings(ctx)
    return embedder(ctx) if settings and embedder_files.local_files(settings.model) else None


def backfill(
    ctx: Context,
    *,
    limit: int | None = None,
    view: View | None = None,
    progress: Progress | None = None,
) -> int:
    """Embed the passages that have no vector, newest first, and count them."""
    index = ctx.store.index
    return embed(
        ctx, index.with_model(UNEMBEDDED, index.shelves(Filter(view=view)), limit), progress
    )


def embed_newest(ctx: Context, memories: int, progress: Progress) -> int:
    """Embed the caller's last memories that lack vectors. The rest of a backlog is not its work."""
    index = ctx.store.index
    own = index.shelves(Filter(view=ctx.view("everywhere")))
    backlog = index.with_model(UNEMBEDDED, own, None)
    newest = set(nlargest(memories, {passage.memory for passage in backlog}))
    return embed(ctx, [passage for passage in backlog if passage.memory in newest], progress)


def catch_up(ctx: Context, most: int, scope: str | None = None) -> str | None:
    """Embed what the caller can see, if that is `most` passages or fewer, and else the newest few.

    With time to spare, cut and embed a few memories that are indexed whole. It waits only briefly
    for another writer. Returns what is left to do, if anything.
    """
    ctx.shared(_Loaded).unsaved = {}
    index, few = ctx.store.index, most // _PART_OF_LARGE
    try:
        shelves = index.shelves(Filter(view=team_rules.view(ctx, scope)))
        backlog = index.with_model(UNEMBEDDED, shelves, most + 1)
        if len(backlog) > most and embedder(ctx):
            embed(ctx, backlog[:few], incidental=True)
            return "Many memories have no vector yet, and are found by keywords only"
        embed(ctx, backlog, incidental=True)
        if any(shelf.first < ROOM for shelf in shelves):
            # A memory that is cut loses the vector of its whole text, so the two keep pace.
            embed(ctx, cutting.cut_some(ctx, few, incidental=True)[:most], incidental=True)
            if index.uncut(1):
                return "Some older memories are searched whole, and not yet by passage"
    except StoreError as error:
        ctx.warn(f"New memories' vectors are not stored yet, since {error}")
    return None


def unsaved(ctx: Context) -> dict[int, bytes]:
    """By passage, the vectors that the last `catch_up` made and could not store."""
    return ctx.shared(_Loaded).unsaved


def embed(
    ctx: Context,
    passages: Sequence[Passage],
    progress: Progress | None = None,
    *,
    incidental: bool = False,
) -> int:
    """Give these passages new vectors. Each batch commits alone, after its work is done."""
    if not passages or (model := embedder(ctx)) is None:
        return 0
    done = saved = 0
    for batch in batches(passages, _BATCH):
        with _share_of(ctx, batch) as mine:
            memories = ctx.store.memories.by_seq({passage.memory for passage in mine})
            texts = {seq: memory.text for seq, memory in memories.items()}
            vectors = model.embed_texts(
                [texts[passage.memory][passage.start : passage.stop] for passage in mine]
            )
            made = [
                Embedded(passage, memories[passage.memory].version, vector)
                for passage, vector in zip(mine, vectors, strict=True)
            ]
            try:
                saved += ctx.store.index.save_vectors(model.tag, made, incidental=incidental)
            except StoreError:
                ctx.shared(_Loaded).unsaved = {new.passage.seq: new.vector for new in made}
                raise
        done += len(batch)
        if progress:
            progress(done, len(passages))
    return saved


@contextmanager
def _share_of(ctx: Context, passages: Sequence[Passage]) -> Iterator[list[Passage]]:
    """Those that no other thread is embedding. At the end, wait for the rest."""
    under_way, done = ctx.shared(_UnderWay), threading.Event()
    with under_way.lock:
        events = {passage: under_way.passages.setdefault(passage, done) for passage in passages}
    mine = [passage for passage, event in events.items() if event is done]
    try:
        yield mine
    finally:
        for passage in mine:
            del under_way.passages[passage]
        done.set()
    for event in set(events.values()):
        event.wait(_WAIT_FOR_OTHERS)


def ready_for_search(ctx: Context, most: int, scope: str | None = None) -> "Embedder | None":
    """The embedder, with a small backlog cleared and a warning about what only `reindex` can."""
    tags = ctx.store.index.models()
    if not tags:
        return None
    model, left = embedder(ctx), catch_up(ctx, most, scope)
    if model and set(tags) - {UNEMBEDDED, model.tag}:
        ctx.warn(
            "Some vectors are from another embedding model, so those memories are found by"
            " keywords only; run `memstrata reindex`."
        )
    # A hook has nobody to tell, and the hooks after it go on with the work.
    if model and left and ctx.attended:
        ctx.warn(f"{left}; run `memstrata reindex`.")
    return model


def stored_vectors(ctx: Context, memories: Iterable[Memory], model: int) -> dict[str, list[bytes]]:
    """By id, the vectors of the first passages of those memories that have them."""
    index = ctx.store.index
    with ctx.store.snapshot():
        seqs = ctx.store.memories.seqs(memory.id for memory in memories)
        passages: defaultdict[int, list[int]] = defaultdict(list)
        for passage in index.passages(seqs.values()):
            passages[passage.memory].append(passage.seq)
        firsts = {name: passages[seq][:_PASSAGES_A_MEMORY] for name, seq in seqs.items()}
        vectors = index.vectors(chain.from_iterable(firsts.values()), model)
    return {
        name: [vectors[seq] for seq in own]
        for name, own in firsts.items()
        if own and all(seq in vectors for seq in own)
    }


def vectors_of(ctx: Context, memories: Sequence[Memory]) -> "NDArray[np.float32] | None":
    """A row of length 1 for each memory, from its first passages; None if there is no embedder."""
    if (model := embedder(ctx)) is None:
        return None
    from memstrata.embedding.embedder import mean_rows

    current = ctx.store.memories.by_id(memory.id for memory in memories)
    unchanged = [
        memory
        for memory in memories
        if memory.id in current and current[memory.id].text == memory.text
    ]
    stored = stored_vectors(ctx, unchanged, model.tag)
    known = {memory.text: stored[memory.id] for memory in unchanged if memory.id in stored}
    lacking = {
        text: [text[start:stop] for start, stop, _ in passages_in(text)[:_PASSAGES_A_MEMORY]]
        for text in dict.fromkeys(memory.text for memory in memories)
        if text not in known
    }
    made = iter(model.embed_texts(list(chain.from_iterable(lacking.values()))))
    known |= {text: list(islice(made, len(own))) for text, own in lacking.items()}
    return mean_rows([known[memory.text] for memory in memories])


def coverage(ctx: Context, view: View | None = None) -> Coverage:
    """How much of the stack, or of a view of it, has vectors. It does not load the model."""
    settings = _settings(ctx)
    files = embedder_files.local_files(settings.model) if settings else None
    counts = ctx.store.index.counts_by_model(ctx.store.index.shelves(Filter(view=view)))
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


def _load(ctx: Context, settings: EmbedderSettings) -> "Embedder | None":
    files = embedder_files.local_files(settings.model)
    if files is None:
        if embedder_files.is_folder(settings.model):
            raise ModelError(
                f"{settings.model} is not a folder with model.onnx and tokenizer.json,"
                " named by its full path"
            )
        if not ctx.attended:
            return None
        ctx.notice(f"Downloading the embedding model {settings.model}; this happens once.")
        files = embedder_files.download(settings.model)
    from memstrata.embedding.embedder import Embedder

    return Embedder(files, settings)
