"""Skipping the messages that a forked conversation copies, which keep their ids."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from memstrata.core.context import Context
from memstrata.domain.memory import Draft, digest

_TOPIC = "forks"
"""The conversations that open with a message, by its id. This outlasts an erasure of them."""
_UUID = r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_MOST_MISSES = 20
"""Copies come first, so after this many messages in a row that are none, no more will be."""


class Forks:
    """For one run of `ingest` or of a capture. Its calls belong inside the caller's write."""

    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx
        self._relatives: dict[str, set[str]] = {}
        self._misses: Counter[str] = Counter()

    def originals(self, drafts: Sequence[Draft]) -> Iterator[tuple[Draft, Draft]]:
        """Drafts, each with what it would be in a conversation that it may be copied from."""
        messages = (
            draft for draft in drafts if draft.conversation and re.match(_UUID, draft.ref or "")
        )
        for name, group in groupby(messages, key=lambda draft: draft.conversation or ""):
            said = list(group)
            if name not in self._relatives:
                self._relatives[name] = self._opening_with(said[0].ref, name)
            for draft in said:
                self._look_for(draft, name)
            for relative in self._relatives[name] - {name}:
                yield from ((draft, replace(draft, conversation=relative)) for draft in said)

    def _opening_with(self, ref: str | None, name: str) -> set[str]:
        ctx = self._ctx
        key = digest(f"{ctx.owner}\0{ref}")
        known = set(ctx.store.state.get(_TOPIC, key) or ())
        if not ctx.store.memories.next_position(ctx.owner, name):
            ctx.store.state.set(_TOPIC, key, sorted({*known, name}), ctx.now())
        return known

    def _look_for(self, draft: Draft, name: str) -> None:
        """A fork that was made after a compaction does not open as its parent does."""
        if self._misses[name] < _MOST_MISSES and draft.ref and draft.occurred_at:
            memories = self._ctx.store.memories
            holders = memories.conversations_with(self._ctx.owner, draft.ref, draft.occurred_at)
            self._relatives[name].update(holders)
            self._misses[name] = 0 if holders else self._misses[name] + 1
