"""Each limit in docs/storage.md, at it and just over it, under a cap on memory and processor time.

    python benchmarks/limits.py [--megabytes 2048] [--seconds 300] [WORDS OF A CASE'S NAME]

Input at a limit must be taken. Input over it must be refused with the limit's name, and leave
nothing stored. Each try has a process and a stack of its own, and no embedding model.
Exits 1 on any other outcome. Linux only.
"""

import argparse
import json
import os
import random
import resource
import string
import subprocess
import sys
import traceback
from collections.abc import Callable
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple
from unittest import mock

from memstrata import LimitError, Memstrata, UsageError
from memstrata.core import keys

KIB, MIB = 2**10, 2**20
TAKEN, REFUSED, FAILED = range(3)
_VALUES = '{"text": "Hi", "x": [VALUES]}'


class Case(NamedTuple):
    name: str
    limit: int
    named_as: str
    attempt: Callable[[Memstrata, int], object]
    step: int = 1
    """From the limit to the nearest size that is refused."""
    writes_first: bool = False


def prose(size: int) -> str:
    """Made-up words, `size` bytes of them."""
    rng = random.Random(1)
    words = ["".join(rng.choices(string.ascii_lowercase, k=3 + n % 6)) for n in range(5000)]
    return " ".join(rng.choices(words, k=size // 5 + 9))[: size - 1] + "."


def labels(count: int) -> list[str]:
    return [f"label {number}" for number in range(count)]


def file_of(name: str, size: int, head: str, row: str, tail: str = "") -> Path:
    """`head`, as many rows as fit, line ends to make up the size, and `tail`."""
    rows, spare = divmod(size - len((head + tail).encode()), len(row.encode()))
    with Path(name).open("w") as file:
        file.write(head)
        file.writelines(row for _ in range(rows))
        file.write("\n" * spare + tail)
    return Path(name)


def nested(name: str, depth: int, template: str) -> Path:
    """`template` has one level of its own around the lists that are put in it."""
    Path(name).write_text(template % ("[" * (depth - 1) + "]" * (depth - 1)))
    return Path(name)


def long_message(m: Memstrata, size: int) -> None:
    m.ingest([{"text": (text := prose(size))}])
    parts = [memory.content for memory in reversed(m.list())]
    if " ".join(parts) != text:
        raise AssertionError("its parts do not add up to the message")
    if len(parts) > 1:
        raise LimitError(f"split in {len(parts)}")


def large_budget(m: Memstrata, budget: int) -> None:
    if (used := m.load(budget)["_meta"]["budget_total"]) != budget:
        raise LimitError(f"clamped to {used}")


def post(m: Memstrata, body: str) -> None:
    headers = {"Authorization": f"Bearer {keys.create(m._ctx).secret}"}
    headers |= {"Content-Type": "application/json"}
    command = [sys.executable, "-m", "memstrata", "serve", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            port = int(server.stdout.readline().rpartition(":")[2])
            with closing(HTTPConnection("127.0.0.1", port)) as connection:
                connection.request("POST", "/v1/ingest", body, headers)
                response = connection.getresponse()
                answer = response.read().decode()
        finally:
            server.terminate()
    if response.status != 200:
        raise (LimitError if response.status == 413 else AssertionError)(answer)


def http_body(m: Memstrata, size: int) -> None:
    message = {"text": prose(size // 1000 - 20)}
    post(m, json.dumps({"messages": [message] * 1000}).ljust(size))


def notes_file(m: Memstrata, size: int) -> None:
    m.ingest(file_of("notes.md", size, "# Notes\n\n", prose(KIB) + "\n\n"))


def csv_file(m: Memstrata, size: int) -> None:
    m.import_file(file_of("rows.csv", size, "type,content\nraw,Kept\n", f"goal,{prose(KIB)}\n"))


def shaped(name: str, head: str, row: str, tail: str = "") -> Callable[[Memstrata, int], object]:
    read = Memstrata.import_file if name.endswith((".csv", "kernle.json")) else Memstrata.ingest
    return lambda m, size: read(m, file_of(name, size, head, row, tail))


def one_line(m: Memstrata, size: int) -> None:
    """A message that is all private, so that it goes through redaction and is not stored."""
    head, tail = '{"text": "<private>🙂', '</private>"}'
    Path("a.jsonl").write_text(head + "x" * (size - len(head) - len(tail)) + tail)
    m.ingest("a.jsonl")


def values(name: str, template: str) -> Callable[[Memstrata, int], object]:
    """`template` has three values of its own. An object takes the most memory for its size."""

    def attempt(m: Memstrata, count: int) -> None:
        chains, spare = divmod(count - 3, 50)
        listed = ['{"":' * 49 + "0" + "}" * 49] * chains + ["0"] * spare
        Path(name).write_text(template.replace("VALUES", ",".join(listed)))
        m.ingest(name)

    return attempt


def entries(m: Memstrata, count: int) -> None:
    """As long as the limit on the file allows, each with an emoji, which takes 4 bytes a letter."""
    words = prose(256 * MIB // (count + 1) - 15)
    with Path("notes.md").open("w") as file:
        file.writelines(f"- 🙂 {number:06} {words}\n" for number in range(count))
    # Storing them takes a quarter of an hour, a batch at a time, and no more memory.
    with mock.patch("memstrata.capture.intake.Intake.store"):
        m.ingest("notes.md")


def kernle_file(m: Memstrata, size: int) -> None:
    head, row = '{"notes": [{"content": "Kept"}], "unread": [', f'"{prose(KIB)}",\n'
    m.import_file(file_of("kernle.json", size, head, row, "0]}"))


def sources(m: Memstrata, count: int) -> None:
    m.ingest([{"text": text} for text in labels(count)])
    m.note("Learned", derived_from=[memory.id for memory in m.list(limit=None)])


def reason(m: Memstrata, size: int) -> None:
    m.forget_memory(m.note("Faded").id, reason=prose(size))


def message_with(field: str) -> Callable[[Memstrata, int], object]:
    return lambda m, size: m.ingest([{"text": "Hello", field: prose(size)}])


def ingest_nested(name: str, template: str) -> Callable[[Memstrata, int], object]:
    return lambda m, depth: m.ingest(nested(name, depth, template))


def import_nested(m: Memstrata, depth: int) -> None:
    m.import_file(nested("a.json", depth, '{"notes": [{"content": "Kept"}], "unread": %s}'))


# The large files repeat one entry, or hold what is not imported, so that they try the
# reader. What it costs to store that much is in ingest_memory.py.
CASES = [
    Case("a memory", MIB, "1 MiB", lambda m, size: m.remember(prose(size))),
    Case("a memory of one word", MIB, "1 MiB", lambda m, size: m.remember("a" * size)),
    Case("a memory in Japanese", MIB // 3, "1 MiB", lambda m, size: m.remember("温" * size)),
    Case("a checkpoint", MIB, "1 MiB", lambda m, size: m.checkpoint(prose(size))),
    Case("a message, split when over", MIB, "split in 2", long_message, writes_first=True),
    Case(
        "a query",
        64 * KIB,
        "64 KiB",
        lambda m, size: (m.remember(prose(KIB)), m.search(prose(size))),
        writes_first=True,
    ),
    Case("a key", KIB, "1 KiB", lambda m, size: m.remember("Kept", key=prose(size))),
    Case("a tag", KIB, "1 KiB", lambda m, size: m.remember("Kept", tags=[prose(size)])),
    Case("a speaker", KIB, "1 KiB", message_with("speaker")),
    Case("a conversation's name", KIB, "1 KiB", message_with("conversation")),
    Case("a reason", KIB, "1 KiB", reason, writes_first=True),
    Case("tags", 1000, "1000", lambda m, count: m.remember("Kept", tags=labels(count))),
    Case("sources", 1000, "1000", sources, writes_first=True),
    Case("lessons", 1000, "1000", lambda m, count: m.episode("Tried", "Done", labels(count))),
    Case("a file of notes", 256 * MIB, "256 MiB", notes_file),
    Case("a file of CSV", 256 * MIB, "256 MiB", csv_file),
    Case("a file of Kernle's", 256 * MIB, "256 MiB", kernle_file),
    *(
        Case(f"a file of {shape}", 256 * MIB, "256 MiB", shaped(*file))
        for shape, file in {
            "bullets": ("a.md", "", f"- 🙂 {prose(200)}\n"),
            "table rows": ("a.md", "|a|b|\n|-|-|\n", f"|🙂|{prose(200)}|\n"),
            "one fence": ("a.md", "```\n", f"🙂 {prose(200)}\n"),
            "wide CSV": ("a.csv", "type,content\nraw,🙂\n", "goal" + "," * 10_000 + "\n"),
            "Kernle's, tiny values": (
                "kernle.json",
                '{"notes": [], "x": [',
                '"🙂",[],' * 20 + f'"{prose(KIB)}",',
                "0]}",
            ),
        }.items()
    ),
    Case("entries of notes", 500_000, "500,000", entries),
    Case("a line", 64 * MIB, "64 MiB", one_line),
    Case(
        "values on a line",
        3_000_000,
        "3,000,000",
        values("a.jsonl", f"{_VALUES}\n" * 2),
    ),
    Case(
        "values in an item",
        3_000_000,
        "3,000,000",
        values("a.json", f"[{_VALUES},{_VALUES}]"),
    ),
    Case("an HTTP body", 16 * MIB, "16 MiB", http_body),
    Case("nesting in a list", 100, "100", ingest_nested("a.json", '[{"text": "Hi", "x": %s}]')),
    Case("nesting on a line", 100, "100", ingest_nested("a.jsonl", '{"text": "Hi", "x": %s}')),
    Case("nesting in Kernle's", 100, "100", import_nested),
    Case("a stack's name", 48, "48", lambda m, size: Memstrata("s" * size).remember("Kept")),
    Case("a budget, clamped when over", 50_000, "clamped to 50000", large_budget),
    Case("the least budget", 100, "100", lambda m, budget: m.load_text(budget=budget), step=-1),
]


def outcome(case: Case, size: int) -> int:
    with Memstrata() as m:
        try:
            case.attempt(m, size)
        except UsageError as error:
            if case.named_as not in str(error) or (m.list() and not case.writes_first):
                raise
            return REFUSED
    return TAKEN


def capped(case: Case, size: int, options: argparse.Namespace) -> tuple[int, str]:
    """The outcome in a process of its own, and what it took, making the input included."""
    with TemporaryDirectory() as folder:
        if (pid := os.fork()) == 0:
            code = FAILED
            try:
                resource.setrlimit(resource.RLIMIT_DATA, (options.megabytes * MIB,) * 2)
                resource.setrlimit(resource.RLIMIT_CPU, (options.seconds,) * 2)
                os.chdir(folder)
                os.environ["MEMSTRATA_HOME"] = str(Path(folder, "home"))
                code = outcome(case, size)
            except Exception:  # noqa: BLE001 (it is printed, and counts as a failure)
                traceback.print_exc(limit=-2)
            finally:
                os._exit(code)
        _, status, usage = os.wait4(pid, 0)
    code = os.waitstatus_to_exitcode(status)
    word = "stopped" if code < 0 else ("taken", "refused", "failed")[code]
    return code, f"{word:8}{usage.ru_utime + usage.ru_stime:6.1f} s{usage.ru_maxrss // KIB:6} MB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--megabytes", type=int, default=2048)
    parser.add_argument("--seconds", type=int, default=300)
    parser.add_argument("words", nargs="*", help="run only the cases whose names hold one of these")
    options = parser.parse_args()
    for name in [name for name in os.environ if name.startswith("MEMSTRATA_")]:
        del os.environ[name]
    os.environ["MEMSTRATA_EMBEDDER"] = "none"
    print(f"{'':34}{'at the limit':28}just over", flush=True)
    wrong = []
    for case in CASES:
        if any(word in case.name for word in options.words or [""]):
            at, over = (capped(case, case.limit + more, options) for more in (0, case.step))
            print(f"{case.name:34}{at[1]:28}{over[1]}", flush=True)
            wrong += [] if (at[0], over[0]) == (TAKEN, REFUSED) else [case.name]
    print(f"Not as stated: {', '.join(wrong)}" if wrong else "Every limit is as stated.")
    sys.exit(bool(wrong))


if __name__ == "__main__":
    main()
