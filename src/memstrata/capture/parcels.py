"""Sending entries to a server: they are read and redacted here, and stored there."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from memstrata.capture.intake import BATCH_CHARACTERS, Intake
from memstrata.capture.readers.entry import Entry
from memstrata.core.context import Context
from memstrata.domain import limits, validation
from memstrata.domain.memory import digest
from memstrata.domain.project import Place, checked_place

_USUAL_ENTRIES = 500
_MOST_ENTRIES = 5000
_MOST_BYTES = limits.BODY_BYTES // 4


@dataclass(frozen=True)
class Parcel:
    entries: list[Entry]
    scope: str | None
    places: dict[str, Place]
    """What the entries' folders stand for. Only the sender can look at a folder."""

    def intake(self, ctx: Context, source: str) -> Intake:
        validation.count(len(self.places), "the number of folders", low=0, high=_MOST_ENTRIES)
        places = {name: checked_place(place) for name, place in self.places.items()}
        return Intake(ctx, source, self.scope, places)


def parcels(intake: Intake, entries: Iterable[Entry]) -> Iterator[Parcel]:
    """At least one. A conversation stays in one if it can, so that its repeats are counted once."""
    batch: list[Entry] = []
    size = 0
    for part in (part for entry in entries for part in intake.parts(entry)):
        is_full = len(batch) >= _USUAL_ENTRIES or size >= BATCH_CHARACTERS
        must_go = len(batch) >= _MOST_ENTRIES or size >= _MOST_BYTES
        if must_go or (is_full and part.conversation != batch[-1].conversation):
            yield parcel(intake, batch)
            batch, size = [], 0
        batch.append(part)
        size += len(f"{part.text}{part.work}{part.metadata}".encode())
    yield parcel(intake, batch)


def parcel(intake: Intake, parts: list[Entry], *folders: str | None) -> Parcel:
    """`parts` are from `Intake.parts`. `folders` are others that the server will be told of."""
    named = filter(None, {*folders, *(part.folder for part in parts)})
    return Parcel(
        [replace(part, folder=label_of(part.folder)) for part in parts],
        intake.scope,
        {label_of(folder) or "": intake.context_in(folder).place for folder in named},
    )


def label_of(folder: str | None) -> str | None:
    """A path may look like a secret, and would not come through redaction whole."""
    return digest(ascii(folder))[:12] if folder else None
