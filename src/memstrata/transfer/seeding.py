"""For each kind of file that `import` reads: check and ask about its items, then store them.

Reading, checking and questions all come before the write, so that nobody else waits for them.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, nullcontext
from dataclasses import replace
from typing import NamedTuple

from memstrata.capture import repositories
from memstrata.capture.ingest_notes import drafted_notes, store_notes
from memstrata.capture.intake import Intake, batched
from memstrata.capture.readers.entry import Entry
from memstrata.core.context import Context
from memstrata.core.identity import project_for_write
from memstrata.domain import validation
from memstrata.domain.completion import natural_key
from memstrata.domain.memory import Draft, Memory
from memstrata.domain.portable import Dossier, KeyedProject, Part
from memstrata.domain.quoting import one_line
from memstrata.text.redaction import redact
from memstrata.transfer.formats.export_json import Export
from memstrata.transfer.formats.importable import Importable, Kernle, Notes, Statements
from memstrata.transfer.formats.table import Table
from memstrata.transfer.import_report import ImportReport, Item, Review
from memstrata.transfer.merging import Answers, Merge
from memstrata.transfer.restoring import Restore
from memstrata.transfer.spool import Spool

Apply = Callable[[Context], None]
"""Stores the items, inside the caller's write."""


class Request(NamedTuple):
    report: ImportReport
    review: Review | None
    scope: str | None
    prefer: str | None
    resources: ExitStack
    tracked_as: str | None = None
    """The file's name in the repository that tracks it."""


def format_name(found: Importable) -> str:
    if isinstance(found, Statements):
        return found.format
    return {Export: "memstrata", Kernle: "kernle", Notes: "markdown", Table: "csv"}[type(found)]


def prepare(ctx: Context, found: Importable, request: Request) -> Apply:
    match found:
        case Export():
            return _export(ctx, found, request)
        case Kernle():
            return _kernle(ctx, found, request)
        case Notes():
            return _notes(ctx, found, request)
        case Table():
            if found.unread_columns:
                ctx.notice(f"Columns not read: {one_line(', '.join(found.unread_columns))}")
            request.report.skipped.update(found.skipped)
            return _raw(found.drafts, request)
        case Statements():
            intake = Intake(ctx, "import")
            return _raw(
                [draft for entry in found.entries for draft in intake.drafts(entry)], request
            )


def _export(ctx: Context, export: Export, request: Request) -> Apply:
    parts: Spool[Part] = request.resources.enter_context(Spool(ctx.folders.data))
    ids, projects = set(), set()
    for part in export.parts():
        parts.append(part)
        if isinstance(part, Dossier):
            ids.add(part.memory.id)
        elif isinstance(part, KeyedProject):
            projects.add(part.project.id)
    answers = _answers(ctx, (part for part in parts if isinstance(part, Dossier)), request)

    def apply(ctx: Context) -> None:
        everyone = export.owner is None
        merge = Merge(ctx, request.report, answers, request.prefer, ids, all_owners=everyone)
        with ctx.store.write(turn="stack") if everyone else nullcontext():
            Restore(ctx, merge, export.owner, projects).run(parts)
            merge.revive_used()

    return apply


def _kernle(ctx: Context, found: Kernle, request: Request) -> Apply:
    # Kernle's records have no history to keep, so the user's words take their place outright.
    answers = _answers(ctx, map(Dossier, found.memories), request)
    declined = {name: text for name, text in answers.items() if text is None}
    edited = [
        validation.checked(replace(memory, content=text))
        if (text := answers.get(memory.id))
        else memory
        for memory in found.memories
    ]
    # A model may add to a stack, but it settles no conflict and vouches for nothing.
    memories = (
        [replace(memory, author="model") for memory in edited] if ctx.author == "model" else edited
    )

    def apply(ctx: Context) -> None:
        ids = {memory.id for memory in memories}
        merge = Merge(ctx, request.report, declined, request.prefer, ids, is_ours=False)
        project = project_for_write(ctx, request.scope) if memories else None
        for memory in _keyed(memories):
            merge.take(Dossier(replace(memory, project=project)))
        merge.finish()

    return apply


def _keyed(memories: list[Memory]) -> Iterator[Memory]:
    """Kernle lets two values share a name. The first gets the key, and neither is lost."""
    taken = set()
    for memory in memories:
        key = natural_key(memory)
        yield memory if key in taken else replace(memory, key=key)
        taken.add(key)


def _answers(ctx: Context, dossiers: Iterable[Dossier], request: Request) -> Answers:
    """Ask about the memories that are new here, or newer than ours."""
    if request.review is None:
        return {}
    answers = {}
    for theirs in dossiers:
        memory = theirs.memory
        ours = ctx.store.memories.get(memory.id)
        newer = ours is None or (ours.state != "erased" and ours.version != memory.version)
        if newer and memory.state != "erased":
            text = request.review(Item(memory.kind, memory.content))
            if text != memory.content:
                answers[memory.id] = None if text is None else validation.text(text)
    return answers


def _notes(ctx: Context, found: Notes, request: Request) -> Apply:
    request.report.skipped.update(found.skipped)

    def reviewed(entries: list[Entry]) -> list[Entry]:
        return [
            replace(entry, text=text) for entry in entries if (text := _asked(entry.text, request))
        ]

    # As `ingest` stores them, so that it can follow later edits of the same file.
    drafting = Intake(ctx, "import", request.scope)
    files = [
        drafted_notes(drafting, path, notes._replace(entries=entries))
        for path, notes in found.files
        if (entries := reviewed(notes.entries))
    ]

    def apply(ctx: Context) -> None:
        intake = Intake(ctx, "import", request.scope)
        for notes in files:
            store_notes(intake, notes)
        _tally(intake, request.report)

    return apply


def _raw(drafts: list[Draft], request: Request) -> Apply:
    if file := request.tracked_as:
        drafts = [repositories.of_file(draft, file) for draft in drafts]
    kept = [
        draft if text == draft.content else validation.checked(replace(draft, content=text))
        for draft in drafts
        if (text := _asked(draft.content, request))
    ]

    def apply(ctx: Context) -> None:
        intake = Intake(ctx, "import", request.scope)
        by_model = {"author": "model"} if ctx.author == "model" else {}
        stamped = (replace(draft, source="import", **by_model) for draft in kept)  # type: ignore[arg-type]
        for batch in batched((None, draft) for draft in stamped):
            intake.store(batch)
        _tally(intake, request.report)

    return apply


def _asked(text: str, request: Request) -> str | None:
    """Count a raw entry, and return the text that the user wants for it."""
    report = request.report
    report.counts["raw"] += 1
    answer = request.review(Item("raw", text)) if request.review else text
    if answer is None:
        report.outcomes["declined"] += 1
    elif report.dry_run:
        report.items.append(Item("raw", one_line(redact(answer))))
    return answer if answer in (None, text) else validation.text(answer)


def _tally(intake: Intake, report: ImportReport) -> None:
    counts = intake.counts
    report.outcomes["added"] += counts["added"]
    report.outcomes["updated"] += counts["revised"]
    report.outcomes["unchanged"] += counts["unchanged"]
    report.outcomes["withheld"] += counts["erased"]
