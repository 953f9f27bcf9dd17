"""Migration: giving the author `file` to repository notes that format 1 credited to the user."""

import json
from pathlib import PurePosixPath, PureWindowsPath

from memstrata.store.database import Connection


def mark_repository_notes(connection: Connection) -> None:
    """They are known by their file's name, which is relative only inside a repository."""
    notes = connection.execute(
        "SELECT id, details FROM memories WHERE kind = 'raw' AND author = 'user'"
        " AND conversation IS NULL AND ref IS NOT NULL AND details <> ''"
    ).fetchall()
    for memory_id, details in notes:
        file = json.loads(details).get("file")
        if file and not (PurePosixPath(file).is_absolute() or PureWindowsPath(file).is_absolute()):
            connection.execute("UPDATE memories SET author = 'file' WHERE id = ?", (memory_id,))
