"""Cutting a memory into passages, and what the index keeps of each."""

import re
from collections import Counter

from memstrata.domain.memory import Memory, digest
from memstrata.domain.passage import Profile
from memstrata.text import traits
from memstrata.text.passages import passages_in
from memstrata.text.terms import CHANGE_MARK, SPEAKER_MARK, stop_terms, text_terms

MOST_REPEATS = 4
"""Further repeats of a term barely move a score."""
_SAYS_NOTHING = r"""[.,;:!…。，！"“”]+(?!\w)|(?<!\w)["“]+|['‘’`]|\*\*"""
"""The marks of sentences, apostrophes and Markdown's emphasis."""
_FLAG = r"(?<![\w-])-[A-Za-z]+"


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
    return profiles[0]._replace(stop=None, terms=" ".join(profile.terms for profile in profiles))


def wording_of(text: str) -> str:
    """The same for texts that differ only by such marks, or by case outside a command's flags."""
    flags = [flag for flag in re.findall(_FLAG, text) if not flag.islower()]
    return digest(" ".join([re.sub(_SAYS_NOTHING, "", text.casefold()), *flags]))[:16]
