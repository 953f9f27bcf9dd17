"""Quotes from memories under their headings, in a block that keeps within a budget."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from memstrata.domain.budget import MAX_ITEM_CHARS, QUARTERS, cost, cut_to_fit
from memstrata.domain.memory import Memory
from memstrata.domain.quoting import block, prompt_line

RELATED = "Related to this prompt:"
_LEAST_USEFUL_CHARS = 40


class Quote(NamedTuple):
    """A passage of a memory."""

    memory: Memory
    start: int = 0
    stop: int | None = None
    after: str | None = None
    """The short id of the quote on which this is a later word."""

    @property
    def is_whole(self) -> bool:
        return len(self.memory.text) <= MAX_ITEM_CHARS

    @property
    def text(self) -> str:
        """A short memory is quoted whole. Dots mark where a long one goes on."""
        whole = self.memory.text
        if self.is_whole:
            return whole
        stop = self.start + MAX_ITEM_CHARS if self.stop is None else self.stop
        return f"{'...' * (self.start > 0)}{whole[self.start : stop]}{'...' * (stop < len(whole))}"

    def line(self, text: str) -> str:
        return prompt_line(self.memory, text, *([f"later than {self.after}"] if self.after else []))

    def text_within(self, room: int) -> str | None:
        return cut_to_fit(self.text, room, lambda text: cost(self.line(text)), _LEAST_USEFUL_CHARS)

    def repeats(self, given: "Quote") -> bool:
        """A record that was drawn from a message says nothing new beside it."""
        if self.memory.id == given.memory.id:
            return self.text == given.text
        drawn = given.memory.id in self.memory.derived_from and self.memory.content in given.text
        return drawn or self.text == given.text


class Group(NamedTuple):
    """Quotes that are given together or not at all, so that none is left without its correction."""

    place: int
    quotes: Sequence[Quote]


class Note:
    def __init__(self, budget: int) -> None:
        self._sections: dict[str, list[tuple[int, str]]] = {}
        self._room = budget * QUARTERS - cost(block([])) - 1
        self.quoted: list[tuple[str, Memory, str]] = []
        """Each quote's heading, its memory, and the text as it is printed."""

    def __str__(self) -> str:
        lines = [
            line
            for heading, placed in self._sections.items()
            for line in (heading, *(line for _, line in sorted(placed, key=lambda pair: pair[0])))
        ]
        return block(lines) if lines else ""

    def add(self, heading: str, lines: Sequence[str], place: int = 0) -> bool:
        """All of the lines, if they fit."""
        price = sum(cost(line) + 1 for line in lines) + self._price_of(heading)
        if price > self._room:
            return False
        self._room -= price
        self._sections.setdefault(heading, []).extend((place, line) for line in lines)
        return True

    def quote(self, heading: str, quotes: Sequence[Quote], place: int = 0) -> bool:
        """All of the quotes, whole if they fit. Those that open a section may be cut to fit."""
        if self._add_texts(heading, [(quote, quote.text) for quote in quotes], place):
            return True
        if heading == RELATED and heading in self._sections:
            return False
        room, cut = self._room - self._price_of(heading), {}
        for done, at in enumerate(sorted(range(len(quotes)), key=lambda at: len(quotes[at].text))):
            text = quotes[at].text_within(room // (len(quotes) - done) - 1)
            if text is None:
                return False
            cut[at] = text
            room -= cost(quotes[at].line(text)) + 1
        return self._add_texts(heading, [(quotes[at], cut[at]) for at in sorted(cut)], place)

    def fill(self, groups: Iterable[Group], is_held: Callable[[Quote], bool]) -> list[Quote]:
        """Add the groups that fit, less what the reader holds, and return their quotes."""
        given: list[Quote] = []
        for place, quotes in groups:
            new: list[Quote] = []
            for quote in quotes:
                if not is_held(quote) and not any(map(quote.repeats, (*given, *new))):
                    new.append(quote)
            if new and self.quote(RELATED, new, place):
                given += new
        return given

    def _add_texts(self, heading: str, texts: Sequence[tuple[Quote, str]], place: int) -> bool:
        if added := self.add(heading, [quote.line(text) for quote, text in texts], place):
            self.quoted += [(heading, quote.memory, text) for quote, text in texts]
        return added

    def _price_of(self, heading: str) -> int:
        return 0 if heading in self._sections else cost(heading) + 1
