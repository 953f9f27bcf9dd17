"""Transactions and queries, the same for every database."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from itertools import islice
from typing import Any, Protocol, TypeVar

from memstrata.domain.errors import StoreBusyError, StoreError

T = TypeVar("T")
Row = tuple[Any, ...]
Params = Sequence[object]

BATCH = 500
INCIDENTAL_WAIT = 1.0
SILENT_WAIT = 1.0
"""Seconds that a writer waits for its turn before it says so."""


class Connection(Protocol):
    """One connection in autocommit mode. It takes `?` placeholders, and `BEGIN` for a snapshot."""

    def execute(self, sql: str, params: Any = ..., /) -> Any: ...
    def executemany(self, sql: str, params: Any, /) -> Any: ...


class _Open(threading.local):
    """The transaction that this thread is in."""

    connection: Connection | None = None
    writing = False


class Database(ABC):
    """Safe across threads. A query joins its thread's transaction, or else stands alone."""

    location: str
    """Names the database in messages; it never holds a password."""

    def __init__(self, wait: float) -> None:
        """`wait` is how many seconds to wait for another writer, and may be infinite."""
        self.wait = wait
        self.on_wait: Callable[[], None] = lambda: None
        """Called when a write has had to wait, and goes on waiting."""
        self._open = _Open()

    @abstractmethod
    def _borrow(self, *, write: bool) -> AbstractContextManager[Connection]:
        """Lend a connection, rolled back on return. Only a write may create the stack."""

    @abstractmethod
    def _begin_write(self, connection: Connection, wait: float, *, incidental: bool) -> None:
        """Start a transaction that shuts out other writers, if its turn comes in `wait` seconds."""

    @abstractmethod
    def _reported(self) -> AbstractContextManager[None]:
        """Turn the driver's errors into `StoreError`."""

    @abstractmethod
    def exists(self) -> bool:
        """Whether anything was ever written to this stack."""

    @abstractmethod
    def scrub(self) -> None:
        """Rewrite the stack's storage without what was deleted from it, or raise `StoreError`."""

    @abstractmethod
    def marker_key(self) -> bytes:
        """The secret that seals the fingerprints of erased memories."""

    @abstractmethod
    def close(self) -> None: ...

    @property
    def connection(self) -> Connection:
        """That of this thread's open transaction, for code that a migration runs too."""
        if self._open.connection is None:
            raise StoreError("no transaction is open")
        return self._open.connection

    @contextmanager
    def write(self, *, incidental: bool = False) -> Iterator[None]:
        """All of the block commits durably, or none of it. An inner block is a savepoint.

        An `incidental` write is a read's bookkeeping. It waits only briefly for its turn and not
        at all for the disk, so a power cut may lose it.
        """
        if self._open.connection is None:
            with self._transaction(write=True, incidental=incidental):
                yield
            return
        if not self._open.writing:
            raise StoreError("cannot write while reading a snapshot")
        self.execute("SAVEPOINT inner_write")
        try:
            yield
        except StoreError:
            # The database may have ended the whole transaction, and the savepoint with it.
            raise
        except BaseException:
            self.execute("ROLLBACK TO SAVEPOINT inner_write")
            self.execute("RELEASE SAVEPOINT inner_write")
            raise
        self.execute("RELEASE SAVEPOINT inner_write")

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """All reads in the block see one moment, while others go on writing."""
        if self._open.connection is not None:
            yield
            return
        with self._transaction(write=False):
            yield

    @contextmanager
    def _transaction(self, *, write: bool, incidental: bool = False) -> Iterator[None]:
        with self._reported(), self._borrow(write=write) as connection:
            if write:
                self._take_turn(connection, incidental=incidental)
            else:
                connection.execute("BEGIN")
            self._open.connection, self._open.writing = connection, write
            try:
                yield
                connection.execute("COMMIT")
            finally:
                self._open.connection, self._open.writing = None, False

    def _take_turn(self, connection: Connection, *, incidental: bool = False) -> None:
        wait = min(self.wait, INCIDENTAL_WAIT) if incidental else self.wait
        try:
            with self._reported():
                self._begin_write(connection, min(wait, SILENT_WAIT), incidental=incidental)
        except StoreBusyError:
            if wait <= SILENT_WAIT:
                raise
            self.on_wait()
            self._begin_write(connection, wait - SILENT_WAIT, incidental=incidental)

    def rows(self, sql: str, params: Params = ()) -> list[Row]:
        with self._reported():
            if self._open.connection is not None:
                return list(self._open.connection.execute(sql, params).fetchall())
            with self._borrow(write=False) as connection:
                return list(connection.execute(sql, params).fetchall())

    def row(self, sql: str, params: Params = ()) -> Row | None:
        return next(iter(self.rows(sql, params)), None)

    def value(self, sql: str, params: Params = ()) -> Any:
        """The first column of the first row, or None."""
        row = self.row(sql, params)
        return row[0] if row else None

    def execute(self, sql: str, params: Params = ()) -> int:
        """Run a statement that changes something, and count the rows that it changed."""
        if self._open.connection is None or not self._open.writing:
            with self.write():
                return self.execute(sql, params)
        with self._reported():
            return int(self._open.connection.execute(sql, params).rowcount)

    def execute_many(self, sql: str, params: Iterable[Params]) -> None:
        if self._open.connection is None or not self._open.writing:
            with self.write():
                self.execute_many(sql, params)
            return
        with self._reported():
            self._open.connection.executemany(sql, params)


def marks(values: Sequence[object]) -> str:
    """One placeholder for each value, for `IN (...)` and `VALUES (...)`."""
    return ", ".join("?" * len(values))


def batches(values: Iterable[T], size: int = BATCH) -> Iterator[list[T]]:
    """Lists short enough to bind as the parameters of one statement."""
    remaining = iter(values)
    while batch := list(islice(remaining, size)):
        yield batch
