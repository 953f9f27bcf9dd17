"""Which server, if any, the hooks, MCP and the commands use in a folder. Only the user decides.

A client hands the `env` of a repository's settings to its hooks and MCP servers, and tools such as
direnv do the same for a shell. So a variable counts only if no tracked file holds its value, and
no well-known settings file, tracked or not, could have set it.
"""

import json
import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from memstrata.core.remote import tracked
from memstrata.core.remote.address import Address, checked_key, checked_url
from memstrata.core.workspace import birthmark, enclosing_tops, inode, is_tracked, locate
from memstrata.domain import limits
from memstrata.domain.errors import ForbiddenError, UsageError
from memstrata.domain.memory import digest
from memstrata.settings import DEFAULT_STACK, Folders

URL, KEY = "MEMSTRATA_URL", "MEMSTRATA_KEY"
DATABASE_URL = "MEMSTRATA_DATABASE_URL"
NO_SERVER = "none"

_FOR_USER = "*"
_SETS_VARIABLES = (
    *(".claude/*.json", ".mcp.json", ".codex/*.toml", ".codex/*.json", ".codex/.env"),
    *(".gemini/*.json", ".gemini/.env", ".cursor/*.json", ".vscode/*.json", "*.code-workspace"),
    *("opencode.json*", ".opencode/opencode.json*", ".env", ".env.local", ".envrc"),
    *("mise*.toml", ".mise*.toml", ".devcontainer.json", ".devcontainer/devcontainer.json"),
)
_PROSE = r"(?i)readme(\.txt)?|.*\.(md|mdx|markdown|rst|adoc)"
_ESCAPE = r"\\(?:u([0-9a-fA-F]{4})|U0000([0-9a-fA-F]{4})|x([0-9a-fA-F]{2})|\r?\n\s*)"

Entry = dict[str, Any]
"""The `url`, perhaps the `key` and, for a project, its `birthmark` and its `claims`."""
Saved = dict[str, dict[str, Entry]]
"""By stack, then by the project's folder or `*`."""


def chosen(
    folders: Folders, stack: str, workspace: Path, warn: Callable[[str], None]
) -> Address | None:
    """The variables win over what `setup --url` saved. None means this machine's own stack."""
    url = os.environ.get(URL, "").strip() or None
    if url and url.lower() == NO_SERVER and not any(_files_setting(URL, url, workspace)):
        return None
    saved = saved_for(folders, stack, workspace, warn)
    if url and url.rstrip("/") != saved.get("url"):
        url = _variable(folders, URL, workspace, warn)
    if url is None and (other := saved.get("resembles")):
        raise ForbiddenError(
            f"this looks like a copy of a project that was set up with `--url {other}`. To say"
            f" where this one keeps its memory, run `memstrata setup --url {other}`, or give"
            f" another URL or `{NO_SERVER}`"
        )
    if url is None and saved.get("url", NO_SERVER) == NO_SERVER:
        return None
    url = checked_url(url or saved["url"])
    if not (key := key_for(folders, url, saved, workspace, warn)):
        raise ForbiddenError(f"there is no key for {url}; set {KEY}, or use `setup --url`")
    address = Address(url, checked_key(key))
    if stack not in (DEFAULT_STACK, address.stack) and url != saved.get("url"):
        raise UsageError(
            f"{KEY} opens the stack {address.stack}, not {stack};"
            f" for this machine's own stacks, set {URL}={NO_SERVER}"
        )
    return address


def key_for(
    folders: Folders, url: str, saved: Entry, workspace: Path, warn: Callable[[str], None]
) -> str | None:
    """A key that was saved or set beside a URL is shown to no other server."""
    beside = os.environ.get(URL, "").strip()
    try:
        is_for_this = not beside or checked_url(beside) == url
    except UsageError:
        is_for_this = False
    given = _variable(folders, KEY, workspace, warn) if is_for_this else None
    return given or (saved.get("key") if url == saved.get("url") else None)


