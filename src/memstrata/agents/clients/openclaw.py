"""OpenClaw: the plugin `openclaw.js`, the MCP server, and instructions in each workspace."""

import json
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from memstrata.agents.clients.client import Client, folder_from
from memstrata.agents.config import documents, snippets
from memstrata.agents.config.documents import Table, part
from memstrata.agents.config.launch import NAME, SECRET_VARIABLES, Launch, variables_in_force
from memstrata.agents.config.parts import OwnFile, Part, Plugin, Section, Server, Settings
from memstrata.core.formats.decoding import read_text
from memstrata.domain.errors import UsageError
from memstrata.text.json_values import mapping, sequence, string

_MANIFESTS = {
    "package.json": {"name": NAME, "type": "module", "openclaw": {"extensions": ["./index.js"]}},
    "openclaw.plugin.json": {
        "id": NAME,
        "activation": {"onStartup": True},
        "configSchema": {"type": "object", "additionalProperties": False},
    },
}


class _Manifest(OwnFile):
    holds = "plugin"


@dataclass(frozen=True)
class _Permission(Settings):
    """A plugin sees no conversation until the settings say that it may."""

    holds = "permission for the plugin"

    def add(self, document: Table, launch: Launch) -> None:
        plugins = part(document, "plugins", dict)
        entry = part(part(plugins, "entries", dict), NAME, dict)
        entry["enabled"] = True
        part(entry, "hooks", dict)["allowConversationAccess"] = True
        if (allowed := sequence(plugins.get("allow"))) and NAME not in allowed:
            allowed.append(NAME)

    def remove(self, document: Table) -> None:
        allowed = sequence(mapping(document.get("plugins")).get("allow"))
        # An empty list would let every plugin load.
        if NAME in allowed and allowed[1:]:
            allowed.remove(NAME)
        documents.remove_at(document, ("plugins", "entries", NAME))


def _home() -> Path:
    return folder_from("OPENCLAW_HOME", Path.home())


def _path(written: str) -> Path:
    text = os.path.expandvars(written.strip())
    return _home() / text[2:] if text == "~" or text[:2] in ("~/", "~\\") else Path(text).absolute()


def _folder() -> Path:
    profile = os.environ.get("OPENCLAW_PROFILE", "").strip()
    suffix = "" if profile.lower() in ("", "default") else f"-{profile}"
    return _path(os.environ.get("OPENCLAW_STATE_DIR") or f"~/.openclaw{suffix}")


def _workspaces(config: Path) -> Iterator[Path]:
    """One for each agent. Among several, one that names none has a folder under its id."""
    try:
        settings = documents.read_json(read_text(config) if config.exists() else "", comments=True)
    except UsageError:
        settings = {}  # The edits of this file report the fault.
    agents = mapping(settings.get("agents"))
    listed = {string(mapping(agent).get("id")): agent for agent in sequence(agents.get("list"))}
    roster = mapping(agents.get("entries")) or listed or {"main": {}}
    shared = string(mapping(agents.get("defaults")).get("workspace"))
    usual = shared or os.environ.get("OPENCLAW_WORKSPACE_DIR") or str(_folder() / "workspace")
    for name, agent in roster.items():
        if own := string(mapping(agent).get("workspace")):
            yield _path(own)
        elif len(roster) == 1 or mapping(agent).get("default"):
            yield _path(usual)
        else:
            yield _path(shared) / name if shared else _folder() / f"workspace-{name}"


def _parts() -> list[Part]:
    config = _path(os.environ.get("OPENCLAW_CONFIG_PATH") or str(_folder() / "openclaw.json"))
    plugin, workspaces = _folder() / "extensions" / NAME, list(dict.fromkeys(_workspaces(config)))
    variables = {
        name: f"${{{name}}}" if name in SECRET_VARIABLES else value
        for name, value in variables_in_force().items()
    }
    return [
        Plugin(plugin / "index.js", "openclaw"),
        *(_manifest(plugin / name) for name in _MANIFESTS),
        _Permission(config, comments=True),
        Server(config, ("mcp", "servers"), {}, variables, workspaces[0], comments=True),
        *(Section(folder / "AGENTS.md", snippets.chat_instructions) for folder in workspaces),
    ]


def _manifest(path: Path) -> Part:
    text = json.dumps({**_MANIFESTS[path.name], "description": snippets.MARK}, indent=2)
    return _Manifest(path, lambda launch: text + "\n")


CLIENT = Client(
    name="openclaw",
    program="openclaw",
    folder=_folder,
    user=_parts,
    history=lambda: _folder().glob("agents/*/agent/openclaw-agent.sqlite"),
    steps=(
        "Restart the gateway: openclaw gateway restart",
        "To bring in its notes, run this in its workspace: memstrata ingest MEMORY.md memory",
    ),
)
