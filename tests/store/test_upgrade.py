"""Stacks of format 1, as the last release wrote them to each database. They are never rewritten.

Each has a revised record, a conversation with a long answer, another owner's memory, an erased
message and an erased note. All but the last memory have vectors.
"""

import os
import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from memstrata.domain.memory import digest
from memstrata.domain.view import Filter
from memstrata.recall import vectors
from memstrata.recall.reindex import check_index
from memstrata.store import codes
from tests.conftest import REPOSITORY
from tests.support.postgres import execute

FIXTURES = REPOSITORY / "tests" / "fixtures" / "upgrade"
ERASED_NOTE = "An erased secret about quincecanary"
ERASED_MESSAGE = {
    "id": 2,
    "conversation": "c1",
    "speaker": "user",
    "text": "My locker is behind the plumcanary poster",
}
KILLED = """
import os, memstrata
from memstrata.store import index, postgres, sqlite

def then_die(step, calls):
    def dying(*args):
        calls.pop()
        result = step(*args)
        return result if calls else os.kill(os.getpid(), 9)
    return dying

{}
memstrata.Memstrata().reindex()
"""


@pytest.fixture(autouse=True, params=["sqlite", "postgres"])
def released(request, workspace, home, monkeypatch):
    if request.param == "postgres":
        url = request.getfixturevalue("database_url")
        monkeypatch.setenv("MEMSTRATA_DATABASE_URL", url)
        execute(url, (FIXTURES / "format-1.sql").read_text(encoding="utf-8"))
    else:
        (home / "stacks").mkdir(parents=True)
        shutil.copy(FIXTURES / "format-1.db", home / "stacks" / "default.db")


# These choose their database themselves, so one run of them is enough.
pytestmark = pytest.mark.sqlite_only


def best(m, query, **options):
    return [hit.memory.content for hit in m.search(query, **options)][:1]


def check_whole(m, open_stack, tmp_path):
    assert len(m.list()) == 6
    [port] = m.search("API port", semantic=False, limit=1)
    assert [one.content[-4:] for one in m.history(port.memory.id)] == ["8080", "9090"]
    assert "lemonade" in best(m, "pizza lemonade", semantic=False)[0]
    assert best(m, "bees roof", semantic=False) == []
    assert "bees" in best(open_stack(owner="ana"), "bees roof", semantic=False)[0]
    (tmp_path / "2026-01-01.md").write_text(ERASED_NOTE)
    assert m.ingest(tmp_path / "2026-01-01.md", scope="global", embed=False).erased == 1
    assert m.ingest([ERASED_MESSAGE], scope="global", embed=False).erased == 1
    plain = "SELECT 1 FROM markers WHERE fingerprint = ?"
    assert not m._ctx.store.db.rows(plain, [digest(ERASED_NOTE)])
    assert check_index(m._ctx) == []


def test_it_opens_whole_and_keywords_work_before_and_after_it_is_cut(m, ctx, open_stack, tmp_path):
    check_whole(m, open_stack, tmp_path)
    assert len(ctx.store.index.uncut(100)) == 7
    m.reindex()
    assert not ctx.store.index.uncut(1)
    check_whole(m, open_stack, tmp_path)


@pytest.mark.parametrize(
    "patch",
    [
        "for one in (sqlite, postgres): one.MIGRATIONS[1] = then_die(one.MIGRATIONS[1], [1])",
        "index.SearchIndex.add = then_die(index.SearchIndex.add, [1, 2, 3])",
    ],
    ids=["in the migration", "while it is cut"],
)
def test_a_kill_loses_nothing(m, ctx, open_stack, tmp_path, patch):
    done = subprocess.run([sys.executable, "-c", KILLED.format(patch)], check=False)
    assert done.returncode == -signal.SIGKILL
    check_whole(m, open_stack, tmp_path)
    assert m.reindex().repaired == 0
    check_whole(m, open_stack, tmp_path)


def test_a_memory_that_is_not_cut_yet_can_be_revised_and_erased(m, ctx):
    m.remember("The API listens on port 7070", key="port", scope="global")
    m.records.forget(m.search("motorway", semantic=False)[0].memory.id)
    assert best(m, "API port") == ["The API listens on port 7070"]
    assert not ctx.store.db.rows("SELECT 1 FROM search_entries WHERE terms LIKE '%motorway%'")
    assert check_index(ctx) == []


@pytest.mark.embedder
def test_the_old_vectors_serve_until_a_memory_is_cut(m, ctx, monkeypatch):
    monkeypatch.setattr(vectors, "catch_up", lambda *args: None)
    model, [shelf] = vectors.embedder(ctx), ctx.store.index.shelves(Filter())
    vector = model.embed_query("vehicle trouble")
    # So that it goes through the vectors' codes, as in a large stack.
    assert len(codes.Codes(ctx.store.db).shortlist(model.tag, vector, shelf, 1)) < shelf.size
    [seq] = ctx.store.index.nearest(model.tag, vector, shelf, 1)
    assert "car" in ctx.store.memories.by_seq([seq])[seq].content
    assert "car" in best(m, "vehicle trouble")[0]


@pytest.mark.embedder
def test_each_search_does_a_little_and_all_gets_done(m, ctx, monkeypatch, caplog):
    monkeypatch.setattr(vectors, "SMALL_BACKLOG", 8)
    left = [7]
    while left[-1]:
        assert "car" in best(m, "vehicle trouble")[0]
        left.append(len(ctx.store.index.uncut(100)))
        assert 1 <= left[-2] - left[-1] <= 2
    assert "memstrata reindex" in caplog.text
    assert vectors.coverage(ctx).missing == 0
    [hit] = m.search("who orders Italian food and soft drinks", limit=1)
    assert hit.passage.endswith("lemonade for everyone.")
    assert len(hit.passage) < len(hit.memory.content) / 2


@pytest.mark.embedder
def test_ingest_and_import_do_not_take_on_the_old_memories(m, ctx, tmp_path):
    assert m.ingest([{"text": "The soup needs salt"}]).embedded == 1
    (tmp_path / "rows.csv").write_text("content\nThe bread needs an hour\n")
    m.import_file(tmp_path / "rows.csv", merge=True)
    assert len(ctx.store.index.uncut(100)) >= 7


def test_a_process_of_the_last_release_can_no_longer_write(m, home):
    """It reads the format's version for each write in PostgreSQL, but only once in SQLite."""
    m.list()
    if url := os.environ.get("MEMSTRATA_DATABASE_URL"):
        assert execute(url, "SELECT version FROM memstrata_default.format_version") == [(2,)]
        execute(url, "DROP EXTENSION vector")
        assert len(m.list()) == 6
        return
    old = closing(sqlite3.connect(home / "stacks" / "default.db"))
    with old as connection, pytest.raises(sqlite3.OperationalError, match="no such table"):
        connection.execute("DELETE FROM search_text WHERE rowid = 1")
