"""Long-term memory: distilled knowledge that every retrieval strengthens."""

from collections.abc import Iterable

from memstrata.core.access import record_access
from memstrata.core.context import Context
from memstrata.core.lookup import resolve
from memstrata.domain import validation
from memstrata.domain.errors import ConflictError
from memstrata.domain.memory import Memory
from memstrata.recall.ranking import Hit
from memstrata.records import entries, forgetting

KIND = ("long_term",)


def create(
    ctx: Context,
    content: str,
    importance: float = 0.5,
    tags: Iterable[str] = (),
    source: str = "manual",
    *,
    scope: str | None = None,
    author: str | None = None,
    derived_from: Iterable[str] = (),
) -> Memory:
    """Keep knowledge directly. Its strength starts at its `importance`, from 0 to 1."""
    options = {"importance": importance, "tags": tags, "source": source}
    options |= {"scope": scope, "author": author, "derived_from": derived_from}
    return entries.write(ctx, "long_term", content, {}, options)


def get(ctx: Context, memory_id: str) -> Memory:
    """One long-term memory. The retrieval counts, and the result includes it."""
    return record_access(ctx, [resolve(ctx, memory_id, kinds=KIND)])[0]


def search(
    ctx: Context,
    query: str,
    limit: int = 10,
    min_strength: float | None = None,
    *,
    tags: Iterable[str] = (),
    scope: str | None = None,
) -> list[Memory]:
    """The best matches, each of which is strengthened. `min_strength` defaults to the threshold."""
    hits = find(ctx, query, limit, min_strength, tags=tags, scope=scope)
    return [hit.memory for hit in hits]


def find(
    ctx: Context,
    query: str,
    limit: int = 10,
    min_strength: float | None = None,
    *,
    tags: Iterable[str] = (),
    scope: str | None = None,
) -> list[Hit]:
    """`search`, with the scores."""
    from memstrata.recall.search import search as search_all

    if min_strength is None:
        min_strength = ctx.decay(ctx.project()).threshold
    return search_all(
        ctx,
        query,
        limit=limit,
        kinds=KIND,
        scope=scope,
        tags=validation.several(tags, "tags"),
        min_strength=min_strength,
    )


def boost(ctx: Context, memory_id: str, amount: float = 0.2, reason: str | None = None) -> Memory:
    """Add `amount` to its strength, up to 1. The gain decays at the same rate as the rest."""
    return forgetting.boost(ctx, resolve(ctx, memory_id, kinds=KIND).id, amount, reason)


def restore(ctx: Context, memory_id: str) -> Memory:
    """Bring back an archived memory as strong as when it was new, and at least 0.2."""
    with ctx.store.write():
        memory = resolve(ctx, memory_id, kinds=KIND)
        if memory.state == "active":
            raise ConflictError(
                f"{memory.short_id} is not archived; `long-term boost` strengthens it"
            )
        return forgetting.restore(ctx, memory, "as new").memory
