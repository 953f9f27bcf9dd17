"""A stack as one SQLite file."""

import os
import sqlite3
import stat
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from types import TracebackType

from memstrata.domain.errors import StoreBusyError, StoreError
from memstrata.store import markers, schema, sqlite_index, sqlite_scrub
from memstrata.store.database import Claim, Connection, Database

SUFFIX = ".db"
APPLICATION_ID = int.from_bytes(b"MSTR")


def _marker_key(connection: Connection) -> bytes:
    _, _, file = connection.execute("PRAGMA database_list").fetchone()
    return markers.key_in_file(Path(file))


MIGRATIONS: list[schema.Migration] = [
    schema.first_version({"serial": "INTEGER PRIMARY KEY", "id": "TEXT"}, sqlite_index.SCHEMA),
    schema.second_version(
        markers.seal_old_markers(_marker_key),
        sqlite_index.to_format_2,
    ),
]

_NO_FILE = -1
_CACHE_KIB = 16_000
_POLL = 0.05
"""Seconds for one try at the write lock. SQLite's own pauses grow, and Ctrl-C cannot end them."""
_LONGEST_RUN = 0.5
"""Seconds of back-to-back writes after which a job lets others in: SQLite has no queue."""
_READERS_WAIT = 60.0
"""A reader waits only while another process recovers the log after a crash."""

_DAMAGED = "is damaged or is not a memstrata stack; restore it from a backup, or move it away"
_READ_ONLY = (
    "is read-only or cannot be opened; check the permissions of the file, its folder and any"
    " -wal and -shm files beside it"
)
_CAUSES = {
    sqlite3.SQLITE_CORRUPT: _DAMAGED,
    sqlite3.SQLITE_NOTADB: _DAMAGED,
    sqlite3.SQLITE_READONLY: _READ_ONLY,
    sqlite3.SQLITE_CANTOPEN: _READ_ONLY,
    sqlite3.SQLITE_PERM: _READ_ONLY,
    sqlite3.SQLITE_FULL: "cannot grow; free some disk space and try again",
    sqlite3.SQLITE_IOERR: "cannot be read or written; check the disk and its free space",
}


def empty_stack() -> sqlite3.Connection:
    """What a stack that does not exist is read from, so that reading creates nothing."""
    connection = sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
    for step in MIGRATIONS:
        step(connection)
    return connection


