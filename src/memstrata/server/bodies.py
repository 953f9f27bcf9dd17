"""What callers send. These models give the shapes; the services judge the values."""

from typing import Annotated, Any, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field

from memstrata.api import choices
from memstrata.domain import limits
from memstrata.domain.budget import CONTEXT_BUDGET, DEFAULT_BUDGET, MAX_ITEM_CHARS, MIN_BUDGET
from memstrata.domain.memory import Actor, Scope
from memstrata.domain.view import Reach

T = TypeVar("T")

MOST_MESSAGES = 10_000

Kind = choices.Kind
RecordKind = choices.RecordKind

Several = Annotated[list[T], Field(max_length=limits.LIST_ITEMS, fail_fast=True)]
Text = Annotated[str, Field(min_length=1)]
Fraction = Annotated[float, Field(ge=0, le=1)]
Limit = Annotated[int, Field(ge=1, le=limits.LIST_ITEMS)]
Revision = Annotated[
    int, Field(ge=1, description="The revision that the caller last saw; a stale one is a 409.")
]
When = Annotated[str, Field(description="An ISO 8601 date or time, or an age such as `7d`.")]


class Body(BaseModel):
    """A misspelt field is an error, since ignoring it would lose what it said."""

    model_config = ConfigDict(extra="forbid", strict=True, use_attribute_docstrings=True)

    def given(self, *left_out: str) -> dict[str, Any]:
        """The fields that have a value, as keyword arguments for a service."""
        return {name: value for name, value in self if value is not None and name not in left_out}


class Authored(Body):
    author: Actor | None = None
    """With `model`, the write cannot overwrite what the user wrote or confirmed."""


class NewText(Authored):
    content: Text
    scope: Scope | None = None
    """By default the project, if one is named."""
    tags: Several[Text] = []
    importance: Fraction = 0.5
    source: Text = "manual"
    derived_from: Several[Text] = []


class NewRecord(NewText):
    kind: RecordKind = "fact"
    key: Text | None = None
    """A scope has one active memory for each key."""
    confidence: Fraction | None = None
    protected: bool = False


class NewMemory(NewRecord):
    kind: Kind = "fact"  # type: ignore[assignment]
    details: dict[str, Any] = {}
    """The kind's own fields, such as an episode's `outcome` and `lessons`."""
    occurred_at: When | None = None
    taken_key: Literal["conflict", "revise"] = "conflict"
    """Whether a taken key is a 409, or revises the memory that holds it."""


class Change(Authored):
    revision: Revision | None = None


class Edit(Authored):
    revision: Revision
    content: Text | None = None
    tags: Several[Text] | None = None
    confidence: Fraction | None = None
    details: dict[str, Any] | None = None
    """Those of the kind's own fields to set, such as an episode's `outcome`; null clears one."""


class Target(Body):
    id: Text
    revision: Revision | None = None


class Bulk(Authored):
    action: Literal["confirm", "protect", "unprotect", "archive", "restore", "reinforce", "forget"]
    memories: Several[Target]


class Ids(Body):
    ids: Annotated[Several[Text], Field(min_length=1)]


class LongTermSearch(Body):
    query: Text
    limit: Limit = 10
    scope: Reach = "all"
    tags: Several[Text] = []
    min_strength: Fraction | None = None


class Search(LongTermSearch):
    kinds: Several[Kind] = []
    state: Literal["active", "archived"] = "active"
    since: When | None = None
    until: When | None = None
    track_access: bool = True
    """Whether being found strengthens a memory. With a read-only key it never does."""


class Context(Body):
    query: str
    budget: int = Field(CONTEXT_BUDGET, ge=MIN_BUDGET)
    """In tokens."""
    track_access: bool = True


class Load(Body):
    budget: int = Field(DEFAULT_BUDGET, ge=MIN_BUDGET)
    """In tokens; clamped to 50,000."""
    query: str | None = None
    truncate: bool = True
    max_item_chars: int = Field(MAX_ITEM_CHARS, ge=4)
    track_access: bool = True


class Message(Body):
    """One turn of a conversation. It needs `text` or `content`; other fields are ignored."""

    model_config = ConfigDict(extra="allow")

    text: str | None = None
    content: str | list[Any] | None = None
    id: str | int | None = None
    """The sender's own id, by which a message that is sent again is known."""
    conversation: str | int | None = None
    speaker: str | None = None
    role: str | None = None
    time: str | int | float | None = None


class Ingest(Authored):
    messages: Annotated[list[Message], Field(max_length=MOST_MESSAGES, fail_fast=True)]
    scope: Scope | None = None
    embed: bool = True
    """Whether to make their vectors before replying. Keywords find them either way."""


class Append(Authored):
    messages: Annotated[list[dict[str, Any]], Field(max_length=MOST_MESSAGES, fail_fast=True)]
    conversation: Text | None = None
    metadata: dict[str, Any] | None = None
    """Kept on each message, for a search's `where` to find."""


class NewCheckpoint(Authored):
    task: Text
    pending: Several[Text] = []
    context: str | None = None


class Boost(Body):
    amount: Fraction = 0.2
    reason: str | None = None


class Consolidate(Body):
    since: When | None = None
    dry_run: bool = False


class Seen(Body):
    revision: Revision | None = None


class Keep(Seen):
    content: Text | None = None


class Prompt(Body):
    prompt: Text


class Accept(Body):
    content: Text | None = None
    kind: Kind | None = None
    key: Text | None = None
    tags: Several[Text] | None = None
    importance: Fraction | None = None
    confidence: Fraction | None = None
    scope: Scope | None = None
    revision: Annotated[int, Field(ge=0)] | None = None
    """Of its `target` as the caller last saw it, or 0 for none; a stale one is a 409."""
