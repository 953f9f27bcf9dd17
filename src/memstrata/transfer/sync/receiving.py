"""Merging the folder's files that this stack has not read, in whatever order they have come."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from memstrata.core.context import Context
from memstrata.domain.audit import AuditEntry
from memstrata.domain.errors import ConflictError, UsageError
from memstrata.domain.portable import Dossier, KeyedProject, Part
from memstrata.domain.suggestion import Suggestion
from memstrata.records.forgetting import only_faded
from memstrata.store.sync_ledger import Item, KnownFile, Ledger
from memstrata.transfer.import_report import ImportReport, Outcome
from memstrata.transfer.restoring import Restore
from memstrata.transfer.sync import items, sync_folder
from memstrata.transfer.sync.conflicts import UnattendedMerge
from memstrata.transfer.sync.link import Link
from memstrata.transfer.sync.sync_folder import Header

_MANY_FILES = 100
_ORDER = list(items.SECTIONS)


class Receiver:
    def __init__(self, ctx: Context, link: Link, copies: dict[str, list[str]]) -> None:
        self._ctx = ctx
        self._link = link
        self._copies = copies
        self._ledger = Ledger(ctx.store.db)
        self._merged: dict[str, set[Item]] = defaultdict(set)
        """By file, what has been merged of it."""
        self._replaced: set[str] = set()
        self.outcomes: Counter[Outcome] = Counter()
        self.conflicts = self.messages = 0
        self.problems: dict[str, str] = {}
        """By the id of the file."""

    def run(self) -> None:
        known, unread = self._ledger.files(), []
        for file_id, paths in list(self._copies.items()):
            if file_id in known:
                unread += [file_id] if known[file_id].state == "waiting" else []
            elif self._ledger.was_deleted(file_id) or self._is_left_over(file_id, paths):
                sync_folder.delete(self._copies.pop(file_id))
            else:
                unread.append(file_id)
        if len(unread) > _MANY_FILES:
            self._ctx.notice(f"Reading {len(unread)} files, which may take some minutes.")
        # An old version goes last, or it would raise a conflict that was over long ago.
        for file_id in unread if len(unread) > 1 else ():
            data = sync_folder.whole_copy(file_id, self._copies[file_id])
            self._replaced |= sync_folder.replaced_in(data or b"")
        unread = self._read_all(unread)
        if self._replaced:
            self._replaced.clear()
            self._read_all(unread)

    def _read_all(self, unread: list[str]) -> list[str]:
        """Over and over, since one file may cite what a later one brings. Returns those left."""
        before = None
        while unread and before != (merged := sum(map(len, self._merged.values()))):
            before, unread = merged, [file_id for file_id in unread if not self._read(file_id)]
        return unread

    def _is_due(self, part: Part) -> bool:
        if not isinstance(part, Dossier) or part.memory.state == "erased":
            return True
        return self._replaced.isdisjoint((part.memory.id, part.memory.version))

    def _is_left_over(self, file_id: str, paths: list[str]) -> bool:
        """Whether it is our own scratch file, from a sync that was cut short."""
        is_ours = sync_folder.writer_of(file_id) == self._link.writer
        return is_ours and all(Path(path).name.startswith(f".{file_id}") for path in paths)

    def _read(self, file_id: str) -> bool:
        """False if some of it has to wait. A file of our own may be news after a restore."""
        paths = self._copies[file_id]
        self.problems.pop(file_id, None)
        try:
            if (data := sync_folder.whole_copy(file_id, paths)) is None:
                raise UsageError("it has not arrived whole")
            header, parts, faults = sync_folder.read(data)
        except UsageError as error:
            self.problems[file_id] = f"{paths[0]} waits: {error}"
            return True
        parts = sorted(
            (part for part in parts if type(part) in _ORDER),
            key=lambda part: _ORDER.index(type(part)),
        )
        ids = {*header.apart, *(part.memory.id for part in parts if isinstance(part, Dossier))}
        merged, projects = self._merged[file_id], [p for p in parts if isinstance(p, KeyedProject)]
        left = [part for part in parts[len(projects) :] if items.item_of(part) not in merged]
        with self._ctx.store.write(turn="stack"):
            merge = partial(self._merge, file_id, header, ids, projects)
            faults += _merge_each(merge, list(filter(self._is_due, left)))
            if not faults and not merged.issuperset(map(items.item_of, left)):
                faults.append("it cites memories that have not arrived")
            writer, seen_as = sync_folder.writer_of(file_id), sync_folder.seen_as(paths)
            self._ledger.save_file(
                KnownFile(file_id, writer, "waiting" if faults else "whole", len(parts), seen_as)
            )
        if faults:
            self.problems[file_id] = f"Part of {paths[0]} waits: {faults[0]}"
        return not faults

    def _merge(
        self,
        file_id: str,
        header: Header,
        ids: set[str],
        projects: Sequence[Part],
        parts: list[Part],
    ) -> None:
        """Merge those whose sources are here."""
        ctx, report = self._ctx, ImportReport("sync", dry_run=False)
        with ctx.store.write():
            merge = UnattendedMerge(ctx, report, ids, header.heard)
            restore = Restore(ctx, merge, header.owner, header.projects)
            parts = [*projects, *self._ready(merge, parts)]
            first = [part for part in parts if isinstance(part, KeyedProject | Dossier)]
            restore.run(first)
            rest = [self._as_ours(merge, part) for part in parts[len(first) :]]
            restore.run(rest)
            self._note_faded(merge, header, first)
            merge.revive_used()
            self._note_items(file_id, merge, [*first, *rest])
        self.outcomes += report.outcomes
        self.messages += min(report.counts["raw"], report.outcomes["added"])
        self.conflicts += len(report.conflicts)
        self._merged[file_id].update(map(items.item_of, parts))

    def _ready(self, merge: UnattendedMerge, parts: list[Part]) -> list[Part]:
        relinked, memories = merge.counterparts.relinked, self._ctx.store.memories

        def absent(ids: Sequence[str]) -> set[str]:
            return {memory_id for memory_id in ids if not memories.seqs(relinked([memory_id]))}

        def needs(part: Part) -> set[str]:
            if not isinstance(part, Dossier):
                return absent(part.memory_ids if isinstance(part, Suggestion) else ())
            # An erasure waits for nothing.
            erases = part.memory.state == "erased" and merge.counterparts.known(part)
            return set() if erases else absent(part.memory.derived_from)

        ready = [(part, needs(part)) for part in parts]
        while True:
            coming = {part.memory.id for part, _ in ready if isinstance(part, Dossier)}
            if all(needed <= coming for _, needed in ready):
                return [part for part, _ in ready]
            ready = [(part, needed) for part, needed in ready if needed <= coming]

    def _as_ours(self, merge: UnattendedMerge, part: Part) -> Part:
        """A suggestion that both machines drew from one message is one, under our id."""
        if not isinstance(part, Suggestion) or part.action != "create":
            return part
        sources = set(merge.counterparts.relinked(part.draft.derived_from))
        alike = self._ctx.store.suggestions.find(
            self._ctx.view("everywhere"), content=part.draft.content
        )
        same = [
            suggestion.id
            for suggestion in alike
            if sources.intersection(suggestion.draft.derived_from)
        ]
        return replace(part, id=same[0]) if same and part.id not in same else part

    def _note_faded(self, merge: UnattendedMerge, header: Header, parts: Sequence[Part]) -> None:
        """Record which memories faded. Only the audit trail says so, and it is not synced."""
        ctx = self._ctx
        for theirs in parts:
            if isinstance(theirs, Dossier) and theirs.memory.id in header.faded:
                for ours in merge.counterparts.known(theirs)[:1]:
                    if ours.version == theirs.memory.version and not only_faded(ctx, [ours]):
                        entry = (ours.updated_at, "memory.archived", ours.id, ctx.author, ctx.owner)
                        ctx.store.audit.add(AuditEntry(*entry, None, {"cause": "faded"}))

    def _note_items(self, file_id: str, merge: UnattendedMerge, parts: list[Part]) -> None:
        """Note what the file holds. What it says in full need not be sent from here as well."""
        theirs: dict[Item, Part] = {}
        for part in parts:
            if isinstance(part, Dossier):
                theirs |= {
                    Item("memory", memory.id): part for memory in merge.counterparts.known(part)
                }
            else:
                theirs[items.item_of(part)] = part
        stored, words, said = items.stored(self._ctx, theirs), {}, []
        for item, part in theirs.items():
            ours = stored.get(item)
            differs = ours is None or items.adds_to(ours, part)
            outdates = items.outdates(item, ours)
            held = "outdated" if differs and outdates else "current"
            words[item] = held if items.has_words(part) else "none"
            if not (differs or (outdates and self._ledger.has_words(item, self._link.writer))):
                said.append(item)
        self._ledger.add_items(file_id, words)
        self._ledger.need_not_send(said)


def _merge_each(merge: Callable[[list[Part]], None], parts: list[Part]) -> list[str]:
    """All at once or else one by one, so that none holds up the others. Returns the refusals."""
    try:
        merge(parts)
    except (UsageError, ConflictError) as error:
        if len(parts) <= 1:
            return [str(error)]
        return [fault for part in parts for fault in _merge_each(merge, [part])]
    return []
