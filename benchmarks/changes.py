"""How often a fact that has changed is given in its earlier form alone.

    python benchmarks/changes.py

Each stack has an earlier statement, a later message that changes it, and twelve others, six of them
from other changes. The data is model-written, without sight of the rules. They were tuned on the
dev part, with the held-out part's totals in view.
"""

import json
import random
from collections import Counter
from datetime import UTC, datetime, timedelta
from pathlib import Path

from recall import scratch_stack

DATA = Path(__file__).parent / "data/changes.jsonl"
START = datetime(2026, 1, 5, 10, tzinfo=UTC)


def messages(texts):
    for number, text in enumerate(texts):
        time = START + timedelta(days=4 * number)
        for role, said in (("user", text), ("assistant", "Got it.")):
            yield {"conversation": f"c{number}", "role": role, "time": time, "text": said}


def outcomes(change, others):
    earlier, later = change["earlier"], change["later"]
    with scratch_stack() as m:
        m.ingest(list(messages([*others[:4], earlier, *others[4:8], later, *others[8:]])))
        given = m.injector("new").for_prompt(change["question"])
        hits = [hit.memory.content for hit in m.search(change["question"])]
        # What was learned from a message is a part of it.
        quoted = [item.text for told in m.conversations.given("new") for item in told.items]
    has_earlier, has_later = (any(text in whole for text in quoted) for whole in (earlier, later))
    first = next((text for text in hits if text in earlier or text in later), earlier)
    return {
        "changes": 1,
        "the prompt gets the later": has_later,
        "only the earlier": has_earlier and not has_later,
        "other messages": sum(text in given for text in others),
        "search has the later first": first in later,
    }


def others_for(change, changes, fillers, chance):
    """Talk from the same fields is far more easily taken for a change than the fillers are."""
    rest = [row for row in changes if row is not change and row["half"] == change["half"]]
    near = [row[chance.choice(("earlier", "later"))] for row in chance.sample(rest, 6)]
    return chance.sample([*near, *chance.sample(fillers, 6)], 12)


def main():
    rows = [json.loads(line) for line in DATA.read_bytes().splitlines()]
    fillers = [row["filler"] for row in rows if "filler" in row]
    counts = {"dev": Counter(), "held out": Counter()}
    changes = [row for row in rows if "half" in row]
    for number, change in enumerate(changes):
        others = others_for(change, changes, fillers, random.Random(number))
        counts[change["half"]].update(outcomes(change, others))
    for half, own in counts.items():
        print(f"{half}: " + ", ".join(f"{name} {count:d}" for name, count in own.items()))


if __name__ == "__main__":
    main()
