"""Telling a template's unfilled blanks from real notes."""

import re

MARKER = re.compile(r"\s*+(?:[-*+]|\d{1,9}[.)])(?:[ \t]+|$)(?:\[([ xX])\](?:[ \t]+|$))?")
"""What starts a list item, with the state of its checkbox."""

_ASKS = r"(?:optional|none|empty|add|fill|your|insert|describe|enter|e\.g)\b"
_HINT = rf"\[{_ASKS}[^\]]*\]|<{_ASKS}[^>]*>|\({_ASKS}[^)]*\)"
_WORD = r"todo|tbd|(?:none|nothing) yet|\{\{[^}]*\}\}"
_BRACKETS = r"\[[^\]\d,]*\]|<(?!https?:)[^>@]*>|(?<=[_*])\([^)]*\)"
_PADDING = r"[\s*_`.…-]*+"
_LABEL = r"(?:[^:\n]{1,40}:)"
# A sentence may end in a colon too, so a label with nothing after it is short or in bold.
_BARE_LABEL = r"(?:\*\*[^:\n]{1,40}|[a-z]{1,20}(?: [a-z]{1,20})?):"

_BLANK = re.compile(
    rf"(?i)(?:{_BARE_LABEL}|{_LABEL}?[\s*_`]*+(?:{_HINT})|[\s*_`]*+(?:{_WORD}))?{_PADDING}"
)
_BLANK_IN_TEMPLATE = re.compile(
    rf"(?i){_LABEL}?[\s*_`]*+(?:{_HINT}|{_WORD}|{_BRACKETS})?{_PADDING}"
)
_ADVICE = re.compile(r"(?s)>?\s*([*_])[^*_].*\1")
_LONGEST = 2000


def is_blank(text: str) -> bool:
    """Whether it says nothing wherever it stands, like `**Name:**` or `[Add a person]`."""
    return _all_lines(_BLANK, text)


def suits_a_template(text: str) -> bool:
    """`Owner: [Ana]`, or advice in italics, is a blank only if the whole file is like it."""
    return bool(_ADVICE.fullmatch(text)) or _all_lines(_BLANK_IN_TEMPLATE, text)


def unmarked(line: str) -> str:
    marker = MARKER.match(line)
    return line[marker.end() if marker else 0 :]


def _all_lines(pattern: re.Pattern[str], text: str) -> bool:
    return len(text) <= _LONGEST and all(map(pattern.fullmatch, map(unmarked, text.split("\n"))))
