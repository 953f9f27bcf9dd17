"""Secrets that are known by the name before them, in a setting, in code or in a sentence.

The more surely the writing shows that a value is a literal, the less it has to look like a secret.
"""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from memstrata.text.secrets.values import (
    JUDGED_LENGTH,
    Span,
    is_mixed,
    is_random,
    is_stand_in,
    is_term,
)

FOREIGN_PASSWORDS = (
    *("lösenordet", "passordet", "adgangskoden", "salasanani", "şifrem", "şifresi", "heslem"),
    *("passwort", "kennwort", "wachtwoord", "lösenord", "passord", "adgangskode", "salasana"),
    *("mot de passe", "mdp", "contraseña", "contrasena", "senha", "parola", "hasło", "haslo"),
    *("heslo", "jelszó", "şifre", "lozinka", "kata sandi", "mật khẩu", "пароль", "парола"),
    *("κωδικός", "סיסמה", "كلمة المرور", "كلمة السر", "رمز عبور", "पासवर्ड", "รหัสผ่าน"),
    *("密码", "密碼", "口令", "パスワード", "비밀번호"),
)
_NAMES = {
    "password": (
        *FOREIGN_PASSWORDS,
        *("password", "passwd", "passphrase", "passcode", "pass", "pwd", "pw", "psk"),
        *("mnemonic", "bindpw", "rootpw"),
    ),
    "token": (
        *("secret", "token", "credentials", "credential"),
        *("токен", "密钥", "秘钥", "令牌", "トークン", "토큰"),
    ),
    "vague": ("key-data", "key", "auth", "creds", "session", "ключ"),
}
"""Words by their kind. Of two that start alike, the longer comes first."""
_KINDS = {word: kind for kind, words in _NAMES.items() for word in words}
_SHORT_NAMES = ("pass", "pw", "psk")
_SECRET_KEY = r"(?i)(?:api|access|private|secret|auth|account|master|signing|encryption|app)[_ -]?$"
_SUFFIX = r"(?P<suffix>\d{1,2}|(?:[_.-][a-z0-9]{1,12}|(?-i:[A-Z][a-z]{1,12})){1,2})??"

_QUOTE = r"""\\?["'`]"""
_SIGNS = {
    "element": r"""(?: [^<>\n]{0,80})?>(?:<!\[CDATA\[)?(?=[^<\n]{1,256}</|\S{1,256}\]\]>)""",
    "pair": (
        rf"(?:{_QUOTE})?,?\s{{1,40}}(?:{_QUOTE})?value(?:{_QUOTE})?[ ]?[:=][ ]?"
        r'|" \{[^{}]{0,200}?\bdefault {0,20}= ?|</key>\s{0,40}<string>'
    ),
    "below": r":(?: [|>]-?)?[ \r]{0,4}\n\s{0,40}+(?=\S++[ \r]*(?:\n|$))",
    "assigned": (
        rf"(?:{_QUOTE}\]?|\*\*|:? &?(?:str|string|String)(?= ?=))?[ \t\xa0]{{0,40}}+"
        r"(?::=|\?=|=>|=(?!=)|:-(?=[^\s}]{1,99}\})|[:：](?!:)(?:\*\*(?= ))?)[ \t\xa0]{0,40}+"
    ),
    "argument": rf"(?:{_QUOTE}, ?|\(| ?[!=]==? ?)(?={_QUOTE})",
    "said": (
        r"(?: (?:for|of|on|to|at|für|von|zum|de|del|du|da|do|di|para|pour|voor|от|для|к)"
        r"(?: [^\s:]{1,40}){1,4}?)?"
        r"(?: (?:is(?: now| still| set to)?|was|(?:(?:was|is|has been) )?(?:changed|reset|set) to"
        r"|to|ist|lautet|es|est|é|è|är|er|on|je|adalah|là|это|هي|[-–—→|=]):? |: |'s "
        r"| ?(?:是|为|為|改为|は)[:： ]?|[는은] )"
    ),
    "beside": r"[ \t\xa0]{1,8}|(?<![\x00-\x7f])",
}
_SIGN = "|".join(f"(?P<{name}>{pattern})" for name, pattern in _SIGNS.items())

