"""Search: the memories that bear on a query, each with its best passage."""

from collections.abc import Iterable, Mapping
from typing import Any

from memstrata.core import team_rules
from memstrata.core.access import record_access
from memstrata.core.context import Context
from memstrata.core.reading import narrowed
from memstrata.core.remote.calls import served
from memstrata.domain import limits, validation
from memstrata.domain.errors import UsageError
from memstrata.domain.kinds import kind_name
from memstrata.domain.memory import State
from memstrata.domain.strength import WEAK
from memstrata.domain.times import When, parse_time
from memstrata.domain.view import Filter
from memstrata.recall import gate, vectors
from memstrata.recall.pipeline import Ask, recall
from memstrata.recall.ranking import Evidence, Hit

_STATES: tuple[State, ...] = ("active", "archived")


@served("search", "read")
def search(
    ctx: Context,
    query: str,
    *,
    limit: int = 10,
    kinds: Iterable[str] | str | None = (),
    scope: str | None = None,
    state: str = "active",
    tags: Iterable[str] | str | None = (),
    since: When | None = None,
    until: When | None = None,
    where: Mapping[str, Any] | None = None,
    conversation: str | None = None,
    min_strength: float | None = None,
    track_access: bool = True,
    semantic: bool = True,
) -> list[Hit]:
    """The visible memories that bear on `query`, best first; none if nothing does.

    With `semantic` off, no model is loaded and only keywords count.
    """
    text = checked_query(query)
    validation.count(limit, "the limit")
    usual = WEAK if state == "active" else 0.0
    least = usual if min_strength is None else validation.number(min_strength, "the least strength")
    wanted = narrowed(_filter(ctx, kinds, scope, state, tags, since, until), where, conversation)
    ask = Ask(wanted, limit, least)
    embedder = vectors.ready_for_search(ctx, vectors.SMALL_BACKLOG, scope) if semantic else None
    with ctx.store.snapshot():
        ranked = [found.ranked for found in recall(ctx, text, ask, embedder)]
        stored = ctx.store.memories.by_seq(item.candidate.entry.memory for item in ranked)
    memories = list(stored.values())
    is_use = track_access and state == "active"
    memories = record_access(ctx, memories) if is_use else [*map(ctx.with_strength, memories)]
    current = dict(zip(stored, memories, strict=True))
    hits = []
    for item in ranked:
        found, entry = item.candidate, item.candidate.entry
        newer = item.corrected_by and stored.get(item.corrected_by.candidate.entry.memory)
        evidence = Evidence(tuple(found.matches), found.similarity, newer.id if newer else None)
        passage = stored[entry.memory].text[entry.start : entry.stop]
        chance = gate.probability(item.odds)
        hits.append(Hit(current[entry.memory], item.score, passage, chance, item.shares, evidence))
    return hits


def checked_query(query: str) -> str:
    text = validation.storable(query, "the query", limits.QUERY_BYTES).strip()
    if not text:
        raise UsageError("the query is empty; say what to search for")
    return text


def _filter(
    ctx: Context,
    kinds: object,
    scope: str | None,
    state: str,
    tags: object,
    since: When | None,
    until: When | None,
) -> Filter:
    now = ctx.now()
    start = None if since is None else parse_time(since, now=now)
    end = None if until is None else parse_time(until, now=now, end_of_day=True)
    if start and end and start > end:
        raise UsageError("`since` is after `until`, so nothing can match; swap them")
    return Filter(
        view=team_rules.current_view(ctx, scope),
        kinds=tuple(map(kind_name, validation.several(kinds, "kinds"))),
        states=(validation.choice(state, "state", _STATES),),
        tags=tuple(validation.label(tag, "a tag") for tag in validation.several(tags, "tags")),
        since=start,
        until=end,
    )
