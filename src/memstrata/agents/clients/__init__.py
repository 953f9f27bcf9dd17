"""The clients that `setup` can connect, each in a file of its own."""

from collections.abc import Mapping

from memstrata.agents.clients import (
    claude_code,
    claude_desktop,
    codex,
    cursor,
    gemini,
    openclaw,
    opencode,
)
from memstrata.agents.clients.client import Client

__all__ = ["CLIENTS", "Client"]

CLIENTS: Mapping[str, Client] = {
    module.CLIENT.name: module.CLIENT
    for module in (claude_code, codex, gemini, opencode, cursor, claude_desktop, openclaw)
}
