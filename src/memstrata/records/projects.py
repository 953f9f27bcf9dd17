"""Looking at projects and rearranging them: new, relink, split and merge."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from memstrata.core import identity, places, writing
from memstrata.core.context import Context
from memstrata.core.lookup import resolve
from memstrata.core.workspace import folder_of
from memstrata.domain import limits, validation
from memstrata.domain.errors import NotFoundError, UsageError
from memstrata.domain.memory import Memory
from memstrata.domain.project import Project, named_place
from memstrata.domain.quoting import one_line
from memstrata.domain.times import iso
from memstrata.domain.view import Filter

_KEPT_OF_KEY = 200
"""Characters that leave room for a suffix within the limit on a key, in any script."""


@dataclass(frozen=True)
class ProjectInfo:
    id: str
    name: str
    created_at: str | None
    keys: list[str]
    missing_folders: list[str]
    memories: int
    """Active ones that the caller can see."""

    def to_dict(self) -> dict[str, Any]:
        return dict(vars(self))


@dataclass(frozen=True)
class Workspace:
    key: str | None
    """The identity key: the remote, or else the folder. None where no project can be."""
    project: ProjectInfo | None

    @property
    def state(self) -> str:
        return "registered" if self.project else "unregistered"

    def to_dict(self) -> dict[str, Any]:
        found = self.project.to_dict() if self.project else {"id": None}
        return {"key": self.key, "state": self.state, **found}


@dataclass(frozen=True)
class KeyConflict:
    key: str
    kept: Memory
    """The memory that goes on holding the key."""
    renamed: Memory
    """The other project's, still active, under its new key."""

    def to_dict(self) -> dict[str, Any]:
        return {"key": self.key, "kept": self.kept.to_dict(), "renamed": self.renamed.to_dict()}


@dataclass(frozen=True)
class Merged:
    project: str
    moved: int
    conflicts: list[KeyConflict]

    def to_dict(self) -> dict[str, Any]:
        return vars(self) | {"conflicts": [conflict.to_dict() for conflict in self.conflicts]}


def current(ctx: Context) -> Workspace:
    """This workspace's identity key, and its project if it has one."""
    project_id = ctx.project()
    identity.give_hints(ctx, project_id)
    place = ctx.place
    own = place.keys if place.in_git or not place.keys else (identity.worktree(ctx),)
    key = next(iter((*place.remotes, *own)), None)
    return Workspace(key, get(ctx, project_id) if project_id else None)


def list_projects(ctx: Context) -> list[ProjectInfo]:
    """Every project in the stack, oldest first. An end user has none."""
    return [] if ctx.end_user else _described(ctx, ctx.store.projects.all())


def get(ctx: Context, project: str) -> ProjectInfo:
    """One project, by any unique prefix of its id, or by a name that no other has."""
    return _described(ctx, [_find(ctx, project)])[0]


def visit(ctx: Context, project_id: str) -> Context:
    """The caller as they would be in a project's folder, or in none if this machine has none."""
    if project_id == identity.known_project(ctx):
        return ctx
    if ctx.store.projects.get(project_id) is None:
        raise NotFoundError(f"this stack has no project {one_line(project_id)}")
    machine = places.machine_id(ctx.folders)
    for key in ctx.store.projects.keys_of(project_id):
        if (folder := folder_of(key, machine)) and folder.is_dir():
            there = replace(ctx, workspace=folder, gives_hints=False)
            if identity.known_project(there) == project_id:
                return there
    return replace(ctx, workspace=named_place(project_id))


def new(ctx: Context, *, force: bool = False) -> Workspace:
    """Register this workspace, also inside a folder that is a project.

    One that is a project already stays as it is, unless `force` gives it a new, empty one.
    """
    _require_place(ctx)
    if force:
        ctx.require_user("take a folder out of its project")
    with ctx.store.write():
        before = ctx.project()
        if before and not force and ctx.store.projects.keys(ctx.place.keys[:1]):
            ctx.notice(f"This is project {before} already; --force starts an empty one here.")
        else:
            identity.register(ctx)
    return current(ctx)


def relink(ctx: Context, project: str) -> Workspace:
    """Attach this workspace's identity keys to an existing project."""
    ctx.require_user("relink a project")
    _require_place(ctx)
    with ctx.store.write():
        target = _find(ctx, project)
        before = identity.known_project(ctx)
        identity.link(ctx, target.id)
    if before and before != target.id and (left := get(ctx, before).memories):
        ctx.notice(
            f"Project {before} keeps its memories ({left}). To bring them along:"
            f" memstrata memory merge {target.id} {before}"
        )
    return current(ctx)


