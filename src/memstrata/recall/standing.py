"""Whether what was found for a prompt still holds, or a record has overtaken it."""

from collections.abc import Sequence

from memstrata.core.context import Context
from memstrata.domain.kinds import RECORD_KINDS
from memstrata.domain.layouts import Shown
from memstrata.domain.memory import Memory, digest
from memstrata.domain.search.corrections import nearly_same, words_of
from memstrata.domain.view import Filter, View
from memstrata.text.terms import text_terms

_COMPARED_CHARS = 600


def standing(ctx: Context, shown: Sequence[Shown], records: Sequence[Memory]) -> list[Shown]:
    """A message gives way to a later one of `records` that says nearly the same."""
    current = (_as_recorded(item, records) for item in shown)
    return [
        item
        for item in current
        if not _is_hidden(ctx, item.memory) and not _was_withdrawn(ctx, item.memory)
    ]


def _as_recorded(item: Shown, records: Sequence[Memory]) -> Shown:
    said = item.memory
    for record in records if said.kind == "raw" else ():
        later = record.updated_at >= said.occurred_at and record.trusted >= said.trusted
        if later and nearly_same(_words(said), _words(record)):
            return Shown(record, record.text)
    return item


def _words(memory: Memory) -> set[str]:
    return words_of(text_terms(memory.text[:_COMPARED_CHARS]))


def _was_withdrawn(ctx: Context, memory: Memory) -> bool:
    """Whether it is a message, and a record of its very words was archived since."""
    if memory.kind != "raw":
        return False
    same = Filter(
        view=ctx.view(), kinds=RECORD_KINDS, states=("archived",), digest=digest(memory.content)
    )
    return any(
        record.updated_at >= memory.occurred_at and record.trusted >= memory.trusted
        for record in ctx.store.memories.find(same)
    )


def _is_hidden(ctx: Context, memory: Memory) -> bool:
    """As in `load`, a project's key hides the same global key, but a model's not the user's."""
    if memory.key is None or memory.project is not None:
        return False
    view = View(ctx.owner, ctx.project(), "project")
    holders = ctx.store.memories.find(Filter(view=view, key=memory.key))
    return any(holder.trusted or not memory.trusted for holder in holders)
