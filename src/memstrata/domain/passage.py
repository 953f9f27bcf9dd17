"""A memory as the passages that recall works on. All of it is derived, and can be rebuilt."""

import re
from collections import Counter
from enum import IntEnum
from typing import NamedTuple

from memstrata.domain.memory import Memory, digest
from memstrata.domain.strength import Vitals
from memstrata.text import traits
from memstrata.text.passages import passages_in
from memstrata.text.terms import CHANGE_MARK, SPEAKER_MARK, stop_terms, text_terms

MOST_REPEATS = 4
"""Further repeats of a term barely move a score."""

_SENTENCE_MARKS = r"""[.,;:!…。，！"'“”‘’]+(?!\w)|(?<!\w)["'“‘]+"""


class Voice(IntEnum):
    """Whose words a memory is. Each voice is searched apart, so that none crowds another out."""

    RECORD = 0
    """Anything that is not a message."""
    PERSON = 1
    AGENT = 2


def voice_of(memory: Memory) -> Voice:
    if memory.conversation is None or memory.kind != "raw":
        return Voice.RECORD
    return Voice.AGENT if memory.author == "model" else Voice.PERSON


class Profile(NamedTuple):
    """What the index keeps of a passage."""

    start: int
    stop: int | None
    """None for the whole of a memory that is not cut yet."""
    wording: str | None
    """Equal for raw entries that differ only in case, spacing and punctuation."""
    traits: int
    substance: int
    """How many different terms it has, stop words aside."""
    terms: str
    """Separated by spaces, with the repeats of a term side by side."""


def profiles_of(memory: Memory) -> list[Profile]:
    """The first passage is also found by the memory's key and tags, and each by who said it."""
    text, profiles = memory.text, []
    labels = text_terms(" ".join((memory.key or "", *memory.tags)))
    speaker = [SPEAKER_MARK + term for term in text_terms(memory.speaker or "")]
    wording = wording_of(text) if memory.kind == "raw" else None
    for start, stop, is_code in passages_in(text):
        counts = Counter(text_terms(text[start:stop]) + labels)
        form = traits.traits_of(text[start:stop], counts.keys(), is_code=is_code)
        substance = len(counts.keys() - stop_terms())
        counts.update([CHANGE_MARK] * bool(form & traits.REVISES) + speaker)
        terms = " ".join([term for term, n in counts.items() for _ in range(min(n, MOST_REPEATS))])
        profiles.append(Profile(start, stop, wording, form, substance, terms))
        labels = []
    return profiles


def uncut_profile(memory: Memory) -> Profile:
    """One entry by which all of a memory is found."""
    profiles = profiles_of(memory)
    return profiles[0]._replace(stop=None, terms=" ".join(one.terms for one in profiles))


def wording_of(text: str) -> str:
    return digest(re.sub(_SENTENCE_MARKS, "", text.casefold()))[:16]


class Entry(NamedTuple):
    """What the ranker reads of a passage and its memory. Times are seconds since 1970."""

    seq: int
    """The store's number for the passage; `memory` is its number for the memory."""
    memory: int
    start: int
    stop: int
    size: int
    """Of the memory's whole text, in characters."""
    wording: str | None
    traits: int
    substance: int
    terms: str
    vector: bytes | None
    note: str | None
    """For a note from a file, its ref, which starts with the file's path."""
    project: str | None
    key: str | None
    conversation: str | None
    position: int
    by_model: bool
    narrates: bool
    """Whether it is an agent's message with more of the same turn to come."""
    trusted: bool
    occurred_at: float
    stated_at: float
    """The same, but for a keyed record that was revised since, and 0 for a repository's rule,
    which is never the later word."""
    kind: str
    protected: bool
    half_life: float | None
    level: float
    since: float
    access_count: int

    @property
    def vitals(self) -> Vitals:
        return Vitals._make(self[-len(Vitals._fields) :])
