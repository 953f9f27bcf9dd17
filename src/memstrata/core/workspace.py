"""Reading a folder's identity from the file system and git."""

import os
import re
from contextlib import suppress
from pathlib import Path

from memstrata.domain.errors import UsageError
from memstrata.domain.project import Place, normalise_remote

# Folders that hold unrelated work side by side: at the top of a disk, and in someone's home.
_HOME = r"(/mnt/[a-z]|/?[a-z]:)?/(home|users)/[^/]+"
_CATCH_ALL = (
    r"(/onedrive[^/]*|/dropbox)?"
    r"(/desktop|/documents|/downloads|/code|/src|/source|/dev|/git|/work|/workspaces?|/te?mp)?"
    r"(/projects|/repos|/github)?"
)
_SYSTEM = r"(/private)?(/var)?/te?mp|/home|/mnt(/[a-z])?|/opt|/srv|/workspaces|(/?[a-z]:)?(/users)?"
_PACKAGE_FILES = (
    *("package.json", "pyproject.toml", "setup.py", "Cargo.toml", "go.mod", "pom.xml"),
    *("build.gradle", "build.gradle.kts", "Gemfile", "composer.json", "mix.exs", "pubspec.yaml"),
    *("Package.swift", "AGENTS.md", "CLAUDE.md", "GEMINI.md", ".cursor"),
)


def locate(folder: Path, machine: str) -> Place:
    """The place that `folder` is in. It need not exist: a transcript may name one that is gone."""

    def key(path: Path) -> str:
        return f"path:{machine}:{_text(path)}"

    folder = Path(os.path.realpath(folder))
    if not (found := _working_copy(folder)):
        return Place(_text(folder.name), key(folder), tuple(map(key, _plain_tops(folder))))
    worktree, common = found
    root, parent = _repository_root(common), _superproject(worktree)
    remotes = (
        f"remote:{name}" if (name := normalise_remote(url)) else key(_local(root, url))
        for url in _remote_urls(common)
    )
    keys = (key(root),)
    return Place(
        _name(root),
        key(worktree),
        keys,
        tuple(remotes),
        True,
        _born(common),
        str(parent) if parent else None,
    )


def main_worktree(top: Path) -> Path:
    """The working copy that the linked worktree `top` was made from, or else `top`."""
    common = _common_git_folder(top)
    linked = common and common.name == ".git" and _upward(common.parent)
    return common.parent if common and linked else top


def enclosing_tops(folder: Path) -> list[Path]:
    """The tops of the projects that `folder` may be a part of, nearest first."""
    folder = Path(os.path.realpath(folder))
    if not (found := _working_copy(folder)):
        return _plain_tops(folder)
    parent = _superproject(found[0])
    return [found[0], main_worktree(found[0]), *(enclosing_tops(parent) if parent else ())]


def package_of(folder: Path, top: Path) -> str:
    """The nearest package at or above `folder`, or else `folder`, as paths in `top` start."""
    folder = Path(os.path.realpath(folder))
    below = [path for path in (folder, *folder.parents) if top in path.parents]
    marked = (
        path for path in below if any(os.path.lexists(path / name) for name in _PACKAGE_FILES)
    )
    return f"{next(marked, folder).relative_to(top).as_posix()}/" if below else ""


def local_path(written: str) -> Path:
    """A path from a client or its log, which may be in the style of Windows on any system.

    One that cannot be reached from here becomes a path such as `/c:/users/ana/shop`. No such
    folder exists, but it tells one project from another.
    """
    text = written.replace("\\", "/").removeprefix("//?/")
    drive = re.fullmatch(r"/?([A-Za-z])(?::|%3[Aa])(/.*|)", text)
    if os.name == "nt":
        return Path(f"{drive[1]}:{drive[2] or '/'}" if drive else written)
    if drive:
        in_wsl = f"/mnt/{drive[1].lower()}{drive[2]}"
        return Path(in_wsl if inode(Path(in_wsl)) else f"/{drive[1]}:{drive[2]}".lower())
    if not written.startswith("\\\\"):
        return Path(written)
    in_linux = re.fullmatch(r"//wsl(?:\$|\.localhost)/[^/]+(/.*)", text)
    return Path(in_linux[1] if in_linux else f"/unc:{text[1:]}".lower())


def folder_of(key: str, machine: str) -> Path | None:
    """The folder that a key names, if it is a path on this machine."""
    path = key.removeprefix(f"path:{machine}:")
    return None if path == key or re.match(r"/([a-z]|unc):", path) else Path(path)


def inode(folder: Path | None) -> int | None:
    """What a folder keeps when it is renamed. None if it is not there."""
    try:
        return folder.stat().st_ino if folder else None
    except OSError:
        return None


