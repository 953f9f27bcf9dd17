"""Scans of stored text, for matching that no index or SQL function does alike in all databases."""

import json
from collections.abc import Callable, Iterator
from typing import NamedTuple

from memstrata.domain.memory import strings_in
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
    return [reason for _, _, reason, _ in _with_reasons(db)]


def drop_reasons(db: Database, unwanted: Callable[[str | None, str], bool]) -> None:
    """Take from the audit trail each reason for which `unwanted(memory_id, reason)` holds."""
    for seq, about, reason, rest in _with_reasons(db):
        if unwanted(about, reason):
            db.execute("UPDATE memory_audit SET details = ? WHERE seq = ?", (to_json(rest), seq))


def _with_reasons(db: Database) -> Iterator[tuple[int, str | None, str, dict[str, object]]]:
    """Each audit row that gives a reason: its `seq`, memory, reason and other details."""
    sql = "SELECT seq, memory_id, details FROM memory_audit WHERE details LIKE ?"
    for seq, about, stored in db.rows(sql, ('%"reason":%',)):
        details = json.loads(stored)
        yield seq, about, str(details.pop("reason", "")), details


def _lines(details: dict[str, object]) -> str:
    return "\n".join(strings_in(details.values()))
