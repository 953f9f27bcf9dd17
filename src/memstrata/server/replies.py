"""What callers get. A reply holds only the fields that its model names."""

from datetime import date, datetime
from typing import Any, Literal

from fastapi import Response
from pydantic import BaseModel, ConfigDict, Field

from memstrata.core.writing import Written
from memstrata.domain.memory import Author, Scope, Verification
from memstrata.domain.strength import Tier
from memstrata.domain.suggestion import Action, Status
from memstrata.learning.review import Sort
from memstrata.recall import given, preview, ranking
from memstrata.recall.reasons import reasons_for
from memstrata.server.bodies import Kind
from memstrata.server.errors import Problem


class Reply(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True)


class Said(Reply):
    id: str
    kind: Kind
    content: str
    scope: Scope
    project: str | None
    key: str | None
    author: Author
    owner: str
    source: str
    tags: list[str]
    importance: float
    confidence: float
    derived_from: list[str]
    details: dict[str, Any]
    created_at: datetime


class Memory(Said):
    verification: Verification
    revision: int
    state: Literal["active", "archived"]
    protected: bool
    strength: float
    access_count: int
    last_accessed: datetime | None
    updated_at: datetime
    occurred_at: datetime
    processed: bool
    conversation: str | None
    position: int | None
    speaker: str | None
    ref: str | None


class Relative(Memory):
    relation: Literal["copy", "derived", "source", "same_detail", "learned"]
    """One that was `learned` in a memory's own words is always erased with it."""


class Change(Reply):
    name: str
    before: Any
    after: Any


class Effect(Reply):
    target: Memory | None
    """The memory that accepting would change. A new one changes the memory that holds its key."""
    changes: list[Change]
    """All that it sets besides the text."""
    is_stale: bool
    """Whether its memory has changed or gone since, so that it can only be dismissed."""


class Suggestion(Said):
    action: Action
    status: Status
    proposer: str
    reason: str | None
    target_id: str | None
    target_revision: int | None
    memory_id: str | None
    resolved_at: datetime | None
    effect: Effect | None = None
    """For a pending one, in a list."""


class Page(Reply):
    next_cursor: str | None
    """The `cursor` of the next page; null on the last."""
    next_offset: int | None
    """Its `offset`, which a write may shift; null on the last page, and after a `cursor`."""


class MemoryPage(Page):
    items: list[Memory]


class SuggestionPage(Page):
    items: list[Suggestion]


class Learned(Reply):
    id: str
    sort: Sort
    text: str
    memory: Memory
    """For a line of `Said earlier`, the message."""
    sources: list[Memory]
    replaced: list[Memory]


class LearnedPage(Page):
    items: list[Learned]


class Conversation(Reply):
    name: str
    project: str | None
    messages: int
    started_at: datetime
    ended_at: datetime
    opening: Memory
    """The user's first message."""


class ConversationPage(Page):
    items: list[Conversation]


class GivenItem(Reply):
    how: given.How
    text: str | None
    """As it was given; null if it has been erased since, or is a checkpoint that was replaced."""
    memory: Memory | None
    """As it now stands."""
    revision: int


class Delivery(Reply):
    at: datetime
    occasion: given.Occasion
    position: int | None
    """Of the prompt that it went with."""
    items: list[GivenItem]


class ConversationDetail(Conversation):
    derived: list[Memory]
    erased_with: list[Memory]
    """What was learned in its words, and would be erased with it."""
    given: list[Delivery]


class LeftOut(Reply):
    memory: Memory
    passage: str
    reason: preview.Reason
    explanation: str


class Preview(Reply):
    text: str
    summary: str
    left_out: list[LeftOut]


class Reason(Reply):
    name: str
    meaning: str
    share: float
    signals: dict[str, float]
    """The ranker's signals that make up the share, as `search --explain` names them."""


class Hit(Memory):
    score: float
    """The sum of the reasons' shares. Scores compare within one search only."""
    passage: str
    """The part of its text that bears most on the query."""
    probability: float
    """From 0 to 1, how likely it is to bear on the query at all."""
    reasons: list[Reason]
    matched: list[str]
    """The stems of the query's words that it holds."""


