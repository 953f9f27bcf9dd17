import shutil
import sqlite3
import threading
from contextlib import closing

import pytest

from memstrata.capture import backlog
from memstrata.domain.view import Filter
from tests.exports import exported, texts


def names(cli):
    return [stack["name"] for stack in cli.json("stack", "list")]


def test_stacks_are_listed_with_their_counts(cli):
    assert names(cli) == []
    cli("-s", "garden", "episode", "Prune", "Done")
    cli("-s", "garden", "remember", "Beds face south")
    cli("-s", "v1.2", "raw", "One")
    shown = cli("-s", "garden", "stack", "list").stdout
    assert shown.startswith("Local Stacks (2 total)")
    assert "garden ← current\n    Episodes: 1  Notes: 0  Beliefs: 0  Raw: 0  Other: 1\n" in shown
    assert "v1.2\n    Episodes: 0  Notes: 0  Beliefs: 0  Raw: 1\n" in shown


def test_delete_needs_force_without_a_terminal_and_takes_one_stack(cli):
    for name in ("garden", "garden-2"):
        cli("-s", name, "raw", "One")
    assert "--force" in cli("stack", "delete", "garden", code=2).stderr
    cli("--as", "model", "stack", "delete", "garden", "--force", code=2)
    assert names(cli) == ["garden", "garden-2"]
    cli("stack", "delete", "garden", "--force")
    assert names(cli) == ["garden-2"]


@pytest.mark.parametrize(("name", "code"), [("nothing", 1), ("../x", 2), ("*", 2), ("", 2)])
def test_a_name_that_is_no_stack_removes_nothing(cli, home, name, code):
    cli("raw", "One")
    home.mkdir(exist_ok=True)
    (home / "x.db").write_text("beside the stacks")
    before = sorted(home.rglob("*"))
    cli("stack", "delete", name, "--force", code=code)
    assert sorted(home.rglob("*")) == before
    assert names(cli) == ["default"]


def test_words_that_wait_to_be_captured_go_with_their_stack(m, ctx, cli):
    m.remember("Before")
    backlog.folder(ctx).mkdir(parents=True)
    (backlog.folder(ctx) / "waiting.json").write_text("{}")
    cli("-s", "other", "stack", "delete", "default", "--force")
    assert not backlog.folder(ctx).exists()


def test_a_stack_deleted_while_open_starts_afresh(m, cli):
    m.remember("Before")
    cli("stack", "delete", "default", "--force")
    assert names(cli) == []
    m.remember("After")
    assert texts(m) == ["After"]


@pytest.mark.sqlite_only
def test_delete_leaves_no_file_of_the_stack(m, cli, home):
    m.remember("Still in the log")
    cli("stack", "delete", "default", "--force")
    assert list((home / "stacks").iterdir()) == []


@pytest.mark.sqlite_only
def test_a_damaged_stack_can_be_deleted_but_a_foreign_database_cannot(cli, home):
    cli("raw", "One")
    (home / "stacks" / "broken.db").write_text("not a database" * 100)
    with closing(sqlite3.connect(home / "stacks" / "foreign.db")) as foreign:
        foreign.execute("CREATE TABLE accounts (name)")
    assert [bool(stack["error"]) for stack in cli.json("stack", "list")] == [True, False, True]
    cli("stack", "delete", "broken", "--force")
    cli("stack", "delete", "foreign", "--force", code=2)
    assert names(cli) == ["default", "foreign"]


@pytest.mark.sqlite_only
def test_a_backup_is_a_whole_private_stack(m, cli, home, workspace, open_stack):
    m.remember("Beds face south", scope="global")
    cli("backup", "copy.db")
    assert [file.name for file in workspace.iterdir()] == ["copy.db"]
    assert (workspace / "copy.db").stat().st_mode & 0o077 == 0
    shutil.copy("copy.db", home / "stacks" / "restored.db")
    restored = open_stack("restored")
    assert exported(restored) == exported(m)
    assert restored.search("south")
    assert restored._ctx.store.db.value("PRAGMA journal_mode") == "wal"


@pytest.mark.sqlite_only
def test_backups_are_consistent_while_another_writes(m, ctx, run, home, open_stack):
    def write_pair():
        with ctx.store.write():
            number = ctx.store.memories.count(Filter())
            m.raw(f"Capture {number}")
            m.note(f"Note {number}")

    def keep_writing():
        while not done.wait(0.002):
            write_pair()

    write_pair()
    done = threading.Event()
    writer = threading.Thread(target=keep_writing)
    writer.start()
    try:
        for name in ("first", "second"):
            run("backup", home / "stacks" / f"{name}.db")
    finally:
        done.set()
        writer.join()
    first, second = (open_stack(name)._ctx.store for name in ("first", "second"))
    for store in (first, second):
        counts = store.memories.counts(Filter())
        assert counts["raw"] == counts["note"] == len(list(store.audit.each(operation="raw")))
        assert store.index.is_sound()
    assert first.memories.count(Filter()) < second.memories.count(Filter())


def test_a_backup_from_postgres_restores_into_sqlite(cli, database_url, monkeypatch):
    monkeypatch.setenv("MEMSTRATA_DATABASE_URL", database_url)
    cli("-s", "garden", "remember", "Beds face south")
    copy = cli.json("-s", "garden", "backup", ".")["path"]
    original = cli("-s", "garden", "export").stdout
    monkeypatch.delenv("MEMSTRATA_DATABASE_URL")
    assert copy.endswith(".json")
    cli("import", copy)
    assert cli("export").stdout == original


@pytest.mark.sqlite_only
def test_nothing_is_overwritten_by_accident(cli, home, workspace):
    cli("backup", "copy.db", code=1)
    cli("raw", "One")
    assert cli.json("backup", "nightly/")["path"].startswith("nightly/default-")
    (workspace / "copy.db").write_text("precious")
    assert "--force" in cli("backup", "copy.db", code=2).stderr
    assert (workspace / "copy.db").read_text() == "precious"
    cli("backup", "copy.db", "--force")
    (workspace / "link").symlink_to(home / "stacks" / "default.db")
    cli("backup", "link", "--force", code=2)
    cli("export", "link", code=2)
    assert len(cli.json("raw", "list")) == 1
