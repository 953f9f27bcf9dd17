"""Which project a place belongs to, and registering it on its first write."""

import shlex
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from memstrata.core.context import Context
from memstrata.core.places import machine_id
from memstrata.core.workspace import folder_of, inode, package_of
from memstrata.domain import validation
from memstrata.domain.errors import ForbiddenError, StoreError
from memstrata.domain.memory import new_id
from memstrata.domain.project import Place, Project, ProjectKey
from memstrata.settings import DEFAULT_STACK, Folders

PROJECT_ID_LENGTH = 12
_FOLDERS = "folders"
"""The inode of each registered folder, by its key. Inodes are reused, so they only give hints."""
_CLONES = "clones"
"""`Place.born` of each registered repository, by its key."""
_RENAMED = "renamed remotes"
"""What each remote was changed to, the first time that a project followed such a change."""


def current_project(ctx: Context) -> str | None:
    """The place's project. Keys that it has gained, such as a new remote, are recorded."""
    found, missing = _look_up(ctx)
    if found and missing:
        # A read must work on a store that takes no writes; the next write records the keys.
        with suppress(StoreError), ctx.store.write(incidental=True):
            _attach(ctx, found, missing)
    if found is None:
        give_hints(ctx, None)
    return found


def package(ctx: Context) -> str:
    """The package of a repository that the workspace is in, as `apps/shop/`. Empty at the top."""
    if isinstance(ctx.workspace, Place) or not ctx.place.in_git:
        return ""
    return package_of(ctx.workspace, Path(ctx.place.worktree.split(":", 2)[-1]))


def known_project(ctx: Context) -> str | None:
    """The place's project, with nothing recorded and no hint given."""
    return _look_up(ctx)[0]


def give_hints(ctx: Context, current: str | None) -> None:
    for hint in hints(ctx, current) if ctx.gives_hints else ():
        ctx.warn(hint)


def hints(ctx: Context, current: str | None) -> Iterator[str]:
    """Memories that this folder seems to have had, or to be close to, and how to reach them."""
    if isinstance(ctx.workspace, Place) or not ctx.place.keys:
        return
    for key, was, top in _former_keys(ctx, registered=current is not None):
        if key.project != current:
            remedy = f"merge {current} {key.project}" if current else f"relink {key.project}"
            remedy += f" --workspace {shlex.quote(str(top))}" if top and not current else ""
            yield f"Project {key.project} {was}. If this is it: memstrata memory {remedy}"
    if ctx.place.parent:
        outer = replace(ctx, workspace=Path(ctx.place.parent))
        if (parent := known_project(outer)) not in (None, current):
            join = f"merge {parent} {current}" if current else f"relink {parent}"
            yield (
                f"This is a submodule of {outer.place.name}, which has memories of its own. To see"
                f" them: memstrata load --workspace {shlex.quote(ctx.place.parent)}"
                f" (or, to share them for good: memstrata memory {join})"
            )


def missing_folders(ctx: Context, project_id: str | None = None) -> dict[ProjectKey, Path]:
    """The registered folders of this machine that are no longer there."""
    machine = machine_id(ctx.folders)
    keys = ctx.store.projects.keys_of(project_id) if project_id else ctx.store.projects.keys()
    folders = {key: folder_of(name, machine) for name, key in keys.items()}
    return {key: folder for key, folder in folders.items() if folder and inode(folder) is None}


def project_for_write(ctx: Context, scope: str | None) -> str | None:
    """Where a new memory goes, inside the caller's write: a project's id, or None for global."""
    if not writes_to_project(ctx, scope):
        return None
    if found := current_project(ctx):
        return found
    # Another owner may be registering it at this moment.
    ctx.store.projects.claim([key for key, _ in _own_keys(ctx.place)])
    return known_project(ctx) or register(ctx).id


def writes_to_project(ctx: Context, scope: str | None) -> bool:
    """Whether a new memory goes to the place's project, and is not global."""
    if ctx.end_user:
        if validation.choice(scope or "global", "scope", ("project", "global")) == "project":
            raise ForbiddenError("all that an end user writes is private; give no scope")
        return False
    # A remote caller who names a project means it, whatever the stack.
    named = isinstance(ctx.workspace, Place)
    default = "project" if (ctx.place.keys if named else ctx.stack == DEFAULT_STACK) else "global"
    if validation.choice(scope or default, "scope", ("project", "global")) == "global":
        return False
    if not ctx.place.keys:
        ctx.warn("There is no project here, so this is stored as global.")
    return bool(ctx.place.keys)


def register(ctx: Context) -> Project:
    """Make the place a new project, inside the caller's write."""
    project = Project(new_id()[:PROJECT_ID_LENGTH], ctx.place.name, ctx.now())
    ctx.store.projects.insert(project)
    ctx.audit("project.created", project=project.id)
    link(ctx, project.id)
    return project


def link(ctx: Context, project_id: str) -> None:
    """Point the place's own keys at a project, inside the caller's write."""
    _attach(ctx, project_id, _own_keys(ctx.place))
    keep_machine_id(ctx.folders)


def keep_machine_id(folders: Folders) -> None:
    kept = folders.data / "machine"
    # Where the file cannot be kept, the id goes on coming from the host name.
    with suppress(OSError):
        if not kept.exists():
            kept.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            kept.touch(mode=0o600)
            kept.write_text(machine_id(folders))


def worktree(ctx: Context) -> str:
    """What checkpoints belong to: the git worktree, or else the project's own folder."""
    place = ctx.place
    if place.in_git or not place.keys:
        return place.worktree
    known = ctx.store.projects.keys(place.keys)
    return next((key for key in place.keys if key in known), place.worktree)


