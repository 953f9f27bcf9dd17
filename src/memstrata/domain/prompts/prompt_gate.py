"""Whether a memory bears on a prompt enough to interrupt with it. No model is needed.

Search puts the best first; this says whether the best is any good. Each passage of a memory is
held against each sentence of the prompt, and a few signs add up to the odds that it is wanted.
"""

import math
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import pairwise, product
from operator import mul
from typing import NamedTuple

from memstrata.domain.prompts.subjects import (
    Terms,
    is_subject,
    sentences_of,
    synonyms_of,
    telling,
    unified,
    weight_of,
)

_PROMPT_ENDS = 1000
_MEMORY_START = 6000
"""Characters that are read of a prompt's two ends, and of a memory."""
_PASSAGE_TERMS = 30
"""Words further apart than this are not about one thing."""
_LONG_TERMS = 40
_LARGE_STORE = 10_000
"""Past these, a memory's length and a store's size count no further."""

_CODE = r"\w[_/.]\w|[a-z][A-Z]"
_POINTING = r"(?i)\b(?:the|our) (\S+ ?\S*)"
_SHARED_PAST = r"(?i)\b(?:we|our|again|still)\b"


class Signs(NamedTuple):
    """What speaks for and against one passage as an answer to one sentence."""

    constant: float
    share: float
    """The shared words' part of the sentence's weight."""
    heaviest: float
    several: float
    """Whether they share more than one word that names a subject."""
    backed: float
    """Whether they share an everyday word too."""
    phrases: float
    """Pairs of words that are side by side in both."""
    early: float
    """How near the memory's start the subject comes, as it does when that is what it is about."""
    in_code: float
    """The part that the memory has only inside names and paths, and the prompt only outside."""
    pointed_at: float
    """Whether the prompt has `the` or `our` before a shared word, and so means a known thing."""
    shared_past: float
    frequency: float
    """The logarithm of how many memories hold the rarest shared word."""
    rivals: float
    """The logarithm of how many results have all those words, which then single out nothing."""
    partial_rivals: float
    """The same, times the share that is lacking."""
    length: float
    chance: float
    """For a message, the logarithm of the store's size: chance meetings of words grow with it."""


# Log odds, from `benchmarks/fit_gate.py`.
ODDS = Signs(
    constant=-2.5,
    share=3.8,
    heaviest=2.2,
    several=1.7,
    backed=2.2,
    phrases=0.8,
    early=2.0,
    in_code=-1.1,
    pointed_at=1.1,
    shared_past=1.0,
    frequency=-0.6,
    rivals=-1.5,
    partial_rivals=1.0,
    length=-2.0,
    chance=-0.3,
)


class Prompt(NamedTuple):
    words: str
    """What to search for: the words that name a subject, and their synonyms."""
    sentences: tuple[Terms, ...]
    in_code: frozenset[str]
    pointed_at: frozenset[str]
    shared_past: bool


class Found(NamedTuple):
    """One result of the search for a prompt's words."""

    text: str
    matched: Collection[str]
    message: bool


class Match(NamedTuple):
    odds: float
    start: int
    """Where the passage that matched begins."""


def read_prompt(text: str) -> Prompt:
    """A long prompt keeps its two ends: pasted material tends to sit in the middle."""
    if len(text) > 2 * _PROMPT_ENDS:
        text = f"{text[:_PROMPT_ENDS]}\n{text[-_PROMPT_ENDS:]}"
    sentences = tuple(dict.fromkeys(terms for _, terms in sentences_of(text)))
    words = [word for word in text.split() if any(map(is_subject, telling(word)))]
    subjects = {term for terms in sentences for term in terms if is_subject(term)}
    return Prompt(
        " ".join([*words, *synonyms_of(subjects)]),
        sentences,
        in_code=_terms_of(text.split(), in_code=True),
        pointed_at=frozenset(telling(" ".join(re.findall(_POINTING, text)))),
        shared_past=re.search(_SHARED_PAST, text) is not None,
    )


def judge(
    prompt: Prompt, results: Sequence[Found], frequencies: Mapping[str, int], size: int
) -> list[Match | None]:
    """For each result, the passage that bears most on the prompt, or None if none does."""
    # Each further sentence is one more chance of a coincidence.
    least = math.log(len(prompt.sentences))
    matches = (
        max((Match(sum(map(mul, signs, ODDS)), start) for start, signs in passages), default=None)
        for passages in examine(prompt, results, frequencies, size)
    )
    return [match if match and match.odds > least else None for match in matches]


def examine(
    prompt: Prompt, results: Sequence[Found], frequencies: Mapping[str, int], size: int
) -> list[list[tuple[int, Signs]]]:
    """For each result, where each of its passages starts, with its signs for each sentence."""
    terms = {term for sentence in prompt.sentences for term in sentence}
    weights = {term: weight_of(term, frequencies.get(term, 0), size) for term in terms}
    subjects = set(filter(is_subject, terms))
    matched = [subjects.intersection(unified(found.matched)) for found in results]
    chance = math.log10(min(max(size, 10), _LARGE_STORE) / 10)

    def signs_of(found: Found, has: set[str]) -> Iterator[tuple[int, Signs]]:
        if not has:
            return
        text = found.text[:_MEMORY_START]
        sentences = sentences_of(text)
        said = [term for _, sentence in sentences for term in sentence]
        plain = _terms_of(text.split(), in_code=False) | prompt.in_code
        for (start, passage), asked in product(_passages(sentences, has), prompt.sentences):
            held = {term: weights[term] for term in set(asked).intersection(passage)}
            if not (named := subjects.intersection(held)):
                continue
            weight = sum(held.values())
            share = weight / sum(weights[term] for term in set(asked))
            rivals = math.log(max(1, sum(named <= other for other in matched)))
            signs = Signs(
                constant=1,
                share=share,
                heaviest=max(held.values()),
                several=len(named) > 1,
                backed=len(held) > len(named),
                phrases=min(2, len(set(pairwise(asked)) & set(pairwise(passage)))),
                early=1 / (1 + min(map(said.index, named))),
                in_code=sum(held[term] for term in held.keys() - plain) / weight,
                pointed_at=not prompt.pointed_at.isdisjoint(named),
                shared_past=prompt.shared_past,
                frequency=math.log(max(1, min(frequencies.get(term, 0) for term in named))),
                rivals=rivals,
                partial_rivals=rivals * (1 - share),
                length=math.log1p(min(len(set(said)), _LONG_TERMS) / 10),
                chance=chance * found.message,
            )
            yield start, signs

    return [list(signs_of(*pair)) for pair in zip(results, matched, strict=True)]


def _terms_of(words: Sequence[str], *, in_code: bool) -> frozenset[str]:
    is_code = re.compile(_CODE).search
    return frozenset(telling(" ".join(word for word in words if bool(is_code(word)) == in_code)))


def _passages(
    sentences: Sequence[tuple[int, Terms]], wanted: set[str]
) -> Iterator[tuple[int, Terms]]:
    """Runs of whole sentences, one from each sentence that holds a wanted term."""
    for at, (start, terms) in enumerate(sentences):
        if not wanted.isdisjoint(terms):
            for _, more in sentences[at + 1 : at + _PASSAGE_TERMS]:
                if len(terms) + len(more) > _PASSAGE_TERMS:
                    break
                terms += more
            yield start, terms
