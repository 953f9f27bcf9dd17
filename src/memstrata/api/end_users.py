"""What can be done to an end user as a whole: listing, export and erasure."""

import io
import json
from dataclasses import replace
from typing import Any

from memstrata.core import end_users
from memstrata.core.context import Context
from memstrata.core.keeping import only_repeats
from memstrata.core.remote.calls import served
from memstrata.domain.errors import UsageError
from memstrata.domain.memory import Memory
from memstrata.domain.names import conversation_name
from memstrata.domain.view import END_USER, Filter, View
from memstrata.store import owners


@served("users", "service")
def users(ctx: Context) -> list[str]:
    found = owners.starting_with(ctx.store.db, END_USER)
    return sorted(map(end_users.id_of, found))


@served("export_user", "read")
def export_user(ctx: Context) -> dict[str, Any]:
    from memstrata.transfer.exporting import write_private

    _require_end_user(ctx)
    stream = io.StringIO()
    write_private(ctx, stream)
    exported: dict[str, Any] = json.loads(stream.getvalue())
    return exported


@served("erase_user", "write")
def erase_user(ctx: Context, conversation: str | None = None) -> int:
    from memstrata.learning import relearning
    from memstrata.records import erasure

    _require_end_user(ctx)
    ctx.require_user("erase a user's memories")
    name = None if conversation is None else conversation_name(conversation)
    own = View(ctx.owner, None, "global")
    with ctx.store.write(turn="own" if name else "stack"):
        found = ctx.store.memories.find(
            Filter(view=own, states=("active", "archived"), conversation=name)
        )
        repeats = relearning.said_elsewhere(ctx, found) if name else {}
        erased = erasure.erase_all(ctx, _with_derived(ctx, found) if name else found)
        if name:
            relearning.learn_again(ctx, repeats)
            ctx.store.checkpoints.delete_automatic(ctx.owner, name)
        else:
            pseudonym = end_users.pseudonym(ctx.owner)
            owners.remove(ctx.store.db, ctx.owner, pseudonym)
            replace(ctx, owner=pseudonym).audit("user.erased", count=len(erased))
    return len(erased)


def _with_derived(ctx: Context, memories: list[Memory]) -> list[Memory]:
    found, waiting = {memory.id: memory for memory in memories}, list(memories)
    while waiting:
        source = waiting.pop()
        for memory in ctx.store.memories.derived_from(source.id):
            is_own = memory.owner == ctx.owner and memory.state != "erased"
            if is_own and memory.id not in found and not only_repeats(source, memory):
                found[memory.id] = memory
                waiting.append(memory)
    return list(found.values())


def _require_end_user(ctx: Context) -> None:
    if not ctx.end_user:
        raise UsageError("this call is for one end user; say which")
