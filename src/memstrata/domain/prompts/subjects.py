"""Which words of a text say what it is about, and how much each of them says."""

import math
import re
from collections.abc import Collection, Container
from functools import cache

import Stemmer

from memstrata.domain.prompts import everyday
from memstrata.domain.prompts.word_order import STEMS
from memstrata.text.english import STOP_WORDS
from memstrata.text.terms import text_terms

Terms = tuple[str, ...]

_SLIGHT = 0.3
"""The weight of an everyday word. One that English hardly has weighs 1."""
_RAREST_LISTED = 0.9
_SENTENCE = r"(?m)\S.{0,400}?(?:[.?!](?=\s)|[。？！]|$)|\S.{400}"


def telling(text: str) -> Terms:
    """The terms of `text` that are not filler, in order, with synonyms made one."""
    empty = _filler()
    return unified([term for term in text_terms(text) if term not in empty])


def sentences_of(text: str) -> list[tuple[int, Terms]]:
    """Where each sentence starts, and its telling terms. One that has none is left out."""
    found = ((sentence.start(), telling(sentence[0])) for sentence in re.finditer(_SENTENCE, text))
    return [(start, terms) for start, terms in found if terms]


def has_subject(text: str) -> bool:
    """Whether `text` asks for anything of its own, as `thanks` and `go on` do not."""
    return bool(telling(text[:1000]))


def is_subject(term: str) -> bool:
    """Whether a telling term can name a subject, as the words of any request cannot."""
    return term not in _stems(everyday.COMMON) and not _is_slight(term)


def names_in(text: str) -> list[str]:
    """The words that are capitalised in mid-sentence, or that English hardly has."""
    named = set(re.findall(r"(?<=[\w,] )[A-Z]\w+", text))
    return [
        word
        for word in dict.fromkeys(re.findall(r"\w+", text))
        if any(
            is_subject(term) and (word in named or f" {term} " not in STEMS)
            for term in telling(word)
        )
    ]


def weight_of(term: str, frequency: int, size: int) -> float:
    """Less for a word that is common in English, or in over one memory in a hundred."""
    if not is_subject(term):
        prior = _SLIGHT
    elif (place := STEMS.find(f" {term} ")) >= 0:
        prior = _SLIGHT + (_RAREST_LISTED - _SLIGHT) * math.sqrt(place / len(STEMS))
    else:
        prior = 1.0
    # The 200 keeps a store that is too small to tell from having a say.
    return prior * min(1.0, math.log((size + 200) / (min(frequency, size) + 1), 100))


def unified(terms: Collection[str]) -> Terms:
    same = _synonyms()[1]
    return tuple(same.get(term, term) for term in terms)


def synonyms_of(terms: Container[str]) -> list[str]:
    """Every word that one of these unified terms stands for."""
    return [word for word, term in _synonyms()[0].items() if term in terms]


def _is_slight(term: str) -> bool:
    """A lone letter, or a small number. One character of Chinese is a word."""
    return term.isascii() and (len(term) == 1 or (term.isdigit() and len(term) < 4))


@cache
def _filler() -> frozenset[str]:
    return _stems(STOP_WORDS + everyday.FILLER)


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
