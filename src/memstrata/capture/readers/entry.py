"""What every reader yields."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from memstrata.capture.readers.dates import read_date
from memstrata.domain.errors import UsageError
from memstrata.domain.memory import Author, digest
from memstrata.domain.work import Step
from memstrata.text.json_values import string

Record = dict[str, Any]

AGENT_ROLES = frozenset({"assistant", "agent", "model", "ai", "bot", "gemini"})


@dataclass(frozen=True, slots=True, kw_only=True)
class Entry:
    """A message, which has a conversation, or something that stands alone, which has none."""

    text: str
    ref: str
    conversation: str | None = None
    author: Author = "user"
    role: str | None = None
    speaker: str | None = None
    time: datetime | None = None
    folder: str | None = None
    """Where it was said, which decides its project."""
    file: str | None = None
    tags: tuple[str, ...] = ()
    metadata: Mapping[str, Any] | None = None
    by_words: bool = False
    """Whether it has no id or time, in a conversation of which only a part may be given."""
    work: tuple[Step, ...] = ()
    """What the agent did since the message before."""


def turn(
    text: str,
    role: str,
    *,
    conversation: str,
    ref: object,
    time: object,
    folder: str | None = None,
) -> Entry:
    """A turn in a program's own log of a chat. A bad time or no id does not lose its text."""
    role = "assistant" if role in AGENT_ROLES else "user"
    return Entry(
        text=text,
        ref=string(ref) or digest(f"{role} {time} {text}"),
        conversation=conversation,
        author="model" if role == "assistant" else "user",
        role=role,
        speaker=role,
        time=date_if_any(time),
        folder=folder,
    )


def numbered(turns: Iterable[Entry]) -> Iterator[Entry]:
    """Turns with no id are known by their words. Words said again get a number."""
    seen: Counter[int] = Counter()
    for entry in turns:
        seen[key := hash((entry.conversation, entry.ref))] += 1
        yield entry if seen[key] == 1 else replace(entry, ref=f"{entry.ref}-{seen[key]}")


def branch(parents: dict[str, str], last: str) -> list[str]:
    """The ids from the root down to `last`, or down to the newest if there is no such id."""
    node = last if last in parents else next(reversed(parents), "")
    path: dict[str, None] = {}
    while node in parents and node not in path:
        path[node] = None
        node = parents[node]
    return list(reversed(path))


def date_if_any(value: object) -> datetime | None:
    with suppress(UsageError):
        return read_date(value) if value else None
    return None
