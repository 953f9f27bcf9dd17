"""The start block's dated quotes: the user's sentences that may last but are not records."""

from memstrata.core.context import Context
from memstrata.core.learning_settings import QUOTES_LAST, learning_settings
from memstrata.domain.layouts import Shown
from memstrata.domain.view import View
from memstrata.store import statements

_CANDIDATES = 40


def said_earlier(ctx: Context, view: View, limit: int = _CANDIDATES) -> list[Shown]:
    """One for each message, best first. They were ranked when they were learned."""
    if learning_settings(ctx, view.project).keep != "auto":
        return []
    spans: dict[str, set[tuple[int, int]]] = {}
    for statement in statements.quoted(ctx.store.db, view, ctx.now() - QUOTES_LAST, limit):
        spans.setdefault(statement.message_id, set()).add(
            (statement.quote_start, statement.quote_stop)
        )
    messages = ctx.store.memories.by_id(spans)
    return [
        Shown(messages[name], _joined(messages[name].content, sorted(found)))
        for name, found in spans.items()
        if messages[name].state == "active"
    ]


def _joined(content: str, spans: list[tuple[int, int]]) -> str:
    text, done = "", spans[0][0]
    for start, stop in spans:
        gap = content[done:start]
        text += (" ... " if gap.strip() else gap) + content[max(start, done) : stop]
        done = max(done, stop)
    return " ".join(text.split())
