"""One made-up conversation as each program saves it. Each holds much that nobody said."""

import json
import sqlite3
from contextlib import closing

import zstandard

from tests.transcripts import TIME, jsonl

SAID = [("user", "Use pnpm"), ("model", "Done."), ("user", "yes"), ("user", "yes")]
MISSING = "npm: command not found"


def gemini_messages():
    def message(number, kind, content, **extra):
        return {"id": str(number), "timestamp": TIME, "type": kind, "content": content} | extra

    result = [{"functionResponse": {"response": {"output": f"Output: {MISSING}\nExit Code: 127"}}}]
    call = {"id": "t", "name": "run_shell_command", "args": {"command": "npm i"}}
    ran = call | {"status": "success", "result": result, "resultDisplay": MISSING}
    files = "\n--- Content from referenced files ---", "\nContent from @a:\n", "Always use tabs"
    return [
        message(0, "user", [{"text": "<session_context>\nlinux\n</session_context>"}]),
        message(1, "info", "An update is available."),
        message(2, "user", [{"text": text} for text in ("Use pnpm", *files)]),
        message(3, "gemini", "", toolCalls=[call | {"status": "scheduled"}]),
        *[message(3, "gemini", "", toolCalls=[ran])] * 2,
        message(4, "user", result),
        *[message(5, "gemini", [{"text": "Hmm", "thought": True}, {"text": "Done."}])] * 2,
        message(6, "user", "The text of a command", displayContent=[{"text": "yes"}]),
        message(7, "user", "yes"),
        message(8, "user", "<state_snapshot>Always use tabs</state_snapshot>"),
        message(9, "gemini", "Got it. Thanks for the additional context!"),
        message(10, "user", "yes"),
    ]


def gemini(**header):
    start = {"sessionId": "s1", "projectHash": "ab12", "kind": "main"} | header
    return jsonl(start, *gemini_messages(), {"$set": {"lastUpdated": TIME}})


def older_gemini():
    session = {"sessionId": "s1", "projectHash": "ab12", "messages": gemini_messages()}
    return json.dumps(session, indent=2)


def opencode_session(folder, name="s1", parent=None):
    def message(number, role, *parts, **extra):
        info = {"id": f"{name}m{number}", "sessionID": name, "role": role} | extra
        parts = [part | {"id": f"{info['id']}p{at}"} for at, part in enumerate(parts)]
        return {"info": info | {"time": {"created": 1770112800000}}, "parts": parts}

    def text(words, **extra):
        return {"type": "text", "text": words} | extra

    state = {"status": "completed", "input": {"command": "npm i"}, "output": MISSING}
    ran = {"type": "tool", "tool": "bash", "state": state | {"metadata": {"exit": 127}}}
    return {
        "info": {"id": name, "projectID": "p", "directory": str(folder), "parentID": parent},
        "messages": [
            message(1, "user", text("Always use tabs", synthetic=True), text("Use pnpm")),
            message(2, "assistant", {"type": "reasoning", "text": "Hmm"}, ran),
            message(3, "assistant", text("Done.")),
            message(4, "assistant", text("A summary"), summary=True),
            message(5, "user", text("yes"), summary={"diffs": []}),
            message(6, "user", text("yes")),
        ],
    }


def opencode_database(path, *sessions):
    with closing(sqlite3.connect(path)) as db, db:
        db.executescript(
            "PRAGMA journal_mode = WAL;"
            "CREATE TABLE session (id, parent_id, directory, time_created);"
            "CREATE TABLE message (id, session_id, time_created, data);"
            "CREATE TABLE part (id, message_id, data);"
        )
        for session in sessions:
            about = session["info"]
            row = about["id"], about["parentID"], about["directory"]
            db.execute("INSERT INTO session VALUES (?, ?, ?, 0)", row)
            for message in session["messages"]:
                info = message["info"]
                row = info["id"], about["id"], json.dumps(info)
                db.execute("INSERT INTO message VALUES (?, ?, 0, ?)", row)
                rows = [(part["id"], info["id"], json.dumps(part)) for part in message["parts"]]
                db.executemany("INSERT INTO part VALUES (?, ?, ?)", rows)


def cursor():
    def line(role, text):
        return {"role": role, "message": {"content": [{"type": "text", "text": text}]}}

    stamp = "<timestamp>Tuesday, Feb 3, 2026, 3:00 AM (UTC-7)</timestamp>"
    return jsonl(
        line(
            "user",
            f"{stamp}\n<rules>Always use tabs</rules>\n<user_query>\nUse pnpm\n</user_query>",
        ),
        line("assistant", "[REDACTED]"),
        line("assistant", "Done.\n\n[REDACTED]"),
        {"type": "turn_ended", "status": "success"},
        *[line("user", "<user_query>yes</user_query>")] * 2,
    )