_NO_SECRET_SUFFIX = (
    r"(?i).*(?:ur[il]|file|path|dir|name|id|type|len|length|size|count|limit|ttl|policy|field|env"
    r"|header|prefix|hash|algo|algorithm|method|version|endpoint|ref|arn|at|time|error|label|re)$"
)
_NO_SECRET_PREFIX = (
    r"(?i)(?:cache|sort|primary|foreign|partition|range|routing|idempotency|object|lookup|public|pub"
    r"|publishable|page|next|continuation|[be]os|pad|unk|mask|sep|cls)[_ -]?$"
)
_REFERENCE = (
    r"(?i)(?:self|this|os|env|process|config|conf|cfg|settings|args|opts|options|var|local|secrets"
    r"|req|request|data|user|form|params|props|ctx)\.[a-z_]|[!*][a-z_]+$"
    r"|\(?(?:[a-z_]+|\w+(?=\.)|(?-i:[a-z]+\d+[a-z_]{3,}))(?:\.\w+)*(?:\(\w*\)|\[\w+\])*[(\[<](?:$|[a-z_.*\"'$&{\[]|[\d:-]*[)\]])(?!.*[)\]]\w)"
)
_NAMES_A_SECRET = r"(?i)[a-z_.$>-]*(?:pass|pw|secret|token|key|cred|hash|auth)[a-z_.]*\d?\W*$"
_LOGIN = (
    r"(?i)[^({]*\b(?:user(?:name)?|login|логин|usuario|benutzer)[:= ] ?"
    r"(?!and |or )[^\s({]+ [^({]{0,4}"
)
_VALUE_FIRST = (
    r"(?i)(?<!\S)[\"'`]?([^\s\"'`]{6,64}+)[\"'`]? (?:is|as) (?:the|my|our|your|its)"
    r"(?: [\w-]{1,20}){0,2}? pass(?:word|phrase|code)(?=[.,;!]?(?:\n|$)|[.,;!] | (?:for|of|on|to) )"
)
_DESCRIBES = (
    r"(?i)(?:\w+(?:ed|ing|ble|al|ive|ory|ent|ant|ect|ous|ly|id|less|tion)|strong|secure|insecure"
    r"|unique|unknown|public|private|random|simple|complex|stronger|weaker|longer|shorter|enough"
    r"|secret|unsafe|stolen|written|chosen|forgotten|broken|obsolete|unclear|bcrypt|plaintext)$"
)


class _Named(NamedTuple):
    """A name that may be a secret's, and the value after it."""

    before: str
    """The line up to the name's last word."""
    name: str
    kind: str
    found: re.Match[str]
    """What stands between the name and the value."""
    value: str
    after: str

    @property
    def is_password(self) -> bool:
        return self.kind == "password"

    @property
    def is_upper(self) -> bool:
        return self.name.isupper()

    @property
    def is_compound(self) -> bool:
        """As `db_password` and `X-Api-Key`, which no sentence holds."""
        return self.is_upper or bool(re.search(r"\w[_-]$", self.before[-2:]))

    @property
    def ends_the_line(self) -> bool:
        return bool(re.match(r"\.?[ \t\r]*(?:\n|$)|\s+#", self.after))


def spans(text: str, lowered: str) -> Iterator[Span]:
    yield from _after_names(text, lowered)
    for found in re.finditer(_VALUE_FIRST, text) if " pass" in lowered else ():
        value = found[1]
        is_code = is_stand_in(value) or re.match(_REFERENCE, value) or "_" in value
        if is_mixed(value) and not (is_term(value) or is_code):
            yield found.span(1)


def _after_names(text: str, lowered: str) -> Iterator[Span]:
    done = 0
    for at, (name_end, kind) in sorted(_names_in(lowered).items()):
        if at < done or not (found := _between().match(text, name_end)):
            continue
        name, start = text[at:name_end], found.end()
        if found["beside"] is not None and _is_plain_word(kind, text[start : start + 40]):
            continue
        rest = _value_pattern(name, found)
        if not (head := rest.match(text, start, start + JUDGED_LENGTH)):
            continue
        before = text[max(0, at - 60) : at].rpartition("\n")[2]
        if name.lower() == "key" and re.search(_SECRET_KEY, before):
            kind = "token"
        value = _trimmed(head[0], found)
        after = text[start + len(value) : start + len(value) + 20]
        if value and _is_secret(_Named(before, name, kind, found, value, after)):
            done = start + len(_trimmed((rest.match(text, start) or head)[0], found))
            yield start, done


