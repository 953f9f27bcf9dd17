"""Storing the part of a live transcript that has not been read yet."""

import hashlib
import os
import time
from dataclasses import asdict
from pathlib import Path
from typing import IO, Any, NamedTuple

from memstrata.capture.intake import BATCH_CHARACTERS, Intake, turn_for
from memstrata.capture.parcels import Parcel, parcels
from memstrata.capture.readers.entry import Entry
from memstrata.capture.readers.tool_calls import ToolCalls
from memstrata.capture.readers.transcripts import Transcript
from memstrata.capture.switch import Admission
from memstrata.core.context import Context
from memstrata.core.formats import json_lines
from memstrata.core.formats.decoding import reading
from memstrata.core.remote.calls import served
from memstrata.domain.memory import digest
from memstrata.domain.names import clean

_TOPIC = "transcripts"
_BATCH_ENTRIES = 50
"""Smaller than for `ingest`, since the time is looked at between batches only."""
_SAMPLE_BYTES = 1024
_REREAD_BYTES = 4 << 20

Cursor = dict[str, Any]
"""How far a transcript has been read. It holds names and numbers, and none of what was said."""


class Capture(NamedTuple):
    added: int
    finished: bool
    """False if the time ran out; the next capture goes on from there."""
    conversation: str


def capture_transcript(
    ctx: Context, path: str | os.PathLike[str], *, seconds: float | None = None, skip: int = 0
) -> Capture:
    """Store what was added to a Claude Code or Codex transcript since the last capture.

    How far it has been read commits with the messages, so a failure loses nothing. A file that
    was cut or rewritten is read from its start, which stores nothing twice. No message
    that starts in the first `skip` bytes is stored.
    """
    deadline = time.monotonic() + (float("inf") if seconds is None else seconds)
    intake = Intake(ctx, "capture")
    name = ascii(os.path.realpath(path))
    with reading(path), Path(path).open("rb") as stream:
        cursor = _cursor(ctx, name)
        if cursor and cursor["sample"] == _sample(stream, cursor["offset"]):
            offset, transcript = cursor["offset"], Transcript(**cursor["transcript"])
            calls = _calls_between(stream, cursor.get("work"), offset, skip)
        else:
            offset, transcript, calls = 0, Transcript(clean(Path(path).stem)), ToolCalls()
        while True:
            batch, end, finished = _read(intake, transcript, calls, stream, offset, deadline, skip)
            if end > offset:
                offset = end
                sample = _sample(stream, offset)
                cursor = {"offset": offset, "sample": sample, "transcript": asdict(transcript)}
                cursor["work"] = calls.since
                _store(intake, batch, name, cursor)
            if finished or time.monotonic() > deadline:
                break
    return Capture(intake.counts["added"], finished, transcript.conversation)


@served("capture.cursor", "write", verbatim=("name",))
def _cursor(ctx: Context, name: str) -> Cursor | None:
    cursor: Cursor | None = ctx.store.state.get(_TOPIC, _key(ctx, name))
    return cursor


def _store(intake: Intake, batch: list[Entry], name: str, cursor: Cursor | None) -> None:
    ctx = intake.ctx
    if ctx.server:
        *first, last = parcels(intake, batch)
        for parcel in (*first, last):
            intake.counts.update(_receive(ctx, parcel, name, cursor if parcel is last else None))
        return
    drafts = [(part.folder, draft) for part in batch for draft in intake.drafts(part)]
    with ctx.store.write(turn=turn_for(drafts)):
        intake.store(drafts)
        if cursor:
            ctx.store.state.set(_TOPIC, _key(ctx, name), cursor, ctx.now())


@served("capture.transcript", "write", verbatim=("name", "cursor"))
def _receive(ctx: Context, parcel: Parcel, name: str, cursor: Cursor | None) -> dict[str, int]:
    intake = parcel.intake(ctx, "capture")
    _store(intake, parcel.entries, name, cursor)
    return dict(intake.counts)


def _key(ctx: Context, name: str) -> str:
    return digest(f"{ctx.owner}\0{name}")


def _read(
    intake: Intake,
    transcript: Transcript,
    calls: ToolCalls,
    stream: IO[bytes],
    offset: int,
    deadline: float,
    skip: int,
) -> tuple[list[Entry], int, bool]:
    """A batch from `offset` on, where it ends, and whether that is the end of the file."""
    batch: list[Entry] = []
    size = 0
    admits = Admission(intake, live=True).admits
    stream.seek(offset)
    for line in json_lines.lines(stream):
        record = json_lines.record_in(line)
        if record is None and not line.endswith(b"\n") and not stream.read(1):
            break  # The client is still writing this line.
        start, offset = offset, stream.tell()
        if record and start >= skip:
            calls.read(record, start)
        # A skipped line is read all the same, since it may name the conversation and its folder.
        if record and (entry := transcript.read(record)) and start >= skip:
            entry = calls.attach(entry)
            if admits(entry):
                batch += intake.parts(entry)
                size += len(entry.text)
        if len(batch) >= _BATCH_ENTRIES or size >= BATCH_CHARACTERS or time.monotonic() > deadline:
            return batch, offset, not stream.read(1)
    return batch, offset, True


def _calls_between(stream: IO[bytes], start: int | None, end: int, skip: int) -> ToolCalls:
    """The work that an earlier capture saw and found no message for. A cursor holds no text."""
    calls = ToolCalls()
    if start is not None and start >= max(skip, end - _REREAD_BYTES):
        stream.seek(start)
        while (offset := stream.tell()) < end:
            calls.read(json_lines.record_in(stream.readline(end - offset)) or {}, offset)
    return calls


def _sample(stream: IO[bytes], offset: int) -> str:
    """A fingerprint of both ends of the part before `offset`."""
    length, fingerprint = min(offset, _SAMPLE_BYTES), hashlib.sha256()
    for start in (0, offset - length):
        stream.seek(start)
        fingerprint.update(stream.read(length))
    return fingerprint.hexdigest()[:32]