def openclaw(folder):
    def line(number, role, content, **extra):
        message = {"role": role, "content": content} | extra
        return {"type": "message", "id": str(number), "timestamp": TIME, "message": message}

    envelope = (
        "System: [2026-02-03 10:00:00 UTC] Exec completed\n\n"
        'Conversation info (untrusted metadata):\n```json\n{\n  "sender": "Ana"\n}\n```\n\n'
    )
    mark = "⟦openclaw:ctx⟧"
    call = {"type": "toolCall", "id": "t", "name": "exec", "arguments": {"command": "npm i"}}
    result = {"toolCallId": "t", "toolName": "exec", "details": {"exitCode": 127}}
    return jsonl(
        {"type": "session", "id": "s1", "version": 3, "cwd": str(folder)},
        line(1, "user", f"{envelope}[Tue 2026-02-03 10:00 GMT] Use pnpm\n[message_id: 7]"),
        line(2, "assistant", [{"type": "thinking", "thinking": "Hmm"}, call]),
        line(3, "toolResult", MISSING, **result),
        line(4, "assistant", "[[reply_to_current]] Done."),
        line(5, "user", "Always use tabs", provenance={"kind": "inter_session"}),
        line(6, "user", "Read HEARTBEAT.md if it exists (workspace context)."),
        line(7, "assistant", "HEARTBEAT_OK"),
        {"type": "compaction", "id": "8", "summary": "Always use tabs"},
        line(9, "user", f"Sender: {mark}\n```json\n{{}}\n```\n\nyes\n\nContext: {mark}\nA topic"),
        line(10, "user", "yes"),
    )


def openclaw_database(path, **transcripts):
    """Takes the text of each session's file under its key. Every other event is compressed."""
    with closing(sqlite3.connect(path)) as db, db:
        db.executescript(
            "CREATE TABLE session_windows (session_id, session_key, created_at);"
            "CREATE TABLE transcript_events (session_id, seq, event_json, event_zstd);"
        )
        for key, text in transcripts.items():
            db.execute("INSERT INTO session_windows VALUES (?, ?, 0)", (key, f"agent:main:{key}"))
            for seq, line in enumerate(text.splitlines()):
                event = (None, zstandard.compress(line.encode())) if seq % 2 else (line, None)
                db.execute("INSERT INTO transcript_events VALUES (?, ?, ?, ?)", (key, seq, *event))


CLAUDE_CODE_SCREEN = (
    " ▐▛███▜▌   Claude Code v2\n▝▜█████▛▘  Opus\n\n❯ /model\n  ⎿  Set to Opus\n\n❯ Use pnpm\n\n"
    "● Bash(npm i)\n  ⎿  Always use tabs\n\n● Done.\n\n✻ Worked for 3s\n\n❯ yes\n\n❯ yes\n"
)
GEMINI_SHARED = "\n\n---\n\n".join(
    ("## USER 🧑\u200d💻\n\n" if who == "user" else "## MODEL ✨\n\n") + text
    for who, text in [
        SAID[0],
        ("model", '**Tool Command**:\n```json\n{\n  "name": "run"\n}\n```'),
        ("user", '**Tool Response**:\n```json\n{\n  "output": "Always use tabs"\n}\n```'),
        *SAID[1:],
    ]
)
AIDER = (
    "\n# aider chat started at 2026-02-03 10:00:00\n\n> Aider v0.86  \n\n#### /add a.py  \n"
    "> Added a.py  \n\n#### Use pnpm  \n\nDone.\n\n> Tokens: 2k  \n\n#### yes  \n\n#### yes  \n"
)
SPECSTORY = (
    "<!-- Generated by SpecStory, Markdown v2.1.0 -->\n\n# Tools (2026-02-03 10:00Z)\n\n"
    "_**User (2026-02-03 10:00:00Z)**_\n\nUse pnpm\n\n---\n\n_**Agent (model m, mode Agent)**_\n\n"
    "<think><details><summary>Thought</summary>Hmm</details></think>\n\n---\n\n"
    '<tool-use data-tool-name="Bash"><details>\n```\nopen fence</details></tool-use>\n\n---\n\n'
    "Done.\n\n---\n\n_**User (sidechain)**_\n\nAlways use tabs\n\n---\n\n"
    + "_**User**_\n\nyes\n\n---\n\n"
    * 2
)


def chat(user, agent, gap="\n\n"):
    marks = {"user": user, "model": agent}
    return "# Tools\n\n" + "".join(f"{marks[who]}{gap}{text}\n\n" for who, text in SAID)


SLACK_DAY = json.dumps(
    [
        {"type": "message", "subtype": "channel_join", "user": "U1", "text": "joined", "ts": "1.0"},
        {
            "type": "message",
            "user": "U1",
            "text": "<@U2> a &lt; b, see <https://a.example|the plan> in <#C1|ops>",
            "ts": "1770112800.000200",
        },
        {"type": "message", "subtype": "bot_message", "username": "ci", "text": "Red", "ts": "2.0"},
    ],
    indent=4,
)
SLACK_USERS = json.dumps(
    [{"id": "U1", "name": "ana", "profile": {"real_name": "Ana"}}, {"id": "U2", "name": "bo"}]
)
