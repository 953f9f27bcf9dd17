"""Gathering a query's candidates: by terms, by vector and by time, then their neighbours."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from datetime import timedelta
from functools import cache, partial
from itertools import groupby, product
from typing import TYPE_CHECKING

from memstrata.core import identity
from memstrata.core.context import Context
from memstrata.domain.passage import Entry, Voice
from memstrata.domain.strength import curve_of
from memstrata.domain.view import Filter
from memstrata.recall import later, ranking
from memstrata.recall.candidates import CONTEXT_REACH, Candidate, Match, Yardstick
from memstrata.recall.query import (
    Query,
    commonness_of,
    rarity,
    read_query,
    speakers_among,
    terms_of,
    topic_of,
)
from memstrata.recall.vectors import unsaved
from memstrata.store import turns
from memstrata.store.index import UNEMBEDDED
from memstrata.store.shelves import ROOM, Shelf
from memstrata.text.terms import CHANGE_MARK, SPEAKER_MARK

if TYPE_CHECKING:
    from concurrent.futures import Future

    from memstrata.embedding.embedder import Embedder

LEADERS = 16
"""Candidates whose neighbours are read."""
_PASSAGES_A_HIT = 3
_LEAST_HITS = {Voice.RECORD: 5, Voice.PERSON: 10, Voice.AGENT: 5}
"""Memories that each source gives from a shelf, for the usual ten hits."""
_USUAL_LIMIT = 10
_MOST_SEEDS = 20_000
_SPEAKER_WEIGHT = 2.0
_TOLD_WITHIN = timedelta(days=7)
_BACKGROUND = 32
_LATER, _LATER_TERMS = 6, 8
_MOST_READ = 40
"""Passages of one memory."""
_ROUNDING = 1e-9

_WIDER = 6

Source = Callable[[Shelf, int, Sequence[int] | None], list[int]]
"""Gives a shelf's best passages, up to a number, and among some of them if those are given."""


