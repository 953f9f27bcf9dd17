"""One end user's `context`, alone and among many, with mem0 beside it.

    python benchmarks/end_users.py FOLDER [--users 10000] [--postgres]
    python benchmarks/end_users.py FOLDER --mem0 PYTHON [--users 1000]

The two people of `data/personal.jsonl`, which is model-written, have 100 messages each, added
through the library. The crowd is copies of the second with his cached vectors, under the same names
of conversations. PYTHON is an interpreter that has mem0ai. FOLDER keeps SQLite's stacks.
"""

import argparse
import json
import random
import subprocess
import sys
import time
from contextlib import nullcontext
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path
from statistics import median

from memstrata import Memstrata
from memstrata.recall.vectors import embedder
from memstrata.store.shelves import ROOM

sys.path.insert(0, str(Path(__file__).parent.parent))
from tests.support.postgres import Cluster, find_programs

HERE = Path(__file__).parent
TURNS = [json.loads(line) for line in (HERE / "data/personal.jsonl").read_bytes().splitlines()]
QUESTIONS = [(turn, question) for turn in TURNS for question in turn.get("questions", ())]
START = datetime(2026, 3, 1, tzinfo=UTC)
STRIDE = 1000
"""More than the two people have of memories, or of shelves."""

OWNER = "'user:' || CAST(k AS TEXT)"
PASSAGE = f"seq + k * {STRIDE * ROOM}"
HIS_PASSAGES = f"seq / {ROOM} IN (SELECT id FROM search_shelves WHERE owner = 'user:dev')"
COPIED = {
    "search_passages": (HIS_PASSAGES, {"seq": PASSAGE, "memory": f"memory + k * {STRIDE}"}),
    "search_entries": (HIS_PASSAGES, {"seq": PASSAGE}),
    "search_vectors": (HIS_PASSAGES, {"seq": PASSAGE}),
    "search_shelves": ("owner = 'user:dev'", {"id": f"id + k * {STRIDE}", "owner": OWNER}),
    "memories": (
        "owner = 'user:dev'",
        {
            "seq": f"seq + k * {STRIDE}",
            "id": "CAST(1000000 + k AS TEXT) || substr(id, 8)",
            "owner": OWNER,
            "derived_from": "''",
        },
    ),
}


def opened(name, folder, url):
    return Memstrata(name, home=folder, database_url=url, clock=lambda: START + timedelta(days=24))


def messages_of(turn):
    return [
        {"role": "user", "content": turn["said"]},
        {"role": "assistant", "content": turn["reply"]},
    ]


