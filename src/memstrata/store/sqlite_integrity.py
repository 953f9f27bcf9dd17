"""Checks of a stack's file, which only SQLite has."""

import os
import stat
from pathlib import Path

from memstrata.store.database import Database
from memstrata.store.sqlite import SqliteDatabase


def damage(db: Database) -> str | None:
    """SQLite's first complaint about the file's pages and indexes. A server sees to its own."""
    if not isinstance(db, SqliteDatabase):
        return None
    verdict = db.value("PRAGMA integrity_check(1)")
    return None if verdict == "ok" else " ".join(verdict.split())


def exposed_file(db: Database) -> Path | None:
    """The stack's file, if others may read or write it."""
    if not isinstance(db, SqliteDatabase) or os.name != "posix":
        return None
    return db.path if db.path.stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO) else None
