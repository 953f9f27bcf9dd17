"""Reading a folder's identity from the file system and git."""

import os
from pathlib import Path

from memstrata.domain.errors import UsageError
from memstrata.domain.project import Place, normalise_remote


def locate(folder: Path, machine: str) -> Place:
    """The place that `folder` is in. It need not exist: a transcript may name one that is gone."""
    folder = Path(os.path.realpath(folder))
    home = Path(os.path.realpath(Path.home()))
    # Home and what is above it hold everything, so they are never a project, even with a `.git`.
    shared = {home, *home.parents, Path(folder.anchor)}
    upward = [path for path in (folder, *folder.parents) if path not in shared]

    def key(path: Path) -> str:
        return f"path:{machine}:{_text(path)}"

    for worktree in upward:
        if common := _common_git_folder(worktree):
            root = _repository_root(common)
            remotes = (
                f"remote:{name}" if (name := normalise_remote(url)) else key(_local(root, url))
                for url in _remote_urls(common)
            )
            return Place(_name(root), key(worktree), (key(root),), tuple(remotes), in_git=True)
    return Place(_text(folder.name), key(folder), tuple(map(key, upward)))


def folder_of(key: str, machine: str) -> Path | None:
    """The folder that a key names, if it is a path on this machine."""
    path = key.removeprefix(f"path:{machine}:")
    return None if path == key else Path(path)


def inode(folder: Path | None) -> int | None:
    """What a folder keeps when it is renamed. None if it is not there."""
    try:
        return folder.stat().st_ino if folder else None
    except OSError:
        return None


def _name(root: Path) -> str:
    """A bare repository is `api.git`, or a hidden folder inside `api`."""
    hidden_and_bare = root.name.startswith(".") and (root / "HEAD").exists()
    return _text(root.parent.name if hidden_and_bare else root.name.removesuffix(".git"))


def _text(path: Path | str) -> str:
    """A file name may be any bytes, and a database takes only text."""
    return os.fsencode(path).decode(errors="backslashreplace")


def _common_git_folder(worktree: Path) -> Path | None:
    """The git folder that all worktrees share, as gitrepository-layout(5) describes it."""
    git = worktree / ".git"
    try:
        if git.is_file():
            git = worktree / os.fsdecode(git.read_bytes()).removeprefix("gitdir:").strip()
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
