"""Secrets and private spans, taken out of text before it is stored or sent to a model.

Every stored string passes through here, so a pattern is compiled and run only when the text
holds a word that it needs. No pattern may scan the same stretch of text again and again.
"""

import re
from bisect import bisect
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from typing import NamedTuple

from memstrata.text.secrets import columns, names, places, shapes
from memstrata.text.secrets.values import MARKER as MARKER
from memstrata.text.secrets.values import Span, is_hexadecimal

SECRET_NOTICE = f"What looks like a secret was replaced with {MARKER}."
PRIVATE_NOTICE = "The private part was left out."
UNCLOSED_NOTICE = (
    "A <private> tag is never closed, so all that follows it was left out."
    " To mention the tag, put it in backticks."
)

_SHORTEST_TOKEN = 20
PRIVATE_TAG = r"""<(/?)private(?: [\w-]{1,40}=(?:"[^"\n]{0,200}"|'[^'\n]{0,200}')){0,9} ?>"""
_TAG = rf"(?ai)(?<!`){PRIVATE_TAG}|{PRIVATE_TAG}(?!`)"
_CODE = r"```(?:[^`]++|`(?!``))*+```|`[^`\n]++`"
_MENTION = (
    r"(?a)(?<=[\w<(])<Private>"  # a type's parameter
    r"|(?i:<private [\w-]+=)"  # an element of someone's XML
    r"|(?i:<private>(?:[,.;:)\]>\"']|/|\s(?:tag|element|block|marker|span|section)s?\b))"
    r"|(?:(?<=\ba )|(?<=\bthe )|(?<=\bThe ))<private> [a-z]"
)


_heard: ContextVar[dict[str, None] | None] = ContextVar("removals", default=None)


class _Redacted(NamedTuple):
    text: str
    notices: tuple[str, ...] = ()


def redact(text: str) -> str:
    """`text` without its `<private>` spans, and with a marker in place of each secret."""
    text, notices = _redacted(text)
    if notices and (heard := _heard.get()) is not None:
        heard.update(dict.fromkeys(notices))
    return text


def without_secrets(text: str) -> str:
    """For a request to a model, which may quote what was stored before a rule knew its secret."""
    return MARKER.join(_outside(text, _secrets(text, _lowered(text))))


def removals(text: str) -> tuple[str, ...]:
    """What `redact` takes out of `text`, in sentences for its writer that quote none of it."""
    return _redacted(text).notices


@contextmanager
def telling(tell: Callable[[str], object] | None = None) -> Iterator[Iterable[str]]:
    """Collect the `removals` of all that the block redacts, and if it succeeds, `tell` each once.

    Every interface wraps its calls in this, so no field or route can lose words in silence.
    """
    heard: dict[str, None] = {}
    token = _heard.set(heard)
    try:
        yield heard
    finally:
        _heard.reset(token)
    if tell:
        for notice in heard:
            tell(notice)


def telling_unless_heard(tell: Callable[[str], object]) -> AbstractContextManager[object]:
    """`telling`, unless an interface around the block already collects the removals."""
    return telling(tell) if _heard.get() is None else nullcontext()


def _redacted(text: str) -> _Redacted:
    notices: dict[str, None] = {}
    # Taking one thing out may bring another to light. Text is redacted on several of its ways, so
    # a second call must find nothing.
    for _ in range(4):
        is_a_word = len(text) < _SHORTEST_TOKEN and text.isascii() and text.isalnum()
        if is_a_word or is_hexadecimal(text):
            break
        lowered = _lowered(text)
        if "<private" in lowered and (public := _without_private(text)).notices:
            text, lowered = public.text, _lowered(public.text)
            notices |= dict.fromkeys(public.notices)
        if not (found := _secrets(text, lowered)):
            break
        text = MARKER.join(_outside(text, found))
        notices[SECRET_NOTICE] = None
    return _Redacted(text, tuple(notices))


def _secrets(text: str, lowered: str) -> list[Span]:
    by_context = (span for rule in (places, names, columns) for span in rule.spans(text, lowered))
    return [*shapes.spans(text), *by_context]


def _lowered(text: str) -> str:
    """Position for position: one letter alone has a lower case that is longer."""
    return text.replace("İ", "i").lower()


def _outside(text: str, spans: Iterable[Span]) -> list[str]:
    """The parts of `text` before, between and after the spans, which may overlap."""
    kept, done = [], -1
    for start, end in sorted(spans):
        if start > done:
            kept.append(text[max(done, 0) : start])
        done = max(done, end)
    return [*kept, text[max(done, 0) :]]


def _without_private(text: str) -> _Redacted:
    """Spans nest. One that is never closed runs to the end, unless its tag is only mentioned."""
    spans: list[Span] = []
    opened: list[int] = []
    for tag in re.finditer(_TAG, text):
        if not (tag[1] or tag[2]):
            opened.append(tag.start())
        elif opened:
            spans.append((opened.pop(), tag.end()))
    edges = [edge for code in re.finditer(_CODE, text) for edge in code.span()] if opened else []
    mention = re.compile(_MENTION)
    unclosed = [at for at in opened if not (bisect(edges, at) % 2 or mention.match(text, at))]
    if not (spans or unclosed):
        return _Redacted(text)
    parts = _outside(text, [*spans, *((at, len(text)) for at in unclosed[:1])])
    # The space keeps the two sides of a span from joining into a new tag or token.
    left = " ".join(filter(None, (part.strip(" ") for part in parts)))
    return _Redacted(left, (UNCLOSED_NOTICE if unclosed else PRIVATE_NOTICE,))
