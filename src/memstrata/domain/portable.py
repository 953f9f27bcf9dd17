"""The parts of a stack as they travel in an export, and how two copies of a memory are joined."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime
from typing import Any, Literal, NamedTuple

from memstrata.domain.audit import AuditEntry
from memstrata.domain.checkpoint import Checkpoint
from memstrata.domain.matching import FORGOTTEN, common_cut
from memstrata.domain.memory import Memory, State, digest, new_id
from memstrata.domain.project import Project, ProjectKey
from memstrata.domain.suggestion import Suggestion

Relation = Literal["same", "ahead", "behind", "diverged"]

ERASED_SUGGESTIONS = "erased_suggestions"
TOPICS = ("epochs", "notes", ERASED_SUGGESTIONS)
"""The working state that travels. The rest, such as offsets in transcripts, is one machine's."""
LOCAL_OPERATIONS = "import."
"""Audit entries that tell of the move itself. They stay, so a stack exports as it was imported."""


class Dossier(NamedTuple):
    """A memory with all that the store keeps about it."""

    memory: Memory
    revisions: tuple[Memory, ...] = ()
    """Its earlier versions, oldest first."""
    steps: tuple[str, ...] = ()
    """The steps of the pipeline that have read it."""
    aliases: tuple[str, ...] = ()
    """The ids that other machines gave to the same memory."""
    origins: tuple[str, ...] = ()
    """Of an erased message, if they were made from its ids alone."""
    fingerprints: tuple[str, ...] = ()
    """Plain hashes of an erased text. Exports of version 1 have them, and no later one does."""

    @property
    def versions(self) -> tuple[Memory, ...]:
        return (*self.revisions, self.memory)

    def under(self, memory_id: str) -> "Dossier":
        """The same memory, by the id that it has here."""
        if memory_id == self.memory.id:
            return self
        *revisions, memory = (replace(version, id=memory_id) for version in self.versions)
        return self._replace(memory=memory, revisions=tuple(revisions))

    @property
    def lineage(self) -> set[str | None]:
        return {name for version in self.versions for name in (version.version, version.parent)}


class KeyedProject(NamedTuple):
    project: Project
    keys: tuple[ProjectKey, ...]
    former: tuple[str, ...] = ()
    """The ids of the projects that were merged into it, and those that it has on other machines."""


class StateValue(NamedTuple):
    topic: str
    name: str
    value: Any
    updated_at: datetime

    @property
    def owner(self) -> str | None:
        """What is known of a file of notes is nobody's."""
        return None if self.topic == "notes" else self.value["owner"]


Part = KeyedProject | Dossier | Suggestion | Checkpoint | StateValue | AuditEntry


def relation(ours: Dossier, theirs: Dossier) -> Relation:
    """Where their copy of a memory stands to ours."""
    if ours.memory.version == theirs.memory.version:
        # One version with two texts: the file was edited by hand.
        return "same" if ours.memory.text == theirs.memory.text else "diverged"
    ahead = ours.memory.version in theirs.lineage
    behind = theirs.memory.version in ours.lineage
    if ahead == behind:
        return "diverged"
    return "ahead" if ahead else "behind"


def agree(one: Memory, other: Memory) -> bool:
    """Whether two versions say and are the same, so that there is nothing to choose."""
    names = ("text", "kind", "key", "tags", "state", "protected", "project")
    return all(getattr(one, name) == getattr(other, name) for name in names)


def leading_twin(ours: Memory, theirs: Memory) -> Literal["ours", "theirs"] | None:
    """Which copy stands, of a memory that each machine wrote itself. None if both reworded it."""
    if min(ours.revision, theirs.revision) > 1 and ours.text != theirs.text:
        return None
    ranks = [
        (memory.revision > 1, memory.state == "archived", memory.trusted)
        for memory in (ours, theirs)
    ]
    return "ours" if ranks[0] > ranks[1] else "theirs"


def continuation(ours: Dossier, theirs: Dossier) -> list[Memory]:
    """Their versions that we lack, ending in their current one, numbered to follow ours.

    Versions keep their ids, so the next merge in either direction knows that it has met them.
    """
    seen = ours.lineage
    head = theirs.memory
    if head.version == ours.memory.version:
        head = replace(head, version=new_id())
    return following(ours.memory, [*(v for v in theirs.revisions if v.version not in seen), head])


def filled_in(ours: Dossier, theirs: Dossier) -> list[Memory]:
    """Their versions that we never met, such as the loser of a conflict, and then ours as it is."""
    seen = ours.lineage
    unmet = [version for version in theirs.versions if version.version not in seen]
    return following(ours.memory, [*unmet, ours.memory]) if unmet else []


def overruling(ours: Dossier, theirs: Dossier, now: datetime) -> list[Memory]:
    """Their versions, and then ours again: a history in which our copy has the last word."""
    again = replace(ours.memory, version=new_id(), updated_at=now)
    return following(ours.memory, [*continuation(ours, theirs), again])


def with_use_of(memory: Memory, other: Memory) -> Memory:
    """`memory` with what either copy gained between revisions: reads, strength, being learned."""
    reads = filter(None, (memory.last_accessed, other.last_accessed))
    return replace(
        memory,
        access_count=max(memory.access_count, other.access_count),
        last_accessed=max(reads, default=None),
        trace=other.trace if other.trace.since > memory.trace.since else memory.trace,
        processed=memory.processed or (other.processed and other.text == memory.text),
    )


def revived(memory: Memory, now: datetime) -> Memory:
    """Its next version, active again. Two machines that each revive it make the same version."""
    version = digest(f"revived {memory.version}")
    return replace(restated(memory, "active", now), version=version)


def restated(memory: Memory, state: State, now: datetime) -> Memory:
    """Its next version, in this state."""
    return following(memory, [replace(memory, state=state, version=new_id(), updated_at=now)])[0]


def joined_checkpoint(ours: Checkpoint, theirs: Checkpoint) -> Checkpoint:
    """The later one. Of two copies of one, what neither machine has cleared or erased."""
    older, newer = sorted(
        (ours, theirs),
        key=lambda checkpoint: (checkpoint.saved_at, not checkpoint.task, checkpoint.text),
    )
    copies = older.saved_at == newer.saved_at and len(older.pending) == len(newer.pending)
    if not (copies and newer.task and FORGOTTEN in older.text + newer.text):
        return newer
    return replace(
        newer,
        task=common_cut(older.task, newer.task),
        pending=tuple(map(common_cut, older.pending, newer.pending)),
        context=common_cut(older.context or "", newer.context or "") or None,
    )


def decided_further(theirs: Suggestion, ours: Suggestion) -> bool:
    """A person's decision stands over none, and accepting, which wrote a memory, over all."""
    order = ("pending", "expired", "lint_rejected", "dismissed", "accepted")
    return order.index(theirs.status) > order.index(ours.status)


def following(last: Memory, versions: Iterable[Memory]) -> list[Memory]:
    numbered = []
    for version in versions:
        revision = max(version.revision, last.revision + 1)
        last = replace(version, revision=revision, parent=last.version, owner=last.owner)
        numbered.append(last)
    return numbered
