"""On PostgreSQL, owners write at the same time, and none of the store's promises gives way."""

import random
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import replace

import pytest

from memstrata import ConflictError, NotFoundError, UsageError
from memstrata.core import writing
from memstrata.domain.errors import StoreBusyError
from memstrata.domain.memory import Draft
from memstrata.domain.view import Filter
from memstrata.recall.reindex import check_index
from memstrata.store import postgres
from memstrata.store.audit import Audit
from tests.support.postgres import execute

# These choose their database themselves, so one run of them is enough.
pytestmark = pytest.mark.sqlite_only

PATIENCE = 60


@pytest.fixture(autouse=True)
def on_postgres(workspace, database_url, monkeypatch):
    monkeypatch.setenv("MEMSTRATA_DATABASE_URL", database_url)


@pytest.fixture
def threads():
    with ThreadPoolExecutor(16) as pool:
        yield pool


@pytest.fixture
def bo(open_stack):
    """An owner whose write fails where it would have to wait."""
    m = open_stack(owner="bo")
    m._ctx.store.db.wait = 0.3
    return m


@pytest.fixture
def export(open_elsewhere, tmp_path):
    """Ana's stack on her own machine, with the same project."""
    laptop = open_elsewhere(owner="ana")
    laptop.remember("Releases go out on Tuesdays", key="day")
    laptop.remember("The plum harvest is in May")
    laptop.ingest([{"text": "I keep bees on the roof", "conversation": "c"}])
    laptop.export(tmp_path / "ana.json")
    return tmp_path / "ana.json"


@pytest.fixture
def importing(open_stack, threads, monkeypatch):
    """Within the block, Ana's import has written everything and has not committed."""

    @contextmanager
    def paused(file):
        reached, go_on, add = threading.Event(), threading.Event(), Audit.add

        def pause(audit, entry):
            add(audit, entry)
            if entry.operation == "import.completed" and not reached.is_set():
                reached.set()
                go_on.wait(PATIENCE)

        monkeypatch.setattr(Audit, "add", pause)
        job = threads.submit(open_stack(owner="ana").import_file, file, merge=True)
        try:
            assert reached.wait(PATIENCE), job.exception(0)
            yield
        finally:
            go_on.set()
        job.result()

    return paused


def until_waiting(url, count=1):
    sql = "SELECT count(*) FROM pg_locks WHERE NOT granted"
    for _ in range(20 * PATIENCE):
        if execute(url, sql)[0][0] >= count:
            return
        threading.Event().wait(0.05)
    pytest.fail("nobody waits")


def everyday_work(m, record):
    m.remember("The fig harvest is in June")
    m.remember("I like tea", scope="global")
    m.ingest([{"text": "The okra is ripe", "conversation": "c"}])
    m.edit(record.id, "The shop opens at ten", revision=record.revision)
    m.checkpoint("Counting figs")
    assert m.search("fig harvest")[0].memory.access_count == 1
    assert "ten" in m.load_text()


def test_an_import_holds_up_no_other_owner_and_is_seen_whole(bo, export, importing, caplog):
    record = bo.remember("The shop opens at nine")
    with importing(export):
        everyday_work(bo, record)
        bo.records.forget(bo.remember("My own secret", scope="global").id)
        assert bo.search("plum") == []
    assert "May" in bo.search("plum")[0].memory.content
    assert not bo._ctx.store.index.uncut(1)
    assert check_index(bo._ctx) == []
    assert caplog.text == ""


def test_an_owner_whose_writes_pile_up_holds_up_nobody(bo, open_stack, threads):
    """They share a pool of connections, as on a server."""
    record, db = bo.remember("The shop opens at nine"), bo._ctx.store.db
    db.wait, ana, waiting = PATIENCE, replace(bo._ctx, owner="ana"), threading.Semaphore(0)
    db.on_wait = waiting.release
    with open_stack(owner="ana")._ctx.store.write(turn="own"):
        drafts = [Draft(content=f"Note {n}") for n in range(postgres._POOL_SIZE + 2)]
        jobs = [threads.submit(writing.add, ana, draft) for draft in drafts]
        assert all(waiting.acquire(timeout=PATIENCE) for _ in jobs)
        threads.submit(everyday_work, bo, record).result(PATIENCE / 2)
    assert {job.result().outcome for job in jobs} == {"created"}


def test_erasing_a_shared_record_waits_for_an_import_and_holds_up_nobody(
    bo, open_stack, export, importing, threads, database_url
):
    record, secret = bo.remember("The shop opens at nine"), bo.remember("quincecanary")
    with importing(export):
        erasure = threads.submit(open_stack(owner="cy").records.forget, secret.id)
        until_waiting(database_url)
        everyday_work(bo, record)
        assert not erasure.done()
    assert [marker.id for marker in erasure.result()] == [secret.id]


