"""A stack as one PostgreSQL schema."""

import threading
import time
import weakref
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from functools import partial
from typing import cast

import psycopg
from psycopg import sql
from psycopg_pool import ConnectionPool, PoolTimeout

from memstrata.domain.errors import StoreBusyError
from memstrata.store import markers, postgres_index, schema, sqlite
from memstrata.store.database import Claim, Connection, Database, Params, Row
from memstrata.store.postgres_locks import Locks, holds_owner, timeout
from memstrata.store.postgres_server import Server
from memstrata.store.postgres_session import Driver, Session, configure

SCHEMA_PREFIX = "memstrata_"
MIGRATIONS: list[schema.Migration] = [
    schema.first_version(
        {"serial": postgres_index.SERIAL, "id": 'TEXT COLLATE "C"'},
        postgres_index.SCHEMA,
    ),
    schema.second_version(
        markers.make_key,
        markers.seal_old_markers(markers.key_in_table),
        postgres_index.to_format_2,
    ),
]

PATIENCE_WITH_READERS = 10.0
_POOL_SIZE = 10
_DROP_SAMPLES = """
SELECT format('ALTER TABLE %I ALTER %I TYPE %s COLLATE %s', c.relname, a.attname,
    format_type(a.atttypid, a.atttypmod), a.attcollation::regcollation)
FROM pg_stats s, pg_class c, pg_attribute a
WHERE s.schemaname = current_schema() AND c.oid = to_regclass(quote_ident(s.tablename))
    AND c.relkind = 'r' AND c.reltuples = 0
    AND a.attrelid = c.oid AND a.attname = s.attname AND a.attcollation != 0
"""
_PATIENCE = 1.0
"""Seconds to wait for the pool before asking the server whether it is there at all."""
_NO_STACK = (psycopg.errors.UndefinedTable, psycopg.errors.InvalidSchemaName)


