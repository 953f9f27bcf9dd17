"""Reads a file in the layout of LoCoMo (Maharana et al., ACL 2024) for the recall benchmarks."""

import json
import re
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

CATEGORIES = {1: "multi-hop", 2: "temporal", 3: "open-domain", 4: "single-hop"}
TOP = 10


@dataclass(frozen=True)
class Question:
    text: str
    category: str
    evidence: frozenset[str]

    def recall(self, refs):
        """The share of the evidence that is among the first ten of `refs`."""
        return len(self.evidence.intersection(refs[:TOP])) / len(self.evidence)


@dataclass(frozen=True)
class Sample:
    name: str
    messages: list[dict]
    """As `ingest` takes them: one for each turn, and a conversation for each session."""
    questions: list[Question]


def read_samples(path):
    return [_sample(item) for item in json.loads(Path(path).read_text(encoding="utf-8"))]


def _sample(item):
    sessions = item["conversation"]
    messages = [
        _message(turn, name, sessions[f"{name}_date_time"])
        for name in sessions
        if re.fullmatch(r"session_\d+", name)
        for turn in sessions[name]
    ]
    refs = frozenset(message["id"] for message in messages)
    questions = [
        Question(asked["question"], CATEGORIES[asked["category"]], evidence)
        for asked in item["qa"]
        if asked["category"] in CATEGORIES and (evidence := refs.intersection(asked["evidence"]))
    ]
    return Sample(item["sample_id"], messages, questions)


def _message(turn, session, when):
    caption = f" [image: {turn['blip_caption']}]" if turn.get("blip_caption") else ""
    return {
        "id": turn["dia_id"],
        "conversation": session,
        "speaker": turn["speaker"],
        "time": datetime.strptime(when, "%I:%M %p on %d %B, %Y").replace(tzinfo=UTC).isoformat(),
        "text": turn["text"] + caption,
    }
