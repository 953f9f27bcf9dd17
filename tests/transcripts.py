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


def ran(command, output="ok"):
    return "Bash", {"command": command}, output, False


def failed(command, output):
    return "Bash", {"command": command}, f"Exit code 1\n{output}", True


def edited(path):
    return "Edit", {"file_path": path, "old_string": "a", "new_string": "b"}, "Updated.", False


def claude_talk(turns, cwd, session="s1", time=TIME):
    """The lines of turns such as `[request, ran("make"), answer]`."""
    lines = []

    def add(role, content):
        uuid = f"{session}-{len(lines)}"
        lines.append(claude_line(uuid, role, content, cwd, sessionId=session, timestamp=time))

    for request, *steps in turns:
        add("user", request)
        for step in steps:
            if isinstance(step, str):
                add("assistant", [{"type": "text", "text": step}])
                continue
            call, (name, given, output, is_error) = f"toolu_{len(lines)}", step
            add("assistant", [{"type": "tool_use", "id": call, "name": name, "input": given}])
            result = {"tool_use_id": call, "content": output, "is_error": is_error}
            add("user", [{"type": "tool_result", **result}])
    return lines
