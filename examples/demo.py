"""Two conversations with a coding agent, through the hooks that `memstrata setup` installs.

The agent's part is scripted. What it is given is memstrata's real output. Everything is written to
a scratch folder, except the embedding model, which is downloaded once.
"""

import json
import os
import subprocess
import tempfile
import uuid
from datetime import UTC, datetime, timedelta
from pathlib import Path

MONDAY = [
    ("user", "Customers were charged twice last night, find out why. Always use pnpm, never npm."),
    ("assistant", "The Stripe webhook was retried and handled twice. I added an idempotency key."),
]
FRIDAY = "Someone got billed twice again. Any idea?"


class Conversation:
    """Plays Claude Code's part: it writes the transcript, and runs the installed hooks."""

    def __init__(self, project, days_ago):
        self.project, self.name = project, str(uuid.uuid4())
        self.time = datetime.now(UTC) - timedelta(days=days_ago)
        self.transcript = project.parent / f"{self.name}.jsonl"

    def say(self, role, text):
        line = {"type": role, "uuid": str(uuid.uuid4()), "sessionId": self.name}
        line |= {"timestamp": self.time.isoformat(), "message": {"role": role, "content": text}}
        with self.transcript.open("a", encoding="utf-8") as file:
            print(json.dumps(line), file=file)
        print(f"  {'you' if role == 'user' else 'agent'}: {text}")

    def hook(self, name, **fields):
        settings = json.loads((self.project / ".claude" / "settings.local.json").read_text())
        [entry] = settings["hooks"][name][0]["hooks"]
        event = {"hook_event_name": name, "session_id": self.name, "cwd": str(self.project)}
        event |= {"transcript_path": str(self.transcript), **fields}
        reply = run(entry["command"], self.project, input=json.dumps(event), shell=True)
        if reply.strip():
            print(json.loads(reply)["hookSpecificOutput"]["additionalContext"])


def run(command, folder, **options):
    options |= {"cwd": folder, "check": True, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    return subprocess.run(command, **options).stdout


def main(scratch):
    for name in [name for name in os.environ if name.startswith(("MEMSTRATA_", "CLAUDE_"))]:
        del os.environ[name]
    os.environ.setdefault("HF_HOME", str(Path.home() / ".cache" / "huggingface"))
    os.environ.update(HOME=str(scratch), MEMSTRATA_HOME=str(scratch / "memstrata"))
    project = scratch / "shop"
    project.mkdir()
    print(run(["memstrata", "setup", "claude-code", "--project", "--no-history"], project))

    print("Monday")
    monday = Conversation(project, days_ago=4)
    for role, text in MONDAY:
        monday.say(role, text)
    monday.hook("Stop")
    monday.hook("SessionEnd")

    print("\nFriday, in a new conversation")
    friday = Conversation(project, days_ago=0)
    friday.hook("SessionStart", source="startup")
    friday.say("user", FRIDAY)
    friday.hook("UserPromptSubmit", prompt=FRIDAY)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
