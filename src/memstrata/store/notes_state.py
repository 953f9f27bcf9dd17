"""Removing the hashes that `ingest` keeps of notes, so that none outlives an erased note."""

import json
from collections.abc import Collection, Mapping

from memstrata.domain.memory import Draft
from memstrata.domain.view import Filter, View
from memstrata.store.database import Connection, batches
from memstrata.store.filters import where
from memstrata.store.memory_rows import to_json

TOPIC = "notes"


def of_stored_notes(
    connection: Connection, by_ref: Mapping[str, str], view: View | None = None
) -> dict[str, str]:
    """The part of a file's state that is about notes which are in `view` and not erased."""
    origins = {ref: Draft(content="", ref=ref).origin or "" for ref in by_ref}
    stored: set[str] = set()
    for batch in batches(origins.values()):
        wanted = Filter(view=view, states=("active", "archived"), origins=tuple(batch))
        condition, params = where(wanted)
        rows = connection.execute(f"SELECT m.origin FROM memories m WHERE {condition}", params)
        stored.update(origin for (origin,) in rows.fetchall())
    return {ref: value for ref, value in by_ref.items() if origins[ref] in stored}


def prune(connection: Connection, refs: Collection[str] | None = None) -> None:
    """Drop erased notes from the state of the files that have one of `refs`, or of all files."""
    states = connection.execute("SELECT name, value FROM state WHERE topic = ?", (TOPIC,))
    for name, value in states.fetchall():
        by_ref = json.loads(value)
        if refs is not None and not any(ref in refs for ref in by_ref):
            continue
        if kept := of_stored_notes(connection, by_ref):
            sql = "UPDATE state SET value = ? WHERE topic = ? AND name = ?"
            connection.execute(sql, (to_json(kept), TOPIC, name))
        else:
            connection.execute("DELETE FROM state WHERE topic = ? AND name = ?", (TOPIC, name))
