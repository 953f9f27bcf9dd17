"""The record of what a reading left out, so that nothing is dropped in silence."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from memstrata.domain import limits
from memstrata.domain.names import clean
from memstrata.domain.quoting import one_line, shorten
from memstrata.text.redaction import redact

Leave = Callable[[str, str, int | None], None]
"""Hears the reason, the text if there is one, and its line."""

_TEXT_CHARS = 2000
_SHOWN = 10


@dataclass(frozen=True, slots=True)
class Omission:
    """A file, or a part of one, that was not stored."""

    reason: str
    file: str
    line: int | None = None
    text: str = ""

    def __str__(self) -> str:
        where = one_line(self.file, 200) + (f":{self.line}" if self.line else "")
        return f'{where} "{one_line(self.text)}"' if self.text else where


class Omissions:
    """All are counted, and the first thousand of each reason are listed."""

    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()
        self.listed: list[Omission] = []
        self.encodings: dict[str, None] = {}
        """A sentence for each file that was not Unicode."""

    def add(self, reason: str, file: object, text: str = "", line: int | None = None) -> None:
        self.counts[reason] += 1
        if self.counts[reason] <= limits.LIST_ITEMS:
            shown = shorten(redact(clean(text)).strip(), _TEXT_CHARS)
            self.listed.append(Omission(reason, clean(str(file)), line, shown))

    def sentences(self) -> Iterator[str]:
        yield from self.encodings
        for reason, count in self.counts.items():
            names = [str(omission) for omission in self.listed if omission.reason == reason][
                :_SHOWN
            ]
            more = [f"and {count - len(names):,} more"] if count > len(names) else []
            yield f"Left out {count:,} ({reason}): {', '.join([*dict.fromkeys(names), *more])}"
