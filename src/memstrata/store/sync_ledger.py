"""What has changed since the last sync, and which file of the folder holds what. No memory text.

The tables and their triggers exist only while sync is set up, so other stacks pay nothing for them.
"""

from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from memstrata.domain.portable import TOPICS
from memstrata.store.database import Database

FileState = Literal["whole", "waiting", "retired", "deleted"]
"""Parts of a `waiting` file are not merged yet. A `retired` one is ours, and is to be deleted."""


class Item(NamedTuple):
    """One thing that travels."""

    part: str
    """`memory`, `project`, `suggestion`, `checkpoint`, or a topic of the working state."""
    name: str


class KnownFile(NamedTuple):
    id: str
    writer: str
    state: FileState
    items: int
    seen_as: str
    """Its size and time when it was last checked."""


REPLACED_WHOLE = ("checkpoint", "notes")
"""These keep no history, so no erasure would find their earlier words in an older file."""

_TABLES = {
    "sync_changes": "seq {serial}, part TEXT NOT NULL, name TEXT NOT NULL,"
    " times BIGINT NOT NULL DEFAULT 1, UNIQUE (part, name)",
    "sync_files": "id TEXT PRIMARY KEY, writer TEXT NOT NULL, state TEXT NOT NULL,"
    " items INTEGER NOT NULL, seen_as TEXT NOT NULL",
    # `words` is 'none', 'current', or 'outdated' once they must leave the folder.
    "sync_items": "part TEXT NOT NULL, name TEXT NOT NULL, file TEXT NOT NULL,"
    " words TEXT NOT NULL, PRIMARY KEY (part, name, file)",
}
_INDEXES = (
    "sync_items_by_file ON sync_items (file)",
    "sync_items_outdated ON sync_items (file, part) WHERE words = 'outdated'",
)
_QUEUE = (
    "INSERT INTO sync_changes (part, name) {}"
    " ON CONFLICT (part, name) DO UPDATE SET times = sync_changes.times + 1"
)
# Merging two projects sets only a memory's project, and travels as that merge.
_OF_A_MEMORY = "UPDATE OF version, level, access_count, processed"
_TRAVELS = "{row}.topic IN ('" + "', '".join(TOPICS) + "')"
_WATCHED = {
    "memories": (("INSERT", _OF_A_MEMORY), "'memory', {row}.id", "true"),
    "aliases": (("INSERT",), "'memory', {row}.memory_id", "true"),
    "progress": (("INSERT",), "'memory', {row}.memory_id", "true"),
    "projects": (("INSERT",), "'project', {row}.id", "true"),
    "project_keys": (("INSERT", "UPDATE"), "'project', {row}.project", "true"),
    "former_projects": (("INSERT",), "'project', {row}.project", "true"),
    "suggestions": (("INSERT", "UPDATE", "DELETE"), "'suggestion', {row}.id", "true"),
    "checkpoints": (
        ("INSERT", "UPDATE"),
        "'checkpoint', {row}.worktree || '\n' || {row}.conversation",
        "true",
    ),
    "state": (("INSERT", "UPDATE", "DELETE"), "{row}.topic, {row}.name", _TRAVELS),
}
"""By table: the events that are changes, the item that a row is part of, and which rows count."""


