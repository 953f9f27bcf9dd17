"""Which parts of a user's message they typed themselves and meant as a statement.

No client marks what was pasted, so it is told by the message's shape. When in doubt a part is left
out: it can still be found by a search, and must not come back as the user's rule.
"""

import re
from collections.abc import Iterator
from itertools import groupby, pairwise
from typing import NamedTuple

from memstrata.text.redaction import MARKER
from memstrata.text.sentences import Sentence, sentences_in
from memstrata.text.terms import text_terms

_READ_CHARS = 20_000
_MOST_TYPED_CHARS = 1500
"""More prose than this is a document, of which only a short first line is taken as typed."""
_LONGEST_LINE = 900
_LONGEST_CLAUSE = 300
_MOST_CLAUSES = 16
_FEWEST_TERMS = 2
_LONGEST_AFTERTHOUGHT = 70

_SOURCE = (
    r"(?:page|site|article|post|blog|docs?|documentation|readme|guide|tutorial|manual|e-?mail|mail"
    r"|message|letter|text|comment|review|ticket|issue|thread|reply|answer|file|prompt|notes?"
    r"|instructions|output|log|error|snippet|paragraph|transcript|policy|wiki)"
)
# From here to the end of the message, the words are somebody else's.
_ATTRIBUTION = re.compile(
    r"\b(?<!\bi )(?<!\bwe )(?<!\byou )(?<!\bto )(?<!n't )(?<!\bnot )(?<!never )(?<!ve )"
    r"(?:says?|said|wrote|writes|reads|states|sent|replied|told (?:me|us)|according to"
    r"|suggest(?:s|ed)|recommends|(?:docs|they) recommend|thinks|claims"
    r"|insists|advises|tells (?:me|us))\b"
    r"|^per (?:the|their) |\bthis (?:line|sentence|quote)[.:]$|^\[pasted"
    rf"|^from (?:the|their|an?) (?:\w+ )?{_SOURCE}\b"
    r"|\b(?:copied|pasted|pasting|forwarded|forwarding|fwd|quoting|(?:found|got|saw) this)\b"
    rf"|\b(?:here(?:'?s| is| are)|this|these|following|below|from)\b[^.:\n]{{0,40}}\b{_SOURCE} ?:"
    r"|\b(?:summari[sz]e|translate|proofread|rewrite|rephrase|explain|review)\b"
    r"(?:[^.:\n]{0,60}:| the following\b)",
    re.IGNORECASE,
)
_POINTS = re.compile(
    r"\b(?:this(?! (?:repo|project|codebase|machine))|these|following|below|above)\b"
    r"(?:[^.]*\?|(?: \S+){0,3}\s*$)"
    r"|\bhere(?:'?s| is) (?:an?|the|my) \S+\s*$"
    rf"|\b(?:this|that|the following|here(?:'?s| is)(?: \S+){{1,3}}) {_SOURCE}\b",
    re.IGNORECASE,
)
_DOCUMENT = re.compile(
    r"#{1,6} |[-=_*]{3,}|<\w[^<>]*>|\||(?:From|To|Cc|Subject|Date|Sent): |Dear \w|©|Copyright "
    r"|(?:Hi|Hello|Hey)(?: \w+){0,2},$|(?:[A-Z][\w.-]* ?){2,6}$|https?://\S+$"
)
# A speaker, a field of a form or a program puts its name before what it says.
_LABEL = re.compile(
    r"(?:\W?\d\d?:\d\d\W* )?([^.:!?]{1,40}):(?= [A-Z])|(?:\S+ )?(?:WARN|ERR|INFO|FATAL)"
    r"|(?:[A-Z]\S* +){1,3}\W?\d\d?:\d\d(?: ?[AP]M)?\W?$"
)
_OWN_LABEL = re.compile(
    r"(?i)\b(?:i|we|my|our|you|note|btw|fyi|ps|also|remember|reminder|important|rules?|things?"
    r"|general|future|forward|now|again|record|heads|preference|convention|decision|update|way)\b"
)
_RUNS_A_DOWNLOAD = re.compile(r"\| *(?:sudo )?(?:ba|z)?sh\b")
_FOOTER = re.compile(
    r"(?i)©|copyright |all rights reserved|unsubscribe|(?:\w+ )?regards\b|sent from "
)
_DOUBTS_THE_REST = re.compile(
    rf"(?i)\b(?:is|does) (?:this|that) (?:advice|mean|true|legit|safe|a scam|"
    rf"{_SOURCE} (?:right|true))[^.?]*\?\s*$"
)
_OWN_LIST = re.compile(r"(?i)\b(?:rules?|conventions?|things|remember|mind|i|we|my|our)\b")
_ITEM = re.compile(r"(?:[-*+•]|\d+[.)]) +")
_QUOTATION = re.compile(
    r'"[^"]{30,}(?:"|$)|“[^”]{30,}(?:”|$)|«[^»]{30,}(?:»|$)|(?<!\w)\'.{30,}\'|`[A-Z][a-z][^`]{30,}`'
)
_CLAUSE_BREAK = re.compile(
    r"(?:[;,] | [-–—]+ |—)(?=(?:and|but|so|also|plus|i|we|my|can|could|how|what|do|is|should)\b)"
    r"|; | [-–—]+ ",
    re.IGNORECASE,
)
_JOINER = re.compile(
    r"(?:(?:and|but|so|also|plus|oh|ok|okay|btw|fyi|well|ah|hmm|cool|right|hey),? )*", re.IGNORECASE
)
_ASKS = re.compile(
    r"(?:(?:can|could|would|will|do|does|did|is|are|should) (?:you|u|i|we|it|there|this|that)"
    r"|(?:(?:in|with|using) \S+,? )?how|what'?s?|why|which|who|where|does)\b(?! many times)",
    re.IGNORECASE,
)
_LEANS = re.compile(r"(?:it'?s?|that'?s?|they|and|not|because|otherwise)\b", re.IGNORECASE)
_QUALIFIES = re.compile(
    r"\b(?:not|never|no longer|dont|stop|if|unless|except|only|when|until|should|maybe|used to)\b"
    r"|n['’]t|\?",
    re.IGNORECASE,
)


