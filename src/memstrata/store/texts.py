"""Scans of stored text, for matching that no index or SQL function does alike in all databases."""

import json
from collections.abc import Callable, Iterator
from typing import NamedTuple

from memstrata.domain.view import Filter
from memstrata.store.database import Database, batches, marks
from memstrata.store.filters import where
from memstrata.store.memory_rows import to_json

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


def reasons(db: Database) -> list[str]:
    """The reasons that are given in the audit trail."""
    rows = db.rows("SELECT details FROM memory_audit WHERE details LIKE ?", ('%"reason":%',))
    return [str(json.loads(stored).get("reason", "")) for (stored,) in rows]


def drop_reasons(db: Database, unwanted: Callable[[str | None, str], bool]) -> None:
    """Take from the audit trail each reason for which `unwanted(memory_id, reason)` holds."""
    sql = "SELECT seq, memory_id, details FROM memory_audit WHERE details LIKE ?"
    for seq, about, stored in db.rows(sql, ('%"reason":%',)):
        details = json.loads(stored)
        if unwanted(about, str(details.pop("reason", ""))):
            db.execute("UPDATE memory_audit SET details = ? WHERE seq = ?", (to_json(details), seq))


def _lines(details: dict[str, object]) -> str:
    values = (value if isinstance(value, list) else [value] for value in details.values())
    return "\n".join(item for items in values for item in items if isinstance(item, str))
