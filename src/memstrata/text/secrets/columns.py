"""Secrets that are known by the heading of their column, in CSV, TSV or a Markdown table."""

import re
from collections.abc import Generator, Iterator

from memstrata.text.secrets.names import FOREIGN_PASSWORDS
from memstrata.text.secrets.values import (
    JUDGED_LENGTH,
    Span,
    is_mixed,
    is_random,
    is_stand_in,
    is_term,
)

_PASSWORDS = ("password", "passwd", "passphrase", "passcode", "pwd", *FOREIGN_PASSWORDS)
_TOKENS = ("secret", "token", "key")
_NO_SECRET = r".*(?<!api)(?<!access)(?<!secret)(?<!private)key|(?:has|is|needs?|reset)password"
_LONGEST_HEADER = 2000


def spans(text: str, lowered: str) -> Iterator[Span]:
    if "\n" not in text:
        return
    done = 0
    for start, end in sorted(_lines_with_a_name(lowered)):
        for sign in "\t,;|" if start >= done and end - start <= _LONGEST_HEADER else "":
            if columns := _secret_columns(lowered[start:end], sign):
                done = yield from _values(text, end + 1, sign, columns)
                break


def _lines_with_a_name(lowered: str) -> set[Span]:
    lines = set()
    for word in (*_PASSWORDS, *_TOKENS):
        end = 0
        while (at := lowered.find(word, end)) >= 0 and (end := lowered.find("\n", at)) >= 0:
            lines.add((lowered.rfind("\n", 0, at) + 1, end))
    return lines


def _secret_columns(header: str, sign: str) -> dict[int, bool]:
    """For each, whether even a plain word in it is a secret."""
    names = [name.strip('\ufeff\r "') for name in header.split(sign)]
    is_prose = f"{sign} " in header and not header.lstrip().startswith("|")
    # Code has one name and a comma on each line of a list.
    if is_prose or sum(map(bool, names)) < 2:
        return {}
    if not all(re.fullmatch(r"[\w ./()#-]{0,60}", name) for name in names):
        return {}
    return {
        # A Markdown table is more often about passwords than a list of them.
        number: name.endswith(_PASSWORDS) and sign != "|"
        for number, name in enumerate(names)
        if name.endswith((*_PASSWORDS, *_TOKENS))
        and not re.fullmatch(_NO_SECRET, re.sub(r"[ _-]", "", name))
    }


def _values(text: str, at: int, sign: str, columns: dict[int, bool]) -> Generator[Span, None, int]:
    """Returns where the table ends: at a line that has only one cell."""
    cell = re.compile(
        rf'(?:"((?:[^"]|""){{0,4096}}+)"| *+([^{sign}\r\n]*+))(?:([{sign}])|\r?\n|\Z)'
    )
    number = 0
    while (found := cell.match(text, at)) and (number or found[3]):
        group = 2 if found[1] is None else 1
        value = found[group].rstrip()
        if value and number in columns and _is_secret(value[:JUDGED_LENGTH], columns[number]):
            yield found.start(group), found.start(group) + len(value)
        at, number = found.end(), number + 1 if found[3] else 0
    return at


def _is_secret(value: str, is_sure: bool) -> bool:
    looks_so = is_random(value) or (is_mixed(value) and not is_term(value))
    return (is_sure or looks_so) and not is_stand_in(value)
