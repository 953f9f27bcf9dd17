"""Secrets that are known by their own shape."""

import re
from collections.abc import Iterator

from memstrata.text.secrets.values import JUDGED_LENGTH, Span, is_hexadecimal, is_random

_KEY_LINE = r"-----{}[A-Z0-9 ]{{1,24}}PRIVATE KEY(?: BLOCK)?-----"
# A key that was cut off has no END line, so then the body is matched by its own shape.
_PRIVATE_KEY = (
    _KEY_LINE.format("BEGIN")
    + rf"(?:(?:[^-\[]++|-(?!----))*+{_KEY_LINE.format('END')}"
    + r"|(?:(?:\s|\\[rn])*+(?:[A-Za-z0-9+/=]{16,}+"
    + r"|(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]{1,100}+))++)"
)
_HAS_DIGIT = r"(?=[\w.~+/-]{0,64}?\d)"

_SURE_SHAPES = {
    "msk_": r"msk_[\w.-]{1,48}_[0-9a-f]{48,}",  # memstrata's own API keys
    "sk-": rf"sk-{_HAS_DIGIT}(?=[\w-]{{0,64}}?[A-Za-z0-9]{{12}})[\w-]{{20,}}",
    "k_live_": r"[sr]k_live_\w{16,}",
    "k_test_": r"[sr]k_test_\w{16,}",
    "whsec_": r"whsec_\w{24,}",
    **{f"gh{letter}_": rf"gh{letter}_\w{{20,}}" for letter in "pousr"},
    "github_pat_": r"github_pat_\w{20,}",
    "glpat-": r"glpat-[\w-]{20,}+(?:\.[\w-]+)*",
    "xox": r"xox[abceprs]-[\w-]{10,}",
    "xapp-": r"xapp-\d-[\w-]{10,}",
    "AKIA": r"AKIA[A-Z0-9]{16}\b",
    "ASIA": r"ASIA[A-Z0-9]{16}\b",
    "AIza": r"AIza[\w-]{35,}",
    "ya29.": r"ya29\.[\w.-]{19,}[\w-]",
    "hf_": r"hf_[A-Za-z0-9]{30,}\b",
    "npm_": r"npm_[A-Za-z0-9]{36,}\b",
    "gsk_": r"gsk_[A-Za-z0-9]{40,}\b",
    "pypi-": r"pypi-AgE[\w-]{40,}",
    "SG.": r"SG\.[\w-]{20,}+\.[\w-]{20,}",
    "eyJ": r"eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*",
    "AGE-SECRET-KEY-": r"AGE-SECRET-KEY-1\w{50,}",
    ":AA": r"(?:bot)?\d{6,12}:AA[\w-]{30,}",  # Telegram
    "Q~": r"[\w~.]{3}\dQ~[\w~.-]{30,}",  # Microsoft Entra
    "-us": r"[0-9a-f]{32}-us\d\d?\b",  # Mailchimp
    ".atlasv1.": r"\w{14}\.atlasv1\.[\w=-]{50,}",  # Terraform
    "A3-": r"A3-[A-Z0-9]{6}(?:-[A-Z0-9]{5,11}){4,5}",  # 1Password
    "LS0tLS1CRUdJTi": r"LS0tLS1CRUdJTi(?:BSU0Eg|BQUklW|BFQyBQ|BPUEVO)[\w+/=]{40,}",  # a private key
}

