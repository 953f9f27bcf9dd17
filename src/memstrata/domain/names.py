"""Text and ids from outside, in a form that can be stored."""

import re

from memstrata.domain import limits
from memstrata.domain.errors import UsageError
from memstrata.domain.memory import digest
from memstrata.text.redaction import redact

LONGEST_NAME = 200
"""Characters that fit a label in any script."""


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