def _variable(
    folders: Folders, name: str, workspace: Path, warn: Callable[[str], None]
) -> str | None:
    """Its value, unless it is empty or may have come from the repository."""
    if not (value := os.environ.get(name, "").strip()):
        return None
    if doubt := next(_doubts(folders, name, value, workspace), None):
        warn(
            f"{name} is ignored, since {doubt} and a repository may not choose a"
            " server. To use one here, run `memstrata setup --url URL`."
        )
        return None
    return value


def _doubts(folders: Folders, name: str, value: str, workspace: Path) -> Iterator[str]:
    """A team's documents may give its URL. Nobody's own key stands in any tracked file."""
    yield from (f"{path} sets it" for path in _files_setting(name, value, workspace))
    for top in _project_folders(workspace):
        note = folders.data / "worktrees" / f"{digest(ascii((top, name)))}.tracked"
        found = tracked.holding(top, [value] if name == KEY else [name, value], note)
        if found is None:
            yield f"git cannot search {top} for it"
        for path in found or ():
            if name == KEY or not re.fullmatch(_PROSE, path.name):
                yield f"{path} holds it"


def refuse_repositorys_database(url: str, workspace: Path) -> None:
    """A file that git tracks came with the clone, and may not say where conversations go."""
    for path in _files_setting(DATABASE_URL, url, workspace) if url else ():
        in_git = any((folder / ".git").exists() for folder in path.parents)
        if in_git and is_tracked(path.parent, path):
            raise ForbiddenError(
                f"{path} sets {DATABASE_URL}, and a repository may not choose a database;"
                " set it in your shell, or in a file that git does not track"
            )


def _files_setting(name: str, value: str, workspace: Path) -> Iterator[Path]:
    for top in _project_folders(workspace):
        for pattern in _SETS_VARIABLES:
            yield from (path for path in top.glob(pattern) if _may_set(path, name, value))


def saved_file(folders: Folders) -> Path:
    """Beside the stacks, since people keep their settings folder in git."""
    return folders.data / "servers.json"


def save(
    folders: Folders, stack: str, project: Path | None, url: str, key: str | None = None
) -> None:
    """Keep the server of one project or, with None, of all the user's others."""
    from memstrata.core.formats.files import write_text

    path = saved_file(folders)
    if _is_a_repositorys(path, project or Path.home()):
        raise UsageError(
            f"{path} is inside a project, where a key could be committed. Move MEMSTRATA_HOME out"
            f" of it, or set {URL} and {KEY} in your shell"
        )
    saved = _read(path)
    entries, name = saved.setdefault(stack, {}), str(project or _FOR_USER)
    entry: Entry = {"url": url, **({"key": key} if key else {})}
    if project:
        entry |= {"birthmark": birthmark(project), "claims": sorted(_claims(project))}
        # The clone that was here before may have been moved.
        if mark := entries.get(name, {}).get("birthmark"):
            entries[mark] = entries[name]
        if mark := entry["birthmark"]:
            entries = {at: old for at, old in entries.items() if old.get("birthmark") != mark}
    saved[stack] = entries | {name: entry}
    write_text(path, json.dumps(saved, indent=2) + "\n", private=True)


def saved_for(folders: Folders, stack: str, workspace: Path, warn: Callable[[str], None]) -> Entry:
    """With `resembles`, the URL of a project that this one claims to be, if that is another."""
    if not (path := saved_file(folders)).exists():
        return {}
    # A repository's settings can move MEMSTRATA_HOME into the repository.
    if _is_a_repositorys(path, workspace):
        warn(f"{path} is ignored, since it lies in a project, which may not choose a server.")
        return {}
    entries = _read(path).get(stack, {})
    general = entries.pop(_FOR_USER, {})
    tops = list(dict.fromkeys(enclosing_tops(workspace))) if entries else []
    marked = {entry["birthmark"]: entry for entry in entries.values() if entry.get("birthmark")}
    for top in tops:
        if own := marked.get(birthmark(top)) or entries.get(str(top)):
            return own
    claims = {claim for top in tops for claim in _claims(top)}
    for entry in entries.values():
        differs = entry["url"] != general.get("url", NO_SERVER)
        if differs and claims.intersection(entry.get("claims", ())):
            return general | {"resembles": entry["url"]}
    return general


