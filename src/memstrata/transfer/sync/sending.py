"""Writing this machine's changes to the folder, and deleting its outdated files."""

from collections.abc import Collection
from datetime import datetime

from memstrata.core.context import Context
from memstrata.domain import limits
from memstrata.domain.portable import Dossier, KeyedProject, Part
from memstrata.records.forgetting import only_faded
from memstrata.store.contents import Contents
from memstrata.store.sync_ledger import REPLACED_WHOLE, Item, KnownFile, Ledger
from memstrata.transfer.sync import items, sync_folder
from memstrata.transfer.sync.link import Link

FILE_ITEMS = 400
"""A file is merged in one write, which a hook on the other machine may have to wait for."""
_FILE_CHARACTERS = 4 * limits.MIB
_MOST_SMALL_FILES = 64


class Sender:
    def __init__(self, ctx: Context, link: Link, copies: dict[str, list[str]]) -> None:
        """Make it before receiving. `copies` is the folder's listing, which it keeps up to date."""
        self._ctx = ctx
        self._link = link
        self._copies = copies
        self._ledger = Ledger(ctx.store.db)
        self._heard: datetime | None = Contents(ctx.store).last_erasure()
        self.sent = 0
        """Memories."""

    def run(self) -> None:
        """A file is deleted only once all that it held has been written again."""
        files = self._ledger.files().values()
        self._take_over([file for file in files if file.id not in self._copies])
        own = [file for file in files if (file.writer, file.state) == (self._link.writer, "whole")]
        going = [file for file in own if not self._is_intact(file)]
        if len(small := [file for file in own if file.items < FILE_ITEMS // 2]) > _MOST_SMALL_FILES:
            going += small
        while True:
            self._retire(going)
            while self._send_some():
                pass
            if not (going := self._outdated()):
                break
        self._delete_retired()

    def _take_over(self, gone: list[KnownFile]) -> None:
        """If all of another machine's files were removed, send its items from here."""
        if not (gone := [file for file in gone if file.writer != self._link.writer]):
            return
        present = set(map(sync_folder.writer_of, self._copies))
        with self._ctx.store.write():
            for file in gone:
                if file.writer not in present:
                    self._ledger.send_again(file, is_ours=False)
                self._ledger.forget_file(file.id)

    def _is_intact(self, file: KnownFile) -> bool:
        paths = self._copies.get(file.id, [])
        if paths and (now := sync_folder.seen_as(paths)) == file.seen_as:
            return True
        if sync_folder.whole_copy(file.id, paths) is None:
            return False
        self._ledger.save_file(file._replace(seen_as=now))
        return True

    def _outdated(self) -> list[KnownFile]:
        if not (ids := {file for file, _ in self._ledger.outdated()}):
            return []
        files = self._ledger.files().values()
        return [file for file in files if file.id in ids and file.writer == self._link.writer]

    def _retire(self, files: Collection[KnownFile]) -> None:
        if not files:
            return
        with self._ctx.store.write():
            for file in sorted(set(files)):
                self._ledger.send_again(file, is_ours=True)
                self._ledger.forget_items(file.id)
                self._ledger.save_file(file._replace(state="retired"))

    def _delete_retired(self) -> None:
        for file in self._ledger.files().values():
            if file.state == "retired":
                sync_folder.delete(self._copies.pop(file.id, ()))
                self._ledger.save_file(file._replace(state="deleted"))

    def _send_some(self) -> bool:
        ctx = self._ctx
        with ctx.store.snapshot():
            if not (changes := self._ledger.changes(FILE_ITEMS)):
                return False
            parts = items.stored(ctx, changes)
            projects = Contents(ctx.store).projects()
        parts |= {
            item: project for project in projects if (item := items.item_of(project)) in changes
        }
        # What is soon replaced gets a file of its own, so that little else is written again.
        groups: tuple[dict[Item, str], ...] = ({}, {})
        taken, size = {}, 0
        for item, times in changes.items():
            if size > _FILE_CHARACTERS:
                break
            taken[item] = times
            if (part := parts.get(item)) is not None:
                line = sync_folder.line_of(items.SECTIONS[type(part)], part)
                groups[item.part in REPLACED_WHOLE and items.has_words(part)][item] = line
                size += len(line)
        with_files = [
            (self._write({item: parts[item] for item in group}, group, projects), group)
            for group in groups
            if group
        ]
        with ctx.store.write():
            self._ledger.outdate(item for item in taken if items.outdates(item, parts.get(item)))
            for file, group in with_files:
                self._ledger.save_file(file)
                words = {
                    item: "current" if items.has_words(parts[item]) else "none" for item in group
                }
                self._ledger.add_items(file.id, words)
            self._ledger.sent(taken)
        return True

    def _write(
        self, parts: dict[Item, Part], lines: dict[Item, str], projects: list[KeyedProject]
    ) -> KnownFile:
        """The file starts with the projects that it names, so that it can be read by itself."""
        ctx, link = self._ctx, self._link
        named = {project for part in parts.values() for project in items.project_of(part)}
        first = [
            sync_folder.line_of("projects", project)
            for project in projects
            if project.project.id in named and items.item_of(project) not in parts
        ]
        memories = [part.memory for part in parts.values() if isinstance(part, Dossier)]
        header = sync_folder.Header(
            ctx.owner,
            tuple(project.project.id for project in projects),
            tuple(Contents(ctx.store).saying_the_same([memory.id for memory in memories])),
            tuple(memory.id for memory in only_faded(ctx, memories)),
            self._heard,
        )
        last = max([self._ledger.last_file() or "", *self._copies])
        path = sync_folder.write(
            link.shared / link.machine, link.writer, last, header, [*first, *lines.values()]
        )
        paths = self._copies[path.stem] = [str(path)]
        self.sent += len(memories)
        # A file that is large in bytes counts as full, however few items it has.
        count = FILE_ITEMS if sum(map(len, lines.values())) > limits.MIB else len(parts)
        return KnownFile(path.stem, link.writer, "whole", count, sync_folder.seen_as(paths))
