"""Whether a text has a subject at all, as `thanks` and `go on` do not. It needs no model."""

from functools import cache
from pathlib import Path

from memstrata.text.terms import stop_terms, term_set, text_terms
from memstrata.text.traits import asks

_LONGEST = 120
"""Characters. A longer text is taken to say something."""
_LONGEST_THANKS = 40

Phrases = frozenset[tuple[str, ...]]


def has_subject(text: str, idle: str = "") -> bool:
    """`idle` are further words that say nothing."""
    if len(text) > _LONGEST:
        return True
    thanks, others = _phrases(ascii_only=text.isascii())
    return not (stop_terms() | term_set(idle)).issuperset(_without(thanks | others, text))


def says_thanks(text: str) -> bool:
    """Whether it thanks and asks nothing, with at most a few other words."""
    if len(text) > _LONGEST_THANKS or asks(text):
        return False
    return _without(_phrases(ascii_only=text.isascii())[0], text) != text_terms(text)


def _without(phrases: Phrases, text: str) -> list[str]:
    terms = text_terms(text)
    left, at = [], 0
    while at < len(terms):
        lengths = (n for n in range(len(terms) - at, 0, -1) if tuple(terms[at : at + n]) in phrases)
        if not (length := next(lengths, 0)):
            left.append(terms[at])
        at += length or 1
    return left


@cache
def _phrases(*, ascii_only: bool) -> list[Phrases]:
    """`ascii_only` leaves out other scripts, whose rules take a hook too long to set up."""
    sections = Path(__file__).with_suffix(".txt").read_text(encoding="utf-8").split("\n\n")
    listed = (", ".join(section.splitlines()[1:]).split(", ") for section in sections)
    return [
        frozenset(
            tuple(text_terms(phrase)) for phrase in phrases if phrase.isascii() or not ascii_only
        )
        for phrases in listed
    ]
