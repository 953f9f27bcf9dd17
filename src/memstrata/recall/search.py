"""Search: gather candidates by terms and by vector, add their neighbours, and rank them."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from datetime import timedelta
from functools import cache, partial
from typing import TYPE_CHECKING

from memstrata.core.access import record_access
from memstrata.core.context import Context
from memstrata.domain import limits, validation
from memstrata.domain.errors import UsageError
from memstrata.domain.kinds import kind_name
from memstrata.domain.search import ranking
from memstrata.domain.search.candidates import Candidate, relate
from memstrata.domain.search.query import Query, read_query, speakers_among, terms_of, topic_of
from memstrata.domain.search.ranking import Hit
from memstrata.domain.search.relevance import relevant
from memstrata.domain.search.traits import ASKS
from memstrata.domain.strength import WEAK, curve_of
from memstrata.domain.times import When, parse_time
from memstrata.domain.view import Filter
from memstrata.store.index import UNEMBEDDED
from memstrata.text.terms import SPEAKER_MARK

if TYPE_CHECKING:
    from memstrata.embedding.embedder import Embedder

SEEDS = 30
"""Candidates from each source, for the usual ten hits."""
LEADERS = 16
"""Candidates whose neighbours are read."""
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
        from memstrata.recall.vectors import ready_for_search

        embedder = ready_for_search(ctx)
    with ctx.store.snapshot():
        asked, pool = gather(ctx, text, wanted, embedder, limit=limit, least=least)
        ranked = ranking.rank(asked, pool, limit, ranking.weights_for(pool))
        found = ctx.store.memories.by_seq(item.candidate.entry.seq for item in ranked)
    memories = list(found.values())
    memories = record_access(ctx, memories) if track_access else [*map(ctx.with_strength, memories)]
    current = dict(zip(found, memories, strict=True))
    return [item.hit(asked, current) for item in ranked]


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
    index, terms = ctx.store.index, terms_of(text)
    speakers = speakers_among(terms, index.frequencies)
    # A query of punctuation alone would get a vector, but has no meaning.
    embedding = embedder.start_query(topic_of(text, speakers)) if embedder and terms else None
    query = read_query(text, speakers, index.frequencies, index.size(), ctx.now())
    pool = _Pool(ctx, query, embedder.tag if embedder else UNEMBEDDED, limit, least)
    names = {SPEAKER_MARK + name: _SPEAKER_WEIGHT for name in query.speakers}
    sources: list[Source] = [partial(index.matching, {**query.weights, **names})]
    pool.seed(sources[0], wanted)
    if embedder and embedding:
        pool.compare = partial(embedder.similarities, embedding.result())
        sources.append(partial(index.nearest, embedder.tag, embedding.result()))
        pool.seed(sources[1], wanted)
    if query.period:
        start, end = query.period.start, query.period.end + _TOLD_WITHIN * (not query.only_period)
        then = replace(
            wanted, since=max(start, wanted.since or start), until=min(end, wanted.until or end)
        )
        for source in [index.latest] if query.only_period else sources:
            pool.seed(source, then)
    leaders = ranking.leaders(query, pool.related(), max(LEADERS, limit))
    pool.add(index.around(found.entry.seq for found in leaders if found.thread), wanted)
    pool.add_answers(leaders, wanted)
    return query, relevant(query, pool.related())


class _Pool:
    """The candidates so far: entries that are wanted and strong enough."""

    def __init__(self, ctx: Context, query: Query, model: int, limit: int, least: float) -> None:
        self.compare: Callable[[list[bytes]], list[float]] | None = None
        """Gives the similarities of vectors to the query."""
        self._found: dict[int, Candidate] = {}
        self._index, self._decay, self._query = ctx.store.index, cache(ctx.decay), query
        self._model, self._limit, self._least = model, limit, least

    def seed(self, source: Source, wanted: Filter) -> None:
        """Take a source's best. Ask it for more while repeats or faded memories crowd it."""
        enough = asked = max(SEEDS, 2 * self._limit)
        while True:
            seqs = source(wanted, asked)
            known = self._found | self._read(seqs, wanted)
            distinct: dict[str | int, int] = {}
            for seq in filter(known.__contains__, seqs):
                distinct.setdefault(known[seq].entry.identity or seq, seq)
            if len(distinct) >= self._limit or len(seqs) < asked or asked >= _MOST_SEEDS:
                break
            asked *= 8
        self._found.update((seq, known[seq]) for seq in list(distinct.values())[:enough])

    def add(self, seqs: Iterable[int], wanted: Filter) -> None:
        self._found |= self._read(seqs, wanted)

    def add_answers(self, leaders: Iterable[Candidate], wanted: Filter) -> None:
        asking = {one.entry.seq: one for one in leaders if one.thread and one.entry.traits & ASKS}
        answers = self._index.answers(asking)
        self.add(answers.values(), wanted)
        for question, answer in answers.items():
            if answer in self._found:
                self._found[answer].answers = asking[question]

    def related(self) -> list[Candidate]:
        pool = list(self._found.values())
        if self.compare:
            vectors = {found: found.entry.vector for found in pool if found.entry.vector}
            for found, similarity in zip(vectors, self.compare([*vectors.values()]), strict=True):
                found.similarity = similarity
        relate(self._query, pool)
        return pool

    def _read(self, seqs: Iterable[int], wanted: Filter) -> dict[int, Candidate]:
        now = self._query.now.timestamp()
        unread = [seq for seq in seqs if seq not in self._found]
        new = {}
        for entry in self._index.entries(unread, wanted, self._model):
            strength = curve_of(entry.vitals, self._decay(entry.project)).at(now)
            if strength >= self._least - _ROUNDING:
                new[entry.seq] = Candidate(self._query, entry, strength)
        return new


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
