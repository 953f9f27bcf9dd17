"""Reading JSON that another program wrote, in which any field may hold anything."""

from typing import Any

_TEXT_BLOCKS = ("text", "input_text", "output_text", "audio_transcription")
_SPOKEN_BLOCKS = ("audio", "input_audio", "output_audio")


def string(value: object) -> str:
    """`value` if it is text. Programs change their logs, so a field may hold anything."""
    return value if isinstance(value, str) else ""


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
    if kind in _SPOKEN_BLOCKS:
        return string(fields.get("transcript"))
    return string(block) or (string(fields.get("text")) if kind in _TEXT_BLOCKS else "")
