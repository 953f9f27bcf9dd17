"""Exporting one scope's records as editable Markdown, and importing the edits as revisions."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from memstrata.core import markers, writing
from memstrata.core.context import Context
from memstrata.core.formats import record_markdown
from memstrata.core.formats.record_markdown import Entry, spelled, unspelled
from memstrata.core.lookup import id_prefix
from memstrata.domain import limits, validation
from memstrata.domain.errors import ConflictError, MemstrataError, NotFoundError, UsageError
from memstrata.domain.kinds import RECORD_KINDS
from memstrata.domain.memory import Draft, Memory, Scope, digest
from memstrata.domain.view import Filter
from memstrata.records import records
from memstrata.records.related import versions_of

_SCOPES: tuple[Scope, ...] = ("project", "global")
_CONFLICTS_NAMED = 20
_TOPIC = "record files"


class _LastImport(NamedTuple):
    """What became of an entry. A file from another machine has that one's ids and revisions."""

    memory_id: str
    revision: int
    revision_in_file: int
    file: str | None


@dataclass(frozen=True)
class Imported:
    """What became of each entry. Records are given by id."""

    scope: Scope
    added: list[str] = field(default_factory=list)
    revised: list[str] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    suggested: list[str] = field(default_factory=list)
    """A model's changes to the user's records, which wait as suggestions."""
    forgotten: list[int] = field(default_factory=list)
    """The lines of entries that were left out because they have been erased."""

    def to_dict(self) -> dict[str, Any]:
        return dict(vars(self))


def export_markdown(ctx: Context, scope: str | None = None) -> str:
    """The active records of the project, or of the `global` scope, as editable Markdown."""
    chosen = validation.choice(scope or "project", "scope", _SCOPES)
    found = records.list_records(ctx, scope=chosen)
    return record_markdown.write(chosen, (memory for memory in found if not memory.is_team_rule))


def import_markdown(
    ctx: Context, markdown: str, scope: str | None = None, *, file: str | None = None
) -> Imported:
    """Apply the text of an edited export, whole or not at all, by default to the scope it names.

    Edited entries are revised, new ones added, missing ones left alone and erased ones left out.
    An entry whose record has changed since the export is a conflict, unless an import of the same
    `file` is what changed it.
    """
    text = validation.storable(markdown, "the Markdown", limits.FILE_BYTES)
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    try:
        document = record_markdown.read(text)
        report = Imported(_scope(document, scope))
        with ctx.store.write():
            _apply(ctx, document.entries, report, file and digest(file))
    except (UsageError, ConflictError, NotFoundError) as error:
        raise type(error)(f"nothing was imported: {error}") from None
    if document.stray_line:
        ctx.warn(f"Line {document.stray_line} is under no `## kind` heading, so it was left out.")
    return report


def _scope(document: record_markdown.Document, given: str | None) -> Scope:
    if document.scope is None and not document.entries:
        raise UsageError(
            "this is not an export of records, as it has no `## kind` heading;"
            " `memstrata ingest` reads other notes"
        )
    scope = validation.choice(given or document.scope or "project", "scope", _SCOPES)
    if document.scope not in (None, scope):
        raise UsageError(f"this is an export of the {document.scope} scope, not the {scope} one")
    return scope


def _apply(ctx: Context, entries: list[Entry], report: Imported, file: str | None) -> None:
    view = ctx.view(report.scope)
    lines: dict[str, int] = {}
    conflicts = []
    # Known records go first, so that a new entry can take a key that one of them gives up.
    paired = [(entry, _stored(ctx, entry, report.scope)) for entry in entries]
    for entry, memory in sorted(paired, key=lambda pair: pair[1] is None):
        try:
            if memory and lines.setdefault(memory.id, entry.line) != entry.line:
                raise UsageError(
                    f"line {lines[memory.id]} has the same id; a new entry needs no id comment"
                )
            if memory is None:
                _note(ctx, entry, _add(ctx, entry, report), file)
            elif memory.state == "erased":
                report.forgotten.append(entry.line)
            elif not view.sees(memory):
                where = f"in project {memory.project}" if memory.project else "global"
                raise ConflictError(f"conflict: {memory.short_id} is {where}, not in this scope")
            else:
                _note(ctx, entry, _revise(ctx, entry, memory, report, file), file)
        except ConflictError as error:
            conflicts.append(f"line {entry.line}: {error}")
        except UsageError as error:
            raise _at(entry, error) from None
    if len(conflicts) > _CONFLICTS_NAMED:
        conflicts[_CONFLICTS_NAMED:] = [f"and {len(conflicts) - _CONFLICTS_NAMED} more"]
    if conflicts:
        raise ConflictError("\n  ".join(conflicts))


