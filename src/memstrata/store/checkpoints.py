"""Checkpoints: one saved for each worktree, and one automatic for each conversation."""

import json
from dataclasses import replace
from datetime import timedelta

from memstrata.domain.checkpoint import Checkpoint
from memstrata.domain.times import from_micros, to_micros
from memstrata.store.database import Database, Row
from memstrata.store.memory_rows import to_json

_COLUMNS = "owner, worktree, conversation, project, author, saved_at, task, pending, context"
_PLACE = "WHERE owner = ? AND worktree = ? AND conversation = ?"
_CLEAR = "UPDATE checkpoints SET task = '', pending = '[]', context = NULL"
_KEPT_AUTOMATIC = 20


class Checkpoints:
    def __init__(self, db: Database) -> None:
        self._db = db

    def save(self, checkpoint: Checkpoint) -> Checkpoint:
        """Replace its predecessor. It is dated after that one, whatever the clock says."""
        if (last := self.in_place_of(checkpoint)) and last.saved_at >= checkpoint.saved_at:
            checkpoint = replace(checkpoint, saved_at=last.saved_at + timedelta(microseconds=1))
        self.put(checkpoint)
        return checkpoint

    def put(self, checkpoint: Checkpoint) -> None:
        """Store it as it is, and clear the worktree's oldest automatic ones."""
        place = (checkpoint.owner, checkpoint.worktree)
        self._db.execute(f"DELETE FROM checkpoints {_PLACE}", _place(checkpoint))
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
        automatic = "WHERE owner = ? AND worktree = ? AND conversation <> '' AND task <> ''"
        self._db.execute(
            f"{_CLEAR} {automatic} AND conversation NOT IN (SELECT conversation FROM checkpoints"
            f" {automatic} ORDER BY saved_at DESC, conversation LIMIT ?)",
            (*place, *place, _KEPT_AUTOMATIC),
        )

    def delete_automatic(self, owner: str, conversation: str) -> None:
        """In whichever worktree it is."""
        self._db.execute(f"{_CLEAR} WHERE owner = ? AND conversation = ?", (owner, conversation))

    def move(self, old: str, new: str) -> None:
        """Hand one worktree's checkpoints to another, except where that has its own."""
        for checkpoint in self._select("WHERE worktree = ? AND task <> ''", old):
            moved = replace(checkpoint, worktree=new)
            if not ((held := self.in_place_of(moved)) and held.task):
                self.save(moved)
                self.put(checkpoint.cleared())

    def in_place_of(self, checkpoint: Checkpoint) -> Checkpoint | None:
        """The one that it would replace, even if that is cleared."""
        return self.at(*_place(checkpoint))

    def at(self, owner: str, worktree: str, conversation: str) -> Checkpoint | None:
        return next(iter(self._select(_PLACE, owner, worktree, conversation)), None)

    def of(self, owner: str, worktree: str) -> list[Checkpoint]:
        """Newest first."""
        tail = "WHERE owner = ? AND worktree = ? AND task <> '' ORDER BY saved_at DESC"
        return self._select(tail, owner, worktree)

    def outside_projects(self, owner: str) -> list[Checkpoint]:
        tail = "WHERE owner = ? AND project IS NULL AND task <> '' AND worktree LIKE ?"
        return self._select(tail, owner, "path:%")

    def all(self, *, cleared_too: bool = False) -> list[Checkpoint]:
        found = self._select("ORDER BY owner, worktree, conversation")
        return [checkpoint for checkpoint in found if checkpoint.task or cleared_too]

    def _select(self, tail: str, *params: str) -> list[Checkpoint]:
        rows = self._db.rows(f"SELECT {_COLUMNS} FROM checkpoints {tail}", params)
        return [_from_row(row) for row in rows]


def _place(checkpoint: Checkpoint) -> tuple[str, str, str]:
    return checkpoint.owner, checkpoint.worktree, checkpoint.conversation or ""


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
