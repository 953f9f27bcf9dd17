"""The block that an agent starts from: the checkpoint, then what matters most, within a budget."""

import json
from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial
from typing import Any, NamedTuple, TypedDict, Unpack

from memstrata.core import checkpoints, superseded, team_rules
from memstrata.core.access import record_access
from memstrata.core.context import Context
from memstrata.core.drafts import new_memory
from memstrata.core.remote.calls import served
from memstrata.domain import budget as budgets
from memstrata.domain import validation
from memstrata.domain.budget import DEFAULT_BUDGET, MAX_ITEM_CHARS, QUARTERS, cut_to_fit, tokens
from memstrata.domain.checkpoint import Checkpoint
from memstrata.domain.kinds import LOADED_KINDS, load_priority
from memstrata.domain.layouts import (
    HEADINGS,
    JsonLayout,
    Layout,
    Section,
    Selection,
    Shown,
    TextLayout,
    section_of,
)
from memstrata.domain.limits import QUERY_BYTES
from memstrata.domain.memory import LEARNED, Memory
from memstrata.domain.quoting import shorten
from memstrata.domain.strength import FADING, Outline, curve_of
from memstrata.domain.view import Filter, View
from memstrata.recall.note import Note, Quote
from memstrata.recall.said_earlier import said_earlier

_QUERY_MATCHES = 50
_LEAST_USEFUL_CHARS = 24
_READ_AHEAD = 24
"""Memories. A query for each would be slow over a network."""
_MODEST_BLOCK = 970 * QUARTERS
_SAVED_FOR_QUOTES = 200 * QUARTERS
_MOST_FOR_QUOTES = 550 * QUARTERS
_MOST_COMMANDS = 6
_MOST_EPISODES = 8
_OBJECTIVE_CHARS = 90
_SMALL_CHANGE_CHARS = 60
"""So short an outcome only amends the answer before it."""
_EPISODE_CHARS = 360


class LoadOptions(TypedDict, total=False):
    truncate: bool
    """Whether long items are cut (the default); if not, an item is shown whole or left out."""
    max_item_chars: int
    track_access: bool
    query: str | None
    """Memories that bear on it come first."""
    conversation: str | None
    """Whose automatic checkpoint to prefer."""


@served("load", "read")
def load(
    ctx: Context, budget: int = DEFAULT_BUDGET, **options: Unpack[LoadOptions]
) -> dict[str, Any]:
    """What an agent should start from, as data whose JSON form fits `budget` tokens."""
    layout = JsonLayout()
    loaded: dict[str, Any] = json.loads(layout.render(choose(ctx, layout, budget, **options)))
    return loaded


def load_text(ctx: Context, budget: int = DEFAULT_BUDGET, **options: Unpack[LoadOptions]) -> str:
    """What an agent should start from, as a block for a prompt that fits `budget` tokens."""
    block = _load_text(ctx, budget, **options)
    return with_team_rules(ctx, block, budgets.checked_budget(budget)) if ctx.server else block


@served("load_text", "read")
def _load_text(ctx: Context, budget: int = DEFAULT_BUDGET, **options: Unpack[LoadOptions]) -> str:
    layout = TextLayout()
    return layout.render(choose(ctx, layout, budget, **options))


