"""Kill memstrata in the middle of its work, fill its disk, and crowd it with writers.

    python benchmarks/faults.py [--kills 200] [--full-disks 40] [--rounds 20] [--seed 1] [--vectors]
                                [--only WORK...]

After each fault the stack must be exactly as an undisturbed run leaves it after the steps that
were acknowledged; work that commits in batches may have done a part. `doctor` must be clean, and
running the work again must finish it. First each check is given damage that it must notice. Exits 1
on any problem.

The seed fixes the data and how far into the work each fault comes; the scheduler adds its own
jitter. A kill leaves the system's cache intact, so this says nothing of a power cut. POSIX only.
"""

import argparse
import multiprocessing
import os
import random
import resource
import shutil
import signal
import sys
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import fault_checks as checks
import fault_crowd as crowding
from fault_work import SECRET, WORKS, Work, open_stack, prepare

from memstrata import MemstrataError

# Loaded before a child starts, so that a kill lands in the work and not in an import.
PRELOADED = [
    "capture.ingest_files",
    "transfer.seeding",
    "transfer.restoring",
    "transfer.merging",
    "transfer.sync.receiving",
    "transfer.sync.sending",
    "learning.doctor",
    "learning.learner",
    "recall.reindex",
]


class Run(NamedTuple):
    acknowledged: int
    ending: str
    """`finished`, `refused` with an error of ours, `killed`, or `crashed`."""
    seconds: float


def child(work: Work, folder: Path, home: Path, pipe: Connection, most_bytes: int | None) -> None:
    with open_stack(folder, home) as m:
        if most_bytes is not None:
            resource.setrlimit(resource.RLIMIT_FSIZE, (most_bytes, most_bytes))
        pipe.send("started")
        try:
            work.run(m, folder, lambda: pipe.send("done"))
            pipe.send("finished")
        except MemstrataError:
            pipe.send("refused")


class Trials:
    """One piece of work, run again and again from the same start."""

    def __init__(self, work: Work, folder: Path) -> None:
        self.work, self.folder, self.home = work, folder, folder / "home"
        self.problems: list[str] = []
        self.reset()
        self.states = [checks.state_of(self.home)]
        with open_stack(folder, self.home) as m:
            work.run(m, folder, lambda: self.states.append(checks.state_of(self.home)))
            self.largest = max(path.stat().st_size for path in self.home.glob("stacks/*"))

    def reset(self) -> None:
        if self.home.exists():
            shutil.rmtree(self.home)
        shutil.copytree(self.folder / self.work.start, self.home)

    def run(self, *, kill_after: float | None = None, most_bytes: int | None = None) -> Run:
        self.reset()
        ours, theirs = multiprocessing.Pipe(duplex=False)
        arguments = (self.work, self.folder, self.home, theirs, most_bytes)
        process = multiprocessing.Process(target=child, args=arguments)
        process.start()
        theirs.close()
        heard = [ours.recv()]
        started = time.monotonic()
        if kill_after is not None:
            process.join(kill_after)
            process.kill()
        with ours, suppress(EOFError):
            while heard[-1] not in ("finished", "refused"):
                heard.append(ours.recv())
        seconds = time.monotonic() - started
        process.join()
        cut_short = "killed" if process.exitcode == -signal.SIGKILL else "crashed"
        ending = heard[-1] if heard[-1] in ("finished", "refused") else cut_short
        return Run(heard.count("done"), ending, seconds)

    def check(self, acknowledged: int, *, killed: bool = False) -> list[str]:
        return checks.problems_after(
            self.work, self.folder, self.home, self.states, acknowledged, killed=killed
        )

    def kill(self, wanted: int, rng: random.Random) -> Counter[str]:
        """A kill that comes too late is checked too, but does not count."""
        endings: Counter[str] = Counter()
        seconds = self.run().seconds
        while endings["killed"] < wanted and not self.problems:
            run = self.run(kill_after=rng.random() * seconds)
            self._judge(run, ("killed", "finished"))
            endings[run.ending] += 1
            seconds *= 0.8 if run.ending == "finished" else 1.03
        return endings

    def fill_disk(self, wanted: int, rng: random.Random) -> Counter[str]:
        endings: Counter[str] = Counter()
        while endings["refused"] < wanted and not self.problems:
            run = self.run(most_bytes=int(self.largest * rng.random() ** 2))
            self._judge(run, ("refused", "finished"))
            endings[run.ending] += 1
        return endings

    def _judge(self, run: Run, endings: tuple[str, ...]) -> None:
        found = self.check(run.acknowledged, killed=run.ending == "killed")
        found += [] if run.ending in endings else [f"it {run.ending}"]
        self.problems += [f"{self.work.name}, {run}: {problem}" for problem in found]


