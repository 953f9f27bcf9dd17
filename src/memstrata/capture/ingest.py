"""Taking in conversations and notes as raw evidence. Doing it again adds only what is new."""

import io
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any

from memstrata.capture import repeats
from memstrata.capture.intake import Intake
from memstrata.capture.readers.entry import Entry
from memstrata.capture.readers.messages import Messages, metadata_of
from memstrata.capture.readers.sdk_messages import is_one_message, plain_messages
from memstrata.core.context import Context
from memstrata.core.formats.omissions import Omission, Omissions
from memstrata.domain.errors import UsageError

File = str | os.PathLike[str] | IO[bytes]
IngestSource = Iterable[object] | File
Progress = Callable[[str, int, int | None], None]
"""Hears the step (`checking`, `storing` or `embedding`), how much is done, and of how much."""

_FILE_TYPES = (str, os.PathLike, io.BufferedIOBase, io.RawIOBase)


@dataclass(frozen=True, slots=True, kw_only=True)
class IngestReport:
    """What became of the entries that were read."""

    added: int = 0
    revised: int = 0
    unchanged: int = 0
    archived: int = 0
    """Notes that are no longer in their file."""
    skipped: int = 0
    """Messages in which nobody said anything, or nothing that was not private."""
    erased: int = 0
    """Entries left out because they were erased before."""
    embedded: int = 0
    files: Mapping[str, int] = field(default_factory=dict)
    """How many were read of each format."""
    left_out: Mapping[str, int] = field(default_factory=dict)
    """How many files and parts of files were not stored, by reason."""
    omissions: Sequence[Omission] = ()
    """The first thousand of those for each reason."""

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def ingest(
    ctx: Context,
    source: IngestSource,
    *,
    embed: bool = True,
    scope: str | None = None,
    progress: Progress | None = None,
) -> IngestReport:
    """Store messages given as dicts, or what is in files, folders and binary streams."""
    intake = Intake(ctx, "ingest", scope)
    tell = progress or (lambda step, done, total: None)
    given: Any = [source] if isinstance(source, _FILE_TYPES) or is_one_message(source) else source
    if not isinstance(given, Iterable) or isinstance(given, bytes | io.TextIOBase):
        raise UsageError("give ingest a list of messages, a path, or a file opened in binary mode")
    rest = iter(given)
    first = list(islice(rest, 1))
    files: dict[str, int] = {}
    omissions = Omissions()
    if first and isinstance(first[0], _FILE_TYPES):
        # Imported here so that a hook, which passes dicts, loads no parser.
        from memstrata.capture.ingest_files import take_files

        files |= take_files(intake, [_place(item) for item in chain(first, rest)], omissions, tell)
        for sentence in omissions.sentences():
            ctx.notice(sentence)
    else:
        total = len(given) if isinstance(given, Sequence) else None
        if total:
            deque(_entries(given), maxlen=0)
        for _ in intake.take(repeats.continued(intake, _entries(chain(first, rest)))):
            tell("storing", min(intake.counts.total(), total or intake.counts.total()), total)
    embedded = _embed(ctx, intake.counts.total(), tell) if embed else 0
    return IngestReport(
        **intake.counts,
        embedded=embedded,
        files=files,
        left_out=dict(omissions.counts),
        omissions=omissions.listed,
    )


def _place(item: Any) -> Path | IO[bytes]:
    if isinstance(item, io.IOBase):
        return item  # type: ignore[return-value]
    if not isinstance(item, _FILE_TYPES) or not str(item) or "\0" in str(item):
        raise UsageError("give ingest either paths or messages; one of these is not a path")
    return Path(os.path.expanduser(item))  # type: ignore[arg-type]  # noqa: PTH111


def _entries(records: Iterable[object]) -> Iterator[Entry]:
    messages = Messages()
    for number, record in enumerate(records, 1):
        try:
            for plain in plain_messages(record):
                yield replace(messages.read(plain), metadata=metadata_of(plain))
        except UsageError as error:
            raise type(error)(f"message {number}: {error}") from None


def _embed(ctx: Context, entries: int, progress: Progress) -> int:
    """Unchanged entries count too, so that a second run finishes what a stopped one left."""
    from memstrata.recall.vectors import embed_newest

    return embed_newest(ctx, entries, lambda done, total: progress("embedding", done, total))
