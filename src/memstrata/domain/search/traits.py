"""What the form of a memory's text says about it. Read once, when the memory is indexed."""

import re
from collections.abc import Set

from memstrata.text import english
from memstrata.text.terms import term_set

ASKS = 1
ENDS_ASKING = 2
SPECIFIC = 4
"""It holds a name, a figure or code."""
TELLS_TIME = 8
REVISES = 16

_QUESTION_MARKS = ("?", "？", "؟")
_QUESTION = r"\?(?![\w.])|[？؟]"
# A capital in mid-sentence, unless it follows a comma or a greeting, as a form of address does.
_SPECIFIC = r"(?<=.{12}[a-z] )[\"']?[A-Z][a-z]|[\d`]"
_OPENING = 600
"""A correction announces itself early; further on, a long text will have such words anyway."""


def traits_of(text: str, terms: Set[str]) -> int:
    """The sum of the traits that hold."""
    return (
        ASKS * asks(text)
        + ENDS_ASKING * text.endswith(_QUESTION_MARKS)
        + SPECIFIC * bool(re.search(_SPECIFIC, text[:_OPENING]))
        + TELLS_TIME * (not term_set(english.TIME_WORDS).isdisjoint(terms))
        + REVISES * revises(text)
    )


def asks(text: str) -> bool:
    return re.search(_QUESTION, text) is not None


def revises(text: str) -> bool:
    return re.search(english.REVISES, text[:_OPENING].lower()) is not None
