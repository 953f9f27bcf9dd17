"""Which files of a folder or an archive are read."""

import os
import re
import subprocess
from collections.abc import Collection, Iterator
from pathlib import Path, PurePath

from memstrata.core.formats.omissions import Omissions
from memstrata.domain.errors import UsageError
from memstrata.domain.quoting import one_line

NOTE_SUFFIXES = (".md", ".markdown", ".txt", ".mdc", ".cursorrules")
JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")

_SUFFIXES = (*NOTE_SUFFIXES, *JSON_SUFFIXES, ".jsonl.zst")
_DATABASE = re.compile(r"opencode(-[\w.-]+)?\.db|openclaw-agent\.sqlite")
CHAT_EXPORT = re.compile(r"conversations(-\d+)?\.json")
_OF_CHAT_EXPORT = re.compile(rf"{CHAT_EXPORT.pattern}|memories\.json|projects(\.json)?")
_NEVER_NOTES = (".git", ".DS_Store", "__MACOSX", "__pycache__")
_FOLDERS = {
    **dict.fromkeys(("node_modules", "site-packages"), "other people's packages"),
    **dict.fromkeys(("tool-results", "tool-outputs", "subagents"), "tools' and subagents' output"),
}
_PROGRAMS_OWN = "a program's own files, beside its conversations"


def walk(folder: Path, omissions: Omissions) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        raise UsageError(f"cannot read {error.filename}: {error.strerror}")

    root = folder.resolve()
    in_git = any((above / ".git").exists() for above in root.parents)
    ignored = _ignored_by_git(folder) if in_git else set()
    for parent, folders, files in os.walk(folder, onerror=refuse):
        names = sorted([*folders, *files])
        ignored |= _ignored_by_git(Path(parent)) if ".git" in names else set()
        only, below = _conversations_among(names), set(folders)
        folders.clear()
        for name in names:
            path = Path(parent, name)
            if name in _NEVER_NOTES:
                continue
            if path in ignored:
                reason: str | None = "git ignores it; name it to read it"
            elif only is not None and name not in only:
                reason = _PROGRAMS_OWN
            else:
                reason = _by_name(path, name in below) or _by_target(path, root)
            if reason:
                omissions.add(reason, path)
            elif name in below:
                folders.append(name)
            else:
                yield path


def in_archive(archive: str, members: Collection[PurePath], omissions: Omissions) -> list[PurePath]:
    """The members to read."""
    is_export = any(CHAT_EXPORT.fullmatch(member.name) for member in members)
    wanted = []
    for member in sorted(members):
        if any(part in _NEVER_NOTES for part in member.parts):
            continue
        reasons = [*(_by_name(above, True) for above in member.parents), _by_name(member, False)]
        if is_export and not any(map(_OF_CHAT_EXPORT.fullmatch, member.parts[-2:])):
            reasons = [_PROGRAMS_OWN]
        elif member.suffix.lower() in (".zip", ".db", ".sqlite"):
            reasons = ["unzip it first"]
        if reason := next(filter(None, reasons), None):
            omissions.add(reason, f"{archive}/{member}")
        else:
            wanted.append(member)
    return wanted


def _conversations_among(names: list[str]) -> Collection[str] | None:
    """In a client's folder or a chat export, the rest is tool output, uploads and settings."""
    if ".project_root" in names:
        return ("chats",)
    if "agent-transcripts" in names:
        return ("agent-transcripts",)
    if {"chat.html", "users.json"} & {*names} and any(map(CHAT_EXPORT.fullmatch, names)):
        return [*filter(_OF_CHAT_EXPORT.fullmatch, names)]
    return [*filter(_DATABASE.fullmatch, names)] or None


def _by_name(path: PurePath, is_folder: bool) -> str | None:
    name = path.name
    hidden = name.startswith(".") and name not in (".cursor", ".cursorrules")
    if hidden or (path.parent.name == ".cursor" and name != "rules"):
        return "hidden; name it to read it"
    if is_folder:
        return _FOLDERS.get(name)
    known = name.lower().endswith((*_SUFFIXES, ".zip")) or _DATABASE.fullmatch(name)
    return None if known else "another kind of file"


def _by_target(path: Path, root: Path) -> str | None:
    if path.is_symlink() and not Path(os.path.realpath(path)).is_relative_to(root):
        return "a link that leads out of the folder"
    return None if os.path.isfile(path) or os.path.isdir(path) else "not a regular file"  # noqa: PTH112, PTH113


def _ignored_by_git(folder: Path) -> set[Path]:
    """Nothing, if it is the folder itself that is ignored: that one was asked for."""
    # The repository's own settings may name a monitor, which git would run.
    git = ["git", "-C", str(folder), "-c", "core.fsmonitor="]

    def run(*arguments: str) -> subprocess.CompletedProcess[bytes]:
        return subprocess.run([*git, *arguments], capture_output=True, stdin=subprocess.DEVNULL)

    try:
        if not (folder / ".git").exists() and run("check-ignore", "-q", "./").returncode == 0:
            return set()
        listed = run("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
    except OSError as error:
        cause = str(error)
    else:
        cause = listed.stderr.decode(errors="replace")
        if not listed.returncode or "not a git repository" in cause:
            return {folder / os.fsdecode(name) for name in listed.stdout.split(b"\0") if name}
    raise UsageError(f"git cannot say what it ignores in {folder} ({one_line(cause)}); name files")
