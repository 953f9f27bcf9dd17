"""Cursor."""

from pathlib import Path

from memstrata.agents.clients.client import Client
from memstrata.agents.config import shells, snippets
from memstrata.agents.config.launch import variables_in_force
from memstrata.agents.config.parts import Hooks, OwnFile, Part, Server


def _folder() -> Path:
    return Path.home() / ".cursor"


def _parts(folder: Path, root: Path | None = None) -> list[Part]:
    named = {name: f"${{env:{name}}}" for name in variables_in_force()}
    return [
        Hooks(folder / "hooks.json", "cursor"),
        # It would list a relay's server beside the project's own.
        Server(
            folder / "mcp.json",
            fields={"type": "stdio"},
            variables=named,
            workspace=root,
            relayed=False,
        ),
    ]


def _rule(root: Path) -> Part:
    path = root / ".cursor" / "rules" / "memstrata.mdc"
    return OwnFile(path, lambda launch: snippets.cursor_rule(launch.for_model(shells.native())))


CLIENT = Client(
    name="cursor",
    program="cursor",
    folder=_folder,
    user=lambda: _parts(_folder()),
    project=lambda root: [*_parts(root / ".cursor", root), _rule(root)],
    history=lambda: [
        path
        for path in _folder().glob("projects/*/agent-transcripts/**/*.jsonl")
        if path.parent.name != "subagents"
    ],
    steps=("Restart Cursor, and turn on the memstrata server in its MCP settings.",),
)
