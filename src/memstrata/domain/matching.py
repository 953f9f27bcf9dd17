"""Literal matching: every word of a query, or the whole of a forgotten text. No ranking model."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from os.path import commonprefix

from memstrata.domain.kinds import KINDS
from memstrata.domain.memory import Draft, strings_in

FORGOTTEN = "[forgotten]"

_TELLING_DETAIL = 20
"""Characters from which a detail is a text of its own, and not a word such as `success`."""
_TELLING_BYTES = 10
_ANCHOR = 200
"""Characters of a phrase that are searched for first, which bounds the automaton's size."""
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


def is_telling(text: str) -> bool:
    """Whether to meet `text` again is to meet a copy. Anyone may say `no` or `deploy`."""
    phrase = _phrase(text)
    has_code = len(phrase) > 3 and any(map(str.isdigit, phrase))
    return has_code or len(phrase.encode()) >= _TELLING_BYTES


class Phrases:
    """What a text would hold if it repeated one of some memories. One pass looks for them all."""

    def __init__(self, versions: Iterable[Draft]) -> None:
        from ahocorasick import Automaton

        self._all = {_phrase(text) for version in versions for text in _statements(version)}
        self._by_anchor = _by_anchor(sorted(filter(is_telling, self._all)))
        self._anchors = Automaton()
        for anchor in self._by_anchor:
            self._anchors.add_word(anchor, anchor)
        self._anchors.make_automaton()

    def is_one(self, text: str) -> bool:
        """Whether all of `text` is one of them, however short."""
        return _phrase(text) in self._all

    def found_in(self, text: str) -> list[str]:
        """The telling ones that stand in `text`."""
        folded = fold(text)
        met = {anchor for _, anchor in self._anchors.iter(folded)} if self._by_anchor else ()
        return [
            phrase for anchor in met for phrase in self._by_anchor[anchor] if holds(folded, phrase)
        ]

    def cut(self, text: str) -> str:
        """`text` with each of them blanked; all of it, where one cannot be cut out alone."""
        found = self.found_in(text)
        for phrase in sorted(found, key=len, reverse=True):
            spelled = r"\s+".join(map(re.escape, phrase.split()))
            text = re.sub(rf"(?i)(?<![a-z0-9]){spelled}(?![a-z0-9])", FORGOTTEN, text)
        return FORGOTTEN if found and self.found_in(text) else text


def all_words(draft: Draft) -> str:
    """Every field that holds what someone wrote, one to a line."""
    labels = (draft.key, draft.speaker, draft.conversation, draft.ref, *draft.tags)
    return "\n".join(strings_in((draft.content, *labels, *draft.details.values())))


def without_literal(text: str, literal: str) -> str:
    """`text` with one folded text blanked, also inside a longer word."""
    if literal not in fold(text):
        return text
    spelled = r"\s+".join(map(re.escape, literal.split()))
    text = re.sub(f"(?i){spelled}", FORGOTTEN, text)
    return FORGOTTEN if literal in fold(text) else text


def common_cut(one: str, other: str) -> str:
    """Of two copies of a text that each may have had words blanked, what neither erased."""
    for cut, whole in sorted([(one, other), (other, one)]):
        if _is_cut_of(cut, whole):
            return cut
    return FORGOTTEN


def _is_cut_of(cut: str, whole: str) -> bool:
    first, *pieces = cut.split(FORGOTTEN)
    if not pieces or not whole.startswith(first) or not whole.endswith(pieces[-1]):
        return cut == whole
    at = len(first)
    for piece in pieces[:-1]:
        if (at := whole.find(piece, at + 1)) < 0:
            return False
        at += len(piece)
    return at < len(whole) - len(pieces[-1])


def _by_anchor(phrases: list[str]) -> dict[str, list[str]]:
    """Sorted phrases by the stretch at which each parts from the others, as logs start alike."""
    shared = [0, *(len(commonprefix(pair)) for pair in pairwise(phrases)), 0]  # noqa: RUF071
    found = defaultdict(list)
    for phrase, alike in zip(phrases, map(max, pairwise(shared)), strict=False):
        start = max(0, min(alike - _ANCHOR // 2, len(phrase) - _ANCHOR))
        found[phrase[start : start + _ANCHOR]].append(phrase)
    return found


def _statements(version: Draft) -> Iterator[str]:
    yield version.content
    for name, detail in KINDS[version.kind].details.items():
        if detail.label:
            items = strings_in([version.details.get(name)])
            yield from (item for item in items if len(item) >= _TELLING_DETAIL)


def _phrase(text: str) -> str:
    """A sentence that is quoted often loses its full stop."""
    folded = fold(text)
    return folded.rstrip(" .!?。") or folded


def _joined(text: str, at: int) -> bool:
    pair = text[max(at - 1, 0) : at + 1]
    return len(pair) == 2 and pair.isalnum() and max(pair) < _FIRST_UNSPACED