def choose(
    ctx: Context,
    layout: Layout,
    budget: int,
    *,
    truncate: bool = True,
    max_item_chars: int = MAX_ITEM_CHARS,
    track_access: bool = True,
    query: str | None = None,
    conversation: str | None = None,
) -> Selection:
    """What `layout` can print within `budget`."""
    budget = budgets.checked_budget(budget)
    validation.count(max_item_chars, "max_item_chars", low=4)
    view = team_rules.current_view(ctx)
    asked = query is not None and validation.storable(query, "the query", QUERY_BYTES).strip()
    relevance = _relevance(ctx, asked) if asked else {}
    whole = budget * QUARTERS
    with ctx.store.snapshot():
        ranked, lately = _apart(ctx, _ranked(ctx, view, relevance), relevance)
        said = said_earlier(ctx, view)
        marks = _fit_checkpoints(checkpoints.in_effect(ctx, conversation), layout, whole // 2)
        room = whole - layout.frame_cost(budget, len(ranked))
        sections = {_section(ctx, outline) for outline in ranked}
        room -= sum(map(layout.section_cost, sections)) + layout.section_cost("work") * bool(marks)
        room -= sum(layout.checkpoint_cost(*mark) for mark in marks)
        saved = min(_SAVED_FOR_QUOTES, room // 6) if said else 0
        # With others waiting, an item is cut to half the room unless that leaves too little.
        widths = (room // 2, room) if len(ranked) > 1 else (room,)
        reader = _Reader(ctx, layout, max_item_chars if truncate else None, widths, ranked)
        select = partial(budgets.select, room=room - saved, half=whole // 2, price=reader.price)
        chosen = _selected(ctx, ranked, relevance, select)
        shown = [reader.priced[outline.seq].shown for outline in chosen]
        room -= sum(reader.priced[outline.seq].cost for outline in chosen)
        # Quotes and recent work are guesses, so they do not grow to fill a large budget.
        written = sum(
            reader.priced[outline.seq].cost for outline in chosen if outline.source != LEARNED
        )
        room = min(room, _MODEST_BLOCK + written - (whole - room))
        for_quotes = min(room * 3 // 4 if lately else room, _MOST_FOR_QUOTES)
        quotes, spent = _fitting(said, layout, "said", for_quotes)
        episodes = ctx.store.memories.by_seq(outline.seq for outline in lately)
        briefs = [_brief(episodes[outline.seq], marks) for outline in lately]
        recent, _ = _fitting(filter(None, briefs), layout, "work", room - spent, gaps=False)
    if track_access:
        # What was learned would never fade if being shown at every start counted as use.
        asked_for = (
            outline.seq
            for outline in chosen
            if outline.source != LEARNED or outline.seq in relevance
        )
        record_access(ctx, [reader.priced[seq].shown.memory for seq in asked_for])
    return Selection(budget, marks, shown + recent, len(ranked) - len(shown), quotes, ctx.owner)


def _section(ctx: Context, outline: Outline) -> Section:
    is_users = bool(outline.trusted) and outline.owner == ctx.owner
    is_teams = outline.project is None and outline.owner != ctx.owner
    return section_of(outline.vitals.kind, outline.source, is_users=is_users, is_teams=is_teams)


def _selected(
    ctx: Context,
    ranked: list[Outline],
    relevance: dict[int, float],
    select: Callable[[list[tuple[str, Outline]]], list[Outline]],
) -> list[Outline]:
    """The repository's rules come next after the user's, and never take the place of one."""
    sections = {
        outline.seq: _section(ctx, outline) for outline in ranked if outline.seq not in relevance
    }
    if "team" not in sections.values():
        return select([(outline.vitals.kind, outline) for outline in ranked])
    order = {None: 0, "rules": 1, "team": 2}
    ranked = sorted(ranked, key=lambda outline: order.get(sections.get(outline.seq), len(order)))
    # As one kind, the repository's rules get at most half of the block while others wait.
    by_kind = [
        ("team" if sections.get(outline.seq) == "team" else outline.vitals.kind, outline)
        for outline in ranked
    ]
    chosen = select(by_kind)
    left_out = sections.keys() - {outline.seq for outline in chosen}
    if any(sections[seq] == "rules" for seq in left_out):
        return select([pair for pair in by_kind if pair[0] != "team"])
    return chosen


def _apart(
    ctx: Context, ranked: list[Outline], relevance: dict[int, float]
) -> tuple[list[Outline], list[Outline]]:
    """Those that compete for the budget, and the latest learned episodes. A search has the rest."""
    competing, episodes, commands = [], [], 0
    for outline in ranked:
        section = None if outline.seq in relevance else _section(ctx, outline)
        commands += section == "commands"
        if section == "work":
            episodes.append(outline)
        elif section != "commands" or commands <= _MOST_COMMANDS:
            competing.append(outline)
    return competing, sorted(episodes, key=lambda outline: -outline.occurred_at)[:_MOST_EPISODES]


def _brief(episode: Memory, marks: Sequence[tuple[Checkpoint, str]]) -> Shown | None:
    """Its objective and outcome, unless the last activity says as much."""
    objective = shorten(episode.content, _OBJECTIVE_CHARS)
    if any(text.startswith(objective.removesuffix("...")) for _, text in marks):
        return None
    outcome = episode.details.get("outcome", "")
    if len(outcome) < _SMALL_CHANGE_CHARS and (tried := episode.details.get("tried")):
        outcome = f"{tried[-1]} Then: {outcome}"
    return Shown(episode, shorten(f"{objective} | outcome: {outcome}", _EPISODE_CHARS))


def _fitting(
    items: Iterable[Shown], layout: Layout, section: Section, room: int, *, gaps: bool = True
) -> tuple[list[Shown], int]:
    """The items that fit, each whole or not at all, and their cost with their heading.

    Without `gaps`, none is taken after one that does not fit, which may have undone it.
    """
    taken, spent = [], layout.section_cost(section)
    for item in items:
        if spent + (needed := layout.memory_cost(*item)) <= room:
            taken.append(item)
            spent += needed
        elif not gaps:
            break
    return taken, spent if taken else 0


class _Priced(NamedTuple):
    shown: Shown
    cost: int


class _Reader:
    """Reads and cuts a memory only when it has a chance of being shown."""

    def __init__(
        self,
        ctx: Context,
        layout: Layout,
        max_chars: int | None,
        widths: tuple[int, ...],
        ranked: Sequence[Outline],
    ) -> None:
        self._ctx = ctx
        self._layout = layout
        self._max_chars = max_chars
        self._widths = widths
        self._order = [outline.seq for outline in ranked]
        self._read: dict[int, Memory] = {}
        self.priced: dict[int, _Priced] = {}

    def price(self, outline: Outline, room: int) -> int | None:
        if self._max_chars is None and outline.size > room:
            return None
        if outline.seq not in self._read:
            at = self._order.index(outline.seq)
            self._read |= self._ctx.store.memories.by_seq(self._order[at : at + _READ_AHEAD])
        memory = self._read[outline.seq]
        price = cache(partial(self._layout.memory_cost, memory))
        text = memory.text
        if self._max_chars is not None:
            text = shorten(text, self._max_chars)
            cuts = (cut_to_fit(text, width, price, _LEAST_USEFUL_CHARS) for width in self._widths)
            text = next(filter(None, cuts), text)
        if (needed := price(text)) > room:
            return None
        self.priced[outline.seq] = _Priced(Shown(memory, text), needed)
        return needed


def _ranked(ctx: Context, view: View, relevance: dict[int, float]) -> list[Outline]:
    """Every memory that may be loaded, best first."""
    memories = ctx.store.memories
    outlines = memories.outlines(Filter(view=view, kinds=LOADED_KINDS))
    near = {one.key: one for one in outlines if one.key and superseded.is_near(ctx, one)}
    goals = memories.find(Filter(view=view, kinds=("goal",)))
    done = memories.seqs(goal.id for goal in goals if goal.details.get("status") == "completed")
    finished = set(done.values())
    decays = {project: ctx.decay(project) for project in (None, view.project)}
    now = ctx.now().timestamp()
    scored = []
    for outline in outlines:
        seq, project, key, trusted, _, importance, vitals, *_ = outline
        strength = curve_of(vitals, decays[project]).at(now)
        hidden = key in near and superseded.overrides(ctx, near[key], outline)
        if strength < FADING or seq in finished or hidden:
            continue
        score = load_priority(vitals.kind, trusted=trusted) * strength + relevance.get(seq, 0.0)
        # Rounded, so that importance and scope decide between memories of much the same age.
        scored.append((round(score, 2), importance, project is not None, seq, outline))
    scored.sort(reverse=True)
    return [entry[-1] for entry in scored]


def _relevance(ctx: Context, query: str) -> dict[int, float]:
    """A bonus for each match, by its `seq`. Any bonus outweighs any priority."""
    from memstrata.recall.search import search

    hits = search(ctx, query, limit=_QUERY_MATCHES, kinds=LOADED_KINDS, track_access=False)
    seqs = ctx.store.memories.seqs(hit.memory.id for hit in hits)
    return {seqs[hit.memory.id]: 1.0 + 4.0 / (1 + rank) for rank, hit in enumerate(hits)}


def _fit_checkpoints(
    found: list[Checkpoint], layout: Layout, room: int
) -> list[tuple[Checkpoint, str]]:
    """Share `room` among the checkpoints. One that is too long is cut, never dropped."""
    texts = {}
    shortest_first = sorted(found, key=lambda checkpoint: budgets.cost(checkpoint.text))
    for done, checkpoint in enumerate(shortest_first):
        price = partial(layout.checkpoint_cost, checkpoint)
        texts[checkpoint] = cut_to_fit(checkpoint.text, room // (len(found) - done), price) or ""
        room -= price(texts[checkpoint])
    return [(checkpoint, texts[checkpoint]) for checkpoint in found]


def with_team_rules(ctx: Context, block: str, budget: int) -> str:
    """A server's start block, which lacks the repository's rules, and then as many as fit."""
    note = Note(budget - tokens(f"{block}\n"))
    for draft in team_rules.in_files(ctx):
        quote = Quote(new_memory(ctx, draft, None))
        note.add(HEADINGS["team"], [quote.line(quote.text)])
    return "\n".join(filter(None, (block, str(note))))
