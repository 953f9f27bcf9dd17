"""Whether two English statements seem to disagree, judged from their words alone.

Two statements disagree when they are about the same things and differ by a negation, a number or
a pair of opposites. The answer is a suspicion to report, never a reason to retire either.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from typing import Literal, NamedTuple

from memstrata.text.terms import stop_terms, term_set, text_terms

Reason = Literal["negation", "number", "opposite"]

_WORD = re.compile(r"\d+(?:[.:,]\d+)*|[^\W\d][\w'+#]*")
_NEGATION = re.compile(r"not|no|never|cannot|neither|none|nobody|nothing|without|\w+n't")
_PREFIXED = re.compile(
    r"(?:un|non)([a-z]{3,})|dis([a-z]{4,})"
    # `in` and its forms negate adjectives and what is made of them. In `inline` it means `in`.
    r"|(?:in|im(?=[bmp])|il(?=l)|ir(?=r))"
    r"([a-z]{2,}(?:[ai]bl[ey]|ive|al|[ae]nt|[aei]te|[ae]ct|ure|id|ar|ous|ise|ity|cy|[ae]nce)"
    r"(?:ly|s|d)?)"
)
_ONLY_LOOK_NEGATED = """
    discard discharge disclose discount discourse discover disease dismiss dispatch displace display
    dispose disposition dissolve distribute immediate immigrate implant import indifferent infamous
    inflammable ingenious inhabitable install intensive invaluable unless
"""
_FILLERS = ("always", "longer", "ever", "still", "really", "actually", "exactly", "must", "should")
_NUMBER_WORDS = {"once": "1", "twice": "2"} | {
    word: str(number)
    for number, word in enumerate(
        ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]
    )
}
_OPPOSITES = """
    accept/reject add/remove allow/deny allow/forbid allow/block ascending/descending before/after
    best/worst better/worse big/small cheap/expensive correct/wrong early/late easy/hard
    easy/difficult easier/harder enable/disable fast/slow faster/slower first/last good/bad
    help/hurt helpful/harmful high/low higher/lower include/exclude increase/decrease
    increase/reduce large/small larger/smaller like/hate love/hate long/short mandatory/optional
    manual/automatic manually/automatically maximum/minimum more/less more/fewer on/off open/closed
    online/offline pass/fail prefer/avoid present/absent public/private quick/slow reliable/flaky
    required/optional right/wrong safe/dangerous safe/risky simple/complex stable/flaky start/stop
    strong/weak succeed/fail success/failure sync/async synchronous/asynchronous true/false up/down
    use/avoid work/fail works/broken
