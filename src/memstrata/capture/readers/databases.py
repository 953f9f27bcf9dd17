"""The SQLite files in which OpenCode and OpenClaw keep their sessions. They are only read."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from memstrata.capture.readers.entry import Record
from memstrata.capture.readers.inputs import Input
from memstrata.core.formats import json_lines
from memstrata.domain import limits
from memstrata.domain.errors import UsageError
from memstrata.text.json_values import string

START = "SQLite format 3\0"


def format_of(found: Input) -> str:
    with _opened(found) as db:
        tables = {name for (name,) in db.execute("SELECT name FROM sqlite_master")}
    return "openclaw" if "transcript_events" in tables else "opencode"


def records(found: Input, client: str) -> Iterator[Record]:
    """In the shape that the client's session files have."""
    with _opened(found) as db:
        yield from _openclaw(db, found) if client == "openclaw" else _opencode(db)


@contextmanager
def _opened(found: Input) -> Iterator[sqlite3.Connection]:
    if not found.path or not found.path.is_file():
        raise UsageError(f"{found.name} is a database; give it as a file of its own")
    # Opened otherwise, a database that has no log beside it would be given one.
    mode = "mode=ro" if Path(f"{found.path}-wal").exists() else "immutable=1"
    try:
        with closing(sqlite3.connect(f"{found.path.as_uri()}?{mode}", uri=True)) as db:
            db.text_factory = lambda data: data.decode(errors="replace")
            db.row_factory = sqlite3.Row
            yield db
    except sqlite3.Error as error:
        raise UsageError(
            f"{found.name} is a database, and cannot be read as OpenCode's or OpenClaw's ({error})"
        ) from None


def _opencode(db: sqlite3.Connection) -> Iterator[Record]:
    def unpacked(row: sqlite3.Row) -> Record:
        return (json_lines.record_in(string(row["data"])) or {}) | {"id": row["id"]}

    sessions = "SELECT id, parent_id, directory FROM session ORDER BY time_created, id"
    messages = "SELECT id, data FROM message WHERE session_id = ? ORDER BY time_created, id"
    parts = "SELECT id, data FROM part WHERE message_id = ? ORDER BY id"
    for session, parent, folder in db.execute(sessions).fetchall():
        yield {"info": {"id": session, "parentID": parent, "directory": folder}}
        for info in map(unpacked, db.execute(messages, (session,)).fetchall()):
            yield {"info": info, "parts": [*map(unpacked, db.execute(parts, (info["id"],)))]}


def _openclaw(db: sqlite3.Connection, found: Input) -> Iterator[Record]:
    events = "SELECT * FROM transcript_events WHERE session_id = ? ORDER BY seq"
    for session in map(dict, db.execute("SELECT * FROM session_windows ORDER BY created_at")):
        key = string(session.get("session_key"))
        kinds = {session.get("chat_type"), session.get("session_scope"), *key.split(":")}
        if kinds & {"group", "channel", "subagent", "cron", "hook"} or ":incognito-" in key:
            found.leave("not a private chat", key)
            continue
        yield {"type": "session", "id": session.get("session_id")}
        for event in map(dict, db.execute(events, (session.get("session_id"),))):
            text = string(event.get("event_json")) or _unpacked(event.get("event_zstd"))
            if record := json_lines.record_in(text):
                yield record
            else:
                found.leave("a damaged event", key)


def _unpacked(data: object) -> str:
    import zstandard

    reader = zstandard.ZstdDecompressor().stream_reader(data if isinstance(data, bytes) else b"")
    try:
        return reader.read(limits.RECORD_BYTES).decode(errors="replace")
    except zstandard.ZstdError:
        return ""
