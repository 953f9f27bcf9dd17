"""Runs memstrata and its peers, each in its own environment and with a scratch home."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from recall_sets import LAST_COMMIT

from speed_parts.worker import SMALLER

RELEASE = "memstrata-0.1.0"
PEERS = {
    "mempalace": ["mempalace==3.11.0", "tokenizers<1"],
    "mem0ai": ["mem0ai==2.2.1"],
    RELEASE: [f"git+{Path(__file__).resolve().parents[2].as_uri()}@{LAST_COMMIT}"],
}
WORKER = Path(__file__).resolve().with_name("worker.py")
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
        self.project = work / "project"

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
        for folder in (home, self.project):
            folder.mkdir(parents=True, exist_ok=True)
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
            with subprocess.Popen(command, cwd=self.project, env=env, text=True, **pipes) as child:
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
            if smaller := SMALLER.get(size):
                shutil.copytree(self.filled(product, smaller), home)
                (home / "ready").unlink()
            self.job(product, "fill", size, home)
            (home / "ready").touch()
        return home

    def on_empty(self, product, job, size):
        with tempfile.TemporaryDirectory(dir=self.work) as home:
            return self.job(product, job, size, Path(home))[0]

    def command(self, product, size, *args, stdin=""):
        program = self.programs(product) / product.partition("-")[0]
        return self.run(self.filled(product, size), [program, *args], stdin)

    def peak_mb(self, size, *args):
        command = [sys.executable, "-c", PEAK_OF, self.programs("memstrata") / "memstrata", *args]
        return float(self.run(self.filled("memstrata", size), command).output)

    def report(self, name, figures, ratio=None, target=None):
        path = self.work / "results.json"
        earlier = json.loads(path.read_text()) if path.exists() else {}
        path.write_text(json.dumps(earlier | {name: figures}, indent=2))
        listed = ", ".join(f"{who} {figure:,.4g}" for who, figure in figures.items())
        verdict = f"; ratio {ratio:.2f}" if ratio else ""
        verdict += f" (target {target})" if target else ""
        print(f"{name}: {listed}{verdict}", flush=True)
