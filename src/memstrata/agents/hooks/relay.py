"""Making hooks work in folders where a client does not read the project's settings.

Most clients read them only at the top of the working copy that holds them, so not in a subfolder
or a new worktree. A relay is a hook or server in the user's own settings that acts only in the
projects on its list. The list is the user's file: a repository cannot put itself on it.
"""

import json
import os
import time
from contextlib import suppress
from pathlib import Path

from memstrata.core.workspace import enclosing_tops
from memstrata.domain.errors import UsageError
from memstrata.domain.memory import digest
from memstrata.settings import Folders

_CLAIM_SECONDS = 20


def options_in(folder: Path, projects: Path) -> dict[str, str] | None:
    """The `stack` and `home` that the folder's project was set up with. None if it is unlisted."""
    try:
        listed = json.loads(projects.read_bytes())
        for top in map(str, enclosing_tops(folder)):
            if top in listed:
                return {
                    name: listed[top][name] for name in ("stack", "home") if name in listed[top]
                }
    except FileNotFoundError:
        pass
    except (OSError, ValueError, TypeError):
        raise UsageError(f"cannot read {projects}; delete it and run `memstrata setup`") from None
    return None


def claim(folders: Folders, event: str, claimant: str) -> bool:
    """Whether this hook is the one to handle an event that two different hooks may be sent.

    That happens to a relay and the project's own hook, and in Cursor, which also runs the hooks
    of Claude Code. The first to leave its name gets the event, and like events that follow soon.
    """
    path = folders.data / "claims" / digest(event)
    try:
        folders.data.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.parent.mkdir(mode=0o700, exist_ok=True)
        for old in path.parent.iterdir():
            with suppress(FileNotFoundError):
                if time.time() - old.stat().st_mtime > _CLAIM_SECONDS:
                    old.unlink()
        with suppress(FileExistsError), open(path, "x", opener=_private) as file:
            file.write(claimant)
        if path.read_text() != claimant:
            return False
        path.touch(mode=0o600)
    except OSError:
        pass  # To handle an event twice is safe, and better than not at all.
    return True


def _private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)
