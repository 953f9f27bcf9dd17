"""Checking new text against the markers of erased memories."""

from collections.abc import Iterable, Sequence

from memstrata.core.context import Context
from memstrata.domain import markers
from memstrata.domain.memory import Draft, Memory, digest
from memstrata.domain.view import View


def kept_out(ctx: Context, drafts: Sequence[Draft], view: View) -> set[str | None]:
    """The origins of the entries that were erased, and that their source offers again."""
    if not ctx.store.markers.exist():
        return set()
    found = ctx.store.markers.matching(
        markers.fingerprints(drafts), view._replace(reach="everywhere")
    )
    return {
        draft.origin
        for draft in drafts
        if markers.keeps_out(draft, view, found[draft.origin], found[digest(draft.content)])
    }


def with_other_words(ctx: Context, drafts: Sequence[Draft], view: View) -> set[str | None]:
    """The origins of erased entries that now come with words known not to be the erased ones.

    A marker from another machine has no fingerprint of its words, so nothing is known of it.
    """
    found = ctx.store.markers.matching(markers.fingerprints(drafts), view, named=False)
    return {
        draft.origin for draft in drafts if found[draft.origin] and not found[digest(draft.content)]
    }


def of_text(ctx: Context, text: str, view: View) -> list[Memory]:
    """The markers of the memories that said `text`."""
    return ctx.store.markers.matching([digest(text)], view)[digest(text)]


def is_relearned(ctx: Context, text: str, source_ids: Iterable[str], view: View) -> bool:
    """Whether `text` was erased, and all of these sources were said before that."""
    if not (found := of_text(ctx, text, view)):
        return False
    sources = list(ctx.store.memories.by_id(source_ids).values())
    return any(markers.is_relearned(marker, view.owner, sources) for marker in found)
