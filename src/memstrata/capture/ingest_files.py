"""Ingesting files, folders and pipes."""

from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import IO

from memstrata.capture import repeats, repositories
from memstrata.capture.ingest_notes import take_notes
from memstrata.capture.intake import Intake
from memstrata.capture.parcels import Parcel, parcels
from memstrata.capture.readers.entry import Entry
from memstrata.capture.readers.inputs import Input, inputs_at, inputs_in
from memstrata.capture.readers.memory_index import linked_files
from memstrata.capture.readers.notes import NotesFile, read_notes
from memstrata.capture.readers.recognise import NOTES, TRANSCRIPTS, Source, entries, recognise
from memstrata.capture.switch import Admission
from memstrata.core.context import Context
from memstrata.core.formats.omissions import Omissions
from memstrata.core.remote.calls import served
from memstrata.domain import limits
from memstrata.domain.errors import UsageError


def take_files(
    intake: Intake,
    places: Sequence[Path | IO[bytes]],
    omissions: Omissions,
    progress: Callable[[str, int, int | None], None],
) -> Counter[str]:
    """Check everything, then store it. Returns how many files there were of each format."""
    with ExitStack() as resources:
        sources = list(_sources(places, resources, omissions))
        total = sum(source.input.size for source in sources)
        # A file of notes is read to its end before any of it is stored.
        is_alone = [source.format for source in sources] == [NOTES]
        for step in ("checking", "storing"):
            done = 0
            for source in sources:
                if step == "storing":
                    source.input.omissions = omissions
                    work = _store(intake, source)
                else:
                    work = _check(source) if source.can_fail and not is_alone else iter(())
                for _ in work:
                    progress(step, done + source.input.tell(), total)
                done += source.input.size
                progress(step, done, total)
    return Counter(source.format for source in sources)


def take_transcript(intake: Intake, said: Iterable[Entry]) -> Iterator[None]:
    """Store what a hook has not, and would have been allowed to. It pauses after each batch."""
    admitted = filter(Admission(intake, live=False).admits, said)
    return _take(intake, admitted, is_transcript=True)


def _take(intake: Intake, said: Iterable[Entry], is_transcript: bool) -> Iterator[None]:
    if intake.ctx.server:
        for parcel in parcels(intake, said):
            intake.counts.update(_receive(intake.ctx, parcel, is_transcript))
            yield
    else:
        new = repeats.not_captured(intake, said) if is_transcript else said
        yield from intake.take(repeats.continued(intake, new))


@served("ingest.messages", "write")
def _receive(ctx: Context, parcel: Parcel, is_transcript: bool) -> dict[str, int]:
    intake = parcel.intake(ctx, "ingest")
    deque(_take(intake, parcel.entries, is_transcript), maxlen=0)
    return dict(intake.counts)


def _sources(
    places: Sequence[Path | IO[bytes]], resources: ExitStack, omissions: Omissions
) -> Iterator[Source]:
    waiting: deque[Input] = deque()
    for place in places:
        if isinstance(place, Path):
            waiting += inputs_at(place, resources, omissions)
        else:
            waiting += inputs_in(place, "stdin", resources, omissions)
    seen: set[Path] = set()
    while waiting:
        found = waiting.popleft()
        if found.path in seen:
            continue
        seen |= {found.path} if found.path else set()
        if found.asked_for and not found.size:
            omissions.add("it is empty", found.name)
        if source := recognise(found):
            waiting += linked_files(found) if source.format == NOTES else ()
            yield source
        else:
            omissions.add("of no known format", found.name)


def _check(source: Source) -> Iterator[None]:
    """Fail now on what would fail halfway. What is left out is noted when it is read again."""
    try:
        if source.format != NOTES:
            yield from (None for number, _ in enumerate(entries(source)) if number % 1000 == 0)
        elif source.input.size > limits.MIB:
            read_notes(source.input)
        else:
            source.input.text()
    except UsageError as error:
        raise type(error)(f"{error}. Nothing was stored.") from None
    source.input.omissions = Omissions()


def _store(intake: Intake, source: Source) -> Iterator[None]:
    admits = Admission(intake, live=False).admits
    if source.format == NOTES:
        notes = read_notes(source.input)
        # Notes with a folder are what an agent kept of its conversations there.
        if not notes.folder or admits(Entry(text="", ref="", folder=notes.folder)):
            take_notes(intake, source.input.path, notes)
        return
    if source.layout == "text":
        # It may have been read as notes before it became a chat, or by an earlier version.
        take_notes(intake, source.input.path, NotesFile([], None))
    said = repositories.messages(source.input.path, _or_named(source))
    if source.format in TRANSCRIPTS:
        yield from take_transcript(intake, said)
    else:
        yield from _take(intake, said, is_transcript=False)


def _or_named(source: Source) -> Iterator[Entry]:
    """Its entries. A file that has none is named, unless its reader has said why."""
    found, entry = source.input, None
    before = found.omissions.counts.total()
    for entry in entries(source):
        yield entry
    if entry is None and found.omissions.counts.total() == before:
        found.leave("it holds no message, or only a subagent's")
