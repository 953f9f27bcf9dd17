"""What a query asks for: its terms, and any speaker or time that it names."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime

from memstrata.domain.search import english
from memstrata.domain.search.periods import Period, period_in
from memstrata.domain.search.terms import (
    SPEAKER_MARK,
    query_terms,
    stop_terms,
    term_set,
    text_terms,
)

MOST_WORDS = 64
MOST_TERMS = 24


@dataclass(frozen=True, slots=True, kw_only=True)
class Query:
    topic: str
    """The text as put to the speakers it names, whose names would pull a vector to greetings."""
    frequencies: Mapping[str, int]
    """How many memories hold each of the topic's terms."""
    weights: Mapping[str, float]
    """The rarest terms that some memory holds; the rarer, the heavier."""
    needles: tuple[tuple[str, str], ...]
    """Each of those terms, and the same between spaces."""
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


def lookups(text: str) -> list[str]:
    """The index terms whose frequencies `read_query` needs."""
    terms = _limited_terms(text)
    return terms + [SPEAKER_MARK + term for term in terms]


def read_query(text: str, frequencies: Mapping[str, int], size: int, now: datetime) -> Query:
    terms = _limited_terms(text)
    about_speech = not term_set(english.SPEECH_VERBS).isdisjoint(terms)
    speakers = tuple(
        term
        for term in terms
        if frequencies[SPEAKER_MARK + term]
        and (about_speech or term not in term_set(english.ROLES))
    )
    topical = [term for term in terms if term not in speakers] or terms
    held = sorted(filter(frequencies.__getitem__, topical), key=frequencies.__getitem__)[
        :MOST_TERMS
    ]
    period = period_in(text, now)
    rest = set(terms).difference(
        speakers, term_set(english.SPEECH_VERBS), term_set(english.HAPPENING_VERBS), stop_terms()
    )
    return Query(
        topic=_addressed(text, speakers) if topical != terms else text,
        frequencies={term: frequencies[term] for term in topical},
        weights={term: rarity(frequencies[term], size) for term in held},
        needles=tuple((term, f" {term} ") for term in held),
        speakers=speakers,
        only_speakers=bool(speakers) and not rest,
        period=period,
        only_period=period is not None and not speakers and rest.issubset(text_terms(period.words)),
        asks_when=re.search(english.ASKS_WHEN, text.lower()) is not None,
        size=size,
        now=now,
    )


def _limited_terms(text: str) -> list[str]:
    """A long query keeps its two ends: pasted material tends to sit in the middle."""
    terms = query_terms(text)
    half = MOST_WORDS // 2
    return terms if len(terms) <= MOST_WORDS else terms[:half] + terms[-half:]


def _addressed(text: str, speakers: tuple[str, ...]) -> str:
    def reworded(match: re.Match[str]) -> str:
        terms = text_terms(match[0])
        if not terms or any(term not in speakers for term in terms):
            return match[0]
        return "your" if match[1] else "you"

    return re.sub(r"\w+(['’]s\b)?", reworded, text)
