"""What `setup` keeps in a client's files: each kind of part can be written, found and removed."""

import json
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from importlib.resources import files
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from memstrata.agents.config import documents, entries, shells, snippets
from memstrata.agents.config.documents import Edit, Table
from memstrata.agents.config.launch import NAME, PROJECTS_FLAG, Launch
from memstrata.agents.hooks.protocol import EVENTS
from memstrata.settings import DEFAULT_STACK


class Start(NamedTuple):
    """One place in a file where the client is told to start memstrata."""

    words: list[str]
    event: str | None = None
    """None for the MCP server."""
    entry: Mapping[str, Any] = {}
    """The handler or the server, as the client's settings have it."""

    @property
    def relays(self) -> bool:
        return PROJECTS_FLAG in self.words


@dataclass(frozen=True)
class Part:
    path: Path
    relayed: bool = field(default=True, kw_only=True)
    """Whether a relay has this one of the user's parts. It never has instructions."""
    holds: ClassVar[str] = "instructions"

    def edit(self, launch: Launch | None) -> Edit:
        """With no `launch`, the edit that takes the part out."""
        raise NotImplementedError

    def starts(self, text: str) -> list[Start]:
        """What the part starts, given the text of its file."""
        return []


@dataclass(frozen=True)
class Settings(Part):
    """A part of a JSON or TOML file."""

    comments: bool = field(default=False, kw_only=True)
    """Whether the client allows comments in its JSON."""

    def add(self, document: Table, launch: Launch) -> None:
        raise NotImplementedError

    def remove(self, document: Table) -> None:
        raise NotImplementedError

    def edit(self, launch: Launch | None) -> Edit:
        change = partial(self.add, launch=launch) if launch else self.remove
        if self.path.suffix == ".toml":
            return documents.toml_edit(change)
        return documents.json_edit(change, comments=self.comments)

    def read(self, text: str) -> Table:
        if self.path.suffix == ".toml":
            return documents.read_toml(text)
        return documents.read_json(text, comments=self.comments)


@dataclass(frozen=True)
class Hooks(Settings):
    client: str
    holds = "hooks"

    def add(self, document: Table, launch: Launch) -> None:
        entries.add_hooks(document, self.client, launch.hook(self.client))

    def remove(self, document: Table) -> None:
        entries.remove_hooks(document, self.client)

    def starts(self, text: str) -> list[Start]:
        found = entries.our_hooks(self.read(text), self.client)
        return [Start(shells.split(hook["command"]), event, hook) for event, _, hook in found]


@dataclass(frozen=True)
class Server(Settings):
    table: tuple[str, ...] = ("mcpServers",)
    fields: Mapping[str, Any] = field(default_factory=dict)
    """What this client needs in the entry besides the command."""
    variables: Mapping[str, str] = field(default_factory=dict)
    """For a client that would keep these from the server."""
    workspace: Path | None = None
    """For a client that starts servers in a folder of its own choosing."""
    holds = "MCP server"

    def add(self, document: Table, launch: Launch) -> None:
        words = launch.server(None if launch.portable else self.workspace)
        environment = {**self.variables, **launch.environment}
        entries.add_server(document, self.table, words, environment, self.fields)

    def remove(self, document: Table) -> None:
        entries.remove_server(document, self.table)

    def starts(self, text: str) -> list[Start]:
        entry = entries.our_server(self.read(text), self.table)
        if entry is None:
            return []
        args = entry.get("args")
        words = [entry.get("command"), *(args if isinstance(args, list) else ())]
        return [Start(list(map(str, words)), None, entry)]


@dataclass(frozen=True)
class Listing(Settings):
    """A project's line in a relay's list."""

    root: Path
    holds = "the projects that are set up"

    def add(self, document: Table, launch: Launch) -> None:
        options = {"stack": launch.stack != DEFAULT_STACK and launch.stack, "home": launch.home}
        document[str(self.root)] = {name: value for name, value in options.items() if value}

    def remove(self, document: Table) -> None:
        document.pop(str(self.root), None)


@dataclass(frozen=True)
class Section(Part):
    """Instructions between markers, in a Markdown file of the user's."""

    words: Callable[[str], str] = snippets.instructions

    def edit(self, launch: Launch | None) -> Edit:
        body = self.words(launch.for_model(shells.native())) if launch else None
        return documents.section_edit(NAME, body)


@dataclass(frozen=True)
class OwnFile(Part):
    text: Callable[[Launch], str]

    def edit(self, launch: Launch | None) -> Edit:
        return documents.file_edit(snippets.MARK, self.text(launch) if launch else None)


@dataclass(frozen=True)
class Plugin(Part):
    """JavaScript that calls `memstrata hook`, for a client with plugins in place of hooks."""

    client: str
    serves: bool = False
    """Whether it also gives the client the MCP server."""
    holds = "plugin"

    def edit(self, launch: Launch | None) -> Edit:
        return documents.file_edit(snippets.MARK, self._script(launch) if launch else None)

    def starts(self, text: str) -> list[Start]:
        line = re.search(r"(?m)^const LAUNCH = (.*)", text)
        launch = documents.read_json(line[1] if line else "")
        hooks = [Start(launch["hook"], event) for event in EVENTS[self.client] if launch]
        return [*hooks, *([Start(launch["server"])] if "server" in launch else [])]

    def _script(self, launch: Launch) -> str:
        server = {"server": launch.server(), "environment": launch.environment}
        settings = {"hook": launch.hook(self.client), **(server if self.serves else {})}
        folder = files("memstrata.agents.clients")
        code = [(folder / f"{name}.js").read_text("utf-8") for name in ("calling", self.client)]
        return "\n".join([f"// {snippets.MARK}\nconst LAUNCH = {json.dumps(settings)}\n", *code])
