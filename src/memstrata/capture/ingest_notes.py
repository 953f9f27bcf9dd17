"""Keeping the store in step with a file of notes as it is edited."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from memstrata.capture import moved_notes, repositories
from memstrata.capture.intake import BATCH_ENTRIES, Intake, batched
from memstrata.capture.parcels import Parcel, label_of, parcel
from memstrata.capture.readers.notes import TOPIC_REF, NotesFile
from memstrata.core import markers
from memstrata.core.context import Context
from memstrata.core.remote.calls import served
from memstrata.domain.memory import Draft, Memory, digest
from memstrata.domain.view import View
from memstrata.records import forgetting
from memstrata.store import notes_state
from memstrata.store.database import batches
from memstrata.text.terms import text_terms

_TOPIC = notes_state.TOPIC
"""For each file, its refs at the last reading with a digest of what each said."""
_ALIKE = 0.5
"""The share of their words that two entries have in common when one is an edit of the other."""
_TELLING = 50
"""A word in more entries than this says little about which of them was edited."""
_COMPARED = 3_000_000
"""Characters of the entries that left a file, among which the originals of edits are sought."""


class DraftedNotes(NamedTuple):
    file: str | None
    folder: str | None
    by_ref: dict[str, Draft]
    is_cut: bool


def drafted_notes(intake: Intake, path: Path | None, notes: NotesFile) -> DraftedNotes:
    """A file's notes as they may be stored. It writes nothing."""
    return _drafted(intake, *_named(intake, path, notes))


def _named(intake: Intake, path: Path | None, notes: NotesFile) -> tuple[str | None, NotesFile]:
    """The file's name, and its notes with that in their refs."""
    file = _name_of(intake.ctx, path, intake.has_project(notes.folder)) if path else None
    written = repositories.notes(path, notes.entries)
    entries = [replace(e, ref=f"{file or 'stdin'}#{e.ref}", file=file) for e in written]
    return file, notes._replace(entries=entries)


def _drafted(intake: Intake, file: str | None, notes: NotesFile) -> DraftedNotes:
    drafts = {draft.ref or "": draft for entry in notes.entries for draft in intake.drafts(entry)}
    return DraftedNotes(file, notes.folder, drafts, notes.is_cut)


def take_notes(intake: Intake, path: Path | None, notes: NotesFile) -> None:
    """Add what is new, revise what was edited, and archive what has left the file."""
    if not intake.ctx.server:
        store_notes(intake, drafted_notes(intake, path, notes))
        return
    # In one call, since a note that is missing from it has left the file.
    file, notes = _named(intake, path, notes)
    parts = [part for entry in notes.entries for part in intake.parts(entry)]
    whole = parcel(intake, parts, notes.folder)
    intake.counts.update(_receive(intake.ctx, whole, file, label_of(notes.folder), notes.is_cut))


@served("ingest.notes", "write", verbatim=("folder",))
def _receive(
    ctx: Context, notes: Parcel, file: str | None, folder: str | None, is_cut: bool
) -> dict[str, int]:
    intake = notes.intake(ctx, "ingest")
    store_notes(intake, _drafted(intake, file, NotesFile(notes.entries, folder, is_cut)))
    return dict(intake.counts)


def store_notes(intake: Intake, notes: DraftedNotes) -> None:
    ctx, (file, folder, drafts, is_cut) = intake.ctx, notes
    with ctx.store.write():
        project = intake.project(folder)

    def key(name: str) -> str:
        return digest(f"{project or ctx.owner}\0{name!a}")

    view = intake.view(project, folder)
    before: dict[str, str] = (file and ctx.store.state.get(_TOPIC, key(file))) or {}
    if file and not before:
        before = moved_notes.adopt(intake, file, drafts, view, key)
    now = {ref: digest(draft.content) for ref, draft in drafts.items()}
    if is_cut:
        # The notes that were not read may well be in the file still.
        now = before | now
    settled: set[str | None] = set()
    if file and before != now:
        changed = [draft for ref, draft in drafts.items() if before.get(ref) != now[ref]]
        gone = [Draft(content="", ref=ref) for ref in before if ref not in now]
        kept = _reworded_by_the_user(intake, changed, before, view)
        intake.counts["unchanged"] += len(kept)
        # With their old digests, the next reading comes to the same conclusion.
        now |= {ref: before[ref] for ref in kept}
        changed = [draft for draft in changed if draft.ref not in kept]
        settled = _follow_edits(intake, changed, gone, before, view) | kept
    for batch in batched((folder, draft) for draft in drafts.values() if draft.ref not in settled):
        with ctx.store.write():
            intake.store(batch)
    if file and before != now:
        with ctx.store.write():
            held = notes_state.of_stored_notes(ctx.store.db.connection, now)
            ctx.store.state.set(_TOPIC, key(file), held, ctx.now())


