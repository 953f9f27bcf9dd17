"""Our own message format: `text`, and if known `id`, `conversation`, `speaker` and `time`."""

import re
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from memstrata.capture.readers.dates import names_a_time, read_date
from memstrata.capture.readers.entry import AGENT_ROLES, Entry
from memstrata.capture.readers.sdk_messages import is_one_message, plain_messages
from memstrata.core.formats.noise import words_in
from memstrata.domain import limits, metadata
from memstrata.domain.errors import LimitError, UsageError
from memstrata.domain.memory import UNNAMED, digest
from memstrata.domain.names import clean
from memstrata.domain.times import local_day
from memstrata.text.json_values import mapping, string, texts_of

_MACHINE_ROLES = frozenset({"system", "developer", "tool", "function"})
# LangChain gives the role as a `type`.
_TYPES = {"human": "user", "ai": "assistant"} | {
    role: role for role in ("user", "assistant", *_MACHINE_ROLES)
}
# In OpenAI's lists, a call of a tool and its output stand among the messages.
_TOOL_FIELDS = frozenset({"tool_calls", "function_call", "call_id"})
_WORK = re.compile(r"\w+_call(_output)?|(mcp|tool)_\w+|reasoning|item_reference|compaction|remove")
"""The types of items that are not speech, even where they hold text."""
_MESSAGE_TYPES = frozenset({"", "message", "chat", "text", *_TYPES})
_SPELLINGS = {
    "text": ("text", "content", "parts"),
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
    names = _fields(record).keys()
    return (
        "text" in names
        or ("content" in names and "kind" not in names)
        or {"role", "parts"} <= names
    )


def _fields(record: Mapping[str, Any]) -> dict[str, Any]:
    given = {str(name).strip().lower(): value for name, value in record.items()}
    # LangChain saves a message inside `data` or `kwargs`.
    inner = mapping(given.get("data") or given.get("kwargs"))
    is_saved = "content" in inner and "type" in given and not given.keys() & {"text", "content"}
    return {"type": given["type"], **inner} if is_saved else given


class _Said(NamedTuple):
    text: str
    id: str
    conversation: str
    speaker: str
    role: str
    time: Any
    who: str
    """The speaker or the role as it was given, which is part of the ref."""


def _said(record: object) -> _Said:
    if not isinstance(record, Mapping):
        raise UsageError('a message must be an object such as {"text": "..."}')
    given = _fields(record)
    kind = _type_of(given)
    if given.get("tool_call_id") or _WORK.fullmatch(kind):
        return _Said("", "", "", "", "", None, "")
    if not given.keys() & {*_SPELLINGS["text"], *_TOOL_FIELDS}:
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
    who = speaker or role.lower()
    role = role.lower() or _TYPES.get(kind, "")
    text = "" if role in _MACHINE_ROLES else "\n\n".join(texts_of(fields["text"]))
    # Gemini CLI saves a chat as parts, with its own text among them.
    text = words_in(fields["text"]) if text and "parts" in given else text
    return _Said(text, name, conversation, speaker, role, fields["time"], who)


def _type_of(given: Mapping[str, Any]) -> str:
    return string(given.get("type")).lower().removesuffix("messagechunk")


def _is_other_item(record: object) -> bool:
    """SDKs keep adding types of item. One is speech only if it has `text` or says who spoke."""
    given = _fields(record) if isinstance(record, Mapping) else {}
    names = {name for name, value in given.items() if value is not None}
    if _type_of(given) in _MESSAGE_TYPES or string(given.get("text")):
        return names == {"id"}
    return "speaker" not in names and ("role" not in names or names.isdisjoint(_SPELLINGS["text"]))


def spoken(messages: object) -> list[dict[str, Any]]:
    """An app's messages in our own format, without those in which nobody said anything."""
    given = [messages] if isinstance(messages, str) or is_one_message(messages) else messages
    if not isinstance(given, Iterable) or isinstance(given, bytes):
        raise UsageError(f"give a list of messages, or text, not {type(messages).__name__}")
    if isinstance(given, tuple) and len(given) == 2 and string(given[0]) in _TYPES:
        given = [given]
    found, size = [], 0
    for number, message in enumerate(given, 1):
        try:
            plain = [{"text": message}] if isinstance(message, str) else plain_messages(message)
            said = [*filter(None, map(_own_format, plain))]
        except UsageError as error:
            raise type(error)(f"message {number}: {error}") from None
        found += said
        size += sum(len(message["text"].encode()) for message in said)
        if size > limits.BODY_BYTES or len(found) > limits.ADDED_MESSAGES:
            raise LimitError(
                f"the messages are over the limit of {limits.describe(limits.BODY_BYTES)} or"
                f" {limits.ADDED_MESSAGES:,} in one call; add them in parts"
            )
    return found


def _own_format(record: object) -> dict[str, Any] | None:
    if _is_other_item(record):
        return None
    said = _said(record)
    if not (text := clean(said.text).strip()):
        return None
    role = said.role or ("assistant" if said.speaker.lower() in AGENT_ROLES else "user")
    if role not in (*AGENT_ROLES, "user", "human"):
        raise UsageError(f"the role {role!r} is unknown; give user, assistant, system or tool")
    own = said._asdict() | {
        "text": text,
        "role": "assistant" if role in AGENT_ROLES else "user",
        "time": said.time and read_date(said.time).isoformat(),
        "who": None,
        "metadata": metadata_of(record),
    }
    return {name: value for name, value in own.items() if value}


def metadata_of(record: object) -> dict[str, Any]:
    given = mapping(record).get("metadata")
    return {} if given is None else metadata.checked(given)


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
        text, name, conversation, speaker, role, when, who = _said(record)
        time = None if when is None else read_date(when)
        # A bare date is a local day, and must give the same ref in every time zone.
        stamp = f"{local_day(time)} 00:00:00+00:00" if time and not names_a_time(when) else time
        conversation = conversation or self._conversation
        return Entry(
            text=text,
            ref=self._ref(conversation, name, f"{who} {stamp} {text}", text),
            by_words=bool(text) and not (name or time) and conversation != self._conversation,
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
