"""Made-up lines in the shapes that agents' clients write."""

import json

TIME = "2026-02-03T10:00:00.000Z"


def jsonl(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def claude_line(uuid, role, content, cwd, **extra):
    envelope = {"type": role, "uuid": uuid, "sessionId": "s1", "timestamp": TIME, "cwd": str(cwd)}
    return envelope | {"message": {"role": role, "content": content}} | extra


def codex_line(kind, **payload):
    return {"timestamp": TIME, "type": kind, "payload": payload}


def codex_message(role, text):
    block = {"type": "output_text" if role == "assistant" else "input_text", "text": text}
    return codex_line("response_item", type="message", role=role, content=[block])
