"""Beliefs over time: gaining confidence, and giving way to better ones."""

from collections.abc import Iterable

from memstrata.domain import strength, validation
from memstrata.domain.errors import UsageError
from memstrata.domain.memory import Draft, Memory, digest
from memstrata.services import writing
from memstrata.services.context import Context
from memstrata.services.entries import reported
from memstrata.services.lookup import resolve, resolve_active
from memstrata.services.reading import list_memories

_BELIEF = ("belief",)
_SHARE_OF_DOUBT_REMOVED = 0.05


def list_beliefs(ctx: Context, *, all: bool = False, scope: str | None = None) -> list[Memory]:
    """Active beliefs, the most confident first; with `all`, retired ones follow."""
    states = ("active", "archived") if all else ("active",)
    found = list_memories(ctx, _BELIEF, scope=scope, state=states, limit=None)
    return sorted(found, key=lambda belief: (belief.state != "active", -belief.confidence))


def reinforce(ctx: Context, belief_id: str, derived_from: Iterable[str] = ()) -> Memory:
    """Count one more confirmation: a little more confidence, and full strength."""
    evidence = [resolve(ctx, one).id for one in validation.several(derived_from, "derived_from")]
    with ctx.store.write():
        belief = resolve_active(ctx, belief_id, kinds=_BELIEF)
        renewed = strength.renewed(belief, ctx.now(), ctx.decay(belief.project))
        if ctx.author == "model" and belief.trusted:
            ctx.notice("This belief is the user's, so only its strength was renewed.")
            return writing.retrace(ctx, renewed, "belief.reinforced")
        times = belief.details.get("times_reinforced", 0) + 1
        return writing.revise(
            ctx,
            belief,
            "belief.reinforced",
            confidence=belief.confidence + _SHARE_OF_DOUBT_REMOVED * (1 - belief.confidence),
            details={**belief.details, "times_reinforced": times},
            derived_from=(*belief.derived_from, *evidence),
            trace=renewed.trace,
        )


def supersede(
    ctx: Context, belief_id: str, statement: str, confidence: float | None = None
) -> Memory:
    """Retire a belief in favour of a new one, which is returned. The old one stays in history."""
    with ctx.store.write():
        old = resolve_active(ctx, belief_id, kinds=_BELIEF)
        draft = validation.checked(
            Draft(
                content=statement,
                kind="belief",
                key=old.key,
                author=ctx.author,
                tags=old.tags,
                importance=old.importance,
                confidence=0.8 if confidence is None else confidence,
                protected=old.protected,
                derived_from=(old.id,),
                details={"supersedes": old.id},
            )
        )
        if digest(draft.content) == digest(old.content):
            raise UsageError(f"{old.short_id} already says that; use `belief reinforce`")
        if ctx.author == "model" and old.trusted:
            suggested = writing.change(
                ctx, old, "belief.revised", content=draft.content, confidence=draft.confidence
            )
            return reported(ctx, suggested)
        new = writing.new_memory(ctx, draft, old.project)
        writing.revise(
            ctx,
            old,
            "belief.deactivated",
            logged={"superseded_by": new.id},
            state="archived",
            details={**old.details, "superseded_by": new.id},
        )
        return writing.insert(ctx, new, "belief.revised", supersedes=old.id)


def lineage(ctx: Context, belief_id: str) -> list[Memory]:
    """The beliefs that this one replaced, itself, and those that replaced it, oldest first."""
    start = resolve(ctx, belief_id, kinds=_BELIEF)
    view = ctx.view("everywhere")
    seen = {start.id}

    def follow(link: str) -> list[Memory]:
        chain = [start]
        while (next_id := chain[-1].details.get(link)) and next_id not in seen:
            seen.add(next_id)
            belief = ctx.store.memories.get(next_id)
            if belief is None or belief.state == "erased" or not view.sees(belief):
                break
            chain.append(ctx.with_strength(belief))
        return chain[1:]

    return [*reversed(follow("supersedes")), start, *follow("superseded_by")]
