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
_ASKING = r"(?:\w+,? )?(?:wh(?:at|y|ich|en|ere|o)|how|did|do we|is|are|remind)(?:'?s)?\b"
_POLITE_ORDER = r"(?:can|could|would) (?:you|u) (?:please )?(?:add|fix|make|write|run|change)\b"
_OPENING_CHARS = 40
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


def is_question(prompt: str) -> bool:
    """Whether it wants to know something. `Can you add a test?` is an order."""
    start = prompt.lstrip()[:_OPENING_CHARS].lower()
    return not re.match(_POLITE_ORDER, start) and (asks(prompt) or bool(re.match(_ASKING, start)))


def revises(text: str) -> bool:
    return re.search(english.REVISES, text.lower()) is not None
