"""A month of work with a coding agent, through the installed Claude Code hooks.

    python benchmarks/month.py benchmarks/data/month-1.json [--verbose]

Nobody types a memory command. Each probe then opens a new conversation. It is helped if every
pattern in `needs` is in the start block or came with the prompt, and misled if it is not helped and
`stale` is there. A probe with no `needs` wants nothing. The months are model-written and
model-labelled.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import uuid
from collections import Counter
from datetime import UTC, datetime, timedelta
from pathlib import Path
from statistics import mean

PROGRAM = [sys.executable, "-m", "memstrata"]
VERDICTS = ("helped", "misled", "missed", "quiet", "noise")


def run(home, command, folder, **options):
    own = ("CLAUDE", "XDG_", "MEMSTRATA")
    env = {name: value for name, value in os.environ.items() if not name.startswith(own)}
    env.setdefault("HF_HOME", str(Path.home() / ".cache/huggingface"))
    env |= {"HOME": home, "MEMSTRATA_HOME": home / "store", "CLAUDE_PROJECT_DIR": folder}
    done = subprocess.run(
        command, cwd=folder, env=env, text=True, capture_output=True, check=True, **options
    )
    return done.stdout.strip()


class Conversation:
    """Plays the client: it writes the transcript, and calls the hooks that `setup` installed."""

    def __init__(self, home, project, days_ago=0):
        self.home, self.folder, self.id, self.parent = home, home / project, str(uuid.uuid4()), None
        if not self.folder.exists():
            self.folder.mkdir()
            run(home, ["git", "init", "-q"], self.folder)
            run(home, [*PROGRAM, "setup", "claude-code"], self.folder)
        self.time = datetime.now(UTC) - timedelta(days=days_ago)
        self.path = home / f"{self.id}.jsonl"

    def write(self, role, content, **extra):
        self.time = min(self.time + timedelta(seconds=20), datetime.now(UTC))
        line = {
            "type": role,
            "uuid": str(uuid.uuid4()),
            "parentUuid": self.parent,
            "sessionId": self.id,
            "cwd": str(self.folder),
            "timestamp": self.time.isoformat(timespec="milliseconds"),
            "message": {"role": role, "content": content},
        }
        self.parent = line["uuid"]
        with self.path.open("a", encoding="utf-8") as file:
            file.write(json.dumps(line | extra) + "\n")

    def event(self, name, **fields):
        place = {"session_id": self.id, "transcript_path": str(self.path), "cwd": str(self.folder)}
        return json.dumps({**place, "hook_event_name": name, **fields})

    def hook(self, name, **fields):
        """What the model is given."""
        given = ""
        for path in self.folder.glob(".claude/settings*.json"):
            for group in json.loads(path.read_bytes()).get("hooks", {}).get(name, []):
                for hook in group["hooks"]:
                    event = self.event(name, **fields)
                    said = run(self.home, hook["command"], self.folder, shell=True, input=event)
                    reply = json.loads(said or "{}").get("hookSpecificOutput", {})
                    given += reply.get("additionalContext", "")
        return given

    def write_turn(self, turn):
        self.write("user", turn["user"])
        for step in turn["steps"]:
            if isinstance(step, str):
                self.write("assistant", [{"type": "text", "text": step}])
                continue
            call = f"toolu_{uuid.uuid4().hex[:20]}"
            use = {"type": "tool_use", "id": call, "name": step["tool"], "input": step["input"]}
            result = {"tool_use_id": call, "content": step["output"], "is_error": step["error"]}
            self.write("assistant", [use])
            self.write("user", [{"type": "tool_result", **result}], toolUseResult=step["output"])


def live_through(home, past):
    conversation = Conversation(home, past["project"], past["days_ago"])
    conversation.hook("SessionStart", source="startup")
    for turn in past["turns"]:
        conversation.hook("UserPromptSubmit", prompt=turn["user"])
        conversation.write_turn(turn)
        conversation.hook("Stop", last_assistant_message=turn["steps"][-1])
    conversation.hook("SessionEnd", reason="prompt_input_exit")


def verdict_on(probe, start, addition):
    def given(pattern):
        return re.search(pattern, f"{start}\n{addition}", re.IGNORECASE)

    if not probe["needs"]:
        return "noise" if addition else "quiet"
    if all(map(given, probe["needs"])):
        return "helped"
    return "misled" if probe.get("stale") and given(probe["stale"]) else "missed"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("month", type=Path)
    parser.add_argument("--verbose", action="store_true", help="show what each probe got")
    options = parser.parse_args()
    month = json.loads(options.month.read_bytes())
    verdicts, starts, additions = Counter(dict.fromkeys(VERDICTS, 0)), [], []
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch)
        # Hooks download nothing, so a first search fetches the model.
        for words in (["remember", "A first memory."], ["search", "memory"]):
            run(home, [*PROGRAM, *words, "--stack", "warm"], home)
        for past in month["conversations"]:
            live_through(home, past)
        for probe in month["probes"]:
            conversation = Conversation(home, probe["project"])
            starts.append(conversation.hook("SessionStart", source="startup"))
            additions.append(conversation.hook("UserPromptSubmit", prompt=probe["prompt"]))
            verdict = verdict_on(probe, starts[-1], additions[-1])
            verdicts[verdict] += 1
            if options.verbose:
                print(f"## {verdict}: {probe['prompt']}", starts[-1], additions[-1], sep="\n")
    tokens = {
        "most tokens at the start": max(map(len, starts)) // 4,
        "mean tokens with a prompt": round(mean(map(len, additions)) / 4),
    }
    print(json.dumps({**verdicts, **tokens}))


if __name__ == "__main__":
    main()
