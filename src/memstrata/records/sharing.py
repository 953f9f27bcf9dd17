"""`share`: handing records to the team, as files in the repository."""

import os
import subprocess
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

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
from memstrata.domain.memory import Memory, digest


@dataclass(frozen=True, slots=True)
class Shared:
    memory: Memory
    """The record. A project's record is archived, since the file replaces it."""
    path: Path

    def to_dict(self) -> dict[str, Any]:
        return {"id": self.memory.id, "path": str(self.path), "state": self.memory.state}


class _File(NamedTuple):
    name: str
    text: str
    rule: Rule
    """As it is read back."""


def share(ctx: Context, ids: str | Iterable[str]) -> list[Shared]:
    """Write each record's kind, key and text to a file in the repository, for you to commit."""
    if (top := team_rules.top_of(ctx)) is None:
        raise UsageError("there is no git repository here; go to one, or pass --workspace")
    if not rule_files.is_plain_folder(top):
        raise UsageError(f"{top / rule_files.FOLDER} leads through a link; remove the link")
    if not (given := validation.several(ids, "ids")):
        raise UsageError("give the id of a record to share; `memstrata memory list` shows them")
    files = [(memory, _file_of(memory)) for memory in _shareable(ctx, list(given))]
    paths = [_put(top, file) for _, file in files]
    read = {digest(draft.content) for draft in team_rules.in_files(ctx)}
    for (memory, file), path in zip(files, paths, strict=True):
        if digest(validation.text(file.rule.text, "the rule")) not in read:
            raise UsageError(
                f"{memory.short_id} was written to {path} but is not in force there, so no record"
                " was archived; see `memstrata doctor`"
            )
    shared = [
        Shared(_hand_over(ctx, memory.id, memory.revision), path)
        for (memory, _), path in zip(files, paths, strict=True)
    ]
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


def _file_of(memory: Memory) -> _File:
    name, text = rule_files.file_for(Rule(memory.kind, memory.key, memory.content))
    if len(text.encode()) > rule_files.FILE_BYTES:
        limit = limits.describe(rule_files.FILE_BYTES)
        raise LimitError(f"{memory.short_id} is over the limit of {limit} for a rule; shorten it")
    try:
        [rule] = rule_files.rules_in(text.encode())
    except UsageError as error:
        raise UsageError(f"a file with {memory.short_id} would not be read: {error}") from None
    return _File(name, text, rule)


def _put(top: Path, file: _File) -> Path:
    """Write it, and take its key out of other files. One that held nothing else is replaced."""
    files, key = rule_files.contents(top, lambda problem: None), file.rule.key
    rests = {
        top / name: rest
        for name, data in files.items()
        if key and (rest := rule_files.without_key(data, key)) is not None
    }
    emptied = [path for path, rest in rests.items() if not rest.strip()]
    path = emptied[0] if emptied else _free_path(top, file, files)
    _write(path, file.text)
    for other in rests.keys() - {path}:
        _write(other, rests[other])
    return path


def _free_path(top: Path, file: _File, files: dict[str, bytes]) -> Path:
    name, text, _ = file
    # A file that was edited by hand keeps the name that it got from its first text.
    path, number = top / name, 1
    while os.path.lexists(path) and files.get(path.relative_to(top).as_posix()) != text.encode():
        number += 1
        path = top / f"{name.removesuffix('.md')}-{number}.md"
    return path


def _write(path: Path, text: str) -> None:
    """With no text, delete it. It gets the permissions of any other file in the repository."""
    try:
        if not text.strip():
            path.unlink()
            return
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
