"""A merge that settles its own conflicts, and leaves the side that lost in the inbox."""

from collections.abc import Container
from dataclasses import replace
from datetime import datetime

from memstrata.core.context import Context
from memstrata.domain import portable
from memstrata.domain.memory import Memory, digest
from memstrata.domain.portable import ERASED_SUGGESTIONS, Dossier
from memstrata.domain.snapshot import dump_draft, load_draft
from memstrata.domain.suggestion import CONFLICT, Suggestion
from memstrata.transfer.import_report import Conflict, ImportReport
from memstrata.transfer.merging import Merge
from memstrata.transfer.sync import reconciling


class UnattendedMerge(Merge):
    def __init__(
        self, ctx: Context, report: ImportReport, ids: Container[str], heard: datetime | None
    ) -> None:
        super().__init__(ctx, report, {}, None, ids, heard=heard)
        self._lost: dict[str, tuple[str, Memory]] = {}
        """By its version, each side that lost, after the id of the memory that stands."""

    def finish(self) -> None:
        super().finish()
        for winner_id, lost in self._lost.values():
            found = self._store.memories.by_id([winner_id, lost.id])
            if all(memory.state != "erased" for memory in found.values()):
                self._ask(found[winner_id], lost)

    def _next_versions(self, ours: Dossier, theirs: Dossier, is_twin: bool) -> list[Memory] | None:
        if portable.relation(ours, theirs) != "diverged":
            return super()._next_versions(ours, theirs, is_twin)
        versions, lost = reconciling.settle(ours, theirs)
        if lost:
            self._lost[lost.version] = ours.memory.id, lost
        return versions

    def _settle_key(self, holder: Memory, memory: Memory) -> list[Memory]:
        holds = reconciling.keeps_key(holder, memory)
        winner, lost = (holder, memory) if holds else (memory, holder)
        if lost.text != winner.text:
            self._lost[lost.version] = winner.id, lost
        if holds:
            return [reconciling.yielded(memory)]
        self._store.revisions.keep(holder)
        self._store.memories.update(holder, reconciling.yielded(holder))
        return []

    def _ask(self, winner: Memory, lost: Memory) -> None:
        """Under an id that is the same on every machine, so that one answer serves them all."""
        ctx, name = self._ctx, digest(f"{lost.version} {lost.updated_at.isoformat()}")
        if self._contents.suggestion(name) or self._store.state.get(ERASED_SUGGESTIONS, name):
            return
        words = {part: getattr(lost, part) for part in ("content", "kind", "details", "author")}
        is_other = lost.id != winner.id
        # Citing the other memory lets the erasure of that one reach this copy of its text.
        sources = (*winner.derived_from, lost.id) if is_other else winner.derived_from
        draft = replace(load_draft(dump_draft(winner)), derived_from=sources, **words)
        what = "gave one key to two memories" if is_other else "changed this in different ways"
        self._store.suggestions.save(
            Suggestion(
                id=name,
                action="archive" if lost.state == "archived" else "edit",
                draft=draft,
                project=winner.project,
                owner=ctx.owner,
                proposer=CONFLICT,
                created_at=ctx.now(),
                target_id=winner.id,
                reason=f"Conflict: two machines {what}. Accept to take this side.",
            )
        )
        ctx.audit("import.conflict", winner.id, kind=winner.kind, suggestion_id=name)
        self._report.conflicts.append(Conflict("key" if is_other else "revision", winner, lost))
