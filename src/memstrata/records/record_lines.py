"""A record on two lines: what it is, then what it says."""

import re

from memstrata.domain.memory import Memory
from memstrata.domain.quoting import (
    LOW_TRUST,
    file_name,
    one_line,
    printable,
    quoted,
    replacement_note,
)

LIST_WIDTH = 400
"""Characters of content in a list; `show` prints the rest."""


def head(memory: Memory) -> str:
    """Id, revision, scope, kind, key, source and verification, then any warnings."""
    facts = [
        memory.short_id,
        f"revision {memory.revision}",
        memory.scope,
        memory.kind,
        f"key={_word(memory.key) if memory.key else '-'}",
        f"source={_word(memory.source)}",
        memory.verification,
    ]
    if memory.file:
        facts.append(f"file={_word(file_name(memory.file))}")
    if not memory.trusted:
        facts.append(LOW_TRUST)
    if memory.state != "active":
        facts.append(memory.state)
    if memory.superseded_by:
        facts.append(replacement_note(memory))
    return "  ".join(facts)


def two_lines(memory: Memory) -> str:
    """For a person's list: the content on one line, cut if it is long."""
    return f"{head(memory)}\n  {one_line(memory.text, LIST_WIDTH)}"


def for_model(memory: Memory, text: str | None = None) -> str:
    """For a model: the content, or `text` in its place, whole and as quoted data."""
    return f"{head(memory)}\n  {quoted(memory.text if text is None else text)}"


def in_full(memory: Memory) -> str:
    """Every line of the content, indented so that none can pass for another record."""
    return "\n  ".join([head(memory), *printable(memory.text).split("\n")])


def _word(label: str) -> str:
    return label if re.fullmatch(r"\w[\w.:/@~-]*", printable(label)) else quoted(label)
