"""Codex CLI."""

from pathlib import Path

from memstrata.agents.clients.client import Client, folder_from
from memstrata.agents.config.launch import STORE_VARIABLES
from memstrata.agents.config.parts import Hooks, Part, Section, Server

_FIELDS = {
    # Hooks get the whole environment, and a server only the variables that are named here.
    "env_vars": ["MEMSTRATA_HOME", "MEMSTRATA_STACK", *STORE_VARIABLES],
    "omit_tools_from": ["deferred"],
}


def _folder() -> Path:
    return folder_from("CODEX_HOME", Path.home() / ".codex")


def _parts(folder: Path, top: Path) -> list[Part]:
    return [
        Hooks(folder / "hooks.json", "codex"),
        Server(folder / "config.toml", ("mcp_servers",), _FIELDS),
        Section(top / "AGENTS.md"),
    ]


CLIENT = Client(
    name="codex",
    program="codex",
    folder=_folder,
    user=lambda: _parts(_folder(), _folder()),
    project=lambda root: _parts(root / ".codex", root),
    history=lambda: _folder().glob("*sessions/**/rollout-*.jsonl*"),
    steps=("Start Codex, run /hooks and trust the memstrata hooks: it skips them until you do.",),
    project_steps=("Trust this project in Codex, or it will not read .codex/.",),
)
