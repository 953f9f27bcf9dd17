"""The log of hook failures. Nobody reads a hook's standard error, so they go to a file."""

import os
import sys
import time
from contextlib import suppress
from pathlib import Path

from memstrata.domain.quoting import one_line
from memstrata.settings import Folders

MOST_BYTES = 256 * 1024
"""A full log becomes `hooks.log.1`, in place of the one before."""


def log_path(folders: Folders) -> Path:
    return folders.data / "hooks.log"


def write(folders: Folders, cause: str) -> None:
    """`cause` must hold no memory text. It goes to standard error too, in case the file fails."""
    line = one_line(cause, 500)
    path = log_path(folders)
    with suppress(OSError):
        print(f"memstrata hook: {line}", file=sys.stderr, flush=True)
    with suppress(OSError):
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        if path.exists() and path.stat().st_size > MOST_BYTES:
            path.replace(path.with_suffix(".log.1"))
        with open(path, "ab", opener=lambda name, flags: os.open(name, flags, 0o600)) as log:
            now = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
            log.write(f"{now} {line}\n".encode(errors="backslashreplace"))


def lines_since(folders: Folders, seconds: float) -> list[str]:
    path = log_path(folders)
    start = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(time.time() - seconds))
    lines = path.read_text(errors="replace").splitlines() if path.is_file() else []
    return [line for line in lines if line >= start]
