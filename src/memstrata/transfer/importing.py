"""`import`: seeding an empty stack from a file, or merging an export into a used one."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import IO

from memstrata.core.context import Context
from memstrata.domain import validation
from memstrata.domain.errors import UsageError
from memstrata.domain.memory import new_id
from memstrata.domain.view import Filter
from memstrata.recall import cutting
from memstrata.settings import StrPath
from memstrata.store.sqlite_stacks import SqliteStacks
from memstrata.transfer.import_report import ImportReport, Review


class _Undo(Exception):
    """Ends the transaction of a dry run."""


def import_file(
    ctx: Context,
    file: StrPath | IO[bytes],
    *,
    dry_run: bool = False,
    merge: bool = False,
    prefer: str | None = None,
    review: Review | None = None,
    scope: str | None = None,
    format: str | None = None,
    drop_missing_sources: bool = False,
) -> ImportReport:
    """Import our export or Kernle's with every kind, or Markdown or CSV as raw entries.

    All of it is applied, or none. A stack that has content is refused unless `merge` is set.
    A conflict then keeps this stack's side and is reported, unless `prefer` is `ours` or `theirs`.
    `review(item)` gives the text to import for each item, or None to leave it out.
    `drop_missing_sources` takes a Kernle export whose links lead to records that it lacks.
    """
    from memstrata.capture import repositories
    from memstrata.transfer import seeding
    from memstrata.transfer.formats import importable, kernle

    format = format and validation.choice(format, "format", importable.FORMATS)
    scope = scope and validation.choice(scope, "scope", ("project", "global"))
    prefer = prefer and validation.choice(prefer, "side", ("ours", "theirs"))
    if prefer:
        ctx.require_user("settle conflicts")
        if not merge:
            raise UsageError("--prefer settles the conflicts of a merge; add --merge")
    with ExitStack() as resources:
        given = Path(file).expanduser() if isinstance(file, str | os.PathLike) else file
        source = importable.one_input(given, resources)
        if not (merge or dry_run):
            _require_empty(ctx)
        reader = kernle.Reader(ctx.owner, ctx.now(), drop_missing_sources)
        found = importable.read_importable(source, format, reader)
        for sentence in source.omissions.sentences():
            ctx.notice(sentence)
        report = ImportReport(seeding.format_name(found), dry_run)
        _check_request(ctx, report.format, merge, scope)
        tracked_as = repositories.tracked_name(source.path)
        apply = seeding.prepare(
            ctx, found, seeding.Request(report, review, scope, prefer, resources, tracked_as)
        )
        if dry_run and not merge and _has_content(ctx):
            ctx.notice("This stack has content: without --dry-run, use --merge or `ingest`.")
        if not ctx.store.db.exists() and dry_run:
            ctx = resources.enter_context(_scratch(ctx))
        ctx = replace(ctx, correlation_id=new_id())
        # Leave the memories that an upgrade has yet to cut into passages.
        was_cut = not ctx.store.index.uncut(1)
        with suppress(_Undo), ctx.store.write(turn="import"):
            if not (merge or dry_run):
                # Again under the lock: of two imports that race, one must lose.
                _require_empty(ctx)
            apply(ctx)
            if dry_run:
                raise _Undo
            if report.found:
                ctx.audit("import.completed", format=report.format, outcomes=report.outcomes)
        if was_cut:
            cutting.cut_all(ctx)
    return report


def _check_request(ctx: Context, format: str, merge: bool, scope: str | None) -> None:
    if format == "memstrata":
        ctx.require_user("import an export, which says what the user wrote")
        if scope:
            raise UsageError(f"an export gives each memory its scope; leave out --{scope}")
    if format == "markdown" and merge:
        raise UsageError("--merge is not for notes; `memstrata ingest` adds them to a used stack")


def _has_content(ctx: Context) -> bool:
    seen = Filter(view=ctx.view("everywhere"), states=("active", "archived"))
    return bool(ctx.store.memories.find(seen, limit=1))


def _require_empty(ctx: Context) -> None:
    if _has_content(ctx):
        raise UsageError(
            f"the stack {ctx.stack} already has content, and import only seeds an empty one. Add"
            " notes or conversations with `memstrata ingest`, merge an export or a CSV file with"
            " `memstrata import --merge`, or seed a new stack with `-s NAME`"
        )


@contextmanager
def _scratch(ctx: Context) -> Iterator[Context]:
    """A stand-in for a stack that does not exist, since even an undone write would create it."""
    from tempfile import TemporaryDirectory

    with TemporaryDirectory() as folder:
        folders = ctx.folders._replace(data=Path(folder))
        with SqliteStacks(folders.stacks).opened(ctx.stack) as store:
            yield replace(ctx, store=store, folders=folders, workspace=ctx.place)
