"""Letting memories go and bringing them back: archiving, recovery, protection and strength."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from memstrata.core import access, writing
from memstrata.core.context import Context
from memstrata.core.lookup import resolve, resolve_active, unprotected
from memstrata.domain import strength, validation
from memstrata.domain.errors import ConflictError
from memstrata.domain.kinds import LOADED_KINDS
from memstrata.domain.memory import Memory
from memstrata.domain.view import Filter, View
from memstrata.records.entries import reported

_SHARE_OF_GAP_VERIFIED = 0.5


def candidates(ctx: Context, limit: int | None = None, scope: str | None = None) -> list[Memory]:
    """What `forget_run` would archive, weakest first: dormant memories that are not protected."""
    most = None if limit is None else validation.count(limit, "the limit")
    return _faded(ctx, ctx.view(scope), LOADED_KINDS, most)


def run(ctx: Context, dry_run: bool = False, scope: str | None = None) -> list[Memory]:
    """Archive every candidate. Returns them as they stood, the same with and without `dry_run`."""
    view = ctx.view(scope)
    return _faded(ctx, view, LOADED_KINDS) if dry_run else archive_faded(ctx, view, LOADED_KINDS)


def archive_faded(
    ctx: Context, view: View | None, kinds: Sequence[str], source: str | None = None
) -> list[Memory]:
    """Archive the memories of these kinds that are under their threshold; no view means all."""
    if not _faded(ctx, view, kinds, 1, source):
        return []
    with ctx.store.write():
        faded = _faded(ctx, view, kinds, source=source)
        for memory in faded:
            logged: dict[str, object] = {"cause": "faded", "strength": memory.strength}
            writing.revise(ctx, memory, "memory.archived", logged=logged, state="archived")
    return faded


def forget(ctx: Context, memory_id: str, reason: str | None = None) -> Memory:
    """Archive one memory, whatever its strength. `recover` brings it back."""
    with ctx.store.write():
        return reported(ctx, archive(ctx, resolve_active(ctx, memory_id), reason))


def archive(ctx: Context, memory: Memory, reason: str | None = None) -> writing.Written:
    """Put away a memory that was read inside the caller's write."""
    memory, logged = unprotected(memory), given_reason(reason)
    return writing.change(ctx, memory, "memory.archived", logged=logged, state="archived")


def forgotten(ctx: Context, limit: int | None = 50, scope: str | None = None) -> list[Memory]:
    """Archived memories, the most recently archived first."""
    most = None if limit is None else validation.count(limit, "the limit")
    wanted = Filter(view=ctx.view(scope), states=("archived",))
    found = ctx.store.memories.find(wanted, order="changed", limit=most)
    return [ctx.with_strength(memory) for memory in found]


def reasons_forgotten(ctx: Context) -> dict[str, str]:
    """Why each archived memory went, by id, where that is known."""
    why = {
        entry.memory_id: entry.details.get("reason") or entry.details.get("cause")
        for entry in ctx.store.audit.each(operation="memory.archived")
    }
    return {memory_id: str(reason) for memory_id, reason in why.items() if memory_id and reason}


def only_faded(ctx: Context, memories: Iterable[Memory]) -> list[Memory]:
    """Those that were archived for having faded, and that nobody has retired or changed since."""
    archived = {memory.id: memory for memory in memories if memory.state == "archived"}
    if not archived:
        return []
    causes: dict[str, set[object]] = {memory_id: set() for memory_id in archived}
    since = min(memory.updated_at for memory in archived.values())
    for entry in ctx.store.audit.each(operation="memory.archived", since=since):
        memory = archived.get(entry.memory_id or "")
        if memory and entry.at >= memory.updated_at:
            causes[memory.id].add(entry.details.get("cause"))
    return [memory for memory in archived.values() if causes[memory.id] == {"faded"}]


def recover(ctx: Context, memory_id: str) -> Memory:
    """Bring back an archived or dormant memory at strength 0.2, where it stays for a week."""
    with ctx.store.write():
        memory = resolve(ctx, memory_id)
        if memory.state == "active" and memory.strength >= strength.WEAK:
            raise ConflictError(f"{memory.short_id} is not forgotten; `verify` strengthens it")
        return restore(ctx, memory, "weak").memory


