"""Automatic learning: each new message is read once, for statements, commands and threads.

Messages are taken in the order written, a batch at a time. A batch is judged with no lock held, and
its results commit with the mark of how far reading has come, so two processes never both learn it.
"""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import timedelta
from itertools import takewhile

from memstrata.core.context import Context
from memstrata.core.learning_settings import QUOTES_LAST, learning_settings
from memstrata.domain.kinds import RECORD_KINDS
from memstrata.domain.memory import LEARNED, Draft, Memory, digest
from memstrata.learning import open_threads, saved_by_agent
from memstrata.learning.commands import learn_commands
from memstrata.learning.episodes import episode_of, keep_episode
from memstrata.learning.statement_finding import Found, is_typed, statements_in, weight_of_turn
from memstrata.learning.statement_keeping import Keeper
from memstrata.recall import vectors
from memstrata.recall.threads import Reader, Turn, turns_of
from memstrata.store import conversations, statements

_MARKS = "learned through"
_CLOSED = "closed threads"
"""Like `open_threads.topic`, it gives a conversation's last thread."""
UNREAD = "unread threads"
"""The threads that a model may read: under the first id, the last position and time."""
_CLOSED_KEPT = timedelta(days=30)

_BATCH = 200
_TURNS_IN_A_HURRY = 6
_LONGEST_THREAD = 400
_MOST_CLOSED_IN_A_HURRY = 3

Span = tuple[int, int]
"""A range of memories by `seq`: after the first, up to and including the second."""


@dataclass(eq=False)
class _Reading:
    """What was made of some new messages of one conversation."""

    messages: list[Memory]
    """The new ones, and those before them in their thread."""
    new: set[str]
    last_thread: list[Turn] = field(default_factory=list)
    is_open: bool = False
    closed: list[tuple[list[Turn], Draft | None]] = field(default_factory=list)
    statements: list[Found] = field(default_factory=list)


def has_work(ctx: Context) -> bool:
    """Whether `learn`, or a bound model's reading, may need the embedder."""
    from memstrata.core.binding import show_model

    waiting = _unread(ctx)[1] or open_threads.silent(ctx)
    return bool(waiting or (show_model(ctx) and ctx.store.state.all(UNREAD)))


def learn(
    ctx: Context, seconds: float = math.inf, pulse: Callable[[], None] = lambda: None
) -> None:
    """Learn from the caller's messages not yet read, and close their threads gone silent.

    It stops at the first batch that ends after `seconds`. `pulse` is called between batches.
    """
    if not ctx.store.db.exists():
        return
    deadline, hurried = time.monotonic() + seconds, seconds < math.inf
    while _learn_batch(ctx, hurried=hurried) and time.monotonic() < deadline:
        pulse()
    for key in open_threads.silent(ctx)[: _MOST_CLOSED_IN_A_HURRY if hurried else None]:
        _close(ctx, key, by_meaning=True)
        pulse()


def close_conversation(ctx: Context, conversation: str) -> None:
    """Close its last thread. A client waits only a moment at the end, so no embedder is loaded."""
    if ctx.store.db.exists():
        _close(ctx, open_threads.key(ctx.owner, conversation), by_meaning=False)


def close_silent(ctx: Context) -> None:
    """Close the threads of conversations that never ended, as quickly as `close_conversation`."""
    for key in open_threads.silent(ctx)[:_MOST_CLOSED_IN_A_HURRY]:
        _close(ctx, key, by_meaning=False)


def _unread(ctx: Context) -> tuple[int, list[Span]]:
    """The `seq` of the owner's last message, and the spans that wait, oldest first."""
    db = ctx.store.db
    top, stored = ctx.store.state.get(_MARKS, digest(ctx.owner)) or (0, [])
    spans: list[Span] = [(after, through) for after, through in stored]
    last = conversations.latest_seq(db, ctx.owner)
    if last > top:
        cut = max(top, conversations.latest_seq(db, ctx.owner, _BATCH))
        spans += [span for span in ((top, cut), (cut, last)) if span[0] < span[1]]
    return max(top, last), spans


def _learn_batch(ctx: Context, *, hurried: bool) -> bool:
    """Returns whether more is waiting. In a hurry it takes the newest first, else the oldest."""
    state, name = ctx.store.state, digest(ctx.owner)
    mark = state.get(_MARKS, name)
    top, spans = _unread(ctx)
    if not spans:
        return False
    after, through = spans.pop(-1 if hurried else 0)
    batch = conversations.written_between(ctx.store.db, ctx.owner, after, through, _BATCH)
    requests = [seq for seq, message in batch.items() if message.author == "user"]
    if hurried and len(requests) > _TURNS_IN_A_HURRY:
        batch = {seq: memory for seq, memory in batch.items() if seq < requests[_TURNS_IN_A_HURRY]}
    if max(batch, default=through) < through:
        spans = sorted([*spans, (max(batch), through)])
    by_conversation: dict[object, list[Memory]] = {}
    for message in batch.values():
        is_said = message.state == "active" and message.kind == "raw" and message.conversation
        if is_said and learning_settings(ctx, message.project).keep != "off":
            by_conversation.setdefault((message.project, message.conversation), []).append(message)
    readings = [_read(ctx, new) for new in by_conversation.values()]
    with ctx.store.write():
        if state.get(_MARKS, name) != mark or not all(
            _still_stands(ctx, reading) for reading in readings
        ):
            return True
        ctx = replace(ctx, author="model")
        keeper = Keeper(ctx)
        for reading in readings:
            _write(ctx, reading, keeper)
        state.set(_MARKS, name, [top, spans], ctx.now())
    return bool(spans)


