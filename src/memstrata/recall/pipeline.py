"""The one path of recall: candidates, the ranker, the gate, then what still holds.

`search`, `context`, `load` with a query and the prompt hook differ only in how sure they must be,
and in what they make of the result.
"""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from memstrata.core import superseded
from memstrata.core.context import Context
from memstrata.domain.passage import Entry
from memstrata.domain.view import Filter
from memstrata.recall import gate, later, ranking
from memstrata.recall.candidates import Candidate
from memstrata.recall.gathering import Pool
from memstrata.recall.periods import Period
from memstrata.recall.query import days_looked_back_on, parts_of
from memstrata.recall.ranking import Ranked
from memstrata.recall.repeats import without_repeats

if TYPE_CHECKING:
    from memstrata.embedding.embedder import Embedder

_JUST = 1e-4
_JUDGED = 30
"""How many more than the wanted number of hits are put to the gate."""


class Ask(NamedTuple):
    wanted: Filter
    limit: int
    least_strength: float
    bar: gate.Bar = gate.SEARCH
    followed: int = 1
    """For how many of the best hits the whole store is searched for later words."""
    skipped: Callable[[Entry], bool] | None = None


class Found(NamedTuple):
    ranked: Ranked
    pool: Pool


def recall(ctx: Context, text: str, ask: Ask, embedder: "Embedder | None") -> list[Found]:
    """Best first. Call it inside a snapshot."""
    found: dict[int, Found] = {}

    def search_for(part: str, parts: int) -> None:
        pool = Pool(
            ctx,
            part,
            ask.wanted,
            embedder,
            limit=ask.limit,
            least=ask.least_strength,
            skipped=ask.skipped,
        )
        for item in _best(ctx, pool, ask, parts):
            rival = found.get(item.candidate.entry.memory)
            if rival is None or rival.ranked.score < item.score:
                found[item.candidate.entry.memory] = Found(item, pool)

    parts = parts_of(text)
    for part in parts:
        search_for(part, len(parts))
    # `Where did we leave off yesterday?` has words, but they are no subject of that day.
    days = days_looked_back_on(text, ctx.now())
    if days and not any(_answers_from(days, hit) for hit in found.values()):
        search_for(days.words, 1)
    return sorted(found.values(), key=lambda hit: -hit.ranked.score)[: ask.limit]


def _answers_from(days: Period, hit: Found) -> bool:
    when = hit.ranked.candidate.entry.occurred_at
    is_sure = hit.ranked.odds >= gate.PROMPT.best
    return is_sure and days.start.timestamp() <= when <= days.end.timestamp()


def _best(ctx: Context, pool: Pool, ask: Ask, parts: int) -> list[Ranked]:
    candidates = pool.gather()
    query, weights = pool.query, ranking.weights_for(candidates)
    ranked = ranking.rank(query, candidates, weights)
    judged = ranked[: ask.limit + _JUDGED]
    gate.judge(query, judged, parts)
    best = without_repeats(ctx, gate.relevant(query, judged, ask.bar), ask.limit)
    # A query that names a past time asks what held then, not what holds now.
    if not best or query.only_period or (query.period and query.period.end < query.now):
        return best
    known = {item.candidate: item for item in ranked}
    wordings = {found.entry.wording for found in known}
    for added in pool.add_later([item.candidate for item in best[: ask.followed]]):
        if added.entry.wording is None or added.entry.wording not in wordings:
            wordings.add(added.entry.wording)
            known[added] = ranking.unranked(added)
    brought = ranking.best_first(_with_later_words(ctx, pool, best, known, ask))
    return best if brought == best else without_repeats(ctx, brought, ask.limit)


def _with_later_words(
    ctx: Context, pool: Pool, best: list[Ranked], known: dict[Candidate, Ranked], ask: Ask
) -> list[Ranked]:
    """The hits, with the later words on them. One that corrects a hit goes just above it."""
    last = best[-1].score
    brought: dict[Ranked, None] = dict.fromkeys(best)
    for old in best[: max(ask.followed, 3)]:
        for new, leads in reversed(list(_later_on(ctx, pool, old, known))):
            old.later.insert(0, new)
            new.odds = max(new.odds, old.odds)
            brought[new] = None
            if leads:
                old.corrected_by = new
                new.lift_to(old.score + _JUST * len(old.later))
            elif ask.bar is gate.SEARCH and old is best[0]:
                new.lift_to(min(last + _JUST, old.score - _JUST))
    return list(brought)


def _later_on(
    ctx: Context, pool: Pool, old: Ranked, known: dict[Candidate, Ranked]
) -> Iterator[tuple[Ranked, bool]]:
    hit = old.candidate
    for item in known.values() if hit.entry.key else ():
        if superseded.overrides(ctx, item.candidate.entry, hit.entry):
            yield item, True
            return
    others = [
        found
        for found in known
        if later.may_follow(hit, found) and not superseded.overrides(ctx, hit.entry, found.entry)
    ]
    for word in later.later_words(pool.query, hit, others, pool.likeness(hit, others)):
        yield known[word.found], word.leads
