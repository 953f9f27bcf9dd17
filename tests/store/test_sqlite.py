import os
import sqlite3
import stat
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import pytest

from memstrata import StoreError
from memstrata.store import sqlite

pytestmark = pytest.mark.sqlite_only


@pytest.fixture
def stack_file(m, home):
    m.remember("Deploys need the office VPN.")
    m.close()
    return home / "stacks" / "default.db"


def sql(path, statement):
    with closing(sqlite3.connect(path, isolation_level=None)) as connection:
        return connection.execute(statement).fetchall()


def test_reading_a_stack_that_does_not_exist_creates_nothing(cli, home):
    for command in ("status", "load", "search anything", "raw list", "checkpoint load", "anxiety"):
        cli("-s", "typo", *command.split())
    cli("-s", "typo", "show", "abc", code=1)
    assert not home.exists()


def test_files_are_for_their_owner_alone(m, home):
    m.remember("Deploys need the office VPN.")
    paths = [home, *home.rglob("*")]
    assert home / "stacks" / "default.db-wal" in paths
    assert [path for path in paths if stat.S_IMODE(path.stat().st_mode) & 0o077] == []


def test_a_newer_format_is_refused_untouched(stack_file, cli):
    sql(stack_file, "PRAGMA user_version = 99")
    before = stack_file.read_bytes()
    for command in (["remember", "More"], ["load"], ["reindex"]):
        assert "upgrade memstrata" in cli(*command, code=1).stderr
    assert stack_file.read_bytes() == before


def test_a_migration_runs_once_and_keeps_the_data(stack_file, open_stack, monkeypatch):
    def add_table(connection):
        connection.execute("CREATE TABLE added (x)")

    monkeypatch.setattr(sqlite, "MIGRATIONS", [*sqlite.MIGRATIONS, add_table])
    assert [open_stack().status()["total"] for _ in range(2)] == [1, 1]
    assert sql(stack_file, "PRAGMA user_version") == [(len(sqlite.MIGRATIONS),)]


def test_a_migration_that_fails_leaves_the_old_version_whole(stack_file, open_stack, monkeypatch):
    def fail_halfway(connection):
        connection.execute("DELETE FROM memories")
        connection.execute("SELECT * FROM no_such_table")

    with monkeypatch.context() as patch:
        patch.setattr(sqlite, "MIGRATIONS", [*sqlite.MIGRATIONS, fail_halfway])
        with pytest.raises(StoreError):
            open_stack().status()
    assert open_stack().status()["total"] == 1


@pytest.mark.parametrize("keep", [0, 4096])
def test_a_damaged_store_is_named_and_left_alone(stack_file, cli, keep):
    damaged = stack_file.read_bytes()[:keep] + b"not a database" * 5000
    stack_file.write_bytes(damaged)
    for command in (["remember", "More"], ["load"], ["search", "vpn"]):
        assert f"{stack_file} is damaged" in cli(*command, code=1).stderr
    assert stack_file.read_bytes() == damaged


def test_another_programs_database_is_refused(home, cli):
    (home / "stacks").mkdir(parents=True)
    sql(home / "stacks" / "default.db", "CREATE TABLE invoices (x)")
    assert "another program's database" in cli("remember", "x", code=1).stderr


# Root ignores permissions, so the child gives that up once it has imported what it needs.
AS_NOBODY = """
import os, sys
from memstrata.cli.main import root, run
import memstrata.cli.write, memstrata.cli.load, subprocess, tomllib, encodings.utf_8_sig
import encodings.utf_16_be, importlib, pkgutil
# The other user may not be able to read Python's files or ours.
for name in ("api", "core", "recall", "records", "store"):
    package = importlib.import_module("memstrata." + name)
    for found in pkgutil.iter_modules(package.__path__, package.__name__ + "."):
        importlib.import_module(found.name)
if os.geteuid() == 0:
    os.seteuid(65534)
run()
"""


@pytest.fixture
def public_folder():
    """Unlike `tmp_path`, one that another user can reach."""
    with tempfile.TemporaryDirectory() as name:
        Path(name).chmod(0o755)
        yield Path(name)


def test_a_read_only_store_refuses_writes_and_still_loads(open_stack, public_folder):
    with open_stack(home=public_folder) as m:
        m.remember("Deploys need the office VPN.", scope="global")
    stack_file = public_folder / "stacks" / "default.db"
    stack_file.parent.chmod(0o777)
    stack_file.chmod(0o444)
    before = stack_file.read_bytes()
    write, read = (
        subprocess.run(
            [sys.executable, "-c", AS_NOBODY, *args],
            cwd=public_folder,
            env=os.environ | {"MEMSTRATA_HOME": str(public_folder)},
            capture_output=True,
            text=True,
        )
        for args in (["remember", "More"], ["load"])
    )
    assert (write.returncode, write.stderr.count("\n")) == (1, 1), write.stderr
    assert "read-only" in write.stderr
    assert (read.returncode, "office VPN" in read.stdout) == (0, True), read.stderr
    assert stack_file.read_bytes() == before


def test_an_open_instance_follows_a_stack_that_is_deleted_and_made_again(m, home, open_stack):
    m.remember("Old")
    for path in (home / "stacks").iterdir():
        path.unlink()
    assert m.list() == []
    m.remember("New")
    assert [memory.content for memory in open_stack().list()] == ["New"]
