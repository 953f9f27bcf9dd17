"""All that one owner has, across the tables."""

from memstrata.store.database import Database

_TABLES = ("checkpoints", "suggestions", "memory_audit", "search_shelves")


def starting_with(db: Database, prefix: str) -> list[str]:
    """The owners who have a memory or a checkpoint."""
    starts = f"substr(owner, 1, {len(prefix):d}) = ?"
    rows = db.rows(
        f"SELECT DISTINCT owner FROM memories WHERE {starts} AND state <> 'erased'"
        f" UNION SELECT owner FROM checkpoints WHERE {starts} AND task <> ''",
        (prefix, prefix),
    )
    return [owner for (owner,) in rows]


def remove(db: Database, owner: str, pseudonym: str) -> None:
    """Inside the caller's write, once each of the owner's memories is a marker."""
    db.execute("UPDATE memories SET owner = ? WHERE owner = ?", (pseudonym, owner))
    for table in _TABLES:
        db.execute(f"DELETE FROM {table} WHERE owner = ?", (owner,))
    # A value names its owner as a JSON string. An end user's owner needs no escapes there.
    quoted = f'"{owner}"'
    db.execute("DELETE FROM state WHERE replace(value, ?, '') <> value", (quoted,))
