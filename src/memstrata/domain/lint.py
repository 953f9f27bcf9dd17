"""Why a proposed text is not worth a review. Short text is fine: `Use uv` passes."""

import re
import unicodedata
from typing import Literal

from memstrata.domain.memory import Draft
from memstrata.text.redaction import MARKER

Fault = Literal["empty", "placeholder", "duplicate"]

_FIELD = (
    "text|content|statement|title|name|description|objective|outcome|lesson|summary"
    "|belief|value|goal|note|episode|drive|relationship|memory|item"
)
_STAND_IN = (
    r"todo|tbd|tba|fixme|x{3,}|n/a|none|null|nil|undefined|unknown|empty|nothing|string"
    r"|not (?:applicable|available|specified)|to be (?:determined|decided|added)"
    r"|lorem ipsum.*|(?:this is (?:just )?an? )?(?:placeholder|example|sample)"
    rf"|(?:(?:your|the|an?|some|example|sample|placeholder) )?(?:{_FIELD})(?: \d+)?"
    rf"|(?:insert |enter |add |put )?(?:your |the |an? )?(?:{_FIELD}) (?:goes )?here"
    rf"|no (?:new |relevant )?(?:{_FIELD})s?(?: (?:found|identified|available))?"
)
_SLOT = re.compile(r"<[^<>]*>|\[[^\[\]]*\]|\$?\{+[^{}]*\}+")
# Punctuation inside a word, and the signs of `C++`, `C#` and `-1`, carry meaning.
_OUTER_PUNCTUATION = ".,;:!?\"'`*()“”‘’。，；：！？"


def gist(text: str) -> str:
    """`text` without what a retelling varies: letter case, spacing and outer punctuation."""
    words = unicodedata.normalize("NFKC", text).casefold().replace("’", "'").split()
    return " ".join(filter(None, (word.strip(_OUTER_PUNCTUATION) for word in words)))


def essence(draft: Draft) -> str:
    """What two drafts share when they say the same, whatever scores they give it."""
    worded = {name: value for name, value in draft.details.items() if isinstance(value, str | list)}
    return gist(Draft(content=draft.content, kind=draft.kind, details=worded).text)


def fault_of(text: str) -> Fault | None:
    """Why `text` says nothing, or None if it says something."""
    said = gist(text.replace(MARKER, ""))
    if not re.search(r"[^\W_]", said):
        return "empty"
    if re.fullmatch(_STAND_IN, said) or not re.search(r"[^\W_]", _SLOT.sub("", said)):
        return "placeholder"
    return None
