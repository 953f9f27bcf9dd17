"""How each client calls a hook and reads its answer."""

import json
import os
from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

from memstrata.core.formats import json_lines
from memstrata.core.formats.noise import answered, spoken
from memstrata.core.workspace import local_path
from memstrata.domain.errors import UsageError
from memstrata.text.json_values import mapping, sequence, string

Moment = Literal["start", "prompt", "reply", "stop", "compact", "end", "subagent"]
"""A `reply` is the user's answer to the agent's question, or their reason to refuse a tool."""

TIMEOUTS: Mapping[Moment, int] = {
    "start": 10,
    "prompt": 5,
    "reply": 5,
    "stop": 15,
    "compact": 15,
    "end": 3,
    "subagent": 10,
}
"""Seconds that `setup` asks the client to wait. Codex allows no more than 3 at the end."""
CAP = 2400
"""Tokens in one answer: under Claude Code's 10,000 characters and Codex's 2,500 tokens."""

_COMMON: Mapping[str, Moment] = {
    "SessionStart": "start",
    "UserPromptSubmit": "prompt",
    "Stop": "stop",
    "PreCompact": "compact",
}
EVENTS: Mapping[str, Mapping[str, Moment]] = {
    "claude-code": {**_COMMON, "SessionEnd": "end", "SubagentStart": "subagent"},
    "codex": {**_COMMON, "SessionEnd": "end"},
    "gemini": {
        "SessionStart": "start",
        "BeforeAgent": "prompt",
        "AfterTool": "reply",
        "AfterAgent": "stop",
        "PreCompress": "compact",
        "SessionEnd": "end",
    },
    "cursor": {
        "sessionStart": "start",
        "beforeSubmitPrompt": "prompt",
        "afterAgentResponse": "stop",
        "preCompact": "compact",
        "sessionEnd": "end",
    },
    # These two are sent by our own plugins.
    "opencode": {**_COMMON, "UserReply": "reply"},
    "openclaw": _COMMON,
}
WITH_TRANSCRIPT = ("claude-code", "codex")
"""The others' words are taken from the events, since their logs have no documented format."""
_ANSWER_FIELDS = {"gemini": "prompt_response", "cursor": "text"}


class Event(NamedTuple):
    client: str
    name: str
    moment: Moment | None
    """None if there is nothing to do."""
    conversation: str
    folder: str
    transcript: str = ""
    source: str = ""
    """Why a conversation starts, or who sent a prompt."""
    turn: str = ""
    prompt: str = ""
    answer: str = ""
    agent: str = ""
    """The subagent that it is about."""
    kept: bool = True
    """False if the user asked the client not to keep this conversation."""


def read_event(client: str, data: bytes) -> Event:
    try:
        fields = json.loads(data)
    except (ValueError, RecursionError) as error:
        where = f" at character {error.pos}" if isinstance(error, json.JSONDecodeError) else ""
        raise UsageError(f"standard input is not valid JSON{where}") from None
    if not isinstance(fields, dict):
        raise UsageError("standard input must be one JSON object, the client's event")

    def text(*names: str) -> str:
        return next((value for name in names if (value := _text(fields.get(name)))), "")

    # Cursor runs the hooks in Claude Code's settings too, and sends them its own events.
    client = "cursor" if "cursor_version" in fields else client
    name = text("hook_event_name")
    if not name or not (conversation := text("session_id", "conversation_id")):
        raise UsageError("the event must have a hook_event_name, and a session_id")
    moment = EVENTS[client].get(name)
    if moment is None and name != "stop":
        raise UsageError(f"{client} has no event {name[:40]!r} that memstrata handles")
    # Gemini announces an automatic compression before every request, and then seldom does one.
    announced = name == "PreCompress" and text("trigger") == "auto"
    if announced or (text("agent_id") and moment != "subagent"):
        moment = None
    prompt = text("prompt") or (_answers(fields) if moment == "reply" else "")
    answer = text(_ANSWER_FIELDS.get(client, "last_assistant_message"))
    return Event(
        client,
        name,
        moment,
        conversation,
        folder=_folder(client, fields),
        transcript=text("transcript_path") if client in WITH_TRANSCRIPT else "",
        source=text("source"),
        turn=text("turn_id", "generation_id", "timestamp"),
        prompt=spoken(prompt),
        answer="" if answer == "[no response text]" else answer,
        agent=text("agent_id"),
        kept=not (client == "codex" and fields.get("transcript_path", "") is None),
    )


def reply(client: str, event: Event | None, context: str) -> str:
    """What to print so that `context`, if there is any, reaches the model."""
    if event and event.client == "cursor":
        go_on = {"continue": True} if event.name == "beforeSubmitPrompt" else {}
        return json.dumps(go_on | ({"additional_context": context} if context else {}))
    if event is None or not context:
        # Claude Code and Codex would take `{}` as well, but the others want nothing except JSON.
        return "" if client in WITH_TRANSCRIPT else "{}"
    output = {"hookEventName": event.name, "additionalContext": context}
    return json.dumps({"hookSpecificOutput": output})


def _text(value: object) -> str:
    """A client may send any type, a NUL, or half of an emoji."""
    if not isinstance(value, str):
        return ""
    return value.replace("\0", "").encode(errors="replace").decode()


def _folder(client: str, fields: Mapping[str, Any]) -> str:
    # Claude Code's `cwd` follows the agent's `cd`, which does not move it to another project.
    started_in = os.environ.get("CLAUDE_PROJECT_DIR") if client == "claude-code" else None
    roots = fields.get("workspace_roots")
    root = _text(roots[0]) if isinstance(roots, list) and roots else ""
    return str(local_path(started_in or root or _text(fields.get("cwd")) or "."))


def _answers(fields: Mapping[str, Any]) -> str:
    """What the user picked or typed when the agent asked. Gemini numbers them, in JSON text."""
    result = string(mapping(fields.get("tool_response")).get("llmContent"))
    numbered = mapping(mapping(json_lines.value_in(result)).get("answers"))
    numbered |= {str(at): answer for at, answer in enumerate(sequence(fields.get("answers")))}
    questions = enumerate(sequence(mapping(fields.get("tool_input")).get("questions")))
    pairs = ((mapping(asked).get("question"), numbered.get(str(at))) for at, asked in questions)
    return _text(answered(pairs))
