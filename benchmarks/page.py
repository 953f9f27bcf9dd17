"""How long the page takes to answer in Chromium, on a stack and on one a hundredth its size.

    python -m benchmarks.page [--memories 100000] [--keep DIR] [--against PYTHON]

Each time runs from the key press or load to the result being on the page, and is a median.
Search is by keywords, since embedding would take minutes. `--keep` reuses the stacks between runs.
With `--against`, the small stack gives way to a large one under another installation's page.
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
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import sync_playwright

from benchmarks.coding_talk import WORDS

ROUNDS = 5
FILL = """
import sys
from benchmarks.coding_talk import fill
from memstrata import Memstrata
fill(Memstrata(), int(sys.argv[1]))
"""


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
    yield "archive the hits", page.locator(".bulk").get_by_text("Archive").click, ".toast button"
    page.get_by_role("button", name="Undo").click()
    page.get_by_text("Restored").wait_for()
    yield "agent's view", lambda: keys.press("3"), ".block a"
    yield "health", lambda: keys.press("4"), ".dimensions"
    page.goto(page.url.partition("#")[0] + "#/memories")


@contextmanager
def opened(browser, python, folder, name, size):
    """The page of one installation, on a stack that it filled."""
    home = folder / f"{name}{size}"
    env = os.environ | {"MEMSTRATA_HOME": str(home), "PYTHONPATH": str(Path.cwd())}
    if not home.exists():
        subprocess.run([python, "-c", FILL, str(size)], cwd=folder, env=env, check=True)
        (home / "config.toml").write_text("[maintenance]\ninterval_hours = 0\n")
    command = [python, "-m", "memstrata", "ui", "--no-open"]
    with subprocess.Popen(
        command, cwd=folder, env=env, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            with browser.new_page(viewport={"width": 1400, "height": 900}) as page:
                page.goto(server.stdout.readline())
                page.wait_for_selector(".row")
                yield page
        finally:
            server.terminate()


def measure(pages):
    """The pages take turns, so that a busy machine slows both."""
    times = [defaultdict(list) for _ in pages]
    for part in WORDS["part"].split(",")[:ROUNDS]:
        for page, taken in zip(pages, times, strict=True):
            for name, start, done in steps(page, f"what did we decide about the {part.strip()}?"):
                began = time.perf_counter()
                start()
                page.wait_for_function("s => !!document.querySelector(s)", arg=done)
                taken[name].append(1000 * (time.perf_counter() - began))
            page.wait_for_selector(".results:not([aria-busy]) .row")
    return [{name: statistics.median(each) for name, each in taken.items()} for taken in times]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--memories", type=int, default=100_000)
    parser.add_argument("--keep", type=Path)
    parser.add_argument("--against", metavar="PYTHON")
    args = parser.parse_args()
    os.environ["MEMSTRATA_EMBEDDER"] = "none"
    base = (args.against, "other", args.memories)
    if not args.against:
        base = (sys.executable, "home", args.memories // 100)
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        folder = args.keep or Path(scratch)
        folder.mkdir(exist_ok=True)
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        with (
            opened(browser, base[0], folder, *base[1:]) as first,
            opened(browser, sys.executable, folder, "home", args.memories) as second,
        ):
            before, after = measure([first, second])
    label = "other" if args.against else f"{base[2]:,}"
    print(f"{'milliseconds':24}{label:>10}{args.memories:>10,}{'ratio':>8}")
    for name, taken in before.items():
        print(f"{name:24}{taken:10.0f}{after[name]:10.0f}{after[name] / taken:8.2f}")


if __name__ == "__main__":
    main()