def birthmark(top: Path) -> str | None:
    """What a clone keeps when it is moved, and no download can imitate."""
    common = _common_git_folder(top)
    return f"{inode(common)}:{born}" if common and (born := _born(common)) else None


def _upward(folder: Path) -> list[Path]:
    """Home and what is above it hold everything, so they are no project, even with a `.git`."""
    home = Path(os.path.realpath(Path.home()))
    shared = {home, *home.parents, Path(folder.anchor)}
    return [path for path in (folder, *folder.parents) if path not in shared]


def _plain_tops(folder: Path) -> list[Path]:
    """A catch-all such as `~/Desktop` can be a project, but its subfolders are not part of it."""
    home = re.escape(Path(os.path.realpath(Path.home())).as_posix())
    catch_all = rf"(?i)({home}|{_HOME}|/?[a-z]:){_CATCH_ALL}|{_SYSTEM}|/unc:(/[^/]+){{,2}}"
    return [
        top
        for top in _upward(folder)
        if top == folder or not re.fullmatch(catch_all, top.as_posix())
    ]


def _working_copy(folder: Path) -> tuple[Path, Path] | None:
    """The top of the git working copy that `folder` is in, and its repository's git folder."""
    return next(((top, git) for top in _upward(folder) if (git := _common_git_folder(top))), None)


def _superproject(worktree: Path) -> Path | None:
    """The working copy that has this one as a submodule."""
    for top in _upward(worktree.parent):
        with suppress(OSError):
            listed = re.findall(rb'(?m)^[ \t]*path ?= ?"?([^"\r\n]*)', _submodules(top))
            if os.fsencode(worktree.relative_to(top).as_posix()) in listed:
                return top
    return None


def _submodules(top: Path) -> bytes:
    # Git itself refuses a link here, which could lead to a device.
    path = top / ".gitmodules"
    return path.read_bytes() if path.is_file() and not path.is_symlink() else b""


def _born(common: Path) -> int:
    """Tells repositories apart by a file that git writes only when it creates one."""
    with suppress(OSError):
        return (common / "description").stat().st_mtime_ns
    return 0


def _name(root: Path) -> str:
    """A bare repository is `api.git`, or a hidden folder inside `api`."""
    hidden_and_bare = root.name.startswith(".") and (root / "HEAD").exists()
    return _text(root.parent.name if hidden_and_bare else root.name.removesuffix(".git"))


def _text(path: Path | str) -> str:
    """A file name may be any bytes, and a database takes only text."""
    return os.fsencode(path).decode(errors="backslashreplace")


def git_folder(worktree: Path) -> Path:
    """Where git keeps the worktree's own index and HEAD, if it has any."""
    git = worktree / ".git"
    if git.is_file():
        return worktree / os.fsdecode(git.read_bytes()).removeprefix("gitdir:").strip()
    return git


def _common_git_folder(worktree: Path) -> Path | None:
    """The git folder that all worktrees share, as gitrepository-layout(5) describes it."""
    git = worktree / ".git"
    try:
        git = git_folder(worktree)
        if not (git / "HEAD").exists():
            return None
        if (git / "commondir").is_file():
            git = git / os.fsdecode((git / "commondir").read_bytes()).strip()
    except OSError as error:
        raise UsageError(f"cannot read {git}: {error.strerror}") from None
    return git.resolve()


def _repository_root(common: Path) -> Path:
    return common.parent if common.name == ".git" else common


def _local(root: Path, url: str) -> Path:
    return _repository_root((root / url.removeprefix("file://")).resolve())


def _remote_urls(common: Path) -> list[str]:
    """With `origin` first. Without git installed, a repository is known by its path alone."""
    import subprocess

    pattern = r"^remote\..*\.url$"
    command = ["git", "config", "--file", str(common / "config"), "--null", "--get-regexp", pattern]
    try:
        found = subprocess.run(command, capture_output=True, stdin=subprocess.DEVNULL, check=False)
    except FileNotFoundError:
        return []
    entries = [entry.partition("\n") for entry in found.stdout.decode(errors="replace").split("\0")]
    entries.sort(key=lambda entry: entry[0] != "remote.origin.url")
    return [url for _, _, url in entries if url]


def is_tracked(root: Path, path: Path) -> bool:
    """True also when git cannot say."""
    import subprocess

    # A member of an archive has a path below the archive's own.
    file = next(filter(os.path.isfile, (path, *path.parents)), path)
    # The repository's own settings may name a monitor, which git would run.
    git = ["git", "-C", str(root), "-c", "core.fsmonitor=", "--literal-pathspecs"]
    try:
        listed = subprocess.run(
            [*git, "ls-files", "--", str(file)], capture_output=True, stdin=subprocess.DEVNULL
        )
    except OSError:
        return True
    return bool(listed.returncode or listed.stdout)
