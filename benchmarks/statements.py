"""Whether people's lasting statements reach the start block, and their one-off requests stay out.

    python benchmarks/statements.py [MESSAGES_FILE]

Each person's messages are ingested, with no answers, and `maintain()` runs once. The default file
is model-written and model-labelled, and the weights were fitted on it. So each of its people is
measured with weights that are fitted afresh without them.
"""

import argparse
import json
import re
import tempfile
from collections import Counter
from datetime import UTC, datetime, timedelta
from pathlib import Path
from statistics import mean
from unittest.mock import patch

import fit_wording
from unprompted import remembered, runs

from memstrata.text import wording

FITTED_ON = fit_wording.DATA / "messages.jsonl"


def outcomes(home, person, theirs):
    """For each message, whether it was meant to last and whether it is given."""
    first = datetime.now(UTC) - timedelta(hours=len(theirs))
    messages = [
        {
            "id": str(number),
            "conversation": str(one["conversation"]),
            "speaker": "user",
            "text": one["text"],
            "time": (first + timedelta(hours=number)).isoformat(),
        }
        for number, one in enumerate(theirs)
    ]
    with remembered(home, f"person{person}", messages) as m:
        block = " ".join(["", *re.findall(r"\w+", m.injector("new").start().lower()), ""])
    counts = Counter(run for one in theirs for run in runs(one["text"]))
    for one in theirs:
        shown = {run for run in runs(one["span"] or one["text"]) if run and f" {run} " in block}
        telling = any(counts[run] == 1 and run.count(" ") > 1 for run in shown)
        yield bool(one["span"]), bool(shown) if one["span"] else telling


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("messages", nargs="?", type=Path, default=FITTED_ON)
    path = parser.parse_args().messages
    said = list(map(json.loads, path.read_text(encoding="utf-8").splitlines()))
    found = []
    with tempfile.TemporaryDirectory() as home:
        for person in sorted({one["person"] for one in said}):
            weights = json.loads(wording.WEIGHTS.read_bytes())
            if path == FITTED_ON:
                texts = fit_wording.examples(without_person=person)["lasting"]
                weights["lasting"] = fit_wording.fit(*texts)
            with patch.object(wording, "_weights", return_value=weights):
                found += outcomes(home, person, [one for one in said if one["person"] == person])
    for name, wanted in (("lasting statements", True), ("one-off messages", False)):
        print(f"{name} given: {mean(given for lasts, given in found if lasts == wanted):.3f}")


if __name__ == "__main__":
    main()
