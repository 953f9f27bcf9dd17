"""Questions about how things are done here that are put in everyday words alone.

Such words never pass the gate, since any request has them. But `What do we use for logging?` is no
request, and a short sentence that has its words and adds something is its answer.
"""

import re
from collections.abc import Iterable, Sequence

from memstrata.domain.memory import Memory
from memstrata.domain.prompts.subjects import sentences_of, telling
from memstrata.domain.search.traits import asks

_LONGEST_QUESTION = 100
_LONGEST_ANSWER = 300
"""Characters."""
_SENTENCE_TERMS = 10
_COVERED = 0.75
_MOST_ANSWERS = 2
"""If more memories fit, the words single out nothing."""

_OURS = r"\b(?:we|our)\b"
_ABOUT_A_RULE = r"^(?:what|which|where|(?:can|may|should) i)\b"
_AT_HAND = r"\b(?:this|that|these|those|it|my|you|your|here)\b"


def terms_asked(prompt: str) -> frozenset[str]:
    """The terms of a plain question; none if the prompt is anything else."""
    text = prompt.strip().lower()
    if len(text) > _LONGEST_QUESTION or not text.endswith("?") or re.search(_AT_HAND, text):
        return frozenset()
    terms = frozenset(telling(text))
    plain = re.search(_OURS, text) or (len(terms) > 1 and re.search(_ABOUT_A_RULE, text))
    return terms if plain else frozenset()


def answers_among(asked: frozenset[str], memories: Iterable[Memory]) -> Sequence[Memory]:
    """Of messages only the user's count: an agent narrates its work in these very words."""

    def answers(sentence: set[str]) -> bool:
        covers = len(asked & sentence) >= _COVERED * len(asked)
        return covers and bool(sentence - asked) and len(sentence) <= _SENTENCE_TERMS

    found = [
        memory
        for memory in memories
        if (memory.trusted or memory.kind != "raw")
        and len(memory.text) <= _LONGEST_ANSWER
        and not asks(memory.text)
        and any(answers(set(terms)) for _, terms in sentences_of(memory.text))
    ]
    return found if len(found) <= _MOST_ANSWERS else ()
