"""How long the prompt hook takes, as a whole process, beside `kernle search`.

    python -m benchmarks.hook_speed --kernle PATH/bin/kernle [--sizes 10000 100000]

Install kernle in an environment of its own. Both stores hold the same texts, both programs run
from compiled bytecode in a git repository, and their runs take turns. Every prompt has a match
and is the first of its conversation, so the hook searches, judges, answers and writes each time.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks import coding_talk, injection
from memstrata.agents.setup.launch import this_program

OF_KERNLE, GROWTH = 0.4, 1.5
FILL_KERNLE = """
import json, sys
from kernle import Kernle
Kernle("bench", strict=False).notes_batch([{"content": text} for text in json.load(sys.stdin)])
"""


def prepare(folder, size, memories):
    """A stack of `size` memories in a repository; returns their texts."""
    project = folder / "project"
    project.mkdir(parents=True)
    for words in (["init", "-q"], ["remote", "add", "origin", "https://example.com/team/app.git"]):
        subprocess.run(["git", *words], cwd=project, check=True)
    with injection.opened(folder) as m:
        for group in memories:
            injection.store(m, group)
        coding_talk.fill(m, size - sum(map(len, memories)))
        return [memory.content for memory in m.list(limit=size)]


def timed(command, environment, folder, given=""):
    """Seconds by the clock and by the processor, and the output."""
    before, start = os.times(), time.perf_counter()
    done = subprocess.run(
        command,
        input=given,
        env=environment,
        cwd=folder,
        capture_output=True,
        text=True,
        check=True,
    )
    wall = time.perf_counter() - start
    return wall, sum(os.times()[2:4]) - sum(before[2:4]), done.stdout


def hook(folder, environment, prompt):
    event = {
        "hook_event_name": "UserPromptSubmit",
        "session_id": os.urandom(8).hex(),
        "cwd": str(folder / "project"),
        "transcript_path": str(folder / "transcript.jsonl"),
        "prompt": prompt,
    }
    command = [*this_program(), "hook", "claude-code", "--home", str(folder / "home")]
    return timed(command, environment, folder / "project", json.dumps(event))


def measure(scratch, kernle, sizes, runs):
    groups = injection.read_groups("dev")
    environment = {"PATH": os.environ["PATH"], "HOME": str(scratch)}
    environment["PYTHONPYCACHEPREFIX"] = str(scratch / "bytecode")
    texts = [prepare(scratch / str(size), size, [group for group, _ in groups]) for size in sizes]
    first = scratch / str(sizes[0])
    timed([kernle.with_name("python"), "-c", FILL_KERNLE], environment, first, json.dumps(texts[0]))
    results = {}
    for prompt in (one["prompt"] for _, prompts in groups for one in prompts if one["relevant"]):
        search = [kernle, "-s", "bench", "search", prompt]
        turn = {size: hook(scratch / str(size), environment, prompt) for size in sizes}
        if all(output for *_, output in turn.values()):
            turn["kernle"] = timed(search, environment, first / "project")
            for name, (wall, processor, _) in turn.items():
                results.setdefault(name, []).append((wall, processor))
            if len(results["kernle"]) > runs:
                break
    # The first turn compiled the bytecode.
    return {
        name: (statistics.median(wall for wall, _ in rest), statistics.mean(cpu for _, cpu in rest))
        for name, (_, *rest) in results.items()
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--kernle", type=Path, required=True, help="the kernle program")
    parser.add_argument("--sizes", type=int, nargs="+", default=[10_000, 100_000])
    parser.add_argument("--runs", type=int, default=30)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        times = measure(Path(scratch), options.kernle.absolute(), options.sizes, options.runs)
    for name, (wall, processor) in times.items():
        label = (
            f"kernle search at {options.sizes[0]:,}" if name == "kernle" else f"hook at {name:,}"
        )
        print(f"{label:26} median {wall * 1000:4.0f} ms   processor {processor * 1000:4.0f} ms")
    first, *larger = options.sizes
    targets = [(first, "kernle", OF_KERNLE), *((size, first, GROWTH) for size in larger)]
    missed = False
    for name, base, most in targets:
        wall, processor = (
            ours / other for ours, other in zip(times[name], times[base], strict=True)
        )
        print(f"{name} / {base}: {wall:.2f} (processor {processor:.2f}); the target is {most}")
        missed |= wall > most
    sys.exit("a target was missed" if missed else 0)


if __name__ == "__main__":
    main()