class Pool:
    """The candidates for one query: memories that are wanted, strong enough and not `skipped`."""

    def __init__(
        self,
        ctx: Context,
        text: str,
        wanted: Filter,
        embedder: "Embedder | None",
        *,
        limit: int,
        least: float,
        skipped: Callable[[Entry], bool] | None = None,
    ) -> None:
        self._db, self._index, self._decay = ctx.store.db, ctx.store.index, cache(ctx.decay)
        self._wanted, self._limit, self._least, self._skipped = wanted, limit, least, skipped
        self._embedder, self._model = embedder, embedder.tag if embedder else UNEMBEDDED
        self._found: dict[int, Candidate] = {}
        self._unmeasured: dict[Candidate, None] = {}
        self._yardstick: Yardstick | None = None
        self._read: dict[int, Entry | None] = {}
        self._left_out: set[int] = set()
        """Passages that the filter wants, but that have faded or are skipped."""
        self._vector: bytes | None = None
        self._unsaved = unsaved(ctx) if embedder else {}
        self._wanted_on = cache(self._index.wanted_on)
        self.shelves = self._index.shelves(wanted)
        self._keywords = self._index.keywords(self.shelves)
        self._sizes = {shelf.id: shelf.size for shelf in self.shelves}
        self._spoken = [shelf for shelf in self.shelves if shelf.voice != Voice.RECORD]
        self._said = sum(shelf.size for shelf in self.shelves if shelf.voice == Voice.PERSON)
        self._embedding: Future[bytes] | None = None
        self.query = self._understand(ctx, text)

    def gather(self) -> list[Candidate]:
        query, wanted = self.query, self._wanted
        names = {SPEAKER_MARK + name: _SPEAKER_WEIGHT for name in query.speakers}
        sources: list[Source] = [partial(self._keywords.best, {**query.weights, **names})]
        self._seed(sources, wanted)
        if self._embedding and self._embedder:
            self._vector = self._embedding.result()
            sources.append(partial(self._index.nearest, self._model, self._vector))
            self._seed(sources[1:], wanted)
            self._add(self._nearest_unsaved())
            self.query = query._replace(background=self._background())
        if query.period:
            start = query.period.start
            end = query.period.end + _TOLD_WITHIN * (not query.only_period)
            since, until = max(start, wanted.since or start), min(end, wanted.until or end)
            then = replace(wanted, since=since, until=until)
            if query.only_period:
                sources = [lambda shelf, count, _: self._index.latest(shelf, then, count)]
            self._seed(sources, then)
        leaders = ranking.leaders(self.query, self.candidates(), LEADERS)
        messages = [found.entry.memory for found in leaders if found.talk]
        answers = turns.answers(self._db, messages)
        # People spread one thought over several messages, and an agent's turn is one exchange.
        reach = CONTEXT_REACH if any(found.among_people for found in leaders) else 1
        self._take(turns.around(self._db, messages, reach, answers.values()))
        for request, answer in answers.items():
            if answer in self._found:
                self._found[answer].answers = self._found[request]
        return self.candidates()

    def candidates(self) -> list[Candidate]:
        """All that were gathered, once those with new passages are measured."""
        read = [passage for found in self._unmeasured for passage in found.passages]
        unscored = {passage: passage.entry.vector for passage in read if passage.entry.vector}
        for passage, likeness in zip(unscored, self._likeness([*unscored.values()]), strict=False):
            passage.similarity = likeness
        self._yardstick = self._yardstick or Yardstick(self.query, read)
        for found in self._unmeasured:
            self._yardstick.measure(found)
        self._unmeasured.clear()
        return list(self._found.values())

    def add_later(self, hits: Iterable[Candidate]) -> list[Candidate]:
        """Look for what may have changed these since, and return the candidates that this adds.

        A later word often has none of the query's: `we're dropping Stripe` has no `payment`.
        """
        known = set(self._found)
        stated = [shelf for shelf in self.shelves if shelf.voice != Voice.AGENT]
        # Agents say most of what is stored, and their lists of terms are not needed here.
        keywords, size = self._index.keywords(stated), sum(shelf.size for shelf in stated)
        for hit in hits:
            words = sorted(later.words_of(hit), key=lambda term: (-len(term), term))[:_LATER_TERMS]
            sources: list[Source] = []
            if words and not hit.by_agent:
                counts = keywords.frequencies(words, stated)
                weights = {word: rarity(count, size) for word, count in counts.items()}
                sources.append(partial(keywords.best, weights, holding=CHANGE_MARK))
            if vector := hit.entry.vector:
                sources.append(partial(self._index.nearest, self._model, vector))
            for shelf, source in product(stated, sources):
                entries = self._best(source, shelf, self._wanted, _LATER, 0)[:_LATER]
                self._add(entry for entry in entries if entry.memory not in known)
            if hit.entry.key and self._wanted.view:
                holders = self._index.first_passages(replace(self._wanted, key=hit.entry.key))
                self._take(holders)
        added = [found for seq, found in self._found.items() if seq not in known]
        if added:
            self.candidates()
        return added

    def read_whole(self, memories: Iterable[int]) -> dict[int, Candidate]:
        """Those of these memories that are wanted, each with the best of all its passages."""
        seqs = list(memories)
        passages = self._index.passages(seqs)
        firsts = (
            list(own)[:_MOST_READ] for _, own in groupby(passages, lambda passage: passage.memory)
        )
        self._take(passage.seq for own in firsts for passage in own)
        self.candidates()
        return {seq: self._found[seq] for seq in seqs if seq in self._found}

    def likeness(self, hit: Candidate, others: Sequence[Candidate]) -> list[float | None]:
        """The similarity of each one's passage to the hit's, where both have a vector."""
        if self._embedder is None or hit.entry.vector is None:
            return [None] * len(others)
        vectors = [found.entry.vector for found in others if found.entry.vector]
        values = iter(self._embedder.similarities(hit.entry.vector, vectors))
        return [next(values) if found.entry.vector else None for found in others]

    def _understand(self, ctx: Context, text: str) -> Query:
        terms, embedder = terms_of(text), self._embedder
        count = partial(self._keywords.frequencies, among=self.shelves)
        speakers = speakers_among(terms, partial(self._keywords.frequencies, among=self._spoken))
        # A query of punctuation alone would get a vector, but has no meaning.
        self._embedding = (
            embedder.start_query(topic_of(text, speakers)) if embedder and terms else None
        )
        size = sum(shelf.size for shelf in self.shelves)
        query = read_query(text, speakers, count, size, ctx.now())
        if embedder:
            commonness = commonness_of(text, embedder.commonness)
            query = query._replace(foreign=embedder.foreignness(text), commonness=commonness)
        return query._replace(package=identity.package(ctx))

    def _seed(self, sources: Iterable[Source], wanted: Filter) -> None:
        messages_too = not wanted.kinds or "raw" in wanted.kinds
        for shelf in self._index.during(wanted, self.shelves):
            if not (messages_too or shelf.voice == Voice.RECORD or shelf.first < ROOM):
                continue
            hits = _LEAST_HITS[Voice(shelf.voice)]
            enough = max(_PASSAGES_A_HIT * hits, self._limit + self._limit // 4)
            hits = self._limit if self._limit > _USUAL_LIMIT else hits
            for source in sources:
                entries = self._best(source, shelf, wanted, enough, hits)
                self._add(entries if self._limit > _USUAL_LIMIT else entries[:enough])

    def _best(
        self, source: Source, shelf: Shelf, wanted: Filter, passages: int, memories: int
    ) -> list[Entry]:
        """About this many of a source's best passages, from at least this many memories.

        It is asked for more while repeats, or memories that are not wanted, crowd them out.
        If the filter turns out to be narrow, it is asked again among only what passes.
        """
        since = wanted.since.timestamp() if wanted.since else -math.inf
        until = wanted.until.timestamp() if wanted.until else math.inf
        asked, among = passages, None
        while True:
            seqs = source(shelf, asked, among)
            passing = [
                entry for entry in self._entries(seqs) if since <= entry.occurred_at <= until
            ]
            entries = self._without_repeats(passing)
            too_few = 3 * len(passing) < 2 * passages
            is_enough = not too_few and len({entry.memory for entry in entries}) >= memories
            if is_enough or len(seqs) < asked:
                return entries
            unwanted = len(seqs) - len(passing) - len(self._left_out.intersection(seqs))
            is_narrow = too_few and asked > passages and unwanted > len(seqs) / 2
            if among is None and (is_narrow or (unwanted and asked >= _MOST_SEEDS)):
                asked, among = passages, self._wanted_on(shelf, wanted)
            elif asked < _MOST_SEEDS:
                asked *= _WIDER
            else:
                return entries

    def _nearest_unsaved(self) -> list[Entry]:
        """An answer must not depend on a turn at writing."""
        entries = self._entries(list(self._unsaved))
        likeness = self._likeness([self._unsaved[entry.seq] for entry in entries])
        ranked = sorted(zip(likeness, entries, strict=True), key=lambda pair: -pair[0])
        return [entry for _, entry in ranked[: self._limit]]

    def _take(self, seqs: Iterable[int]) -> None:
        self._add(self._entries(list(seqs)))

    def _entries(self, seqs: Sequence[int]) -> list[Entry]:
        """In the order of `seqs`, those that may be candidates."""
        if unread := [seq for seq in seqs if seq not in self._read]:
            self._read |= dict.fromkeys(unread)
            for entry in self._index.entries(unread, self._wanted, self._model):
                faded = self._strength(entry) < self._least - _ROUNDING
                if faded or (self._skipped and self._skipped(entry)):
                    self._left_out.add(entry.seq)
                else:
                    made = self._unsaved.get(entry.seq)
                    self._read[entry.seq] = entry._replace(vector=made) if made else entry
        return [read for seq in seqs if (read := self._read[seq])]

    def _without_repeats(self, entries: Iterable[Entry]) -> list[Entry]:
        """Of raw entries that say the same, the first stands for all."""
        first: dict[str | int, int] = {}
        return [
            entry
            for entry in entries
            if first.setdefault(entry.wording or entry.memory, entry.memory) == entry.memory
        ]

    def _add(self, entries: Iterable[Entry]) -> None:
        for entry in entries:
            if (found := self._found.get(entry.memory)) is None:
                # What was learned from messages is the best of as many as they are.
                learned = entry.conversation is not None and entry.kind != "raw"
                size = max(self._sizes[entry.seq // ROOM], self._said if learned else 0)
                found = Candidate(Match(self.query, entry), self._strength(entry), size)
                self._found[entry.memory] = found
            elif all(passage.entry is not entry for passage in found.passages):
                found.passages.append(Match(self.query, entry))
            else:
                continue
            self._unmeasured[found] = None

    def _strength(self, entry: Entry) -> float:
        if entry.half_life is None and entry.kind != "long_term":
            return min(1.0, entry.level)  # Most never fade, and a search reads hundreds.
        return curve_of(entry.vitals, self._decay(entry.project)).at(self.query.now.timestamp())

    def _likeness(self, vectors: Sequence[bytes]) -> list[float]:
        if self._embedder is None or self._vector is None:
            return []
        return self._embedder.similarities(self._vector, vectors)

    def _background(self) -> float:
        """From passages spread evenly over the shelves. Zeros stand in for a small stack's lack."""
        step = max(1, self.query.size // _BACKGROUND)
        spread = [
            seq for shelve in self.shelves for seq in range(shelve.first, shelve.last + 1, step)
        ]
        likeness = self._likeness([*self._index.vectors(spread, self._model).values()])
        return sorted([*likeness, 0.0, 0.0])[len(likeness) // 2 + 1]