def _names_in(lowered: str) -> dict[int, tuple[int, str]]:
    """By its start, each name's end and kind. This is many times as fast as one pattern."""
    names: dict[int, tuple[int, str]] = {}
    for word in [word for word in _KINDS if word in lowered]:
        at = lowered.find(word)
        while at >= 0:
            names.setdefault(at, (at + len(word), _KINDS[word]))
            at = lowered.find(word, at + len(word))
    return names


def _is_plain_word(kind: str, following: str) -> bool:
    """A quick way out for `the token expires`, which is by far the commonest case."""
    word = following.partition(" ")[0].rstrip(".,?")
    return kind != "password" and word.isalpha() and len(word) < 16


@cache
def _between() -> re.Pattern[str]:
    return re.compile(rf"(?i){_SUFFIX}(?:{_SIGN})(?P<quote>{_QUOTE}|[“«„「])?")


def _value_pattern(name: str, found: re.Match[str]) -> re.Pattern[str]:
    if quote := found["quote"]:
        closing = quote[-1] if quote.isascii() else "“”»」"
        escaped = "" if len(quote) > 1 else r"|\\."
        return re.compile(rf"(?:[^{closing}\\\n]++{escaped})++")
    if found["element"] or (found["pair"] or "").endswith(">"):
        return re.compile(r"(?:(?!\]\]>)[^<\n])+")
    if found["assigned"] and name.lower() in ("passphrase", "mnemonic"):
        return re.compile(r"(?m)[a-z]{3,}(?: [a-z]{3,}){2,23}$|[^\s\"'`]+")
    # A sign ends the value only where the next `name=` or `name:` follows it.
    following = r"[;&,]\w[\w.-]{0,40}(?: \w{1,20})?=" if "=" in found[0] else r",\w{1,40}:"
    # Chinese, Japanese and Korean go on with no space. Their ranges are slow to compile.
    unspaced = "" if found.string.isascii() else r"\u3000-\u9fff\uac00-\ud7af\uff08-\uff1b"
    return re.compile(rf"(?:(?!{following})[^\s\"'`{unspaced}]|[\"'](?=\w))+")


def _trimmed(value: str, found: re.Match[str]) -> str:
    """Without the punctuation of the sentence or the code around it."""
    if found["quote"]:
        return value
    closers = "".join(close for opening, close in ("()", "[]", "{}") if opening not in value)
    return value.rstrip(f".,;:{closers}")


def _is_secret(named: _Named) -> bool:
    found, value = named.found, named.value
    suffix, quote = found["suffix"] or "", found["quote"]
    if named.kind == "vague" and (len(value) < 16 or not found["assigned"]):
        return False
    if quote and quote in named.before and re.match(r"[),;+>]+(?:\W|$)", value):
        return False  # It is the end of a string, as in input("Password: ").
    if value[0].isspace() or is_stand_in(value) or re.match(_NO_SECRET_SUFFIX, suffix):
        return False
    if named.name.lower() in _SHORT_NAMES and named.before[-1:].isalpha() and named.name.islower():
        return False  # As in `bypass`.
    if not named.is_password and re.search(_NO_SECRET_PREFIX, named.before):
        # Whatever it is called, a long unbroken run after `_KEY` is no name of a column.
        return named.is_upper and "PUB" not in named.before and is_random(value) and value.isalnum()
    if named.name == "PWD" and named.before.endswith(("OLD", " ")) and "/" in value:
        return False
    if not quote and re.match(_REFERENCE, value) and not is_random(value.split("(")[0]):
        return False
    written = found["assigned"] or found["pair"] or found["element"]
    if named.kind == "vague":
        drawn = is_random(value) or (named.is_upper and is_mixed(value) and len(value) >= 16)
        is_id = named.name.lower() == "session" and not named.before.endswith("_")
        return drawn and not is_id and (named.is_compound or len(value) >= 20)
    if not written:
        return _is_mentioned_secret(named)
    if suffix and not suffix.isdigit():
        return is_random(value) or (is_mixed(value) and not is_term(value) and len(value) >= 8)
    if value.isdigit():
        return len(value) >= (4 if named.is_password else 6) and _is_full_name(named)
    if is_random(value) or (is_mixed(value) and not is_term(value)):
        return True
    return len(value) >= 4 and _is_full_name(named) and _is_literal(named)


