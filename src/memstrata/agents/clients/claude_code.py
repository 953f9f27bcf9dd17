"""Claude Code."""

from dataclasses import dataclass
from pathlib import Path

from memstrata.agents.clients.client import Client, folder_from
from memstrata.agents.config import snippets
from memstrata.agents.config.documents import Table
from memstrata.agents.config.launch import Launch
from memstrata.agents.config.parts import Hooks, OwnFile, Part, Server

_NAME = "claude-code"
# Otherwise the model has to search for the tools before it can call one.
_FIELDS = {"alwaysLoad": True}


@dataclass(frozen=True)
class _SharedHooks(Hooks):
    """The file that a team commits. It is not read from a subfolder, so it is for them alone."""

    def add(self, document: Table, launch: Launch) -> None:
        if launch.portable:
            super().add(document, launch)
        else:
            self.remove(document)


def _folder() -> Path:
    return folder_from("CLAUDE_CONFIG_DIR", Path.home() / ".claude")


def _servers() -> Path:
    return folder_from("CLAUDE_CONFIG_DIR", Path.home()) / ".claude.json"


def _skill(folder: Path) -> Part:
    path = folder / "skills" / "memstrata" / "SKILL.md"
    return OwnFile(path, lambda launch: snippets.skill(launch.for_model("posix")))


CLIENT = Client(
    name=_NAME,
    program="claude",
    folder=_folder,
    user=lambda: [
        Hooks(_folder() / "settings.json", _NAME),
        Server(_servers(), fields=_FIELDS),
        _skill(_folder()),
    ],
    project=lambda root: [
        _SharedHooks(root / ".claude" / "settings.json", _NAME),
        Server(root / ".mcp.json", fields=_FIELDS),
        _skill(root / ".claude"),
    ],
    local=lambda root: [
        Hooks(root / ".claude" / "settings.local.json", _NAME),
        Server(_servers(), ("projects", root.as_posix(), "mcpServers"), _FIELDS),
    ],
    history=lambda: _folder().glob("projects/*/*.jsonl"),
    steps=("Start a new Claude Code conversation.",),
    project_steps=("Approve the memstrata server if Claude Code asks.",),
)
