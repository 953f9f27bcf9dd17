"""Work that is prepared before a write, and that may be too large to keep in memory."""

import pickle
from collections.abc import Iterator
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import Generic, Self, TypeVar

from memstrata.domain import limits
from memstrata.domain.errors import MemstrataError

T = TypeVar("T")


class Spool(Generic[T]):
    """A list that is written once and then read in order. A long one goes to a nameless file."""

    def __init__(self, folder: Path) -> None:
        """The file is made in `folder` if that exists, to keep its text on the stack's own disk."""
        place = str(folder) if folder.is_dir() else None
        self._file = SpooledTemporaryFile(limits.MIB, dir=place)  # noqa: SIM115
        self._length = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._file.close()

    def append(self, item: T) -> None:
        try:
            pickle.dump(item, self._file, pickle.HIGHEST_PROTOCOL)
        except OSError as error:
            raise MemstrataError(f"cannot write a scratch file: {error.strerror}") from None
        self._length += 1

    def __iter__(self) -> Iterator[T]:
        self._file.seek(0)
        return (pickle.load(self._file) for _ in range(self._length))
