"""Following a file of notes to its new name. Otherwise its old words would stay for ever."""

import os
from collections.abc import Callable, Mapping
from itertools import islice

from memstrata.capture.intake import BATCH_ENTRIES, Intake
from memstrata.core import writing
from memstrata.domain.memory import Draft, digest
from memstrata.domain.project import Place
from memstrata.domain.view import Filter, View
from memstrata.store.database import batches
from memstrata.store.notes_state import TOPIC

_TRIED = 5


def adopt(
    intake: Intake, file: str, drafts: Mapping[str, Draft], view: View, key: Callable[[str], str]
) -> dict[str, str]:
    """Give a new `file` the memories and the state of a vanished one that had mostly its notes.

    `key` gives the name under which a file's state is kept. Returns the state.
    """
    ctx = intake.ctx
    for former in _vanished_files(intake, drafts, view):
        state: dict[str, str] = ctx.store.state.get(TOPIC, key(former)) or {}
        refs = {ref: file + ref.removeprefix(former) for ref in state}
        if not state or 2 * sum(ref in drafts for ref in refs.values()) < len(state):
            continue
        is_foreign = next(iter(drafts.values())).author == "file"
        for batch in batches(state, BATCH_ENTRIES):
            with ctx.store.write():
                stored = intake.stored([Draft(content="", ref=ref) for ref in batch], view)
                for memory in (memory for memory in stored.values() if memory.state != "erased"):
                    writing.revise(
                        ctx,
                        memory,
                        "memory.moved",
                        ref=refs[memory.ref or ""],
                        details={**memory.details, "file": file},
                        author="file" if is_foreign and memory.author == "user" else memory.author,
                    )
        moved = {refs[ref]: said for ref, said in state.items()}
        with ctx.store.write():
            ctx.store.state.set(TOPIC, key(file), moved, ctx.now())
            ctx.store.state.delete(TOPIC, key(former))
        return moved
    return {}


def _vanished_files(intake: Intake, drafts: Mapping[str, Draft], view: View) -> list[str]:
    """The files that held one of the first notes, and are no longer on disk."""
    ctx = intake.ctx
    if isinstance(ctx.workspace, Place):
        # A server cannot see the caller's disk.
        return []
    root = ctx.place.worktree.split(":", 2)[-1]
    files = {
        memory.file
        for draft in islice(drafts.values(), _TRIED)
        for memory in ctx.store.memories.find(
            Filter(view=view, digest=digest(draft.content), messages=False), limit=_TRIED
        )
        if memory.file
    }
    # A member of an archive was never on disk.
    gone = (file for file in files if ".zip" not in file.lower())
    return sorted(file for file in gone if not os.path.lexists(os.path.join(root, file)))  # noqa: PTH118