class PostgresDatabase(Database):
    """Different owners write side by side. Those who change what owners share take turns."""

    is_postgres = True
    row_lock = " FOR NO KEY UPDATE"

    def __init__(self, server: Server, stack: str, wait: float) -> None:
        super().__init__(wait)
        self.server = server
        self.location = f"{server.name}, schema {SCHEMA_PREFIX}{stack}"
        self._schema = sql.Identifier(SCHEMA_PREFIX + stack)
        self._locks = Locks(stack)
        self._lines: weakref.WeakValueDictionary[str, threading.Lock]
        self._lines = weakref.WeakValueDictionary()
        self._pool: ConnectionPool[Driver] | None = None
        self._opening = threading.Lock()
        self._was_current = False
        """Whether the stack had today's format when that was last read."""

    def rows(self, sql: str, params: Params = ()) -> list[Row]:
        """A query that stands alone asks after the stack and the server only if it fails."""
        if self._open.connection is None and self._was_current and (pool := self._pool):
            with self._reported(), suppress(psycopg.OperationalError, *_NO_STACK):
                driver = pool.getconn(_PATIENCE)
                try:
                    return list(Session(driver).execute(sql, params).fetchall())
                finally:
                    pool.putconn(driver)
        return super().rows(sql, params)

    def hold(self, *names: str) -> None:
        self._take(list(map(self._locks.named, names)))

    def is_importing(self) -> bool:
        return self._session.turn == "import"

    def exists(self) -> bool:
        with self._reported(), self._driver() as (_, version):
            return version > 0

    def close(self) -> None:
        with self._opening:
            pool, self._pool = self._pool, None
        if pool:
            pool.close()

    def scrub(self) -> None:
        """The server's log, replicas and backups are out of a client's reach."""
        with self._reported(), self._driver() as (driver, _):
            self._outwait_readers(driver)
            found = driver.execute(
                "SELECT tablename FROM pg_tables WHERE schemaname = current_schema()"
            )
            for (table,) in found.fetchall():
                driver.execute(sql.SQL("VACUUM (FULL, ANALYZE) {}").format(sql.Identifier(table)))
            # The planner keeps samples of each column. ANALYZE leaves those of an empty table.
            for (statement,) in driver.execute(_DROP_SAMPLES).fetchall():
                driver.execute(statement)
            self._outwait_readers(driver)
            # The server passes over this one unless the role owns the database.
            driver.execute("VACUUM FULL pg_catalog.pg_statistic")

    def marker_key(self) -> bytes:
        with self.snapshot():
            return markers.key_in_table(self.connection)

    def drop(self) -> None:
        with self._reported(), self._driver() as (driver, _), driver.transaction():
            Session(driver).script(self._locks.of(Claim("stack")))
            driver.execute(sql.SQL("DROP SCHEMA {} CASCADE").format(self._schema))

    @property
    def _session(self) -> Session:
        return cast("Session", self.connection)

    @contextmanager
    def _in_line(self, claim: Claim) -> Iterator[None]:
        """So that one owner's waiting writes cannot take all of the pool's connections."""

        def enter(wait: float) -> None:
            if not line.acquire(timeout=min(wait, threading.TIMEOUT_MAX)):
                raise StoreBusyError(f"{self.server.name} is held by another writer; try again")

        if not holds_owner(claim):
            yield
            return
        with self._opening:
            line = self._lines.setdefault(claim.owner, threading.Lock())
        self._wait_for(enter, claim)
        try:
            yield
        finally:
            line.release()

    def _begin_write(self, connection: Connection, wait: float, claim: Claim) -> None:
        session, locks = cast("Session", connection), self._locks.of(claim)
        begin = "BEGIN ISOLATION LEVEL READ COMMITTED"
        limit = f"SET LOCAL lock_timeout = {timeout(wait)}"
        # A row or a table may still be held, as by an import or a purge.
        then = f"SET LOCAL lock_timeout = {timeout(self.wait)}"
        if claim.incidental:
            then = "SET LOCAL synchronous_commit = off"
        try:
            session.script([begin, limit, *locks, then])
        except psycopg.errors.LockNotAvailable:
            session.execute("ROLLBACK")
            raise
        session.turn, session.held = claim.turn, set(locks)

    def _widen(self, claim: Claim) -> None:
        if claim.turn != "rows" and (claim.turn == "stack" or not self.is_importing()):
            self._take(self._locks.of(claim))

    def _take(self, locks: list[str]) -> None:
        session = self._session
        if session.turn != "stack":
            with self._reported():
                session.script([lock for lock in locks if lock not in session.held])
            session.held.update(locks)

    def _reported(self) -> AbstractContextManager[None]:
        return self.server.reported()

    @contextmanager
    def _borrow(self, *, write: bool) -> Iterator[Connection]:
        with self._driver() as (driver, version):
            if version == 0 and not write:
                with closing(sqlite.empty_stack()) as empty:
                    yield empty
                return
            if schema.steps_from(version, MIGRATIONS, self.location):
                self._migrate(driver)
            yield Session(driver)

    @contextmanager
    def _driver(self) -> Iterator[tuple[Driver, int]]:
        """A live connection and the stack's format version, which is 0 if there is no stack."""
        pool = self._open_pool()
        deadline = time.monotonic() + self.wait
        while True:
            try:
                driver = pool.getconn(_PATIENCE)
            except PoolTimeout:
                self.server.connect().close()
                if time.monotonic() > deadline:
                    raise StoreBusyError(f"{self.location} is busy; try again") from None
                continue
            try:
                try:
                    version = self._version(driver)
                except psycopg.OperationalError:
                    if driver.broken:
                        # The server restarted since this connection was last used.
                        continue
                    raise
                yield driver, version
                return
            finally:
                try:
                    if not driver.broken:
                        driver.rollback()
                finally:
                    pool.putconn(driver)

    def _outwait_readers(self, driver: Driver) -> None:
        """VACUUM keeps, without a word, every row that an open transaction can still see."""
        [(now,)] = driver.execute("SELECT pg_current_xact_id()::xid").fetchall()
        deadline = time.monotonic() + PATIENCE_WITH_READERS
        while driver.execute(
            "SELECT 1 FROM pg_stat_activity WHERE datname = current_database()"
            " AND pid <> pg_backend_pid() AND age(backend_xmin) >= age(%s::xid)",
            (now,),
        ).fetchall():
            if time.monotonic() > deadline:
                raise StoreBusyError(f"an earlier transaction is still open in {self.server.name}")
            time.sleep(0.1)

    def _version(self, driver: Driver) -> int:
        query = sql.SQL("SELECT version FROM {}.format_version").format(self._schema)
        try:
            [(version,)] = driver.execute(query).fetchall()
        except _NO_STACK:
            version = 0
        self._was_current = version == len(MIGRATIONS)
        return int(version)

    def _open_pool(self) -> ConnectionPool[Driver]:
        with self._opening:
            if self._pool is None:
                # The pool would retry a wrong URL or password in silence, so try it here first.
                self.server.connect().close()
                path, limit = self._schema.as_string(), timeout(self.wait)
                self._pool = ConnectionPool(
                    kwargs=self.server.options,
                    configure=partial(configure, search_path=path, lock_timeout=limit),
                    min_size=0,
                    max_size=_POOL_SIZE,
                    reconnect_timeout=_PATIENCE,
                    open=True,
                )
                weakref.finalize(self, self._pool.close)
            return self._pool

    def _migrate(self, driver: Driver) -> None:
        session = Session(driver)
        with driver.transaction():
            session.script(self._locks.of(Claim("stack")))
            driver.execute(sql.SQL("CREATE SCHEMA IF NOT EXISTS {}").format(self._schema))
            driver.execute("CREATE TABLE IF NOT EXISTS format_version AS SELECT 0 AS version")
            # Read again under the lock: another process may have got here first.
            for step in schema.steps_from(self._version(driver), MIGRATIONS, self.location):
                step(session)
            driver.execute("UPDATE format_version SET version = %s", (len(MIGRATIONS),))
