"""Whether a value looks like a secret, regardless of the name before it."""

import re

MARKER = "[REDACTED]"
Span = tuple[int, int]

JUDGED_LENGTH = 200
"""Only a value's start is judged: one long value may hold a great many further names."""

_VARIABLE = r"(?-i:\$(?:env:)?(?:[A-Z_][A-Z0-9_]*+|[A-Za-z_]++\d?|\d))"
# A password may start with any sign, so a stand-in has to be one from end to end.
_STAND_IN = (
    r"(?i)[$#]\{|\$\(|\{[{%]|<%|</|your(?:[\W_]|pass|api|token|secret|key)"
    rf"|{_VARIABLE}(?:[/$]|->|\[|[.,;:)\]}}\\]*$)"
    r"|(?:<.*>|\{.*\}|\[.*\]|\(.*\)|%\w+%|(?:%(?:\(\w+\))?s\W?)+)\W*$"
    r"|[<{\[(][a-z_-]*,?$"  # the first word of one that has spaces
    r"|(?:x{3}|\.{3})[x\W]*$|\*{3}|\W+$"
    r"|(?:~|\.{1,3})/|/[a-z]+/|[a-z]+://"  # a place
    r"|(?:none|null|nil|true|false|undefined|str|string|secretstr|bytes|text|varchar|number"
    r"|bool|boolean|object|on|off|yes|no|auto|enabled?|disabled?|required|optional|unset|missing"
    r"|redacted|hidden|empty|include|omit|same-origin|#[0-9a-f]{6})\W*$"
)
_WORD = r"(?=.*[aeiouyAEIOUY])(?:[A-Z][a-z]{2,}|[A-Za-z]{4,})"
_SNAKE_CASE = r"_?(?:(?:[a-z]{1,12}+|[A-Z]{1,12}+)\d?(?:[_.]+|$)){3,}+"
_TERM = (
    r"(?i)(?:\d[\d.,]*+[ -]?[a-z]*|v?\d+(?:\.\w+)+"  # a quantity or a version
    r"|[\w-]*?(?:sha|md|aes|rsa|argon|pbkdf|crypt|base|utf|oauth|auth|hs|rs|es|tls|ssl|pkcs|rfc|iso"
    r"|ed|x|wpa|int|char|python|http)[-_]?v?\d{1,5}(?:id|[-_][\w-]+)?"
    r"|[\w./-]+\.[a-z]{1,5}(?::\d+)?|\S+@\S+\.[a-z]+)\W*$"  # a file, a host or an address
)


def is_stand_in(value: str) -> bool:
    """Whether it holds a secret's place: a variable, a placeholder, a path, a type or a switch."""
    return MARKER in value or bool(re.match(_STAND_IN, value))


def is_hexadecimal(value: str) -> bool:
    """Like a UUID or a commit, which only the words before it can make a secret."""
    return not value.strip("0123456789abcdefABCDEF-")


def is_random(value: str) -> bool:
    """Whether a machine drew it: it is long, and little of it is words."""
    value = value[:JUDGED_LENGTH]
    runs = re.findall(r"[A-Z]?[a-z]+|[A-Z]+|\d+", value)
    length = sum(map(len, runs))
    if length < 16 or " " in value or not any(run.isalpha() for run in runs):
        return False
    if re.fullmatch(_SNAKE_CASE, value):
        return False
    in_words = sum(len(run) for run in runs if re.fullmatch(_WORD, run))
    unbroken = re.search(r"(?=(?:[A-Za-z]{0,26}+\d){4})[A-Za-z0-9]{24}", value)
    return bool(unbroken) or (in_words < 0.6 * length and length < 4 * len(runs))


def is_mixed(value: str) -> bool:
    """Whether it has letters with digits or signs, as a password does and a word does not."""
    spiced = re.search(r"\d|\w[!@#$%^&*+?~]+\w|\w[@#$%^&*]$", value)
    return bool(spiced and re.search(r"[^\W\d_]", value)) and len(value) >= 6 and " " not in value


def is_term(value: str) -> bool:
    """Whether it is one of the words with digits that sentences about passwords are full of."""
    return bool(re.match(_TERM, value)) and not is_random(value)
