"""Messages as the SDKs and agent frameworks hold them, turned into plain dicts.

No SDK is imported: a message is known by its shape.
"""

from collections.abc import Iterator, Mapping
from dataclasses import fields, is_dataclass
from itertools import groupby, pairwise
from typing import Any

from memstrata.text.json_values import mapping, string

_PLACEHOLDER_ID = "__fake_id__"
"""What OpenAI Agents gives every message of a Chat Completions model."""
_PYDANTIC_AI_ROLES = {"request": "user", "response": "assistant"}
_WORDS_IN = {"text": "content", "speech": "transcript"}
"""The field that has a reply's words, by the kind of its part."""
_TOOL_PARTS = ("tool-return", "retry-prompt")


def is_one_message(given: object) -> bool:
    """A pydantic model can be iterated too, but is no list of messages."""
    return isinstance(given, Mapping) or is_dataclass(given) or hasattr(given, "model_dump")


def plain_messages(message: object) -> Iterator[object]:
    """Mostly one dict. What is not a message of any SDK comes back as it is."""
    match message:
        case (str(role), str() | [*_] as content):
            # LangChain's short form.
            yield {"role": role, "content": content}
            return
    record = _plain(message)
    if not isinstance(record, Mapping):
        yield record
    elif string(record.get("kind")) in _PYDANTIC_AI_ROLES and "parts" in record:
        yield from _pydantic_ai(record)
    else:
        plain: dict[str, Any] = dict(record) | (
            {"id": None} if record.get("id") == _PLACEHOLDER_ID else {}
        )
        if isinstance(plain.get("content"), list | tuple):
            plain["content"] = _rejoined([*map(_plain, plain["content"])])
        # OpenAI's spoken reply has its words beside the content.
        if not plain.get("content") and (audio := mapping(_plain(plain.get("audio")))):
            plain["content"] = string(audio.get("transcript"))
        yield plain


def _plain(value: object) -> Any:
    """One level of an object's fields. Images and tool results below it are never copied."""
    if is_dataclass(value) and not isinstance(value, type):
        return {field.name: getattr(value, field.name) for field in fields(value)}
    return dict(value) if hasattr(value, "model_dump") else value  # type: ignore[call-overload]


def _rejoined(blocks: list[Any]) -> list[Any]:
    """Cited words get a block of their own, even in the middle of a sentence."""
    whole = blocks[:1]
    for before, block in pairwise(blocks):
        pair = mapping(before), mapping(block)
        first, second = (one.get("citations", one.get("annotations")) for one in pair)
        if (first or first != second) and all(one.get("type") == "text" for one in pair):
            whole[-1] = block | {"text": string(whole[-1].get("text")) + string(block.get("text"))}
        else:
            whole.append(block)
    return whole


def _pydantic_ai(message: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    role = _PYDANTIC_AI_ROLES[message["kind"]]
    parts = [part for part in map(_plain, message["parts"] or ()) if isinstance(part, Mapping)]
    if role == "assistant":
        words = [
            string(part.get(_WORDS_IN.get(string(part.get("part_kind")), ""))) for part in parts
        ]
        # Parts that follow each other are one text, which citations may have split.
        texts = ["".join(run) for _, run in groupby(words, bool)]
        yield {"role": role, "content": texts, "time": message.get("timestamp")}
        return
    # A tool's extra content is sent as a user's prompt, beside its result.
    is_from_tool = any(part.get("part_kind") in _TOOL_PARTS for part in parts)
    for part in parts:
        if part.get("part_kind") == "speech":
            heard = string(part.get("transcript"))
            yield {"role": role, "content": heard, "time": message.get("timestamp")}
        elif part.get("part_kind") == "user-prompt" and not is_from_tool:
            texts = [*map(_prompt_text, _items(part.get("content")))]
            yield {"role": role, "content": texts, "time": part.get("timestamp")}


def _items(content: object) -> list[object]:
    return list(content) if isinstance(content, list | tuple) else [content]


def _prompt_text(item: object) -> str:
    plain = _plain(item)
    is_text = isinstance(plain, Mapping) and plain.get("kind") == "text-content"
    return string(plain.get("content") if is_text else item)
