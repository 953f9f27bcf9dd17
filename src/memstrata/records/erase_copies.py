"""Removing an erased memory's text from checkpoints, suggestions and audit reasons.

All three are private to their owner, so only the caller's are ever found or changed.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from memstrata.core.context import Context
from memstrata.domain import matching
from memstrata.domain.audit import AuditEntry
from memstrata.domain.checkpoint import Checkpoint
from memstrata.domain.memory import Memory
from memstrata.domain.suggestion import Suggestion

Cut = Callable[[str], str]
"""Gives a text back without the words that are being erased."""


class Traces(NamedTuple):
    checkpoints: list[Checkpoint]
    suggestions: list[Suggestion]
    reasons: list[int]
    """The `seq` of each audit entry."""

    def counts(self) -> dict[str, int]:
        return {name: len(found) for name, found in self._asdict().items()}

    def without(self, other: "Traces") -> "Traces":
        checkpoints, reasons = set(other.checkpoints), set(other.reasons)
        suggestions = {suggestion.id for suggestion in other.suggestions}
        return Traces(
            [checkpoint for checkpoint in self.checkpoints if checkpoint not in checkpoints],
            [suggestion for suggestion in self.suggestions if suggestion.id not in suggestions],
            [seq for seq in self.reasons if seq not in reasons],
        )


def made_from(ctx: Context, memories: Sequence[Memory]) -> Traces:
    """Automatic checkpoints of their conversations, and suggestions and reasons about them."""
    ids = {memory.id for memory in memories}
    conversations = {memory.conversation for memory in memories if memory.kind == "raw"} - {None}
    return Traces(
        [
            checkpoint
            for checkpoint in _checkpoints(ctx)
            if checkpoint.conversation in conversations
        ],
        [
            suggestion
            for suggestion in _suggestions(ctx)
            if not ids.isdisjoint(suggestion.memory_ids)
        ],
        [seq for seq, entry in _reasons(ctx) if entry.memory_id in ids],
    )


def holding(ctx: Context, cut: Cut) -> Traces:
    """The checkpoints, suggestions and reasons that `cut` would change."""

    def holds(*texts: str | None) -> bool:
        return any(cut(text) != text for text in texts if text)

    return Traces(
        [checkpoint for checkpoint in _checkpoints(ctx) if checkpoint.changed(cut) != checkpoint],
        [
            suggestion
            for suggestion in _suggestions(ctx)
            if holds(matching.all_words(suggestion.draft), suggestion.reason)
        ],
        [seq for seq, entry in _reasons(ctx) if holds(entry.reason)],
    )


def remove(ctx: Context, traces: Traces, cut: Cut | None = None) -> None:
    """Inside the caller's write. With `cut`, a checkpoint keeps its other words."""
    for checkpoint in traces.checkpoints:
        ctx.store.checkpoints.put(checkpoint.changed(cut) if cut else checkpoint.cleared())
    for suggestion in traces.suggestions:
        ctx.store.suggestions.erase(suggestion.id, suggestion.owner, ctx.now())
    for seq in traces.reasons:
        ctx.store.audit.erase_reason(seq)


def _checkpoints(ctx: Context) -> list[Checkpoint]:
    return [
        checkpoint for checkpoint in ctx.store.checkpoints.all() if checkpoint.owner == ctx.owner
    ]


def _reasons(ctx: Context) -> list[tuple[int, AuditEntry]]:
    given = ctx.store.audit.with_reasons(ctx.owner)
    return [(seq, entry) for seq, entry in given if entry.reason != matching.FORGOTTEN]


def _suggestions(ctx: Context) -> list[Suggestion]:
    return ctx.store.suggestions.find(ctx.view("everywhere"))