def _code(error: BaseException) -> int:
    """The primary result code; errors raised by the `sqlite3` module itself have none."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def _once_free(connection: Connection, statement: str, wait: float) -> None:
    """Try a statement until no other process is in its way, or for `wait` seconds."""
    deadline = time.monotonic() + wait
    while True:
        try:
            connection.execute(statement)
            return
        except sqlite3.OperationalError as error:
            if _code(error) != sqlite3.SQLITE_BUSY or time.monotonic() >= deadline:
                raise
            time.sleep(0.001)


class _Reporter:
    """A class, since it wraps every query and a generator would cost three times as much."""

    def __init__(self, location: str) -> None:
        self._location = location

    def __enter__(self) -> None:
        return None

    def __exit__(
        self, kind: object, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        if not isinstance(error, sqlite3.Error):
            return
        if _code(error) == sqlite3.SQLITE_BUSY:
            raise StoreBusyError(f"{self._location} is held by another writer; try again") from None
        cause = _CAUSES.get(_code(error), "failed; run `memstrata doctor`")
        raise StoreError(f"{self._location} {cause} ({error})") from error


class SqliteDatabase(Database):
    def __init__(self, path: Path, wait: float) -> None:
        super().__init__(wait)
        self.path = path
        self.location = str(path)
        self._run_began = self._run_ended = 0.0
        self._reporter = _Reporter(self.location)
        self._idle: list[tuple[int | None, sqlite3.Connection]] = []

    def exists(self) -> bool:
        return self._inode() is not None

    def close(self) -> None:
        idle, self._idle = self._idle, []
        for _, connection in idle:
            connection.close()

    def scrub(self) -> None:
        sqlite_scrub.scrub(self.location)

    def marker_key(self) -> bytes:
        return markers.key_in_file(self.path.resolve())

    def _begin_write(self, connection: Connection, wait: float, claim: Claim) -> None:
        now = time.monotonic()
        if now - self._run_ended > _POLL / 2:
            self._run_began = now
        elif now - self._run_began > _LONGEST_RUN:
            time.sleep(_POLL / 2)
            self._run_began = time.monotonic()
        connection.execute(f"PRAGMA synchronous = {'NORMAL' if claim.incidental else 'FULL'}")
        connection.execute(f"PRAGMA busy_timeout = {round(1000 * min(wait, _POLL))}")
        try:
            _once_free(connection, "BEGIN IMMEDIATE", wait)
        finally:
            connection.execute(f"PRAGMA busy_timeout = {round(1000 * self._readers_wait)}")

    @property
    def _readers_wait(self) -> float:
        return min(self.wait, _READERS_WAIT)

    def _reported(self) -> _Reporter:
        return self._reporter

    @contextmanager
    def _borrow(self, *, write: bool) -> Iterator[sqlite3.Connection]:
        inode = self._inode()
        if inode is None and write:
            inode = self._create_file()
        connection = self._take_idle(inode) or (empty_stack() if inode is None else self._connect())
        try:
            yield connection
        except (StoreError, sqlite3.Error) as error:
            if _code(error.__cause__ or error) == sqlite3.SQLITE_READONLY:
                # It would stay read-only, even once the file is not.
                inode = _NO_FILE
            raise
        finally:
            connection.rollback()
            if write:
                self._run_ended = time.monotonic()
            self._idle.append((inode, connection))

    def _take_idle(self, inode: int | None) -> sqlite3.Connection | None:
        """An idle connection to the file that is there now: the stack may have been deleted."""
        while True:
            try:
                opened_on, connection = self._idle.pop()
            except IndexError:
                return None
            if opened_on == inode:
                return connection
            connection.close()

    def _inode(self) -> int | None:
        try:
            return self.path.stat().st_ino
        except FileNotFoundError:
            return None
        except OSError as error:
            raise StoreError(f"cannot open {self.path}: {error.strerror}") from None

    def _create_file(self) -> int | None:
        """SQLite gives the WAL the database's mode, so making this file private covers both."""
        try:
            for folder in (self.path.parent.parent, self.path.parent):
                folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            # Exclusive, since closing a file that this process has open would drop SQLite's locks.
            os.close(os.open(self.path, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600))
        except OSError as error:
            if not self.exists():
                raise StoreError(f"cannot create {self.path}: {error.strerror}") from None
        return self._inode()

    def _mend_companions(self) -> None:
        """Reading a read-only stack leaves read-only files beside it, which would stop writes."""
        for ending in ("-wal", "-shm"):
            companion = Path(f"{self.path}{ending}")
            with suppress(OSError):
                if not companion.stat().st_mode & stat.S_IWUSR and os.access(self.path, os.W_OK):
                    companion.chmod(stat.S_IMODE(self.path.stat().st_mode))

    def _connect(self) -> sqlite3.Connection:
        self._mend_companions()
        connection = sqlite3.connect(
            self.path,
            timeout=self._readers_wait,
            isolation_level=None,
            check_same_thread=False,
            cached_statements=256,
        )
        try:
            if self._steps(connection):
                self._migrate(connection)
            # Sorting and VACUUM must not spill memory text into the system's temporary folder.
            connection.execute("PRAGMA temp_store = MEMORY")
            connection.execute(f"PRAGMA cache_size = -{_CACHE_KIB}")
        except BaseException:
            connection.close()
            raise
        return connection

    def _steps(self, connection: sqlite3.Connection) -> list[schema.Migration]:
        application, version, tables = connection.execute(
            "SELECT *, (SELECT count(*) FROM sqlite_master)"
            " FROM pragma_application_id, pragma_user_version"
        ).fetchone()
        if application != APPLICATION_ID and tables:
            raise StoreError(f"{self.path} is another program's database; move it away")
        return list(schema.steps_from(version, MIGRATIONS, self.location))

    def _migrate(self, connection: sqlite3.Connection) -> None:
        # Changing the journal mode fails at once on a busy file, whatever the timeout.
        _once_free(connection, "PRAGMA journal_mode = WAL", self.wait)
        self._take_turn(connection, Claim())
        # Read again under the lock: another process may have got here first.
        for step in self._steps(connection):
            step(connection)
        connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")
        connection.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")
        connection.execute("COMMIT")
