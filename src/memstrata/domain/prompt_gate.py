"""Whether a memory bears on a prompt enough to interrupt with it. No model is needed.

Search puts the best first; this says whether the best is any good. A passage of the memory has to
hold enough of what a sentence of the prompt is about, and that must be more than everyday words.
"""

import math
import re
from collections.abc import Mapping, Sequence
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import Stemmer

from memstrata.domain import everyday
from memstrata.domain.english import STOP_WORDS
from memstrata.domain.terms import text_terms

PASSAGE = 400
"""Characters. Words further apart than this are not about one thing."""

_COMMON_WEIGHT = 0.3
_PHRASE_WEIGHT = 0.5
_PROMPT_ENDS = 1000
_SENTENCE_BREAK = r"(?<=[.?!])\s+|\n+"


class Bar(NamedTuple):
    """What a match must reach: its weight, and that weight's share of the sentence."""

    weight: float
    share: float


RECORD_BARS = (Bar(0.9, 0.4), Bar(1.8, 0.25), Bar(3.0, 0.0))
MESSAGE_BARS = (Bar(1.8, 0.6), Bar(3.0, 0.4))
"""Higher, since messages are many and nobody chose to keep them. Any one bar will do."""


class Prompt(NamedTuple):
    words: str
    """What to search for: the words that count, and their synonyms."""
    sentences: tuple[tuple[str, ...], ...]
    """The terms that count, in order."""


class Match(NamedTuple):
    weight: float
    start: int
    """Where the passage that matched begins."""


def read_prompt(text: str) -> Prompt:
    """A long prompt keeps its two ends: pasted material tends to sit in the middle."""
    if len(text) > 2 * _PROMPT_ENDS:
        text = f"{text[:_PROMPT_ENDS]}\n{text[-_PROMPT_ENDS:]}"
    sentences = tuple(filter(None, map(_telling, re.split(_SENTENCE_BREAK, text))))
    words = [word for word in text.split() if _telling(word)]
    terms = {term for sentence in sentences for term in sentence}
    words += [word for word, term in _synonyms()[0].items() if term in terms]
    return Prompt(" ".join(words), sentences)


def has_subject(text: str) -> bool:
    """Whether `text` asks for anything of its own, as `thanks` and `go on` do not."""
    return any(read_prompt(text).sentences)


def match(
    prompt: Prompt, text: str, frequencies: Mapping[str, int], size: int, *, message: bool
) -> Match | None:
    """The passage of `text` that bears most on the prompt, if any does."""
    bars = MESSAGE_BARS if message else RECORD_BARS
    weights = {
        term: _weight(term, frequencies.get(term, 0), size)
        for sentence in prompt.sentences
        for term in sentence
    }
    best = None
    for start, terms in _passages(text):
        phrases = set(pairwise(terms))
        for sentence in prompt.sentences:
            whole = sum(weights[term] for term in set(sentence))
            held = sum(weights[term] for term in set(sentence).intersection(terms))
            weight = held + _PHRASE_WEIGHT * len(phrases.intersection(pairwise(sentence)))
            passes = any(weight >= bar.weight and held >= bar.share * whole for bar in bars)
            if passes and (best is None or weight > best.weight):
                best = Match(weight, start)
    return best


def _weight(term: str, frequency: int, size: int) -> float:
    prior = _COMMON_WEIGHT if term in _stems(everyday.COMMON) or term.isdigit() else 1.0
    return prior * min(1.0, math.log((size + 200) / (frequency + 1)) / math.log(100))


def _passages(text: str) -> list[tuple[int, Sequence[str]]]:
    return [
        (start, _telling(text[start : start + PASSAGE]))
        for start in range(0, max(1, len(text) - PASSAGE // 2), PASSAGE // 2)
    ]


def _telling(text: str) -> tuple[str, ...]:
    empty, same = _stems(STOP_WORDS + everyday.FILLER), _synonyms()[1]
    return tuple(same.get(term, term) for term in text_terms(text) if term not in empty)


@cache
def _stems(words: str) -> frozenset[str]:
    # In one call: a hook would spend a tenth of its time taking these through `text_terms`.
    return frozenset(Stemmer.Stemmer("english", 0).stemWords(words.split()))


@cache
def _synonyms() -> tuple[dict[str, str], dict[str, str]]:
    """The term that stands for its group: by each word, and by each word's own term."""
    stem = Stemmer.Stemmer("english", 0).stemWord
    groups = map(str.split, everyday.SYNONYMS.split(";"))
    by_word = {word: stem(group[0]) for group in groups for word in group}
    return by_word, {stem(word): term for word, term in by_word.items()}