def _claims(top: Path) -> set[str]:
    """What makes two folders one project. A download can claim any remote, so it proves nothing."""
    place = locate(top, "")
    if place.in_git:
        return {*place.keys, *place.remotes}
    return {f"inode:{number}"} if (number := inode(top)) else set()


def _read(path: Path) -> Saved:
    try:
        saved: Saved = json.loads(path.read_bytes()) if path.exists() else {}
        if all(
            isinstance(entry["url"], str)
            and isinstance(entry.get("birthmark") or "", str)
            and all(isinstance(claim, str) for claim in entry.get("claims", ()))
            for stack in saved.values()
            for entry in stack.values()
        ):
            return saved
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        pass
    raise UsageError(f"cannot read {path}; delete it and run `memstrata setup --url` again")


def _is_a_repositorys(path: Path, workspace: Path) -> bool:
    around = _upward(path.parent)
    tops = {top for start in _starts(workspace) for top in _upward(start)[:1]}
    return any(folder in tops or (folder / ".git").exists() for folder in around)


def _project_folders(workspace: Path) -> Iterable[Path]:
    """Up to the top of the outermost repository. With none, any folder may be a download's top."""
    found: dict[Path, None] = {}
    for start in _starts(workspace):
        upward = _upward(start)
        tops = [at for at, folder in enumerate(upward, 1) if (folder / ".git").exists()]
        found |= dict.fromkeys([*upward[: max(tops, default=None)], *enclosing_tops(start)])
    return found


def _starts(workspace: Path) -> Iterator[Path]:
    """The client's folder counts too, since a repository's hook may name another workspace."""
    yield workspace
    with suppress(FileNotFoundError):
        yield Path.cwd()
        yield Path(os.environ.get("CLAUDE_PROJECT_DIR") or workspace)


def _upward(folder: Path) -> list[Path]:
    """Without the home folder and what holds it, which are the user's own."""
    folder, home = Path(os.path.realpath(folder)), Path(os.path.realpath(Path.home()))
    # A repository's settings can move HOME into the repository as well.
    if any((path / ".git").exists() for path in (home, *home.parents)):
        home = _accounts_home() or home
    return [path for path in (folder, *folder.parents) if not home.is_relative_to(path)]


def _accounts_home() -> Path | None:
    with suppress(ImportError, KeyError):
        import pwd

        return Path(os.path.realpath(pwd.getpwuid(os.getuid()).pw_dir))
    return None


def _may_set(path: Path, name: str, value: str) -> bool:
    """False only if each mention of `name` passes it on, or plainly gives it another value."""
    try:
        if not path.is_file():
            return False
        if path.stat().st_size > limits.MIB:
            return True
        text = path.read_bytes().replace(b"\0", b"").decode(errors="replace")
    except OSError:
        return False
    if ".json" not in path.name:
        text = re.sub(r"(?m)^[ \t]*#.*", "", text)
    text = re.sub(_ESCAPE, lambda m: chr(int(m[m.lastindex], 16)) if m.lastindex else "", text)
    own_value = rf"\$(?:{name}|\{{(?:env:|localEnv:)?{name}(?::-)?\}})|\{{env:{name}\}}"
    passed_on = rf"""{name}["']?\s*[:=]\s*(["'])(?:{own_value})\1(?=\s*(?:[,}}]|$))"""
    text = re.sub(rf"""(?m){passed_on}|["']{name}["'](?=\s*[,\]])""", "", text)
    # What follows the plain start of a value may be an escape or an expansion.
    starts = re.findall(rf"""(?i){name}(?:["']?\s*[:=][\s"']*([\w:/.@-]*))?""", text)
    return any(value.startswith(start) for start in starts)
