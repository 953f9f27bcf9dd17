"""Whether the cost of a sync follows what changed, and not the size of the stack.

    python benchmarks/sync.py [--memories 100000] [--keep FOLDER]

Two pairs of machines are brought in step: one on a tenth of the messages, and one on all. The pairs
then take turns: one machine writes ten memories and syncs, and the other syncs. Only the syncs are
timed, in this process and with no vectors, since start-up would hide a difference. Exits 1 if the
large pair's median is over twice the small one's.
"""

import argparse
import os
import random
import statistics
import sys
import tempfile
import time
from pathlib import Path

from memstrata import Memstrata

ROUNDS = 21
MOST_GROWTH = 2.0


def pair_of(folder: Path, memories: int) -> tuple[Memstrata, Memstrata]:
    (folder / "work").mkdir(parents=True, exist_ok=True)
    desk, laptop = (
        Memstrata(home=folder / name, workspace=folder / "work", database_url="")
        for name in ("desk", "laptop")
    )
    rng = random.Random(1)
    if not desk.status()["total"]:
        desk.ingest(
            {
                "id": str(number),
                "conversation": f"c{number // 40}",
                "text": " ".join(f"w{int(rng.paretovariate(0.4))}" for _ in range(30)),
            }
            for number in range(memories)
        )
    for name, stack in (("sending", desk), ("receiving", laptop)):
        start = time.process_time()
        stack.sync(folder / "shared")
        print(f"{memories:,}, first sync, {name}: {time.process_time() - start:.1f} s", flush=True)
    desk.sync()
    return desk, laptop


def ten_more(desk: Memstrata, laptop: Memstrata) -> tuple[float, float]:
    """Milliseconds of processor time and on the clock."""
    for _ in range(10):
        desk.remember(f"The build number is {random.random()}")
    processor, clock = time.process_time(), time.perf_counter()
    sent, added = desk.sync().sent, laptop.sync().added
    if sent < 10 or added != 10:
        sys.exit(f"{sent} were sent and {added} added")
    return 1000 * (time.process_time() - processor), 1000 * (time.perf_counter() - clock)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--memories", type=int, default=100_000)
    parser.add_argument("--keep", type=Path, help="keep the stacks here, for the next run")
    options = parser.parse_args()
    os.environ["MEMSTRATA_EMBEDDER"] = "none"
    with tempfile.TemporaryDirectory() as scratch:
        sizes = (options.memories // 10, options.memories)
        pairs = [pair_of((options.keep or Path(scratch)) / str(size), size) for size in sizes]
        rounds = [[ten_more(*pair) for pair in pairs] for _ in range(ROUNDS)]
    ratios = []
    for column, name in enumerate(("processor", "clock")):
        small, large = (statistics.median(one[at][column] for one in rounds) for at in (0, 1))
        ratios.append(large / small)
        print(
            f"ten new memories, {name}: {small:.0f} ms and {large:.0f} ms, {ratios[-1]:.2f} times"
        )
    sys.exit(max(ratios) > MOST_GROWTH)


if __name__ == "__main__":
    main()
