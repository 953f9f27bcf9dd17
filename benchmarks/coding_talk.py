"""Background for the recall benchmarks: conversations and records of a busy software project.

Half of the agent's explanations are sentences from the docstrings of Python's standard library,
so that the vocabulary is real and wide. The rest comes from the patterns below.
"""

import ast
import random
import re
import sysconfig
from datetime import UTC, datetime, timedelta
from functools import cache
from pathlib import Path

WORDS = {
    "part": """notification centre, audit trail, onboarding wizard, report builder, session store,
        file browser, permissions matrix, activity feed, export worker, settings page,
        tenant router, mobile shell, metrics collector, template engine, plugin loader,
        comment thread, map widget,
        survey editor, license server, chat panel, help desk, spreadsheet importer, team directory,
        changelog page, websocket hub, thumbnail pipeline, quota tracker, command palette,
        referral programme, status page, document viewer, approval workflow, tag picker""",
    "thing": """cursor, payload, header, token, snapshot, cache key, retry counter, batch, locale,
        checksum, subscription, lock, offset, manifest, tooltip, dropdown, transaction, socket,
        buffer, schema, fixture, timestamp, avatar, breadcrumb, queue, filter, attachment, draft""",
    "fault": """returns a 500, hangs on shutdown, shows stale data, drops the last row, leaks file
        handles, flickers on resize, times out under load, crashes on empty input, logs the same
        warning twice, ignores the sort order, fails only in CI, breaks on long names, deadlocks
        now and then, loses focus after saving, uses too much memory, renders a blank screen""",
    "cause": """a missing await, an off-by-one in the pagination, a shared mutable default, a stale
        closure, a race between two writers, an unclosed connection, a wrong content type, a null
        that nobody checked, a circular import, an N+1 query, a truncated column, clock skew""",
    "tool": """Redis, Postgres, nginx, Docker, Vite, ESLint, mypy, Grafana, RabbitMQ, Storybook,
        Cypress, SQLAlchemy, FastAPI, React, Webpack, Prometheus, GitHub Actions, Kubernetes, gRPC,
        OpenTelemetry, Flask, Vue, Ansible, MinIO, pytest, GraphQL, Node, Nix, Bazel, Envoy""",
    "verb": """load, parse, build, merge, flush, render, resolve, validate, sync, encode, fetch,
        apply""",
    "change": """add pagination to, write tests for, speed up, document, add metrics to, refactor,
        remove dead code from, add keyboard shortcuts to, tighten validation in, add caching to""",
    "team": "platform, design, support, data, security, mobile",
}
REQUESTS = """The {part} {fault}. Can you find out why?
{change} the {part}
why does {function} need the {thing}?
I get an error in {file} on line {number}: the {thing} is undefined
After the {tool} upgrade the {part} {fault}
can we move the {thing} handling out of {file}?
The {team} team says the {part} {fault}, mostly on Mondays. Have a look at {function} first.
what would it take to put the {part} on {tool}?
please {change} {file} and keep the public interface as it is
is the {thing} in the {part} still used anywhere?""".splitlines()
ANSWERS = """The {part} {fault} because of {cause} in {function}. I fixed it in {file}.
I read {file}: {function} builds the {thing} on every call, so I moved that to start-up.
It comes from {cause}. With the change, {number} tests pass and none fail.
{tool} would work, but the {part} needs its {thing} first. I left a note in {file}.
Done. I split {function} in two and added a regression test for the empty {thing}.
I could not reproduce it locally. I added logging around {function} to see the {thing} next time.
That took the {part} from {number} ms to under half of that; the rest is spent in {tool}.
Nothing else calls {function}, so I removed it and updated the docs of the {part}.""".splitlines()
ASIDES = """thanks; continue; ok; yes please; go ahead; looks good; run the tests; commit this;
try again; that didn't work; push it; fix the lint errors; show me the diff; great, next one;
undo that; update the docs too; explain this; what's left?; open a pull request; fix the tests"""
REPLIES = """Done.; All tests pass.; Committed and pushed the branch.; I reverted the last change.;
The linter is clean now.; Two tests still fail, and I am looking at them.; Here is the diff."""
RECORDS = {
    "fact": "The {part} keeps its {thing} in {tool}; the {team} team owns {file}.",
    "decision": "The {part} uses {tool} for the {thing}, since the old way {fault}.",
    "lesson": "When the {part} {fault}, look for {cause} in {function}.",
    "preference": "In the {part}, pass the {thing} to {function} explicitly.",
}
RECORD_SHARE = 0.1
_START = datetime(2026, 1, 5, 9, tzinfo=UTC)


