"""Whether the memory and time of `export`, `import` and `import --merge` grow with the stack.

    python benchmarks/transfer.py [--memories 50000]

Each command runs in a process of its own, on a stack of a tenth of the size and then on the whole.
Exits 1 if the copy exports other bytes than the original, or if export's peak memory grows.
"""

import argparse
import filecmp
import json
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path

MB = 10**6
MOST_GROWTH = 1.25
COMMANDS = {
    "export": ("export", "first.json"),
    "import": ("-s", "copy", "import", "first.json"),
    "export again": ("-s", "copy", "export", "second.json"),
    "merge": ("-s", "copy", "import", "first.json", "--merge"),
    "backup": ("backup", "copy.db"),
}


def run(folder: Path, *arguments: str) -> tuple[float, float]:
    """The command's peak memory in MB, and its seconds of processor time."""
    outside = {name: value for name, value in os.environ.items() if "MEMSTRATA" not in name}
    with subprocess.Popen(
        [sys.executable, "-m", "memstrata", *arguments, "--json"],
        cwd=folder,
        env=outside | {"MEMSTRATA_HOME": str(folder / "home")},
        stdout=subprocess.DEVNULL,
    ) as child:
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"memstrata {' '.join(arguments)} failed")
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / MB
    return peak, usage.ru_utime + usage.ru_stime


def measure(memories: int) -> dict[str, tuple[float, float]]:
    rng = random.Random(1)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        with (folder / "messages.jsonl").open("w") as file:
            for number in range(memories):
                text = " ".join(f"w{int(rng.paretovariate(0.4))}" for _ in range(30))
                message = {"id": str(number), "conversation": f"c{number // 40}", "text": text}
                print(json.dumps(message), file=file)
        run(folder, "ingest", "messages.jsonl", "--no-embed")
        figures = {label: run(folder, *arguments) for label, arguments in COMMANDS.items()}
        if not filecmp.cmp(folder / "first.json", folder / "second.json", shallow=False):
            sys.exit("the copy's export differs from the original's")
        print(f"{memories:,} memories: {(folder / 'first.json').stat().st_size / MB:.0f} MB")
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--memories", type=int, default=50_000)
    memories = parser.parse_args().memories
    small, large = measure(memories // 10), measure(memories)
    for label, (peak, seconds) in large.items():
        print(
            f"{label:13} peak {peak:4.0f} MB ({peak / small[label][0]:.2f} times)"
            f"  {seconds:5.1f} s of processor ({seconds / small[label][1]:.1f} times)"
        )
    sys.exit(large["export"][0] > MOST_GROWTH * small["export"][0])


if __name__ == "__main__":
    main()