def restore(ctx: Context, memory: Memory, comeback: strength.Comeback) -> writing.Written:
    """Bring back a memory that was read inside the caller's write. It is no longer replaced."""
    trace = strength.restored(memory, comeback, ctx.now(), ctx.decay(memory.project))
    operation = "memory.recovered" if comeback == "weak" else "memory.restored"
    if memory.state == "active":
        dormant = writing.retrace(ctx, replace(memory, trace=trace), operation)
        return writing.Written(dormant, "reinforced")
    details = {name: value for name, value in memory.details.items() if name != "superseded_by"}
    return writing.change(ctx, memory, operation, state="active", trace=trace, details=details)


def protect(ctx: Context, memory_id: str, protected: bool = True) -> Memory:
    """Return a memory to full strength and keep it there, or with False let it fade again."""
    with ctx.store.write():
        memory = resolve_active(ctx, memory_id)
        if memory.protected == protected:
            return memory
        if memory.trusted:
            ctx.require_user("change whether the user's memory is protected")
        now, decay = ctx.now(), ctx.decay(memory.project)
        level = 1.0 if protected else memory.strength
        trace = strength.with_strength(memory, level, now, decay).trace
        operation = "memory.protected" if protected else "memory.unprotected"
        # Unless the user's protection also confirms it, the model could still rewrite it.
        vouched = protected and ctx.author == "user" and not memory.trusted
        verification = "confirmed" if vouched else memory.verification
        return writing.revise(
            ctx, memory, operation, protected=protected, trace=trace, verification=verification
        )


def record_access(ctx: Context, memory_id: str) -> Memory:
    """Count one use of a memory, which strengthens it once a day at most."""
    return access.record_access(ctx, [resolve_active(ctx, memory_id)])[0]


def verify(ctx: Context, memory_id: str, evidence: str | None = None) -> Memory:
    """Close half the gap to full strength. A model's memory that the user verifies is confirmed."""
    logged = given_reason(evidence)
    with ctx.store.write():
        memory = resolve_active(ctx, memory_id)
        gain = _SHARE_OF_GAP_VERIFIED * (1 - memory.strength)
        stronger = _shifted(ctx, memory, gain)
        if memory.trusted or ctx.author == "model":
            return writing.retrace(ctx, stronger, "memory.verified", **logged)
        confirmed = {"verification": "confirmed", "trace": stronger.trace}
        return writing.revise(ctx, memory, "memory.verified", logged=logged, **confirmed)


def boost(ctx: Context, memory_id: str, amount: float, reason: str | None = None) -> Memory:
    """Add `amount` to a memory's strength, up to 1. The gain fades as the memory does."""
    amount = validation.number(amount, "the amount")
    with ctx.store.write():
        stronger = _shifted(ctx, resolve_active(ctx, memory_id), amount)
        return writing.retrace(
            ctx, stronger, "memory.boosted", amount=amount, **given_reason(reason)
        )


def weaken(ctx: Context, memory_id: str, amount: float = 0.1) -> Memory:
    """Take `amount` off a memory's strength, down to 0."""
    amount = validation.number(amount, "the amount")
    with ctx.store.write():
        memory = unprotected(resolve_active(ctx, memory_id))
        if memory.trusted:
            ctx.require_user("weaken the user's memory")
        return writing.retrace(
            ctx, _shifted(ctx, memory, -amount), "memory.weakened", amount=amount
        )


def given_reason(reason: str | None) -> dict[str, object]:
    return {"reason": validation.label(reason, "the reason")} if reason else {}


def _shifted(ctx: Context, memory: Memory, amount: float) -> Memory:
    decay = ctx.decay(memory.project)
    return strength.with_strength(memory, memory.strength + amount, ctx.now(), decay)


def _faded(
    ctx: Context,
    view: View | None,
    kinds: Sequence[str],
    limit: int | None = None,
    source: str | None = None,
) -> list[Memory]:
    now = ctx.now().timestamp()
    outlines = ctx.store.memories.outlines(Filter(view=view, kinds=tuple(kinds)))
    decays = {project: ctx.decay(project) for project in {outline.project for outline in outlines}}
    weakest = []
    for outline in outlines:
        if source not in (None, outline.source):
            continue
        vitals, decay = outline.vitals, decays[outline.project]
        level = strength.curve_of(vitals, decay).at(now)
        off_limits = vitals.protected or (ctx.author == "model" and outline.trusted)
        if level < strength.forgetting_threshold(vitals.kind, decay) and not off_limits:
            weakest.append((level, outline.seq))
    seqs = [seq for _, seq in sorted(weakest)[:limit]]
    found = ctx.store.memories.by_seq(seqs)
    return [ctx.with_strength(found[seq]) for seq in seqs]
