"""Claude Desktop, which has MCP servers and no hooks."""

import sys
from pathlib import Path

from memstrata.agents.clients.client import Client, folder_from
from memstrata.agents.config.launch import SECRET_VARIABLES, variables_in_force
from memstrata.agents.config.parts import Part, Server


def _folder() -> Path:
    folders = {
        "darwin": Path.home() / "Library" / "Application Support",
        "win32": folder_from("APPDATA", Path.home() / "AppData" / "Roaming"),
    }
    usual = folder_from("XDG_CONFIG_HOME", Path.home() / ".config")
    return folders.get(sys.platform, usual) / "Claude"


def _parts() -> list[Part]:
    # It passes on almost nothing of its own environment.
    values = {
        name: value for name, value in variables_in_force().items() if name not in SECRET_VARIABLES
    }
    path = _folder() / "claude_desktop_config.json"
    return [Server(path, variables=values, workspace=Path.home())]


CLIENT = Client(
    name="claude-desktop",
    program=None,
    folder=_folder,
    user=_parts,
    steps=(
        "Quit Claude Desktop and open it again.",
        "It has no hooks, so add this to your personal preferences in its settings: Call"
        " memory_load when a chat starts, and memory_add for what is worth keeping.",
    ),
)
