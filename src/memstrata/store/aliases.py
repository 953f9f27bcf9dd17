"""The ids that other machines gave to a memory of ours, as when both captured one message."""

from collections.abc import Iterable

from memstrata.store.database import Connection, Database


def create_table(connection: Connection) -> None:
    connection.execute("CREATE TABLE aliases (alias TEXT PRIMARY KEY, memory_id TEXT NOT NULL)")
    connection.execute("CREATE INDEX aliases_by_memory ON aliases (memory_id)")


def add(db: Database, memory_id: str, aliases: Iterable[str]) -> None:
    db.execute_many(
        "INSERT INTO aliases (alias, memory_id) VALUES (?, ?) ON CONFLICT DO NOTHING",
        [(alias, memory_id) for alias in aliases if alias != memory_id],
    )


def exist(db: Database) -> bool:
    return db.row("SELECT 1 FROM aliases LIMIT 1") is not None


def our_id(db: Database, alias: str) -> str:
    """The id that a memory has here, which is `alias` itself unless that stands for another."""
    found: str | None = db.value(
        "SELECT memory_id FROM aliases LEFT JOIN memories ON id = alias"
        " WHERE alias = ? AND id IS NULL",
        (alias,),
    )
    return found or alias


def first_ids(db: Database) -> dict[str, str]:
    """For each id of a memory that has several, the one that sorts first."""
    groups: dict[str, set[str]] = {}
    for alias, memory_id in db.rows("SELECT alias, memory_id FROM aliases"):
        groups.setdefault(memory_id, {memory_id}).add(alias)
    return {name: min(group) for group in groups.values() for name in group}
