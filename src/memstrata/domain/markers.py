"""What is left of an erased memory, and what that marker keeps from coming back.

A marker stops the source that the text came from. It never stops a person who says the words again.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import datetime

from memstrata.domain.matching import FORGOTTEN, fold, is_telling
from memstrata.domain.memory import UNNAMED, Draft, Memory, digest, new_id
from memstrata.domain.view import View

_IDENTIFIER = re.compile(r"[\w.:@#/-]+", re.ASCII)
"""Not a title, and not an id to which a reader added `~` and a hash of the text."""
_HASH = re.compile(r"[0-9a-f]{32}")
_SHORTEST_SECRET = 4


def wordless(memory: Memory) -> Memory:
    """`memory` without anything that was made from its text."""
    return replace(
        memory,
        state="erased",
        content="",
        key=None,
        tags=(),
        details={},
        speaker=None,
        ref=None,
        # That there was a conversation keeps the marker private. Its name may be a title.
        conversation=memory.conversation and FORGOTTEN,
        position=None,
        # The version of an imported memory may be a hash of its text.
        parent=None,
        protected=False,
        strength=0.0,
    )


def marker_of(memory: Memory, eraser: str, now: datetime) -> Memory:
    """The row that takes the memory's place. It belongs to whoever erased it."""
    last = {"revision": memory.revision + 1, "version": new_id(), "updated_at": now}
    return replace(wordless(memory), owner=eraser, **last)  # type: ignore[arg-type]


def fingerprints(versions: Iterable[Draft]) -> set[str]:
    """Hashes of texts and origins. They would confirm a guess, so the store seals them."""
    return {name for draft in versions for name in (digest(draft.content), draft.origin) if name}


def named_origins(versions: Sequence[Draft], secret: str | None = None) -> set[str]:
    """The origins that may leave the store: of messages whose ids owe nothing to their text."""

    def is_plain(name: str, text: str) -> bool:
        folded = fold(name)
        quoted = len(name) >= _SHORTEST_SECRET and folded in fold(text)
        derived = quoted or _HASH.search(name) or (secret and secret in folded)
        return bool(_IDENTIFIER.fullmatch(name)) and not derived

    return {
        version.origin
        for version in versions
        if version.origin
        and version.conversation not in (None, UNNAMED)
        and all(
            is_plain(name or "", version.content) for name in (version.conversation, version.ref)
        )
    }


def keeps_out(
    draft: Draft, view: View, same_origin: Sequence[Memory], same_text: Sequence[Memory]
) -> bool:
    """Whether an entry that is bound for `view` is an erased one, read again.

    The markers may be of any scope.
    """
    # With no conversation to go by, a known id on other words is another message.
    if any(map(view.sees, same_origin)) and (same_text or draft.conversation != UNNAMED):
        return True
    if not same_text or not is_telling(draft.content):
        return False
    said, own = draft.occurred_at, [memory for memory in same_text if memory.owner == view.owner]
    if _is_message(draft):
        # Read into another scope, or from a fork of the conversation or a copy of its file.
        messages = filter(_is_message, own)
        return any(message in same_origin or said == message.occurred_at for message in messages)
    # An older copy of the notes, under any name.
    notes = (memory for memory in own if view.sees(memory) and not _is_message(memory))
    return any(said < note.updated_at if said else draft.source == "import" for note in notes)


def is_relearned(marker: Memory, owner: str, sources: Sequence[Memory]) -> bool:
    """Whether learning the marker's text from `sources` rests on nothing said since the erasure."""
    ours = marker.owner == owner or any(source.id in marker.derived_from for source in sources)
    return ours and all(source.occurred_at <= marker.updated_at for source in sources)


def _is_message(draft: Draft) -> bool:
    return draft.kind == "raw" and draft.conversation is not None
