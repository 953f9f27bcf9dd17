"""`sync`: setting it up, running it once, and reporting its status."""

import os
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import asdict, dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Any, Literal

from memstrata.core.context import Context
from memstrata.core.workspace import inode
from memstrata.domain.errors import MemstrataError, StoreBusyError, UsageError
from memstrata.domain.memory import new_id
from memstrata.domain.quoting import one_line
from memstrata.domain.times import iso, local_minute, parse_time
from memstrata.recall import vectors
from memstrata.settings import StrPath
from memstrata.store.sync_ledger import Ledger
from memstrata.transfer.sync.link import Link, machine_name, own_link, save_link, stored_link

READABLE = (
    "The folder holds your memories and conversations as readable text, not encrypted. Whoever can"
    " read it can read them, and whoever can write to it can change them."
)
_MESSAGES_A_SECOND = 20
_MOST_SECONDS_TO_LEARN = 10
_PROBLEMS_SHOWN = 3
_PATIENCE = 600.0
"""Seconds to wait for another sync of the same stack."""


@dataclass(frozen=True, slots=True)
class SyncReport:
    """What one sync did. The counts are of memories."""

    folder: str
    machines: list[str]
    """The others that have files in the folder."""
    sent: int
    added: int
    updated: int
    erased: int
    conflicts: int
    """New ones, which wait in the inbox."""
    problems: list[str]
    """What could not be done yet. The next sync tries again."""

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


@dataclass(frozen=True, slots=True)
class SyncStatus:
    folder: str
    last_run: datetime | None
    """When a sync last ran to its end."""
    unsent: int
    problems: list[str]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self) | {"last_run": iso(self.last_run)}


def sync(ctx: Context, folder: StrPath | None = None) -> SyncReport:
    """Exchange changes with the other machines that use `folder`, which is then remembered."""
    ctx.require_user("sync")
    if ctx.server:
        raise UsageError("this stack is on a server, which every machine reaches without sync")
    if folder is None and own_link(ctx) is None:
        raise UsageError("sync is not set up for this stack; name a folder: memstrata sync FOLDER")
    with _lock(ctx):
        return _recorded(ctx, own_link(ctx) if folder is None else _set_up(ctx, folder))


def sync_unattended(ctx: Context) -> None:
    """Sync for a hook. If another sync is already waiting for its turn, do nothing."""
    ctx = replace(ctx, attended=False)
    with ExitStack() as turn:
        with _lock(ctx, "next", wait=0):
            turn.enter_context(_lock(ctx))
        report = _recorded(ctx, own_link(ctx))
    if report.added or report.updated:
        vectors.catch_up(ctx, vectors.SMALL_BACKLOG, "everywhere")


def stop(ctx: Context) -> str | None:
    """Stop syncing, and return the folder that was in use. Its files stay."""
    ctx.require_user("turn sync off")
    if stored_link(ctx) is None:
        return None
    with _lock(ctx), ctx.store.write(turn="stack"):
        return _unlink(ctx)


def status(ctx: Context) -> SyncStatus | None:
    """None if sync is not set up."""
    if (link := own_link(ctx)) is None:
        return None
    last_run = parse_time(link.finished_at) if link.finished_at else None
    return SyncStatus(
        link.folder, last_run, Ledger(ctx.store.db).count_changes(), list(link.problems)
    )


def finding(ctx: Context) -> tuple[Literal["ok", "warning"], str]:
    """For `doctor`."""
    if (state := status(ctx)) is None:
        return "ok", "not set up"
    when = local_minute(state.last_run) if state.last_run else "never"
    facts = f"last ran {when}, through {state.folder}, which holds readable text"
    problems = state.problems or ([] if inode(Path(state.folder)) else ["the folder is not there"])
    detail = "; ".join([facts, f"changes to send: {state.unsent}", *problems[:_PROBLEMS_SHOWN]])
    return "warning" if problems else "ok", one_line(detail, 2000)


def _recorded(ctx: Context, link: Link | None) -> SyncReport:
    if link is None:
        raise UsageError("sync has just been turned off")
    try:
        report = _round(replace(ctx, correlation_id=new_id()), link)
    except MemstrataError as error:
        with suppress(MemstrataError):
            save_link(ctx, link._replace(problems=(str(error),)))
        raise
    save_link(ctx, link._replace(finished_at=iso(ctx.now()), problems=tuple(report.problems)))
    return report


