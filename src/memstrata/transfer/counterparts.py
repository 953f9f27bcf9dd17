"""Matching another machine's memories with ours, where the two gave them different ids."""

from collections.abc import Container, Iterable
from dataclasses import replace
from datetime import datetime

from memstrata.core import writing
from memstrata.core.context import Context
from memstrata.domain import markers
from memstrata.domain.kinds import KINDS
from memstrata.domain.memory import LEARNED, Draft, Memory, digest
from memstrata.domain.portable import Dossier
from memstrata.domain.view import Filter, View
from memstrata.learning import consolidation_report
from memstrata.store import aliases


class Counterparts:
    """For one merge, inside its write."""

    def __init__(
        self, ctx: Context, in_file: Container[str], heard: datetime | None = None
    ) -> None:
        """`in_file` are the file's ids: what it holds as two memories is never taken for one.

        Its writer had `heard` of the erasures up to that time, and kept the file's words knowingly.
        """
        self._ctx = ctx
        self._store = ctx.store
        self._in_file = in_file
        self._heard = heard
        self._any_aliased = aliases.exist(ctx.store.db)
        self._any_marked = ctx.store.markers.exist()
        self._paired: set[str] = set()
        self.stand_ins: dict[str, str | None] = {}
        """Our id for one of theirs, or None where their memory was left out."""
        self.new_markers: set[str] = set()
        """The file's own markers never keep out a memory that the same file holds."""

    def known(self, theirs: Dossier) -> list[Memory]:
        """Our memories that go by one of its ids, the closest match first."""
        ids = self.relinked([theirs.memory.id, *theirs.aliases])
        found = self._store.memories.by_id(ids)
        return [found[memory_id] for memory_id in ids if memory_id in found]

    def pair(self, ours: Memory, theirs: Dossier, *, for_good: bool) -> None:
        """Note that the two are one memory."""
        self._paired.add(ours.id)
        if theirs.memory.id != ours.id:
            self.stand_ins[theirs.memory.id] = ours.id
        if for_good and (theirs.aliases or theirs.memory.id != ours.id):
            aliases.add(self._store.db, ours.id, [theirs.memory.id, *theirs.aliases])

    def relinked(self, ids: Iterable[str | None], own: str | None = None) -> tuple[str, ...]:
        """`ids` from the file as ids here, without those of memories that were left out."""
        here = (self._our_id(memory_id) for memory_id in ids if memory_id)
        return tuple(
            dict.fromkeys(memory_id for memory_id in here if memory_id and memory_id != own)
        )

    def _our_id(self, theirs: str) -> str | None:
        if theirs in self.stand_ins or not self._any_aliased:
            return self.stand_ins.get(theirs, theirs)
        return aliases.our_id(self._store.db, theirs)

    def twin(self, theirs: Dossier, key_holder: Memory | None) -> Memory | None:
        """The same message, note, keyed statement or learned memory, even if it was edited."""
        memory = theirs.memory
        held = self._held(memory)
        candidates = [key_holder] if key_holder and key_holder.text == memory.text else []
        if origins := tuple({version.origin for version in theirs.versions if version.origin}):
            candidates += self._store.memories.find(replace(held, origins=origins))
        if memory.kind != "raw":
            same = self._store.memories.find(replace(held, digest=digest(memory.content)))
            candidates += [other for other in same if _is_repeat(other, memory)]
        learned = self._learned_like(memory, held)
        if memory.kind == "episode" and learned:
            # Each machine may have closed the thread at another turn.
            return learned[0]
        texts = {version.text for version in theirs.versions}
        for ours in filter(self._is_free, candidates + learned):
            if any(memory.text in texts for memory in (ours, *self._store.revisions.of(ours.id))):
                return ours
        return None

    def _learned_like(self, memory: Memory, held: Filter) -> list[Memory]:
        """What was learned here, of its kind, from its messages. An episode goes by its first."""
        if memory.source != LEARNED:
            return []
        sources = self.relinked(memory.derived_from)[: 1 if memory.kind == "episode" else None]
        return [
            other
            for source in sources
            for other in self._store.memories.derived_from(source)
            if (other.source, other.kind, other.project) == (LEARNED, memory.kind, memory.project)
            and (
                other.owner == memory.owner and other.state in held.states and self._is_free(other)
            )
            and (other.kind != "episode" or other.derived_from[0] == source)
        ]

    def twins_of_marker(self, theirs: Dossier) -> list[Memory]:
        """The message that the other machine erased, as this one captured it."""
        if not theirs.origins:
            return []
        found = self._store.memories.find(
            replace(self._held(theirs.memory), origins=theirs.origins)
        )
        said = theirs.memory.occurred_at
        return [memory for memory in found if memory.occurred_at == said and self._is_free(memory)]

    def marker(self, theirs: Dossier) -> Memory | None:
        """The marker of this memory, if it was erased here under another id."""
        if not self._any_marked:
            return None
        memory = theirs.memory
        view = writing.scope_view(memory.owner, memory.project)
        found = self._store.markers.matching(markers.fingerprints(theirs.versions), view)
        same_text = {memory.id for old in theirs.versions for memory in found[digest(old.content)]}
        matches = [
            marker
            for version in theirs.versions
            for marker in found[version.origin]
            if marker.id in same_text or marker.occurred_at == version.occurred_at
        ]
        if memory.origin is None:
            matches += [
                other for other in found[digest(memory.content)] if self._folds(memory, other)
            ]
        return next((match for match in matches if match.id not in self.new_markers), None)

    def is_relearned(self, draft: Draft, owner: str, project: str | None) -> bool:
        """Whether the other machine drew from the same sources what was erased here."""
        if not (self._any_marked and draft.derived_from):
            return False
        said = digest(draft.content)
        found = self._store.markers.matching([said], View(owner, project))[said]
        return any(self._has_old_sources(draft, owner, memory) for memory in found)

    def _folds(self, memory: Memory, marker: Memory) -> bool:
        """Whether the two would have been one memory on one machine, before the erasure."""
        if memory.kind != marker.kind:
            return False
        if memory.derived_from and memory.source != "manual":
            shared = not set(self.relinked(memory.derived_from)).isdisjoint(marker.derived_from)
            alike = shared or KINDS[memory.kind].folds
            return alike and self._has_old_sources(memory, memory.owner, marker)
        if self._heard and marker.updated_at <= self._heard:
            return False
        earlier = memory.updated_at < marker.updated_at
        return KINDS[memory.kind].folds and memory.owner == marker.owner and earlier

    def _has_old_sources(self, draft: Draft, owner: str, marker: Memory) -> bool:
        sources = list(self._store.memories.by_id(self.relinked(draft.derived_from)).values())
        complete = len(sources) == len(draft.derived_from) and marker.id not in self.new_markers
        return complete and markers.is_relearned(marker, owner, sources)

    def _held(self, memory: Memory) -> Filter:
        view = writing.scope_view(memory.owner, memory.project)
        return Filter(view=view, states=("active", "archived"))

    def _is_free(self, ours: Memory) -> bool:
        return ours.id not in self._in_file and ours.id not in self._paired


def _is_repeat(ours: Memory, theirs: Memory) -> bool:
    """Whether on one machine the later of the two would only have reinforced the earlier."""
    if _is_consolidated(ours) and _is_consolidated(theirs):
        return ours.owner == theirs.owner
    names = ("kind", "key", "state", "owner", "conversation", "ref")
    alike = all(getattr(ours, name) == getattr(theirs, name) for name in names)
    return alike and ours.state == "active" and KINDS[ours.kind].folds


def _is_consolidated(memory: Memory) -> bool:
    return (memory.kind, memory.source) == ("long_term", consolidation_report.SOURCE)
