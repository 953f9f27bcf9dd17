"""The record of what an agent was given in a conversation.

It holds ids, revisions and offsets, and the text is looked up when it is read. So what is erased
is gone from here too.
"""

import json
import os
import time
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any, Literal, NamedTuple

from memstrata.core.context import Context
from memstrata.domain import validation
from memstrata.domain.errors import MemstrataError
from memstrata.domain.layouts import Selection
from memstrata.domain.memory import Memory, digest
from memstrata.domain.times import from_micros, iso, to_micros
from memstrata.store import given as stored

Occasion = Literal["start", "prompt"]
How = Literal["quoted", "edited", "withdrawn", "checkpoint"]

KEPT = timedelta(days=90)
_CUT = "..."


class Pointer(NamedTuple):
    how: How
    id: str
    """For a checkpoint, when it was saved."""
    revision: int = 0
    spans: Sequence[Sequence[int]] = ()
    """The stretches of its text that were given, with dots between. None means all of it."""


class GivenItem(NamedTuple):
    how: How
    """`edited` and `withdrawn` are word that something given earlier has changed."""
    text: str | None
    """As it was given. None if it has been erased since, or is a checkpoint that was replaced."""
    memory: Memory | None
    """As it now stands."""
    revision: int

    def to_dict(self) -> dict[str, Any]:
        return self._asdict() | {"memory": self.memory and self.memory.to_dict()}


class Delivery(NamedTuple):
    """One block that an agent was given."""

    at: datetime
    occasion: Occasion
    items: list[GivenItem]

    def to_dict(self) -> dict[str, Any]:
        items = [item.to_dict() for item in self.items]
        return {"at": iso(self.at), "occasion": self.occasion, "items": items}


def key_of(ctx: Context, conversation: str) -> str:
    return digest(f"{ctx.owner}\0{conversation}")


def pointer(how: How, memory: Memory, text: str) -> Pointer:
    return Pointer(how, memory.id, memory.revision, _spans(text, memory.text))


def pointers_to(chosen: Selection) -> list[Pointer]:
    marks = [
        Pointer("checkpoint", str(to_micros(mark.saved_at)), 0, _spans(text, mark.text))
        for mark, text in chosen.checkpoints
    ]
    return [*(pointer("quoted", *item) for item in (*chosen.shown, *chosen.said)), *marks]


def record(ctx: Context, key: str, occasion: Occasion, pointers: Sequence[Pointer]) -> None:
    """Inside the caller's write."""
    if pointers:
        stored.add(ctx.store.db, key, ctx.owner, ctx.now(), [occasion, pointers])
    if occasion == "start":
        stored.expire(ctx.store.db, ctx.owner, ctx.now() - KEPT)
        for path in folder(ctx).glob("*.json"):
            if int(path.stem.split("_")[1]) < to_micros(ctx.now() - KEPT):
                path.unlink(missing_ok=True)


def record_aside(ctx: Context, key: str, occasion: Occasion, pointers: Sequence[Pointer]) -> None:
    """In a file, for a hook that found the stack locked and may not wait."""
    from memstrata.core.formats.files import write_text

    name = f"{key}_{to_micros(ctx.now())}_{time.time_ns()}_{os.getpid()}.json"
    # The caller warns that the stack took no write, which covers a folder that takes none.
    with suppress(OSError, MemstrataError):
        if pointers:
            write_text(folder(ctx) / name, json.dumps([occasion, pointers]))


def forget(ctx: Context, conversation: str) -> None:
    """Inside the caller's write."""
    key = key_of(ctx, conversation)
    stored.delete(ctx.store.db, key)
    for path in _set_aside(ctx, key):
        path.unlink(missing_ok=True)


def given(ctx: Context, conversation: str) -> list[Delivery]:
    """The blocks that hooks or an `Injector` gave a conversation in the last 90 days, in order."""
    key = key_of(ctx, validation.label(conversation, "the conversation"))
    aside = [
        (from_micros(int(path.stem.split("_")[1])), json.loads(path.read_bytes()))
        for path in _set_aside(ctx, key)
    ]
    with ctx.store.snapshot():
        return [
            Delivery(at, occasion, [_item(ctx, Pointer(*pointer)) for pointer in pointers])
            for at, (occasion, pointers) in sorted(
                stored.of(ctx.store.db, key) + aside, key=lambda row: row[0]
            )
        ]


def folder(ctx: Context) -> Path:
    return ctx.folders.data / "given" / ctx.stack


def _set_aside(ctx: Context, key: str) -> list[Path]:
    return sorted(folder(ctx).glob(f"{key}_*.json"))


def _spans(text: str, whole: str) -> list[tuple[int, int]]:
    spans, at = [], 0
    for piece in text.split(_CUT) if text != whole else ():
        if (start := whole.find(piece, at)) < 0:
            return []
        spans.append((start, at := start + len(piece)))
    return spans


def _item(ctx: Context, given: Pointer) -> GivenItem:
    def excerpt(whole: str) -> str:
        return _CUT.join(whole[start:stop] for start, stop in given.spans) if given.spans else whole

    if given.how == "checkpoint":
        marks = (mark for mark in ctx.store.checkpoints.all() if mark.owner == ctx.owner)
        same = next((mark for mark in marks if str(to_micros(mark.saved_at)) == given.id), None)
        return GivenItem(given.how, excerpt(same.text) if same else None, None, 0)
    memory = ctx.store.memories.get(given.id)
    is_visible = memory and (memory.is_team_rule or ctx.view("everywhere").sees(memory))
    # A repository's rule keeps no earlier words.
    is_rewritten = memory and memory.is_team_rule and memory.revision != given.revision
    if memory is None or memory.state == "erased" or not is_visible or is_rewritten:
        return GivenItem(given.how, None, None, given.revision)
    earlier = ctx.store.revisions.of(given.id) if memory.revision != given.revision else ()
    then = next((old for old in earlier if old.revision == given.revision), memory)
    return GivenItem(given.how, excerpt(then.text), ctx.with_strength(memory), given.revision)
