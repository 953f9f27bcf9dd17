"""Our entries in a client's settings: the hooks and the MCP server."""

from collections.abc import Iterator, Mapping, Sequence
from functools import reduce
from typing import Any

from memstrata.agents.config import shells
from memstrata.agents.config.documents import Table, part, remove_at
from memstrata.agents.config.launch import NAME, hook_words
from memstrata.agents.hooks.protocol import EVENTS, TIMEOUTS
from memstrata.domain.errors import UsageError

_REMOTE_FIELDS = {"url", "httpUrl"}
# Gemini announces an automatic compression before every request to the model.
_MATCHERS = {"PreCompress": "manual", "AfterTool": "ask_user"}


def our_hooks(document: Table, client: str) -> Iterator[tuple[str, list[Any], Table]]:
    """Each of our handlers, with its event's name and the list that holds it."""
    events = document.get("hooks")
    for event, entries in list(events.items()) if isinstance(events, dict) else ():
        for entry in list(entries) if isinstance(entries, list) else ():
            # Cursor lists handlers; the others list groups of them.
            holder = entry.get("hooks") if isinstance(entry, dict) else None
            holder, handlers = (
                (holder, holder[:]) if isinstance(holder, list) else (entries, [entry])
            )
            for handler in handlers:
                if isinstance(handler, dict) and hook_words(handler.get("command"), client):
                    yield event, holder, handler


def add_hooks(document: Table, client: str, words: list[str]) -> None:
    """A handler that is there is brought up to date where it stands, with what the user added."""
    if client == "cursor":
        document.setdefault("version", 1)
    events = part(document, "hooks", dict)
    present = {event: handler for event, _, handler in our_hooks(document, client)}
    command = {"command": shells.join(words, shells.native())}
    if client == "claude-code" and command["command"].startswith("& "):
        # It would choose Git Bash, where that is installed.
        command["shell"] = "powershell"
    for event, moment in EVENTS[client].items():
        timeout = TIMEOUTS[moment] * (1000 if client == "gemini" else 1)
        handler = {**command, "timeout": timeout}
        if event in present:
            present[event].update({**handler, **present[event], **command})
        elif client == "cursor":
            part(events, event, list).append(handler)
        else:
            named = {"name": NAME} if client == "gemini" else {}
            matcher = {"matcher": _MATCHERS[event]} if event in _MATCHERS else {}
            group = {**matcher, "hooks": [{**named, "type": "command", **handler}]}
            part(events, event, list).append(group)


def remove_hooks(document: Table, client: str) -> None:
    found = list(our_hooks(document, client))
    for event, holder, handler in found:
        holder.remove(handler)
        entries = document["hooks"][event]
        if not holder and holder is not entries:
            entries[:] = [
                entry
                for entry in entries
                if not isinstance(entry, dict) or entry.get("hooks") is not holder
            ]
        if not entries:
            del document["hooks"][event]
    if found and not document["hooks"]:
        del document["hooks"]
        if document == {"version": 1}:
            document.clear()


def our_server(document: Table, table: Sequence[str]) -> Mapping[str, Any] | None:
    entry: Any = document
    for name in (*table, NAME):
        entry = entry.get(name) if isinstance(entry, Mapping) else None
    return entry if isinstance(entry, Mapping) and not _REMOTE_FIELDS & entry.keys() else None


def add_server(
    document: Table,
    table: Sequence[str],
    words: list[str],
    environment: Mapping[str, str],
    fields: Mapping[str, Any],
) -> None:
    """Of the `fields`, a value that the user has set stays, and a list keeps their items."""
    servers = reduce(lambda outer, name: part(outer, name, dict), table, document)
    if NAME not in servers:
        env = {"env": dict(environment)} if environment else {}
        servers[NAME] = {"command": words[0], "args": words[1:], **fields, **env}
        return
    entry = part(servers, NAME, dict)
    if _REMOTE_FIELDS & entry.keys():
        raise UsageError(f'its server "{NAME}" is a remote one, which this would replace')
    entry.update(command=words[0], args=words[1:])
    for name, value in fields.items():
        if isinstance(value, list):
            held = part(entry, name, list)
            held.extend([item for item in value if item not in held])
        else:
            entry.setdefault(name, value)
    if isinstance(entry.get("env"), Mapping) and "MEMSTRATA_HOME" not in environment:
        # The hooks are about to use the usual folders, and the server must agree with them.
        entry["env"].pop("MEMSTRATA_HOME", None)
    if environment:
        part(entry, "env", dict).update(environment)


def remove_server(document: Table, table: Sequence[str]) -> None:
    if our_server(document, table) is not None:
        remove_at(document, (*table, NAME))
