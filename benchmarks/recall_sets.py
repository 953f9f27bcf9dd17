"""The kinds of data that the ranker and the gate are fitted and measured on, in one shape.

LoCoMo, BEAM and PrefEval are public and are read from the paths given. The coding, personal and
multilingual sets in `data/` are model-written and model-labelled. `commits` is this repository's
own history: a conversation holds a commit's new lines, and the question is its subject.
"""

import gzip
import json
import subprocess
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from pathlib import Path

import coding_talk
import locomo
from locomo import Question

DATA = Path(__file__).parent / "data"
LAST_COMMIT = "d2f619a252d4ba8ccdc27d194a9b4de0e93f98da"
FILES_A_COMMIT, LINES_A_FILE = 6, 30
PREFERENCES_A_TOPIC = 3
BACKGROUND = 5000


@dataclass(frozen=True)
class Sample:
    memories: list[dict]
    """Messages as `ingest` takes them, and records, which have a `kind`. Each has an `id`."""
    questions: list[Question]
    unrelated: list[str] = field(default_factory=list)
    """Prompts that nothing here bears on."""
    background: int = 0
    """How many memories of a busy software project to store after these."""

    def store(self, m):
        """Fill a stack. Returns the `id` here of each memory, by its id there."""
        records = [one for one in self.memories if "kind" in one]
        ids = {m.remember(one["text"], kind=one["kind"]).id: one["id"] for one in records}
        m.ingest([one for one in self.memories if "kind" not in one], embed=False)
        ids |= {memory.id: memory.ref for memory in m.raw_list(limit=None)}
        if self.background:
            coding_talk.fill(m, self.background)
        m.reindex()
        return ids


def read_json(path):
    with (gzip.open if str(path).endswith(".gz") else open)(path, "rt", encoding="utf-8") as file:
        return json.load(file)


def all_kinds(locomo_path, beam_path, prefeval_path):
    histories, preferences = read_json(beam_path), read_json(prefeval_path)
    coding, personal, languages = map(written, ("dev", "personal", "languages"))
    of_code = [question.text for sample in coding for question in sample.questions]
    general = [prompt for sample in personal for prompt in sample.unrelated]
    of_projects = [one["text"] for history in histories[:4] for one in history["questions"]] * 3
    of_leisure = [
        one["request"]
        for topic, stated in preferences["topics"].items()
        if topic.startswith(("travel", "pet", "shop_mot", "shop_home"))
        for one in stated
    ]
    return {
        "locomo": [
            Sample(one.messages, one.questions, of_code[n::5])
            for n, one in enumerate(locomo.read_samples(locomo_path))
        ],
        "beam": beam(histories, of_leisure + general),
        "prefeval": prefeval(preferences, of_code + general + of_projects),
        "coding": coding,
        "coding, large": [together(written("dev", long_answers=True), BACKGROUND)],
        "commits": [commits(general)],
        "personal": [*personal, together(personal, BACKGROUND // 10)],
        "languages": [*languages, together(languages, BACKGROUND // 10)],
    }


def beam(histories, unrelated=()):
    return [
        Sample(
            history["messages"],
            [
                Question(q["text"], q["kind"], frozenset(q["evidence"]))
                for q in history["questions"]
            ],
            unrelated[n :: len(histories)],
        )
        for n, history in enumerate(histories)
    ]


def prefeval(data, unrelated, people=8):
    """Each person states three preferences on each topic, among chats about other things."""
    turns = [pair for chat in data["chats"] for pair in zip(chat[::2], chat[1::2], strict=False)]
    samples = []
    for person in range(people):
        share = slice(-PREFERENCES_A_TOPIC * (person + 1), -PREFERENCES_A_TOPIC * person or None)
        stated = [one for topic in data["topics"].values() for one in topic[share]]
        messages = []
        for n, one in enumerate(stated):
            before, after = (turns[(5 * person + 2 * n + k) % len(turns)] for k in (0, 1))
            said = [*before, {"speaker": "user", "text": one["statement"], "id": f"p{n}"}]
            said += [{"speaker": "assistant", "text": "Noted."}, *after]
            time = datetime(2026, 1, 1, tzinfo=UTC) + timedelta(days=n)
            messages += [
                {"id": f"{n}-{at}", "conversation": f"c{n}", "time": time} | message
                for at, message in enumerate(said)
            ]
        asked = [Question(p["request"], "", frozenset([f"p{n}"])) for n, p in enumerate(stated)]
        samples.append(Sample(messages, asked, unrelated[person::people]))
    return samples


def written(part, *, long_answers=False):
    """A sample for each group of about five memories, with the prompts written for it."""
    groups = defaultdict(lambda: Sample([], [], []))
    for line in (DATA / f"injection-{part}.jsonl").read_text(encoding="utf-8").splitlines():
        item = json.loads(line)
        sample = groups[item["group"]]
        if item.get("relevant"):
            sample.questions.append(Question(item["prompt"], "", frozenset(item["relevant"])))
        elif "prompt" in item:
            sample.unrelated.append(item["prompt"])
        else:
            if long_answers and item.get("speaker") == "assistant":
                item["text"] = coding_talk.padded(item["text"])
            # The coding sets have one exchange a group; the others, statements made apart.
            name = item["group"] if part in ("dev", "held-out") else item["id"]
            sample.memories.append(item | {"conversation": f"{part}-{name}"})
    return list(groups.values())


def together(samples, background):
    """First in the stack, so that being the newest does not help them."""
    parts = (
        [one for s in samples for one in getattr(s, name)] for name in Sample.__match_args__[:3]
    )
    return Sample(*parts, background)


def commits(unrelated):
    def git(*words):
        command = ["git", "-C", Path(__file__).parent.parent, *words]
        return subprocess.run(command, capture_output=True, check=True).stdout.decode(
            errors="replace"
        )

    messages, questions = [], []
    for line in git("log", "--reverse", "--format=%H %s", LAST_COMMIT).splitlines():
        commit, _, subject = line.partition(" ")
        diff = git("show", "--format=", "--unified=0", commit, "--", "*.py", "*.js", "*.md")
        said = []
        for change in diff.split("\n+++ b/")[1:]:
            path, *lines = change.splitlines()
            added = [one[1:] for one in lines if one.startswith("+")][:LINES_A_FILE]
            fence = "" if path.endswith(".md") else "```"
            said += ["\n".join([f"I changed {path}:", fence, *added, fence])] if added else []
        said = sorted(said, key=len, reverse=True)[:FILES_A_COMMIT]
        own = [
            {"id": f"{commit}-{n}", "conversation": commit, "role": "assistant", "text": text}
            for n, text in enumerate(said)
        ]
        messages += own
        questions += [Question(subject, "", frozenset(one["id"] for one in own))] if own else []
    return Sample(messages, questions, unrelated)