def to_split(ctx: Context, source: str, target: str, ids: str | Iterable[str]) -> list[Memory]:
    """The memories that `split` would move, or the error that it would raise on finding them."""
    old, _ = two_projects(ctx, source, target)
    found = [resolve(ctx, memory_id) for memory_id in validation.several(ids, "ids")]
    if not found:
        raise UsageError("give the id of a memory to move")
    for memory in found:
        if memory.project != old.id:
            raise NotFoundError(f"{memory.short_id} is not in project {old.id}; nothing was moved")
    return list({memory.id: memory for memory in found}.values())


def split(ctx: Context, source: str, target: str, ids: str | Iterable[str]) -> list[Memory]:
    """Move memories of any kind to another project, all or none. A taken key is a conflict."""
    ctx.require_user("move memories between projects")
    with ctx.store.write():
        old, new_home = two_projects(ctx, source, target)
        logged: dict[str, object] = {"from": old.id, "to": new_home.id}
        moved = {
            memory.id: writing.revise(
                ctx, memory, "memory.moved", logged=logged, project=new_home.id
            )
            for memory in to_split(ctx, source, target, ids)
        }
        for suggestion in ctx.store.suggestions.find(statuses=("pending",)):
            if memory := moved.get(suggestion.target_id or ""):
                # The move alone must not make a suggestion stale.
                fresh = suggestion.target_revision == memory.revision - 1
                revision = memory.revision if fresh else suggestion.target_revision
                followed = replace(suggestion, project=new_home.id, target_revision=revision)
                ctx.store.suggestions.save(followed)
    return list(moved.values())


def merge(ctx: Context, into: str, source: str) -> Merged:
    """Move all that `source` has, its folders too, into another project, and delete it.

    Where both hold a key, both memories stay active, and the one that moves gets a new key.
    """
    ctx.require_user("merge projects")
    with ctx.store.write(turn="stack"):
        kept, gone = two_projects(ctx, into, source)
        moved = get(ctx, gone.id).memories
        conflicts = []
        for pair in ctx.store.projects.shared_keys(kept.id, gone.id):
            found = ctx.store.memories.by_id(pair)
            holder, other = (ctx.with_strength(found[memory_id]) for memory_id in pair)
            key = holder.key or ""
            free = f"{key[:_KEPT_OF_KEY]}~{other.short_id}"
            renamed = writing.revise(ctx, other, "memory.moved", key=free, project=kept.id)
            conflicts.append(KeyConflict(key, holder, renamed))
        ctx.store.projects.absorb(kept.id, gone.id)
        ctx.audit("project.merged", project=kept.id, merged=gone.id, conflicts=len(conflicts))
    return Merged(kept.id, moved, conflicts)


def two_projects(ctx: Context, one: str, other: str) -> tuple[Project, Project]:
    first, second = _find(ctx, one), _find(ctx, other)
    if first == second:
        raise UsageError(f"both name project {first.id}; give two different projects")
    return first, second


def _find(ctx: Context, given: str) -> Project:
    name = validation.storable(given, "the project", limits.LABEL_BYTES).strip()
    if not name:
        raise UsageError("the project id is empty")
    projects = ctx.store.projects.all()
    found = [project for project in projects if project.id == name.lower()] or [
        project
        for project in projects
        if project.id.startswith(name.lower()) or project.name == name
    ]
    if not found:
        raise NotFoundError(
            f"there is no project {one_line(name)}; `memstrata memory project list` shows them"
        )
    if len(found) > 1:
        options = ", ".join(project.id for project in found)
        raise UsageError(f"the project {one_line(name)} is ambiguous ({options}); give its id")
    return found[0]


def _described(ctx: Context, projects: list[Project]) -> list[ProjectInfo]:
    keys = ctx.store.projects.keys().values()
    missing = identity.missing_folders(ctx)
    return [
        ProjectInfo(
            id=project.id,
            name=project.name,
            created_at=iso(project.created_at),
            keys=[key.key for key in keys if key.project == project.id],
            missing_folders=[
                str(path) for key, path in missing.items() if key.project == project.id
            ],
            memories=ctx.store.memories.count(
                Filter(view=writing.scope_view(ctx.owner, project.id))
            ),
        )
        for project in projects
    ]


def _require_place(ctx: Context) -> None:
    if not ctx.place.keys:
        raise UsageError(
            "the home folder and those above it cannot be a project; go to the project's folder,"
            " or pass --workspace"
        )
