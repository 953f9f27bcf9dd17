"""What an agent saves counts as the user's words if the user really typed them.

The agent usually saves before the message is captured, so this is asked from both sides.
"""

from collections.abc import Sequence
from datetime import timedelta

from memstrata.core import writing
from memstrata.core.context import Context
from memstrata.core.learning_settings import learning_settings
from memstrata.core.superseded import supersede
from memstrata.domain.kinds import RECORD_KINDS
from memstrata.domain.memory import LEARNED, Memory
from memstrata.learning import own_words
from memstrata.learning.statement_finding import is_typed
from memstrata.store import conversations, statements

_REACH = 200
_SAME_SITTING = timedelta(hours=12)
_MOSTLY = 0.5


def link_saved(ctx: Context, requests: Sequence[Memory]) -> None:
    """Find these new messages' words among what agents saved lately, inside the caller's write."""
    if requests:
        for record in conversations.saved_by_agents(ctx.store.db, ctx.owner, _REACH):
            _link(ctx, record, requests)


def link_to_message(ctx: Context, record: Memory) -> Memory:
    """Find a new record's words among the latest messages, inside the caller's write."""
    return _link(ctx, record, conversations.latest_requests(ctx.store.db, ctx.owner, _REACH))


def _link(ctx: Context, record: Memory, messages: Sequence[Memory]) -> Memory:
    if record.source != "mcp" or record.trusted or record.kind not in RECORD_KINDS:
        return record
    for message in messages:
        near = abs(record.updated_at - message.occurred_at) <= _SAME_SITTING
        in_place = record.project in (None, message.project)
        if not (near and in_place and message.conversation and is_typed(message)):
            continue
        span = own_words.find(message.content, record.content)
        if span and learning_settings(ctx, message.project).keep != "off":
            return _adopt(ctx, record, message, span)
    return record


def _adopt(ctx: Context, record: Memory, message: Memory, span: tuple[int, int]) -> Memory:
    adopted = writing.revise(
        ctx,
        record,
        "memory.linked",
        author="user",
        source=LEARNED,
        derived_from=(message.id, *record.derived_from),
        # A key is shared by the whole project, so a record with one cannot be private.
        conversation=None if record.key else message.conversation,
    )
    for statement in statements.in_message(ctx.store.db, message.id):
        common = min(span[1], statement.stop) - max(span[0], statement.start)
        if common < _MOSTLY * (statement.stop - statement.start):
            continue
        earlier = ctx.store.memories.get(statement.record_id or "")
        if earlier and earlier.state == "archived" and not earlier.superseded_by:
            return writing.revise(ctx, adopted, "memory.archived", state="archived")
        if earlier and earlier.state == "active" and earlier.verification == "unconfirmed":
            supersede(ctx, earlier, adopted)
        statements.save(ctx.store.db, statement._replace(record_id=adopted.id, quoted=0))
        statements.quote_apart(ctx.store.db, message.id)
    return adopted