def _name_of(ctx: Context, path: Path, in_project: bool) -> str:
    """Within a repository a file has one name, whichever clone or worktree it is read from."""
    root = ctx.place.worktree.split(":", 2)[-1]
    if in_project and ctx.place.in_git and path.is_relative_to(root):
        return path.relative_to(root).as_posix()
    return str(path)


def _reworded_by_the_user(
    intake: Intake, changed: list[Draft], before: dict[str, str], view: View
) -> set[str]:
    """The refs of notes that have only a new heading, and whose memory was edited meanwhile."""
    same_words = (
        draft for draft in changed if draft.ref in before and f"#{TOPIC_REF}" not in draft.ref
    )
    return {
        memory.ref
        for batch in batches(same_words, BATCH_ENTRIES)
        for memory in intake.stored(batch, view).values()
        if memory.ref and memory.state != "erased" and digest(memory.content) != before[memory.ref]
    }


def _follow_edits(
    intake: Intake,
    changed: list[Draft],
    gone: list[Draft],
    before: Container[str | None],
    view: View,
) -> set[str | None]:
    """Change the memories that are stored already, and return the refs thus dealt with."""
    ctx = intake.ctx
    edits: dict[str, Draft] = {}
    new: list[Draft] = []
    for batch in batches(changed, BATCH_ENTRIES):
        stored, erased = intake.stored(batch, view), markers.kept_out(ctx, batch, view)
        for draft in (draft for draft in batch if draft.origin not in erased):
            if memory := stored.get(draft.origin):
                edits[memory.id] = draft
            else:
                new.append(draft)
    left: dict[str, str] = {}
    room = _COMPARED
    for batch in batches(gone, BATCH_ENTRIES):
        for memory in intake.stored(batch, view).values():
            if memory.state == "active":
                room -= len(memory.content)
                left[memory.id] = memory.content if room > 0 else ""
    edits.update(_pairs(new, left))
    for ids in batches(dict.fromkeys([*edits, *left]), BATCH_ENTRIES):
        with ctx.store.write():
            for memory in ctx.store.memories.by_id(ids).values():
                _apply(intake, memory, edits.get(memory.id), is_back=memory.ref not in before)
    return {draft.ref for draft in edits.values()}


def _apply(intake: Intake, memory: Memory, draft: Draft | None, *, is_back: bool) -> None:
    """`is_back` tells a note that returned to its file from one that the user archived."""
    ctx = intake.ctx
    if memory.state == "erased":
        intake.counts["erased"] += bool(draft)
    elif draft is None:
        if not memory.protected:
            written = forgetting.archive(ctx, memory)
            intake.counts["archived"] += written.outcome == "revised"
    elif is_back and memory.state == "archived" and not (ctx.author == "model" and memory.trusted):
        back = forgetting.restore(ctx, memory, "as it was").memory
        if back.content != draft.content:
            intake.revise(back, draft)
        else:
            intake.counts["revised"] += 1
    elif memory.content == draft.content:
        intake.counts["unchanged"] += 1
    else:
        intake.revise(memory, draft)


def _pairs(new: list[Draft], left: dict[str, str]) -> Iterator[tuple[str, Draft]]:
    """For entries that left the file, by id, the new entry that is an edit of each."""
    words = {memory_id: _terms(text) for memory_id, text in left.items() if text}
    holders: dict[str, list[str]] = defaultdict(list)
    for memory_id, held in words.items():
        for word in held:
            holders[word].append(memory_id)
    matches = []
    for number, draft in enumerate(new if left else []):
        said = _terms(draft.content)
        shared = Counter(
            memory_id
            for word in said & holders.keys()
            if len(holders[word]) <= _TELLING
            for memory_id in holders[word]
        )
        for memory_id, _ in shared.most_common(3):
            likeness = len(said & words[memory_id]) / len(said | words[memory_id])
            matches.append((-likeness, number, memory_id))
    paired: set[int | str] = set()
    for unlikeness, number, memory_id in sorted(matches):
        if -unlikeness >= _ALIKE and paired.isdisjoint((number, memory_id)):
            paired |= {number, memory_id}
            yield memory_id, new[number]


def _terms(text: str) -> set[str]:
    return set(text_terms(text))
