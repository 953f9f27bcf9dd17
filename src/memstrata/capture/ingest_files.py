"""Ingesting files, folders and pipes."""

from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import IO

from memstrata.capture import repositories
from memstrata.capture.ingest_notes import take_notes
from memstrata.capture.intake import Intake
from memstrata.capture.switch import Admission
from memstrata.core.context import Context
from memstrata.domain.errors import UsageError
from memstrata.formats.markdown import INDEX_NAME
from memstrata.formats.sources.entry import Entry
from memstrata.formats.sources.inputs import Input, file_input, inputs_at, inputs_in
from memstrata.formats.sources.notes import read_notes
from memstrata.formats.sources.recognise import NOTES, TRANSCRIPTS, Source, entries, recognise

_NAMES_SHOWN = 3


def take_files(
    intake: Intake,
    places: Sequence[Path | IO[bytes]],
    progress: Callable[[str, int, int | None], None],
) -> Counter[str]:
    """Check everything, then store it. Returns how many files there were of each format."""
    with ExitStack() as resources:
        sources = list(_sources(intake.ctx, places, resources))
        total = sum(source.input.size for source in sources)
        for step, work in (("checking", _check), ("storing", _store)):
            done = 0
            for source in sources:
                for _ in work(intake, source):
                    progress(step, done + source.input.tell(), total)
                done += source.input.size
                progress(step, done, total)
    return Counter(source.format for source in sources)


def _sources(
    ctx: Context, places: Sequence[Path | IO[bytes]], resources: ExitStack
) -> Iterator[Source]:
    waiting: deque[Input] = deque()
    for place in places:
        if isinstance(place, Path):
            waiting += inputs_at(place, resources)
        else:
            waiting += inputs_in(place, "stdin", resources)
    seen: set[Path] = set()
    unknown = []
    while waiting:
        found = waiting.popleft()
        if found.path in seen:
            continue
        seen |= {found.path} if found.path else set()
        if found.asked_for and not found.size:
            ctx.notice(f"{found.name} is empty.")
        source = recognise(found)
        if source is None:
            unknown.append(found.name)
            continue
        if source.format == NOTES and found.path and found.path.name.lower() == INDEX_NAME:
            index = read_notes(found)
            waiting += (file_input(path, asked_for=False) for path in index.linked)
            if count := index.unread_links:
                ctx.notice(f"{found.name}: left out {count} link(s) to no file inside its folder.")
        yield source
    if unknown:
        more = f" and {len(unknown) - _NAMES_SHOWN} more" if unknown[_NAMES_SHOWN:] else ""
        ctx.notice(f"Left out, as of no known format: {', '.join(unknown[:_NAMES_SHOWN])}{more}.")


def _check(_: Intake, source: Source) -> Iterator[None]:
    """Fail now on what would fail halfway. No line of a transcript can."""
    try:
        if source.format == NOTES:
            source.input.text()
        elif source.format not in TRANSCRIPTS:
            yield from (None for number, _ in enumerate(entries(source)) if number % 1000 == 0)
    except UsageError as error:
        raise type(error)(f"{error}. Nothing was stored.") from None


def _store(intake: Intake, source: Source) -> Iterator[None]:
    admits = Admission(intake, live=False).admits
    if source.format == NOTES:
        notes = read_notes(source.input)
        # Notes with a folder are what an agent kept of its conversations there.
        if not notes.folder or admits(Entry(text="", ref="", folder=notes.folder)):
            take_notes(intake, source.input.path, notes)
        return
    said = repositories.messages(source.input.path, entries(source))
    yield from intake.take(filter(admits, said) if source.format in TRANSCRIPTS else said)
