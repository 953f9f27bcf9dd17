"""Importing our own export: its projects, its memories, and all that goes with them."""

from collections import Counter, defaultdict, deque
from collections.abc import Collection, Iterable
from dataclasses import replace
from datetime import datetime
from functools import cached_property
from itertools import groupby
from typing import TypeVar

from memstrata.core.context import Context
from memstrata.domain import portable
from memstrata.domain.audit import AuditEntry
from memstrata.domain.checkpoint import Checkpoint
from memstrata.domain.epoch import Epoch
from memstrata.domain.errors import UsageError
from memstrata.domain.matching import FORGOTTEN
from memstrata.domain.memory import Memory, digest
from memstrata.domain.portable import (
    ERASED_SUGGESTIONS,
    LOCAL_OPERATIONS,
    Dossier,
    KeyedProject,
    Part,
    StateValue,
)
from memstrata.domain.suggestion import Suggestion
from memstrata.store import aliases, notes_state
from memstrata.store.contents import Contents
from memstrata.transfer.merging import Merge
from memstrata.transfer.project_match import ProjectMatch

Owned = TypeVar("Owned", Memory, Suggestion, Checkpoint, Epoch)


class Restore:
    """One import of our export, inside the caller's write."""

    def __init__(
        self, ctx: Context, merge: Merge, exporter: str | None, projects: Collection[str]
    ) -> None:
        """What was the `exporter`'s becomes the caller's; with None, everyone keeps their own.

        `projects` are the ids of all that the other stack has.
        """
        self._ctx = ctx
        self._store = ctx.store
        self._contents = Contents(ctx.store)
        self._merge = merge
        self._counterparts = merge.counterparts
        self._exporter = exporter
        self.projects = ProjectMatch(ctx, projects)

    def run(self, parts: Iterable[Part]) -> None:
        for is_memory, group in groupby(parts, key=lambda part: isinstance(part, Dossier)):
            for part in group:
                self._take(part)
            if is_memory:
                self._merge.finish()

    def _take(self, part: Part) -> None:
        match part:
            case KeyedProject():
                self.projects.take(part)
            case Dossier():
                self._dossier(part)
            case Suggestion():
                self._suggestion(self._moved(part))
            case Checkpoint():
                self._checkpoint(self._moved(part))
            case StateValue():
                self._state_value(part)
            case AuditEntry():
                self._audit_entry(part._replace(owner=self._owner(part.owner)))

    def _owner(self, name: str) -> str:
        return self._ctx.owner if name == self._exporter else name

    def _moved(self, part: Owned) -> Owned:
        owner = self._owner(part.owner)
        project = part.project and self.projects.ours.get(part.project, part.project)
        if (owner, project) == (part.owner, part.project):
            return part
        return replace(part, owner=owner, project=project)

    def _dossier(self, dossier: Dossier) -> None:
        memory = dossier.memory
        if memory.state != "erased" and memory.project and memory.project not in self.projects.ours:
            raise UsageError(
                f"the memory {memory.id} is in project {memory.project}, which the file does not"
                " list; add the project, or set the memory's project to null"
            )
        revisions = tuple(map(self._moved, dossier.revisions))
        self._merge.take(dossier._replace(memory=self._moved(memory), revisions=revisions))

    def _suggestion(self, theirs: Suggestion) -> None:
        """A decision made on either side stands, and so does an erasure."""
        draft, relinked = theirs.draft, self._counterparts.relinked
        ours = self._contents.suggestion(theirs.id)
        erased = self._store.state.get(ERASED_SUGGESTIONS, theirs.id)
        if erased or (ours and ours.owner != theirs.owner):
            return
        if ours and not portable.decided_further(theirs, ours):
            return
        if self._erased_by(theirs.owner, theirs.memory_ids) or (
            ours is None and self._counterparts.is_relearned(draft, theirs.owner, theirs.project)
        ):
            self._store.suggestions.erase(theirs.id, theirs.owner, self._ctx.now())
            return
        target, written = (
            next(iter(relinked([memory_id])), None)
            for memory_id in (theirs.target_id, theirs.memory_id)
        )
        if target or theirs.target_id is None:
            draft = replace(draft, derived_from=relinked(draft.derived_from))
            self._store.suggestions.save(
                replace(theirs, draft=draft, target_id=target, memory_id=written)
            )

    def _erased_by(self, owner: str, ids: Iterable[str | None]) -> bool:
        found = self._store.memories.by_id(self._counterparts.relinked(ids)).values()
        return any(memory.state == "erased" and memory.owner == owner for memory in found)

    def _checkpoint(self, theirs: Checkpoint) -> None:
        if (theirs.owner, theirs.conversation) in self._merge.erased_conversations:
            theirs = theirs.cleared()
        ours = self._store.checkpoints.in_place_of(theirs)
        joined = portable.joined_checkpoint(ours, theirs) if ours else theirs
        if joined != ours:
            self._store.checkpoints.put(joined)

    def _state_value(self, theirs: StateValue) -> None:
        ours = self._contents.state_value(theirs.topic, theirs.name)
        if theirs.topic == ERASED_SUGGESTIONS:
            if ours is None:
                owner = self._owner(theirs.value["owner"])
                self._store.suggestions.erase(theirs.name, owner, theirs.updated_at)
            return
        if theirs.topic == "epochs":
            theirs = theirs._replace(value=self._moved(Epoch.from_dict(theirs.value)).to_dict())
            if twin := ours or self._epochs.get(_beginning(theirs)):
                self._join_epochs(twin, theirs)
                return
        else:
            held = notes_state.of_stored_notes(self._store.db.connection, theirs.value)
            theirs = theirs._replace(value=held)
        if theirs.value and (ours is None or theirs.updated_at > ours.updated_at):
            self._store.state.set(*theirs)

    def _join_epochs(self, ours: StateValue, theirs: StateValue) -> None:
        """Join two epochs alike on both machines. The later end is kept, to leave no gap."""
        kept = max(ours, theirs, key=self._epoch_rank)
        ends = (Epoch.from_dict(state.value).ended_at for state in (ours, theirs))
        epoch = replace(Epoch.from_dict(kept.value), ended_at=max(filter(None, ends)))
        kept = self._epochs[_beginning(kept)] = kept._replace(value=epoch.to_dict())
        self._store.state.delete(ours.topic, ours.name)
        self._store.state.set(*kept)

    def _epoch_rank(self, stored: StateValue) -> tuple[bool, bool, datetime, str]:
        """The user's summary comes before a model's, and either before none."""
        summary = self._store.memories.get(Epoch.from_dict(stored.value).summary_id or "")
        trusted = summary is not None and summary.trusted
        return trusted, summary is not None, stored.updated_at, stored.name

    def _audit_entry(self, entry: AuditEntry) -> None:
        if entry.operation.startswith(LOCAL_OPERATIONS):
            return
        if self._trail and self._trail[mark := self._mark(entry)]:
            self._trail[mark] -= 1
            if entry.reason and self._reasons[mark]:
                seq, reason = self._reasons[mark].popleft()
                if entry.reason == FORGOTTEN != reason:
                    self._store.audit.erase_reason(seq)
            return
        if entry.reason and self._erased_by(entry.owner, [entry.memory_id]):
            entry = entry._replace(details={**entry.details, "reason": FORGOTTEN})
        ours = self._counterparts.relinked([entry.memory_id])
        self._store.audit.add(entry._replace(memory_id=ours[0]) if ours else entry)

    def _mark(self, entry: AuditEntry) -> str:
        """What tells entries apart. A reason may be erased, and a memory may have several ids."""
        entry = entry._replace(
            memory_id=self._first_ids.get(entry.memory_id or "", entry.memory_id)
        )
        details = sorted(detail for detail in entry.details.items() if detail[0] != "reason")
        return digest(repr((*entry[:-1], details)))

    @cached_property
    def _epochs(self) -> dict[tuple[str, str | None, datetime], StateValue]:
        return {_beginning(state): state for state in self._contents.state(["epochs"])}

    @cached_property
    def _first_ids(self) -> dict[str, str]:
        return aliases.first_ids(self._store.db)

    @cached_property
    def _trail(self) -> Counter[str]:
        """The entries that this stack has, so that merging twice does not log twice."""
        entries = self._store.audit.each()
        return Counter(
            self._mark(entry)
            for entry in entries
            if not entry.operation.startswith(LOCAL_OPERATIONS)
        )

    @cached_property
    def _reasons(self) -> dict[str, deque[tuple[int, str | None]]]:
        """Where this stack's reasons are, and what they say."""
        found: dict[str, deque[tuple[int, str | None]]] = defaultdict(deque)
        for seq, entry in self._store.audit.with_reasons():
            found[self._mark(entry)].append((seq, entry.reason))
        return found


def _beginning(stored: StateValue) -> tuple[str, str | None, datetime]:
    """What an epoch is known by, since each machine closes it under an id of its own."""
    epoch = Epoch.from_dict(stored.value)
    return epoch.owner, epoch.project, epoch.started_at
