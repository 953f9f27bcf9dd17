"""The stacks of one installation as SQLite files: listing, copying and deleting them."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from memstrata.domain.errors import StoreError, UsageError
from memstrata.store.markers import UNPURGED
from memstrata.store.repository import Repository
from memstrata.store.sqlite import APPLICATION_ID, SUFFIX, SqliteDatabase
from memstrata.store.sqlite_index import SqliteIndex
from memstrata.store.state import State

_COMPANIONS = ("-wal", "-shm", "-journal")
_WAIT = 10.0


class SqliteStacks:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def names(self) -> list[str]:
        return sorted(file.stem for file in self._folder.glob(f"*{SUFFIX}") if file.is_file())

    @contextmanager
    def opened(self, name: str) -> Iterator[Repository]:
        with closing(SqliteDatabase(self._file(name), _WAIT)) as db:
            yield Repository(db, SqliteIndex(db))

    def delete(self, name: str) -> None:
        """A damaged stack can be deleted too, but not another program's database."""
        file = self._file(name)
        if _is_foreign(file):
            raise UsageError(f"{file} is another program's database; nothing was removed")
        try:
            # The database goes first: SQLite discards a log that it finds without one.
            for ending in ("", *_COMPANIONS):
                Path(f"{file}{ending}").unlink(missing_ok=True)
        except OSError as error:
            raise StoreError(f"cannot delete {error.filename}: {error.strerror}") from None

    def copy(self, name: str, target: Path) -> None:
        """Write the stack as of one moment into an empty file, without holding up writers."""
        with self.opened(name) as store:
            # Unlike a copy of the pages, this leaves out free ones, which may hold erased text.
            store.db.rows("VACUUM INTO ?", (str(target),))
        with closing(SqliteDatabase(target, _WAIT)) as copy:
            if (verdict := copy.value("PRAGMA quick_check(1)")) != "ok":
                raise StoreError(f"the copy failed its check ({verdict}); run `memstrata doctor`")
            # Put back in place, it must let readers and writers work side by side again.
            copy.rows("PRAGMA journal_mode = WAL")
            if State(copy).all(UNPURGED):
                # The index still holds the words of what was erased.
                SqliteIndex(copy).compact()
                copy.scrub()

    def holds(self, path: Path) -> bool:
        """Whether `path` is one of the files of a stack."""
        files = (f"{self._file(name)}{end}" for name in self.names() for end in ("", *_COMPANIONS))
        return os.path.realpath(path) in map(os.path.realpath, files)

    def _file(self, name: str) -> Path:
        return self._folder / f"{name}{SUFFIX}"


def _is_foreign(file: Path) -> bool:
    try:
        with closing(sqlite3.connect(file)) as connection:
            application, tables = connection.execute(
                "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id"
            ).fetchone()
    except sqlite3.DatabaseError:
        return False
    return bool(tables) and application != APPLICATION_ID
