"""Which memory here is one of another machine's, though the two gave it different ids."""

from collections.abc import Container, Iterable
from dataclasses import replace

from memstrata.core import writing
from memstrata.core.context import Context
from memstrata.domain import markers
from memstrata.domain.kinds import KINDS
from memstrata.domain.learning import consolidated
from memstrata.domain.memory import Draft, Memory, digest
from memstrata.domain.moving.portable import Dossier
from memstrata.domain.view import Filter, View
from memstrata.store import aliases


class Counterparts:
    """For one merge, inside its write."""

    def __init__(self, ctx: Context, in_file: Container[str]) -> None:
        """`in_file` are the file's ids: what it holds as two memories is never taken for one."""
        self._ctx = ctx
        self._store = ctx.store
        self._in_file = in_file
        self._any_marked = ctx.store.markers.exist()
        self._paired: set[str] = set()
        self.stand_ins: dict[str, str | None] = dict(aliases.all_of(ctx.store.db))
        """Our id for one of theirs, or None where their memory was left out."""
        self.new_markers: set[str] = set()
        """The file's own markers do not count against it: what it kept, it meant to keep."""

    def known(self, theirs: Dossier) -> list[Memory]:
        """Our memories that go by one of its ids, the closest match first."""
        ids = self.relinked([theirs.memory.id, *theirs.aliases])
        found = self._store.memories.by_id(ids)
        return [found[one] for one in ids if one in found]

    def pair(self, ours: Memory, theirs: Dossier, *, for_good: bool) -> None:
        """Note that the two are one memory."""
        self._paired.add(ours.id)
        if theirs.memory.id != ours.id:
            self.stand_ins[theirs.memory.id] = ours.id
        if for_good and (theirs.aliases or theirs.memory.id != ours.id):
            aliases.add(self._store.db, ours.id, [theirs.memory.id, *theirs.aliases])

    def relinked(self, ids: Iterable[str | None], own: str | None = None) -> tuple[str, ...]:
        """`ids` from the file as ids here, without those of memories that were left out."""
        here = (self.stand_ins.get(one, one) for one in ids if one)
        return tuple(dict.fromkeys(one for one in here if one and one != own))

    def twin(self, theirs: Dossier, key_holder: Memory | None) -> Memory | None:
        """The same message, note, keyed statement or learned memory, even if it was edited."""
        memory = theirs.memory
        held = self._held(memory)
        candidates = [key_holder] if key_holder and key_holder.text == memory.text else []
        if origins := tuple({one.origin for one in theirs.versions if one.origin}):
            candidates += self._store.memories.find(replace(held, origins=origins))
        if _is_consolidated(memory):
            same = self._store.memories.find(replace(held, digest=digest(memory.content)))
            candidates += [
                one for one in same if _is_consolidated(one) and one.owner == memory.owner
            ]
        texts = {one.text for one in theirs.versions}
        for ours in filter(self._is_free, candidates):
            if any(one.text in texts for one in (ours, *self._store.revisions.of(ours.id))):
                return ours
        return None

    def twins_of_marker(self, theirs: Dossier) -> list[Memory]:
        """The message that the other machine erased, as this one captured it."""
        if not theirs.origins:
            return []
        found = self._store.memories.find(
            replace(self._held(theirs.memory), origins=theirs.origins)
        )
        said = theirs.memory.occurred_at
        return [one for one in found if one.occurred_at == said and self._is_free(one)]

    def marker(self, theirs: Dossier) -> Memory | None:
        """The marker of this memory, if it was erased here under another id."""
        if not self._any_marked:
            return None
        memory = theirs.memory
        view = writing.scope_view(memory.owner, memory.project)
        found = self._store.markers.matching(markers.fingerprints(theirs.versions), view)
        same_text = {one.id for old in theirs.versions for one in found[digest(old.content)]}
        matches = [
            marker
            for version in theirs.versions
            for marker in found[version.origin]
            if marker.id in same_text or marker.occurred_at == version.occurred_at
        ]
        if memory.origin is None:
            matches += [one for one in found[digest(memory.content)] if self._folds(memory, one)]
        return next((one for one in matches if one.id not in self.new_markers), None)

    def is_relearned(self, draft: Draft, owner: str, project: str | None) -> bool:
        """Whether the other machine drew from the same sources what was erased here."""
        if not (self._any_marked and draft.derived_from):
            return False
        said = digest(draft.content)
        found = self._store.markers.matching([said], View(owner, project))[said]
        return any(self._has_old_sources(draft, owner, one) for one in found)

    def _folds(self, memory: Memory, marker: Memory) -> bool:
        """Whether on one machine the two would have been one memory, before it was erased."""
        if memory.kind != marker.kind:
            return False
        if memory.derived_from and memory.source != "manual":
            shared = not set(self.relinked(memory.derived_from)).isdisjoint(marker.derived_from)
            alike = shared or KINDS[memory.kind].folds
            return alike and self._has_old_sources(memory, memory.owner, marker)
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


def _is_consolidated(memory: Memory) -> bool:
    return (memory.kind, memory.source) == ("long_term", consolidated.SOURCE)