def test_a_project_that_an_import_brings_is_not_registered_twice(
    open_stack, export, importing, threads, database_url
):
    m = open_stack(owner="bo")
    m.remember("I like tea", scope="global")
    with importing(export):
        first = threads.submit(m.remember, "The shop opens at nine")
        until_waiting(database_url)
    assert [one.id for one in m.projects.list()] == [first.result().project]
    assert m.search("plum")


def test_a_key_that_an_import_brings_gets_one_holder(
    open_stack, export, importing, threads, database_url
):
    m = open_stack(owner="bo")
    m.remember("The shop opens at nine")
    with importing(export):
        rival = threads.submit(m.remember, "Releases go out on Fridays", key="day")
        until_waiting(database_url)
    with pytest.raises(StoreBusyError, match="nothing was written; try again"):
        rival.result()
    assert m.remember("Releases go out on Fridays", key="day").revision == 2


def test_a_change_that_was_read_before_another_is_refused(bo, open_stack):
    record, store = bo.remember("The shop opens at nine"), open_stack(owner="ana")._ctx.store
    with pytest.raises(StoreBusyError), store.write(turn="import"):  # noqa: PT012
        stale = store.memories.get(record.id)
        bo.edit(record.id, "The shop opens at ten", revision=1)
        store.memories.update(stale, replace(stale, importance=0.9))
    assert bo.show(record.id).content == "The shop opens at ten"


class Owner:
    """Does a seeded mix of work, and remembers what was acknowledged."""

    def __init__(self, m, laptop, file, seed):
        self.m, self.laptop, self.file, self.rng = m, laptop, file, random.Random(seed)
        self.names = (f"w{seed}x{n}" for n in range(1000))
        self.kept, self.erased, self.counted, self.read = set(), set(), 0, 0

    def work(self):
        for _ in range(25):
            step = self.rng.choice(
                [self.add, self.talk, self.count, self.erase, self.merge, self.look]
            )
            # Each of these says that nothing was written.
            with suppress(StoreBusyError, ConflictError, NotFoundError):
                step()

    def add(self):
        name = next(self.names)
        self.m.remember(name, scope=self.rng.choice(["project", "global"]))
        self.kept.add(name)

    def talk(self):
        names = [next(self.names) for _ in range(8)]
        self.m.ingest([{"text": name, "conversation": "c"} for name in names], embed=False)
        self.kept.update(names)

    def count(self):
        self.m.remember(f"Counted by {next(self.names)}", key="counter")
        self.counted += 1

    def look(self):
        self.read += any(hit.memory.content == "landmark" for hit in self.m.search("landmark"))

    def erase(self):
        """What the others have on their laptops too, so that their merges bring it again."""
        doomed = [one for one in self.m.records.list() if one.content.startswith("doomed")]
        if doomed:
            memory = self.rng.choice(doomed)
            with suppress(UsageError):
                self.m.records.forget(memory.id)
                self.erased.add(memory.content)

    def merge(self):
        name = next(self.names)
        self.laptop.remember(name)
        self.laptop.export(self.file)
        self.m.import_file(self.file, merge=True)
        self.kept.add(name)


def test_merges_erasure_and_audit_stay_right_whatever_runs_together(
    m, ctx, open_stack, open_elsewhere, threads, tmp_path
):
    on_laptops = {m.remember(f"doomed{number}z").id for number in range(12)}
    m.export(tmp_path / "start.json")
    landmark, owners = m.remember("landmark"), []
    for number, name in enumerate(["ana", "bo", "cy", "di"]):
        laptop = open_elsewhere(owner=name)
        laptop.import_file(tmp_path / "start.json")
        file = tmp_path / f"{name}.json"
        owners.append(Owner(open_stack(owner=name), laptop, file, number))
    list(threads.map(Owner.work, owners))

    everything = ctx.store.memories.find(Filter(states=()))
    texts = Counter(one.content for one in everything)
    assert all(texts[name] == 1 for owner in owners for name in owner.kept)
    [counter] = ctx.store.memories.find(Filter(key="counter"))
    assert len(m.history(counter.id)) == counter.revision == sum(one.counted for one in owners)
    assert m.show(landmark.id).access_count == sum(owner.read for owner in owners)
    tables = ("memories", "revisions", "search_entries", "search_lists")
    stored = repr([ctx.store.db.rows(f"SELECT * FROM {table}") for table in tables])
    erased = {text for owner in owners for text in owner.erased}
    assert erased
    assert not [text for text in erased if text in stored]
    logged = Counter((one.memory_id, one.operation) for one in ctx.store.audit.each())
    assert logged[counter.id, "memory.revised"] == counter.revision - 1
    for memory in everything:
        made = logged[memory.id, "memory.created"] + logged[memory.id, "raw.ingested"]
        assert made == 1 or memory.id in on_laptops
        assert logged[memory.id, "memory.erased"] == (memory.state == "erased")
    assert check_index(ctx) == []
