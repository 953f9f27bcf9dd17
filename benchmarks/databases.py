"""SQLite beside PostgreSQL, on one large stack that speed.py has filled.

    POSTGRES_BIN=... python benchmarks/databases.py search STACK_FILE LOCOMO_JSON
    POSTGRES_BIN=... python benchmarks/databases.py upgrade STACK_FILE_OF_FORMAT_1
    POSTGRES_BIN=... python benchmarks/databases.py import [--memories 10000]

`search` and `upgrade` work on copies of the file, one of them in a throwaway PostgreSQL server on
loopback with its default settings. `import` times one owner's calls while another imports.
Processor time is read from Linux's /proc.
"""

import argparse
import os
import random
import shutil
import sqlite3
import statistics
import subprocess
import sys
import time
from collections import defaultdict
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import locomo
import psycopg

from memstrata import Memstrata
from memstrata.core.opening import open_context
from memstrata.domain.project import Place
from memstrata.recall.search import search

REPOSITORY = Path(__file__).parent.parent
sys.path.insert(0, str(REPOSITORY))
from tests.support.postgres import Cluster, execute, find_programs  # noqa: E402

COMMAND = [sys.executable, "-m", "memstrata"]
DERIVED = ("search_lists", "search_codes", "search_generation", "format_version")
QUERIES, WARM_UP = 200, 20


