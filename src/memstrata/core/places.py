"""Where a folder is, and on which machine."""

import json
import os
from contextlib import suppress
from pathlib import Path

from memstrata.core.workspace import inode, locate
from memstrata.domain.errors import MemstrataError
from memstrata.domain.memory import digest
from memstrata.domain.project import Place
from memstrata.settings import Folders


def machine_id(folders: Folders) -> str:
    """Tells this machine's paths from another's.

    It comes from the host name and is then kept in a file, since a laptop's or a container's
    name changes.
    """
    with suppress(OSError):
        if kept := (folders.data / "machine").read_text().strip():
            return kept
    host = os.uname().nodename if hasattr(os, "uname") else os.environ.get("COMPUTERNAME", "")
    return digest(host)[:8]


def place_of(folders: Folders, folder: Path) -> Place:
    """Where `folder` is or, if it was in a worktree that has been removed, where it was."""
    place = locate(folder, machine_id(folders))
    if place.in_git or inode(folder) is not None:
        return place
    return next(filter(None, (_noted_worktree(folders, key) for key in place.keys)), place)


def note_worktree(folders: Folders, place: Place) -> None:
    """Only a linked worktree's own files tell its repository, and a conversation may outlive them.

    The note is a file, since a hook needs it also when the store is out of reach.
    """
    linked = place.in_git and place.worktree != place.keys[0]
    if linked and _noted_worktree(folders, place.worktree) != place:
        with suppress(OSError, MemstrataError):
            folders.data.mkdir(mode=0o700, parents=True, exist_ok=True)
            # Imported here, since the hook on every prompt writes no file.
            from memstrata.core.formats.files import write_text

            write_text(_worktree_file(folders, place.worktree), json.dumps(place))


def _worktree_file(folders: Folders, key: str) -> Path:
    return folders.data / "worktrees" / f"{digest(key)}.json"


def _noted_worktree(folders: Folders, key: str) -> Place | None:
    try:
        name, top, keys, remotes, *rest = json.loads(_worktree_file(folders, key).read_bytes())
        return Place(name, top, tuple(keys), tuple(remotes), *rest)
    except (OSError, ValueError, TypeError):
        return None
