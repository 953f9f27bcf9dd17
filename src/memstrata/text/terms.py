"""Text as index terms, the same for every database.

A term is lower case, has no accents, and holds no ASCII character other than letters, digits and
`TERM_PUNCTUATION`, so a database can split stored terms at spaces and needs no rules of its own.
"""

import re
import threading
import unicodedata
from functools import cache, lru_cache

import Stemmer

from memstrata.text.english import IRREGULAR_FORMS, STOP_WORDS

TERM_PUNCTUATION = "+#.@"
SPEAKER_MARK = "@"
CHANGE_MARK = "#"
"""The term of a passage that says that something has changed. No word gives it."""
LONGEST_TERM = 64

# `\w` leaves out the vowel signs of Indic scripts, which would cut their words apart.
_LETTERS = r"[\w\u0900-\u0963\u0966-\u0dff]"
_WORD = re.compile(rf"{_LETTERS}+(?:['.-]{_LETTERS}+)*(?:(?:\+\+|#)(?!\w))?")
_PART_BREAK = re.compile(
    r"[_.-]+|(?<=[a-z0-9])(?=[A-Z][a-z])|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})"
)
_CLITIC = re.compile(r"'(?:s|m|d|re|ve|ll)$", re.IGNORECASE)
_EXACT = re.compile(r"\d|_|[a-z][A-Z]|\w\w\.\w")
_VERSION = re.compile(r"[vV]?(\d+(?:\.\d+)+)")
_ACCENTS = r"[\u0300-\u036f\u0591-\u05bd\u064b-\u065f\ufe0f]"
# Thai, Lao, Burmese, Khmer, kana, Han and Hangul, whose words spaces do not set apart; and emoji.
_UNSPACED = (
    r"([\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3041-\u30fa\u30fc\u3400-\u9fff\uac00-\ud7af"
    r"\U00020000-\U000323af]+|[\u2600-\u27bf\U0001f300-\U0001faff])"
)
_PLAIN_LETTERS = str.maketrans(
    {"’": "'", "ø": "o", "Ø": "O", "ł": "l", "Ł": "L", "đ": "d", "Đ": "D", "ı": "i"}
    | {"æ": "ae", "Æ": "AE", "œ": "oe", "Œ": "OE"}
)

_stemmer = Stemmer.Stemmer("english", 0)
_stemmer_lock = threading.Lock()


def text_terms(text: str) -> list[str]:
    """The terms of `text`, in order. An identifier gives its parts and then the whole."""
    return _terms(text, single_characters=True)


def query_terms(query: str) -> list[str]:
    """The distinct terms worth looking up. Stop words count only when there is nothing else."""
    terms = list(dict.fromkeys(_terms(query, single_characters=False)))
    return [term for term in terms if term not in stop_terms()] or terms


def exact_terms(query: str) -> set[str]:
    """The terms of its identifiers and figures, for which nothing of like meaning will do."""
    words = [word for word in _WORD.findall(query) if _EXACT.search(word)]
    return {terms[-1] for word in words if (terms := text_terms(word))}


def stop_terms() -> frozenset[str]:
    return term_set(STOP_WORDS)


@cache
def term_set(words: str) -> frozenset[str]:
    """The terms of a fixed list of words."""
    return frozenset(text_terms(words))


def _terms(text: str, *, single_characters: bool) -> list[str]:
    if text.isascii():
        return _spaced_terms(text)
    terms: list[str] = []
    for index, run in enumerate(re.split(_UNSPACED, _without_accents(text))):
        if index % 2 == 0:
            terms += _spaced_terms(run)
            continue
        terms += [run[start : start + 2] for start in range(len(run) - 1)]
        if single_characters or len(run) == 1:
            terms += run
    return terms


def _without_accents(text: str) -> str:
    apart = unicodedata.normalize("NFKD", text.translate(_PLAIN_LETTERS))
    return unicodedata.normalize("NFC", re.sub(_ACCENTS, "", apart))


def _spaced_terms(text: str) -> list[str]:
    return [term for word in _WORD.findall(text) for term in _word_terms(word[: 4 * LONGEST_TERM])]


@lru_cache(maxsize=1 << 16)
def _word_terms(word: str) -> tuple[str, ...]:
    if version := _VERSION.fullmatch(word):
        return (version[1][:LONGEST_TERM],)
    word = _CLITIC.sub("", word).replace("'", "")
    parts = [part for part in _PART_BREAK.split(word) if part]
    if len(parts) > 1:
        # Joined, `get_user_id` and `getUserId` are one term, and rarer than any of their parts.
        parts.append("".join(parts))
    return tuple(_stem(part.casefold()[:LONGEST_TERM]) for part in parts)


def _stem(word: str) -> str:
    with _stemmer_lock:
        return str(_stemmer.stemWord(IRREGULAR_FORMS.get(word, word)))
