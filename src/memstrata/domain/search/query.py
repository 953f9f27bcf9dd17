"""What a query asks for: its terms, and any speaker or time that it names."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

from memstrata.text import english
from memstrata.text.periods import Period, period_in
from memstrata.text.terms import (
    SPEAKER_MARK,
    query_terms,
    stop_terms,
    term_set,
    text_terms,
)

MOST_WORDS = 64
MOST_TERMS = 24

Counting = Callable[[Sequence[str]], Mapping[str, int]]
"""Says how many memories hold each of some terms."""


class Query(NamedTuple):
    frequencies: Mapping[str, int]
    """How many memories hold each of its terms, the names of speakers aside."""
    weights: Mapping[str, float]
    """The rarest terms that some memory holds; the rarer, the heavier."""
    needles: tuple[tuple[str, str, str], ...]
    """Each of those terms, and how an entry spells it once and twice."""
    speakers: tuple[str, ...]
    """The terms that name a speaker, in the query's order."""
    only_speakers: bool
    """Whether it asks about speakers and nothing else, as `what did Ana say` does."""
    period: Period | None
    only_period: bool
    """Whether it asks about a time and nothing else, as `what did we do yesterday` does."""
    asks_when: bool
    size: int
    """How many memories the stack holds."""
    now: datetime


def rarity(frequency: int, size: int) -> float:
    """BM25's inverse document frequency."""
    return math.log(1 + (max(size, frequency) - frequency + 0.5) / (frequency + 0.5))


def terms_of(text: str) -> list[str]:
    """A long query keeps its two ends: pasted material tends to sit in the middle."""
    terms = query_terms(text)
    half = MOST_WORDS // 2
    return terms if len(terms) <= MOST_WORDS else terms[:half] + terms[-half:]


def speakers_among(terms: Sequence[str], count: Counting) -> tuple[str, ...]:
    spoken = count([SPEAKER_MARK + term for term in terms])
    about_speech = not term_set(english.SPEECH_VERBS).isdisjoint(terms)
    return tuple(
        term
        for term in terms
        if spoken[SPEAKER_MARK + term] and (about_speech or term not in term_set(english.ROLES))
    )


def topic_of(text: str, speakers: Sequence[str]) -> str:
    """The text as put to the speakers it names, whose names would pull a vector to greetings."""

    def reworded(match: re.Match[str]) -> str:
        terms = text_terms(match[0])
        if not terms or any(term not in speakers for term in terms):
            return match[0]
        return "your" if match[1] else "you"

    says_more = 0 < len(speakers) < len(terms_of(text))
    return re.sub(r"\w+(['’]s\b)?", reworded, text) if says_more else text


def read_query(
    text: str, speakers: tuple[str, ...], count: Counting, size: int, now: datetime
) -> Query:
    terms = terms_of(text)
    topical = [term for term in terms if term not in speakers] or terms
    frequencies = count(topical)
    held = sorted(filter(frequencies.__getitem__, topical), key=frequencies.__getitem__)[
        :MOST_TERMS
    ]
    period = period_in(text, now)
    rest = set(terms).difference(
        speakers, term_set(english.SPEECH_VERBS), term_set(english.HAPPENING_VERBS), stop_terms()
    )
    return Query(
        frequencies=frequencies,
        weights={term: rarity(frequencies[term], size) for term in held},
        needles=tuple((term, f" {term} ", f" {term} {term} ") for term in held),
        speakers=speakers,
        only_speakers=bool(speakers) and not rest,
        period=period,
        only_period=period is not None and not speakers and rest.issubset(text_terms(period.words)),
        asks_when=re.search(english.ASKS_WHEN, text.lower()) is not None,
        size=size,
        now=now,
    )
