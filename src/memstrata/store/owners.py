"""All that one owner has, across the tables."""

from memstrata.domain.memory import digest
from memstrata.store.database import Connection, Database

_TABLES = ("checkpoints", "given", "suggestions", "memory_audit", "search_shelves", "statements")


def create_indexes(connection: Connection) -> None:
    """An app's users all give their conversations and messages the same names."""
    for statement in (
        "DROP INDEX memories_by_origin",
        "CREATE INDEX memories_by_origin ON memories (origin, owner) WHERE origin IS NOT NULL",
        "DROP INDEX memories_by_position",
        "CREATE INDEX memories_by_position ON memories (conversation, owner, position)"
        " WHERE conversation IS NOT NULL",
        "CREATE INDEX tags_by_tag ON tags (tag)",
    ):
        connection.execute(statement)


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
    # State names its owner by a digest, or as a JSON string, which for an end user has no escapes.
    quoted = f'"{owner}"'
    db.execute(
        "DELETE FROM state WHERE replace(value, ?, '') <> value OR name = ? OR topic LIKE ?",
        (quoted, digest(owner), f"%{digest(owner)}"),
    )
