"""Search: gather candidates by terms and by vector, add their neighbours, and rank them."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from datetime import timedelta
from functools import cache, partial
from typing import TYPE_CHECKING

from memstrata.domain import limits, ranking, validation
from memstrata.domain.candidates import Candidate, Entry, candidate, relate
from memstrata.domain.errors import UsageError
from memstrata.domain.kinds import kind_name
from memstrata.domain.query import Query, lookups, read_query
from memstrata.domain.ranking import Hit
from memstrata.domain.strength import WEAK, curve_of
from memstrata.domain.terms import SPEAKER_MARK
from memstrata.domain.times import When, parse_time
from memstrata.domain.view import Filter
from memstrata.services.access import record_access
from memstrata.services.context import Context
from memstrata.store.index import UNEMBEDDED

if TYPE_CHECKING:
    from memstrata.models.embedder import Embedder

SEEDS = 30
"""Candidates from each source, for the usual ten hits."""
_MOST_SEEDS = 20_000
_SPEAKER_WEIGHT = 2.0
_TOLD_WITHIN = timedelta(days=7)
_ROUNDING = 1e-9

Source = Callable[[Filter, int], list[int]]


def search(
    ctx: Context,
    query: str,
    *,
    limit: int = 10,
    kinds: Iterable[str] | str | None = (),
    scope: str | None = None,
    tags: Iterable[str] | str | None = (),
    since: When | None = None,
    until: When | None = None,
    min_strength: float | None = None,
    track_access: bool = True,
    semantic: bool = True,
) -> list[Hit]:
    """The visible memories that bear on `query`, best first; none if nothing does.

    With `semantic` off, no model is loaded and only keywords count.
    """
    text = validation.storable(query, "the query", limits.QUERY_BYTES).strip()
    if not text:
        raise UsageError("the query is empty; say what to search for")
    validation.count(limit, "the limit")
    least = WEAK if min_strength is None else validation.number(min_strength, "the least strength")
    wanted = _filter(ctx, kinds, scope, tags, since, until)
    embedder = None
    if semantic:
        from memstrata.services.vectors import ready_for_search

        embedder = ready_for_search(ctx)
    with ctx.store.snapshot():
        asked, pool = gather(ctx, text, wanted, embedder, limit=limit, least=least)
        ranked = ranking.rank(asked, pool, limit, ranking.weights_for(pool))
        found = ctx.store.memories.by_seq(item.candidate.entry.seq for item in ranked)
    memories = [found[item.candidate.entry.seq] for item in ranked]
    memories = record_access(ctx, memories) if track_access else [*map(ctx.with_strength, memories)]
    return [item.hit(asked, memory) for item, memory in zip(ranked, memories, strict=True)]


def gather(
    ctx: Context,
    text: str,
    wanted: Filter,
    embedder: "Embedder | None",
    *,
    limit: int = 10,
    least: float = WEAK,
) -> tuple[Query, list[Candidate]]:
    """The query as understood, and the relevant candidates for it."""
    index = ctx.store.index
    query = read_query(text, index.frequencies(lookups(text)), index.size(), ctx.now())
    reader = _Reader(ctx, embedder.tag if embedder else UNEMBEDDED, limit, least)
    names = {SPEAKER_MARK + name: _SPEAKER_WEIGHT for name in query.speakers}
    sources: list[Source] = [partial(index.matching, {**query.weights, **names})]
    vector = b""
    # A query of punctuation alone has a vector, but no meaning.
    if embedder and query.frequencies:
        vector = embedder.embed_query(query.topic)
        sources.append(partial(index.nearest, embedder.tag, vector))
    for source in sources:
        reader.seed(source, wanted)
    if query.period:
        start, end = query.period.start, query.period.end + _TOLD_WITHIN * (not query.only_period)
        then = replace(
            wanted, since=max(start, wanted.since or start), until=min(end, wanted.until or end)
        )
        for source in [index.latest] if query.only_period else sources:
            reader.seed(source, then)
    reader.add_neighbours(wanted)

    embedded = {entry.seq: entry.vector for entry, _ in reader.found.values() if entry.vector}
    similarities = {}
    if embedder and vector:
        scores = embedder.similarities(vector, list(embedded.values()))
        similarities = dict(zip(embedded, scores, strict=True))
    pool = [
        candidate(query, entry, strength, similarities.get(seq))
        for seq, (entry, strength) in reader.found.items()
    ]
    if pool:
        relate(query, pool)
    return query, ranking.relevant(query, pool)


class _Reader:
    """Collects entries that are strong enough, with their strengths."""

    def __init__(self, ctx: Context, model: int, limit: int, least: float) -> None:
        self.found: dict[int, tuple[Entry, float]] = {}
        self._index = ctx.store.index
        self._decay = cache(ctx.decay)
        self._now = ctx.now().timestamp()
        self._model, self._limit, self._least = model, limit, least

    def seed(self, source: Source, wanted: Filter) -> None:
        """Take a source's best. Ask it for more while repeats or faded memories crowd it."""
        enough = asked = max(SEEDS, 2 * self._limit)
        while True:
            seqs = source(wanted, asked)
            distinct: dict[str | int, tuple[Entry, float]] = {}
            for entry, strength in self._strong(seqs, wanted):
                distinct.setdefault(entry.identity, (entry, strength))
            if len(distinct) >= self._limit or len(seqs) < asked or asked >= _MOST_SEEDS:
                break
            asked *= 8
        self.found.update((pair[0].seq, pair) for pair in list(distinct.values())[:enough])

    def add_neighbours(self, wanted: Filter) -> None:
        seqs = sorted(self._index.around(self.found) - self.found.keys())
        self.found.update((pair[0].seq, pair) for pair in self._strong(seqs, wanted))

    def _strong(self, seqs: list[int], wanted: Filter) -> list[tuple[Entry, float]]:
        pairs = (
            (entry, curve_of(entry.vitals, self._decay(entry.project)).at(self._now))
            for entry in self._index.entries(seqs, wanted, self._model)
        )
        return [pair for pair in pairs if pair[1] >= self._least - _ROUNDING]


def _filter(
    ctx: Context,
    kinds: object,
    scope: str | None,
    tags: object,
    since: When | None,
    until: When | None,
) -> Filter:
    now = ctx.now()
    start = None if since is None else parse_time(since, now=now)
    end = None if until is None else parse_time(until, now=now, end_of_day=True)
    if start and end and start > end:
        raise UsageError("`since` is after `until`, so nothing can match; swap them")
    return Filter(
        view=ctx.view(scope),
        kinds=tuple(map(kind_name, validation.several(kinds, "kinds"))),
        tags=tuple(validation.label(tag, "a tag") for tag in validation.several(tags, "tags")),
        since=start,
        until=end,
    )
