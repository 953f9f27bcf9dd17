"""What repeats an erased memory without being a memory: it goes when the memory does."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from memstrata.capture import backlog
from memstrata.core.context import Context
from memstrata.domain import matching
from memstrata.domain.checkpoint import Checkpoint
from memstrata.domain.memory import Memory
from memstrata.domain.suggestion import Suggestion
from memstrata.domain.view import View
from memstrata.store import texts

Said = Sequence[tuple[Memory, set[str]]]
"""Erased memories as they were, each with the phrases of all its revisions."""


def remove(ctx: Context, said: Said) -> None:
    """Clear suggestions, checkpoints, audit reasons and uncaptured words, in the caller's write."""
    _drop_suggestions(ctx, said)
    _blank_checkpoints(ctx, said)
    _drop_reasons(ctx, said)
    backlog.blank_words(ctx, partial(matching.without, wanted=_known_to(ctx.owner, said)))


def checkpoints_with(ctx: Context, literal: str) -> list[Checkpoint]:
    own = (one for one in ctx.store.checkpoints.all() if one.owner == ctx.owner)
    return [one for one in own if literal in matching.fold(one.text)]


def suggestions_with(ctx: Context, literal: str) -> list[Suggestion]:
    own = ctx.store.suggestions.find(ctx.view("everywhere"))
    return [one for one in own if literal in matching.fold(_words_of(one))]


def remove_literal(ctx: Context, literal: str) -> None:
    """`remove` for a folded text, wherever it stands in what is the caller's."""
    blank = partial(matching.without_literal, literal=literal)
    for suggestion in suggestions_with(ctx, literal):
        ctx.store.suggestions.delete(suggestion.id)
    for checkpoint in checkpoints_with(ctx, literal):
        _blank_checkpoint(ctx, checkpoint, blank)
    texts.drop_reasons(ctx.store.db, lambda _, reason: literal in matching.fold(reason))
    backlog.blank_words(ctx, blank)


def _words_of(suggestion: Suggestion) -> str:
    return f"{matching.all_words(suggestion.draft)}\n{suggestion.reason or ''}"


def _known_to(owner: str, said: Said) -> set[str]:
    """Someone who could not see a memory did not get their words from it."""
    view = View(owner, None, "everywhere")
    return {phrase for memory, phrases in said if view.sees(memory) for phrase in phrases}


def _drop_suggestions(ctx: Context, said: Said) -> None:
    ids = {memory.id for memory, _ in said}
    suggestions = ctx.store.suggestions.find()
    known = {owner: _known_to(owner, said) for owner in {one.owner for one in suggestions}}
    for one in suggestions:
        draft = one.draft
        text = "\n".join([draft.text, draft.key or "", one.reason or "", *draft.tags])
        linked = ids.intersection([one.target_id, one.memory_id, *draft.derived_from])
        if linked or matching.repeats(text, known[one.owner]):
            ctx.store.suggestions.delete(one.id)


def _blank_checkpoints(ctx: Context, said: Said) -> None:
    conversations = {(memory.owner, memory.conversation) for memory, _ in said}
    for checkpoint in ctx.store.checkpoints.all():
        # An automatic one holds only the start of a message, which no phrase would find.
        if checkpoint.automatic and (checkpoint.owner, checkpoint.conversation) in conversations:
            ctx.store.checkpoints.delete(checkpoint)
            continue
        known = _known_to(checkpoint.owner, said)
        _blank_checkpoint(ctx, checkpoint, partial(matching.without, wanted=known))


def _blank_checkpoint(ctx: Context, checkpoint: Checkpoint, blank: Callable[[str], str]) -> None:
    blanked = replace(
        checkpoint,
        task=blank(checkpoint.task),
        pending=tuple(map(blank, checkpoint.pending)),
        context=checkpoint.context and blank(checkpoint.context),
    )
    if blanked != checkpoint:
        ctx.store.checkpoints.save(blanked)


def _drop_reasons(ctx: Context, said: Said) -> None:
    ids = {memory.id for memory, _ in said}
    known = _known_to(ctx.owner, said)
    texts.drop_reasons(
        ctx.store.db, lambda about, reason: about in ids or matching.repeats(reason, known)
    )
