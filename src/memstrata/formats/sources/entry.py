"""What every reader yields."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from memstrata.domain import limits
from memstrata.domain.errors import UsageError
from memstrata.domain.memory import Author, digest
from memstrata.domain.redaction import redact
from memstrata.domain.work import Step
from memstrata.formats.dates import read_date

Record = dict[str, Any]

AGENT_ROLES = frozenset({"assistant", "agent", "model", "ai", "bot", "gemini"})
LONGEST_NAME = 200
"""Characters that fit a label in any script."""
_TEXT_BLOCKS = ("text", "input_text", "output_text", "audio_transcription")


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


def string(value: object) -> str:
    """`value` if it is text. Programs change their logs, so a field may hold anything."""
    return value if isinstance(value, str) else ""


def clean(text: str) -> str:
    """A log may hold NULs and halves of emoji, and its owner cannot be asked to mend it."""
    text = text.replace("\0", "")
    return text if text.isascii() else re.sub(r"[\ud800-\udfff]", "\ufffd", text)


def stored_name(text: str) -> str:
    """An id that can be stored, and that differs wherever `text` does."""
    name = redact(clean(text))
    # Room is left for the number of a part.
    if name == text and len(name.encode()) <= limits.LABEL_BYTES - 24:
        return name
    return f"{name[:LONGEST_NAME]}~{digest(ascii(text))}"


def conversation_name(given: object) -> str:
    """What a conversation that a caller names is stored as."""
    from uuid import UUID

    if isinstance(given, bool) or not isinstance(given, str | int | UUID) or not str(given).strip():
        raise UsageError(f"a conversation's name must be text and not blank, not {given!r}")
    return stored_name(str(given).strip())


def mapping(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def sequence(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def texts_of(content: object) -> list[str]:
    """The words in a message's content: a string, or blocks of which only some are text."""
    blocks = [content] if isinstance(content, str) else sequence(content)
    return [text for block in blocks if (text := _text_of(block))]


def _text_of(block: object) -> str:
    fields = mapping(block)
    kind = string(fields.get("type") or fields.get("content_type") or "text").lower()
    return string(block) or (string(fields.get("text")) if kind in _TEXT_BLOCKS else "")
