"""Secrets and private spans, taken out of text before it is stored or sent to a model.

Every stored string passes through here, so a pattern is compiled and run only when the text
holds a word that it needs. No pattern may scan the same stretch of text again and again.
"""

import re

MARKER = "[REDACTED]"

_KEY_LINE = r"-----{}[A-Z0-9 ]{{1,24}}PRIVATE KEY(?: BLOCK)?-----"
# A key that was cut off has no END line, so then the body is matched by its own shape.
_PRIVATE_KEY = (
    _KEY_LINE.format("BEGIN")
    + rf"(?:(?:[^-\[]++|-(?!----))*+{_KEY_LINE.format('END')}"
    + r"|(?:(?:\s|\\[rn])*+(?:[A-Za-z0-9+/=]{16,}+"
    + r"|(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]{1,100}+))++)"
)
_HAS_DIGIT = r"(?=[\w.~+/-]{0,64}?\d)"
_VARIABLE = r"(?-i:\$(?:env:)?(?:[A-Z_][A-Z0-9_]*+|[A-Za-z_]++\d?|\d))"

_TOKEN_SHAPES = {
    "msk_": r"msk_[\w.-]{1,48}_[0-9a-f]{48,}",  # memstrata's own API keys
    "sk-": rf"sk-{_HAS_DIGIT}(?=[\w-]{{0,64}}?[A-Za-z0-9]{{12}})[\w-]{{20,}}",
    "k_live_": r"[sr]k_live_\w{16,}",
    "k_test_": r"[sr]k_test_\w{16,}",
    "whsec_": r"whsec_\w{24,}",
    **{f"gh{letter}_": rf"gh{letter}_\w{{20,}}" for letter in "pousr"},
    "github_pat_": r"github_pat_\w{20,}",
    "glpat-": r"glpat-[\w-]{20,}",
    "xox": r"xox[abeprs]-[\w-]{10,}",
    "xapp-": r"xapp-\d-[\w-]{10,}",
    "AKIA": r"AKIA[A-Z0-9]{16}\b",
    "ASIA": r"ASIA[A-Z0-9]{16}\b",
    "AIza": r"AIza[\w-]{35,}",
    "ya29.": r"ya29\.[\w-]{20,}",
    "hf_": r"hf_[A-Za-z0-9]{30,}\b",
    "npm_": r"npm_[A-Za-z0-9]{36,}\b",
    "gsk_": r"gsk_[A-Za-z0-9]{40,}\b",
    "pypi-": r"pypi-AgE[\w-]{40,}",
    "SG.": r"SG\.[\w-]{20,}+\.[\w-]{20,}",
    "eyJ": r"eyJ[\w-]{8,}+\.eyJ[\w-]{8,}+\.[\w-]*",
    "AGE-SECRET-KEY-": r"AGE-SECRET-KEY-1\w{50,}",
}

# In each of these, group 1 is what stays in front of the secret.
_AFTER_A_CUE = {
    "://": (
        r"(://[^\s:/@\"'<>]{0,256}+:)"
        rf"(?!(?:{_VARIABLE}|\$?[{{(\[][^\s@]{{0,256}}[}})\]]|\*++)@)[^\s/\"'<>]{{1,256}}(?=@)"
    ),
    "hooks.slack.com": r"(hooks\.slack\.com/services/)[\w/]{20,}",
    "bearer": rf"(?i)(\bbearer[ \t]{{1,4}}){_HAS_DIGIT}[\w.~+/-]{{12,}}+=*",
    "authorization": (
        r"(?i)(authorization[\"']?[ \t]{0,4}[:=][ \t]{0,4}[\"']?(?:basic|bearer|token)[ \t]{1,4})"
        r"(?!(?-i:[A-Z_]+\b|[a-z_]{1,19}\b))[\w.~+/-]{8,}+=*"
    ),
}

_NAME_HINTS = ("token", "secret", "pass", "_pwd", "key", "credential")
_ASSIGNMENT = (
    r"(?i)(?P<flag>--(?:[a-z]{1,20}-){0,2})?"
    r"(?P<name>token|secret(?:_key_base)?|pass(?:word|wd|phrase)|_pass|_pwd|credentials?"
    r"|(?:api|access|private|secret|auth|account)[_ -]?key|(?-i:_KEY))"
    r"(?P<sign>(?:\\?[\"']|\*\*)?[ \t]{0,40}+(?::=|=>|=(?!=)|:(?!:)(?:\*\*(?= ))?)[ \t]{0,40}+"
    r"|[ ]is[ ]|(?(flag)[ ]|(?!)))"
    r"(?P<quote>\\?[\"'`])?"
)
# A password may start with any sign, so a stand-in has to be one from end to end.
_STAND_IN = (
    rf"\$[({{]|\{{[{{%]|<%|your[\W_]|{_VARIABLE}(?:[/$]|[.,;:)\]}}\\]*$)"
    r"|(?:<.*>|\{.*\}|\[.*\]|\(.*\)|%\w+%|%(?:\(\w+\))?s)\W*$"
    r"|[<{\[(][a-z_-]*,?$"  # the first word of one that has spaces
    r"|(?:x{3}|\.{3})[x\W]*$|\*{3}"
)
_NOT_A_SECRET = (
    rf"(?i){_STAND_IN}|(?:~|\.{{1,3}})/|/[a-z]+/|https?://"  # or a place
    r"|(?:none|null|nil|true|false|undefined|str|string|secretstr|bytes|\d{1,5})\W*$"
    r"|(?:on|off|yes|no|auto|enabled?|disabled?|required|optional|unset|missing)\W*$"
    r"|[a-z_]+(?:\.[a-z_]+\d?)+\W*$"  # an attribute
    r"|[a-z_][\w.]*[(\[](?:$|.*[)\]]|[a-z_.]+,?$)"  # a call or a look-up
)
_PLAIN_KEYS = (
    *("CACHE", "SORT", "PRIMARY", "FOREIGN", "PARTITION", "RANGE", "ROUTING", "IDEMPOTENCY"),
    *("OBJECT", "LOOKUP"),
)
"""Before `_KEY`, these name a key that opens nothing."""
_JUDGED_LENGTH = 200


