"""The search index's tables that format 2 adds to every database."""

from memstrata.store.database import Connection
from memstrata.store.shelves import UNSORTED

# A block of codes that changes gets a new id, so a process that holds them reads only that one.
_STATEMENTS = f"""
CREATE TABLE search_passages (
    seq {{serial}},
    memory BIGINT NOT NULL,
    start INTEGER NOT NULL,
    stop INTEGER,
    wording TEXT
);
INSERT INTO search_passages (seq, memory, start) SELECT seq, seq, 0 FROM search_entries;
CREATE INDEX search_passages_by_memory ON search_passages (memory, seq);

CREATE TABLE search_shelves (
    id {{serial}},
    owner TEXT NOT NULL,
    project TEXT NOT NULL,
    voice INTEGER NOT NULL,
    listed BIGINT NOT NULL DEFAULT 0
);
CREATE INDEX search_shelves_by_name ON search_shelves (owner, project, voice);
INSERT INTO search_shelves VALUES ({UNSORTED}, '', '', 1, 0);

CREATE TABLE search_lists (
    block BIGINT NOT NULL,
    term {{term}} NOT NULL,
    places {{bytes}} NOT NULL,
    PRIMARY KEY (block, term)
) {{lists}};

CREATE TABLE search_codes (
    id {{counter}},
    model BIGINT NOT NULL,
    block BIGINT NOT NULL,
    codes {{bytes}} NOT NULL
);
CREATE UNIQUE INDEX search_codes_by_block ON search_codes (model, block)
"""


def add_passages(connection: Connection, **types: str) -> None:
    """Each entry of format 1 stands for its whole memory until it is cut, so this is quick.

    `serial` is a primary key that counts up, and `counter` one that never gives a number twice.
    `lists` says how that table is laid out.
    """
    for statement in _STATEMENTS.format_map(types).split(";"):
        connection.execute(statement)
    if connection.execute("SELECT 1 FROM search_vectors LIMIT 1").fetchall():
        from memstrata.store import codes

        codes.rebuild(connection)
