"""Suggestions, pending and resolved."""

import json
from collections.abc import Sequence
from datetime import datetime

from memstrata.domain.lint import gist
from memstrata.domain.memory import digest
from memstrata.domain.portable import ERASED_SUGGESTIONS
from memstrata.domain.snapshot import dump_draft, load_draft
from memstrata.domain.suggestion import Status, Suggestion
from memstrata.domain.times import from_micros, to_micros
from memstrata.domain.view import View
from memstrata.store.database import Database, Row, marks
from memstrata.store.memory_rows import micros_or_none, time_or_none, to_json
from memstrata.store.state import State

_PLAIN = (
    *("id", "action", "status", "project", "owner", "proposer", "target_id", "target_revision"),
    *("memory_id", "correlation_id", "reason"),
)
_READ = (*_PLAIN, "created_at", "resolved_at", "draft")
_WRITTEN = (*_READ, "digest")


class Suggestions:
    def __init__(self, db: Database) -> None:
        self._db = db

    def save(self, suggestion: Suggestion) -> None:
        """Store a new suggestion, or the new state of a stored one."""
        changes = ", ".join(f"{column} = excluded.{column}" for column in _WRITTEN[1:])
        self._db.execute(
            f"INSERT INTO suggestions ({', '.join(_WRITTEN)}) VALUES ({marks(_WRITTEN)})"
            f" ON CONFLICT (id) DO UPDATE SET {changes}",
            (
                *(getattr(suggestion, column) for column in _PLAIN),
                to_micros(suggestion.created_at),
                micros_or_none(suggestion.resolved_at),
                to_json(dump_draft(suggestion.draft)),
                digest(gist(suggestion.draft.content)),
            ),
        )

    def erase(self, suggestion_id: str, owner: str, now: datetime) -> None:
        """Delete it, and keep its id so that a merge does not bring it back."""
        sql = "DELETE FROM suggestions WHERE id = ? AND owner = ?"
        self._db.execute(sql, (suggestion_id, owner))
        State(self._db).set(ERASED_SUGGESTIONS, suggestion_id, {"owner": owner}, now)

    def find(
        self,
        view: View | None = None,
        *,
        statuses: Sequence[Status] = (),
        content: str | None = None,
        prefix: str | None = None,
    ) -> list[Suggestion]:
        """Oldest first. A suggestion is for its owner alone; no view means the whole stack.

        `content` matches whatever its letter case and outer punctuation.
        """
        conditions = ["1 = 1"]
        params: list[object] = []
        if view:
            scope = {
                "everywhere": "1 = 1",
                "global": "project IS NULL",
                "project": "project = ?",
                "all": "(project IS NULL OR project = ?)",
            }[view.reach]
            conditions += ["owner = ?", scope]
            params += [view.owner, *[view.project] * scope.count("?")]
        if statuses:
            conditions.append(f"status IN ({marks(statuses)})")
            params += statuses
        if content is not None:
            conditions.append("digest = ?")
            params.append(digest(gist(content)))
        if prefix is not None:
            conditions.append("id >= ? AND id < ?")
            params += [prefix, prefix + "~"]
        rows = self._db.rows(
            f"SELECT {', '.join(_READ)} FROM suggestions WHERE {' AND '.join(conditions)}"
            " ORDER BY seq",
            params,
        )
        return [_from_row(row) for row in rows]


def _from_row(row: Row) -> Suggestion:
    created_at, resolved_at, draft = row[len(_PLAIN) :]
    return Suggestion(
        **dict(zip(_PLAIN, row, strict=False)),
        created_at=from_micros(created_at),
        resolved_at=time_or_none(resolved_at),
        draft=load_draft(json.loads(draft)),
    )
