"""Which of our hooks a client's settings hold."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from memstrata.agents.setup.clients import CLIENTS, project_root
from memstrata.agents.setup.documents import read_json
from memstrata.agents.setup.entries import our_hooks
from memstrata.domain.errors import UsageError
from memstrata.formats.text import read_text


class Installed(NamedTuple):
    path: Path
    for_user: bool
    commands: Mapping[str, str]
    """By the name of the event."""
    disabled: bool = False
    fault: str | None = None
    """Why the file, which mentions us, cannot be read."""


def installed_hooks(client: str, folder: Path) -> list[Installed]:
    """The project's and then the user's, where there are any."""
    known, root = CLIENTS[client], project_root(folder)
    project = known.project(root).hooks if known.project and root else None
    paths = [(project, False), (known.user().hooks, True)]
    found = [_read(client, path, for_user) for path, for_user in paths if path and path.is_file()]
    return [one for one in found if one.commands or one.fault]


def _read(client: str, path: Path, for_user: bool) -> Installed:
    try:
        text = read_text(path)
        document = read_json(text if "memstrata" in text else "")
    except UsageError as error:
        return Installed(path, for_user, {}, fault=str(error))
    commands = {event: handler["command"] for event, _, handler in our_hooks(document, client)}
    return Installed(path, for_user, commands, disabled=document.get("disableAllHooks") is True)
