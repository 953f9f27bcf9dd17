"""Where each client keeps its settings, and what is left for the user to do."""

import os
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple


class Files(NamedTuple):
    """One client's files, for the project or for the user. None where it has no such file."""

    hooks: Path | None = None
    server: Path | None = None
    instructions: Path | None = None


class Client(NamedTuple):
    user: Callable[[], Files]
    project: Callable[[Path], Files] | None
    steps: tuple[str, ...]
    project_steps: tuple[str, ...] = ()
    user_steps: tuple[str, ...] = ()


def _folder(variable: str, usual: Path) -> Path:
    return Path(os.environ.get(variable) or usual).expanduser()


def _claude_code(folder: Path, server: Path) -> Files:
    return Files(folder / "settings.json", server, folder / "skills" / "memstrata" / "SKILL.md")


def _claude_code_user() -> Files:
    servers = _folder("CLAUDE_CONFIG_DIR", Path.home()) / ".claude.json"
    return _claude_code(_folder("CLAUDE_CONFIG_DIR", Path.home() / ".claude"), servers)


def _codex(folder: Path, root: Path | None = None) -> Files:
    return Files(folder / "hooks.json", folder / "config.toml", (root or folder) / "AGENTS.md")


def _gemini(folder: Path, root: Path | None = None) -> Files:
    return Files(folder / "settings.json", folder / "settings.json", (root or folder) / "GEMINI.md")


def _cursor(root: Path, *, rules: bool) -> Files:
    folder = root / ".cursor"
    rule = folder / "rules" / "memstrata.mdc" if rules else None
    return Files(folder / "hooks.json", folder / "mcp.json", rule)


def _claude_desktop() -> Files:
    folders = {
        "darwin": Path.home() / "Library" / "Application Support",
        "win32": _folder("APPDATA", Path.home() / "AppData" / "Roaming"),
    }
    folder = folders.get(sys.platform) or _folder("XDG_CONFIG_HOME", Path.home() / ".config")
    return Files(server=folder / "Claude" / "claude_desktop_config.json")


def _openclaw() -> Files:
    workspace = _folder("OPENCLAW_WORKSPACE_DIR", Path.home() / ".openclaw" / "workspace")
    return Files(instructions=workspace / "AGENTS.md")


CLIENTS: Mapping[str, Client] = {
    "claude-code": Client(
        _claude_code_user,
        lambda root: _claude_code(root / ".claude", root / ".mcp.json"),
        (
            "Start a new Claude Code conversation.",
            "To bring in earlier conversations: memstrata ingest ~/.claude/projects",
        ),
        project_steps=("Approve the memstrata server when Claude Code asks.",),
    ),
    "codex": Client(
        lambda: _codex(_folder("CODEX_HOME", Path.home() / ".codex")),
        lambda root: _codex(root / ".codex", root),
        (
            "Start Codex, run /hooks and trust the memstrata hooks: it skips them until you do.",
            "To bring in earlier conversations: memstrata ingest ~/.codex/sessions",
        ),
        project_steps=("Trust this project in Codex, or it will not read .codex/.",),
    ),
    "gemini": Client(
        lambda: _gemini(_folder("GEMINI_CLI_HOME", Path.home()) / ".gemini"),
        lambda root: _gemini(root / ".gemini", root),
        ("Start a new Gemini CLI conversation.",),
        project_steps=("Trust this folder, and its new hooks, when Gemini CLI asks.",),
    ),
    "cursor": Client(
        lambda: _cursor(Path.home(), rules=False),
        lambda root: _cursor(root, rules=True),
        ("Restart Cursor, and turn on the memstrata server in its MCP settings.",),
        user_steps=(
            "Cursor's hooks cannot add to a prompt, so add this to your user rules: Before a task"
            " that may depend on earlier decisions, call memory_recall.",
        ),
    ),
    "claude-desktop": Client(
        _claude_desktop,
        None,
        (
            "Quit Claude Desktop and open it again.",
            "It has no hooks, so add this to your personal preferences in its settings: Call"
            " memory_load when a chat starts, and memory_add for what is worth keeping.",
        ),
    ),
    "openclaw": Client(
        _openclaw,
        None,
        (
            "Start a new OpenClaw conversation, and allow it to run memstrata.",
            "To bring in its notes, run this in its workspace: memstrata ingest MEMORY.md memory",
        ),
    ),
}


def project_root(folder: Path) -> Path | None:
    """The top of the git working copy, or else `folder`. None in the home folder and above it."""
    folder, home = folder.resolve(), Path.home().resolve()
    upward = [one for one in (folder, *folder.parents) if not home.is_relative_to(one)]
    return next((one for one in upward if (one / ".git").exists()), next(iter(upward), None))
