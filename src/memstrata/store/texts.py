"""Scanning stored text in Python, where the databases would not match it alike."""

import json
from collections.abc import Iterator
from typing import NamedTuple

from memstrata.domain.memory import strings_in
from memstrata.domain.view import Filter
from memstrata.store.database import Database, batches, marks
from memstrata.store.filters import where

_BATCH = 200


class Text(NamedTuple):
    id: str
    key: str | None
    content: str
    details: str
    """The values of the details, one to a line."""


def current(db: Database, wanted: Filter) -> Iterator[Text]:
    """The text of each wanted memory, holding only a batch at a time."""
    condition, params = where(wanted)
    rows = db.rows(f"SELECT m.seq FROM memories m WHERE {condition}", params)
    for batch in batches((seq for (seq,) in rows), _BATCH):
        sql = f"SELECT id, key, content, details FROM memories WHERE seq IN ({marks(batch)})"
        for memory_id, key, content, details in db.rows(sql, batch):
            yield Text(memory_id, key, content, details and _lines(json.loads(details)))


def earlier(db: Database, wanted: Filter) -> Iterator[Text]:
    """The text of each earlier revision of the wanted memories."""
    condition, params = where(wanted)
    rows = db.rows(f"SELECT m.id FROM memories m WHERE m.revision > 1 AND {condition}", params)
    for batch in batches((memory_id for (memory_id,) in rows), _BATCH):
        sql = f"SELECT snapshot FROM revisions WHERE memory_id IN ({marks(batch)})"
        for (snapshot,) in db.rows(sql, batch):
            old = json.loads(snapshot)
            yield Text(old["id"], old["key"], old["content"], _lines(old["details"]))


def _lines(details: dict[str, object]) -> str:
    return "\n".join(strings_in(details.values()))
