"""Whether a later statement says an earlier one again, or takes it back. English only."""

import re

from memstrata.records.contradiction_rules import contradiction
from memstrata.text.terms import query_terms, stop_terms, term_set

_MOST_OTHER_TERMS = 3
_NAME = r"(?:(?:the|an?) )?([\w.+#/@-]*[\w+#])"
_THE_END = r"(?=[,.;!)]|$| (?:any ?more|now|here|again|and|but|so|use|in this|for this)\b)"
_TURNED_DOWN = re.compile(
    r"\b(?:not|never|instead of|rather than|over|dropp(?:ed|ing)|ditch(?:ed|ing)|off"
    rf"|(?:no longer|not|don'?t|never|stop(?:ped)?|quit) (?:us(?:e|ing) |on )?) ?{_NAME}{_THE_END}"
    rf"|\b(?:from|replaced?) {_NAME} (?:to|with)\b"
)
_NAMES_NOTHING = "use always never not no only please prefer now project repo instead rather ever"
_DENIAL = re.compile(r"\b(?:no|not|never|dont|stop|avoid|without|dislike|hate)\b|n't")


def takes_back(later: str, earlier: str) -> bool:
    """True only if sure: a changed number, a negation, or the earlier choice dropped."""
    if contradiction(later, earlier):
        return True
    dropped_now, dropped_then = _turned_down(later), _turned_down(earlier)
    chosen_then = subject_of(earlier) - dropped_then
    if not dropped_then and _DENIAL.search(_plain(earlier)):
        return False
    return bool(dropped_now & chosen_then) and len(chosen_then - dropped_now) <= _MOST_OTHER_TERMS


def may_differ(one: str, other: str) -> bool:
    """Whether two statements that are close in meaning may yet say different things."""
    numbers = [set(re.findall(r"\d+(?:\.\d+)*", text)) for text in (one, other)]
    denied = [bool(_DENIAL.search(_plain(text))) for text in (one, other)]
    first, second = subject_of(one), subject_of(other)
    # `use tabs` and `use spaces` are the same sentence with one word changed.
    swapped = len(first - second) == len(second - first) == 1
    opposed = takes_back(one, other) or takes_back(other, one)
    flipped = denied[0] != denied[1] and not (_turned_down(one) | _turned_down(other)) - (
        first & second
    )
    return opposed or swapped or flipped or (all(numbers) and numbers[0] != numbers[1])


def subject_of(text: str) -> set[str]:
    return set(query_terms(text)) - stop_terms() - term_set(_NAMES_NOTHING)


def _turned_down(text: str) -> set[str]:
    names = (found[1] or found[2] for found in _TURNED_DOWN.finditer(_plain(text)))
    return {term for name in names for term in subject_of(name)}


def _plain(text: str) -> str:
    return text.casefold().replace("’", "'").replace("`", "")
