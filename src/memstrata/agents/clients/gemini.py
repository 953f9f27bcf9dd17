"""Gemini CLI."""

from pathlib import Path

from memstrata.agents.clients.client import Client, folder_from
from memstrata.agents.config.launch import variables_in_force
from memstrata.agents.config.parts import Hooks, Part, Section, Server


def _folder() -> Path:
    return folder_from("GEMINI_CLI_HOME", Path.home()) / ".gemini"


def _parts(folder: Path, top: Path) -> list[Part]:
    # A server gets no variable that looks like a secret, unless its entry names it.
    named = {name: f"${{{name}:-}}" for name in variables_in_force()}
    return [
        Hooks(folder / "settings.json", "gemini", comments=True),
        Server(folder / "settings.json", variables=named, comments=True),
        Section(top / "GEMINI.md"),
    ]


CLIENT = Client(
    name="gemini",
    program="gemini",
    folder=_folder,
    user=lambda: _parts(_folder(), _folder()),
    project=lambda root: _parts(root / ".gemini", root),
    history=lambda: _folder().glob("tmp/*/chats/session-*.json*"),
    steps=("Start a new Gemini CLI conversation.",),
    project_steps=("Trust this folder, and its new hooks, when Gemini CLI asks.",),
)
