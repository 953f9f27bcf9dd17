"""What learning adds to the Stop hook, and whether that grows with the store.

    python benchmarks/learning_cost.py [--sizes 10000 100000] [--folder KEPT]

The hook runs as a whole process after each turn of a month, with learning and with the learner
left out, in turns and on two copies of one store. The figures are processor time. The store's
vectors are stand-ins, and it holds more statements than a new one is compared with.
"""

import argparse
import json
import random
import resource
import shutil
import sys
import tempfile
from pathlib import Path
from statistics import mean
from unittest.mock import patch

import coding_talk
import fit_wording
import month

from memstrata import Memstrata
from memstrata.embedding.embedder import Embedder

CONVERSATIONS, COPIES_OF_A_STATEMENT = 4, 3
HOOK = "from memstrata.__main__ import main; main()"
NO_LEARNER = (
    "import sys, types; learner = sys.modules['memstrata.learning.learner'] = types.ModuleType('');"
    " learner.learn = lambda *_: None; "
)


def fill(home, size):
    project = month.Conversation(home, "project").folder
    said = [text for text, _ in fit_wording.lines("project", "personal")]
    vectors, rng = fit_wording.embedder().embed_texts(said), random.Random(1)
    statements = [
        {"conversation": f"said{copy}", "role": "user", "text": f"{text}, in part {copy}"}
        for copy in range(COPIES_OF_A_STATEMENT)
        for text in said
    ]
    settings = home / "store" / "config.toml"
    settings.parent.mkdir(exist_ok=True)
    settings.write_text('[learning]\nkeep = "off"')
    with patch.object(Embedder, "embed_texts", lambda _, texts: rng.choices(vectors, k=len(texts))):
        with Memstrata(home=settings.parent, workspace=project) as m:
            coding_talk.fill(m, size - len(statements))
            m.reindex()
            m.ingest(statements[:1])
        settings.unlink()
        with Memstrata(home=settings.parent, workspace=project) as m:
            m.ingest(statements)


def seconds_to_stop(conversation, turn, program):
    conversation.write_turn(turn)
    event = conversation.event("Stop", last_assistant_message=turn["steps"][-1])
    command = [sys.executable, "-c", program, "hook", "claude-code"]
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    month.run(conversation.home, command, conversation.folder, input=event)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def measure(filled, scratch):
    times = {HOOK: [], NO_LEARNER + HOOK: []}
    homes = {program: scratch / f"{filled.name}-{at}" for at, program in enumerate(times)}
    for home in homes.values():
        shutil.copytree(filled / "store", home / "store")
    past = json.loads((fit_wording.DATA.parent / "month-1.json").read_bytes())["conversations"]
    for one in past[:CONVERSATIONS]:
        talks = {name: month.Conversation(home, filled / "project") for name, home in homes.items()}
        for turn in one["turns"]:
            for program, conversation in talks.items():
                times[program].append(seconds_to_stop(conversation, turn, program))
    return [1000 * mean(seconds) for seconds in times.values()]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[10_000, 100_000])
    parser.add_argument("--folder", type=Path, help="keep the filled stores here, for another run")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for size in options.sizes:
            filled = (options.folder or Path(scratch)).absolute() / str(size)
            if not filled.exists():
                filled.mkdir(parents=True)
                fill(filled, size)
            learning, without = measure(filled, Path(scratch))
            print(
                f"{size} memories: {learning:.0f} ms with learning, {without:.0f} ms without,"
                f" {learning / without - 1:.0%} more"
            )


if __name__ == "__main__":
    main()
