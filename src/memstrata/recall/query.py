"""What a query asks for: its terms, and any speaker or time that it names."""

import math
import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime, timedelta
from heapq import nlargest
from types import MappingProxyType
from typing import NamedTuple

from memstrata.recall.periods import Period, period_in
from memstrata.text import english
from memstrata.text.passages import PROSE_SIZE, passages_in
from memstrata.text.sentences import sentences_in
from memstrata.text.small_talk import says_thanks
from memstrata.text.terms import (
    SPEAKER_MARK,
    exact_terms,
    query_terms,
    stop_terms,
    term_set,
    text_terms,
)
from memstrata.text.traits import asks

MOST_WORDS = 48
MOST_TERMS = 24
MOST_PARTS = 5
_ONE_THOUGHT = 200
"""Characters. A longer query may ask one thing and talk of others."""
_LEAST_QUESTION_TERMS = 2
_FIRST_PERSON = r"(?i)\b(?:i|me|my|we|us|our|please)\b"
_LONGEST_LOOKED_BACK_ON = timedelta(days=8)

Counting = Callable[[Sequence[str]], Mapping[str, int]]
"""Says how many passages hold each of some terms."""


class Query(NamedTuple):
    frequencies: Mapping[str, int]
    """How many passages hold each of its terms, the names of speakers aside."""
    weights: Mapping[str, float]
    """The rarest terms that some passage holds; the rarer, the heavier."""
    whole: float
    """The weight of all its terms, those that no passage holds included."""
    needles: tuple[tuple[str, str, str], ...]
    """Each of those terms, and how an entry spells it once and twice."""
    exact: tuple[str, ...]
    """Those that are identifiers or figures."""
    speakers: tuple[str, ...]
    """The terms that name a speaker, in the query's order."""
    only_speakers: bool
    """Whether it asks about speakers and nothing else, as `what did Ana say` does."""
    period: Period | None
    only_period: bool
    """Whether it asks about a time and nothing else, as `what did we do yesterday` does."""
    asks: bool
    asks_when: bool
    asks_of_agent: bool
    """Whether it asks what the agent said or did."""
    thanks: bool
    size: int
    """How many passages the caller can see."""
    now: datetime
    foreign: float = 0.0
    """From 0 to 1, how far it is in a language that the embedding model does not know."""
    commonness: Mapping[str, float] = MappingProxyType({})
    """From 0 to 1, how everyday a term is in the language, which a small stack cannot tell."""
    background: float = 0.0
    """Its similarity to a typical passage that the caller can see."""
    package: str = ""
    """In a monorepo, how the paths start in the package where it is asked."""

    def is_from_here(self, note: str | None) -> bool:
        return bool(note and self.package and note.startswith(self.package))


def rarity(frequency: int, size: int) -> float:
    """BM25's inverse document frequency."""
    return math.log(1 + (max(size, frequency) - frequency + 0.5) / (frequency + 0.5))


def parts_of(text: str) -> list[str]:
    """What to search for: the text or, of a long one, the parts that its writer may have typed.

    Those are its two ends, its questions and requests, and the sentences least like the rest of it.
    """
    if len(text) <= _ONE_THOUGHT:
        return [text]
    spans = list(sentences_in(text))
    said = {text[start:end][:PROSE_SIZE]: is_code for start, end, is_code in spans}
    terms = {sentence: set(query_terms(sentence)) for sentence in said}
    counts = Counter(term for own in terms.values() for term in own)

    def oddness(sentence: str) -> float:
        own = terms[sentence]
        return sum(1 / counts[term] for term in own) / (len(own) + 1)

    prose = [
        sentence
        for sentence in said
        if not said[sentence] and len(terms[sentence]) >= _LEAST_QUESTION_TERMS
    ]
    prose.sort(key=oddness, reverse=True)
    questions = nlargest(MOST_PARTS - 2, filter(_asking, prose), key=_asking)
    passages = [text[start:end] for start, end, _ in passages_in(text)]
    rest = [*passages[1:-1]] if len(passages) <= MOST_PARTS - len(questions) else prose
    return list(dict.fromkeys([passages[0], passages[-1], *questions, *rest]))[:MOST_PARTS]


def _asking(sentence: str) -> int:
    """How much it reads like a request. Code has question marks too, but seldom at the end."""
    return asks(sentence) + 2 * asks(sentence[-1]) + 2 * bool(re.search(_FIRST_PERSON, sentence))


def days_looked_back_on(text: str, now: datetime) -> Period | None:
    """The past day or week that a short text names, unless it asks about other people."""
    period = period_in(text, now) if len(text) <= _ONE_THOUGHT else None
    if not period or period.end >= now or period.end - period.start > _LONGEST_LOOKED_BACK_ON:
        return None
    return period if re.search(_FIRST_PERSON, text) or not asks(text) else None


def terms_of(text: str) -> list[str]:
    terms = query_terms(text)
    half = MOST_WORDS // 2
    return terms if len(terms) <= MOST_WORDS else terms[:half] + terms[-half:]


def commonness_of(text: str, of_word: Callable[[str], float]) -> dict[str, float]:
    words = set(re.findall(r"[A-Za-z]+", text))
    return {
        terms[0]: max(of_word(word), of_word(terms[0]))
        for word in sorted(words)
        if len(terms := text_terms(word)) == 1
    }


def speakers_among(terms: Sequence[str], count: Counting) -> tuple[str, ...]:
    about_speech = not term_set(english.SPEECH_VERBS).isdisjoint(terms)
    names = [term for term in terms if about_speech or term not in term_set(english.ROLES)]
    spoken = count([SPEAKER_MARK + name for name in names])
    return tuple(name for name in names if spoken[SPEAKER_MARK + name])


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
    exact = exact_terms(text).difference(text_terms(period.words) if period else ())
    rest = set(terms).difference(
        speakers, term_set(english.SPEECH_VERBS), term_set(english.HAPPENING_VERBS), stop_terms()
    )
    return Query(
        frequencies=frequencies,
        weights={term: rarity(frequencies[term], size) for term in held},
        whole=sum(rarity(count, size) for count in frequencies.values()) or 1.0,
        needles=tuple((term, f" {term} ", f" {term} {term} ") for term in held),
        exact=tuple(filter(exact.__contains__, held)),
        speakers=speakers,
        only_speakers=bool(speakers) and not rest,
        period=period,
        only_period=period is not None and not speakers and rest.issubset(text_terms(period.words)),
        asks=asks(text),
        asks_when=re.search(english.ASKS_WHEN, text.lower()) is not None,
        asks_of_agent=re.search(english.ASKS_OF_AGENT, text.lower()) is not None,
        thanks=says_thanks(text),
        size=size,
        now=now,
    )
