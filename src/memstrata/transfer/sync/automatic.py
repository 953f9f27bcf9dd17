"""Syncing by itself, in a process of its own, so that no hook or tool call waits for a folder."""

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from memstrata.core.context import Context
from memstrata.domain.errors import MemstrataError
from memstrata.transfer.sync.link import own_link

_EVERY_SECONDS = 300.0


def start_sync(ctx: Context) -> None:
    """If sync is set up. The process outlives this one, and holds none of its streams open."""
    try:
        if own_link(ctx) is None:
            return
        import subprocess

        chosen = {"MEMSTRATA_DATABASE_URL": ctx.database_url, "MEMSTRATA_OWNER": ctx.owner}
        if ctx.folders.data == ctx.folders.config:
            chosen["MEMSTRATA_HOME"] = str(ctx.folders.data)
        windows = ("CREATE_NO_WINDOW", "CREATE_NEW_PROCESS_GROUP")
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", "memstrata", "-s", ctx.stack, "sync", "--background"],
            env=os.environ | chosen,
            cwd=os.sep,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
            creationflags=sum(getattr(subprocess, flag, 0) for flag in windows),
        )
        threading.Thread(target=process.wait, daemon=True).start()
    except (OSError, MemstrataError) as error:
        ctx.warn(f"Sync did not start: {error}")


@contextmanager
def syncing(ctx: Context) -> Iterator[None]:
    """Sync at the start and the end of the block, and every five minutes in it."""
    ending = threading.Event()

    def repeat() -> None:
        start_sync(ctx)
        while not ending.wait(_EVERY_SECONDS):
            start_sync(ctx)

    worker = threading.Thread(target=repeat, daemon=True)
    worker.start()
    try:
        yield
    finally:
        ending.set()
        worker.join()
        start_sync(ctx)
