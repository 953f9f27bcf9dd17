"""How long the page takes to answer in Chromium, on a stack and on one a hundredth its size.

    python -m benchmarks.page [--memories 100000] [--keep DIR]

Each time runs from the key press or load to the result being on the page, and is a median.
Search is by keywords, since embedding would take minutes. `--keep` reuses the stacks between runs.
"""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from playwright.sync_api import sync_playwright

from benchmarks.coding_talk import fill, recurring
from memstrata import Memstrata

ROUNDS = 5


def steps(page, query):
    """Each step's name, what starts it, and the selector that shows that it is done."""
    keys, results = page.keyboard, page.locator(".results")
    yield "open the page", page.reload, ".row"
    yield "next 50 rows", lambda: results.evaluate("l => l.scrollTo(0, 1e6)"), ".row:nth-child(51)"
    yield "open a memory", lambda: keys.press("j"), ".curve"
    yield "find copies to forget", lambda: keys.press("Delete"), "dialog .primary:enabled"
    keys.press("Escape")
    yield "search", lambda: page.get_by_role("searchbox").fill(query), "mark"
    page.get_by_label("Select all shown").check()
    yield "archive the hits", lambda: keys.press("a"), ".toast button"
    page.get_by_role("button", name="Undo").click()
    page.wait_for_selector(".row")
    yield "agent's view", lambda: keys.press("3"), ".block a"
    yield "health", lambda: keys.press("4"), ".dimensions"
    keys.press("1")
    keys.press("Escape")


def measure(browser, folder, size):
    home = folder / f"home{size}"
    if not home.exists():
        with Memstrata(workspace=folder, home=home) as m:
            fill(m, size)
        (home / "config.toml").write_text("[maintenance]\ninterval_hours = 0\n")
    command = [sys.executable, "-m", "memstrata", "ui", "--no-open"]
    env = os.environ | {"MEMSTRATA_HOME": str(home)}
    times = defaultdict(list)
    with subprocess.Popen(
        command, cwd=folder, env=env, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            page = browser.new_page(viewport={"width": 1400, "height": 900})
            page.goto(server.stdout.readline())
            page.wait_for_selector(".row")
            for query, _ in recurring(ROUNDS):
                for name, start, done in steps(page, query):
                    began = time.perf_counter()
                    start()
                    page.wait_for_function("s => !!document.querySelector(s)", arg=done)
                    times[name].append(1000 * (time.perf_counter() - began))
            page.close()
        finally:
            server.terminate()
    return {name: statistics.median(taken) for name, taken in times.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--memories", type=int, default=100_000)
    parser.add_argument("--keep", type=Path)
    args = parser.parse_args()
    os.environ["MEMSTRATA_EMBEDDER"] = "none"
    sizes = (args.memories // 100, args.memories)
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        folder = args.keep or Path(scratch)
        folder.mkdir(exist_ok=True)
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        small, large = (measure(browser, folder, size) for size in sizes)
    print(f"{'milliseconds':24}{sizes[0]:>10,}{sizes[1]:>10,}{'ratio':>8}")
    for name, base in small.items():
        print(f"{name:24}{base:10.0f}{large[name]:10.0f}{large[name] / base:8.1f}")


if __name__ == "__main__":
    main()
