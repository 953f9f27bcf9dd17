"""A memory as the passages that recall works on. All of it is derived, and can be rebuilt."""

from enum import IntEnum
from typing import NamedTuple

from memstrata.domain.memory import Memory
from memstrata.domain.strength import Vitals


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
