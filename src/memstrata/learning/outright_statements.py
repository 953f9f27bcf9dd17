"""Finding the decisions, preferences and lessons that English text states outright.

A sentence counts only if it carries a plain cue, so much is missed and little is made up.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from memstrata.domain.lint import fault_of
from memstrata.learning.significance import detect_significance
from memstrata.text.redaction import MARKER
from memstrata.text.sentences import sentences, sentences_in

_LONGEST_SENTENCE = 400

_START = r"(?:^|[:;] )(?:(?:please|also|and|but|so) )?"
_ADVERB = r"(?:(?:just|finally|also|all|really|much|strongly|generally|usually|definitely|now) )?"
_WE = rf"\b(?:i|we|the team)(?:'ve| have| has)? {_ADVERB}"
_NOT_A_COMMAND = r"(?!(?:mind|seen|heard|been|had|thought|knew|an?|the|happy|glad|\w{3,}ed)\b)"
_CUES = {
    "lesson": [
        rf"{_WE}(?:learned|learnt|reali[sz]ed|discovered|found out) (?:the hard way )?that ",
        rf"{_WE}(?:learned|learnt) (?:the hard way )?(?:(?:not|never) to|to (?:always|never)) ",
        rf"{_START}(?:it )?turn(?:s|ed) out,? ",
        rf"{_START}next time,? ",
        r"\b(?:the )?root cause (?:was|is) ",
        r"\bthe (?:lesson|trick|fix) (?:here )?(?:was|is) (?:to|that) ",
    ],
    "decision": [
        rf"{_WE}(?:decided|chose|chosen|opted|settled on|went with|standardi[sz]ed on) ",
        rf"\b(?:we|the team)(?:'ve| have| has)? {_ADVERB}(?:agreed|switched) (?:to|on|that|from) ",
        rf"{_START}(?:decided|agreed|settled) (?:to|on|that|against) ",
        r"\bwe(?:'re| are) (?:going with|going to use|sticking with|switching to|moving to) ",
        r"\b(?:we'll|we will|let's) (?:go with|stick with|switch to|standardi[sz]e on|use) ",
        r"\b(?:the|our) (?:final )?decision (?:is|was) (?:to|that) ",
        rf"{_START}we (?:only |always |never |don't |do not |no longer )?use ",
    ],
    "preference": [
        rf"\b(?:i|we)(?:'d| would)? {_ADVERB}(?:always )?(?:prefer|rather) ",
        rf"\bi {_ADVERB}(?:dislike|hate|don't like|do not like|(?:always|never) (?:use|want)) ",
        r"\b(?:my|our) preference is ",
        rf"{_START}(?:always|never|prefer) {_NOT_A_COMMAND}",
        rf"{_START}(?:don't|do not) (?:ever|use) |{_START}stop using ",
        rf"{_START}use (?=.+(?:, not| instead of| rather than) )",
        r"\b(?:from now on|going forward)\b",
    ],
}
_LABELS = {
    "lesson": r"(?:lesson(?: learn(?:ed|t))?|takeaway|gotcha|note to self|til):|til that",
    "decision": r"(?:decision|decided):",
    "preference": r"preference:",
}
_CUE = {kind: re.compile("|".join(cues)) for kind, cues in _CUES.items()}
_LABEL = {kind: re.compile(rf"(?i)(?:{label}) ") for kind, label in _LABELS.items()}
_DOUBT = re.compile(
    r"\b(?:if|whether|unless|maybe|perhaps|might|suppose|imagine|wish|once|until|not sure"
    r"|don't think|for example|says?|said)\b|[\"“]"
)
_PASSING = re.compile(r"\b(?:for now|this time|just this once|for the moment)\b")
_LEAD_IN = re.compile(
    r"(?i)(?:[-*+•] |\d+[.)] )?(?:(?:ok(?:ay)?|no|yes|yeah|well|actually|btw|fyi|thanks), )*"
)
# A line that starts in lower case after an unfinished one is the rest of it, wrapped.
_WRAP = re.compile(r"(?<=[^\s.!?:])\n[ \t]{0,8}(?=[a-z])")
_QUOTED_LINE = re.compile(r"(?m)^[ \t]*(?:>|//|#).*")


class Statement(NamedTuple):
    kind: str
    text: str


def stated(text: str) -> Iterator[Statement]:
    """The statements in `text`, in its own words. Questions, code and quotations hold none."""
    for sentence in _sentences(text):
        if statement := _statement(sentence):
            yield statement


def _sentences(text: str) -> Iterator[str]:
    pieces, done = [], 0
    for start, end, is_code in sentences_in(text):
        if is_code:
            pieces.append(text[done:start])
            done = end
    prose = _QUOTED_LINE.sub("", "\n".join([*pieces, text[done:]]))
    plain = re.sub(r"\*\*(\w[^*]{0,200})\*\*", r"\1", _WRAP.sub(" ", prose))
    return (" ".join(sentence.split()) for sentence in sentences(plain))


def _statement(sentence: str) -> Statement | None:
    if len(sentence) > _LONGEST_SENTENCE or sentence.endswith(("?", ":")) or MARKER in sentence:
        return None
    sentence = _LEAD_IN.sub("", sentence, count=1)
    for kind, label in _LABEL.items():
        if found := label.match(sentence):
            rest = sentence[found.end() :]
            return Statement(kind, rest) if _says_something(rest) else None
    words = sentence.lower().replace("’", "'")
    for kind, cue in _CUE.items():
        if found := cue.search(words):
            before, after = words[: found.start()], words[found.end() :]
            firm = not _DOUBT.search(before) and not _PASSING.search(words)
            about = after if _says_something(after) or after.strip(".!") else before
            return Statement(kind, sentence) if firm and _says_something(about) else None
    return None


def _says_something(text: str) -> bool:
    """`I prefer that one` means nothing away from its conversation."""
    rest = re.sub(
        r"(?i)\b(?:one|first|last|other|former|latter|option(?: \w\b)?|way|approach)\b", "", text
    )
    return bool(detect_significance(rest)) and fault_of(text) is None
