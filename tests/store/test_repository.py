import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from memstrata import NotFoundError, StoreError, UsageError
from memstrata.core import writing
from memstrata.core.drafts import new_memory
from memstrata.core.opening import open_context
from memstrata.domain.memory import Draft
from memstrata.domain.snapshot import dump_memory, load_memory
from memstrata.domain.view import Filter, View

WRITER = """
import sys
from memstrata import Memstrata
m = Memstrata()
for number in range(200):
    m.remember(f"Writer {sys.argv[1]} wrote memory {number}")
"""


def test_eight_processes_fill_a_stack_that_does_not_exist_yet(m):
    writers = [
        subprocess.Popen([sys.executable, "-c", WRITER, str(number)], stderr=subprocess.PIPE)
        for number in range(8)
    ]
    for writer in writers:
        assert all(line.startswith(b"Waiting") for line in writer.communicate()[1].splitlines())
        assert writer.returncode == 0
    assert m.status()["total"] == 1600


def test_one_instance_serves_many_threads(m):
    def work(number):
        memory = m.remember(f"Thread fact {number}")
        m.load(budget=200)
        return m.show(memory.id).content

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(work, range(64))) == [f"Thread fact {n}" for n in range(64)]


def test_times_are_stored_in_utc_and_shown_as_local_days(run, m):
    def under(zone, *args):
        return run(*args, env=os.environ | {"TZ": zone}).stdout

    under("Pacific/Auckland", "note", "First", "--date", "2026-01-01T23:30")
    under("Pacific/Honolulu", "note", "Second", "--date", "2026-01-01T23:45")
    assert "2026-01-02" in under("Pacific/Auckland", "load")
    assert "2026-01-02" not in under("Pacific/Honolulu", "load")
    second, first = m.list()
    assert first.occurred_at.isoformat() == "2026-01-01T23:30:00+00:00"
    assert 0 < (second.created_at - first.created_at).total_seconds() < 3600


def test_a_memory_reads_back_as_it_was_written(m, ctx):
    source = m.raw("東京 notes")
    memory = m.episode(
        "Ship it", "success", ["Go slow"], arousal=0.4, tags=["Ops"], derived_from=[source.short_id]
    )
    assert ctx.store.memories.get(memory.id) == memory == load_memory(dump_memory(memory))
    assert m.list(tags="ops") == [memory]


def test_a_write_and_its_audit_row_commit_together(m, ctx):
    def fail_after_writing():
        with ctx.store.write():
            m.remember("Never kept")
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fail_after_writing()
    assert (m.list(), list(ctx.store.audit.each())) == ([], [])
    kept = m.raw("plumcanary")
    [entry] = ctx.store.audit.each(operation="raw")
    assert (entry.operation, entry.memory_id) == ("raw.ingested", kept.id)
    assert "plumcanary" not in repr(list(ctx.store.audit.each()))


def test_the_short_id_stays_unique_when_ids_share_their_start(m, ctx):
    ids = ["aaaaaaaa11", "aaaaaaaa23", "aaaaaaaa24"]
    with ctx.store.write():
        for memory_id in ids:
            memory = new_memory(ctx, Draft(content=memory_id), None)
            writing.insert(ctx, replace(memory, id=memory_id))
    assert sorted(memory.short_id for memory in m.list()) == ["aaaaaaaa1", *ids[1:]]
    assert m.show("[AAAAAAAA1...]").id == ids[0]
    with pytest.raises(UsageError, match="ambiguous"):
        m.show("aaaaaaaa2")
    with pytest.raises(NotFoundError):
        m.show("%")


def test_sql_and_python_agree_on_who_sees_what(open_stack, ctx, tmp_path):
    (tmp_path / "other").mkdir()
    for owner in ("ana", "bo"):
        for workspace in (None, tmp_path / "other"):
            m = open_stack(workspace=workspace, owner=owner)
            for scope in ("project", "global"):
                m.remember(f"{owner} {workspace} {scope}", scope=scope)
                m.ingest([{"text": f"{owner} {workspace}", "conversation": scope}], scope=scope)
    everything = ctx.store.memories.find(Filter())
    counts = {}
    for reach in ("project", "global", "all", "everywhere"):
        view = View("ana", ctx.project(), reach)
        seen = ctx.store.memories.find(Filter(view=view))
        assert seen == [memory for memory in everything if view.sees(memory)]
        counts[reach] = len(seen)
    assert counts == {"project": 3, "global": 4, "all": 7, "everywhere": 10}


def test_a_read_goes_on_uncounted_behind_a_long_write(m, ctx, open_stack, caplog):
    memory = m.remember("Deploys need the VPN")
    with ctx.store.write(turn="stack"):
        assert "VPN" in open_stack().load_text()
    assert "not counted" in caplog.text
    assert m.show(memory.id).access_count == 0


def test_a_writer_that_will_not_wait_is_told_so(m, ctx):
    m.remember("First")
    impatient = open_context(wait=0.01)
    with ctx.store.write(), pytest.raises(StoreError, match="another writer"):
        impatient.store.db.execute("DELETE FROM state")
    impatient.store.db.close()
