"""What kind of thing a person is saying, judged by small linear models.

Each reads a text's words and grammar and, from the default embedder, its vector. With any other
embedder, or none, a second set of weights reads the words alone. `benchmarks/fit_wording.py` writes
the weights.
"""

import json
import re
from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from operator import mul
from pathlib import Path
from typing import Any, Literal

from memstrata.text.terms import text_terms

Scale = Literal["lasting", "personal", "follows", "thanks"]
"""Whether it holds beyond today's task; whether it is about the person and not the project; whether
it answers the turn before; whether it only says that all is well."""

WEIGHTS = Path(__file__).with_name("wording.json")
_JUDGED_CHARS = 400
_LENGTHS = (2, 4, 7, 12, 20)
_GRAMMAR = {
    "question": r"\?",
    "number": r"\d",
    "code": r"`|\w[/_]\w|\w\.[a-z]{1,4}\b|\w\(",
    "past": r"\b(?:was|were|did|didn'?t|had|got|went|made|\w{3,}ed)\b",
    "ongoing": r"(?:\b(?:am|is|are|im|been)|'m|'re|'s) (?:\w+ )?\w{2,}ing\b",
    "denial": r"\b(?:no|not|never|dont|cant|wont|without|avoid|stop)\b|n't",
    "habit": r"\b(?:always|never|ever|whenever|every|everything|everywhere|any|anything|anywhere"
    r"|each|all|usually|generally|only|unless)\b",
    "decree": r"^(?:\w+,? )?(?:please |pls )?(?:always|never(?! mind)|(?:don'?t|do not) ever) "
    r"|\b(?:from now on|going forward|in (?:the )?future|as a rule)\b",
    "ban": r"^(?:\w+,? )?(?:please |pls )?(?:don'?t|do not|stop \w+ing|quit|no more|avoid)\b",
    "custom": r"\b(?:we|i) (?:\w+ )?(?:use|prefer|always|never|only|keep|follow)\b",
    "choice": r"(?:,| and) not\b|\b(?:instead of|rather than)\b",
    "place": r"\b(?:this|our|my|the) (?:repo\w*|project|codebase|team|machine|laptop)\b|\bhere\W*$",
    "pointing": r"\b(?:this|that|these|those|it|its|them|there)\b",
    "moment": r"\b(?:now|today|tonight|yesterday|tomorrow|yet|still|again|currently|later|once)\b",
    "speaker": r"\b(?:i|im|me|my)\b",
    "group": r"\b(?:we|our|us)\b",
    "taste": r"\b(?:prefer\w*|rather|like|dislike|love|hate|enjoy|favou?r\w*|refuse|avoid)\b",
}
_STANDS = {f":{name}" for name in ("habit", "decree", "ban", "choice", "place", "speaker", "group")}


def signs(text: str) -> set[str]:
    """The words of `text`, their pairs, how it starts, its length and its grammar."""
    plain = text[:_JUDGED_CHARS].casefold().replace("’", "'")
    terms = text_terms(plain)
    found = {*terms, *map(" ".join, pairwise(["^", *terms]))}
    found.add(f":length {sum(len(terms) > length for length in _LENGTHS)}")
    return found | {f":{name}" for name, sign in _GRAMMAR.items() if re.search(sign, plain)}


def takes_a_stand(text: str) -> bool:
    """Whether it speaks of a person, a team, their place or a habit, or gives an order."""
    return not _STANDS.isdisjoint(signs(text))


def log_odds(scale: Scale, text: str, vector: Sequence[float] | None) -> float:
    """`vector` has length 1, and is from the embedder for which `reads_vectors_of` holds."""
    weights = _weights()[scale]["words" if vector is None else "meaning"]
    of_words = sum(weights["signs"].get(sign, 0.0) for sign in sorted(signs(text)))
    of_meaning = 0.0 if vector is None else sum(map(mul, weights["vector"], vector))
    return float(weights["constant"] + of_words + of_meaning)


def reads_vectors_of(model_tag: int) -> bool:
    return bool(_weights()["embedder"] == model_tag)


@cache
def _weights() -> Any:
    return json.loads(WEIGHTS.read_bytes())
