"""Bringing memories from another copy of a stack into this one, by id and version."""

from collections import defaultdict
from collections.abc import Container, Mapping, Sequence
from dataclasses import replace
from datetime import datetime

from memstrata.core import writing
from memstrata.core.chains import check_chains
from memstrata.core.context import Context
from memstrata.core.keeping import leaving_with
from memstrata.domain import portable, strength
from memstrata.domain.errors import UsageError
from memstrata.domain.memory import Memory
from memstrata.domain.portable import Dossier
from memstrata.domain.quoting import one_line
from memstrata.domain.view import Filter
from memstrata.records.erasure import erase_all
from memstrata.records.forgetting import only_faded
from memstrata.store.contents import Contents
from memstrata.store.database import batches
from memstrata.transfer.counterparts import Counterparts
from memstrata.transfer.import_report import Conflict, ImportReport, Item, Outcome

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
        ids: Container[str],
        *,
        is_ours: bool = True,
        all_owners: bool = False,
        heard: datetime | None = None,
    ) -> None:
        """`ids` are those in the file. Only a file that `is_ours` has strengths and versions."""
        self._ctx = ctx
        self._store = ctx.store
        self._contents = Contents(ctx.store)
        self._report = report
        self._answers = answers
        self._prefer = prefer
        self._is_ours = is_ours
        self._view = None if all_owners else ctx.view("everywhere")
        self._used = bool(ctx.store.memories.find(Filter(states=()), limit=1))
        self._met: set[str] = set()
        self._waiting: list[Dossier] = []
        self._doomed: dict[str, dict[str, Memory]] = defaultdict(dict)
        """For each owner, the file's marker for each of our memories that they erased."""
        self._linking: set[str] = set()
        """Our memories that took over links from the file."""
        self._archived_on_one_side: list[str] = []
        self.counterparts = Counterparts(ctx, ids, heard)
        self.erased_conversations: set[tuple[str, str | None]] = set()
        """With their owners: those of which the file holds a message that was erased here."""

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
        memories = self._store.memories
        for eraser, theirs in self._doomed.items():
            doomed = list(memories.by_id(theirs).values())
            for marker in erase_all(
                replace(self._ctx, owner=eraser), doomed, operation="import.erased"
            ):
                # Keep the time of the erasure, so that words said after it are still learned.
                if their := theirs.get(marker.id):
                    memories.update(marker, replace(marker, updated_at=their.updated_at))
        if self._doomed and not self._report.dry_run:
            self._ctx.notice("To remove erased text from the disk: memstrata memory purge")
        for waiting in self._waiting:
            self._place(waiting, last_try=True)
        for batch in batches(sorted(self._linking)):
            for memory in memories.by_id(batch).values():
                self._relink(memory)
        links = self._contents.links(self._linking)
        check_chains(links, memories.seqs(links))
        self._erase_learned({source for memory_id in self._linking for source in links[memory_id]})

    def _relink(self, memory: Memory) -> None:
        relinked = self.counterparts.relinked
        new = replace(memory, derived_from=relinked(memory.derived_from, memory.id))
        for later in relinked([memory.superseded_by]):
            new = replace(new, details={**memory.details, "superseded_by": later})
        if new != memory:
            self._store.memories.update(memory, new)
            self._store.memories.mark_processed(new.derived_from)

    def _erase_learned(self, sources: set[str]) -> None:
        """What was learned there from a message that was erased here holds that message's words."""
        for batch in batches(sorted(sources)):
            for source in self._store.memories.by_id(batch).values():
                if source.state == "erased" and (learned := leaving_with(self._ctx, [source])):
                    erase_all(
                        replace(self._ctx, owner=source.owner), learned, operation="import.erased"
                    )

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

    def _place(self, theirs: Dossier, *, last_try: bool) -> bool:
        """False if its key is taken: a later record of the file may still free it."""
        memory = theirs.memory
        known = self.counterparts.known(theirs) if self._used else []
        stored = next(iter(known), None)
        if self._view and not all(map(self._view.sees, known)):
            # One person's file neither changes nor shows what is private to another.
            self.counterparts.stand_ins[memory.id] = None
            self._count("declined")
        elif memory.state == "erased":
            self._erase(known or self.counterparts.twins_of_marker(theirs), theirs)
        elif (stored := stored or self.counterparts.marker(theirs)) and stored.state == "erased":
            self.counterparts.pair(stored, theirs, for_good=self._is_ours)
            if memory.kind == "raw" and memory.conversation:
                self.erased_conversations.add((memory.owner, memory.conversation))
            self._count("withheld")
        elif self._answers.get(memory.id, "") is None:
            self.counterparts.stand_ins[memory.id] = stored.id if stored else None
            self._count("declined")
        elif stored is None:
            return self._add(theirs, last_try)
        else:
            return self._update(stored, theirs, last_try)
        return True

    def _erase(self, known: list[Memory], theirs: Dossier) -> None:
        """An erasure wins over any change made here."""
        marker = theirs.memory
        unerased = [memory for memory in known if memory.state != "erased"]
        for memory in unerased:
            private = memory.project is None or memory.conversation is not None
            self._doomed[memory.owner if private else marker.owner][memory.id] = marker
            self._preview("erase", memory)
        if not known:
            self._note_links(self._store.memories.insert(marker))
            self._contents.add_steps(marker.id, theirs.steps)
            self._ctx.audit("import.added", marker.id, kind=marker.kind)
        ours = next(iter(known), marker)
        self.counterparts.pair(ours, theirs, for_good=True)
        self._store.markers.add(ours.id, theirs.fingerprints, theirs.origins)
        if unerased or not known:
            self.counterparts.new_markers.update(memory.id for memory in unerased or [marker])
        self._count("erased" if unerased or not known else "unchanged")

    def _add(self, theirs: Dossier, last_try: bool) -> bool:
        memory = theirs.memory
        holder = self._rival(memory)
        if self._used and (twin := self.counterparts.twin(theirs, holder)):
            if self._is_ours:
                return self._update(twin, theirs, last_try, is_twin=True)
            self.counterparts.pair(twin, theirs, for_good=False)
            self._count("unchanged")
            return True
        versions = [*theirs.versions]
        if holder:
            if not last_try:
                return False
            if (settled := self._settle_key(holder, memory)) is None:
                self.counterparts.stand_ins[memory.id] = None
                return True
            versions += settled
        *earlier, head = versions
        self._keep(earlier)
        self._contents.add_steps(head.id, theirs.steps)
        self._note_links(head)
        self.counterparts.pair(head, theirs, for_good=self._is_ours)
        self._done(self._store.memories.insert(head), "added", memory.id)
        return True

    def _update(
        self, stored: Memory, given: Dossier, last_try: bool, is_twin: bool = False
    ) -> bool:
        if given == Dossier(stored):
            self._count("unchanged")
            return True
        ours, theirs = next(self._contents.dossiers_of([stored])), given.under(stored.id)
        versions = self._next_versions(ours, theirs, is_twin)
        holder = self._rival(versions[-1]) if versions else None
        if holder and not last_try:
            return False
        self.counterparts.pair(stored, given, for_good=self._is_ours)
        if versions is None:
            self._conflict(Conflict("revision", stored, theirs.memory))
            return True
        if holder:
            if (settled := self._settle_key(holder, versions[-1])) is None:
                return True
            versions += settled
        *earlier, head = [stored, *versions]
        # Each machine numbers the messages of a conversation for itself.
        head = replace(head, position=stored.position) if versions else head
        if self._is_ours:
            head = portable.with_use_of(portable.with_use_of(head, stored), theirs.memory)
        self._note_states(stored, theirs.memory)
        self._keep(earlier)
        if head != stored:
            self._store.memories.update(stored, head)
            self._note_links(head)
        self._contents.add_steps(head.id, theirs.steps)
        if head.version != stored.version and not (is_twin and portable.agree(head, stored)):
            self._done(replace(head, id_length=stored.id_length), "updated", given.memory.id)
        else:
            self._count("unchanged")
        return True

    def _next_versions(self, ours: Dossier, theirs: Dossier, is_twin: bool) -> list[Memory] | None:
        """The versions that follow ours, or None if there is a conflict."""
        relation = portable.relation(ours, theirs)
        if relation != "diverged":
            return (portable.continuation if relation == "ahead" else portable.filled_in)(
                ours, theirs
            )
        side, now = self._prefer, self._ctx.now()
        if is_twin and (leading := portable.leading_twin(ours.memory, theirs.memory)):
            side, now = leading, ours.memory.updated_at
        elif portable.agree(ours.memory, theirs.memory):
            # Both machines made the same change. Either will pick the same version.
            later = theirs.memory.version > ours.memory.version
            return (portable.continuation if later else portable.filled_in)(ours, theirs)
        if side == "ours":
            return portable.overruling(ours, theirs, now)
        return portable.continuation(ours, theirs) if side else None

    def _note_links(self, memory: Memory) -> None:
        if memory.derived_from or memory.superseded_by:
            self._linking.add(memory.id)

    def _note_states(self, ours: Memory, theirs: Memory) -> None:
        if {ours.state, theirs.state} == {"active", "archived"}:
            self._archived_on_one_side.append(ours.id)

    def _keep(self, versions: Sequence[Memory]) -> None:
        for version in versions:
            self._store.revisions.keep(version)

    def _rival(self, memory: Memory) -> Memory | None:
        """Another memory that holds the key which this one needs."""
        key = memory.key if memory.state == "active" else None
        holder = writing.key_holder(self._ctx, memory.project, key, memory.owner)
        return holder if holder and holder.id != memory.id else None

    def _settle_key(self, holder: Memory, memory: Memory) -> list[Memory] | None:
        """The next versions of `memory`, once one of the two is archived; None if neither is.

        The winner gets a new version too. Two machines that chose differently then meet in a
        conflict, and do not each archive the other's choice.
        """
        if not self._used:
            raise UsageError(
                f"{holder.id} and {memory.id} are both active with the key"
                f" {one_line(memory.key or '')!r}; archive one of them"
            )
        if self._prefer is None:
            self._conflict(Conflict("key", holder, memory))
            return None
        if self._prefer == "ours":
            writing.revise(self._ctx, holder, "import.kept")
            return [portable.restated(memory, "archived", self._ctx.now())]
        writing.revise(self._ctx, holder, "memory.archived", state="archived")
        return [portable.restated(memory, "active", self._ctx.now())]

    def _conflict(self, conflict: Conflict) -> None:
        cause, ours, theirs = conflict
        self._ctx.audit("import.conflict", ours.id, kind=ours.kind, cause=cause)
        self._report.conflicts.append(
            Conflict(cause, *map(self._ctx.with_strength, (ours, theirs)))
        )

    def _done(self, memory: Memory, outcome: Outcome, their_id: str) -> None:
        self._ctx.audit(f"import.{outcome}", memory.id, kind=memory.kind, revision=memory.revision)
        if text := self._answers.get(their_id):
            memory = writing.change(self._ctx, memory, "memory.revised", content=text).memory
        self._count(outcome)
        self._preview(memory.kind, memory)

    def _preview(self, label: str, memory: Memory) -> None:
        if self._report.dry_run:
            self._report.items.append(Item(label, one_line(memory.text)))

    def _count(self, outcome: Outcome) -> None:
        self._report.outcomes[outcome] += 1