def redact(text: str) -> str:
    """`text` without its `<private>` spans, and with a marker in place of each secret."""
    lowered = text.lower()
    if "<private>" in lowered:
        text, _ = _without_private(text)
    if "PRIVATE KEY" in text:
        text = re.sub(_PRIVATE_KEY, MARKER, text)
    for hint, pattern in _AFTER_A_CUE.items():
        if hint in lowered:
            text = re.sub(pattern, rf"\1{MARKER}", text, flags=re.ASCII)
    if any(hint in lowered for hint in _NAME_HINTS):
        text = _without_assigned(text)
    for hint, pattern in _TOKEN_SHAPES.items():
        if hint in text:
            text = re.sub(rf"(?<![\w-]){pattern}", MARKER, text, flags=re.ASCII)
    return text


def removals(text: str) -> list[str]:
    """What `redact` takes out of `text`, in sentences for its writer that quote none of it."""
    public, unclosed = _without_private(text)
    told = []
    if unclosed:
        told.append(
            "A <private> tag is never closed, so all that follows it was left out."
            " To mention the tag, put it in backticks."
        )
    elif public != text:
        told.append("The private part was left out.")
    if redact(public) != public:
        told.append(f"What looks like a secret was replaced with {MARKER}.")
    return told


def _without_private(text: str) -> tuple[str, bool]:
    """What is left, and whether a span is never closed, and so runs to the end.

    Spans nest. A tag in backticks is a mention.
    """
    kept, depth, start = [], 0, 0
    for tag in re.finditer(r"(?ai)(?<!`)<(/?)private>|<(/?)private>(?!`)", text):
        if not (tag[1] or tag[2]):
            if depth == 0:
                kept.append(text[start : tag.start()])
            depth += 1
        elif depth:
            depth -= 1
            start = tag.end()
    if depth == 0:
        kept.append(text[start:])
    # The space keeps the two sides of a span from joining into a new tag or token.
    left = " ".join(filter(None, (part.strip(" ") for part in kept))) if len(kept) > 1 else kept[0]
    return left, depth > 0


def _without_assigned(text: str) -> str:
    kept, done = [], 0
    for found in re.finditer(_ASSIGNMENT, text, flags=re.ASCII):
        start = found.end()
        if found.start() < done:
            continue
        value = _value_pattern(found)
        # Only its start is judged: one long value may hold a great many further names.
        head = value.match(text, start, start + _JUDGED_LENGTH)
        if head and _is_secret(head[0], found) and (whole := value.match(text, start)):
            kept += [text[done:start], MARKER]
            done = whole.end()
    return "".join([*kept, text[done:]])


def _value_pattern(found: re.Match[str]) -> re.Pattern[str]:
    if quote := found["quote"]:
        escaped = "" if len(quote) > 1 else r"|\\."
        return re.compile(rf"(?:[^{quote[-1]}\\\n]++{escaped})++")
    return re.compile(r"[^\s\"'`]+" if _is_variable(found) else r"[^\s\"'`,;&]+")


def _is_variable(found: re.Match[str]) -> bool:
    """Whether it is written as in a shell or an .env file, where a bare word is a literal."""
    return found["name"].isupper() and found["sign"] == "="


def _is_setting(value: str, found: re.Match[str]) -> bool:
    """Whether it is a literal after `NAME: ` or `NAME = `, where prose and code stand too."""
    if not found["name"].isupper() or found["sign"].strip("\\\"'* \t") not in (":", "="):
        return False
    if found["quote"]:
        return len(value) >= 4
    if re.fullmatch(r"[a-z]*(?:_[a-z]+)+\W*|[A-Z]*(?:_[A-Z]+)+\W*", value):
        return False  # The name of another variable.
    end = found.end() + len(value)
    ends_the_line = found.string[end : end + 1] in ("", "\r", "\n")
    return len(value) >= (4 if ends_the_line else 8)


def _is_secret(value: str, found: re.Match[str]) -> bool:
    if MARKER in value or value[0].isspace() or re.match(_NOT_A_SECRET, value):
        return False
    name = found["name"].lower()
    mixed = bool(re.search(r"\d", value) and re.search(r"[A-Za-z]", value)) and " " not in value
    if name == "_key":
        plain = found.string.endswith(_PLAIN_KEYS, 0, found.start("name"))
        # Azure calls an account's secret its primary key, so the value has to be words as well.
        words = plain and not re.search(r"[A-Za-z0-9]{20}", value)
        return mixed and len(value) >= 16 and not words
    if found["sign"].lower() in (" is ", " "):
        return mixed and len(value) >= (6 if name.startswith("pass") else 16)
    if _is_variable(found) or (found["quote"] and name.startswith("pass")):
        return len(value) >= 4
    if _is_setting(value, found):
        return True
    if found["quote"] or not value.rstrip(".)]}").isidentifier():
        mixed = mixed or (len(value) >= 16 and " " not in value)
    return mixed and len(value) >= 6
