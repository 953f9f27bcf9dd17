"""memstrata's speed beside kernle, mempalace and mem0ai, as ratios from one run.

    python benchmarks/speed.py LOCOMO_JSON WORK_FOLDER [--million] [--only PART]...

Each peer is installed from PyPI into its own environment under WORK_FOLDER, and runs with its
telemetry off and a scratch home. Environments and filled stores are kept for the next run; the
stores are filled with cached vectors (see speed_parts/corpus.py). The figures are written to
WORK_FOLDER/results.json, which plot.py reads.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from speed_parts import corpus

from memstrata import Memstrata
from memstrata.recall.vectors import embedder

PEERS = {
    "kernle": ["kernle==0.15.0", "sqlite-vec"],
    "mempalace": ["mempalace==3.11.0", "tokenizers<1"],
    "mem0ai": ["mem0ai==2.2.1"],
}
WORKER = Path(__file__).resolve().parent / "speed_parts" / "worker.py"
SMALL, LARGE, HUGE = 10_000, 100_000, 1_000_000
ROUNDS = 15
# A child's peak counts its parent's memory at the fork, so a small process stands in between.
PEAK_OF = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1000)
"""


class Run(NamedTuple):
    milliseconds: float
    peak_mb: float
    output: str


class Bench:
    def __init__(self, work, embedding_url):
        self.work, self.embedding_url = work, embedding_url
        self.results = {}

    def programs(self, product):
        if product == "memstrata":
            return Path(sys.executable).parent
        folder = self.work / "environments" / product
        if not (folder / "ready").exists():
            subprocess.run([sys.executable, "-m", "venv", folder], check=True)
            subprocess.run([folder / "bin/pip", "install", "-q", *PEERS[product]], check=True)
            (folder / "ready").touch()
        return folder / "bin"

    def run(self, home, command, stdin=""):
        (home / "project").mkdir(parents=True, exist_ok=True)
        # No more than this: a peer that finds an API key in the environment may use it.
        inherited = {name: os.environ[name] for name in ("PATH", "LANG") if name in os.environ}
        env = inherited | {
            "HOME": str(home),
            "HF_HOME": os.environ.get("HF_HOME", str(Path.home() / ".cache/huggingface")),
            "MEMSTRATA_HOME": str(home / "memstrata"),
            "MEMPALACE_PALACE_PATH": str(home / "palace"),
            "MEMPALACE_EMBEDDING_MODEL": "openai-compat",
            "MEMPALACE_EMBEDDING_API_URL": self.embedding_url,
            "MEMPALACE_EMBEDDING_API_MODEL": "minilm",
            "EMBEDDING_URL": self.embedding_url,
            "ANONYMIZED_TELEMETRY": "False",
            "MEM0_TELEMETRY": "False",
        }
        with tempfile.TemporaryFile("w+") as errors:
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": errors}
            started = time.perf_counter()
            with subprocess.Popen(
                command, cwd=home / "project", env=env, text=True, **pipes
            ) as child:
                child.stdin.write(stdin)
                child.stdin.close()
                output = child.stdout.read()
                _, status, usage = os.wait4(child.pid, 0)
            elapsed = time.perf_counter() - started
            if status:
                errors.seek(0)
                sys.exit(f"{command} failed:\n{output}{errors.read()}")
        return Run(1000 * elapsed, usage.ru_maxrss / 1000, output)

    def job(self, product, job, size, home):
        """The job's result and its peak memory."""
        python = self.programs(product) / "python"
        done = self.run(home, [python, WORKER, product, job, self.work, str(size)])
        return json.loads(done.output.splitlines()[-1]), done.peak_mb

    def filled(self, product, size):
        home = self.work / "stores" / f"{product}-{size}"
        if not (home / "ready").exists():
            print(f"Filling {product} with {size:,} memories", file=sys.stderr)
            shutil.rmtree(home, ignore_errors=True)
            self.job(product, "fill", size, home)
            (home / "ready").touch()
        return home

    def on_empty(self, product, job, size):
        with tempfile.TemporaryDirectory(dir=self.work) as home:
            return self.job(product, job, size, Path(home))[0]

    def command(self, product, size, *args, stdin=""):
        program = self.programs(product) / product
        return self.run(self.filled(product, size), [program, *args], stdin)

    def peak_mb(self, size, *args):
        command = [sys.executable, "-c", PEAK_OF, self.programs("memstrata") / "memstrata", *args]
        return float(self.run(self.filled("memstrata", size), command).output)

    def report(self, name, figures, ratio=None, target=""):
        self.results[name] = figures
        listed = ", ".join(f"{who} {figure:,.4g}" for who, figure in figures.items())
        verdict = f"; ratio {ratio:.2f} (target {target})" if ratio else ""
        print(f"{name}: {listed}{verdict}", flush=True)


