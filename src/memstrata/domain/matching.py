"""Literal matching: every word of a query, or the whole of a forgotten text. No ranking model."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

from memstrata.domain.kinds import KINDS
from memstrata.domain.memory import Draft, strings_in

FORGOTTEN = "[forgotten]"

_TELLING_DETAIL = 20
"""Characters from which a detail is a text of its own, and not a word such as `success`."""
_FIRST_UNSPACED = "\u0e00"
"""From Thai on, most scripts do not set words apart with spaces."""


def fold(text: str) -> str:
    """`text` without its case, its width forms or the layout of its white space."""
    spaced = " ".join(text.split())
    if spaced.isascii():
        return spaced.lower()
    folded = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", spaced).casefold())
    # Turkish pairs I with a dotless i, and i with a dotted capital.
    return folded.replace("i\u0307", "i").replace("\u0131", "i")


def holds(folded: str, phrase: str) -> bool:
    """Whether `phrase` stands in `folded` without being part of a longer word."""
    at = folded.find(phrase)
    while at >= 0:
        end = at + len(phrase)
        if not _joined(folded, at) and not _joined(folded, end):
            return True
        # On to the next word: in a long run of one letter, every place would match again.
        at += 1
        while _joined(folded, at):
            at += 1
        at = folded.find(phrase, at)
    return False


def match(words: Sequence[str], content: str, key: str | None) -> int | None:
    """How well folded `words` match, or None unless each is in the content or the key.

    A word counts for standing alone and again for being in the key, and so does the whole phrase.
    """
    name = fold(key or "")
    text = f"{fold(content)}\n{name}"
    if not all(word in text for word in words):
        return None
    return sum(holds(text, part) + holds(name, part) for part in (*words, " ".join(words)))


def phrases(versions: Iterable[Draft]) -> set[str]:
    """What another text would hold if it repeated one of these versions of a memory."""
    texts = []
    for version in versions:
        texts.append(version.content)
        for name, value in version.details.items():
            if KINDS[version.kind].details[name].label:
                items = map(str, value if isinstance(value, list) else [value])
                texts += [item for item in items if len(item) >= _TELLING_DETAIL]
    # A sentence that is quoted often loses its full stop.
    return {folded.rstrip(" .!?。") or folded for folded in map(fold, texts) if folded}


def all_words(draft: Draft) -> str:
    """Every field that holds what someone wrote, one to a line."""
    labels = (draft.key, draft.speaker, draft.conversation, draft.ref, *draft.tags)
    return "\n".join(strings_in((draft.content, *labels, *draft.details.values())))


def repeats(text: str, wanted: Iterable[str]) -> bool:
    """Whether `text` holds any of the `phrases`."""
    folded = fold(text)
    return any(holds(folded, phrase) for phrase in wanted)


def without(text: str, wanted: Iterable[str]) -> str:
    """`text` with each of the `phrases` blanked; all of it, where one cannot be cut out alone."""
    folded = fold(text)
    found = sorted((one for one in wanted if holds(folded, one)), key=len, reverse=True)
    for phrase in found:
        spelled = r"\s+".join(map(re.escape, phrase.split()))
        text = re.sub(rf"(?i)(?<![a-z0-9]){spelled}(?![a-z0-9])", FORGOTTEN, text)
    return FORGOTTEN if repeats(text, found) else text


def without_literal(text: str, literal: str) -> str:
    """`without` for one folded text, which also counts inside a longer word."""
    if literal not in fold(text):
        return text
    spelled = r"\s+".join(map(re.escape, literal.split()))
    text = re.sub(f"(?i){spelled}", FORGOTTEN, text)
    return FORGOTTEN if literal in fold(text) else text


def _joined(text: str, at: int) -> bool:
    pair = text[max(at - 1, 0) : at + 1]
    return len(pair) == 2 and pair.isalnum() and max(pair) < _FIRST_UNSPACED