"""
_MOST_WORDS = 200
_RAREST_TERMS = 3
_MOST_COMPARED = 50


class _Claim(NamedTuple):
    about: frozenset[str]
    """Its terms, without stop words, negations and numbers."""
    polar: frozenset[str]
    """All of its terms, since words such as `before` and `off` are stop words."""
    words: frozenset[str]
    """Unstemmed, since the stems of `usable` and `unusable` have nothing in common."""
    denials: tuple[tuple[str, str], ...]
    """Each word such as `unusable`, with the word that it negates."""
    numbers: frozenset[str]
    negated: bool
    second_place: frozenset[str]
    """In a comparison, the terms after `than` or `over`."""


def contradiction(first: str, second: str) -> Reason | None:
    """How two statements disagree, or None if they agree or are about different things."""
    one, other = _claim(first), _claim(second)
    flips, left, right = _without_opposites(one, other)
    shared = len(left & right)
    # One may say more than the other. If each has words of its own, they must share far more.
    elaborates = (left <= right or right <= left) and 2 * shared >= len(left | right)
    if not shared or not (elaborates or 4 * shared >= 3 * len(left | right)):
        return None
    return _difference(one, other, flips)


def bearing(evidence: str, statement: str) -> tuple[float, Reason | None]:
    """The share of `statement` that `evidence` speaks of, and how it disagrees, if it does."""
    seen, held = _claim(evidence), _claim(statement)
    flips, left, right = _without_opposites(seen, held)
    return len(left & right) / max(1, len(right)), _difference(seen, held, flips)


def contradicting_pairs(statements: Sequence[str]) -> Iterator[tuple[int, int, Reason]]:
    """Positions of the pairs that disagree.

    A statement is compared only with the last few that share its rarest terms, so the work grows
    in step with their number.
    """
    holders: dict[str, list[int]] = defaultdict(list)
    claims = [_claim(statement) for statement in statements]
    for position, claim in enumerate(claims):
        for term in claim.about:
            holders[term].append(position)
    compared: set[tuple[int, int]] = set()
    for position, claim in enumerate(claims):
        lists = sorted((holders[term] for term in sorted(claim.about)), key=len)
        rarest = [held for held in lists if len(held) > 1][:_RAREST_TERMS]
        for other in sorted({other for held in rarest for other in held[-_MOST_COMPARED:]}):
            pair = (min(position, other), max(position, other))
            if other != position and pair not in compared:
                compared.add(pair)
                if reason := contradiction(statements[pair[0]], statements[pair[1]]):
                    yield *pair, reason


def _difference(one: _Claim, other: _Claim, flips: int) -> Reason | None:
    flips += _swapped(one, other) and _swapped(other, one)
    negation = one.negated != other.negated
    # `not safe` agrees with `unsafe`, and `A is faster than B` with `B is slower than A`.
    opposed = (flips + negation) % 2 == 1
    if one.numbers - other.numbers and other.numbers - one.numbers:
        return None if opposed or one.negated else "number"
    if not opposed:
        return None
    return "negation" if negation else "opposite"


def _swapped(one: _Claim, other: _Claim) -> bool:
    return bool(one.second_place & (other.about - other.second_place))


def _without_opposites(one: _Claim, other: _Claim) -> tuple[int, set[str], set[str]]:
    """How many pairs of opposites the two have, and what each is about apart from those."""
    pairs = dict(_denied(one, other)) | {plain: term for term, plain in _denied(other, one)}
    unmatched = set(other.polar - one.polar).difference(pairs.values())
    listed = _listed_opposites()
    for term in sorted(listed.keys() & one.polar.difference(other.polar, pairs)):
        if opposite := min(listed[term] & unmatched, default=None):
            pairs[term] = opposite
            unmatched.remove(opposite)
    left = set(one.about).difference(pairs.keys() - other.polar)
    right = set(other.about).difference(set(pairs.values()) - one.polar)
    return len(pairs), left, right


def _denied(one: _Claim, other: _Claim) -> Iterator[tuple[str, str]]:
    """The terms of each word in `one` that negates a word in `other`, and of that word."""
    for word, plain in one.denials:
        term, plain_term = text_terms(word)[0], text_terms(plain)[0]
        said = plain in other.words and plain not in one.words
        # `unlocked` also negates `locks`, but `priceless` does not negate `price`.
        inflected = plain_term in other.polar - one.polar and not word.endswith("less")
        if term not in other.polar and (said or inflected):
            yield term, plain_term


@lru_cache(maxsize=4096)
def _negated_by(word: str) -> str | None:
    """`safe` for `unsafe`, and `useful` for `useless`."""
    if not term_set(_ONLY_LOOK_NEGATED).isdisjoint(text_terms(word)):
        return None
    if re.fullmatch(r"[a-z]{3,}less", word):
        return word.removesuffix("less") + "ful"
    found = _PREFIXED.fullmatch(word)
    return found and "".join(found.groups(""))


@cache
def _listed_opposites() -> dict[str, set[str]]:
    table: dict[str, set[str]] = defaultdict(set)
    for pair in _OPPOSITES.split():
        one, other = (text_terms(word)[0] for word in pair.split("/"))
        table[one].add(other)
        table[other].add(one)
    return table


@lru_cache(maxsize=4096)
def _claim(statement: str) -> _Claim:
    start = statement[: 20 * _MOST_WORDS].casefold().replace("’", "'")
    words = _WORD.findall(re.sub(r"\bnon-", "non", start))[:_MOST_WORDS]
    numbers: set[str] = set()
    terms: set[str] = set()
    second_place: set[str] = set()
    negations = 0
    comparing = False
    for word in words:
        if word[0].isdigit() or word in _NUMBER_WORDS:
            numbers.add(_NUMBER_WORDS.get(word, word.replace(",", "")))
        elif _NEGATION.fullmatch(word):
            negations += 1
        elif word in ("than", "over"):
            comparing = True
        elif word not in _FILLERS:
            found = text_terms(word)
            terms.update(found)
            second_place.update(found if comparing else ())
    stop = stop_terms()
    return _Claim(
        frozenset(terms - stop),
        frozenset(terms),
        frozenset(words),
        tuple((word, plain) for word in words if (plain := _negated_by(word))),
        frozenset(numbers),
        negations % 2 == 1,
        frozenset(second_place - stop),
    )
