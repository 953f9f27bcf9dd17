"""The repository's SQL on a psycopg connection.

As in SQLite, joins run in the order written and `IN (SELECT ...)` runs first. So a stack is quick
also before the server has gathered statistics.
"""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import count
from typing import Any

import psycopg
from psycopg.abc import Buffer
from psycopg.types.numeric import NumericBinaryLoader

from memstrata.domain.errors import StoreError
from memstrata.store.database import Turn

Driver = psycopg.Connection[Any]

_SETTINGS = {
    "synchronous_commit": "on",
    "jit": "off",
    "max_parallel_workers_per_gather": "0",
    "join_collapse_limit": "1",
    # A plan that was made while a table was small must still be good when it is large.
    "enable_seqscan": "off",
    "random_page_cost": "1.1",
}
_PREPARED = 256
# Our SQL never holds a `?` other than as a placeholder.
_PLACEHOLDERS = re.compile(r"(NOT )?IN \(\?(?:, \?)*\)|\?")
_IN_QUERY = re.compile(r"(?<!NOT) IN \((SELECT (?:[^()]|\([^()]*\))*)\)")


class _FloatLoader(NumericBinaryLoader):
    def load(self, data: Buffer) -> Any:
        return float(super().load(data))


def configure(driver: Driver, **settings: str) -> None:
    """Set up a new connection."""
    driver.adapters.register_loader("numeric", _FloatLoader)
    driver.prepare_threshold, driver.prepared_max = 1, _PREPARED
    settings |= _SETTINGS
    driver.execute(
        "SELECT set_config(k, v, false) FROM unnest(%s::text[], %s::text[]) s(k, v)",
        (list(settings), list(settings.values())),
    )


class Session:
    """One loan of a connection."""

    def __init__(self, driver: Driver) -> None:
        self.driver = driver
        self.turn: Turn | None = None
        """That of the write which it is in."""
        self.held: set[str] = set()
        """The statements by which that write has taken locks."""

    def execute(self, statement: str, params: Any = (), /) -> Any:
        if statement == "BEGIN":
            statement = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"
        elif statement.startswith("ROLLBACK TO"):
            self.held.clear()
        query, places = _translated(statement)
        cursor = psycopg.RawCursor(self.driver).execute(query, _bound(params, places), binary=True)
        # PostgreSQL answers the COMMIT of a failed transaction without an error.
        if statement == "COMMIT" and cursor.statusmessage != "COMMIT":
            raise StoreError("the write failed part-way and was rolled back; try again")
        return cursor

    def executemany(self, statement: str, params: Any, /) -> None:
        query, places = _translated(statement)
        rows = [_bound(row, places) for row in params]
        # Starting a pipeline costs more than a statement does.
        if len(rows) == 1:
            psycopg.RawCursor(self.driver).execute(query, rows[0])
        elif rows:
            psycopg.RawCursor(self.driver).executemany(query, rows)

    def script(self, statements: Sequence[str]) -> None:
        """Run statements that have no parameters, in one round trip."""
        if statements:
            self.driver.execute("; ".join(statements).encode(), prepare=False)


@lru_cache(maxsize=2048)
def _translated(statement: str) -> tuple[bytes, list[int | slice]]:
    """The statement, and where in our parameters each of its own is.

    `IN (?, ?)` takes one array, so that lists of every length share a plan.
    """
    places: list[int | slice] = []
    taken = count()

    def numbered(match: re.Match[str]) -> str:
        own = [next(taken) for _ in range(match[0].count("?"))]
        if match[0] == "?":
            places.append(own[0])
            return f"${len(places)}"
        places.append(slice(own[0], own[-1] + 1))
        return f"{'<> ALL' if match[1] else '= ANY'}(${len(places)})"

    sql = _PLACEHOLDERS.sub(numbered, _IN_QUERY.sub(r" = ANY(ARRAY(\1))", statement))
    return sql.replace("/ 1e6", "/ 1e6::float8").encode(), places


def _bound(params: Sequence[Any], places: list[int | slice]) -> list[object]:
    return [params[at] if isinstance(at, int) else array(params[at]) for at in places]


def array(values: Sequence[int | str | None]) -> str:
    """An array's text, which is many times quicker to make than psycopg's from a list."""
    if set(map(type, values)) == {int}:
        return "{" + ",".join(map(str, values)) + "}"
    escaped = (
        "NULL" if value is None else '"' + str(value).replace("\\", r"\\").replace('"', r"\"") + '"'
        for value in values
    )
    return "{" + ",".join(escaped) + "}"