def fill(bench):
    for product in ("memstrata", *PEERS):
        bench.filled(product, SMALL)
    for product in ("memstrata", "mempalace"):
        bench.filled(product, LARGE)


def warm_search(bench):
    for size, products in ((SMALL, ("memstrata", *PEERS)), (LARGE, ("memstrata", "mempalace"))):
        ms = {one: bench.job(one, "search", size, bench.filled(one, size))[0] for one in products}
        ratio = ms["memstrata"] / ms["mempalace"]
        bench.report(f"Warm search at {size:,}, ms", ms, ratio, "at most 0.4 of mempalace")


def million(bench):
    large, huge = (bench.filled("memstrata", size) for size in (LARGE, HUGE))
    base, _ = bench.job("memstrata", "search", LARGE, large)
    ms, peak = bench.job("memstrata", "search", HUGE, huge)
    share, _ = bench.job("memstrata", "exactness", HUGE, huge)
    figures = {"ms": ms, "ms at 100,000": base, "peak MB": peak, "share of exact top 10": share}
    bench.report("Warm search at 1,000,000", figures, ms / base, "at most 5; 1,500 MB; 0.95")


def commands(bench):
    queries = json.loads((bench.work / "corpus.json").read_text())["queries"]

    def write(product, *args):
        return lambda at: bench.command(product, SMALL, *args, stdin=f"Note {time.time_ns()}")

    def load(product, *args):
        return lambda at: bench.command(product, SMALL, *args, "load")

    def search(product):
        return lambda at: bench.command(product, SMALL, "search", queries[at])

    def remember(at):
        return bench.command("memstrata", SMALL, "remember", f"Note {time.time_ns()}")

    for name, ours, peer, theirs, most in (
        (
            "Write command",
            remember,
            "kernle",
            write("kernle", "-s", "bench", "raw", "--stdin"),
            0.6,
        ),
        ("Load command", load("memstrata"), "kernle", load("kernle", "-s", "bench"), 0.6),
        ("Search command", search("memstrata"), "mempalace", search("mempalace"), 0.5),
    ):
        # In turns, so that a change in the machine's load falls on both.
        rounds = [(ours(at).milliseconds, theirs(at).milliseconds) for at in range(ROUNDS)]
        our_ms, their_ms = map(statistics.median, zip(*rounds, strict=True))
        figures = {"memstrata": our_ms, peer: their_ms}
        bench.report(f"{name} at {SMALL:,}, ms", figures, our_ms / their_ms, f"at most {most}")


def writes(bench):
    rates = {one: bench.on_empty(one, "write", 1000) for one in ("memstrata", "kernle")}
    bench.report(
        "Single writes a second", rates, rates["memstrata"] / rates["kernle"], "at least 2"
    )
    ours, bare = bench.on_empty("memstrata", "ingest", 3000)
    figures = {"memstrata": ours, "bare embedder": bare}
    bench.report("Ingest, messages a second", figures, ours / bare, "at least 0.8")


def growth(bench):
    for args in (["load"], ["status"], ["anxiety"], ["export", "out.json"]):
        small, large = (
            min(bench.command("memstrata", size, *args) for _ in range(3))
            for size in (SMALL, LARGE)
        )
        small_mb, large_mb = (bench.peak_mb(size, *args) for size in (SMALL, LARGE))
        figures = {
            "ms at 10,000": small.milliseconds,
            "ms at 100,000": large.milliseconds,
            "MB at 10,000": small_mb,
            "MB at 100,000": large_mb,
        }
        ratio = max(large.milliseconds / small.milliseconds, large_mb / small_mb)
        bench.report(f"Growth of {args[0]}", figures, ratio, "at most 10")


def main():
    parts = {part.__name__: part for part in (fill, warm_search, commands, writes, growth, million)}
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--million", action="store_true", help="also 1,000,000 memories (2 GB)")
    parser.add_argument("--only", action="append", choices=parts)
    args = parser.parse_args()
    work = args.work.resolve()
    work.mkdir(parents=True, exist_ok=True)
    model = embedder(Memstrata(home=work / "unused", database_url="")._ctx)
    corpus.prepare(args.data, work, model)
    with corpus.embedding_server(model) as url:
        bench = Bench(work, url)
        for name in args.only or [name for name in parts if name != "million" or args.million]:
            parts[name](bench)
    (work / "results.json").write_text(json.dumps(bench.results, indent=2))


if __name__ == "__main__":
    main()
