"""Checks of what is stored, and of a stack's file."""

import os
import stat
from pathlib import Path

from memstrata.store.database import Database
from memstrata.store.sqlite import SqliteDatabase

# What each table's rows belong to: its column, and the table whose `id` that must be.
_REFERENCES = (
    ("tags", "memory_id", "memories"),
    ("links", "memory_id", "memories"),
    ("revisions", "memory_id", "memories"),
    ("markers", "memory_id", "memories"),
    ("aliases", "memory_id", "memories"),
    ("memories", "project", "projects"),
    ("project_keys", "project", "projects"),
    ("former_projects", "project", "projects"),
)


def orphans(db: Database) -> dict[str, int]:
    """By table, how many rows belong to a memory or a project that is not there."""
    counts = {
        table: db.value(
            f"SELECT count(*) FROM {table} t WHERE t.{column} IS NOT NULL"
            f" AND NOT EXISTS (SELECT 1 FROM {parent} p WHERE p.id = t.{column})"
        )
        for table, column, parent in _REFERENCES
    }
    return {table: count for table, count in counts.items() if count}


def citations(db: Database) -> tuple[dict[str, list[str]], set[str]]:
    """The sources that each memory cites, and those of them that exist."""
    sources: dict[str, list[str]] = {}
    known = set()
    for memory_id, source_id, found in db.rows(
        "SELECT l.memory_id, l.source_id, m.id FROM links l"
        " LEFT JOIN memories m ON m.id = l.source_id ORDER BY l.memory_id, l.source_id"
    ):
        sources.setdefault(memory_id, []).append(source_id)
        known.add(found)
    return sources, known - {None}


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
