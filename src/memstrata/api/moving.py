"""The calls that copy a stack, and the audit trail."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import IO, Literal

import memstrata
from memstrata.api import services
from memstrata.api.choices import Kind
from memstrata.api.group import Group, arguments
from memstrata.domain.memory import Actor, Scope
from memstrata.domain.times import When
from memstrata.settings import StrPath


class Moving(Group):
    """Sync, sharing, export, import, backup and whole stacks."""

    def export(
        self,
        target: StrPath | IO[str],
        *,
        format: Literal["json"] = "json",
        all_owners: bool = False,
    ) -> dict[str, int]:
        """Write the stack, as of one moment, to a path or an open text file. Counts what it wrote.

        In a shared stack, what is private to other people is left out unless `all_owners` is set.
        """
        return self._do(services.exporting.export, target, format=format, all_owners=all_owners)

    def import_file(
        self,
        file: StrPath | IO[bytes],
        *,
        dry_run: bool = False,
        merge: bool = False,
        prefer: Literal["ours", "theirs"] | None = None,
        review: "Callable[[memstrata.Item], str | None] | None" = None,
        scope: Scope | None = None,
        format: Literal["json", "markdown", "csv"] | None = None,
        drop_missing_sources: bool = False,
    ) -> "memstrata.ImportReport":
        """Import our export or Kernle's with every kind, or Markdown or CSV as raw entries.

        All of it is applied, or none. A stack that has content is refused unless `merge` is set. A
        conflict then keeps this stack's side and is reported, unless `prefer` is `ours` or
        `theirs`. `review(item)` gives the text to import for each item, or None to leave it out.
        `drop_missing_sources` takes a Kernle export whose links lead to records that it lacks.
        """
        return self._do(services.importing.import_file, **arguments(locals()))

    def sync(self, folder: StrPath | None = None) -> "memstrata.SyncReport":
        """Exchange changes with the other machines that use `folder`, which is then remembered.

        Something else must replicate the folder. It holds the stack as readable text.
        """
        return self._do(services.syncing.sync, folder)

    def sync_off(self) -> str | None:
        """Stop syncing, and return the folder that was in use. Its files stay."""
        return self._do(services.syncing.stop)

    def share(self, ids: str | Iterable[str]) -> "list[memstrata.Shared]":
        """Write each record's kind, key and text to a file in the repository, for you to commit."""
        return self._do(services.sharing.share, ids)

    def backup(self, path: StrPath, *, overwrite: bool = False) -> Path:
        """Copy the stack as of one moment, while others go on writing, and return the copy's path.

        In a folder the copy is named after the stack and the time. From SQLite it is a database
        file, and from PostgreSQL an export of every owner's memories.
        """
        return self._do(services.stacks.backup, path, overwrite=overwrite)

    def stack_list(self) -> "list[memstrata.Stack]":
        """Every stack that has been written to. An unreadable one is listed with the cause."""
        return self._do(services.stacks.list_stacks)

    def stack_delete(self, name: str) -> "memstrata.Stack":
        """Delete a stack for good, and return what it held."""
        return self._do(services.stacks.delete, name)

    def audit(
        self,
        *,
        operation: str | None = None,
        memory_id: str | None = None,
        kind: Kind | None = None,
        author: Actor | None = None,
        correlation_id: str | None = None,
        since: When | None = None,
        until: When | None = None,
        all_owners: bool = False,
    ) -> "Iterator[memstrata.AuditEntry]":
        """The caller's entries in the audit trail, oldest first, that meet every condition given.

        `operation` is a whole name such as `belief.revised`, or a family such as `belief`.
        """
        return self._do(services.audit_trail.audit, **arguments(locals()))