def sabotage(folder: Path) -> Iterator[tuple[str, list[str]]]:
    """Each problem, and what the checks say when it has been caused on purpose."""
    purge = Trials(next(work for work in WORKS if work.name == "purge"), folder)
    purge.reset()
    yield checks.LOST, purge.check(1)
    for problem, statement in {
        checks.TORN: "UPDATE memories SET state = 'archived' WHERE seq = 45",
        checks.UNHEALTHY: "DELETE FROM search_passages WHERE memory = 1",
        checks.STUCK: "DELETE FROM tags WHERE tag = 'secret'",
    }.items():
        purge.reset()
        checks.tamper(purge.home, statement)
        yield problem, purge.check(0)
    run = purge.run()
    checks.tamper(purge.home, f"UPDATE memories SET source = '{SECRET}' WHERE seq = 1")
    yield checks.EXPOSED, purge.check(run.acknowledged)
    learning = Trials(next(work for work in WORKS if work.name == "learning"), folder)
    for problem, statement in {
        checks.LOST: "DELETE FROM memories WHERE seq = 1",
        checks.TORN: "UPDATE memories SET content = 'Half' WHERE source = 'learned'",
        checks.STUCK: "DELETE FROM statements",
    }.items():
        learning.run()
        checks.tamper(learning.home, statement)
        yield problem, learning.check(0)


def sabotage_crowd(folder: Path, crowd: crowding.Crowd) -> Iterator[tuple[str, list[str]]]:
    home = folder / "crowd"
    checks.tamper(home, "UPDATE memories SET content = content - 1 WHERE key = 'counter'")
    checks.tamper(home, "DELETE FROM memories WHERE content = 'Writer 0 hears 0'")
    with open_stack(folder, home) as m:
        crowd = crowd._replace(torn_reads=not crowding.whole_pairs(m))
    found = crowding.crowd_problems(folder, home, crowd)
    yield from ((one, found) for one in (checks.LOST, checks.TORN, crowding.OVERWRITTEN))


def unnoticed(trials: Iterator[tuple[str, list[str]]]) -> Iterator[str]:
    for problem, found in trials:
        if any(one.startswith(problem) for one in found):
            print(f"Noticed when caused on purpose: {problem}", flush=True)
        else:
            yield f"the checks did not notice that {problem}"


def measure(folder: Path, options: argparse.Namespace) -> list[str]:
    prepare(folder, options.seed)
    problems = [] if options.only else list(unnoticed(sabotage(folder)))
    print(f"\n{'':20}{'kills inside':>14}{'too late':>10}{'full disks':>12}{'problems':>10}")
    works = [work for work in WORKS if work.name in options.only or not options.only]
    for number, work in enumerate(works):
        trials, rng = Trials(work, folder), random.Random(f"{options.seed} {work.name}")
        full = trials.fill_disk(len(range(number, options.full_disks, len(works))), rng)
        kills = trials.kill(len(range(number, options.kills, len(works))), rng)
        problems += trials.problems
        print(
            f"{work.name:20}{kills['killed']:14}{kills['finished']:10}{full['refused']:12}"
            f"{len(trials.problems):10}",
            flush=True,
        )
    if options.only:
        return problems
    crowd = crowding.run_crowd(folder, folder / "crowd", options.rounds)
    problems += crowding.crowd_problems(folder, folder / "crowd", crowd)
    print(
        f"\n{crowding.WRITERS} writers stored {len(crowd.texts)} memories and made {crowd.edits}"
        f" edits to one, while {crowding.READERS} readers made {crowd.reads} rounds of reads"
    )
    return [*problems, *unnoticed(sabotage_crowd(folder, crowd))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--full-disks", type=int, default=40)
    parser.add_argument("--rounds", type=int, default=20, help="for each writer in the crowd")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--vectors", action="store_true", help="run the embedding model too")
    parser.add_argument("--only", nargs="+", choices=[work.name for work in WORKS], default=[])
    options = parser.parse_args()
    for name in [name for name in os.environ if name.startswith("MEMSTRATA_")]:
        del os.environ[name]
    if not options.vectors:
        os.environ["MEMSTRATA_EMBEDDER"] = "none"
    multiprocessing.set_start_method("forkserver")
    multiprocessing.set_forkserver_preload(
        ["memstrata.api.calls", *(f"memstrata.{name}" for name in PRELOADED)]
    )
    with TemporaryDirectory() as folder:
        problems = measure(Path(folder).resolve(), options)
    print("\n".join(problems) or "No problems.")
    sys.exit(bool(problems))


if __name__ == "__main__":
    main()
