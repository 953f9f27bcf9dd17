"""Every test gets its own home folder, workspace and stacks, and never sees the real ones."""

import json
import os
import subprocess
import sys
import time
from datetime import UTC, datetime, timedelta
from itertools import count
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import settings

from memstrata import Memstrata
from memstrata.cli.main import root
from tests.support.model_server import ModelServer
from tests.support.postgres import Cluster, find_programs
from tests.support.serving import cleanup, network, sit_as, start, url  # noqa: F401 (fixtures)

REPOSITORY = Path(__file__).parent.parent
POSTGRES = find_programs()

# The embedding model is downloaded once, into the checkout.
os.environ.setdefault("HF_HOME", str(REPOSITORY / ".cache" / "huggingface"))

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

_OUTSIDE = ("MEMSTRATA_", "XDG_", "GIT_", "CLAUDE_", "CODEX_", "OPENAI_", "ANTHROPIC_", "OPENCLAW_")


class Clock:
    """A clock that moves only when it is told to."""

    def __init__(self):
        self.now = datetime(2026, 3, 2, 9, 0, tzinfo=UTC)

    def __call__(self):
        return self.now

    def advance(self, **span):
        self.now += timedelta(**span)


def pytest_addoption(parser):
    parser.addoption(
        "--database",
        choices=["sqlite", "postgres"],
        default="sqlite",
        help="the database that the suite runs on",
    )


def pytest_collection_modifyitems(config, items):
    if config.getoption("database") == "postgres":
        left_out = [item for item in items if item.get_closest_marker("sqlite_only")]
        config.hook.pytest_deselected(items=left_out)
        items[:] = [item for item in items if not item.get_closest_marker("sqlite_only")]


@pytest.fixture(scope="session")
def postgres():
    """A throwaway PostgreSQL server on loopback."""
    if POSTGRES is None:
        missing = "no PostgreSQL with pgvector: put its programs on PATH, or in POSTGRES_BIN"
        (pytest.fail if os.environ.get("CI") else pytest.skip)(missing)
    with Cluster(POSTGRES) as cluster:
        yield cluster


@pytest.fixture
def database_url(postgres):
    """The URL of a new, empty PostgreSQL database."""
    with postgres.database() as made:
        yield made


@pytest.fixture(autouse=True)
def workspace(request, tmp_path, monkeypatch):
    """The current folder. Vectors are off unless the test is marked `embedder`."""
    for name in [name for name in os.environ if name.startswith(_OUTSIDE)]:
        monkeypatch.delenv(name)
    for name in ("user", "work"):
        (tmp_path / name).mkdir()
    for name in ("HOME", "USERPROFILE", "APPDATA"):
        monkeypatch.setenv(name, str(tmp_path / "user"))
    monkeypatch.setenv("MEMSTRATA_HOME", str(tmp_path / "memstrata"))
    monkeypatch.setenv("MEMSTRATA_DEBUG", "1")
    if not request.node.get_closest_marker("embedder"):
        monkeypatch.setenv("MEMSTRATA_EMBEDDER", "none")
    if request.config.getoption("database") == "postgres":
        monkeypatch.setenv("MEMSTRATA_DATABASE_URL", request.getfixturevalue("database_url"))
    monkeypatch.chdir(tmp_path / "work")
    return tmp_path / "work"


@pytest.fixture(autouse=True)
def time_zone(monkeypatch):
    """Set the local time zone, which is UTC until a test says otherwise."""

    def move_to(zone):
        monkeypatch.setenv("TZ", zone)
        time.tzset()

    move_to("UTC")
    return move_to


@pytest.fixture
def home(tmp_path):
    """`MEMSTRATA_HOME`, which holds the stacks and `config.toml`."""
    return tmp_path / "memstrata"


@pytest.fixture
def configure(home):
    """Write `config.toml`; do it before opening a stack."""

    def write(text):
        home.mkdir(exist_ok=True)
        (home / "config.toml").write_text(text)

    return write


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def open_stack(clock):
    """`Memstrata(...)` on the test's clock, closed after the test."""
    opened = []

    def open_one(*args, **options):
        opened.append(Memstrata(*args, **{"clock": clock} | options))
        return opened[-1]

    yield open_one
    for stack in opened:
        stack.close()


@pytest.fixture
def open_elsewhere(open_stack, tmp_path):
    """Like `open_stack`, but each call gives a new SQLite installation that shares no data."""
    numbers = count()
    return lambda *args, **options: open_stack(
        *args, home=tmp_path / f"elsewhere{next(numbers)}", database_url="", **options
    )


@pytest.fixture
def m(open_stack):
    return open_stack()


@pytest.fixture
def ctx(m):
    """The context behind `m`, for calling services directly."""
    return m._ctx


class Cli:
    """Runs the command line in this process, on the real clock, and checks its exit code."""

    def __call__(self, *args, input=None, code=0):
        result = CliRunner().invoke(root, list(map(str, args)), input, catch_exceptions=False)
        assert result.exit_code == code, result.output
        return result

    def json(self, *args, **options):
        return json.loads(self(*args, "--json", **options).stdout)


@pytest.fixture
def cli():
    return Cli()


@pytest.fixture
def command():
    """The start of an argument list that runs `memstrata` in a process of its own."""
    return [sys.executable, "-m", "memstrata"]


@pytest.fixture
def run(command):
    """Run `memstrata` in a process of its own and check its exit code; None accepts any."""

    def run_one(*args, input="", code=0, **options):
        done = subprocess.run(
            [*command, *map(str, args)],
            input=input,
            capture_output=True,
            encoding="utf-8",
            timeout=300,
            **options,
        )
        assert code is None or done.returncode == code, done.stdout + done.stderr
        return done

    return run_one


@pytest.fixture
def git():
    """Run git in a folder. `git(folder, "init")` creates the folder and makes a first commit."""

    def run_git(folder, *args):
        folder.mkdir(parents=True, exist_ok=True)
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
        command = ["git", "-C", folder, *identity, *args]
        subprocess.run(command, check=True, capture_output=True)
        if args == ("init",):
            run_git(folder, "commit", "--allow-empty", "-m", "Start")
        return folder

    return run_git


@pytest.fixture
def model_server():
    """A scripted language model on loopback."""
    with ModelServer() as server:
        yield server
