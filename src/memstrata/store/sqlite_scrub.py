"""Removing what was deleted from a SQLite stack's files."""

import sqlite3
import time
from contextlib import closing

from memstrata.domain.errors import StoreBusyError, StoreError

PATIENCE = 10.0
"""Seconds to wait for other processes. Writers queue behind each try, so the tries are short."""
_TRY_MILLISECONDS = 250
_PAUSE = 0.1
_CACHE_KIB = 256 * 1024


def scrub(path: str) -> None:
    """Rewrite the database and empty its write-ahead log, or raise a `StoreError`.

    Deleted rows stay in free pages until VACUUM, which writes the new pages to the log. The old
    ones are gone only once the log is copied back, and a reader that began earlier holds that up.
    """
    try:
        with closing(sqlite3.connect(path, timeout=PATIENCE, isolation_level=None)) as connection:
            connection.execute("PRAGMA synchronous = FULL")
            # The new copy is made in the cache. What does not fit there goes to a nameless file.
            connection.execute(f"PRAGMA cache_size = -{_CACHE_KIB}")
            connection.execute("VACUUM")
            connection.execute(f"PRAGMA busy_timeout = {_TRY_MILLISECONDS}")
            deadline = time.monotonic() + PATIENCE
            while connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
                if time.monotonic() > deadline:
                    raise StoreBusyError(f"another process is still reading {path}")
                time.sleep(_PAUSE)
    except sqlite3.Error as error:
        raise StoreError(f"{path} cannot be rewritten ({error})") from error
