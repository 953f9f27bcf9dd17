"""An app's messages, appended to their conversation as it goes on."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any

from memstrata.capture.intake import Intake
from memstrata.capture.lining_up import places_in
from memstrata.capture.readers.messages import Messages, spoken
from memstrata.core import end_users, markers
from memstrata.core.context import Context
from memstrata.domain import metadata as metadatas
from memstrata.domain.errors import UsageError
from memstrata.domain.memory import Draft, digest, new_id
from memstrata.domain.names import conversation_name
from memstrata.domain.view import View

_NO_ID = "said-"
"""Starts the ref of a message that has neither id nor time. Its words' digest and chance follow."""
_REUSED_ID = (
    "A message replaced an earlier one with the same id, whose words are now only in `history`."
    " To keep both, give each its own id."
)
_CLOSED_ID = (
    "A message was left out, as its id is that of an erased one. To keep it, give it a new id."
)


def append(
    ctx: Context,
    messages: Iterable[Mapping[str, Any]],
    conversation: str | None = None,
    metadata: Mapping[str, Any] | None = None,
) -> list[str]:
    """Store what was said, all or none, and return the id of each message that is in the store."""
    if ctx.workspace == end_users.SHARED and not ctx.end_user:
        raise UsageError(
            "messages are private, so no end user could read these; use `shared.remember` for what"
            " all may read, or `user(id).add`"
        )
    common = metadatas.checked({} if metadata is None else metadata)
    named = {} if conversation is None else {"conversation": conversation_name(conversation)}
    intake, reader = Intake(ctx, "app"), Messages()
    drafts: list[Draft] = []
    for message in spoken(messages):
        entry = reader.read({**message, **named})
        if not (message.get("id") or entry.time):
            entry = replace(entry, ref=f"{_NO_ID}{digest(entry.author + entry.text)}.{new_id()}")
        drafts += intake.drafts(replace(entry, metadata={**common, **message.get("metadata", {})}))
    ids: list[str] = []
    if drafts:
        with ctx.store.write(turn="own" if ctx.end_user else "common"):
            view = intake.view(intake.project(None), None)
            for _, same in groupby(drafts, lambda draft: draft.conversation):
                kept = _not_erased(ctx, _lined_up(intake, view, list(same)), view)
                ids += intake.store([(None, draft) for draft in kept])
    if intake.counts["revised"]:
        ctx.listener(_REUSED_ID, True)
    return ids


def _lined_up(intake: Intake, view: View, given: list[Draft]) -> Sequence[Draft]:
    """`given`, where the history is being sent again with the refs that it already has."""
    if len(given) == 1 or not any(map(_has_no_id, given)):
        return given
    memories, name = intake.ctx.store.memories, given[0].conversation or ""
    known, end = intake.stored(given, view), memories.next_position(view.owner, name)
    anchors = [
        held.position - at
        for at, draft in enumerate(given)
        if (held := known.get(draft.origin)) and held.position is not None
    ][:1]
    # Twice as far back as the list is long leaves room for duplicates among the stored.
    first = max(0, min([end - 2 * len(given), *anchors]))
    refs = memories.refs(view.owner, name, first)
    words = {position: _words(refs.get(position)) for position in range(first, end)}
    places = places_in(words, [_words(draft.ref) for draft in given], anchors)
    return [
        replace(draft, ref=refs[places[at]]) if places.get(at) in refs else draft
        for at, draft in enumerate(given)
        # Where a place has no message, that one was erased. One with an id has its marker.
        if at not in places or places[at] in refs or not _has_no_id(draft)
    ]


def _has_no_id(draft: Draft) -> bool:
    return _words(draft.ref) != draft.ref


def _words(ref: str | None) -> str | None:
    return ref.partition(".")[0] if ref and ref.startswith(_NO_ID) else ref


def _not_erased(ctx: Context, drafts: Sequence[Draft], view: View) -> list[Draft]:
    """The markers of a user who was erased whole are no longer under their name.

    Such a user starts anew, and so may their ids. Any other erased id is closed, since its new
    words may be the old ones, edited.
    """
    former = View(end_users.pseudonym(ctx.owner), None, "global")
    erased = markers.kept_out(ctx, drafts, former) if ctx.end_user else set()
    if erased:
        erased -= markers.with_other_words(ctx, drafts, former)
    closed = erased | markers.kept_out(ctx, drafts, view)
    if any(
        not any(markers.of_text(ctx, draft.content, whose) for whose in (view, former))
        for draft in drafts
        if draft.origin in closed
    ):
        ctx.listener(_CLOSED_ID, True)
    return [draft for draft in drafts if draft.origin not in erased]
