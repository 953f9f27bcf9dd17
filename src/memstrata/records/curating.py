"""Tidying memories from a list: each action at a known revision, on one memory or on many."""

from collections.abc import Iterable, Mapping
from typing import Any, Literal, NamedTuple, get_args

from memstrata.core import writing
from memstrata.core.context import Context
from memstrata.core.lookup import expect_revision, resolve
from memstrata.domain import validation
from memstrata.domain.errors import ConflictError, MemstrataError, NotFoundError, UsageError
from memstrata.domain.memory import Memory
from memstrata.records import beliefs, erasure, forgetting, records

Action = Literal["confirm", "protect", "unprotect", "archive", "restore", "reinforce"]


class Outcome(NamedTuple):
    id: str
    memory: Memory | None
    """As it now stands; None if it is erased or was not found."""
    error: MemstrataError | None = None


def edit(
    ctx: Context,
    memory_id: str,
    revision: int | None,
    *,
    content: str | None = None,
    tags: Iterable[str] | None = None,
    confidence: float | None = None,
    details: Mapping[str, Any] | None = None,
) -> writing.Written:
    """Change what is given, in one revision. A detail that is given as None is cleared."""
    with ctx.store.write():
        memory = expect_revision(resolve(ctx, memory_id), revision)
        return writing.change(
            ctx,
            memory,
            "memory.revised",
            content=memory.content if content is None else content,
            tags=memory.tags if tags is None else validation.several(tags, "tags"),
            confidence=memory.confidence if confidence is None else confidence,
            details={**memory.details, **(details or {})},
        )


def act(
    ctx: Context, action: Action, memory_id: str, revision: int | None = None
) -> writing.Written:
    """With no `revision`, it acts on the current one."""
    with ctx.store.write():
        memory = expect_revision(resolve(ctx, memory_id), revision)
        if action == "reinforce":
            strengthen = beliefs.reinforce if memory.kind == "belief" else forgetting.verify
            return writing.Written(strengthen(ctx, memory.id), "reinforced")
        if action != "protect" and action != "unprotect":
            return records.change(ctx, action, memory.id, memory.revision)
        after = forgetting.protect(ctx, memory.id, action == "protect")
        return writing.Written(after, "unchanged" if after == memory else "revised")


def forget(ctx: Context, memory_id: str, revision: int | None = None) -> None:
    with ctx.store.write(turn=erasure.turn_for([resolve(ctx, memory_id)])):
        erasure.erase(ctx, expect_revision(resolve(ctx, memory_id), revision))


def act_on_each(
    ctx: Context,
    action: Action | Literal["forget"],
    targets: Iterable[str | tuple[str, int | None]],
) -> list[Outcome]:
    """Act on pairs of id and revision in one write. One that is refused does not stop the rest."""
    action = validation.choice(action, "action", (*get_args(Action), "forget"))
    given = validation.several(targets, "the targets")
    pairs = [(target, None) if isinstance(target, str) else target for target in given]
    outcomes = []
    doomed: dict[str, Memory] = {}
    with ctx.store.write(turn="stack" if action == "forget" else "common"):
        for memory_id, revision in pairs:
            memory = None
            try:
                memory = resolve(ctx, memory_id)
                expect_revision(memory, revision)
                if action == "forget":
                    doomed[memory.id] = memory
                    outcomes.append(Outcome(memory_id, None))
                else:
                    outcomes.append(Outcome(memory_id, act(ctx, action, memory.id).memory))
            except (UsageError, NotFoundError, ConflictError) as error:
                outcomes.append(Outcome(memory_id, memory, error))
        if doomed:
            erasure.erase_all(ctx, list(doomed.values()))
    return outcomes
