"""Whether a candidate is relevant at all. Scores cannot say, being relative to the best one.

A few signs add up to log odds, fitted so that 0 is an even chance that a memory is wanted and not
just the best that an unrelated prompt happens to find.
"""

import math
from collections.abc import Sequence
from operator import mul
from typing import NamedTuple

from memstrata.recall import signals
from memstrata.recall.candidates import Candidate
from memstrata.recall.query import Query, rarity
from memstrata.recall.ranking import Ranked
from memstrata.text import traits
from memstrata.text.terms import SPEAKER_MARK


class Bar(NamedTuple):
    """How sure a caller must be, in log odds."""

    best: float
    """Nothing is found unless one of the first hits has these odds."""
    others: float


PROMPT = Bar(0.5, -1.5)
CONTEXT = Bar(-0.3, -1.5)
SEARCH = Bar(-1.5, -5.0)
CERTAIN = 5.0
FIRST_HITS = 5

_FEW = 3
_BEST_OF_A_FEW, _MORE_WITH_SIZE = 0.125, 0.085
"""Set by hand: about one unrelated query in seven comes this close to one of a few passages.

With more passages, the similarity that is asked for grows faster than chance does.
"""
_WRITTEN_TO_ANSWER = 1.5
"""For a note or record that has a word of a question."""
_SOME_WORDS, _MANY_WORDS = 0.1, 0.3
"""Shares of a query's words."""
_FAINT = 0.18
_FOREIGN_DOUBT = 0.6
"""The part of a similarity that means nothing in a language that the model does not know."""
_UNSEEN = 30
"""Passages imagined beside those stored, or every term of a tiny stack would seem common."""
_SMALL_SHELF = 10
_TELLING_LETTERS = 6
_FIRST_UNSPACED = "\u0e00"
_BRIEF, _LONG = 100, 2000
_AROUND_THEN = 0.5
_FIRST_PERSON = (" i ", " my ", " we ", " our ")


class Signs(NamedTuple):
    constant: float
    meaning: float
    background: float
    """The query's similarity to anything here, which a match has to lead."""
    words: float
    """How much the shared terms tell, by their length and their rarity here and at large."""
    share: float
    """Their part of the query."""
    foreign_share: float
    """The same again, where meaning cannot be relied on."""
    common: float
    """The logarithm of how many passages hold the rarest of them."""
    crowd: float
    """The logarithm of how many passages it is the best of: chance matches grow with that."""
    speaker: float
    of_oneself: float
    """Whether a person says something of themselves or their team, and asks nothing."""
    length: float
    """The logarithm of its length: a long text is a little like many."""
    thanks: float
    """Whether the query says thanks in a language that the model does not know."""


# From `benchmarks/fit.py`.
WITH_VECTORS = Signs(
    constant=-6.68,
    meaning=18.18,
    background=-2.84,
    words=4.79,
    share=2.44,
    foreign_share=3.75,
    common=-0.53,
    crowd=-0.61,
    speaker=5.81,
    of_oneself=2.97,
    length=-0.36,
    thanks=-10.83,
)
KEYWORDS_ONLY = Signs(
    constant=-3.28,
    meaning=0.0,
    background=0.0,
    words=6.0,
    share=1.85,
    foreign_share=0.0,
    common=-0.07,
    crowd=-0.25,
    speaker=5.02,
    of_oneself=1.92,
    length=-1.07,
    thanks=0.0,
)


def signs_of(query: Query, pool: Sequence[Candidate]) -> list[Signs]:
    size = query.size + _UNSEEN
    most = rarity(0, size)
    telling = {
        term: rarity(count, size) / most * _length(term) ** 2
        for term, count in query.frequencies.items()
    }
    whole = sum(telling.values()) or 1

    def signs(found: Candidate, named: float) -> Signs:
        entry = found.entry
        words = sum([telling[term] for term in found.matches])
        unusual = [telling[term] * (1 - query.commonness.get(term, 0)) for term in found.matches]
        states = not found.by_agent and not entry.traits & (traits.ASKS | traits.CODE)
        return Signs(
            constant=1.0,
            meaning=(found.similarity or 0.0) * (1 - _FOREIGN_DOUBT * query.foreign),
            background=query.background,
            words=math.log1p(sum(unusual)),
            share=words / whole,
            foreign_share=words / whole * query.foreign,
            common=math.log(min([query.frequencies[term] for term in found.matches], default=1)),
            crowd=math.log1p(found.shelf_size / _SMALL_SHELF),
            speaker=named,
            of_oneself=states and any(word in found.spaced for word in _FIRST_PERSON),
            length=math.log1p(min(entry.size, _LONG) / _BRIEF),
            thanks=query.thanks * query.foreign,
        )

    return list(map(signs, pool, signals.speaker(query, pool)))


