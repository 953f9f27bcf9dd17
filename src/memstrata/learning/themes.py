"""Finding what recurs among episodes or captured text, and whether it is known already."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from statistics import fmean

import numpy as np

from memstrata.core.context import Context
from memstrata.domain.memory import Memory
from memstrata.learning import theme_rules
from memstrata.learning.clustering import (
    Group,
    Vectors,
    brevity,
    cluster,
    lifts,
    nearest,
    unit,
)
from memstrata.learning.meaning import Meaning
from memstrata.learning.theme_rules import ConsolidationSettings, Theme
from memstrata.records.contradiction_rules import contradiction

_UNRELATED = 0.2
"""Episodes from varied work have a median similarity below this."""
_THIN_EVIDENCE = 0.12
"""How much closer two episodes must be if neither has a lesson."""
_NEWCOMER = 0.1
"""How much closer one episode must be to the sources of a memory. Several share the margin."""
_IMPORTANT = 0.75
_SAME_STATEMENT = 0.8
_RELATED = 0.3
_CANDIDATES = 3
_PROFILE_SOURCES = 5


class _Sources:
    """Memories with their vectors. A group is a list of positions among them."""

    def __init__(self, meaning: Meaning, memories: Sequence[Memory]) -> None:
        self.meaning = meaning
        self.memories = memories
        self.vectors = meaning.of_sources(memories)
        self.lift = lifts(self.vectors, meaning.level(_UNRELATED))

    def members(self, group: Group) -> list[Memory]:
        return [self.memories[row] for row in group]

    def centre(self, group: Group) -> Vectors:
        return self.vectors[group].mean(axis=0)  # type: ignore[no-any-return]

    def similarity(self, group: Group, vector: Vectors) -> float:
        return float(self.centre(group) @ vector - 2 * self.lift[group].mean())

    def theme(self, group: Group, known_as: Memory | None = None) -> Theme:
        central_first = np.argsort(-self.vectors[group] @ self.centre(group), kind="stable")
        sources = self.members([group[at] for at in central_first])
        options = theme_rules.candidates(sources)
        best = 0
        if len(options) > 1 and any(map(theme_rules.lessons, sources)):
            best = int((self.meaning.of_texts(options) @ self.centre(group)).argmax())
        return Theme(tuple(sources), options[best], known_as)

    def agreeing(self, group: Group) -> list[Group]:
        """Split a group that contradicts itself. Neutral sources join the nearest side."""
        sides = theme_rules.sides(self.members(group)) if len(group) > 1 else []
        if len(sides) < 2:
            return [group]
        parts = [[group[at] for at in side] for side in sides]
        centres = unit(np.stack([self.centre(part) for part in parts]))
        for row in sorted(set(group).difference(*parts)):
            parts[int((centres @ self.vectors[row]).argmax())].append(row)
        return parts


def among_episodes(
    ctx: Context,
    meaning: Meaning,
    episodes: Sequence[Memory],
    unread: Collection[str],
    known: Sequence[Memory],
    settings: ConsolidationSettings,
) -> list[Theme]:
    """The themes that an `unread` episode is part of: new ones, and those that `known` hold."""
    sources = _Sources(meaning, episodes)
    sources.lift += brevity([theme_rules.length(episode) for episode in episodes])
    threshold = meaning.level(settings.similarity)
    joined = _joined_by_lesson(sources, cluster(sources.vectors, threshold, sources.lift))
    groups = [
        part
        for group in joined
        for part in sources.agreeing(group)
        if any(episodes[row].id in unread for row in part)
    ]
    found = []
    confirming: dict[str, Group] = defaultdict(list)
    for group, memory in zip(groups, _holders(ctx, sources, groups, known, threshold), strict=True):
        if memory:
            confirming[memory.id] += group
        elif len(group) >= settings.min_episodes and _convincing(sources, group, threshold):
            found.append(sources.theme(group))
    return found + [
        sources.theme(confirming[memory.id], memory) for memory in known if memory.id in confirming
    ]


def among_captures(
    meaning: Meaning,
    captures: Sequence[Memory],
    known: Sequence[Memory],
    proposed: Sequence[str],
    settings: ConsolidationSettings,
) -> list[Theme]:
    """What was said again and again and is neither `known` nor `proposed`, the commonest first."""
    sources = _Sources(meaning, captures)
    groups = cluster(sources.vectors, meaning.level(settings.capture_similarity), sources.lift)
    parts = [part for group in groups for part in sources.agreeing(group)]
    parts.sort(key=len, reverse=True)
    found = [sources.theme(part) for part in parts if len(part) >= settings.min_captures]
    texts = [*(memory.content for memory in known), *proposed]
    if not found or not texts:
        return found
    held = [meaning.of_memories(known)] if known else []
    held += [meaning.of_texts(proposed)] if proposed else []
    said = meaning.of_texts([theme.statement for theme in found])
    alike = nearest(said, np.vstack(held), _CANDIDATES, meaning.level(_SAME_STATEMENT))
    return [
        theme
        for theme, rows in zip(found, alike, strict=True)
        if all(contradiction(theme.statement, texts[row]) for row in rows)
    ]


def bears_on(meaning: Meaning, statement: str, theme: Theme) -> bool:
    """Whether a statement is about a theme at all."""
    said = meaning.of_texts([statement, theme.statement])
    others = np.vstack([said[1:], meaning.of_memories(theme.sources[:_PROFILE_SOURCES])])
    return float((others @ said[0]).max()) >= meaning.level(_RELATED)


def restates(meaning: Meaning, statements: Sequence[str], others: Sequence[str]) -> bool:
    """Whether any of `statements` says what one of `others` does."""
    if not others:
        return False
    said, held = meaning.of_texts(statements), meaning.of_texts(others)
    alike = nearest(said, held, _CANDIDATES, meaning.level(_SAME_STATEMENT))
    return any(
        not contradiction(statement, others[row])
        for statement, rows in zip(statements, alike, strict=True)
        for row in rows
    )


def _joined_by_lesson(sources: _Sources, groups: list[Group]) -> list[Group]:
    """Groups that teach the same lesson are one theme, however unlike their stories are."""
    taught: list[Group] = []
    others: list[Group] = []
    for group in groups:
        (taught if any(map(theme_rules.lessons, sources.members(group))) else others).append(group)
    if not taught:
        return others
    said = sources.meaning.of_texts([sources.theme(group).statement for group in taught])
    alike = cluster(said, sources.meaning.level(_SAME_STATEMENT))
    return sorted(others + [[row for at in same for row in taught[at]] for same in alike])


def _convincing(sources: _Sources, group: Group, threshold: float) -> bool:
    """Two episodes are alike by chance far more often than three, so a pair needs more."""
    members = sources.members(group)
    important = fmean(memory.importance for memory in members) >= _IMPORTANT
    if len(group) > 2 or important or any(map(theme_rules.lessons, members)):
        return True
    closeness = sources.vectors[group[0]] @ sources.vectors[group[1]] - sources.lift[group].sum()
    return bool(closeness >= threshold + _THIN_EVIDENCE)


def _holders(
    ctx: Context, sources: _Sources, groups: list[Group], known: Sequence[Memory], threshold: float
) -> list[Memory | None]:
    """For each group, the long-term memory that says the same or came from episodes like these."""
    if not known or not groups:
        return [None] * len(groups)
    meaning = sources.meaning
    contents = meaning.of_memories(known)
    centres = unit(np.stack([sources.centre(group) for group in groups]))
    profiles: dict[int, tuple[list[Memory], Vectors]] = {}

    def fit(group: Group, row: int) -> float:
        """By how much the group is close enough to `known[row]`."""
        if row not in profiles:
            latest = ctx.store.memories.by_id(known[row].derived_from[-_PROFILE_SOURCES:])
            cited = [memory for memory in latest.values() if memory.state != "erased"]
            profiles[row] = cited, meaning.of_sources(cited).mean(0) if cited else contents[row]
        cited, profile = profiles[row]
        said = meaning.of_texts([sources.theme(group).statement])[0]
        margin = max(
            float(said @ contents[row]) - meaning.level(_SAME_STATEMENT),
            sources.similarity(group, profile) - threshold - _NEWCOMER / len(group),
        )
        together = [*cited, *sources.members(group)]
        if margin < 0 or theme_rules.deny(together, known[row].content):
            return -1.0
        return margin if len(theme_rules.sides(together)) < 2 else -1.0

    holders = []
    near = nearest(centres, contents, _CANDIDATES, meaning.level(_RELATED))
    for group, rows in zip(groups, near, strict=True):
        margin, row = max(((fit(group, row), row) for row in rows), default=(-1.0, 0))
        holders.append(known[row] if margin >= 0 else None)
    return holders
