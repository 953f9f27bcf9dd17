"""Which of the files that git tracks hold a text. The answer is kept, so a hook stays quick."""

import json
import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from memstrata.core.workspace import git_folder
from memstrata.domain.errors import MemstrataError
from memstrata.domain.memory import digest


def holding(top: Path, texts: Sequence[str], note: Path) -> list[Path] | None:
    """The files that hold all of `texts`, or None if git cannot say. `note` keeps the answer."""
    try:
        index = (git_folder(top) / "index").stat()
    except FileNotFoundError:
        return []
    except OSError:
        return None
    # Whatever brings files rewrites the index. Nobody who plants a note can guess these numbers.
    question = digest(repr((texts, index.st_ino, index.st_ctime_ns, index.st_size)))
    with suppress(OSError, ValueError, LookupError, TypeError):
        noted = [top / name for name in json.loads(note.read_bytes())[question]]
        if all(os.fsencode(text) in path.read_bytes() for path in noted for text in texts):
            return noted
    if (names := _search(top, texts)) is None:
        return None
    with suppress(OSError, MemstrataError):
        from memstrata.core.formats.files import write_text

        note.parent.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        write_text(note, json.dumps({question: names}), private=True)
    return [top / name for name in names]


def _search(top: Path, texts: Sequence[str]) -> list[str] | None:
    import subprocess

    # A repository's settings may name a monitor, which git would run, or another index.
    git = ["git", "-C", str(top), "-c", "core.fsmonitor="]
    own = {k: v for k, v in os.environ.items() if k == "GIT_CONFIG_GLOBAL" or k[:4] != "GIT_"}
    try:
        found = subprocess.run(
            [*git, "grep", "--no-color", "--all-match", "-lzF", "-f", "-"],
            # Not as arguments, where other users could read a key.
            input=os.fsencode("\n".join(texts)),
            capture_output=True,
            env=own,
        )
    except OSError:
        return None
    return os.fsdecode(found.stdout).split("\0")[:-1] if found.returncode in (0, 1) else None
