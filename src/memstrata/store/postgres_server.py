"""Reaching a PostgreSQL server, and reporting its failures without its password."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict

from memstrata.domain.errors import StoreBusyError, StoreError, UsageError
from memstrata.store.database import CROSSED

_CONNECT_SECONDS = 5


class Server:
    def __init__(self, url: str) -> None:
        try:
            given = conninfo_to_dict(url)
        except psycopg.ProgrammingError:
            given = None
        # With an unescaped `@` or `/` in the password, the rest of it is parsed as one of these.
        where = [str((given or {}).get(name) or "") for name in ("host", "port", "dbname")]
        if given is None or any("@" in part for part in where):
            raise UsageError(
                "the database URL is not valid; write postgresql://USER:PASSWORD@HOST/DATABASE,"
                " with any special characters in the password percent-encoded"
            )
        host, port, database = where
        self.name = f"postgresql://{host}{port and ':'}{port}/{database}"
        self.options: dict[str, Any] = {
            "connect_timeout": _CONNECT_SECONDS,
            "application_name": "memstrata",
            **given,
            "client_encoding": "utf8",
            "autocommit": True,
        }

    def connect(self) -> psycopg.Connection[Any]:
        return psycopg.connect(**self.options)

    @contextmanager
    def reported(self) -> Iterator[None]:
        """Turn the driver's errors into `StoreError`."""
        try:
            yield
        except psycopg.errors.LockNotAvailable:
            raise StoreBusyError(f"{self.name} is held by another writer; try again") from None
        except (psycopg.errors.UniqueViolation, psycopg.errors.DeadlockDetected):
            raise StoreBusyError(CROSSED) from None
        except psycopg.Error as error:
            # The primary message alone: the detail may quote a row.
            cause = error.diag.message_primary or str(error).strip().partition("\n")[0]
            if password := self.options.get("password"):
                cause = cause.replace(password, "***")
            if isinstance(error, psycopg.OperationalError):
                advice = "is not available; check that it is running and that the URL is right"
            else:
                advice = "refused the request"
            raise StoreError(f"{self.name} {advice} ({cause})") from None