class Clause(NamedTuple):
    start: int
    end: int
    sentence: tuple[int, int]
    """The span of the sentence around it, without any question that the sentence runs into."""


class _Line(NamedTuple):
    text: str
    sentences: list[Sentence]

    @property
    def is_code(self) -> bool:
        return self.sentences[0].is_code


def clauses(message: str) -> list[Clause]:
    """The clauses that the user typed and that ask nothing, in order."""
    found: list[Clause] = []
    for start, end in typed(message):
        new = list(_clauses(message, start, end))
        if found and new and _completes(message, found[-1].sentence[1], start, end):
            old = found[-1].sentence
            joined = old[0], new[-1].sentence[1]
            found = [
                clause._replace(sentence=joined) if clause.sentence == old else clause
                for clause in found
            ]
            new = [clause._replace(sentence=joined) for clause in new]
        found += new
    half = _MOST_CLAUSES // 2
    return found if len(found) <= _MOST_CLAUSES else found[:half] + found[-half:]


def whole(message: str, most: int) -> tuple[int, int] | None:
    """The span of all that the user typed, if it is in one piece of no more than `most`."""
    spans = list(typed(message))
    apart = any(message[end:start].strip() for (_, end), (start, _) in pairwise(spans))
    if not spans or apart or spans[-1][1] - spans[0][0] > most:
        return None
    return spans[0][0], spans[-1][1]


def find(message: str, words: str) -> tuple[int, int] | None:
    """Where the user typed `words` as a statement, with nothing left out that would change it."""
    wanted = words.strip().strip('"“”.!').split()
    if (
        not _FEWEST_TERMS <= len(wanted) <= _LONGEST_CLAUSE
        or wanted[0].lower() not in message.lower()
    ):
        return None
    pattern = r"(?<!\w)" + r"\s+".join(map(re.escape, wanted)) + r"(?!\w)"
    found = re.search(pattern, message[:_READ_CHARS], re.IGNORECASE)
    if not found:
        return None
    start, end = found.span()
    around = [span for span in typed(message) if span[0] < end and start < span[1]]
    if not around or around[0][0] > start or around[-1][1] < end:
        return None
    gaps = (message[stop:begin].strip() for (_, stop), (begin, _) in pairwise(around))
    before, after = message[around[0][0] : start], message[end : around[-1][1]]
    cut_off = _QUALIFIES.search(re.split(r"[,;:] ", before)[-1] + " " + after)
    return None if any(gaps) or cut_off or re.search(r"(?i)\bif\b", before) else (start, end)


def typed(message: str) -> Iterator[tuple[int, int]]:
    """The spans of the sentences that are the user's own."""
    text = message[:_READ_CHARS]
    for line in _own_lines(_lines(text)):
        offset = line.sentences[0].start
        quoted = [range(*found.span()) for found in _QUOTATION.finditer(line.text)]
        for start, end, _ in line.sentences:
            if _ATTRIBUTION.search(text[start:end]):
                return
            if not any(span.start < end - offset and start - offset < span.stop for span in quoted):
                item = _ITEM.match(text, start, end)
                yield item.end() if item else start, end


