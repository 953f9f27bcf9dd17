"""Telling a repository's text from the user's, since anyone who can commit may have written it."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from memstrata.capture.readers.entry import Entry
from memstrata.core.workspace import is_tracked
from memstrata.domain import validation
from memstrata.domain.memory import Draft

_CONTROL_FOLDERS = (".git", ".hg", ".jj", ".svn")


def notes(path: Path | None, entries: Iterable[Entry]) -> Iterable[Entry]:
    """Notes in a working copy or an archive. Untracked ones too: packages are untracked."""
    if path and (_working_copy(path) or not os.path.isfile(path)):  # noqa: PTH113
        return map(_not_the_users, entries)
    return entries


def messages(path: Path | None, entries: Iterator[Entry]) -> Iterator[Entry]:
    """A chat log that came with a clone may put any words in the user's mouth.

    One that is not tracked was saved there by the user, or by the user's client.
    """
    file = tracked_name(path)
    return (replace(_not_the_users(entry), file=file) for entry in entries) if file else entries


def tracked_name(path: Path | None) -> str | None:
    """The file's name in the repository that tracks it, if one does."""
    root = path and _working_copy(path)
    return path.relative_to(root).as_posix() if path and root and is_tracked(root, path) else None


def of_file(row: Draft, file: str) -> Draft:
    """A raw entry from a table or a dump that a repository tracks."""
    author = "file" if row.author == "user" else row.author
    return validation.checked(replace(row, author=author, details={**row.details, "file": file}))


def _not_the_users(entry: Entry) -> Entry:
    return replace(entry, author="file") if entry.author == "user" else entry


def _working_copy(path: Path) -> Path | None:
    """A repository at the home folder holds the user's own settings, and does not count."""
    home = Path(os.path.realpath(Path.home()))
    folders = (folder for folder in path.parents if not home.is_relative_to(folder))
    return next(filter(_is_working_copy, folders), None)


def _is_working_copy(folder: Path) -> bool:
    return any(os.path.lexists(folder / name) for name in _CONTROL_FOLDERS)
