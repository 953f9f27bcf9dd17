"""One small, valid file of each format that `ingest` and `import` read, by file name."""

import io
import json
import zipfile
from pathlib import Path

import zstandard

from memstrata.capture.readers.inputs import Input
from tests.capture.readers import sessions
from tests.exports import kernle_export
from tests.transcripts import TIME, claude_line, codex_line, codex_message, jsonl

HERE = "@here@"
"""Stands for the test's folder until after the damage, so that no path leads out of it."""

_NOTES = """\
---
modified: 2026-02-03
---
# Greenhouse

- [Beds](beds.md) - readings
- [x] Order valves
  - brass ones

Before a frost:
1. Close the vents
2. Drain the hose

**Why:** it split once. <!-- check -->

```sh
vent --close
```

## Core Beliefs
| Bed | Area |
|-----|------|
| 4   | 9 m² |
"""
_TOPIC = "---\nname: Watering\ndescription: >\n  When to\nmetadata:\n  type: user\n---\nEarly.\n"
_TABLE = """\
Garden log
type,content,tags,date,speaker,importance,confidence
raw,"Bed four, ""low"" again",soil;beds,2026-02-03T10:00:00+01:00,Ana,0.7,80%
raw,Café opens at nine,,8 May 2026 10:00 GMT+2,,,
goal,Grow leeks,,1770112800,,,
"""


def _chatgpt():
    def node(parent, role, text):
        content = {"content_type": "text", "parts": [text]}
        message = {"author": {"role": role}, "create_time": 1770112860.5, "content": content}
        return {"parent": parent, "message": message | {"recipient": "all", "metadata": {}}}

    mapping = {"a": node(None, "user", "Where to?"), "b": node("a", "assistant", "Lisbon")}
    return json.dumps([{"id": "g1", "current_node": "b", "mapping": mapping}])


def _claude_ai():
    first = {"uuid": "1", "sender": "human", "text": "Where to?", "created_at": TIME}
    second = {"uuid": "2", "parent_message_uuid": "1", "sender": "assistant"}
    second["content"] = [{"type": "text", "text": "Lisbon"}]
    return json.dumps([{"uuid": "k1", "chat_messages": [first, second]}])


def piped(text, name=None):
    """Text as an input that is not on disk."""
    data = text.encode()
    return Input(str(name), name and Path(name), len(data), lambda: io.BytesIO(data), True)


def _zipped():
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, text in {"notes/é.md": _TOPIC, "talk.jsonl": _CLAUDE_CODE}.items():
            archive.writestr(zipfile.ZipInfo(name), text, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


_CLAUDE_CODE = jsonl(
    claude_line("u1", "user", "<system-reminder>Be good</system-reminder>\nUse pnpm", HERE),
    claude_line("u2", "assistant", [{"type": "text", "text": "Done"}, {"type": "tool_use"}], HERE),
    {"type": "attachment", "attachment": {"type": "queued_command", "prompt": "And lint"}},
)
_CODEX = jsonl(
    codex_line("session_meta", id="r1", cwd=HERE, source={}),
    codex_message("user", "Use pnpm"),
    codex_line("event_msg", type="item_completed", item={"type": "AgentMessage", "content": "Yes"}),
)
_MESSAGE = {"id": 1, "conversation": "c", "speaker": "Ana", "time": TIME, "text": "Hello"}
_MEM0 = {
    "id": "m",
    "memory": "Likes tea",
    "user_id": "ana",
    "categories": ["a"],
    "created_at": TIME,
}
_GRAPH = jsonl(
    {"type": "entity", "name": "Ada", "entityType": "person", "observations": ["likes tea"]},
    {"type": "relation", "from": "Ada", "to": "Acme", "relationType": "works_at"},
)

TRANSCRIPTS = {"claude-code.jsonl": _CLAUDE_CODE.encode(), "codex.jsonl": _CODEX.encode()}
_FOR_BOTH = {
    "MEMORY.md": _NOTES.encode(),
    "topic.md": _TOPIC.encode(),
    "mem0.json": json.dumps({"results": [_MEM0]}).encode(),
    "graph.jsonl": _GRAPH.encode(),
}
FOR_INGEST = {
    **TRANSCRIPTS,
    **_FOR_BOTH,
    "messages.jsonl": jsonl(_MESSAGE, {"role": "assistant", "content": "Hi"}).encode(),
    "messages.json": json.dumps({"messages": [_MESSAGE, _MESSAGE | {"id": 2}]}).encode(),
    "chatgpt.json": _chatgpt().encode(),
    "claude-ai.json": _claude_ai().encode(),
    "codex.jsonl.zst": zstandard.compress(_CODEX.encode()),
    "gemini.jsonl": sessions.gemini().encode(),
    "opencode.json": json.dumps(sessions.opencode_session(HERE)).encode(),
    "cursor.jsonl": sessions.cursor().encode(),
    "openclaw.jsonl": sessions.openclaw(HERE).encode(),
    "aider.md": sessions.AIDER.encode(),
    "specstory.md": sessions.SPECSTORY.encode(),
    "screen.txt": sessions.CLAUDE_CODE_SCREEN.encode(),
    "shared.md": sessions.GEMINI_SHARED.encode(),
    "slack.json": sessions.SLACK_DAY.encode(),
    "archive.zip": _zipped(),
}
FOR_IMPORT = {
    **_FOR_BOTH,
    "rows.csv": _TABLE.encode(),
    "kernle.json": json.dumps(kernle_export()).encode(),
}
