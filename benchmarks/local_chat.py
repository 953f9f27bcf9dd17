"""Hold a short chat with a real OpenAI-compatible server, and have it word one theme.

    transformers serve HuggingFaceTB/SmolLM2-360M-Instruct --host 127.0.0.1 --port 8000
    python benchmarks/local_chat.py http://127.0.0.1:8000/v1

It runs the real commands on a throwaway stack and prints all that they print, for you to judge.
"""

import argparse
import os
import subprocess
import sys
import tempfile

SCRIPT = """\
/memory add The deploy needs the VPN profile "office".
/memory add --global My name is Robin.
Which VPN profile does the deploy need? Answer in one sentence.
/memory add The staging database is wiped every Sunday.
On which day is the staging database wiped? Answer in one sentence.
Call memory_search with the query "name", then tell me my name in one sentence.
"""
EPISODES = [
    ("Import the product catalogue", "The process ran out of memory reading the whole file"),
    ("Load the yearly sales file", "It ran out of memory until I read the file in chunks"),
    ("Parse the supplier's large feed", "Out of memory again; streaming the file fixed it"),
]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("base_url")
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-360M-Instruct")
    parser.add_argument("--context", default="2048")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        env = os.environ | {"MEMSTRATA_HOME": folder, "MEMSTRATA_DATABASE_URL": ""}

        def memstrata(*words, typed=""):
            print(f"$ memstrata {' '.join(words)}\n{typed}", end="", flush=True)
            command = [sys.executable, "-m", "memstrata", *words]
            done = subprocess.run(command, input=typed, text=True, cwd=folder, env=env, check=False)
            print(f"(exit {done.returncode})", flush=True)

        endpoint = ("--base-url", args.base_url, "--context", args.context, "--timeout", "900")
        memstrata("model", "set", "openai", args.model, *endpoint)
        memstrata("chat", typed=SCRIPT)
        for episode in EPISODES:
            memstrata("episode", *episode)
        memstrata("long-term", "consolidate")


if __name__ == "__main__":
    main()