def _read(ctx: Context, new: list[Memory]) -> _Reading:
    first, last = new[0], new[-1]
    key = open_threads.key(first.owner, first.conversation)
    known = ctx.store.state.get(open_threads.topic(ctx), key) or ctx.store.state.get(_CLOSED, key)
    opening = ctx.store.memories.get(known[0]) if known else None
    start, end = first.position or 0, last.position or 0
    if opening and 0 <= start - (opening.position or 0) <= _LONGEST_THREAD:
        start = opening.position or 0
    found = conversations.from_position(ctx.store.db, first, start, max(1, end - start + 1))
    reading = _Reading(
        [memory for memory in found if (memory.position or 0) <= end], {m.id for m in new}
    )
    turns = turns_of(reading.messages)
    if not any(is_typed(turn.request) for turn in turns):
        return reading
    reader = Reader(ctx)
    # With nobody answering there is no work, and so no thread to find.
    answered = any(turn.replies for turn in turns)
    if answered and len(turns) > 1:
        reader.read_ahead(turns)
    threads = list(reader.threads(turns)) if answered else [[turn] for turn in turns]
    reading.last_thread = threads[-1]
    reading.is_open = last.source != "ingest" or _goes_on(ctx, last)
    closed = threads[:-1] if reading.is_open else threads
    reading.closed = [(thread, episode_of(reader, thread)) for thread in closed]
    weighted = [
        (turn.request, weight_of_turn(turn, before))
        for thread in threads
        for before, turn in zip([None, *thread], thread, strict=False)
        if turn.request.id in reading.new and not (answered and reader.is_thanks(turn))
    ]
    model, at_work = vectors.embedder_at_hand(ctx), any(turn.work for turn in turns)
    reading.statements = statements_in(weighted, model, ctx.now(), at_work=at_work)
    return reading


def _goes_on(ctx: Context, message: Memory) -> bool:
    return bool(conversations.from_position(ctx.store.db, message, (message.position or 0) + 1, 1))


def _still_stands(ctx: Context, reading: _Reading) -> bool:
    """Whether no message was edited or erased while it was being read."""
    current = ctx.store.memories.by_id(message.id for message in reading.messages)
    return all(
        current.get(message.id, message).version == message.version for message in reading.messages
    )


def _write(ctx: Context, reading: _Reading, keeper: Keeper) -> None:
    if not reading.messages:
        return
    last = reading.messages[-1]
    requests = [
        message for message in reading.messages if message.id in reading.new and is_typed(message)
    ]
    saved_by_agent.link_saved(ctx, requests)
    for found in reading.statements:
        keeper.take(found)
    learn_commands(ctx, reading.messages, reading.new)
    for thread, episode in reading.closed:
        if episode:
            keep_episode(ctx, episode, thread[0].request)
        if any(turn.replies for turn in thread):
            end = thread[-1].said[-1]
            mark = [end.position, end.occurred_at.timestamp()]
            ctx.store.state.set(UNREAD, thread[0].request.id, mark, ctx.now())
    key = open_threads.key(last.owner, last.conversation)
    if reading.last_thread:
        heard = min(last.occurred_at, ctx.now()).timestamp()
        value = [reading.last_thread[0].request.id, last.position, heard]
        ctx.store.state.delete(_CLOSED if reading.is_open else open_threads.topic(ctx), key)
        ctx.store.state.set(
            open_threads.topic(ctx) if reading.is_open else _CLOSED, key, value, ctx.now()
        )


def _close(ctx: Context, key: str, *, by_meaning: bool) -> None:
    if not (known := ctx.store.state.get(open_threads.topic(ctx), key)):
        return
    opening = ctx.store.memories.get(known[0])
    messages: list[Memory] = []
    if opening and learning_settings(ctx, opening.project).keep != "off":
        db = ctx.store.db
        found = conversations.from_position(db, opening, opening.position, _LONGEST_THREAD)
        messages = list(takewhile(lambda m: m.author != "user" or m.position <= known[1], found))
    # The last answer, with the commands before it, may have come after the last batch.
    reading = _Reading(
        messages, {message.id for message in messages[-1:] if message.author != "user"}
    )
    if thread := turns_of(messages):
        reading.last_thread = thread
        reading.closed = [(thread, episode_of(Reader(ctx, by_meaning=by_meaning), thread))]
    with ctx.store.write():
        if ctx.store.state.get(open_threads.topic(ctx), key) == known and _still_stands(
            ctx, reading
        ):
            ctx = replace(ctx, author="model")
            _write(ctx, reading, Keeper(ctx))
            ctx.store.state.delete(open_threads.topic(ctx), key)


def let_go(ctx: Context) -> None:
    """Archive the learned memories that have faded, and drop old quotes and marks."""
    from memstrata.records.forgetting import archive_faded

    archive_faded(ctx, None, (*RECORD_KINDS, "episode"), source=LEARNED)
    statements.expire(ctx.store.db, ctx.now() - QUOTES_LAST)
    for topic in (_CLOSED, UNREAD):
        ctx.store.state.expire(topic, ctx.now() - _CLOSED_KEPT)
