"""Checkpoints: one saved for each worktree, and one automatic for each conversation."""

import json

from memstrata.domain.checkpoint import Checkpoint
from memstrata.domain.times import from_micros, to_micros
from memstrata.store.database import Database, Row
from memstrata.store.memory_rows import to_json

_COLUMNS = "owner, worktree, conversation, project, author, saved_at, task, pending, context"
_KEPT_AUTOMATIC = 20


class Checkpoints:
    def __init__(self, db: Database) -> None:
        self._db = db

    def save(self, checkpoint: Checkpoint) -> None:
        """Replace its predecessor, and drop the worktree's oldest automatic ones."""
        place = (checkpoint.owner, checkpoint.worktree)
        self.delete(checkpoint)
        self._db.execute(
            f"INSERT INTO checkpoints ({_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (
                *place,
                checkpoint.conversation or "",
                checkpoint.project,
                checkpoint.author,
                to_micros(checkpoint.saved_at),
                checkpoint.task,
                to_json(checkpoint.pending),
                checkpoint.context,
            ),
        )
        automatic = "FROM checkpoints WHERE owner = ? AND worktree = ? AND conversation <> ''"
        self._db.execute(
            f"DELETE {automatic} AND conversation NOT IN"
            f" (SELECT conversation {automatic} ORDER BY saved_at DESC LIMIT ?)",
            (*place, *place, _KEPT_AUTOMATIC),
        )

    def delete(self, checkpoint: Checkpoint) -> None:
        self._db.execute(
            "DELETE FROM checkpoints WHERE owner = ? AND worktree = ? AND conversation = ?",
            (checkpoint.owner, checkpoint.worktree, checkpoint.conversation or ""),
        )

    def delete_automatic(self, owner: str, conversation: str) -> None:
        """In whichever worktree it is."""
        sql = "DELETE FROM checkpoints WHERE owner = ? AND conversation = ?"
        self._db.execute(sql, (owner, conversation))

    def of(self, owner: str, worktree: str) -> list[Checkpoint]:
        """Newest first."""
        return self._select(
            "WHERE owner = ? AND worktree = ? ORDER BY saved_at DESC", owner, worktree
        )

    def all(self) -> list[Checkpoint]:
        return self._select("ORDER BY owner, worktree, conversation")

    def _select(self, tail: str, *params: str) -> list[Checkpoint]:
        rows = self._db.rows(f"SELECT {_COLUMNS} FROM checkpoints {tail}", params)
        return [_from_row(row) for row in rows]


def _from_row(row: Row) -> Checkpoint:
    owner, worktree, conversation, project, author, saved_at, task, pending, context = row
    return Checkpoint(
        owner=owner,
        worktree=worktree,
        conversation=conversation or None,
        project=project,
        author=author,
        saved_at=from_micros(saved_at),
        task=task,
        pending=tuple(json.loads(pending)),
        context=context,
    )
