"""What is PostgreSQL's own. The rest of the suite runs on it with `--database postgres`."""

from contextlib import suppress

import psycopg
import pytest

from memstrata import StoreError
from memstrata.store import postgres as backend
from tests.support.postgres import PASSWORD, execute

# These choose their database themselves, so one run of them is enough.
pytestmark = pytest.mark.sqlite_only


@pytest.fixture(autouse=True)
def on_postgres(workspace, database_url, monkeypatch):
    monkeypatch.setenv("MEMSTRATA_DATABASE_URL", database_url)


def schemas(url):
    rows = execute(url, "SELECT nspname FROM pg_namespace WHERE nspname ~ '^memstrata' ORDER BY 1")
    return [name for (name,) in rows]


def test_a_stack_is_a_schema_that_only_a_write_creates(cli, database_url, home):
    for command in ("status", "load", "search anything", "anxiety"):
        cli("-s", "typo", *command.split())
    for stack in ("team.a-1", "Team"):
        cli("-s", stack, "remember", f"In {stack}")
    assert schemas(database_url) == ["memstrata_Team", "memstrata_team.a-1"]
    cli("stack", "delete", "Team", "--force")
    assert [stack["name"] for stack in cli.json("stack", "list")] == ["team.a-1"]
    assert not (home / "stacks").exists()


def test_a_restart_gives_a_clear_error_then_recovery_and_loses_nothing(m, postgres):
    kept = [m.remember(f"Fact {number}").id for number in range(20)]
    postgres.stop()
    try:
        with pytest.raises(StoreError, match="is not available") as error:
            m.remember("While it is down")
    finally:
        postgres.start()
    assert PASSWORD not in str(error.value)
    kept.append(m.remember("Afterwards").id)
    assert {memory.id for memory in m.list()} == set(kept)


@pytest.mark.parametrize(
    ("url", "code"),
    [
        ("postgresql://tester:hunter2@127.0.0.1:{port}/postgres", 1),
        ("postgresql://127.0.0.1:{port}/postgres?user=tester&password=hunter2", 1),
        ("postgresql://tester:x@hunter2@127.0.0.1:{port}/postgres", 2),
        ("postgresql://tester:x/hunter2@127.0.0.1:{port}/postgres", 2),
        ("postgresql://tester:hunter2%zz@127.0.0.1:{port}/postgres", 2),
        ("mysql://tester:hunter2@127.0.0.1:{port}/postgres", 2),
    ],
)
def test_no_message_shows_the_password(cli, postgres, monkeypatch, url, code):
    monkeypatch.setenv("MEMSTRATA_DATABASE_URL", url.format(port=postgres.port))
    result = cli("remember", "x", code=code)
    assert "Error" in result.stderr
    assert "hunter2" not in result.output


def test_status_names_the_database_without_its_password(cli, ctx):
    printed = cli("status").stdout
    assert "schema memstrata_default" in printed
    assert PASSWORD not in printed + repr(ctx)


def test_a_newer_format_is_refused(m, database_url):
    m.remember("x")
    execute(database_url, "UPDATE memstrata_default.format_version SET version = 99")
    with pytest.raises(StoreError, match="upgrade memstrata"):
        m.remember("y")
    assert execute(database_url, "SELECT count(*) FROM memstrata_default.memories") == [(1,)]


def test_a_migration_applies_whole_or_not_at_all(m, database_url, monkeypatch):
    m.remember("x")

    def step(*statements):
        return lambda connection: [connection.execute(one) for one in statements]

    released = backend.MIGRATIONS
    monkeypatch.setattr(backend, "MIGRATIONS", [*released, step("DELETE FROM memories", "OOPS")])
    with pytest.raises(StoreError):
        m.list()
    monkeypatch.setattr(backend, "MIGRATIONS", [*released, step("CREATE TABLE added (x TEXT)")])
    assert [len(m.list()) for _ in range(2)] == [1, 1]


def test_a_write_whose_error_was_swallowed_is_not_acknowledged(m, ctx):
    def write():
        with ctx.store.write():
            m.remember("Lost")
            with suppress(StoreError):
                ctx.store.db.execute("OOPS")

    with pytest.raises(StoreError, match="rolled back"):
        write()
    assert m.list() == []


def test_export_and_import_move_a_stack_there_and_back(m, open_elsewhere, tmp_path):
    local, back = open_elsewhere(), open_elsewhere()
    source = local.raw("Saw 東京 go down", tags=["ops"])
    local.remember("port 8080", key="port", derived_from=[source.id])
    revised = local.remember("port 9090", key="port")
    for origin, destination, file in ((local, m, "out.json"), (m, back, "back.json")):
        origin.export(tmp_path / file)
        destination.import_file(tmp_path / file)
        assert destination.list() == local.list()
        assert destination.history(revised.id) == local.history(revised.id)
    assert m.search("東京")[0].memory.id == source.id


@pytest.mark.embedder
def test_search_by_meaning_needs_no_extension(m, database_url):
    m.remember("My car broke down on the motorway")
    m.remember("The soup needs more salt")
    assert "car" in m.search("vehicle trouble")[0].memory.content
    assert execute(database_url, "SELECT extname FROM pg_extension") == [("plpgsql",)]


def test_a_list_of_any_text_is_matched_as_text(m):
    tags = ['a"b', "a\\b", "{a,b}", "NULL", "a b", "é?", "$1", "100%", "12"]
    ids = [m.remember(f"Fact {at}", tags=[tag]).id for at, tag in enumerate(tags)]
    assert [[one.id for one in m.list(tags=tag)] for tag in tags] == [[one] for one in ids]


def test_a_read_notices_a_restart_and_a_stack_that_was_deleted(m, cli, postgres):
    m.remember("x")
    postgres.stop()
    postgres.start()
    assert len(m.list()) == 1
    cli("stack", "delete", "default", "--force")
    assert m.list() == []


def test_purge_takes_the_text_out_of_the_tables_files(m, postgres, database_url):
    def files_with_the_text():
        execute(database_url, "CHECKPOINT")
        files = (path for path in (postgres.folder / "data" / "base").rglob("*") if path.is_file())
        return [path for path in files if b"plumcanary42" in path.read_bytes()]

    memory = m.remember("plumcanary42")
    m.records.forget(memory.id)
    assert files_with_the_text()
    m.records.purge()
    assert files_with_the_text() == []


def test_purge_says_so_when_an_earlier_transaction_holds_the_rows(m, database_url, monkeypatch):
    monkeypatch.setattr(backend, "PATIENCE_WITH_READERS", 0.2)
    memory = m.remember("plumcanary42")
    with psycopg.connect(database_url, autocommit=True) as reader:
        reader.execute("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1")
        m.records.forget(memory.id)
        with pytest.raises(StoreError, match="could not finish"):
            m.records.purge()
