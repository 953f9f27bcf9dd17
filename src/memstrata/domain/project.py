"""Projects, and the keys that tell which one a folder belongs to."""

import re
from datetime import datetime
from typing import NamedTuple

from memstrata.domain import limits, validation
from memstrata.domain.errors import UsageError


class Project(NamedTuple):
    id: str
    name: str
    created_at: datetime


class ProjectKey(NamedTuple):
    key: str
    project: str
    remote: str | None = None
    """On a path key, the remote that the folder had. It keeps a reused path from joining two."""


class Place(NamedTuple):
    """Where a caller works, reduced to identity keys."""

    name: str
    worktree: str
    """Names the working copy, which saved checkpoints belong to."""
    keys: tuple[str, ...] = ()
    """The folder's own key, then those of the folders above it. Empty where no project can be."""
    remotes: tuple[str, ...] = ()
    """Keys of the repository's remotes, the main one first."""
    in_git: bool = False
    born: int = 0
    """When the clone was made, which tells it from another at the same path. 0 if unknown."""
    parent: str | None = None
    """For a submodule, the folder of the repository that holds it."""


NO_PROJECT = Place("global", "remote")
"""Of a remote caller who names none."""


def checked_place(place: Place) -> Place:
    """A place that a remote caller has sent."""
    keys = validation.several((*place.keys, *place.remotes), "the project's keys")
    for name in (place.name, place.worktree, *keys):
        validation.storable(name, "the project", 2 * limits.LABEL_BYTES)
    if place.in_git and not place.keys:
        raise UsageError("a repository's place needs a key")
    return place


def normalise_remote(url: str) -> str | None:
    """`host/path` for every way to spell a remote, without credentials. None for a local path."""
    spellings = (
        r"(?!file:)[a-z][a-z0-9+.-]*://(?:[^/]*@)?(?P<host>[^/]+?)(?::\d*)?"
        r"(?P<path>/[^?#]*|)(?:[?#].*)?",
        r"(?:[^/]*@)?(?P<host>[^/:]{2,}):(?!//)(?P<path>.*)",
    )
    for spelling in spellings:
        if match := re.fullmatch(spelling, url.strip().lower()):
            return f"{match['host']}/{match['path'].strip('/').removesuffix('.git')}"
    return None


def named_place(name: str) -> Place:
    """The place of a remote caller, who gives a project's id, its remote's URL or any name."""
    remote = normalise_remote(name)
    key = f"remote:{remote}" if remote else f"name:{name}"
    return Place((remote or name).rsplit("/", 1)[-1], key, (key,))