class Ledger:
    """Call what changes it inside a write."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def start(self) -> None:
        """Follow every change from now on, and count all that is stored as changed."""
        serial = "BIGINT GENERATED ALWAYS AS IDENTITY" if self._db.is_postgres else "INTEGER"
        for table, columns in _TABLES.items():
            columns = columns.format(serial=f"{serial} PRIMARY KEY")
            self._db.execute(f"CREATE TABLE {table} ({columns})")
        for index in _INDEXES:
            self._db.execute(f"CREATE INDEX {index}")
        for table, (_, item, counts) in _WATCHED.items():
            rows = f"SELECT DISTINCT {item} FROM {table} WHERE {counts}"
            if table == "memories":
                # In the order written, so that sources come before what cites them.
                rows = f"SELECT {item} FROM memories WHERE true ORDER BY seq"
            self._db.execute(_QUEUE.format(rows.format(row=table)))
        for name, event, action in _triggers():
            if self._db.is_postgres:
                self._db.execute(
                    f"CREATE FUNCTION {name}() RETURNS trigger LANGUAGE plpgsql"
                    f" AS $$ BEGIN {action}; RETURN NULL; END $$"
                )
            body = f"EXECUTE FUNCTION {name}()" if self._db.is_postgres else f"BEGIN {action}; END"
            self._db.execute(f"CREATE TRIGGER {name} {event} {body}")

    def stop(self) -> None:
        drop = "DROP FUNCTION {} CASCADE" if self._db.is_postgres else "DROP TRIGGER {}"
        for name, _, _ in _triggers():
            self._db.execute(drop.format(name))
        for table in _TABLES:
            self._db.execute(f"DROP TABLE {table}")

    def changes(self, limit: int) -> dict[Item, int]:
        """The oldest, each with how many times it has changed."""
        sql = "SELECT part, name, times FROM sync_changes ORDER BY seq LIMIT ?"
        return {Item(part, name): times for part, name, times in self._db.rows(sql, (limit,))}

    def count_changes(self) -> int:
        return int(self._db.value("SELECT count(*) FROM sync_changes"))

    def sent(self, changes: dict[Item, int]) -> None:
        """One that has changed again meanwhile stays."""
        sql = "DELETE FROM sync_changes WHERE part = ? AND name = ? AND times = ?"
        self._db.execute_many(sql, [(*item, times) for item, times in changes.items()])

    def need_not_send(self, items: Iterable[Item]) -> None:
        self._db.execute_many("DELETE FROM sync_changes WHERE part = ? AND name = ?", list(items))

    def send_again(self, file: KnownFile, *, is_ours: bool) -> None:
        """Count what a file holds as changed, unless it is ours and a later one of ours has it."""
        rows = (
            "SELECT part, name FROM sync_items i WHERE file = ? AND NOT EXISTS (SELECT 1 FROM"
            " sync_items o JOIN sync_files f ON f.id = o.file WHERE o.part = i.part"
            " AND o.name = i.name AND o.file > i.file AND f.writer = ?)"
        )
        self._db.execute(_QUEUE.format(rows), (file.id, file.writer if is_ours else ""))

    def files(self) -> dict[str, KnownFile]:
        """All but those that were deleted."""
        rows = self._db.rows("SELECT * FROM sync_files WHERE state <> 'deleted' ORDER BY id")
        return {row[0]: KnownFile(*row) for row in rows}

    def was_deleted(self, file_id: str) -> bool:
        return self._db.row("SELECT state FROM sync_files WHERE id = ?", (file_id,)) == ("deleted",)

    def last_file(self) -> str | None:
        last: str | None = self._db.value("SELECT max(id) FROM sync_files")
        return last

    def save_file(self, file: KnownFile) -> None:
        self._db.execute("DELETE FROM sync_files WHERE id = ?", (file.id,))
        self._db.execute("INSERT INTO sync_files VALUES (?, ?, ?, ?, ?)", file)

    def forget_items(self, file_id: str) -> None:
        self._db.execute("DELETE FROM sync_items WHERE file = ?", (file_id,))

    def forget_file(self, file_id: str) -> None:
        self.forget_items(file_id)
        self._db.execute("DELETE FROM sync_files WHERE id = ?", (file_id,))

    def add_items(self, file_id: str, words: dict[Item, str]) -> None:
        self._db.execute_many(
            "INSERT INTO sync_items VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING",
            [(*item, file_id, held) for item, held in words.items()],
        )

    def outdate(self, items: Iterable[Item]) -> None:
        """Note that the words which the folder has for these must leave it."""
        self._db.execute_many(
            "UPDATE sync_items SET words = 'outdated'"
            " WHERE part = ? AND name = ? AND words = 'current'",
            list(items),
        )

    def outdated(self) -> set[tuple[str, str]]:
        """The files that hold such words, each with the part that they are in."""
        return set(self._db.rows("SELECT file, part FROM sync_items WHERE words = 'outdated'"))

    def has_words(self, item: Item, writer: str) -> bool:
        sql = (
            "SELECT 1 FROM sync_items JOIN sync_files ON id = file"
            " WHERE part = ? AND name = ? AND words = 'current' AND writer = ?"
        )
        return self._db.row(sql, (*item, writer)) is not None


def _triggers() -> Iterator[tuple[str, str, str]]:
    for table, (events, item, counts) in _WATCHED.items():
        for event in events:
            row = "OLD" if event == "DELETE" else "NEW"
            yield (
                f"sync_{table}_{event.split()[0].lower()}",
                f"AFTER {event} ON {table} FOR EACH ROW WHEN ({counts.format(row=row)})",
                _QUEUE.format(f"VALUES ({item.format(row=row)})"),
            )
