"""Fingerprints of erased memories, which keep their sources from bringing them back.

A fingerprint is the `digest` of a text or the `origin` of an ingested entry. It is stored sealed
with a key that no export or backup holds, so neither can be used to check a guess.
"""

import json
import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from memstrata.domain.errors import StoreError
from memstrata.domain.memory import Memory
from memstrata.domain.view import View
from memstrata.store import notes_state
from memstrata.store.database import Connection, Database, batches, marks
from memstrata.store.filters import visible
from memstrata.store.memory_rows import SELECT, from_row, to_json

NAMED = "origin:"
"""Starts a fingerprint that is not sealed, since it was made from a message's ids alone."""
UNPURGED = "unpurged"
"""The topic of state that lists the erased memories whose bytes may still be in the files."""

_KEY_BYTES = 32
_INSERT = "INSERT INTO markers (fingerprint, memory_id) VALUES (?, ?) ON CONFLICT DO NOTHING"


class Markers:
    def __init__(self, db: Database) -> None:
        self._db = db

    def add(self, memory_id: str, fingerprints: Iterable[str], named: Iterable[str] = ()) -> None:
        """Inside the caller's write. `named` are the origins that an export may hold."""
        rows = [*self._sealed(fingerprints), *(NAMED + origin for origin in named)]
        self._db.execute_many(_INSERT, [(row, memory_id) for row in rows])

    def exist(self) -> bool:
        return self._db.row("SELECT 1 FROM markers LIMIT 1") is not None

    def matching(
        self, fingerprints: Iterable[str], view: View, *, named: bool = True
    ) -> dict[str | None, list[Memory]]:
        """For each fingerprint, the markers that have it and that `view` sees.

        Without `named`, only what was sealed with this stack's key counts.
        """
        found: dict[str | None, list[Memory]] = defaultdict(list)
        if not self.exist():
            return found
        plain = list(fingerprints)
        forms = self._sealed(plain) | {NAMED + origin: origin for origin in plain if named}
        condition, params = visible(view)
        for batch in batches(forms):
            for form, *row in self._db.rows(
                f"SELECT k.fingerprint, {SELECT} FROM markers k CROSS JOIN memories m"
                f" WHERE k.fingerprint IN ({marks(batch)}) AND m.id = k.memory_id AND {condition}",
                [*batch, *params],
            ):
                found[forms[form]].append(from_row(tuple(row)))
        return found

    def _sealed(self, fingerprints: Iterable[str]) -> dict[str, str]:
        plain = list(fingerprints)
        key = self._db.marker_key() if plain else b""
        return {_seal(key, fingerprint): fingerprint for fingerprint in plain}


def key_in_file(stack: Path) -> bytes:
    """The key of an installation's SQLite stacks. It is apart from them, as a backup is a copy."""
    file = stack.parent.parent / "marker-key"
    try:
        if not file.exists():
            from tempfile import NamedTemporaryFile

            with NamedTemporaryFile(dir=file.parent, prefix=".") as scratch:
                scratch.write(os.urandom(_KEY_BYTES))
                scratch.flush()
                os.fsync(scratch.fileno())
                # Unlike a rename, this leaves alone a key that another process has just made.
                with suppress(FileExistsError):
                    os.link(scratch.name, file)
        key = file.read_bytes()
    except OSError as error:
        raise StoreError(f"cannot use {file}: {error.strerror}") from None
    if len(key) != _KEY_BYTES:
        raise StoreError(f"{file} is damaged; restore it, or delete it to start a new key")
    return key


def make_key(connection: Connection) -> None:
    """The migration that gives a PostgreSQL stack its key, which several machines may need."""
    key = to_json(os.urandom(_KEY_BYTES).hex())
    connection.execute("INSERT INTO state VALUES ('markers', 'key', 0, ?)", (key,))


def key_in_table(connection: Connection) -> bytes:
    [(key,)] = connection.execute("SELECT value FROM state WHERE topic = 'markers'").fetchall()
    return bytes.fromhex(json.loads(key))


def seal_old_markers(key_of: Callable[[Connection], bytes]) -> Callable[[Connection], None]:
    """The migration of format 1, which kept plain hashes of erased texts in several tables."""

    def migrate(connection: Connection) -> None:
        old: Sequence[tuple[str, str]] = connection.execute(
            "SELECT fingerprint, memory_id FROM markers"
        ).fetchall()
        if old:
            key = key_of(connection)
            connection.execute("DELETE FROM markers")
            connection.execute("DELETE FROM state WHERE topic = 'injection'")
            connection.executemany(
                _INSERT, [(_seal(key, fingerprint), owner) for fingerprint, owner in old]
            )
        connection.execute(
            "UPDATE memories SET parent = NULL, position = NULL, conversation ="
            " CASE WHEN conversation IS NOT NULL THEN '[forgotten]' END WHERE state = 'erased'"
        )
        connection.execute("CREATE INDEX markers_by_memory ON markers (memory_id)")
        notes_state.prune(connection)

    return migrate


def _seal(key: bytes, fingerprint: str) -> str:
    import hmac

    return hmac.digest(key, fingerprint.encode(), "sha256")[:16].hex()
