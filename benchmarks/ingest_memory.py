"""Peak memory of `memstrata ingest --no-embed` on a large made-up ChatGPT export.

    python benchmarks/ingest_memory.py [--megabytes 500] [--zip]

The command runs in a process of its own, on a small export and then on the large one, so the
ratio shows whether memory grows with the input. Exits 1 if the peak is over the target.
"""

import argparse
import json
import os
import random
import string
import subprocess
import sys
import tempfile
import time
import zipfile
from itertools import accumulate
from pathlib import Path

MB = 10**6
TARGET_MB = 300
SMALL_MB = 5
TURNS = 20
WORDS_SAID = {"user": (5, 80), "assistant": (80, 600)}


def write_export(path: Path, size: int) -> int:
    """Write conversations until the file has `size` bytes, and return the number of messages."""
    rng = random.Random(1)
    words = [
        "".join(rng.choices(string.ascii_lowercase, k=rng.randint(2, 9))) for _ in range(50000)
    ]
    # Words are as unevenly common as in a real language.
    weights = list(accumulate(1 / rank for rank in range(1, len(words) + 1)))
    chats = 0
    with path.open("w") as file:
        while file.tell() < size:
            mapping, parent = {}, None
            for turn in range(TURNS):
                role, node = ("user", "assistant")[turn % 2], f"{rng.getrandbits(128):032x}"
                said = rng.choices(words, cum_weights=weights, k=rng.randint(*WORDS_SAID[role]))
                message = {
                    "id": node,
                    "author": {"role": role},
                    "create_time": 1.7e9 + chats * 3600 + turn,
                    "content": {"content_type": "text", "parts": [" ".join(said)]},
                    "recipient": "all",
                }
                mapping[node], parent = {"id": node, "parent": parent, "message": message}, node
            chat = {"id": f"chat-{chats}", "current_node": parent, "mapping": mapping}
            file.write(("," if chats else "[") + json.dumps(chat))
            chats += 1
        file.write("]")
    return chats * TURNS


def measure(megabytes: int, zipped: bool) -> float:
    """Ingest an export of this size into a new stack, and return the peak in MB."""
    with tempfile.TemporaryDirectory() as folder:
        export = Path(folder, "conversations.json")
        messages = write_export(export, megabytes * MB)
        if zipped:
            with zipfile.ZipFile(Path(folder, "export.zip"), "w", zipfile.ZIP_DEFLATED) as archive:
                archive.write(export, export.name)
            export = Path(folder, "export.zip")
        outside = {name: value for name, value in os.environ.items() if "MEMSTRATA" not in name}
        command = [sys.executable, "-m", "memstrata", "ingest", export, "--no-embed", "--json"]
        started = time.monotonic()
        environment = outside | {"MEMSTRATA_HOME": str(Path(folder, "home"))}
        with subprocess.Popen(
            command, cwd=folder, env=environment, stdout=subprocess.PIPE
        ) as child:
            output = child.stdout.read()
            _, status, usage = os.wait4(child.pid, 0)
        seconds = time.monotonic() - started
    if status or json.loads(output)["added"] != messages:
        sys.exit(f"ingest did not store all {messages:,} messages: {output.decode()}")
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / MB
    print(
        f"{megabytes:>5} MB  {messages:>9,} messages  peak {peak:4.0f} MB"
        f"  {seconds:5.0f} s ({usage.ru_utime + usage.ru_stime:.0f} s of processor)",
        flush=True,
    )
    return peak


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--megabytes", type=int, default=500)
    parser.add_argument("--zip", action="store_true", help="ingest it zipped")
    options = parser.parse_args()
    small, large = (measure(size, options.zip) for size in (SMALL_MB, options.megabytes))
    print(
        f"{options.megabytes / SMALL_MB:.0f} times the input takes {large / small:.2f} times the"
        f" memory; the target is under {TARGET_MB} MB"
    )
    sys.exit(large >= TARGET_MB)


if __name__ == "__main__":
    main()
