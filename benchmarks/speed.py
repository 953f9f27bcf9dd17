"""memstrata's speed beside its peers and its last release, as ratios from one run.

    python benchmarks/speed.py BEAM_JSON WORK_FOLDER [--million] [--only PART]...

Each is installed into its own environment under WORK_FOLDER, and runs with its telemetry off and a
scratch home. Environments and filled stores are kept for the next run; the stores are filled with
cached vectors (see speed_parts/corpus.py). The figures are written to WORK_FOLDER/results.json,
which plot.py reads.
"""

import argparse
import json
import shutil
import statistics
import sys
import time
import uuid
from functools import partial
from pathlib import Path

from speed_parts import corpus
from speed_parts.bench import RELEASE, Bench
from speed_parts.worker import LARGE, SMALL

from memstrata import Memstrata
from memstrata.embedding.embedder_files import DEFAULT_MODEL, local_files
from memstrata.recall.vectors import embedder

ROUNDS = 15
BARE_EMBEDDER = """
import os, sys
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
import numpy, onnxruntime, tokenizers
network, tokenizer, text = sys.argv[1:]
options = onnxruntime.SessionOptions()
options.intra_op_num_threads = 1
tokenizer = tokenizers.Tokenizer.from_file(tokenizer)
tokenizer.no_padding()
ids = numpy.array([tokenizer.encode(text).ids])
feed = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
onnxruntime.InferenceSession(network, options).run(None, feed)
"""


def in_turns(runs):
    """Median milliseconds by name. Taking turns spreads a change in the machine's load over all."""
    rounds = [[run(at).milliseconds for run in runs.values()] for at in range(ROUNDS + 1)]
    return dict(zip(runs, map(statistics.median, zip(*rounds[1:], strict=True)), strict=True))


def queries(bench):
    return json.loads((bench.work / "corpus.json").read_text())["queries"]


def hook(bench, product, size, name, session=None, **more):
    event = {"hook_event_name": name, "session_id": session or uuid.uuid4().hex}
    event |= {"cwd": str(bench.project), "transcript_path": str(bench.work / "none.jsonl"), **more}
    return bench.command(product, size, "hook", "claude-code", stdin=json.dumps(event))


def warm_search(bench):
    for size, peers in ((SMALL, ("mempalace", "mem0ai")), (LARGE, ("mempalace",))):
        products = ("memstrata", *peers)
        times = {one: [] for one in products}
        # In turns, since the machine's speed drifts. mem0 is far behind, and slow to ask.
        for one in (*products, *products[:2] * 2):
            times[one].append(bench.job(one, "search", size, bench.filled(one, size))[0])
        ms = {one: statistics.median(own) for one, own in times.items()}
        bench.report(f"Warm search at {size:,}, ms", ms, ms["memstrata"] / ms["mempalace"], 0.6)


def million(bench):
    huge = bench.work / "stores" / "million"
    shutil.rmtree(huge, ignore_errors=True)
    shutil.copytree(bench.filled("memstrata", LARGE), huge)
    bench.job("memstrata", "widen", LARGE, huge)
    ms, peak = bench.job("memstrata", "search", LARGE, huge)
    (share, passages), _ = bench.job("memstrata", "exactness", LARGE, huge)
    figures = {"passages": passages, "ms": ms, "peak MB": peak, "share of exact top 10": share}
    bench.report("Warm search of a million passages", figures)


def prompt_hook(bench):
    asked, files = queries(bench), local_files(DEFAULT_MODEL)

    def prompt(size, at):
        done = hook(bench, "memstrata", size, "UserPromptSubmit", prompt=asked[at])
        answered.append(bool(done.output))
        return done

    def bare(at):
        script = [sys.executable, "-c", BARE_EMBEDDER, files.network, files.tokenizer, asked[at]]
        return bench.run(bench.work / "bare", script)

    answered = []
    ms = in_turns({SMALL: partial(prompt, SMALL), LARGE: partial(prompt, LARGE), "bare": bare})
    print(f"{statistics.mean(answered):.0%} of the prompts got something")
    for size, most in ((SMALL, 1.5), (LARGE, 1.8)):
        figures = {"memstrata": ms[size], "bare embedder": ms["bare"]}
        bench.report(f"Prompt hook at {size:,}, ms", figures, ms[size] / ms["bare"], most)


def stop_hook(bench):
    """One new turn, at the end of a short transcript and of a long one."""

    def stop(size, earlier_turns):
        session = uuid.uuid4().hex
        path = bench.work / f"{session}.jsonl"

        def add_turns(count):
            with path.open("a") as file:
                for role in ("user", "assistant") * count:
                    name = uuid.uuid4().hex
                    message = {"role": role, "content": f"Look at the retry limit in {name}.py"}
                    line = {"type": role, "uuid": name, "sessionId": session, "message": message}
                    print(json.dumps(line), file=file)
            return hook(bench, "memstrata", size, "Stop", session, transcript_path=str(path))

        add_turns(earlier_turns)
        if earlier_turns > 1:
            bench.command("memstrata", size, "reindex")
        return lambda at: add_turns(1)

    ms = in_turns({"short": stop(SMALL, 1), "long": stop(SMALL, 1000), "large": stop(LARGE, 1)})
    bench.report("Stop hook, ms", ms, max(ms.values()) / ms["short"])


def commands(bench):
    asked = queries(bench)
    for name, run in {
        "Start hook": lambda one, at: hook(bench, one, SMALL, "SessionStart", source="startup"),
        "Empty prompt": lambda one, at: hook(bench, one, SMALL, "UserPromptSubmit", prompt="ok"),
        "remember": lambda one, at: bench.command(one, SMALL, "remember", f"No {time.time_ns()}"),
        "load": lambda one, at: bench.command(one, SMALL, "load"),
        "search": lambda one, at: bench.command(one, SMALL, "search", asked[at]),
    }.items():
        other, most = ("mempalace", 0.5) if name == "search" else (RELEASE, 1)
        ms = in_turns({one: partial(run, one) for one in ("memstrata", other)})
        bench.report(f"{name} at {SMALL:,}, ms", ms, ms["memstrata"] / ms[other], most)


def writes(bench):
    rates = {one: bench.on_empty(one, "write", 1000) for one in ("memstrata", RELEASE)}
    bench.report("Single writes a second", rates, rates["memstrata"] / rates[RELEASE])
    ours, bare = bench.on_empty("memstrata", "ingest", 1000)
    figures = {"memstrata": ours, "bare embedder": bare}
    bench.report("Ingest, messages a second", figures, ours / bare, 0.8)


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
        bench.report(f"Growth of {args[0]}", figures, ratio)


def main():
    parts = (warm_search, prompt_hook, commands, stop_hook, writes, growth, million)
    parts = {part.__name__: part for part in parts}
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--million", action="store_true", help="also a million passages (2 GB)")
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


if __name__ == "__main__":
    main()
