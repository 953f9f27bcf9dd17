"""Changing memories at a known revision, one or many, for a caller who is told what came of it."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any, Literal, NamedTuple, get_args

from memstrata.core import writing
from memstrata.core.context import Context
from memstrata.core.lookup import expect_revision, resolve
from memstrata.domain import strength, validation
from memstrata.domain.errors import ConflictError, MemstrataError, NotFoundError, UsageError
from memstrata.domain.memory import Memory
from memstrata.records import beliefs, erasure, forgetting
from memstrata.store.database import Turn

Action = Literal["confirm", "protect", "unprotect", "archive", "restore", "reinforce"]


class Outcome(NamedTuple):
    id: str
    memory: Memory | None
    """As it now stands; None if it is erased or was not found."""
    error: MemstrataError | None = None


def edit(
    ctx: Context,
    memory_id: str,
    text: str | None = None,
    *,
    tags: Iterable[str] | None = None,
    confidence: float | None = None,
    details: Mapping[str, Any] | None = None,
    revision: int | None = None,
    scope: str | None = None,
) -> writing.Written:
    """Change what is given, in one revision. A detail that is given as None is cleared."""
    with ctx.store.write():
        memory = _at_revision(ctx, memory_id, revision, scope)
        return writing.change(
            ctx,
            memory,
            "memory.revised",
            content=memory.content if text is None else text,
            tags=memory.tags if tags is None else validation.several(tags, "tags"),
            confidence=memory.confidence if confidence is None else confidence,
            details={**memory.details, **(details or {})},
        )


def act(
    ctx: Context,
    action: Action,
    memory_id: str,
    *,
    revision: int | None = None,
    scope: str | None = None,
) -> writing.Written:
    """With no `revision`, it acts on the current one."""
    action = validation.choice(action, "action", get_args(Action))
    if action == "confirm":
        ctx.require_user("confirm a memory")
    with ctx.store.write():
        memory = _at_revision(ctx, memory_id, revision, scope)
        match action:
            case "reinforce":
                strengthen = beliefs.reinforce if memory.kind == "belief" else forgetting.verify
                return writing.Written(strengthen(ctx, memory.id), "reinforced")
            case "protect" | "unprotect":
                after = forgetting.protect(ctx, memory.id, action == "protect")
                return writing.Written(after, "unchanged" if after == memory else "revised")
            case "archive":
                return forgetting.archive(ctx, memory)
            case "restore" if memory.state == "archived":
                return forgetting.restore(ctx, memory, "as it was")
            case "confirm" if memory.verification != "confirmed":
                trace = strength.renewed(memory, ctx.now(), ctx.decay(memory.project)).trace
                return writing.change(
                    ctx, memory, "memory.confirmed", verification="confirmed", trace=trace
                )
    return writing.Written(memory, "unchanged")


def _at_revision(ctx: Context, memory_id: str, revision: int | None, scope: str | None) -> Memory:
    if revision is not None:
        validation.count(revision, "the revision", low=0)
    return expect_revision(resolve(ctx, memory_id, scope=scope or "everywhere"), revision)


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
    with ctx.store.write(turn=_turn_to_erase(ctx, pairs) if action == "forget" else "common"):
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


def _turn_to_erase(ctx: Context, targets: Iterable[tuple[str, int | None]]) -> Turn:
    found = []
    for memory_id, _ in targets:
        with suppress(UsageError, NotFoundError):
            found.append(resolve(ctx, memory_id))
    return erasure.turn_for(found)
