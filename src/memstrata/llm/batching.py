"""Dividing material among requests to a language model."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import MISSING, field
from typing import Any, TypeVar

from memstrata.domain.budget import tokens

T = TypeVar("T")


def packed(items: Iterable[T], line: Callable[[T], str], room: int, most: int) -> Iterator[list[T]]:
    """Runs of up to `most` items whose lines fit in `room` tokens. One that cannot fit is alone."""
    batch: list[T] = []
    used = 0
    for item in items:
        needed = tokens(line(item)) + 1
        if batch and (used + needed > room or len(batch) == most):
            yield batch
            batch, used = [], 0
        batch.append(item)
        used += needed
    if batch:
        yield batch


def pages(text: str, line: Callable[[str], str], room: int) -> Iterator[str]:
    """All of `text`, as lines of at most `room` tokens each, broken at a space where possible."""
    start = 0
    while start < len(text):
        end = min(len(text), start + 4 * room)
        while end - start > 1 and tokens(line(text[start:end])) > room:
            end = start + (end - start) * 9 // 10
        if end < len(text):
            end = text.rfind(" ", (start + end) // 2, end) + 1 or end
        yield line(text[start:end])
        start = end


def described(description: str, default: Any = MISSING, choices: tuple[str, ...] = ()) -> Any:
    """A field of a reply, with what the model is told about it.

    `choices` are not enforced when the reply is read: models drift in letter case.
    """
    extra = {"json_schema_extra": {"enum": list(choices)}} if choices else {}
    return field(default=default, metadata={"description": description, **extra})