def folders_elsewhere(ctx: Context) -> list[str]:
    """The keys of the folders that are this one on the user's other machines.

    A linked worktree has none: it is made for a task of its own.
    """
    place, project = ctx.place, known_project(ctx)
    if project is None or (place.in_git and place.worktree != place.keys[0]):
        return []
    here, remote = f"path:{machine_id(ctx.folders)}:", _own_keys(place)[0][1]
    return [
        name
        for name, key in ctx.store.projects.keys_of(project).items()
        if name.startswith("path:") and name != worktree(ctx)
        if key.remote in (None, remote) or remote is None
        # Two machines may have one name, so it also counts that it was never seen here.
        if not name.startswith(here) or ctx.store.state.get(_FOLDERS, name) is None
    ]


def _own_keys(place: Place) -> list[tuple[str, str | None]]:
    remote = next(iter(place.remotes), None)
    return [(place.keys[0], remote), *([(remote, None)] if remote else [])]


def _attach(ctx: Context, project_id: str, keys: list[tuple[str, str | None]]) -> None:
    machine = machine_id(ctx.folders)
    for key, remote in keys:
        if key == ctx.place.keys[0] and ctx.place.in_git:
            _note_clone(ctx, project_id, remote)
        ctx.store.projects.attach(ProjectKey(key, project_id, remote))
        if number := inode(folder_of(key, machine)):
            ctx.store.state.set(_FOLDERS, key, number, ctx.now())
    # Checkpoints belong to a worktree's path, so they have to follow a folder that has moved.
    for gone in missing_folders(ctx, project_id):
        ctx.store.checkpoints.move(gone.key, ctx.place.keys[0])
    ctx.audit("project.linked", project=project_id)


def _note_clone(ctx: Context, project_id: str, remote: str | None) -> None:
    key = ctx.place.keys[0]
    was = ctx.store.projects.keys([key]).get(key)
    if was and was.project == project_id and was.remote and was.remote not in ctx.place.remotes:
        ctx.store.state.set(_RENAMED, was.remote, remote, ctx.now())
    ctx.store.state.set(_CLONES, key, ctx.place.born, ctx.now())


def _is_same_repository(ctx: Context, key: ProjectKey, born: int | None) -> bool:
    """Whether the repository here is the one that was registered at this path."""
    place = ctx.place
    if key.remote in place.remotes:
        return True
    if born and place.born and born != place.born:
        return False
    if key.remote is None or not place.remotes:
        return True
    # A remote is renamed once. One that leads to two new ones was a template for both.
    return born == place.born != 0 and (
        ctx.store.state.get(_RENAMED, key.remote) in (None, place.remotes[0])
    )


def _former_keys(
    ctx: Context, *, registered: bool
) -> Iterator[tuple[ProjectKey, str, Path | None]]:
    """Keys that may have been this folder's, each with what became of it.

    The third part is the folder above this one, if it is that one which seems to have moved.
    """
    place, machine = ctx.place, machine_id(ctx.folders)
    if not registered and (replaced := ctx.store.projects.keys(place.keys[:1])):
        key = replaced[place.keys[0]]
        other = f"remote ({key.remote})" if key.remote else "repository"
        yield key, f"was in this folder with another {other}", None
    here = [folder for name in place.keys if (folder := folder_of(name, machine))]
    by_inode = {number: folder for folder in here if (number := inode(folder))}
    inodes = ctx.store.state.all(_FOLDERS)
    missing = missing_folders(ctx)
    # A project that has been relinked, or that has a remote, is not lost.
    reachable = {key.project for key in ctx.store.projects.keys().values() if key not in missing}
    for key, folder in missing.items():
        # Once the folder has its own project, a hint from mere likeness would never stop.
        alike = not registered and (folder.name == place.name or folder.parent == here[0].parent)
        moved = by_inode.get(inodes.get(key.key, 0))
        if (moved and key.remote is None) or (alike and key.project not in reachable):
            yield key, f"was in {folder}, which is gone", None if moved == here[0] else moved


def _look_up(ctx: Context) -> tuple[str | None, list[tuple[str, str | None]]]:
    """The place's project, and those of the place's keys that are not recorded yet."""
    place = ctx.place
    if not place.keys:
        return None, []
    known = ctx.store.projects.keys([*place.keys, *place.remotes[:1]])
    if not place.in_git:
        nearest = next((known[key].project for key in place.keys if key in known), None)
        return nearest or _by_id(ctx, place.keys[0]), []
    path_key, remote = _own_keys(place)[0]
    by_path, by_remote = known.get(path_key), known.get(remote or "")
    born = ctx.store.state.get(_CLONES, path_key) if by_path else None
    if by_path and not _is_same_repository(ctx, by_path, born):
        by_path = None
    match = by_path or by_remote
    if match is None:
        return None, []
    if by_remote and by_remote.project != match.project:
        ctx.warn(
            f"Another clone of this repository is project {by_remote.project}. To join them:"
            f" memstrata memory merge {by_remote.project} {match.project}"
        )
    missing: list[tuple[str, str | None]] = []
    if by_path is None or (remote and by_path.remote != remote) or (born or 0) != place.born:
        missing.append((path_key, remote or (by_path.remote if by_path else None)))
    if remote and by_remote is None:
        missing.append((remote, None))
    return match.project, missing


def _by_id(ctx: Context, key: str) -> str | None:
    """A remote caller may name a project by its id."""
    project = ctx.store.projects.get(key.removeprefix("name:")) if key.startswith("name:") else None
    return project.id if project else None
