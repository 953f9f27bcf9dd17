"""Listing, backing up and deleting stacks."""

from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from memstrata.capture import backlog
from memstrata.core.context import Context
from memstrata.domain import validation
from memstrata.domain.errors import NotFoundError, StoreError, UsageError
from memstrata.domain.kinds import KINDS
from memstrata.domain.view import Filter
from memstrata.recall import given
from memstrata.settings import StrPath
from memstrata.store.backends import open_stacks
from memstrata.store.sqlite_stacks import SqliteStacks
from memstrata.transfer.exporting import export, spare_stack_files

if TYPE_CHECKING:
    from memstrata.store.postgres_stacks import PostgresStacks


@dataclass(frozen=True, slots=True)
class Stack:
    name: str
    current: bool
    location: str
    counts: dict[str, int] = field(default_factory=dict)
    """The active memories that the caller can see, by kind, in every project."""
    archived: int = 0
    error: str | None = None
    """Why it could not be read."""

    @property
    def total(self) -> int:
        return sum(self.counts.values())

    def to_dict(self) -> dict[str, Any]:
        return asdict(self) | {"total": self.total}


def list_stacks(ctx: Context) -> list[Stack]:
    """Every stack that has been written to. One that cannot be read is listed with the cause."""
    return [_described(ctx, name) for name in _stacks(ctx).names()]


def deletable(ctx: Context, name: str) -> Stack:
    """The stack that `delete` would remove, or the error that it would raise."""
    ctx.require_user("delete a stack")
    if validation.stack_name(name) not in _stacks(ctx).names():
        raise NotFoundError(f"there is no stack named {name}; see `memstrata stack list`")
    return _described(ctx, name)


def delete(ctx: Context, name: str) -> Stack:
    """Delete a stack for good, and return what it held."""
    import shutil

    stack = deletable(ctx, name)
    if stack.current:
        ctx.store.db.close()
    _stacks(ctx).delete(name)
    # Words that wait to be captured would come back in the next stack of this name.
    deleted = replace(ctx, stack=name)
    for waiting in filter(Path.exists, (backlog.folder(deleted), given.folder(deleted))):
        try:
            shutil.rmtree(waiting)
        except OSError as error:
            raise StoreError(f"cannot delete {error.filename}: {error.strerror}") from None
    return stack


def backup(ctx: Context, path: StrPath, *, overwrite: bool = False) -> Path:
    """Copy the stack as of one moment, while others go on writing, and return the copy's path.

    In a folder the copy is named after the stack and the time. From SQLite it is a database file,
    and from PostgreSQL an export of every owner's memories.
    """
    from memstrata.core.formats.files import replacing

    ctx.require_user("back up the stack")
    if not ctx.store.db.exists():
        raise NotFoundError(f"nothing has been written to the stack {ctx.stack} yet")
    target, stacks = Path(path).expanduser(), _stacks(ctx)
    if target.is_dir() or str(path).endswith(("/", "\\")):
        target /= f"{ctx.stack}-{ctx.now():%Y%m%dT%H%M%SZ}.{'json' if ctx.database_url else 'db'}"
    spare_stack_files(ctx, target)
    if target.exists() and not (overwrite and target.is_file()):
        raise UsageError(f"{target} exists; choose another name, or replace a file with --force")
    if isinstance(stacks, SqliteStacks):
        with replacing(target) as scratch:
            stacks.copy(ctx.stack, scratch)
    else:
        export(ctx, target, all_owners=True)
    return target


def _stacks(ctx: Context) -> "SqliteStacks | PostgresStacks":
    return open_stacks(ctx.folders.stacks, ctx.database_url)


def _described(ctx: Context, name: str) -> Stack:
    view = ctx.view("everywhere")
    with _stacks(ctx).opened(name) as store:
        known = (name, name == ctx.stack, store.db.location)
        try:
            counts = store.memories.counts(Filter(view=view))
            archived = store.memories.count(Filter(view=view, states=("archived",)))
        except StoreError as error:
            return Stack(*known, error=str(error))
    return Stack(*known, {kind: counts.get(kind, 0) for kind in KINDS}, archived)
