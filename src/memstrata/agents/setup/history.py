"""Reading the conversations that clients kept from before `setup`, the newest first."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from functools import cache, partial
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from memstrata.agents.clients import Client
from memstrata.capture.ingest import Progress
from memstrata.capture.ingest_files import take_transcript
from memstrata.capture.intake import Intake
from memstrata.capture.readers.entry import Entry
from memstrata.capture.readers.inputs import file_input
from memstrata.capture.readers.recognise import TRANSCRIPTS, entries, recognise
from memstrata.capture.storing import save_checkpoint
from memstrata.core import checkpoints
from memstrata.core.context import Context
from memstrata.core.remote import choosing
from memstrata.core.workspace import local_path
from memstrata.domain.errors import UsageError
from memstrata.domain.names import stored_name
from memstrata.learning import learner
from memstrata.learning.ingesting import absorb_on_server
from memstrata.recall import vectors


class Conversation(NamedTuple):
    client: str
    first: Entry
    time: datetime
    """Of its last words."""
    messages: Callable[[], Iterable[Entry]]


def find(ctx: Context, client: Client, *, everywhere: bool) -> Iterator[Conversation]:
    """Those that began in this project, or in any. It stores nothing."""
    here = {*ctx.place.keys[:1], *ctx.place.remotes}

    @cache
    def is_wanted(folder: str | None) -> bool:
        if everywhere and folder and ctx.server:
            # A project that has another server, or none, keeps its conversations from this one.
            theirs = choosing.chosen(ctx.folders, ctx.stack, local_path(folder), ctx.warn)
            return theirs == ctx.server.address
        if everywhere or not folder:
            return everywhere
        there = replace(ctx, workspace=local_path(folder)).place
        return not here.isdisjoint((*there.keys, *there.remotes))

    for path in client.history():
        try:
            yield from (
                conversation
                for conversation in _in_file(client.name, path)
                if is_wanted(conversation.first.folder)
            )
        except UsageError as error:
            ctx.warn(f"Left out: {error}")


def read(ctx: Context, found: Sequence[Conversation], progress: Progress) -> int:
    """Store them and learn from them, and count the new messages. It may be stopped at any time."""
    intake = Intake(ctx, "ingest")
    for done, conversation in enumerate(
        sorted(found, key=lambda conversation: conversation.time, reverse=True)
    ):
        progress("reading", done, len(found))
        try:
            for _ in take_transcript(intake, conversation.messages()):
                progress("reading", done, len(found))
        except UsageError as error:
            ctx.warn(f"Left out: {error}")
        if not ctx.server:
            _note_last_activity(intake, conversation)
            learner.learn(ctx, pulse=partial(progress, "reading", done, len(found)))
    # Last, since it is slow and the start block does not need it.
    if ctx.server:
        absorb_on_server(ctx, progress)
    else:
        vectors.backfill(ctx, progress=partial(progress, "embedding"))
    return intake.counts["added"]


def _in_file(client: str, path: Path) -> Iterator[Conversation]:
    source = recognise(file_input(path, asked_for=False))
    if source is None or source.format not in TRANSCRIPTS:
        return
    if source.layout == "database":
        for _, grouped in groupby(entries(source), key=lambda entry: entry.conversation):
            said = list(grouped)
            yield Conversation(client, said[0], said[-1].time or _changed(path), said.copy)
    elif first := next(entries(source), None):
        yield Conversation(client, first, _changed(path), partial(entries, source))


def _changed(path: Path) -> datetime:
    return datetime.fromtimestamp(path.stat().st_mtime, UTC)


def _note_last_activity(intake: Intake, conversation: Conversation) -> None:
    """As a hook would have, for the newest conversation in each working copy."""
    if folder := conversation.first.folder:
        time = min(conversation.time, intake.ctx.now())
        there = replace(intake.context_in(folder), clock=lambda: time)
        if not checkpoints.in_effect(there):
            name = stored_name(conversation.first.conversation or "")
            save_checkpoint(there, name, name)