def _round(ctx: Context, link: Link) -> SyncReport:
    from memstrata.learning import learner
    from memstrata.transfer.sync import sync_folder
    from memstrata.transfer.sync.receiving import Receiver
    from memstrata.transfer.sync.sending import Sender

    if not os.path.isdir(link.shared):  # noqa: PTH112 (it raises nothing)
        raise MemstrataError(
            f"{link.shared} is not there, so nothing was synced; if its disk is not just"
            " unmounted, name the folder again: memstrata sync FOLDER"
        )
    copies = sync_folder.listing(link.shared)
    sender, receiver = Sender(ctx, link, copies), Receiver(ctx, link, copies)
    receiver.run()
    if receiver.messages:
        # Each machine draws its own quotes from the messages. Hooks go on with what is left.
        learner.learn(ctx, min(receiver.messages // _MESSAGES_A_SECOND, _MOST_SECONDS_TO_LEARN))
    sender.run()
    by_writer = {sync_folder.writer_of(file_id): paths[0] for file_id, paths in copies.items()}
    others = {
        writer: Path(path).parent for writer, path in by_writer.items() if writer != link.writer
    }
    behind = {file for file, part in Ledger(ctx.store.db).outdated() if part == "memory"}
    erased_text = [
        f"Erased text is still in {others[writer]}, until that machine syncs. If it never will,"
        " delete that folder."
        for writer in sorted(others.keys() & set(map(sync_folder.writer_of, behind)))
    ]
    done = receiver.outcomes
    return SyncReport(
        link.folder,
        sorted(folder.name for folder in others.values()),
        sender.sent,
        done["added"],
        done["updated"],
        done["erased"],
        receiver.conflicts,
        [*receiver.problems.values(), *erased_text],
    )


def _set_up(ctx: Context, given: StrPath) -> Link:
    if not os.fspath(given).strip() or re.match(r"\w{2,}://", os.fspath(given)):
        raise UsageError("give the path of a folder on this machine that something else replicates")
    try:
        folder = Path(os.path.realpath(Path(given).expanduser()))
        link = Link(str(folder), ctx.stack, ctx.owner, machine="")
        if Path(os.path.realpath(ctx.folders.data)).is_relative_to(folder):
            raise UsageError(
                f"{folder} holds the stacks' databases, which a replicator would damage; choose"
                " another folder"
            )
        link.folder.encode()
        link.shared.mkdir(mode=0o700, parents=True, exist_ok=True)
    except (OSError, ValueError, RuntimeError) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        raise UsageError(f"cannot sync through {given!s}: {cause}") from None
    if (known := own_link(ctx)) and known.folder == link.folder:
        return known
    with ctx.store.write(turn="stack"):
        link = link._replace(machine=machine_name(ctx))
        if (before := _unlink(ctx)) and before != link.folder and inode(Path(before)):
            ctx.warn(f"{before} is no longer used. Its files stay, and no erasure will reach them.")
        Ledger(ctx.store.db).start()
        save_link(ctx, link)
    ctx.warn(READABLE)
    return link


def _unlink(ctx: Context) -> str | None:
    if (link := stored_link(ctx)) is None:
        return None
    if link.stack == ctx.stack and link.owner != ctx.owner:
        raise UsageError("another owner syncs this stack, and only one can")
    Ledger(ctx.store.db).stop()
    save_link(ctx, None)
    return link.folder


@contextmanager
def _lock(ctx: Context, name: str = "sync", wait: float = _PATIENCE) -> Iterator[None]:
    """A lock that the system lets go of when a process dies."""
    from filelock import FileLock, Timeout

    lock = FileLock(ctx.folders.data / f"{ctx.stack}.{name}.lock", wait, mode=0o600)
    try:
        ctx.folders.data.mkdir(mode=0o700, parents=True, exist_ok=True)
        lock.acquire()
    except Timeout:
        raise StoreBusyError("another sync of this stack is still running; try again") from None
    except OSError as error:
        raise MemstrataError(f"cannot use {lock.lock_file}: {error.strerror}") from None
    try:
        yield
    finally:
        lock.release()