# Providers' prefixes that could start an ordinary name too, so what follows must be random.
_PREFIXES = """
    ABSK AKCp ATATT ATBB ATCTT cmVmd LTAI EAA GOCSPX- 1//0 dapi dckr_ doo_v1_ dop_v1_ dor_v1_ dp.pt.
    dp.st. dt0c01. figd_ fo1_ fm2_ FLWSECK glc_ glsa_ glcbt- gldt- glft- glimt- gloas- glptt- glrt-
    glsoat- GR1348941 HRKU- hvs. hvb. ico- lin_api_ lsv2_ NRAK- NRII- ntn_ nfp_ nvapi- ops_ey p8e-
    pcsk_ phx_ PMAK- pnu_ pplx- pscale_ pul- r8_ rdme_ re_ rnd_ rubygems_ sbp_ sgp_ shpat_ shpca_
    shppa_ shpss_ sl. sntrys_ sntryu_ sq0atp- sq0csp- sqa_ sqp_ squ_ SWMTKN- tfp_ tskey- tvly- xai-
    xkeysib- CLOJARS_ CFPAT-
"""
# Most other providers say in the prefix what it is.
_TELLING_PREFIX = (
    r"(?i:(?:[a-z0-9]{1,12}[_.-]){0,2}"
    r"(?:[a-z]?sk|[a-z]{0,3}pat|key|api|apikey|token|tok|secret|live|prod)[_.-])"
)
# An id may have a prefix too, but it is shorter, or it is hexadecimal.
_ANY_PREFIX = r"(?!pk_|sha|cs_)[a-z]{2,6}_(?![0-9a-f]+$)[A-Za-z0-9]{32,}$"
_ROOM_FOR_A_TOKEN = r"[!-~]{15}"
_LONG_RUN = r"[\w.+/~-]{20,}+=*"
_CUE = (
    r"(?i)(?<![a-z])(?:key|token|secret|credential|passw|apikey|pat\b"
    r"|密钥|ключ|токен)|[a-z](?-i:Key|Token|Secret)"
)
_LABEL_OF_NO_SECRET = (
    r"(?i)(?:(?<![a-z])(?:id|ids|uuid|commit|sha\d*|hash|digest|fingerprint|in|at|by|from|of|rsa"
    r"|ed25519|arn|address)|(?-i:Id|ID))\W{0,8}$"
    r"|publi[cs]|idempoten|(?:cache|primary|foreign)\W?key"
)
_CUE_REACH = 40


def spans(text: str) -> Iterator[Span]:
    if "PRIVATE KEY" in text:
        yield from (found.span() for found in re.finditer(_PRIVATE_KEY, text))
    if not re.search(_ROOM_FOR_A_TOKEN, text):
        return
    for hint, pattern in _SURE_SHAPES.items():
        if hint in text:
            yield from (found.span() for found in re.finditer(rf"(?a)(?<![\w-]){pattern}", text))
    for found in re.finditer(_LONG_RUN, text, re.ASCII):
        run, start = found[0].rstrip("."), found.start()
        if _has_a_random_part(run) and (_has_prefix(run) or _follows_a_cue(run, text, start)):
            yield start, start + len(run)


def _has_a_random_part(run: str) -> bool:
    """Unlike a path or a dotted name, in which no single part is long."""
    if not re.search(r"\d|[A-Z].*?[A-Z].*?[A-Z]", run[:JUDGED_LENGTH]):
        return False
    part = max(re.split(r"[./]", run[:JUDGED_LENGTH]), key=len)
    return len(part) >= 16 and is_random(part) and not re.search(r"\.[a-z]{2,4}$", run)


def _has_prefix(run: str) -> bool:
    if re.match(_TELLING_PREFIX, run) and not run.startswith("pk_"):
        return len(run) >= 28 and not re.match(r"[a-z]+\.[a-z]", run)
    known = run.startswith(tuple(_PREFIXES.split())) and not is_hexadecimal(run)
    return len(run) >= 24 and (known or bool(re.match(_ANY_PREFIX, run)))


def _follows_a_cue(run: str, text: str, start: int) -> bool:
    """A few words after `token` or the like. A path or an id may stand there too."""
    before = text[max(0, start - _CUE_REACH) : start].rstrip().rpartition("\n")[2]
    if re.match(r"/|\.|[a-z.-]+/|sha\d|0x[0-9a-fA-F]{40}$", run) or before.endswith("@"):
        return False
    return bool(re.search(_CUE, before)) and not re.search(_LABEL_OF_NO_SECRET, before)