def fill(m, count, seed=1):
    """Store `count` memories in the project of `m`: a tenth records, the rest messages."""
    rng = random.Random(seed)
    records = {}
    while len(records) < count * RECORD_SHARE:
        kind = rng.choice(list(RECORDS))
        records[_spell(RECORDS[kind], _topic(rng))] = kind
    messages = _messages(rng, count - len(records))
    # Interleaved, as they would be written.
    for number, (text, kind) in enumerate(records.items()):
        m.remember(text, kind=kind)
        if number % 100 == 0:
            m.ingest(messages[:900], embed=False)
            del messages[:900]
    m.ingest(messages, embed=False)


def padded(text):
    """`text` in the middle of a long answer about other things."""
    rng = random.Random(text)
    before, after = ([_spell(one, _topic(rng)) for one in rng.sample(ANSWERS, 4)] for _ in "ab")
    return "\n\n".join([" ".join(before), text, " ".join(after)])


def _messages(rng, count):
    messages = []
    while len(messages) < count:
        conversation, part = f"talk-{len(messages)}", _topic(rng)["part"]
        for _ in range(rng.randint(2, 12)):
            for speaker, text in zip(("user", "assistant"), _exchange(rng, part), strict=True):
                time = _START + timedelta(days=300 * len(messages) / count)
                said = {"speaker": speaker, "text": text, "time": time.isoformat()}
                messages.append({"id": len(messages), "conversation": conversation, **said})
    return messages[:count]


def _exchange(rng, part):
    if rng.random() < 0.25:
        return rng.choice(_split(ASIDES, ";")), rng.choice(_split(REPLIES, ";"))
    topic = _topic(rng) | {"part": part}
    answer = [_spell(pattern, topic) for pattern in rng.sample(ANSWERS, rng.randint(1, 3))]
    if rng.random() < 0.5:
        at = rng.randrange(len(_library_sentences()))
        answer += _library_sentences()[at : at + rng.randint(1, 6)]
    return _spell(rng.choice(REQUESTS), topic), " ".join(answer)


def _topic(rng):
    topic = {name: rng.choice(_split(words, ",")) for name, words in WORDS.items()}
    name = topic["thing"].replace(" ", "_")
    file = f"{topic['part'].split()[0]}/{name}.{rng.choice(['py', 'ts', 'go'])}"
    return topic | {
        "function": f"{topic['verb']}_{name}",
        "file": file,
        "number": rng.randint(9, 900),
    }


def _spell(pattern, topic):
    return pattern.format_map(topic)


@cache
def _split(text, separator):
    return [" ".join(item.split()) for item in text.split(separator)]


@cache
def _library_sentences():
    library = Path(sysconfig.get_path("stdlib"))
    packages = ("asyncio", "email", "http", "logging", "unittest", "urllib", "concurrent/futures")
    sentences = []
    for path in sorted(path for name in ("", *packages) for path in (library / name).glob("*.py")):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
                text = " ".join((ast.get_docstring(node) or "").split())
                sentences += re.split(r"(?<=\.) (?=[A-Z])", text)
    return [one for one in dict.fromkeys(sentences) if 30 < len(one) < 250 and ">>>" not in one]