def fill(m, people):
    for person in people:
        for n, turn in enumerate(one for one in TURNS if one["user"] == person):
            said = {"time": START + timedelta(days=n // 5 * 2, minutes=n)}
            messages = [message | said for message in messages_of(turn)]
            m.user(person).add(messages, conversation=f"t{n // 5}")


def copy_users(m, count):
    db = m._ctx.store.db
    with db.write(turn="stack"):
        db.execute("CREATE TABLE copies (k BIGINT)")
        db.execute_many("INSERT INTO copies VALUES (?)", [(k,) for k in range(1, count + 1)])
        for table, (his, changed) in COPIED.items():
            described = db.connection.execute(f"SELECT * FROM {table} LIMIT 0").description
            names = [one[0] for one in described if (table, one[0]) != ("search_vectors", "id")]
            values = ", ".join(changed.get(name, name) for name in names)
            db.execute(
                f"INSERT INTO {table} ({', '.join(names)}) WITH his AS MATERIALIZED"
                f" (SELECT * FROM {table} WHERE {his}) SELECT {values} FROM copies CROSS JOIN his"
            )
        db.execute("DROP TABLE copies")
    m._ctx.store.index.compact()
    if m._ctx.database_url:
        db.execute("ANALYZE")


def seconds(call):
    started = time.perf_counter()
    call()
    return time.perf_counter() - started


def report_answers(name, given):
    """`given` has the text that was recalled for each question."""
    pairs = [(turn, text) for (turn, _), text in zip(QUESTIONS, given, strict=True)]
    missed = [(turn, text) for turn, text in pairs if turn["answer"] not in text]
    outdated = sum("outdated" in turn and turn["outdated"] in text for turn, text in missed)
    print(f"{name}: {len(pairs) - len(missed)} of {len(pairs)} answered, {outdated} only outdated")


def compare(folder, url, users):
    stacks = {name: opened(name, folder, url) for name in ("ana", f"crowd{users}")}
    alone, crowd = stacks.values()
    if not alone.users():
        fill(alone, ["ana"])
    if not crowd.user("ana").list(limit=1):
        fill(crowd, ["ana", "dev"])
        copy_users(crowd, users - 2)
    # One process would hold one embedder, so the two stacks share it.
    alone._ctx._shared.objects.update(crowd._ctx._shared.objects if embedder(crowd._ctx) else {})

    def context(m, person, question):
        return m.user(person).context(question, track_access=False)

    def quoted(m, question):
        return [m.user("ana").show(one).content for one in context(m, "ana", question).sources]

    report_answers("memstrata", [str(context(crowd, turn["user"], one)) for turn, one in QUESTIONS])
    hers = [question for turn, question in QUESTIONS if turn["user"] == "ana"]
    same = sum(quoted(alone, question) == quoted(crowd, question) for question in hers)
    print(f"The same context alone and among {users:,}: {same} of {len(hers)}")
    calls = {
        "context": lambda ana, text: ana.context(text),
        "search": lambda ana, text: ana.search(text, conversation="t1"),
        "list": lambda ana, text: ana.list(),
        "load_text": lambda ana, text: ana.load_text(500),
        "remember": lambda ana, text: ana.delete(ana.remember(text).id),
        "add": lambda ana, text: ana.delete(ana.add(text, conversation="t1")),
    }
    for name, call in calls.items():
        texts = hers if name == "context" else hers[:9]
        pairs = [
            [seconds(partial(call, m.user("ana"), text)) for m in (alone, crowd)] for text in texts
        ]
        few, many = (1000 * median(times) for times in zip(*pairs, strict=True))
        print(f"{name:10} alone {few:6.1f} ms, among many {many:6.1f} ms, ratio {many / few:.2f}")
    others = random.Random(0).sample(range(1, users - 1), users // 30)
    for other in others:
        context(crowd, other, "Where do I live?")
    resident = int(Path("/proc/self/status").read_text().split("VmRSS:")[1].split()[0])
    print(f"Resident after {len(others):,} more users: {resident / 1024:.0f} MB")
    one = crowd.user(others[0])
    for call in (crowd.users, one.export, one.erase):
        print(f"{call.__name__} {seconds(call):.2f} s")


def beside_mem0(folder, python, users):
    """mem0 is given our vectors, so that only the products differ. Its times omit embedding."""
    texts = [text for turn in TURNS for text in (turn["said"], turn["reply"])]
    texts += [question for _, question in QUESTIONS]
    made = embedder(opened("ana", folder, "")._ctx).embed_texts(texts)
    job = {
        "vectors": {
            text: memoryview(one).cast("b").tolist() for text, one in zip(texts, made, strict=True)
        },
        "turns": [(turn["user"], messages_of(turn)) for turn in TURNS],
        "questions": [(turn["user"], question) for turn, question in QUESTIONS],
        "users": users,
    }
    done = subprocess.run(
        [python, HERE / "end_users_mem0.py"],
        input=json.dumps(job).encode(),
        stdout=subprocess.PIPE,
        env={"HOME": str(folder), "MEM0_TELEMETRY": "False", "HF_HUB_OFFLINE": "1"},
        check=True,
    )
    result = json.loads(done.stdout.splitlines()[-1])
    report_answers("mem0, first ten hits", result.pop("given"))
    print(result)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=lambda name: Path(name).resolve())
    parser.add_argument("--users", type=int, default=10_000)
    parser.add_argument("--postgres", action="store_true")
    parser.add_argument("--mem0", metavar="PYTHON")
    options = parser.parse_args()
    options.folder.mkdir(exist_ok=True)
    if options.mem0:
        beside_mem0(options.folder, options.mem0, options.users)
        return
    with Cluster(find_programs()) if options.postgres else nullcontext() as cluster:
        compare(options.folder, cluster.url() if cluster else "", options.users)


if __name__ == "__main__":
    main()
