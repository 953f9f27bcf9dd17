"""Our own message format: `text`, and if known `id`, `conversation`, `speaker` and `time`."""

from collections.abc import Mapping
from typing import Any

from memstrata.domain import limits
from memstrata.domain.errors import UsageError
from memstrata.domain.memory import UNNAMED, digest
from memstrata.domain.times import local_day
from memstrata.formats.dates import names_a_time, read_date
from memstrata.formats.sources.entry import AGENT_ROLES, Entry, texts_of

_MACHINE_ROLES = frozenset({"system", "developer", "tool", "function"})
_SPELLINGS = {
    "text": ("text", "content"),
    "id": ("id",),
    "conversation": ("conversation", "conversation_id", "session_id"),
    "speaker": ("speaker",),
    "role": ("role",),
    "time": ("time", "timestamp", "created_at", "date"),
}
_REMEMBERED = 500_000
"""How many messages back a repeated id is noticed. It bounds the memory that a reading takes."""


def is_message(record: Mapping[str, Any]) -> bool:
    # Memories in an export have a `content` too, and a `kind` that a message lacks.
    names = {name.strip().lower() for name in record}
    return "text" in names or ("content" in names and "kind" not in names)


def ref_of_variant(ref: str, text: str) -> str:
    """The ref of a message whose id is already that of another message."""
    return f"{ref}~{digest(text)[:8]}"


class Messages:
    """One reading of a file or list. Reading it again, grown or not, gives the same refs."""

    def __init__(self, conversation: str = UNNAMED) -> None:
        self._conversation = conversation
        self._seen: dict[int, int] = {}

    def read(self, record: object) -> Entry:
        """The entry for one message. Its text is empty if nobody said anything in it."""
        if not isinstance(record, Mapping):
            raise UsageError('a message must be an object such as {"text": "..."}')
        given = {str(name).strip().lower(): value for name, value in record.items()}
        if not any(name in given for name in _SPELLINGS["text"]):
            raise UsageError('the message has no "text"; add it, or remove the message')
        fields = {
            field: next((given[name] for name in names if given.get(name) not in (None, "")), None)
            for field, names in _SPELLINGS.items()
        }
        if not isinstance(fields["text"], str | list | None):
            raise UsageError('"text" must be a string; put it in quotes')
        name, conversation, speaker, role = (
            _label(fields[field], field) for field in ("id", "conversation", "speaker", "role")
        )
        role = role.lower()
        text = "" if role in _MACHINE_ROLES else "\n\n".join(texts_of(fields["text"]))
        time = None if fields["time"] is None else read_date(fields["time"])
        # A bare date is a local day, and must give the same ref in every time zone.
        stamp = (
            f"{local_day(time)} 00:00:00+00:00"
            if time and not names_a_time(fields["time"])
            else time
        )
        conversation = conversation or self._conversation
        return Entry(
            text=text,
            ref=self._ref(conversation, name, f"{speaker or role} {stamp} {text}", text),
            conversation=conversation,
            author="model" if (role or speaker.lower()) in AGENT_ROLES else "user",
            role=role or None,
            speaker=speaker or role or None,
            time=time,
        )

    def _ref(self, conversation: str, name: str, said: str, text: str) -> str:
        if len(self._seen) >= _REMEMBERED:
            self._seen.clear()
        if name:
            first = self._seen.setdefault(hash((conversation, name)), hash(text))
            return name if first == hash(text) else ref_of_variant(name, text)
        # With no id a message is known by its words, and by how often they came before.
        ref = digest(said)
        key = hash((conversation, ref))
        count = self._seen[key] = self._seen.get(key, 0) + 1
        return ref if count == 1 else f"{ref}-{count}"


def _label(value: object, field: str) -> str:
    if isinstance(value, Mapping | list | bool):
        raise UsageError(f'"{field}" must be a string or a number')
    label = "" if value is None else str(value).strip()
    limits.check_size(label, limits.LABEL_BYTES, f'"{field}"')
    return label
