"""`share`: handing records to the team, as files in the repository."""

import os
import subprocess
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from memstrata.core import team_rules, writing
from memstrata.core.context import Context
from memstrata.core.formats import rule_files
from memstrata.core.formats.files import write_text
from memstrata.core.formats.rule_files import Rule
from memstrata.core.lookup import expect_revision, resolve_active
from memstrata.core.remote.calls import served
from memstrata.domain import limits, validation
from memstrata.domain.errors import LimitError, MemstrataError, UsageError
from memstrata.domain.kinds import RECORD_KINDS
from memstrata.domain.memory import Memory


@dataclass(frozen=True, slots=True)
class Shared:
    memory: Memory
    """The record. A project's record is archived, since the file replaces it."""
    path: Path

    def to_dict(self) -> dict[str, Any]:
        return {"id": self.memory.id, "path": str(self.path), "state": self.memory.state}


def share(ctx: Context, ids: str | Iterable[str]) -> list[Shared]:
    """Write each record's kind, key and text to a file in the repository, for you to commit."""
    if (top := team_rules.top_of(ctx)) is None:
        raise UsageError("there is no git repository here; go to one, or pass --workspace")
    if not rule_files.is_plain_folder(top):
        raise UsageError(f"{top / rule_files.FOLDER} leads through a link; remove the link")
    if not (given := validation.several(ids, "ids")):
        raise UsageError("give the id of a record to share; `memstrata memory list` shows them")
    files = [(memory, *_file_of(memory, top)) for memory in _shareable(ctx, list(given))]
    shared = []
    for memory, path, text in files:
        _write(path, text)
        shared.append(Shared(_hand_over(ctx, memory.id, memory.revision), path))
    for rule in shared:
        if _is_ignored(top, rule.path):
            ctx.warn(f"Git ignores {rule_files.FOLDER}, so nobody else gets it; see .gitignore.")
    return shared


@served("share.check", "write")
def _shareable(ctx: Context, ids: list[str]) -> list[Memory]:
    return list(
        {memory.id: memory for memory in (_own_record(ctx, given) for given in ids)}.values()
    )


def _own_record(ctx: Context, given: str) -> Memory:
    ctx.require_user("share a record")
    memory = resolve_active(ctx, given, kinds=RECORD_KINDS)
    if memory.is_team_rule:
        raise UsageError(f"{memory.short_id} is shared already, in {memory.file}")
    if memory.project not in (None, ctx.project()):
        raise UsageError(f"{memory.short_id} is another project's; share it from that one's folder")
    if memory.owner != ctx.owner:
        raise UsageError(f"{memory.short_id} is another owner's, and only they can share it")
    return memory


def _file_of(memory: Memory, top: Path) -> tuple[Path, str]:
    """A rule whose key is shared already replaces the file that has that key."""
    name, text = rule_files.file_for(Rule(memory.kind, memory.key, memory.content))
    if len(text.encode()) > rule_files.FILE_BYTES:
        limit = limits.describe(rule_files.FILE_BYTES)
        raise LimitError(f"{memory.short_id} is over the limit of {limit} for a rule; shorten it")
    files = rule_files.contents(top, lambda problem: None)
    for other, data in files.items():
        with suppress(UsageError):
            if memory.key and [rule.key for rule in rule_files.rules_in(data)] == [memory.key]:
                return top / other, text
    # A file that was edited by hand keeps the name that it got from its first text.
    path, number = top / name, 1
    while os.path.lexists(path) and files.get(path.relative_to(top).as_posix()) != text.encode():
        number += 1
        path = top / f"{name.removesuffix('.md')}-{number}.md"
    return path, text


def _write(path: Path, text: str) -> None:
    """Unlike the stack's files, it gets the permissions of any other in the repository."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
    except OSError as error:
        raise MemstrataError(f"cannot write {path}: {error.strerror}") from None
    write_text(path, text)


@served("share.done", "write")
def _hand_over(ctx: Context, memory_id: str, revision: int) -> Memory:
    """Archive a project's record, or it would outlive the team's edits. Global ones stay."""
    with ctx.store.write():
        memory = _own_record(ctx, memory_id)
        expect_revision(memory, revision)
        ctx.audit("memory.shared", memory.id, kind=memory.kind)
        if memory.project is None:
            return memory
        logged: dict[str, object] = {"cause": "shared"}
        return writing.revise(ctx, memory, "memory.archived", logged=logged, state="archived")


def _is_ignored(top: Path, path: Path) -> bool:
    git = ["git", "-C", str(top), "-c", "core.fsmonitor=", "check-ignore", "-q", "--", str(path)]
    try:
        return subprocess.run(git, capture_output=True, stdin=subprocess.DEVNULL).returncode == 0
    except OSError:
        return False
