"""How long the prompt hook takes with a server that is up, down or hung, beside a local stack.

Each hook is a process of its own, and the kinds take turns. The server is on loopback, and `hung`
is a port that accepts and never answers. Run it with the embedding model in the cache.
"""

import json
import os
import socket
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from statistics import median

COMMAND = [sys.executable, "-m", "memstrata"]
ROUNDS = 9


def main(top: Path) -> None:
    (project := top / "shop").mkdir()
    base = {name: value for name, value in os.environ.items() if "MEMSTRATA_" not in name}
    local = base | {"MEMSTRATA_HOME": str(top / "server")}

    def run(env: dict[str, str], *words: str, given: str = "") -> str:
        return subprocess.check_output(
            [*COMMAND, *words], input=given, cwd=project, env=env, text=True, stderr=subprocess.PIPE
        )

    def teammate(name: str, url: str) -> dict[str, str]:
        return base | {
            "MEMSTRATA_HOME": str(top / name),
            "MEMSTRATA_URL": url,
            "MEMSTRATA_KEY": key,
        }

    key = run(local, "key", "create").strip()
    run(local, "remember", "--global", "Deploys need the office VPN.")
    with socket.create_server(("127.0.0.1", 0)) as closed:
        down = f"http://127.0.0.1:{closed.getsockname()[1]}"
    serve = [*COMMAND, "serve", "--port", "0"]
    seconds = defaultdict(list)
    with (
        socket.create_server(("127.0.0.1", 0)) as silent,
        subprocess.Popen(serve, env=local, stdout=subprocess.PIPE, text=True) as server,
    ):
        try:
            up = server.stdout.readline().split()[-1]
            hung = f"http://127.0.0.1:{silent.getsockname()[1]}"
            run(teammate("up", up), "search", "deploys")
            for number in range(ROUNDS):
                for kind, env in {
                    "local": local,
                    "up": teammate("up", up),
                    "down": teammate("down", down),
                    "hung, first": teammate(f"hung{number}", hung),
                    "hung, again": teammate(f"hung{number}", hung),
                }.items():
                    event = {"hook_event_name": "UserPromptSubmit", "session_id": f"{kind}{number}"}
                    event |= {"prompt": "Do deploys need the VPN?", "transcript_path": "none"}
                    start = time.perf_counter()
                    reply = run(env, "hook", "claude-code", given=json.dumps(event))
                    seconds[kind].append(time.perf_counter() - start)
                    assert ("office VPN" in reply) == (kind in ("local", "up")), kind
        finally:
            server.terminate()
    for kind, taken in seconds.items():
        print(f"{kind:12} {median(taken):.2f} s  {median(taken) / median(seconds['local']):.2f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
