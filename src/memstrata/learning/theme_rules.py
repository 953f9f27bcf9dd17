"""What a group of related memories has to say, how much it matters, and where it disagrees."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

from memstrata.domain import validation
from memstrata.domain.lint import gist
from memstrata.domain.memory import Memory
from memstrata.domain.quoting import shorten
from memstrata.learning.significance import detect_significance
from memstrata.records.contradiction_rules import contradicting_pairs, contradiction
from memstrata.text.terms import query_terms

LONGEST_STATEMENT = 500
_MOST_TAGS = 10
_NUMBER = re.compile(r"\d+")


@dataclass(frozen=True, slots=True)
class ConsolidationSettings:
    """The `[consolidation]` settings."""

    similarity: float = 0.42
    """The mean similarity at which episodes are on one theme."""
    min_episodes: int = 2
    capture_similarity: float = 0.65
    """Higher than for episodes: a conversation stays on a subject without repeating itself."""
    min_captures: int = 3

    def __post_init__(self) -> None:
        validation.number(self.similarity, "similarity", 0.1)
        validation.number(self.capture_similarity, "capture_similarity", 0.1)
        validation.count(self.min_episodes, "min_episodes", low=2)
        validation.count(self.min_captures, "min_captures", low=2)


class Theme(NamedTuple):
    sources: tuple[Memory, ...]
    """The most central first."""
    statement: str
    known_as: Memory | None = None
    """The long-term memory that already says it."""


def lessons(memory: Memory) -> list[str]:
    return list(memory.details.get("lessons", ()))


def statements(memory: Memory) -> list[str]:
    """What a memory has to say: an episode's lessons or else its story, or its plain text."""
    outcome = memory.details.get("outcome")
    story = f"{memory.content.rstrip('.:')}: {outcome}" if outcome else memory.content
    return [shorten(text, LONGEST_STATEMENT) for text in lessons(memory) or [story]]


def length(episode: Memory) -> int:
    """How many different terms an episode is told in."""
    told = [episode.content, episode.details.get("outcome", ""), *lessons(episode)]
    return len(query_terms(" ".join(told)[: 2 * LONGEST_STATEMENT]))


def worth_repeating(capture: Memory) -> bool:
    """Whether captured text could state something lasting. An agent's stock phrases do not."""
    asks = capture.content.endswith(("?", "？"))
    by_agent = capture.details.get("role") == "assistant"
    return not asks and not by_agent and bool(detect_significance(capture.content))


def candidates(sources: Sequence[Memory]) -> list[str]:
    """The statements that could stand for all: the most repeated, and lessons before stories."""
    taught = [memory for memory in sources if lessons(memory)] or sources
    said = [{gist(text): text for text in statements(memory)} for memory in taught]
    counts = Counter(form for forms in said for form in forms)
    most = max(counts.values())
    spellings = {form: text for forms in reversed(said) for form, text in forms.items()}
    return [spellings[form] for form, count in counts.items() if count == most]


def importance(sources: Sequence[Memory]) -> float:
    """The sources' mean importance, moved towards 1 by how many there are."""
    mean = fmean(memory.importance for memory in sources)
    return round(1 - (1 - mean) * float(len(sources) ** -0.3), 3)


def shared_tags(sources: Sequence[Memory]) -> tuple[str, ...]:
    """The tags that more than half of the sources carry."""
    counts = Counter(tag for memory in sources for tag in memory.tags)
    return tuple(tag for tag, count in counts.most_common(_MOST_TAGS) if 2 * count > len(sources))


def sides(sources: Sequence[Memory]) -> list[list[int]]:
    """The positions of the sources that disagree, grouped by side."""
    claims = _claims(sources)
    distinct = list(dict.fromkeys(claim for own in claims for claim in own))
    against: dict[str, set[str]] = defaultdict(set)
    for one, other, _ in contradicting_pairs(distinct):
        against[distinct[one]].add(distinct[other])
        against[distinct[other]].add(distinct[one])
    found: list[tuple[list[int], set[str]]] = []
    for position, own in enumerate(claims):
        if against.keys().isdisjoint(own):
            continue
        side = next((side for side in found if side[1].isdisjoint(own)), None)
        if side is None:
            found.append(side := ([], set()))
        members, denied = side
        members.append(position)
        denied.update(*(against.get(claim, ()) for claim in own))
    return [members for members, _ in found]


def deny(sources: Sequence[Memory], statement: str) -> bool:
    """Whether any of the sources contradicts a statement."""
    claims = {claim for own in _claims(sources) for claim in own}
    return any(contradiction(claim, statement) for claim in claims)


def _claims(sources: Sequence[Memory]) -> list[list[str]]:
    """What each source holds to be so.

    Figures that keep changing from story to story, such as build numbers and timings, are left
    out: they tell occasions apart and claim nothing.
    """
    claims = [statements(memory) for memory in sources]
    stories = [
        (own, memory.details["outcome"])
        for own, memory in zip(claims, sources, strict=True)
        if "outcome" in memory.details and not lessons(memory)
    ]
    figures = {tuple(_NUMBER.findall(own[0])) for own, _ in stories} - {()}
    for own, outcome in stories:
        own.append(outcome)
        if len(figures) > 2:
            own[:] = [_NUMBER.sub("", claim) for claim in own]
    return claims