def _is_full_name(named: _Named) -> bool:
    """`pass`, `token` and `secret` are everyday words until something is joined to them."""
    if named.is_password and named.name.lower() not in ("pass", "pw", "pwd"):
        return True
    return named.is_compound or bool(re.search(r"(?i)(?:api ?|\w;)$", named.before))


def _is_literal(named: _Named) -> bool:
    """Whether a value that looks like a word, or like a name in code, is meant as it stands."""
    found, value = named.found, named.value
    sign = found["assigned"] or ""
    if found["quote"] or not sign:
        words = re.split(r"[_-]", value.lower())
        if words[1:] and words[-1] == named.name.lower():
            # The name of a variable or a header, as in REFRESH_TOKEN = "refresh_token".
            return not (value.isupper() or all(word in named.before.lower() for word in words[:-1]))
        # A label or a message has spaces too, and mostly repeats the name.
        wordy = re.search(r"(?i)passw|token|secret|key", value) and not named.is_upper
        return not (" " in value and (wordy or not named.is_password or value[0].isupper()))
    if sign == "=" and named.is_upper:
        return True
    if re.match(_NAMES_A_SECRET, value) and not (value.isalpha() and value.islower()):
        return False
    # In a sentence that gives a user's name, the password is what follows.
    is_login = named.is_password and bool(re.fullmatch(_LOGIN, named.before))
    in_a_list = named.after.startswith((",", ")")) and not is_login
    if in_a_list or value.lower() in (named.name.lower(), "value"):
        return False
    if re.search(r"\b(?:self|this)\.\w*$|\b(?:const|let|var) \w*$", named.before):
        return False
    if sign.strip() == "=" != sign and not re.fullmatch(r"[^\W_]{6,}", value):
        return False  # In code, this is a variable.
    if (re.match(_DESCRIBES, value) or len(value) < 6) and not named.is_compound:
        return False
    stands_alone = named.ends_the_line or sign == "=" or is_login
    return stands_alone or (named.is_compound and len(value) >= 8)


def _is_mentioned_secret(named: _Named) -> bool:
    """After a space, a verb or a bracket, where an ordinary word is far more likely."""
    found, value = named.found, named.value
    if not named.is_password:
        declared = named.is_upper and found["quote"] and found["argument"]
        return is_random(value) or (is_mixed(value) and bool(declared or _is_flag(named)))
    if _is_flag(named) and found["beside"] and not found["suffix"] and is_mixed(value):
        return True
    if not _is_full_name(named):
        is_told = named.name.lower() != "pass" and bool(found["said"])
        return is_told and is_mixed(value) and not is_term(value)
    if is_random(value) or (is_mixed(value) and not is_term(value) and not found["suffix"]):
        return True
    if found["suffix"] or len(value) < 4 or " " in value or re.match(_DESCRIBES, value):
        return False
    if found["argument"]:
        setter = found["argument"] == "(" and named.before.endswith(("set", "set_", "."))
        return setter or (named.is_upper and not value.isupper())
    if found["quote"] or (value.isdigit() and (found["said"] or _is_flag(named))):
        return found["quote"] != "`" or bool(found["said"] and "is" in found["said"])
    ends = named.ends_the_line or bool(re.match(r"[.!](?:\s|$)| -", named.after))
    told = (
        (found["said"] or "").endswith((" is ", " lautet ", ": "))
        or _is_flag(named)
        or named.before.startswith("ENV ")
    )
    return told and ends and len(value) >= 6 and value[0] != "-" and not value.isupper()


def _is_flag(named: _Named) -> bool:
    return bool(re.search(r"(?:^|\s)--?(?:[a-z]+-){0,2}$", named.before))
