"""Whole conversations. One is named by any of its messages, since two projects may share a name."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any

from memstrata.core.context import Context
from memstrata.core.keeping import leaving_with
from memstrata.core.lookup import resolve
from memstrata.core.writing import scope_view
from memstrata.domain import validation
from memstrata.domain.errors import ConflictError, NotFoundError, UsageError
from memstrata.domain.memory import Memory, State
from memstrata.domain.times import When, iso, parse_time
from memstrata.domain.view import Bookmark, Filter, checked_bookmark
from memstrata.recall import given
from memstrata.records import erasure
from memstrata.store import whole_conversations as stored

_STORED: tuple[State, ...] = ("active", "archived")
_HOOK_DELAY = timedelta(seconds=5)
"""How long after a prompt's own time a hook may have answered it."""


@dataclass(frozen=True, slots=True)
class Conversation:
    name: str
    project: str | None
    messages: int
    started_at: datetime
    ended_at: datetime
    opening: Memory
    """The user's first message."""
    bookmark: Bookmark = field(compare=False, repr=False)

    def to_dict(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "project": self.project,
            "messages": self.messages,
            "started_at": iso(self.started_at),
            "ended_at": iso(self.ended_at),
            "opening": self.opening.to_dict(),
        }


@dataclass(frozen=True, slots=True)
class ConversationDetail:
    conversation: Conversation
    derived: list[Memory]
    """The memories that cite its messages."""
    erased_with: list[Memory]
    """Those of them that were learned in its words, and would be erased with it."""
    given: list[tuple[int | None, given.Delivery]]
    """What the agent was given, each with the `position` of the prompt that it went with."""

    def to_dict(self) -> dict[str, Any]:
        return self.conversation.to_dict() | {
            "derived": [memory.to_dict() for memory in self.derived],
            "erased_with": [memory.to_dict() for memory in self.erased_with],
            "given": [
                delivery.to_dict() | {"position": position} for position, delivery in self.given
            ],
        }


def list_conversations(
    ctx: Context,
    *,
    scope: str | None = None,
    until: When | None = None,
    limit: int = 50,
    offset: int = 0,
    after: Bookmark | None = None,
) -> list[Conversation]:
    """Your conversations, the last spoken in first. `until` leaves out those that began later."""
    wanted = Filter(view=ctx.view(scope), kinds=("raw",), states=_STORED, messages=True)
    if (after := checked_bookmark(after)) and len(after.rank) != 2:
        raise UsageError("that cursor or bookmark is not from a list of conversations")
    end = parse_time(until, now=ctx.now(), end_of_day=True) if until else None
    window = validation.count(limit, "the limit"), validation.count(offset, "the offset", low=0)
    with ctx.store.snapshot():
        return [_of(ctx, span) for span in stored.spans(ctx.store.db, wanted, end, after, *window)]


def show(ctx: Context, message_id: str) -> ConversationDetail:
    """The conversation that holds a message, what came of it, and what the agent was given."""
    view, db = ctx.view("everywhere"), ctx.store.db
    with ctx.store.snapshot():
        messages = _messages_with(ctx, message_id)
        [span] = stored.spans(db, messages)
        citing = [memory for memory in stored.citing(db, messages) if memory.state != "erased"]
        cited = ctx.store.memories.by_id(
            {source for memory in citing for source in memory.derived_from}
        )
        own = [
            memory for memory in cited.values() if (memory.conversation, memory.project) == span[:2]
        ]
        prompts = stored.prompts(db, messages)
        return ConversationDetail(
            _of(ctx, span),
            [ctx.with_strength(memory) for memory in citing if view.sees(memory)],
            leaving_with(ctx, own),
            [(_prompt_of(delivery, prompts), delivery) for delivery in given.given(ctx, span.name)],
        )


def erase(ctx: Context, message_id: str, messages: int | None = None) -> int:
    """Erase and count its messages. It is a conflict if they are not as many as `messages`."""
    with ctx.store.write():
        found = ctx.store.memories.find(_messages_with(ctx, message_id))
        if messages is not None and messages != len(found):
            raise ConflictError(
                f"the conversation now has {len(found)} messages, not {messages}; look at it again"
            )
        erasure.erase_all(ctx, found)
        given.forget(ctx, found[0].conversation or "")
    return len(found)


def _messages_with(ctx: Context, message_id: str) -> Filter:
    message = resolve(ctx, message_id)
    if message.conversation is None or message.kind != "raw":
        raise NotFoundError(f"{message.short_id} is not a message of a conversation")
    return _messages(ctx, message.conversation, message.project)


def _messages(ctx: Context, name: str, project: str | None) -> Filter:
    view = scope_view(ctx.owner, project)
    return Filter(view=view, kinds=("raw",), states=_STORED, conversation=name)


def _of(ctx: Context, span: stored.Span) -> Conversation:
    opening = stored.opening(ctx.store.db, _messages(ctx, span.name, span.project))
    return Conversation(*span[:5], ctx.with_strength(opening), span.bookmark)


def _prompt_of(delivery: given.Delivery, prompts: list[tuple[int, datetime]]) -> int | None:
    """Find the prompt by its time, since a hook is not told which message it is called for."""
    if delivery.occasion == "start":
        prompts = [(position, at) for position, at in prompts if at >= delivery.at - _HOOK_DELAY]
    return min(prompts, key=lambda prompt: abs(prompt[1] - delivery.at), default=(None,))[0]
