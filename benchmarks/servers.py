"""Two `memstrata serve` processes on one PostgreSQL database, under 32 clients' mixed work.

    POSTGRES_BIN=... python benchmarks/servers.py [--seconds 60] [--clients 32] [--no-vectors]
        [--against OTHER_MEMSTRATA]

The database is a throwaway one on loopback, with fsync on. The clients are spread over two
stacks and four owners, all in a project of one name, and choose a server for each request. Every
text carries a label that says who may see it, and every reply is searched for others' labels.
At the end both servers must list exactly what was acknowledged. Exits 1 on any problem.

`--against` names the `memstrata` command of the last release. It gets servers and a database of its
own, and the two take turns of five seconds, so that a change in the machine's load falls on both.
"""

import argparse
import json
import os
import random
import re
import statistics
import string
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from http.client import HTTPConnection
from itertools import count, product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

sys.path.insert(0, str(Path(__file__).parent.parent))
from tests.support.postgres import Cluster, execute, find_programs

STACKS = ("north", "south")
OWNERS = ("first", "second", "third", "fourth")
MIX = {"search": 25, "get": 20, "page": 10, "load": 5, "pry": 5, "add": 20, "edit": 10, "ingest": 5}
WORDS = ["".join(random.Random(n).choices(string.ascii_lowercase, k=6)) for n in range(500)]
TURN_SECONDS = 5
LABEL = re.compile(r"for-(\w+)-(\w+)")


class Client:
    """One caller, who waits for each answer and remembers what it was told is stored."""

    def __init__(self, number: int, stack: str, owner: str, secret: str, ports: list[int]) -> None:
        self.stack, self.owner = stack, owner
        self.servers = [HTTPConnection("127.0.0.1", port, timeout=120) for port in ports]
        self.others: list[Client] = []
        self.texts: set[str] = set()
        self.memories: list[dict[str, Any]] = []
        self.seconds: dict[str, list[float]] = defaultdict(list)
        self.problems: list[str] = []
        self._rng = random.Random(number)
        self._names = (f"{number}x{serial}" for serial in count())
        self._headers = {
            "Authorization": f"Bearer {secret}",
            "X-Memstrata-Project": "shop",
            "Content-Type": "application/json",
        }

    def call(
        self, method: str, path: str, body: object = None, *, expect: int = 200, at: int = -1
    ) -> Any:
        """The reply, or None if its status was not the expected one."""
        server = self._rng.choice(self.servers) if at < 0 else self.servers[at]
        # A new connection each time, since the server closes one that has been idle.
        with closing(server):
            server.request(method, f"/v1/{path}", body and json.dumps(body), self._headers)
            response = server.getresponse()
            text = response.read().decode()
        for stack, owner in set(LABEL.findall(text)):
            if stack != self.stack or owner not in (self.owner, "all"):
                self.problems.append(f"leak: {self.stack}/{self.owner} saw {stack}/{owner}")
        if response.status == expect:
            return json.loads(text)
        self.problems.append(f"error: {method} {path} gave {response.status}: {text[:200]}")
        return None

    def work(self, until: float) -> None:
        while (started := time.monotonic()) < until:
            action = self._rng.choices(list(MIX), list(MIX.values()))[0] if self.memories else "add"
            getattr(self, action)()
            self.seconds[action].append(time.monotonic() - started)

    def add(self, scope: str | None = None) -> None:
        scope = scope or self._rng.choice(("global", "project"))
        body = {"content": self._text(scope), "scope": scope}
        if memory := self.call("POST", "memories", body, expect=201):
            self.memories.append(memory)
            self.texts.add(body["content"])

    def edit(self) -> None:
        memory = self._rng.choice(self.memories)
        body = {"revision": memory["revision"], "content": self._text(memory["scope"])}
        if revised := self.call("PATCH", f"memories/{memory['id']}", body):
            self.texts ^= {memory["content"], body["content"]}
            memory.update(revised)

    def ingest(self) -> None:
        texts, conversation = [self._text("message") for _ in range(4)], next(self._names)
        messages = [{"text": text, "conversation": conversation} for text in texts]
        if self.call("POST", "ingest", {"messages": messages}):
            self.texts.update(texts)

    def get(self) -> None:
        memory = self.memories[-1]
        found = self.call("GET", f"memories/{memory['id']}")
        if found and found["content"] != memory["content"]:
            self.problems.append(f"lost: {memory['id']} was read as it was before its last edit")

    def search(self) -> None:
        self.call("POST", "search", {"query": " ".join(self._rng.sample(WORDS, 3))})

    def page(self) -> None:
        self.call("GET", "memories?limit=20")

    def load(self) -> None:
        self.call("POST", "load/text", {"budget": 2000})

    def pry(self) -> None:
        """Ask by id for the private memory that another owner or stack wrote first."""
        self.call("GET", f"memories/{self._rng.choice(self.others).memories[0]['id']}", expect=404)

    def audit(self, written: dict[str, set[str]]) -> None:
        """Compare what each server lists with what all clients wrote for this one to see."""
        expected = written[f"for-{self.stack}-{self.owner}"] | written[f"for-{self.stack}-all"]
        for at in range(len(self.servers)):
            listed, offset = [], 0
            while offset is not None:
                page = self.call("GET", f"memories?limit=1000&offset={offset}", at=at) or {}
                listed += [memory["content"] for memory in page.get("items", ())]
                offset = page.get("next_offset")
            if sorted(listed) != sorted(expected):
                missing = len(expected - set(listed))
                self.problems.append(f"lost: {missing} of {len(expected)}; {len(listed)} listed")

    def _text(self, scope: str) -> str:
        label = f"for-{self.stack}-{'all' if scope == 'project' else self.owner}"
        words = self._rng.choices(WORDS, k=self._rng.randint(8, 30))
        return " ".join([label, next(self._names), *words])


