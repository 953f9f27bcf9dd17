"""Storing what is learned automatically, as a memory or a suggestion, as the settings say."""

from collections.abc import Sequence
from dataclasses import replace

from memstrata.core import writing
from memstrata.core.context import Context
from memstrata.core.drafts import new_memory
from memstrata.core.learning_settings import learning_settings
from memstrata.core.proposing import propose
from memstrata.domain import validation
from memstrata.domain.kinds import RECORD_KINDS
from memstrata.domain.markers import named_origins
from memstrata.domain.memory import LEARNED, Draft, Memory, digest
from memstrata.domain.suggestion import Suggestion
from memstrata.domain.times import iso


def keep(
    ctx: Context, draft: Draft, project: str | None, said_in: Memory, place: int = 0
) -> Memory | Suggestion:
    """Write or suggest what was learned at `place` in the message `said_in`, inside a write."""
    if learning_settings(ctx, said_in.project).keep == "suggest":
        return propose(ctx, draft, project, proposer=LEARNED)
    return write_learned(ctx, draft, project, said_in, place)


def write_learned(
    ctx: Context, draft: Draft, project: str | None, said_in: Memory, place: int
) -> Memory:
    """Its id follows from where it was said, so that two machines learn one memory."""
    new = new_memory(ctx, validation.checked(draft), project)
    # None of its words go in: the id outlives an erasure, and a guess could be checked against it.
    # Each machine numbers a conversation's messages for itself, so a message's own id is better.
    known_as = min(named_origins([said_in]), default=f"{said_in.conversation} {said_in.position}")
    message = f"{known_as} {iso(said_in.occurred_at)}"
    name = digest(f"{ctx.owner} {message} {draft.kind} {place}")
    # It is taken if the message was edited since, or was ingested into two projects.
    if ctx.store.memories.get(name) is None:
        new = replace(new, id=name)
    return writing.insert(ctx, new, "memory.learned")


def leaving_with(ctx: Context, memories: Sequence[Memory]) -> list[Memory]:
    """The learned memories that hold words of these messages, and so are erased with them."""
    found = {
        learned.id: learned
        for message in memories
        if message.kind == "raw" and message.conversation
        for learned in learned_from(ctx, message, *RECORD_KINDS, "episode")
        if not only_repeats(message, learned)
    }
    named = {memory.id for memory in memories}
    return [
        memory for memory in found.values() if memory.state != "erased" and memory.id not in named
    ]


def only_repeats(source: Memory, memory: Memory) -> bool:
    """A learned rule holds the words of its first source. The others only said it again."""
    is_rule = memory.source == LEARNED and memory.author == "user"
    return is_rule and memory.derived_from[0] != source.id


def learned_from(ctx: Context, message: Memory, *kinds: str) -> list[Memory]:
    """The learned memories that cite a message, in any state."""
    citing = ctx.store.memories.derived_from(message.id)
    return [memory for memory in citing if memory.source == LEARNED and memory.kind in kinds]
