"""What the form of a passage says about it. Read once, when it is indexed."""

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
CODE = 32

_QUESTION_MARKS = ("?", "？", "؟")
_QUESTION = r"\?(?![\w.])|[？؟]"
# A capital in mid-sentence, unless it follows a comma or a greeting, as a form of address does.
_SPECIFIC = r"(?<=.{12}[a-z] )[\"']?[A-Z][a-z]|[\d`]"


def traits_of(text: str, terms: Set[str], *, is_code: bool) -> int:
    """The sum of the traits that hold."""
    return (
        ASKS * asks(text)
        + ENDS_ASKING * text.endswith(_QUESTION_MARKS)
        + SPECIFIC * bool(re.search(_SPECIFIC, text))
        + TELLS_TIME * (not term_set(english.TIME_WORDS).isdisjoint(terms))
        + REVISES * revises(text)
        + CODE * is_code
    )


def asks(text: str) -> bool:
    return re.search(_QUESTION, text) is not None


def revises(text: str) -> bool:
    return re.search(english.REVISES, text.lower()) is not None
