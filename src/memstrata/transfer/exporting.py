"""Writing a stack out as JSON."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import IO

from memstrata.core.context import Context
from memstrata.domain import validation
from memstrata.domain.errors import MemstrataError, NotFoundError, UsageError
from memstrata.domain.portable import LOCAL_OPERATIONS, Dossier, Part, StateValue
from memstrata.domain.view import Filter, Reach, View
from memstrata.settings import StrPath
from memstrata.store import notes_state
from memstrata.store.contents import Contents
from memstrata.store.database import batches
from memstrata.store.sqlite_stacks import SqliteStacks


def export(
    ctx: Context, target: StrPath | IO[str], *, format: str = "json", all_owners: bool = False
) -> dict[str, int]:
    """Write the stack, as of one moment, to a path or an open text file. Counts what it wrote.

    In a shared stack, what is private to other people is left out unless `all_owners` is set.
    """
    from memstrata.core.formats.files import replacing

    validation.choice(format, "format", ("json",))
    if all_owners:
        ctx.require_user("export what is private to other owners")
    owner = None if all_owners else ctx.owner
    if not isinstance(target, str | os.PathLike):
        return _write(ctx, target, owner)
    path = Path(target).expanduser()
    spare_stack_files(ctx, path)
    if path.is_file() and not ctx.store.db.exists():
        raise NotFoundError(f"there is no stack named {ctx.stack}, so {path} was left as it is")
    if path.exists() and not path.is_file():
        # A pipe or a device is written to; it cannot be replaced.
        return _write_file(ctx, path, owner, path)
    with replacing(path) as scratch:
        return _write_file(ctx, scratch, owner, path)


def spare_stack_files(ctx: Context, target: Path) -> None:
    """Refuse to write over a stack."""
    if SqliteStacks(ctx.folders.stacks).holds(target):
        raise UsageError(f"{target} belongs to a stack; choose another path")


def _write_file(ctx: Context, file: Path, owner: str | None, name: Path) -> dict[str, int]:
    try:
        with file.open("w", encoding="utf-8", newline="\n") as stream:
            return _write(ctx, stream, owner)
    except OSError as error:
        raise MemstrataError(f"cannot write {name}: {error.strerror}") from None


def _write(ctx: Context, stream: IO[str], owner: str | None) -> dict[str, int]:
    from memstrata.transfer.formats.export_json import write_export

    store, contents = ctx.store, Contents(ctx.store)
    with store.snapshot():
        checkpoints = store.checkpoints.all(cleared_too=True)
        trail = store.audit.each(owner=owner)
        sections: dict[str, Iterable[Part]] = {
            "projects": contents.projects(),
            "memories": visible(ctx, contents.dossiers(), owner),
            "suggestions": (
                suggestion
                for suggestion in contents.suggestions()
                if owner in (None, suggestion.owner)
            ),
            "checkpoints": (
                checkpoint for checkpoint in checkpoints if owner in (None, checkpoint.owner)
            ),
            "state": visible_state(ctx, contents.state(), owner),
            "audit": (entry for entry in trail if not entry.operation.startswith(LOCAL_OPERATIONS)),
        }
        return write_export(stream, owner, sections)


def write_private(ctx: Context, stream: IO[str]) -> None:
    """An export of the caller's global memories and all else that is theirs, and nothing shared."""
    from memstrata.transfer.formats.export_json import write_export

    store, contents, owner = ctx.store, Contents(ctx.store), ctx.owner
    with store.snapshot():
        own = store.memories.each(Filter(view=View(owner, None, "global"), states=()))
        dossiers = (dossier for batch in batches(own) for dossier in contents.dossiers_of(batch))
        sections: dict[str, Iterable[Part]] = {
            "projects": [],
            "memories": visible(ctx, dossiers, owner, "global"),
            "suggestions": store.suggestions.find(View(owner, None, "everywhere")),
            "checkpoints": (
                checkpoint for checkpoint in store.checkpoints.all() if checkpoint.owner == owner
            ),
            "state": (state for state in contents.state() if state.owner == owner),
            "audit": store.audit.each(owner=owner),
        }
        # Naming no owner keeps all of it theirs, whoever imports it.
        write_export(stream, None, sections)


def visible_state(
    ctx: Context, values: list[StateValue], owner: str | None
) -> Iterator[StateValue]:
    view = None if owner is None else View(owner, None, "everywhere")
    for value in values:
        if value.topic != notes_state.TOPIC:
            if owner in (None, value.owner):
                yield value
        elif seen := notes_state.of_stored_notes(ctx.store.db.connection, value.value, view):
            yield value._replace(value=seen)


def visible(
    ctx: Context, dossiers: Iterator[Dossier], owner: str | None, reach: Reach = "everywhere"
) -> Iterator[Dossier]:
    memories = ctx.store.memories
    if owner is None:
        yield from dossiers
        return
    view = View(owner, None, reach)
    for dossier in dossiers:
        memory = dossier.memory
        if not view.sees(memory):
            continue
        if memory.derived_from:
            # A link to what is left out would dangle.
            seen = {
                other.id
                for other in memories.by_id(memory.derived_from).values()
                if view.sees(other)
            }
            sources = tuple(source for source in memory.derived_from if source in seen)
            memory = replace(memory, derived_from=sources)
        yield dossier._replace(memory=memory)
