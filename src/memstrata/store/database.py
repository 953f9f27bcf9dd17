"""Transactions and queries, the same for every database."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from itertools import islice
from typing import Any, Literal, NamedTuple, Protocol, TypeVar

from memstrata.domain.errors import StoreBusyError, StoreError

T = TypeVar("T")
Row = tuple[Any, ...]
Params = Sequence[object]
LastStep = Callable[["Database", list[Row]], None]

BATCH = 500
INCIDENTAL_WAIT = 1.0
SILENT_WAIT = 1.0
"""Seconds that a writer waits for its turn before it says so."""
CROSSED = "another writer changed the same thing meanwhile, so nothing was written; try again"

Turn = Literal["rows", "own", "common", "import", "stack"]
"""What a write keeps other writers away from. In SQLite each is the whole stack.

- `rows`: only what it locks by itself.
- `own`: what is private to its owner.
- `common`: that, and what owners share.
- `import`: what is private to its owner, and other imports. It may add shared memories.
- `stack`: everything.
"""
COMMON = "common"
"""The name that a write holds while it changes what owners share."""
IMPORT = "import"
"""The name that an import holds, and so does a write that must not run beside one."""


class Claim(NamedTuple):
    turn: Turn = "common"
    owner: str = ""
    incidental: bool = False


class Connection(Protocol):
    """One connection in autocommit mode. It takes `?` placeholders, and `BEGIN` for a snapshot."""

    def execute(self, sql: str, params: Any = ..., /) -> Any: ...
    def executemany(self, sql: str, params: Any, /) -> Any: ...


class _Open(threading.local):
    """The transaction that this thread is in."""

    connection: Connection | None = None
    writing = False
    memo: dict[Any, Any] | None = None
    deferred: list[tuple[LastStep, list[Row]]]


class Database(ABC):
    """Safe across threads. A query joins its thread's transaction, or else stands alone."""

    location: str
    """Names the database in messages; it never holds a password."""
    is_postgres = False
    row_lock = ""
    """Ends a query in a write, to keep other writers off the rows that it finds."""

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
    def _begin_write(self, connection: Connection, wait: float, claim: Claim) -> None:
        """Start a transaction that has what it claims, if its turn comes in `wait` seconds."""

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

    def hold(self, *names: str) -> None:  # noqa: B027 (nothing to do where writers take turns)
        """Until this write ends, keep out the others that hold one of these names."""

    def is_importing(self) -> bool:
        """Whether this thread's write is an import, and other owners go on writing meanwhile."""
        return False

    def _widen(self, claim: Claim) -> None:  # noqa: B027
        """Add to what this thread's write has claimed."""

    def _in_line(self, claim: Claim) -> AbstractContextManager[None]:
        """Wait for this process's other writes, where that can be done with no connection."""
        return nullcontext()

    @property
    def memo(self) -> dict[Any, Any]:
        """A place for what this thread's snapshot has read. Outside one, it keeps nothing."""
        return {} if self._open.memo is None else self._open.memo

    @property
    def connection(self) -> Connection:
        """That of this thread's open transaction, for code that a migration runs too."""
        if self._open.connection is None:
            raise StoreError("no transaction is open")
        return self._open.connection

    @contextmanager
    def write(
        self, *, incidental: bool = False, turn: Turn = "common", owner: str = ""
    ) -> Iterator[None]:
        """All of the block commits durably, or none of it. An inner block is a savepoint.

        An `incidental` write is a read's bookkeeping. It waits only briefly for its turn and not
        at all for the disk, so a power cut may lose it.
        """
        claim = Claim(turn, owner, incidental)
        if self._open.connection is None:
            with self._in_line(claim), self._transaction(claim):
                yield
            return
        if not self._open.writing:
            raise StoreError("cannot write while reading a snapshot")
        self._widen(claim)
        self.execute("SAVEPOINT inner_write")
        deferred = len(self._open.deferred)
        try:
            yield
        except StoreError:
            # The database may have ended the whole transaction, and the savepoint with it.
            raise
        except BaseException:
            del self._open.deferred[deferred:]
            self.execute("ROLLBACK TO SAVEPOINT inner_write")
            self.execute("RELEASE SAVEPOINT inner_write")
            raise
        self.execute("RELEASE SAVEPOINT inner_write")

    def defer(self, step: LastStep, rows: list[Row]) -> None:
        """Just before this write commits, call `step` once with all the rows left for it."""
        self._open.deferred.append((step, rows))

    def _run_deferred(self) -> None:
        by_step: dict[LastStep, list[Row]] = {}
        for step, rows in self._open.deferred:
            by_step.setdefault(step, []).extend(rows)
        for step, rows in by_step.items():
            step(self, rows)

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """All reads in the block see one moment, while others go on writing."""
        if self._open.connection is not None:
            yield
            return
        with self._transaction(None):
            yield

    @contextmanager
    def _transaction(self, claim: Claim | None) -> Iterator[None]:
        """A write, or with no claim a snapshot."""
        write = claim is not None
        with self._reported(), self._borrow(write=write) as connection:
            if claim:
                self._take_turn(connection, claim)
            else:
                connection.execute("BEGIN")
            self._open.connection, self._open.writing = connection, write
            self._open.memo = None if write else {}
            self._open.deferred = []
            try:
                yield
                self._run_deferred()
                connection.execute("COMMIT")
            finally:
                self._open.deferred.clear()
                self._open.connection, self._open.writing, self._open.memo = None, False, None

    def _take_turn(self, connection: Connection, claim: Claim) -> None:
        self._wait_for(lambda wait: self._begin_write(connection, wait, claim), claim)

    def _wait_for(self, attempt: Callable[[float], None], claim: Claim) -> None:
        """`attempt` is given the seconds after which it is to give up."""
        wait = min(self.wait, INCIDENTAL_WAIT) if claim.incidental else self.wait
        try:
            with self._reported():
                attempt(min(wait, SILENT_WAIT))
        except StoreBusyError:
            if wait <= SILENT_WAIT:
                raise
            self.on_wait()
            attempt(wait - SILENT_WAIT)

    def rows(self, sql: str, params: Params = ()) -> list[Row]:
        with self._reported():
            if self._open.connection is not None:
                return list(self._open.connection.execute(sql, params).fetchall())
            with self._borrow(write=False) as connection:
                return list(connection.execute(sql, params).fetchall())

    def rows_among(self, sql: str, values: Iterable[object]) -> list[Row]:
        """The rows of `sql`, whose `{}` stands for a list of `values` of any length."""
        return [
            row for batch in batches(values) for row in self.rows(sql.format(marks(batch)), batch)
        ]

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
