"""Choosing the database. PostgreSQL's driver is imported only when it is asked for."""

from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from memstrata.domain.errors import UsageError
from memstrata.store.repository import Repository
from memstrata.store.sqlite import SUFFIX, SqliteDatabase
from memstrata.store.sqlite_index import SqliteIndex

if TYPE_CHECKING:
    from memstrata.store.postgres_stacks import PostgresStacks
    from memstrata.store.sqlite_stacks import SqliteStacks


def open_repository(stack: str, folder: Path, url: str, wait: float) -> Repository:
    """A file in `folder` or, given a `url`, a schema. Nothing is touched until the first query."""
    if not url:
        file = SqliteDatabase(folder / f"{stack}{SUFFIX}", wait)
        return Repository(file, SqliteIndex(file))
    if not (find_spec("psycopg") and find_spec("psycopg_pool")):
        raise UsageError("PostgreSQL needs the `postgres` extra; install memstrata with it")
    from memstrata.store.postgres import PostgresDatabase
    from memstrata.store.postgres_index import PostgresIndex
    from memstrata.store.postgres_server import Server

    schema = PostgresDatabase(Server(url), stack, wait)
    return Repository(schema, PostgresIndex(schema))


def open_stacks(folder: Path, url: str) -> "SqliteStacks | PostgresStacks":
    """All the stacks in `folder` or, given a `url`, in that database."""
    if not url:
        from memstrata.store.sqlite_stacks import SqliteStacks

        return SqliteStacks(folder)
    from memstrata.store.postgres_server import Server
    from memstrata.store.postgres_stacks import PostgresStacks

    return PostgresStacks(Server(url))