def judge(query: Query, ranked: Sequence[Ranked], parts: int = 1) -> None:
    """Set each one's odds. Each part of a long query is one more chance of a coincidence."""
    pool = [item.candidate for item in ranked]
    named, dated = signals.speaker(query, pool), signals.date(query, pool)
    for item, signs, by, then in zip(ranked, signs_of(query, pool), named, dated, strict=True):
        if query.only_period:
            item.odds = CERTAIN if then == 1 else -math.inf
        elif query.only_speakers:
            item.odds = CERTAIN if by else -math.inf
        else:
            weights = KEYWORDS_ONLY if item.candidate.similarity is None else WITH_VECTORS
            fitted = sum(map(mul, signs, weights)) - math.log(parts)
            item.odds = _with_words(query, item.candidate, signs.share, fitted)
            if by and then > _AROUND_THEN:
                item.odds = max(item.odds, CERTAIN)


def _with_words(query: Query, found: Candidate, share: float, odds: float) -> float:
    """What shared words add for code and notes, of which the fitted sets have too little."""
    # Code and logs are far from any question in meaning, so a search goes by their words.
    if share >= _SOME_WORDS:
        several = share >= _MANY_WORDS and len(found.matches) > 1
        odds = max(odds, SEARCH.best if several else SEARCH.others)
    if query.asks and found.matches and found.entry.conversation is None:
        odds += _WRITTEN_TO_ANSWER
    # With no vector to say more, every word of the query is as good as a match gets.
    if found.similarity is None and len(found.matches) == len(query.frequencies) > 1:
        odds = max(odds, PROMPT.best)
    return odds


def relevant(query: Query, ranked: Sequence[Ranked], bar: Bar) -> list[Ranked]:
    """The hits that clear the bar. Someone who asked also gets what is worth a look."""
    first = ranked[:FIRST_HITS] if bar is PROMPT else ranked
    sure = {item.candidate for item in first if item.odds >= bar.best}
    if bar is not PROMPT:
        possible = [item.candidate for item in ranked if item.odds > -math.inf]
        sure.update(found for found in possible if _has_the_words(query, found, bar))
        if not sure:
            return _closest_of_a_few(query, ranked)

    def passes(item: Ranked) -> bool:
        found = item.candidate
        touches = bool(found.held) or (found.similarity or 0.0) * (1 - query.foreign) >= _FAINT
        if found in sure or (item.odds >= bar.others and (touches or item.odds >= 0)):
            return True
        if bar is not SEARCH:
            return False
        near = not sure.isdisjoint(map(found.neighbour, (-1, -2, 1, 2)))
        named = any(f" {SPEAKER_MARK}{name} " in found.spaced for name in query.speakers)
        return signals.question_before(found) in sure or (near and named)

    return list(filter(passes, ranked)) if sure else []


def _has_the_words(query: Query, found: Candidate, bar: Bar) -> bool:
    """All that were asked for or, in a search that has no vector to go by, any."""
    if found.similarity is None and bar is SEARCH:
        return bool(found.matches)
    return bool(found.held) and len(found.held) == len(query.frequencies)


def _closest_of_a_few(query: Query, ranked: Sequence[Ranked]) -> list[Ranked]:
    """In a small stack, the one that is closer in meaning than chance would bring it."""
    possible = [item for item in ranked if item.odds > -math.inf]
    closest = sorted(possible, key=lambda item: item.candidate.similarity or 0.0)[-1:]
    chance = _BEST_OF_A_FEW + _MORE_WITH_SIZE * math.log(max(1, query.size / _FEW))
    return [
        item
        for item in closest
        if (item.candidate.similarity or 0.0) * (1 - query.foreign) >= chance
    ]


def probability(odds: float) -> float:
    return 1 / (1 + math.exp(-odds))


def _length(term: str) -> float:
    """In every language, the words that say least are short."""
    letters = len(term) * (1 if term < _FIRST_UNSPACED else 2)
    return min(1.0, letters / _TELLING_LETTERS)
