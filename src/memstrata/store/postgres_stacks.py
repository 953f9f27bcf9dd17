"""The stacks of one PostgreSQL database: listing, opening and deleting them."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

from memstrata.store.postgres import SCHEMA_PREFIX, PostgresDatabase
from memstrata.store.postgres_index import PostgresIndex
from memstrata.store.postgres_server import Server
from memstrata.store.repository import Repository

_WAIT = 10.0


class PostgresStacks:
    def __init__(self, server: Server) -> None:
        self._server = server

    def names(self) -> list[str]:
        with self._server.reported(), self._server.connect() as driver:
            rows = driver.execute(
                "SELECT schemaname FROM pg_tables"
                " WHERE tablename = 'format_version' AND starts_with(schemaname, %s)",
                (SCHEMA_PREFIX,),
            )
            return sorted(schema.removeprefix(SCHEMA_PREFIX) for (schema,) in rows)

    @contextmanager
    def opened(self, name: str) -> Iterator[Repository]:
        with closing(PostgresDatabase(self._server, name, _WAIT)) as db:
            yield Repository(db, PostgresIndex(db))

    def delete(self, name: str) -> None:
        with closing(PostgresDatabase(self._server, name, _WAIT)) as db:
            db.drop()