class Recalled(Reply):
    text: str
    """Ready for a prompt; empty if nothing bears on the query."""
    sources: list[str]
    """The ids of the memories that it quotes."""
    tokens: int


class Link(Reply):
    id: str
    depth: int
    cited_by: str | None
    memory: Memory | None
    """Null for a source that was erased, or is private to someone else."""


class Provenance(Reply):
    chain: list[Link]
    """The memory, then its sources, depth first."""
    derived: list[Memory]
    replaced: list[Memory]
    """The memories whose place it took."""
    replaced_by: Memory | None


class Point(Reply):
    at: datetime
    strength: float


class Outlook(Reply):
    as_of: datetime
    strength: float
    tier: Tier
    reasons: list[str]
    next_tier: Tier | None
    next_tier_at: datetime | None
    curve: list[Point]


class Outcome(Reply):
    id: str
    memory: Memory | None
    """As it now stands; null if it is erased or was not found."""
    error: Problem | None


class LoadedCheckpoint(Reply):
    content: str
    date: date
    low_trust: bool = False


class LoadedMemory(LoadedCheckpoint):
    id: str
    kind: Kind
    scope: Scope
    source: str
    key: str | None = None
    truncated: bool = False


class Spending(Reply):
    budget_used: int
    budget_total: int
    excluded_count: int


class Loaded(Reply):
    checkpoint: LoadedCheckpoint | None
    last_activity: LoadedCheckpoint | None
    memories: list[LoadedMemory]
    said_earlier: list[LoadedMemory] = []
    meta: Spending = Field(alias="_meta")


class BlockLine(Reply):
    id: str
    kind: Kind
    line: str
    tokens: float


class Block(Reply):
    text: str
    """Ready for a prompt. The budget covers this, and not the rest of the reply."""
    tokens: int
    budget: int
    shown: list[BlockLine]
    excluded: int


class Checkpoint(Reply):
    task: str
    pending: list[str]
    context: str | None
    author: Author
    automatic: bool
    saved_at: datetime


class Appended(Reply):
    ids: list[str]
    """Of the messages in which someone spoke."""


class Erased(Reply):
    erased: int
    """How many memories."""


class Cleared(Reply):
    cleared: int


class Ingested(Reply):
    added: int
    revised: int
    unchanged: int
    skipped: int
    erased: int
    embedded: int


class Project(Reply):
    id: str
    name: str
    current: bool


class Vectors(Reply):
    model: str | None
    embedded: int
    missing: int
    stale: int


class StackStatus(Reply):
    stack: str
    total: int
    counts: dict[str, int]
    active_goals: int
    unprocessed_raw: int
    archived: int
    in_other_projects: int
    pending_suggestions: int
    checkpoint: bool
    vectors: Vectors


class Dimension(Reply):
    name: str
    score: int
    weight: float
    detail: str
    remedy: str
    memories: list[Memory]
    """Those to see to first."""


class Health(Reply):
    score: int
    """How much needs attention, from 0 to 100."""
    level: str
    dimensions: list[Dimension]


class Distilled(Reply):
    action: Literal["created", "strengthened", "suggested"]
    id: str | None
    """The long-term memory or the suggestion; null for one that a dry run would make."""
    content: str
    importance: float
    sources: list[str]


class Consolidation(Reply):
    created: int
    strengthened: int
    suggested: int
    dry_run: bool
    changes: list[Distilled]
    problems: list[str]


SUGGESTED: dict[int | str, dict[str, Any]] = {
    202: {
        "model": Memory,
        "description": "A model asked to change the user's memory. It is returned unchanged, and"
        " `Location` names the suggestion that waits for the user.",
    }
}
ADDED = SUGGESTED | {200: {"model": Memory, "description": "A memory was reinforced or revised."}}


def written(result: Written, response: Response) -> dict[str, Any]:
    """The memory, with a status that says what became of the write."""
    response.status_code = {"created": 201, "suggested": 202}.get(result.outcome, 200)
    if result.suggestion:
        response.headers["Location"] = f"/v1/suggestions/{result.suggestion.id}"
    return result.memory.to_dict()


def hit(found: ranking.Hit) -> dict[str, Any]:
    reasons = [reason._asdict() for reason in reasons_for(found)]
    return found.to_dict() | {"reasons": reasons, "matched": found.evidence.matched}
