"""How many secrets redaction finds, and how often it changes text that holds none.

    kingfisher rules list --no-update-check --format json > rules.json   # kingfisher-bin 1.112.0
    python benchmarks/redaction.py rules.json --messages beam-dev.json.gz --code FOLDER

A secret is what a rule's pattern captures in one of the rule's own examples. It counts as found
when no eight characters of it in a row are left. Providers, histories and files are each split in
two by a hash of their name; only the `dev` half may be looked at.
"""

import argparse
import gzip
import json
import re
import time
import warnings
import zlib
from collections.abc import Iterator
from pathlib import Path

from memstrata.text.redaction import redact

_NO_SECRET = re.compile(r"(?i)\b(id|identifier|username|domain|host|hostname|public|publishable)\b")
_STRETCH = 8


def half(name: str) -> str:
    return "held-out" if zlib.crc32(name.encode()) % 2 else "dev"


def examples(path: Path, wanted: str) -> Iterator[tuple[str, str]]:
    """Each example's text and secret. Rules for ids, hosts and whole addresses are left out."""
    warnings.simplefilter("ignore", FutureWarning)
    for rule in json.loads(path.read_text()):
        if not rule["visible"] or _NO_SECRET.search(rule["name"]):
            continue
        if half(rule["id"].split(".")[1]) != wanted:
            continue
        try:
            pattern = re.compile(rule["pattern"])
        except re.error:
            continue
        for text in rule["examples"]:
            if (found := pattern.search(text)) and found.lastindex:
                secret = max(filter(None, found.groups()), key=len)
                if "://" not in secret:
                    yield text, secret


def is_gone(secret: str, text: str, left: str) -> bool:
    """A stretch that stands elsewhere in the text too, such as a provider's name, may stay."""
    stretches = (secret[at : at + _STRETCH] for at in range(max(1, len(secret) - _STRETCH + 1)))
    elsewhere = text.replace(secret, "")
    return not any(one in left and one not in elsewhere for one in stretches)


def messages(path: Path, wanted: str) -> list[str]:
    histories = json.loads(gzip.decompress(path.read_bytes()))
    chosen = (history for history in histories if half(history["name"]) == wanted)
    return [message["text"] for history in chosen for message in history["messages"]]


def code_lines(folder: Path, wanted: str) -> list[str]:
    """Test suites are left out, since they are full of made-up passwords."""
    names = (path.relative_to(folder).as_posix() for path in sorted(folder.rglob("*.py")))
    chosen = (name for name in names if half(name) == wanted and not re.search("test|site-", name))
    texts = ((folder / name).read_text(errors="replace") for name in chosen)
    return [line for text in texts for line in text.splitlines() if line.strip()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rules", type=Path)
    parser.add_argument("--messages", type=Path, required=True)
    parser.add_argument("--code", type=Path, required=True)
    parser.add_argument("--half", choices=("dev", "held-out"), default="held-out")
    args = parser.parse_args()
    secrets = list(examples(args.rules, args.half))
    found = sum(is_gone(secret, text, redact(text)) for text, secret in secrets)
    print(f"secrets found: {found} of {len(secrets)} ({found / len(secrets):.1%})")
    for name, texts in (
        ("messages", messages(args.messages, args.half)),
        ("lines of code", code_lines(args.code, args.half)),
    ):
        start = time.process_time()
        changed = sum(redact(text) != text for text in texts)
        speed = sum(map(len, texts)) / 1e6 / (time.process_time() - start)
        print(f"{name} changed: {changed} of {len(texts)}, at {speed:.1f} MB/s")


if __name__ == "__main__":
    main()
