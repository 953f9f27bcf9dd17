"""`m.records` and `m.projects`."""

import builtins
from collections.abc import Iterable, Mapping
from typing import Any

import memstrata
from memstrata.api import services
from memstrata.api.choices import Action, BulkAction, RecordKind
from memstrata.api.group import Group, arguments
from memstrata.domain.memory import Actor, Memory, Scope
from memstrata.domain.times import When
from memstrata.domain.view import Reach


class Records(Group):
    """Preferences, decisions, facts and lessons. A call that takes an id works on any memory."""

    def list(self, *, scope: Reach | None = None, archived: bool = False) -> builtins.list[Memory]:
        """The project's records, then global ones; in each, the user's first, then the newest."""
        return self._do(services.records.list_records, scope=scope, archived=archived)

    def search(
        self,
        query: str,
        *,
        scope: Reach | None = None,
        limit: int | None = None,
        archived: bool = False,
        track_access: bool = False,
    ) -> builtins.list[Memory]:
        """Records with every word of `query` in their content or key, in any case.

        They are ordered by scope, trust, match, recency and id.
        """
        return self._do(services.records.search, **arguments(locals()))

    def show(self, memory_id: str, *, scope: Reach | None = None) -> Memory:
        """One memory of any kind, active or archived. With a `scope`, it must be in that one."""
        return self._do(services.reading.show, memory_id, scope=scope)

    def read(self, ids: Iterable[str], *, scope: Reach | None = None) -> builtins.list[Memory]:
        """`show` for several ids, in the order of a search."""
        return self._do(services.records.read, ids, scope=scope)

    def add(
        self,
        text: str,
        kind: RecordKind = "fact",
        key: str | None = None,
        *,
        scope: Scope | None = None,
        author: Actor | None = None,
        tags: Iterable[str] = (),
        importance: float | None = None,
        confidence: float | None = None,
        protected: bool = False,
        derived_from: Iterable[str] = (),
        occurred_at: When | None = None,
        source: str | None = None,
        metadata: Mapping[str, Any] | None = None,
    ) -> Memory:
        """Add a record, to the project unless `scope` is `global`. A taken key is a conflict."""
        return self._do(services.records.add, **arguments(locals()))

    def edit(
        self, memory_id: str, text: str, *, revision: int, scope: Reach | None = None
    ) -> Memory:
        """Change the content. A `revision` that is not the current one is a conflict."""
        return self._do(services.records.edit, memory_id, text, revision=revision, scope=scope)

    def archive(self, memory_id: str, *, revision: int, scope: Reach | None = None) -> Memory:
        """Keep a memory out of loading and search until it is restored."""
        return self._do(services.records.archive, memory_id, revision=revision, scope=scope)

    def restore(self, memory_id: str, *, revision: int, scope: Reach | None = None) -> Memory:
        """Bring back an archived memory. It is a conflict if another has taken its key."""
        return self._do(services.records.restore, memory_id, revision=revision, scope=scope)

    def confirm(self, memory_id: str, *, revision: int, scope: Reach | None = None) -> Memory:
        """Vouch for a memory, so that it is trusted as the user's own. Its author stays."""
        return self._do(services.records.confirm, memory_id, revision=revision, scope=scope)

    def revise(
        self,
        memory_id: str,
        text: str | None = None,
        *,
        tags: Iterable[str] | None = None,
        confidence: float | None = None,
        details: Mapping[str, Any] | None = None,
        revision: int | None = None,
        scope: Reach | None = None,
    ) -> "memstrata.Written":
        """Change what is given, and say whether that was done, needless or only suggested."""
        return self._do(services.curating.edit, **arguments(locals()))

    def change(
        self,
        action: Action,
        memory_id: str,
        *,
        revision: int | None = None,
        scope: Reach | None = None,
    ) -> "memstrata.Written":
        """Act on one memory, and say whether that was done, needless or only suggested."""
        return self._do(services.curating.act, **arguments(locals()))

    def change_each(
        self, action: BulkAction, targets: Iterable[str | tuple[str, int | None]]
    ) -> "builtins.list[memstrata.Outcome]":
        """Act on many memories in one write. A target is an id, or an id with its revision.

        One that is refused has the error in its outcome, and does not stop the rest.
        """
        return self._do(services.curating.act_on_each, action, targets)

    def related(
        self, ids: str | Iterable[str], *, scope: Reach | None = None
    ) -> "memstrata.Related":
        """What to consider forgetting with these memories: copies, derived memories and sources."""
        return self._do(services.related.related, ids, scope=scope)

    def forget(
        self, ids: str | Iterable[str], *, with_related: bool = False, scope: Reach | None = None
    ) -> builtins.list[Memory]:
        """Erase memories for good, all or none. It returns their markers; see also `purge`.

        `with_related` erases all that `related` lists too, and cuts their text from what quotes it.
        """
        return self._do(services.erasing.forget, ids, with_related=with_related, scope=scope)

    def containing(self, text: str) -> "memstrata.Containing":
        """What holds `text`, in any letter case, in every project and in earlier revisions too.

        Words that wait to be captured are stored first, so that they are among the memories.
        """
        return self._do(services.erasing.containing, text)

    def forget_containing(self, text: str) -> "memstrata.Containing":
        """Erase the memories and suggestions that `containing` finds, and cut `text` from the rest.

        It returns what it found, with markers for the memories. `purge` removes the bytes.
        """
        return self._do(services.erasing.forget_containing, text)

    def purge(self, scope: Reach | None = None) -> int:
        """Rewrite the files without what was forgotten, and count those memories in `scope`.

        All scopes share the files, so every purge cleans them all. If it cannot finish, as when
        another process is in the middle of a read, it raises `StoreError`.
        """
        return self._do(services.erasure.purge, scope)

    def export(self, scope: Scope | None = None) -> str:
        """The active records of the project, or of the `global` scope, as editable Markdown."""
        return self._do(services.record_files.export_markdown, scope)

    def import_markdown(
        self, markdown: str, scope: Scope | None = None, *, file: str | None = None
    ) -> "memstrata.Imported":
        """Apply an edited export, whole or not at all, by default to the scope that it names.

        Edited entries are revised, new ones added, missing ones left alone and erased ones left
        out. An entry whose record has changed since the export is a conflict, unless an import of
        the same `file` is what changed it.
        """
        return self._do(services.record_files.import_markdown, markdown, scope, file=file)