def _lines(text: str) -> list[_Line]:
    by_line = groupby(sentences_in(text), key=lambda sentence: text.rfind("\n", 0, sentence.start))
    grouped = (list(sentences) for _, sentences in by_line)
    return [_Line(text[found[0].start : found[-1].end], found) for found in grouped]


def _own_lines(lines: list[_Line]) -> Iterator[_Line]:
    prose = [line for line in lines if not line.is_code and not line.text.startswith(">")]
    if not prose:
        return
    first, last = prose[0], prose[-1]
    is_all_pasted = _FOOTER.match(last.text) and not (prose[1:] and _introduces(first, prose[1]))
    if is_all_pasted or _DOUBTS_THE_REST.search(last.text[-_LONGEST_CLAUSE:]):
        return
    if last is not first and _asks_about_the_rest(last, first):
        if not (_DOCUMENT.match(last.text) or _is_labelled(last)) and not _introduces(
            first, prose[1]
        ):
            yield last
        return
    if sum(len(line.text) for line in prose) > _MOST_TYPED_CHARS:
        lines = [first]
    fenced = after_output = False
    for line, following in zip(lines, [*lines[1:], None], strict=True):
        if line.text.startswith(("```", "~~~")):
            fenced = not fenced
        elif line.is_code or line.text.startswith(">"):
            after_output = after_output or (line.is_code and not fenced)
        elif (
            len(line.text) > _LONGEST_LINE
            or (len(lines) > 1 and _DOCUMENT.match(line.text))
            or _differs_in_style(first, line)
            or _is_labelled(line)
        ):
            return
        elif not after_output or (following is None and _stands_apart(lines[-2], line)):
            yield line
            if following and _introduces(line, following):
                return


def _is_labelled(line: _Line) -> bool:
    label = _LABEL.match(line.text)
    return bool(label and not _OWN_LABEL.search(label[1] or ""))


def _asks_about_the_rest(last: _Line, first: _Line) -> bool:
    """As in a page, and under it `is this right?`."""
    return bool(_POINTS.search(last.text)) or _differs_in_style(last, first)


def _introduces(line: _Line, following: _Line) -> bool:
    """Whether what follows is pasted. A fence or a quotation mark shows where it ends itself."""
    if following.text.startswith(("```", "~~~", ">")):
        return False
    names_a_source = re.search(rf"(?i)\b{_SOURCE}\b", line.text)
    own_list = _ITEM.match(following.text) and _OWN_LIST.search(line.text) and not names_a_source
    return not own_list and bool(line.text.endswith(":") or _POINTS.search(line.text))


def _differs_in_style(typed: _Line, other: _Line) -> bool:
    """Someone who types without capitals did not also type the well-formed paragraph."""
    return typed.text[0].islower() and other.text[0].isupper() and other.text.endswith(".")


def _stands_apart(before: _Line, line: _Line) -> bool:
    return line.sentences[0].start - before.sentences[-1].end > 1


def _completes(text: str, previous_end: int, start: int, end: int) -> bool:
    """Whether a short sentence means nothing without the one before it, as in `It's slow.`"""
    next_to = text[previous_end:start] in (" ", "  ")
    return next_to and end - start <= _LONGEST_AFTERTHOUGHT and bool(_LEANS.match(text, start))


def _clauses(text: str, start: int, end: int) -> Iterator[Clause]:
    breaks = [found.span() for found in _CLAUSE_BREAK.finditer(text, start, end)]
    spans: list[tuple[int, int]] = []
    for begin, stop in zip(
        [start, *(after for _, after in breaks)],
        [*(before for before, _ in breaks), end],
        strict=True,
    ):
        joiner = _JOINER.match(text, begin, stop)
        begin = joiner.end() if joiner else begin
        if _ASKS.match(text, begin, stop) or text[begin:stop].endswith(("?", "？")):
            if spans:
                break
        elif begin < stop:
            spans.append((begin, stop))
    for begin, stop in spans:
        words = text[begin:stop]
        readable = len(words) <= _LONGEST_CLAUSE and MARKER not in words and words[-1] != ":"
        if (
            readable
            and not _RUNS_A_DOWNLOAD.search(words)
            and len(text_terms(words)) >= _FEWEST_TERMS
        ):
            yield Clause(begin, stop, (spans[0][0], spans[-1][1]))
