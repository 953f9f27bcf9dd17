"""Erasing what repeats a text, which has to reach the words that still wait to be captured."""

from collections.abc import Iterable
from functools import partial

from memstrata.capture import backlog
from memstrata.core.context import Context
from memstrata.core.remote.calls import served
from memstrata.domain import matching, validation
from memstrata.domain.errors import MemstrataError, NotFoundError, UsageError
from memstrata.domain.memory import Memory
from memstrata.domain.quoting import one_line
from memstrata.records import conversations, erasure
from memstrata.records.erasure import Containing
from memstrata.text.redaction import removals


def forget(
    ctx: Context, ids: str | Iterable[str], *, with_related: bool = False, scope: str | None = None
) -> list[Memory]:
    """Erase memories for good, all or none, and return their markers. `purge` removes the bytes.

    `with_related` erases all that `related` lists too, and cuts their text from what quotes it.
    """
    if with_related:
        capture_what_waits(ctx)
    return erasure.forget(ctx, ids, with_related=with_related, scope=scope)


def erase_conversation(ctx: Context, message_id: str, *, messages: int | None = None) -> int:
    capture_what_waits(ctx)
    return conversations.erase(ctx, message_id, messages)


@served("forget", "write")
def forget_listed(ctx: Context, ids: list[str], quoted: list[str]) -> list[Memory]:
    """Erase by whole ids, and cut the text of those `quoted` from what else the caller wrote."""
    found = ctx.store.memories.by_id(validation.label(name, "an id") for name in (*ids, *quoted))
    for name in (*ids, *quoted):
        if name not in found or not ctx.view("everywhere").sees(found[name]):
            raise NotFoundError(f"no memory has the id {one_line(name)}")
    return erasure.forget_listed(
        ctx, [found[memory_id] for memory_id in ids], [found[name] for name in quoted]
    )


def containing(ctx: Context, text: str) -> Containing:
    """What holds `text`, in any letter case, in every project and in earlier revisions too.

    Words that wait to be captured are stored first, so that they are among the memories.
    """
    literal = _literal(ctx, text)
    capture_what_waits(ctx)
    return _containing(ctx, literal)


def forget_containing(ctx: Context, text: str) -> Containing:
    """Erase the memories and suggestions that `containing` finds, and cut `text` from the rest.

    It returns what it found, with markers for the memories. `purge` removes the bytes.
    """
    literal = _literal(ctx, text)
    capture_what_waits(ctx)
    backlog.blank_words(ctx, partial(matching.without_literal, literal=literal))
    return _forget_containing(ctx, literal)


@served("containing", "write", verbatim=("literal",))
def _containing(ctx: Context, literal: str) -> Containing:
    return erasure.containing(ctx, erasure.literal_of(literal))


@served("forget_containing", "write", verbatim=("literal",))
def _forget_containing(ctx: Context, literal: str) -> Containing:
    return erasure.forget_containing(ctx, erasure.literal_of(literal))


def _literal(ctx: Context, text: str) -> str:
    literal = erasure.literal_of(text)
    if ctx.server and removals(text):
        raise UsageError("what looks like a secret is never sent to a server; give a part of it")
    return literal


def capture_what_waits(ctx: Context) -> None:
    """Or else the unread end of a transcript would bring the text back at the next hook."""
    from memstrata.capture.following import catch_up

    ctx.require_user("erase a memory")
    try:
        catch_up(ctx)
    except MemstrataError as error:
        ctx.warn(f"A conversation still waits to be captured, and may hold the text: {error}")
