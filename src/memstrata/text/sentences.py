"""Where a text's sentences are, and which of its lines are code or pasted output."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_FENCE = re.compile(r"[ \t>]*(`{3,}|~{3,})[^`]*$")
_LINE = re.compile(r"[^\r\n]+")
# A stop, any closing marks, and a space. Full-width stops need no space.
_STOP = re.compile(r"""(?<![.!?…])[.!?…؟।]+["'”’)\]*_]*[ \t]+|[。！？]+[」』”）]*""")
_NO_END = re.compile(
    r"(?:^[\W\d]*|\b(?:[A-Z]|e\.g|i\.e|vs|cf|approx|Mr|Mrs|Ms|Dr|Prof|St|z\.B|bzw))\.$"
)
_NO_END_REACH = 12
_SYMBOLS = re.compile(r"[{}\[\]<>=;|\\/_$#@:()\d]")
_MACHINE_LINE = re.compile(
    r"""\s*(?:\$\ |>>>\ |at\ \S+[ (].*\d|File\ "|Traceback\ \(|\[?\d{4}-\d\d-\d\d[T\ ]\d"""
    r"|@@\ |diff\ --|[{}\[\]()]+[;,]?\s*$)|.*[{};]\s*$",
    re.VERBOSE,
)
_MOSTLY_SYMBOLS = 0.3
_JUDGED_CHARS = 200


class Sentence(NamedTuple):
    """A span of a text: a sentence of prose, or one line of code or of a program's output."""

    start: int
    end: int
    is_code: bool


def sentences_in(text: str) -> Iterator[Sentence]:
    """In order, and with no white space at their ends. A line break always ends one."""
    fence = ""
    for line in _LINE.finditer(text):
        words = line[0].strip()
        if not words:
            continue
        start = line.end() - len(line[0].lstrip())
        mark = _FENCE.match(words)
        if fence or mark:
            if mark and (not fence or mark[1].startswith(fence)):
                fence = "" if fence else mark[1]
            yield Sentence(start, start + len(words), True)
        elif _is_machine_made(words):
            yield Sentence(start, start + len(words), True)
        else:
            yield from _prose(words, start)


def sentences(text: str) -> list[str]:
    """The sentences of prose."""
    return [text[start:end] for start, end, is_code in sentences_in(text) if not is_code]


def _is_machine_made(line: str) -> bool:
    sample = line[:_JUDGED_CHARS]
    if len(line) <= _JUDGED_CHARS and _MACHINE_LINE.match(sample):
        return True
    return len(sample) > _NO_END_REACH and (
        len(_SYMBOLS.findall(sample)) > _MOSTLY_SYMBOLS * len(sample)
    )


def _prose(line: str, offset: int) -> Iterator[Sentence]:
    start = counted = backticks = 0
    for stop in _STOP.finditer(line):
        end = stop.start() + len(stop[0].rstrip())
        backticks += line.count("`", counted, end)
        counted = end
        tail = line[max(start, end - _NO_END_REACH) : end]
        shortened = _NO_END.search(tail) and (end - start <= _NO_END_REACH or tail[-2].isalpha())
        if not shortened and backticks % 2 == 0:
            yield Sentence(offset + start, offset + end, False)
            start = stop.end()
    if start < len(line):
        yield Sentence(offset + start, offset + len(line), False)
