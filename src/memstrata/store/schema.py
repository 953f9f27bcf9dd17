"""The stored format: the tables that every database has, and the steps between versions."""

import json
from collections.abc import Callable, Mapping, Sequence
from pathlib import PurePosixPath, PureWindowsPath

from memstrata.domain.errors import StoreError
from memstrata.store.database import Connection

Migration = Callable[[Connection], None]
"""Takes a stack from one format version to the next, inside the caller's transaction."""

# Times are microseconds since 1970 in UTC, and booleans are 0 or 1. Each database fills in
# {serial}, a primary key that counts up, and {id}, text that sorts by its bytes.
_TABLES = """
CREATE TABLE memories (
    seq {serial},
    id {id} NOT NULL UNIQUE,
    id_length INTEGER NOT NULL,
    kind TEXT NOT NULL,
    state TEXT NOT NULL,
    project TEXT,
    owner TEXT NOT NULL,
    author TEXT NOT NULL,
    verification TEXT NOT NULL,
    source TEXT NOT NULL,
    revision INTEGER NOT NULL,
    version TEXT NOT NULL,
    parent TEXT,
    importance DOUBLE PRECISION NOT NULL,
    confidence DOUBLE PRECISION NOT NULL,
    protected INTEGER NOT NULL,
    processed INTEGER NOT NULL,
    level DOUBLE PRECISION NOT NULL,
    since BIGINT NOT NULL,
    boosted_at BIGINT,
    half_life DOUBLE PRECISION,
    access_count INTEGER NOT NULL,
    last_accessed BIGINT,
    created_at BIGINT NOT NULL,
    updated_at BIGINT NOT NULL,
    occurred_at BIGINT NOT NULL,
    conversation TEXT,
    position INTEGER,
    speaker TEXT,
    ref TEXT,
    origin TEXT,
    digest TEXT,
    size INTEGER NOT NULL,
    key TEXT,
    tags TEXT NOT NULL,
    derived_from TEXT NOT NULL,
    details TEXT NOT NULL,
    content TEXT NOT NULL
);
CREATE INDEX memories_by_kind ON memories (kind, state);
CREATE INDEX memories_by_time ON memories (occurred_at);
CREATE INDEX memories_by_digest ON memories (digest);
CREATE INDEX memories_by_origin ON memories (origin) WHERE origin IS NOT NULL;
CREATE INDEX memories_by_position ON memories (conversation, position)
    WHERE conversation IS NOT NULL;
CREATE UNIQUE INDEX memories_by_key ON memories (key, (coalesce(project, ':' || owner)))
    WHERE key IS NOT NULL AND state = 'active';

CREATE TABLE tags (
    tag TEXT NOT NULL,
    memory_id {id} NOT NULL,
    PRIMARY KEY (memory_id, tag)
);
CREATE TABLE links (
    memory_id {id} NOT NULL,
    source_id {id} NOT NULL,
    PRIMARY KEY (memory_id, source_id)
);
CREATE INDEX links_by_source ON links (source_id);

CREATE TABLE revisions (
    memory_id {id} NOT NULL,
    revision INTEGER NOT NULL,
    snapshot TEXT NOT NULL,
    PRIMARY KEY (memory_id, revision)
);
CREATE TABLE markers (
    fingerprint TEXT NOT NULL,
    memory_id {id} NOT NULL,
    PRIMARY KEY (fingerprint, memory_id)
);
CREATE TABLE progress (
    memory_id {id} NOT NULL,
    step TEXT NOT NULL,
    PRIMARY KEY (memory_id, step)
);

CREATE TABLE projects (
    id {id} PRIMARY KEY,
    name TEXT NOT NULL,
    created_at BIGINT NOT NULL
);
CREATE TABLE project_keys (
    key TEXT PRIMARY KEY,
    project TEXT NOT NULL,
    remote TEXT
);

CREATE TABLE checkpoints (
    owner TEXT NOT NULL,
    worktree TEXT NOT NULL,
    conversation TEXT NOT NULL,
    project TEXT,
    author TEXT NOT NULL,
    saved_at BIGINT NOT NULL,
    task TEXT NOT NULL,
    pending TEXT NOT NULL,
    context TEXT,
    PRIMARY KEY (owner, worktree, conversation)
);

CREATE TABLE suggestions (
    seq {serial},
    id {id} NOT NULL UNIQUE,
    action TEXT NOT NULL,
    status TEXT NOT NULL,
    project TEXT,
    owner TEXT NOT NULL,
    proposer TEXT NOT NULL,
    target_id TEXT,
    target_revision INTEGER,
    memory_id TEXT,
    correlation_id TEXT,
    created_at BIGINT NOT NULL,
    resolved_at BIGINT,
    digest TEXT NOT NULL,
    reason TEXT,
    draft TEXT NOT NULL
);
CREATE INDEX suggestions_by_digest ON suggestions (digest);

CREATE TABLE memory_audit (
    seq {serial},
    at BIGINT NOT NULL,
    operation TEXT NOT NULL,
    memory_id TEXT,
    author TEXT NOT NULL,
    owner TEXT NOT NULL,
    correlation_id TEXT,
    details TEXT NOT NULL
);

CREATE TABLE state (
    topic TEXT NOT NULL,
    name TEXT NOT NULL,
    updated_at BIGINT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (topic, name)
)
"""


def first_version(types: Mapping[str, str], index: Sequence[str]) -> Migration:
    """The step from nothing to version 1, with one database's column types and search index."""

    def create(connection: Connection) -> None:
        for statement in (*_TABLES.format_map(types).split(";"), *index):
            connection.execute(statement)

    return create


def second_version(*own: Migration) -> Migration:
    """The step to version 2: what every database does, and then one database's `own` parts."""

    def migrate(connection: Connection) -> None:
        from memstrata.store import aliases, conversations, given, owners, projects, statements

        for part in (
            aliases.create_table,
            projects.index_keys,
            projects.create_former_ids,
            _mark_repository_notes,
            statements.create_table,
            conversations.create_indexes,
            owners.create_indexes,
            given.create_table,
            *own,
        ):
            part(connection)

    return migrate


def steps_from(version: int, migrations: Sequence[Migration], location: str) -> Sequence[Migration]:
    """The migrations that a stack at `version` still needs. A newer stack is refused."""
    if version > len(migrations):
        raise StoreError(
            f"{location} has format version {version}, and this memstrata reads up to"
            f" {len(migrations)}; upgrade memstrata. The stack was not changed"
        )
    return migrations[version:]


def _mark_repository_notes(connection: Connection) -> None:
    """Format 1 credited them to the user. A file's name is relative only inside a repository."""
    notes = connection.execute(
        "SELECT id, details FROM memories WHERE kind = 'raw' AND author = 'user'"
        " AND conversation IS NULL AND ref IS NOT NULL AND details <> ''"
    ).fetchall()
    for memory_id, details in notes:
        file = json.loads(details).get("file")
        if file and not (PurePosixPath(file).is_absolute() or PureWindowsPath(file).is_absolute()):
            connection.execute("UPDATE memories SET author = 'file' WHERE id = ?", (memory_id,))