def copy_rows(file, url):
    """Put a SQLite stack's rows in place of those of a PostgreSQL stack of the same format."""
    with closing(sqlite3.connect(file)) as source, psycopg.connect(url) as target:
        target.execute("SET search_path = memstrata_default, public")
        tables = target.execute("SELECT tablename FROM pg_tables WHERE schemaname = current_schema")
        for table in {name for (name,) in tables} - set(DERIVED):
            kept = " WHERE topic <> 'markers'" if table == "state" else ""
            target.execute(f"DELETE FROM {table}{kept}")
            theirs = [one.name for one in target.execute(f"TABLE {table} LIMIT 0").description]
            columns = [name for name in theirs if name not in ("words", "point")]
            rows = source.execute(f"SELECT {', '.join(columns)} FROM {table}")
            if "point" in theirs:
                columns.append("point")
                rows = ((*row, str(memoryview(row[-1]).cast("b").tolist())) for row in rows)
            with target.cursor().copy(f"COPY {table} ({', '.join(columns)}) FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row)
        for table, column in target.execute(
            "SELECT table_name, column_name FROM information_schema.columns"
            " WHERE table_schema = current_schema AND is_identity = 'YES'"
        ):
            counter = f"pg_get_serial_sequence('{table}', '{column}')"
            target.execute(f"SELECT setval({counter}, max({column}) + 1) FROM {table}")


def opened(url):
    """The stack, as seen from its largest project."""
    ctx = open_context(database_url=url, listener=lambda *_: None)
    [(key,)] = ctx.store.db.rows(
        "SELECT k.key FROM memories m JOIN project_keys k ON k.project = m.project"
        " GROUP BY k.key ORDER BY count(*) DESC LIMIT 1"
    )
    return replace(ctx, workspace=Place("project", key, (key,)))


class Watch:
    """Times calls by the clock, and by the processor time of this process and of the server."""

    def __init__(self, url):
        self.server = psycopg.connect(url, autocommit=True)
        self.clock, self.processor = defaultdict(list), defaultdict(list)

    def time(self, name, function, *args, **options):
        before = self._server_seconds()
        used, started = time.process_time(), time.perf_counter()
        result = function(*args, **options)
        self.clock[name].append(1000 * (time.perf_counter() - started))
        used = time.process_time() - used
        used += sum(now - before.get(pid, 0) for pid, now in self._server_seconds().items())
        self.processor[name].append(1000 * used)
        return result

    def report(self, warm_up=0):
        print(f"{'ms':48}{'median':>8}{'p95':>8}{'longest':>8}{'processor':>11}")
        for name, taken in self.clock.items():
            times = sorted(taken[warm_up:])
            figures = (statistics.median(times), times[len(times) * 95 // 100], times[-1])
            used = statistics.median(self.processor[name][warm_up:])
            print(f"{name:48}" + "".join(f"{one:8.1f}" for one in figures) + f"{used:11.1f}")

    def _server_seconds(self):
        sql = "SELECT pid FROM pg_stat_activity WHERE application_name = 'memstrata'"
        seconds = {}
        for (pid,) in self.server.execute(sql):
            with suppress(OSError):
                seconds[pid] = int(Path(f"/proc/{pid}/schedstat").read_text().split()[0]) / 1e9
        return seconds


def compare_searches(url, data):
    stacks = {"SQLite": opened(""), "PostgreSQL": opened(url)}
    questions = [one.text for sample in locomo.read_samples(data) for one in sample.questions]
    watch, same = Watch(url), []
    # In turns, so that a change in the machine's load falls on both.
    for query in random.Random(1).sample(questions, WARM_UP + QUERIES):
        found = []
        for name, ctx in stacks.items():
            hits = watch.time(name, search, ctx, query)
            found.append([hit.memory.id for hit in hits])
        if found[0]:
            same.append(found[0] == found[1])
    watch.report(WARM_UP)
    for name, times in (("clock", watch.clock), ("processor time", watch.processor)):
        sqlite, postgres = (statistics.median(taken[WARM_UP:]) for taken in times.values())
        print(f"Ratio by {name}: {postgres / sqlite:.2f}")
    print(f"The same hits in the same order for {sum(same)} of {len(same)} answered queries")


def searches(options, url, file):
    with Memstrata(database_url=url) as m:
        m.raw("Makes the tables")
        copy_rows(file, url)
        m._ctx.store.index.compact()
    execute(url, "VACUUM ANALYZE")
    compare_searches(url, options.data)


def upgrade(options, url, file):
    dump = (REPOSITORY / "tests/fixtures/upgrade/format-1.sql").read_text(encoding="utf-8")
    # The graph takes minutes to build, and the upgrade only drops it.
    execute(url, "\n".join(line for line in dump.splitlines() if "USING hnsw" not in line))
    copy_rows(file, url)
    watch = Watch(url)
    for name, chosen in (("SQLite", ""), ("PostgreSQL", url)):
        with closing(open_context(database_url=chosen).store.db) as db:
            watch.time(f"{name}: the upgrade", db.value, "SELECT 1")
        ctx = opened(chosen)
        for semantic, what in ((False, "by keywords"), (True, "that cuts and embeds")):
            for verb in ("see", "paint", "read", "cook", "visit"):
                query = f"what did they {verb} with friends"
                watch.time(f"{name}: a search {what}", search, ctx, query, semantic=semantic)
    watch.report()


def beside_import(options, url, file):
    """A tenth of the export is records of the project in which the other owner works."""
    with Memstrata(database_url="", owner="first") as m:
        with m._ctx.store.write():
            for number in range(options.memories // 10):
                m.remember(f"Rule {number} of the shop")
        talk = range(options.memories - options.memories // 10)
        m.ingest({"text": f"Message {n}", "conversation": f"c{n // 25}"} for n in talk)
        m.export("export.json")
    with Memstrata(database_url=url, owner="second") as m:
        m.remember("The shop opens at nine")
        calls = {
            "remember": lambda n: m.remember(f"Note {n} on the shop"),
            "ingest": lambda n: m.ingest([{"text": f"Said {n}", "conversation": "talk"}]),
            "search": lambda n: m.search(f"note {n}"),
        }
        watch = Watch(url)

        def call_each(phase):
            for name, call in calls.items():
                watch.time(f"{name}, {phase}", call, time.time_ns())
            time.sleep(0.1)

        for _ in range(20):
            call_each("alone")
        env = os.environ | {"MEMSTRATA_DATABASE_URL": url, "MEMSTRATA_OWNER": "first"}
        started = time.monotonic()
        with subprocess.Popen(
            [*COMMAND, "import", "--merge", "export.json"],
            env=env,
            stdout=subprocess.DEVNULL,
        ) as job:
            while job.poll() is None:
                call_each("beside the import")
        if job.returncode:
            sys.exit("the import failed")
    print(f"The import took {time.monotonic() - started:.0f} s")
    watch.report()


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parts = {"search": searches, "upgrade": upgrade, "import": beside_import}
    parser.add_argument("part", choices=parts)
    parser.add_argument("stack", nargs="?", type=lambda name: Path(name).resolve())
    parser.add_argument("data", nargs="?", type=lambda name: Path(name).resolve())
    parser.add_argument("--memories", type=int, default=10_000)
    options = parser.parse_args()
    if (programs := find_programs()) is None:
        parser.error("no PostgreSQL with pgvector: put its programs on PATH, or in POSTGRES_BIN")
    for name in [name for name in os.environ if name.startswith("MEMSTRATA_")]:
        del os.environ[name]
    with TemporaryDirectory() as folder, Cluster(programs, durable=True) as cluster:
        os.environ["MEMSTRATA_HOME"] = f"{folder}/home"
        file = Path(folder, "home/stacks/default.db")
        file.parent.mkdir(parents=True)
        os.chdir(folder)
        if options.part == "import":
            os.environ["MEMSTRATA_EMBEDDER"] = "none"
        else:
            shutil.copy(options.stack, file)
        parts[options.part](options, cluster.url(), file)


if __name__ == "__main__":
    main()
