"""Is what the prompt hook adds useful, and is it quiet otherwise?

    python -m benchmarks.injection [--part dev|held-out] [--size 10000] [--long-answers] [--misses]

The prompts and their labels are model-written. Each group has five memories and its own prompts.
A prompt is tried on its group alone, and then on all groups inside one project's background, each
time as the first prompt of a conversation that was given no starting block.
"""

import argparse
import json
import os
import tempfile
from collections import defaultdict
from pathlib import Path

from benchmarks import coding_talk
from memstrata import Memstrata

DATA = Path(__file__).parent / "data"
USEFUL, NOISY = 0.80, 0.05


def read_groups(part, *, long_answers=False):
    groups = defaultdict(lambda: ([], []))
    for line in (DATA / f"injection-{part}.jsonl").read_text(encoding="utf-8").splitlines():
        item = json.loads(line)
        if long_answers and item.get("speaker") == "assistant":
            item["text"] = coding_talk.padded(item["text"])
        groups[item["group"]]["prompt" in item].append(item)
    return list(groups.values())


def store(m, memories):
    """Store one group, and return the short id of each memory by its label."""
    ids = {
        one["id"]: m.remember(one["text"], kind=one["kind"]) for one in memories if "kind" in one
    }
    said = [one | {"conversation": f"group-{one['group']}"} for one in memories if "speaker" in one]
    m.ingest(said, embed=False)
    ids |= {memory.ref: memory for memory in m.raw_list(limit=len(said))}
    return {label: memory.short_id for label, memory in ids.items()}


def ask(m, prompts, ids):
    """Each prompt with what was added to it, and whether that was right."""
    for prompt in prompts:
        added = m.injector(os.urandom(8).hex()).for_prompt(prompt["prompt"])
        found = any(f"[{ids[label]}]" in added for label in prompt["relevant"])
        yield prompt, added, found if prompt["relevant"] else not added


def opened(folder):
    (folder / "project").mkdir(parents=True, exist_ok=True)
    return Memstrata("default", folder / "project", folder / "home")


def in_small_stores(groups, folder):
    for number, (memories, prompts) in enumerate(groups):
        with opened(folder / str(number)) as m:
            yield from ask(m, prompts, store(m, memories))


def in_a_large_store(groups, folder, size):
    with opened(folder) as m:
        # First, so that being the newest does not help them.
        ids = {label: id for memories, _ in groups for label, id in store(m, memories).items()}
        coding_talk.fill(m, size - len(ids))
        yield from ask(m, [prompt for _, prompts in groups for prompt in prompts], ids)


def report(size, results, misses):
    """Print one store's figures, and return whether they meet the targets."""
    useful = [right for prompt, _, right in results if prompt["relevant"]]
    noisy = [not right for prompt, _, right in results if not prompt["relevant"]]
    given = [added.count("\n- [") for prompt, added, _ in results if prompt["relevant"] and added]
    print(
        f"{size:>6} memories: {sum(useful)}/{len(useful)} ({sum(useful) / len(useful):.0%}) got"
        f" their memory, {sum(noisy)}/{len(noisy)} ({sum(noisy) / len(noisy):.1%}) of the others"
        f" got anything; {sum(given) / max(1, len(given)):.1f} memories an addition"
    )
    for prompt, added, right in results if misses else ():
        if not right:
            print(f"  {'missed' if prompt['relevant'] else 'noise'}: {prompt['prompt']}")
            print(*(f"      {line[:200]}\n" for line in added.splitlines()[3:-1]), sep="", end="")
    return sum(useful) >= USEFUL * len(useful) and sum(noisy) <= NOISY * len(noisy)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--part", choices=("dev", "held-out"), default="held-out")
    parser.add_argument("--size", type=int, default=10_000)
    parser.add_argument("--misses", action="store_true", help="list the prompts that went wrong")
    parser.add_argument(
        "--long-answers", action="store_true", help="bury the agent's answers in long messages"
    )
    options = parser.parse_args()
    groups = read_groups(options.part, long_answers=options.long_answers)
    with tempfile.TemporaryDirectory() as scratch:
        small = list(in_small_stores(groups, Path(scratch, "small")))
        large = list(in_a_large_store(groups, Path(scratch, "large"), options.size))
    met = [report(5, small, options.misses), report(options.size, large, options.misses)]
    raise SystemExit(0 if all(met) else "a target was missed")


if __name__ == "__main__":
    main()