def _stored(ctx: Context, entry: Entry, scope: Scope) -> Memory | None:
    """None also for an id that this stack never met: the file may come from another machine."""
    if entry.id is None:
        return None
    wanted = Filter(view=ctx.view("everywhere"), states=())
    found = ctx.store.memories.with_prefix(id_prefix(entry.id), wanted, 2)
    if len(found) > 1 and found[0].id != entry.id:
        raise _at(entry, UsageError(f"the id {entry.id} is ambiguous; give all of it"))
    if found:
        return found[0]
    last = _last_import(ctx, entry, ctx.view(scope).project)
    return ctx.store.memories.get(last.memory_id) if last else None


def _last_import(ctx: Context, entry: Entry, project: str | None) -> _LastImport | None:
    noted = ctx.store.state.get(_TOPIC, f"{project or ctx.owner} {entry.id}")
    return _LastImport(*noted) if noted else None


def _note(ctx: Context, entry: Entry, memory: Memory | None, file: str | None) -> None:
    if memory and entry.id and entry.revision:
        last = _LastImport(memory.id, memory.revision, entry.revision, file)
        ctx.store.state.set(_TOPIC, f"{memory.project or ctx.owner} {entry.id}", last, ctx.now())


def _is_current(ctx: Context, entry: Entry, memory: Memory, file: str | None) -> bool:
    """Whether taking the entry's edit would undo no change that was made here."""
    is_ours = memory.id.startswith(id_prefix(entry.id or ""))
    if is_ours and entry.revision == memory.revision:
        return True
    last = _last_import(ctx, entry, memory.project)
    if last is None or (is_ours and (file is None or file != last.file)):
        return False
    then = next(other for other in versions_of(ctx, [memory]) if other.revision >= last.revision)
    untouched = (then.kind, then.key, then.content) == (memory.kind, memory.key, memory.content)
    return untouched and (entry.revision or 0) >= last.revision_in_file


def _revise(
    ctx: Context, entry: Entry, memory: Memory, report: Imported, file: str | None
) -> Memory:
    if memory.kind not in RECORD_KINDS:
        raise UsageError(f"{memory.short_id} is of kind {memory.kind}, which is not a record")
    changes: dict[str, Any] = {}
    if entry.kind != memory.kind:
        changes["kind"] = entry.kind
    if (entry.key or "") != spelled(memory.key or ""):
        changes["key"] = entry.key
    # A secret in the file was redacted when that same file was imported before.
    if spelled(memory.content) not in (spelled(entry.text), spelled(validation.text(entry.text))):
        changes["content"] = unspelled(entry.text, memory.content)
    if not changes:
        report.unchanged.append(memory.id)
        return memory
    if not _is_current(ctx, entry, memory, file):
        raise ConflictError(
            f"conflict: {memory.short_id} is at revision {memory.revision}, and the file has"
            f" {entry.revision}; export again and redo the edit"
        )
    written = writing.change(ctx, memory, "memory.revised", **changes)
    getattr(report, written.outcome).append(memory.id)
    return written.memory


def _add(ctx: Context, entry: Entry, report: Imported) -> Memory | None:
    draft = validation.checked(
        Draft(content=entry.text, kind=entry.kind, key=entry.key, source="import")
    )
    # Check first: writing it again would reinforce it, or restore it if archived.
    same = Filter(
        view=ctx.view(report.scope),
        kinds=(draft.kind,),
        states=("active", "archived"),
        digest=digest(draft.content),
    )
    if known := [memory for memory in ctx.store.memories.find(same) if memory.key == draft.key]:
        report.unchanged.append(known[0].id)
        return known[0]
    if _was_erased(ctx, entry, report.scope):
        report.forgotten.append(entry.line)
        return None
    writer = ctx.acting_as("model" if entry.low_trust else None)
    written = writing.add(writer, draft, scope=report.scope, taken_key="conflict")
    (report.added if written.outcome == "created" else report.unchanged).append(written.memory.id)
    return written.memory


def _was_erased(ctx: Context, entry: Entry, scope: Scope) -> bool:
    """Whether the entry is an old one: exported elsewhere, or the source of an erased record."""
    found = markers.of_text(ctx, validation.text(entry.text), ctx.view(scope))
    return any(entry.id or marker.source == "import" for marker in found)


def _at(entry: Entry, error: MemstrataError) -> MemstrataError:
    return type(error)(f"line {entry.line}: {error}")
