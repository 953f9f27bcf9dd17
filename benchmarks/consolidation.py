"""How well `long-term consolidate` finds themes with no language model, and how its time grows.

`data/themes.jsonl` holds model-written, model-labelled episodes: recurring themes, some of them
near misses of each other, among one-offs. It is held out: the method and its thresholds were chosen
on `data/themes-dev*.jsonl`, before it was written. A memory is true to one theme if every one of
its sources has that label, and a theme is found if some memory is true to it.
"""

import argparse
import json
import random
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from memstrata import Memstrata

DATA = Path(__file__).parent / "data"
SETS = (
    ("dev", "themes-dev.jsonl"),
    ("dev", "themes-dev2.jsonl"),
    ("dev", "themes-dev3.jsonl"),
    ("test", "themes.jsonl"),
)
SIZES = (1_000, 10_000)


def read(name):
    return [json.loads(line) for line in (DATA / name).read_text(encoding="utf-8").splitlines()]


@contextmanager
def empty_stack() -> Iterator[Memstrata]:
    with (
        tempfile.TemporaryDirectory() as folder,
        Memstrata("themes", workspace=folder, home=folder) as stack,
    ):
        yield stack


def write(stack, episode):
    return stack.episode(episode["objective"], episode["outcome"], episode["lessons"])


def quality(episodes, runs=1, verbose=False):
    """Write the episodes in `runs` equal parts, and consolidate after each."""
    with empty_stack() as stack:
        labels, part = {}, -(-len(episodes) // runs)
        for start in range(0, len(episodes), part):
            for episode in episodes[start : start + part]:
                memory = write(stack, episode)
                labels[memory.id] = episode["theme"] or f"one-off: {episode['objective']}"
            stack.long_term.consolidate()
        again = stack.long_term.consolidate()
        created = stack.list(kind="long_term", limit=len(episodes))
    cited = [[labels[source] for source in memory.derived_from] for memory in created]
    true = [sources for sources in cited if len(set(sources)) == 1]
    themes = {episode["theme"] for episode in episodes} - {None}
    found = {sources[0] for sources in true}
    themed = sum(episode["theme"] is not None for episode in episodes)
    print(
        f"  {runs} run(s): themes found {share(len(found), len(themes))},"
        f" memories true to one theme {share(len(true), len(created))},"
        f" themed episodes in those {share(sum(map(len, true)), themed)},"
        f" changes in a further run {len(again.changes)}"
    )
    if verbose:
        for memory, sources in zip(created, cited, strict=True):
            print(f"    {memory.content}\n      {', '.join(sources)}")
        print(f"    Missed: {', '.join(sorted(themes - found))}")


def share(part, whole):
    return f"{part}/{whole} ({part / max(1, whole):.0%})"


def many(count):
    """Distinct episodes: half retell a theme, one theme to ten episodes, and half stand alone.

    Themes and one-offs are random words, so that their number can grow with `count`.
    """
    rng = random.Random(count)
    texts = (f"{one['objective']} {one['outcome']}" for one in read("themes-dev.jsonl"))
    words = sorted({word for text in texts for word in text.lower().split() if word.isalpha()})
    themes = [rng.sample(words, 8) for _ in range(count // 10)]
    for number in range(count):
        core = rng.choice(themes) if number % 2 else rng.sample(words, 8)
        yield {
            "objective": " ".join(rng.sample(core, 2) + rng.sample(words, 3)),
            "outcome": " ".join(rng.sample(core, 6) + rng.sample(words, 2)),
            "lessons": [" ".join(rng.sample(core, 5))] if number % 3 == 0 else [],
        }


def scaling():
    seconds = []
    for count in SIZES:
        with empty_stack() as stack:
            # Loading the embedder costs the same at any size, and would flatter the ratio.
            stack.note("Warm up.")
            stack.reindex()
            for episode in many(count):
                write(stack, episode)
            wall, processor = time.perf_counter(), time.process_time()
            report = stack.long_term.consolidate()
            seconds.append((time.perf_counter() - wall, time.process_time() - processor))
        print(
            f"  {count:,} episodes: {seconds[-1][0]:.1f} s, {seconds[-1][1]:.1f} s of processor"
            f" time, {report.created} created"
        )
    ratios = [large / small for small, large in zip(*seconds, strict=True)]
    print(f"  ratio {ratios[0]:.1f}, in processor time {ratios[1]:.1f} (target: at most 15)")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="dev|test|scale", help="By default, all.")
    parser.add_argument("--verbose", action="store_true", help="Print each memory and its labels.")
    options = parser.parse_args()
    parts = options.parts or ["dev", "test", "scale"]
    for part, name in SETS:
        if part in parts:
            episodes = read(name)
            print(f"{name}, {len(episodes)} episodes (targets: 80% found, 90% true)")
            for runs in (1, 5):
                quality(episodes, runs, options.verbose)
    if "scale" in parts:
        print("Time")
        scaling()


if __name__ == "__main__":
    main()