class Projects(Group):
    """The projects of a stack, and which one this workspace belongs to."""

    def current(self) -> "memstrata.Workspace":
        """This workspace's identity key, and its project if it has one."""
        return self._do(services.projects.current)

    def list(self) -> "builtins.list[memstrata.ProjectInfo]":
        """Every project in the stack, oldest first."""
        return self._do(services.projects.list_projects)

    def get(self, project: str) -> "memstrata.ProjectInfo":
        """One project, by any unique prefix of its id, or by a name that no other has."""
        return self._do(services.projects.get, project)

    def new(self, *, force: bool = False) -> "memstrata.Workspace":
        """Register this workspace, also inside a folder that is a project.

        One that is a project already stays as it is, unless `force` gives it a new, empty one.
        """
        return self._do(services.projects.new, force=force)

    def relink(self, project: str) -> "memstrata.Workspace":
        """Attach this workspace's identity keys to an existing project."""
        return self._do(services.projects.relink, project)

    def split(self, source: str, target: str, ids: str | Iterable[str]) -> builtins.list[Memory]:
        """Move memories of any kind to another project, all or none. A taken key is a conflict."""
        return self._do(services.projects.split, source, target, ids)

    def merge(self, into: str, source: str) -> "memstrata.Merged":
        """Move all that `source` has, its folders too, into another project, and delete it.

        Where both hold a key, both memories stay active, and the one that moves gets a new key.
        """
        return self._do(services.projects.merge, into, source)
