"""OpenCode. One plugin, `opencode.js`, gives it both the hooks and the MCP server."""

from pathlib import Path

from memstrata.agents.clients.client import Client, folder_from
from memstrata.agents.config.parts import Part, Plugin


def _folder() -> Path:
    return folder_from("XDG_CONFIG_HOME", Path.home() / ".config") / "opencode"


def _parts(folder: Path) -> list[Part]:
    return [Plugin(folder / "plugins" / "memstrata.js", "opencode", serves=True)]


def _history() -> list[Path]:
    data = folder_from("XDG_DATA_HOME", Path.home() / ".local" / "share")
    return list(data.glob("opencode/opencode*.db"))


CLIENT = Client(
    name="opencode",
    program="opencode",
    folder=_folder,
    user=lambda: _parts(_folder()),
    project=lambda root: _parts(root / ".opencode"),
    history=_history,
    steps=("Start OpenCode again.",),
)
