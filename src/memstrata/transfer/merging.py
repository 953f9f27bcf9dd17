"""Bringing memories from another copy of a stack into this one, by id and version."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from memstrata.core import writing
from memstrata.core.context import Context
from memstrata.domain import matching, strength
from memstrata.domain.errors import UsageError
from memstrata.domain.learning import consolidated
from memstrata.domain.memory import Draft, Memory, digest
from memstrata.domain.moving import portable
from memstrata.domain.moving.chains import check_chains
from memstrata.domain.moving.import_report import Conflict, ImportReport, Item, Outcome
from memstrata.domain.moving.portable import Dossier
from memstrata.domain.quoting import one_line
from memstrata.domain.view import Filter, View
from memstrata.records.erasure import erase_all
from memstrata.records.forgetting import only_faded
from memstrata.store.contents import Contents

Answers = Mapping[str, str | None]
"""By id, the user's text for a memory, or None where they declined it."""


class Merge:
    """One import of memories that have ids, inside the caller's write. The stack may be empty."""

    def __init__(
        self,
        ctx: Context,
        report: ImportReport,
        answers: Answers,
        prefer: str | None,
        *,
        carries_use: bool = True,
    ) -> None:
        """`carries_use` is whether the file's strengths are worth taking over ours."""
        self._ctx = ctx
        self._store = ctx.store
        self._contents = Contents(ctx.store)
        self._report = report
        self._answers = answers
        self._prefer = prefer
        self._carries_use = carries_use
        self._used = bool(ctx.store.memories.count(Filter(states=())))
        # The file's own markers do not count against it: what was erased may be said again.
        self._marked = {one for some in ctx.store.markers.by_memory().values() for one in some}
        self._met: set[str] = set()
        self._stand_ins: dict[str, str | None] = {}
        self._waiting: list[Dossier] = []
        self._doomed: list[Memory] = []
        self._archived_on_one_side: list[str] = []
        self._erased_phrases: set[str] = set()
        self._erased_ids: set[str] = set()

    def take(self, theirs: Dossier) -> None:
        memory = theirs.memory
        if memory.id in self._met:
            raise UsageError(f"the memory {memory.id} is in the file twice; take one out")
        self._met.add(memory.id)
        self._report.counts["erased" if memory.state == "erased" else memory.kind] += 1
        if not self._place(theirs, last_try=False):
            self._waiting.append(theirs)

    def finish(self) -> None:
        """Erase, settle the memories that waited for a key, and check every chain of provenance."""
        if self._doomed:
            erase_all(self._ctx, self._doomed)
            if not self._report.dry_run:
                self._ctx.notice("To remove erased text from the disk: memstrata memory purge")
        for theirs in self._waiting:
            self._place(theirs, last_try=True)
        for absent in self._stand_ins:
            for memory in self._store.memories.derived_from(absent):
                sources = self.relinked(memory.derived_from, memory.id)
                self._store.memories.update(memory, replace(memory, derived_from=sources))
                self._store.memories.mark_processed(sources)
        links = self._contents.links()
        cited = {source for sources in links.values() for source in sources}
        check_chains(links, self._store.memories.seqs(cited))

    def revive_used(self) -> None:
        """Bring back what faded on one machine while it was in use on the other.

        Only the audit trail tells fading from retirement, so the file's must be in by now.
        """
        ctx, memories = self._ctx, self._store.memories
        for memory in only_faded(ctx, memories.by_id(self._archived_on_one_side).values()):
            back, decay = portable.revived(memory, ctx.now()), ctx.decay(memory.project)
            least = strength.forgetting_threshold(memory.kind, decay)
            if strength.strength_of(back, ctx.now(), decay) >= least and not self._rival(back):
                self._store.revisions.keep(memory)
                memories.update(memory, back)
                ctx.audit("memory.recovered", back.id, kind=back.kind, revision=back.revision)

    def relinked(self, ids: Iterable[str], own: str | None = None) -> tuple[str, ...]:
        """`ids` from the file as ids here, without those of memories that were left out."""
        here = (self._stand_ins.get(one, one) for one in ids)
        return tuple(dict.fromkeys(one for one in here if one and one != own))

    def recalls_erased(self, text: str, ids: Iterable[str | None] = ()) -> bool:
        """Whether `text` quotes what was erased here, or `ids` name it or its conversation."""
        quotes = bool(self._erased_phrases) and matching.repeats(text, self._erased_phrases)
        return quotes or not self._erased_ids.isdisjoint(ids)

    def is_marked(self, draft: Draft, owner: str, project: str | None) -> bool:
        """Whether this stack had erased the same text or message, under whatever id."""
        prints = self._marked and self._marked & {digest(draft.content), draft.origin}
        return bool(prints and self._store.markers.among(prints, View(owner, project)))

    def _place(self, theirs: Dossier, *, last_try: bool) -> bool:
        """False if its key is taken: a later record of the file may still free it."""
        memory = theirs.memory
        stored = self._store.memories.get(memory.id) if self._used else None
        if memory.state == "erased":
            self._erase(stored, theirs)
        elif (stored and stored.state == "erased") or (
            (stored is None or stored.content != memory.content)
            and self.is_marked(memory, memory.owner, memory.project)
        ):
            self._erased_ids.update(filter(None, (memory.id, memory.conversation)))
            self._erased_phrases |= matching.phrases(theirs.versions)
            self._leave_out(memory, stored, "withheld")
        elif self._answers.get(memory.id, "") is None:
            self._leave_out(memory, stored, "declined")
        elif stored is None:
            return self._add(theirs, last_try)
        else:
            return self._update(next(self._contents.dossiers_of([stored])), theirs, last_try)
        return True

    def _erase(self, stored: Memory | None, theirs: Dossier) -> None:
        """An erasure wins over any change made here."""
        memory = theirs.memory
        if stored is None:
            self._store.memories.insert(memory)
            self._contents.add_steps(memory.id, theirs.steps)
            self._ctx.audit("import.added", memory.id, kind=memory.kind)
        elif stored.state != "erased":
            self._doomed.append(stored)
            self._preview("erase", stored)
        self._store.markers.add(memory.id, theirs.fingerprints)
        self._count("unchanged" if stored and stored.state == "erased" else "erased")

    def _leave_out(self, memory: Memory, stored: Memory | None, outcome: Outcome) -> None:
        if stored is None:
            self._stand_ins[memory.id] = None
        self._count(outcome)

    def _add(self, theirs: Dossier, last_try: bool) -> bool:
        memory = theirs.memory
        holder = self._rival(memory)
        if twin := self._twin(memory, holder):
            self._stand_ins[memory.id] = twin.id
            if self._carries_use and _is_consolidated(twin):
                self._store.memories.update(twin, portable.with_use_of(twin, memory))
                self._note_states(twin, memory)
            self._count("unchanged")
        elif holder and not last_try:
            return False
        elif holder and not self._frees_key(holder, memory):
            self._stand_ins[memory.id] = None
        else:
            self._keep(theirs.revisions)
            self._contents.add_steps(memory.id, theirs.steps)
            self._done(self._store.memories.insert(memory), "added")
        return True

    def _update(self, ours: Dossier, theirs: Dossier, last_try: bool) -> bool:
        relation = portable.relation(ours, theirs)
        if relation == "diverged" and self._prefer is None:
            self._conflict(Conflict("revision", ours.memory, theirs.memory))
            return True
        versions: list[Memory] = []
        if relation == "diverged" and self._prefer == "ours":
            versions = portable.overruling(ours, theirs, self._ctx.now())
        elif relation in ("ahead", "diverged"):
            versions = portable.continuation(ours, theirs)
        *earlier, head = [ours.memory, *versions]
        if versions and (holder := self._rival(head)):
            if not last_try:
                return False
            if not self._frees_key(holder, head):
                return True
        if self._carries_use:
            head = portable.with_use_of(portable.with_use_of(head, ours.memory), theirs.memory)
        self._note_states(ours.memory, theirs.memory)
        if earlier:
            self._store.revisions.keep(ours.memory)
        self._keep(earlier[1:])
        if head != ours.memory:
            self._store.memories.update(ours.memory, head)
        self._contents.add_steps(head.id, theirs.steps)
        if versions:
            self._done(replace(head, id_length=ours.memory.id_length), "updated")
        else:
            self._count("unchanged")
        return True

    def _note_states(self, ours: Memory, theirs: Memory) -> None:
        if {ours.state, theirs.state} == {"active", "archived"}:
            self._archived_on_one_side.append(ours.id)

    def _keep(self, versions: Iterable[Memory]) -> None:
        for version in versions:
            if not self.is_marked(version, version.owner, version.project):
                self._store.revisions.keep(version)

    def _rival(self, memory: Memory) -> Memory | None:
        """Another memory that holds the key which this one needs."""
        key = memory.key if memory.state == "active" else None
        holder = writing.key_holder(self._ctx, memory.project, key, memory.owner)
        return holder if holder and holder.id != memory.id else None

    def _twin(self, memory: Memory, holder: Memory | None) -> Memory | None:
        """The same message, keyed statement or consolidated memory under this machine's own id."""
        candidates = [holder] if holder else []
        view = writing.scope_view(memory.owner, memory.project)
        held = Filter(view=view, states=("active", "archived"))
        if self._used and memory.origin:
            candidates += self._store.memories.find(replace(held, origins=(memory.origin,)))
        if self._used and _is_consolidated(memory):
            same = self._store.memories.find(replace(held, digest=digest(memory.content)))
            candidates += [one for one in same if _is_consolidated(one) and one.owner == view.owner]
        ours = (one for one in candidates if one.id not in self._met)
        return next((one for one in ours if one.text == memory.text), None)

    def _frees_key(self, holder: Memory, memory: Memory) -> bool:
        if not self._used:
            raise UsageError(
                f"{holder.id} and {memory.id} are both active with the key"
                f" {one_line(memory.key or '')!r}; archive one of them"
            )
        if self._prefer == "theirs":
            writing.revise(self._ctx, holder, "memory.archived", state="archived")
        elif self._prefer == "ours":
            self._count("declined")
        else:
            self._conflict(Conflict("key", holder, memory))
        return self._prefer == "theirs"

    def _conflict(self, conflict: Conflict) -> None:
        cause, ours, theirs = conflict
        self._ctx.audit("import.conflict", ours.id, kind=ours.kind, cause=cause)
        self._report.conflicts.append(
            Conflict(cause, *map(self._ctx.with_strength, (ours, theirs)))
        )

    def _done(self, memory: Memory, outcome: Outcome) -> None:
        self._ctx.audit(f"import.{outcome}", memory.id, kind=memory.kind, revision=memory.revision)
        if text := self._answers.get(memory.id):
            memory = writing.change(self._ctx, memory, "memory.revised", content=text).memory
        self._count(outcome)
        self._preview(memory.kind, memory)

    def _preview(self, label: str, memory: Memory) -> None:
        if self._report.dry_run:
            self._report.items.append(Item(label, one_line(memory.text)))

    def _count(self, outcome: Outcome) -> None:
        self._report.outcomes[outcome] += 1


def _is_consolidated(memory: Memory) -> bool:
    return (memory.kind, memory.source) == ("long_term", consolidated.SOURCE)