@contextmanager
def serving(command: list[str], env: dict[str, str]) -> Iterator[int]:
    serve = [*command, "serve", "--port", "0", "--all-stacks"]
    if "--rate" in subprocess.check_output([*serve, "--help"], text=True):
        serve.append("--rate=0")
    home = env["MEMSTRATA_HOME"]
    with subprocess.Popen(serve, cwd=home, env=env, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield int(server.stdout.readline().rpartition(":")[2])
        finally:
            server.terminate()


def connect(number: int, command: list[str], env: dict[str, str], ports: list[int]) -> list[Client]:
    """Clients that have each written once, with both servers' models loaded."""
    secrets = {}
    for owner, stack in product(OWNERS, STACKS):
        create = [*command, "-s", stack, "key", "create", owner]
        made = subprocess.run(create, env=env, text=True, check=True, capture_output=True)
        secrets[stack, owner] = made.stdout.strip()
    callers = list(secrets.items())
    clients = []
    for at in range(number):
        who, secret = callers[at % len(callers)]
        clients.append(Client(at, *who, secret, ports))
    for client in clients:
        client.others = [c for c in clients if (c.stack, c.owner) != (client.stack, client.owner)]
        client.add("global")
    for client, at in product(clients[: len(STACKS)], range(len(ports))):
        client.call("POST", "search", {"query": WORDS[0]}, at=at)
    return clients


def audit(clients: list[Client]) -> list[str]:
    """The problems met since the last audit."""
    written = defaultdict(set)
    for client in clients:
        for text in client.texts:
            written[text.partition(" ")[0]].add(text)
    for client in clients[: len(STACKS) * len(OWNERS)]:
        client.audit(written)
    problems = [problem for client in clients for problem in client.problems]
    for client in clients:
        client.problems.clear()
    return problems


def unnoticed(clients: list[Client], url: str) -> list[str]:
    """Hand one owner's memory to another in the database, which every check must notice."""
    victim = clients[0]
    moved = victim.memories[0]["id"]
    table = f"memstrata_{victim.stack}.memories"
    execute(url, f"UPDATE {table} SET owner = '{OWNERS[1]}' WHERE id = '{moved}'")
    victim.call("GET", f"memories/{moved}")
    noticed = {problem.partition(":")[0] for problem in audit(clients)}
    print(f"Noticed when caused on purpose: {', '.join(sorted(noticed))}")
    return [f"the checks did not notice: {one}" for one in {"error", "leak", "lost"} - noticed]


def work(clients: list[Client], seconds: float) -> float:
    """Returns how long it took until the last answer came."""
    started = time.monotonic()
    with ThreadPoolExecutor(len(clients)) as pool:
        list(pool.map(lambda client: client.work(started + seconds), clients))
    return time.monotonic() - started


def report(clients: list[Client], seconds: float) -> float:
    """Returns the requests a second."""
    times = {name: [one for client in clients for one in client.seconds[name]] for name in MIX}
    times["all"] = [one for taken in times.values() for one in taken]
    print(f"{'':8}{'requests':>10}{'a second':>10}{'p50 ms':>10}{'p95 ms':>10}")
    for name, taken in times.items():
        if len(taken) > 1:
            cuts = statistics.quantiles(taken, n=20, method="inclusive")
            print(
                f"{name:8}{len(taken):10}{len(taken) / seconds:10.1f}"
                f"{cuts[9] * 1000:10.0f}{cuts[18] * 1000:10.0f}"
            )
    print(f"{sum(len(client.texts) for client in clients)} memories were acknowledged")
    return len(times["all"]) / seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--clients", type=int, default=32)
    parser.add_argument("--no-vectors", action="store_true", help="leave out the embedding model")
    parser.add_argument("--against", help="another release's memstrata command")
    options = parser.parse_args()
    if options.clients < len(STACKS) * len(OWNERS):
        parser.error("each owner in each stack needs a client; give 8 or more")
    if (programs := find_programs()) is None:
        parser.error("no PostgreSQL with pgvector: put its programs on PATH, or in POSTGRES_BIN")
    commands = [[sys.executable, "-m", "memstrata"], *[[options.against]] * bool(options.against)]
    plain = {name: value for name, value in os.environ.items() if not name.startswith("MEMSTRATA_")}
    plain |= {"MEMSTRATA_EMBEDDER": "none"} if options.no_vectors else {}
    with ExitStack() as running:
        cluster, sides, urls = running.enter_context(Cluster(programs, durable=True)), [], []
        for command in commands:
            home = running.enter_context(TemporaryDirectory())
            urls.append(running.enter_context(cluster.database()))
            env = plain | {"MEMSTRATA_HOME": home, "MEMSTRATA_DATABASE_URL": urls[-1]}
            ports = [running.enter_context(serving(command, env)) for _ in "ab"]
            sides.append(connect(options.clients, command, env, ports))
        turns = max(1, round(options.seconds / TURN_SECONDS)) if options.against else 1
        taken = [[work(side, options.seconds / turns) for side in sides] for _ in range(turns)]
        rates = [report(side, sum(turn[at] for turn in taken)) for at, side in enumerate(sides)]
        if options.against:
            print(f"Ratio to the other release: {rates[0] / rates[1]:.2f}")
        problems = [*audit(sides[0]), *unnoticed(sides[0], urls[0])]
    print("\n".join(problems[:20]) or "No error, no lost write and no leak.")
    sys.exit(bool(problems))


if __name__ == "__main__":
    main()
