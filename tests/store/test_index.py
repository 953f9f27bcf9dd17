"""The index's look-ups against a plain reading of its entries, on both databases."""

import random
from contextlib import suppress

import pytest

from memstrata.domain.view import Filter
from memstrata.recall.reindex import check_index
from memstrata.store import term_lists
from memstrata.store.index import UNEMBEDDED, Embedded

pytestmark = pytest.mark.sqlite_only

WORDS = ["plum", "fig", "kiwi", "yam", "leek", "okra"]


@pytest.fixture(autouse=True, params=["sqlite", "postgres"])
def database(request, workspace, monkeypatch):
    if request.param == "postgres":
        monkeypatch.setenv("MEMSTRATA_DATABASE_URL", request.getfixturevalue("database_url"))
    return request.param


def check_look_ups(ctx):
    index, weights = ctx.store.index, {word: 2.0**n for n, word in enumerate(WORDS[:4])}
    with ctx.store.snapshot():
        rows = ctx.store.db.rows("SELECT seq, terms FROM search_entries ORDER BY seq DESC")
        shelves = index.shelves(Filter())
        keywords = index.keywords(shelves)
        counts = {word: sum(word in terms.split() for _, terms in rows) for word in WORDS}
        assert keywords.frequencies(WORDS, shelves) == counts
        for whole in shelves:
            for shelf in (whole, whole._replace(first=whole.first + 3, last=whole.last - 70)):
                if shelf.size < 1:
                    continue
                held = {seq: set(t.split()) for seq, t in rows if shelf.first <= seq <= shelf.last}
                score = {seq: sum(weights.get(term, 0) for term in held[seq]) for seq in held}
                best = sorted(filter(score.get, held), key=score.get, reverse=True)
                for limit in (1, 50, 1000):
                    assert keywords.best(weights, shelf, limit) == best[:limit]
                okra = [seq for seq in best if "okra" in held[seq]]
                assert keywords.best(weights, shelf, 20, holding="okra") == okra[:20]
                assert keywords.best(weights, shelf, 20, okra) == okra[:20]
    assert check_index(ctx) == []


def test_look_ups_stay_right_as_passages_come_and_go(m, ctx):
    rng, ids = random.Random(1), []

    def add(count):
        with ctx.store.write():
            for _ in range(count):
                ids.append(m.raw(" ".join([*rng.sample(WORDS, 3), str(len(ids))])).id)

    add(2 * term_lists.RUN + 2)
    assert ctx.store.index.shelves(Filter())[0].size == len(ids)
    check_look_ups(ctx)
    # From the end too, into a run that is listed.
    m.records.forget([*ids[-6:], *rng.sample(ids[:-6], 10)])
    check_look_ups(ctx)
    add(10)
    check_look_ups(ctx)
    m.records.purge()
    check_look_ups(ctx)


def test_a_record_that_ends_a_run_is_counted_once_however_often_it_is_edited(m, ctx):
    with ctx.store.write():
        records = [m.remember(f"fig {n}") for n in range(term_lists.RUN)]
    for revision, word in enumerate(WORDS, 1):
        m.records.edit(records[-1].id, f"fig and {word}", revision=revision)
    check_look_ups(ctx)


def test_a_run_that_crosses_into_the_next_block_is_found_whole(m, ctx):
    m.remember("plum")
    sql = "UPDATE search_shelves SET listed = ? WHERE id = 1"
    ctx.store.db.execute(sql, (term_lists.BLOCK - 50,))
    m.records.forget(m.records.list()[0].id)
    with ctx.store.write():
        for n in range(term_lists.RUN + 5):
            m.remember(f"{WORDS[n % 6]} fig {n}")
    assert ctx.store.db.value("SELECT count(*) FROM search_lists WHERE term = 'fig'") == 2
    check_look_ups(ctx)


def fill_a_run(m, ctx):
    """Enough to put what `raw` wrote before into the lists."""
    with ctx.store.write():
        for n in range(term_lists.RUN):
            m.raw(f"fig {n}")


def test_an_erased_word_is_in_no_list_and_a_damaged_list_is_mended(m, ctx):
    secret = m.raw("quincecanary fig")
    fill_a_run(m, ctx)
    listed = "SELECT 1 FROM search_lists WHERE term LIKE 'quince%'"
    assert ctx.store.db.rows(listed)
    m.records.forget(secret.id)
    assert not ctx.store.db.rows(listed)
    assert ctx.store.db.execute("DELETE FROM search_lists WHERE term = 'fig'") == 1
    assert "damaged" in check_index(ctx)[0]
    m.reindex()
    check_look_ups(ctx)


def test_a_write_that_removes_many_passages_rewrites_each_list_once(m, ctx, monkeypatch):
    with ctx.store.write():
        entries = [m.raw(f"fig {WORDS[n % 6]} {n}") for n in range(term_lists.RUN)]
    written, packed = [], term_lists.packed
    monkeypatch.setattr(term_lists, "packed", lambda kept: written.append(kept) or packed(kept))
    with ctx.store.write():
        for entry in entries[:100]:
            m.records.forget(entry.id)
    assert len(written) == len(WORDS)
    check_look_ups(ctx)


def test_a_removal_that_is_rolled_back_leaves_the_lists_alone(m, ctx):
    kept, gone = m.raw("plum fig"), m.raw("kiwi fig")
    fill_a_run(m, ctx)
    with ctx.store.write():
        m.records.forget(gone.id)
        with suppress(KeyError), ctx.store.write():
            m.records.forget(kept.id)
            raise KeyError
    assert check_index(ctx) == []
    assert [hit.memory.id for hit in m.search("plum")] == [kept.id]


def test_a_vector_that_another_process_saves_is_found_through_its_code(m, ctx, open_stack):
    m.ingest([{"text": f"fig {n}"} for n in range(40)], embed=False)
    rng, other = random.Random(2), open_stack()._ctx.store
    [shelf] = ctx.store.index.shelves(Filter())
    passages = other.index.with_model(UNEMBEDDED, [shelf], None)
    memories = other.memories.by_seq(one.memory for one in passages)
    made = [Embedded(one, memories[one.memory].version, rng.randbytes(64)) for one in passages]
    for part in (made[:30], made[30:]):
        assert other.index.save_vectors(7, part, incidental=False) == len(part)
        for one in part[::5]:
            with ctx.store.snapshot():
                found = ctx.store.index.nearest(7, one.vector, shelf, 1)
            assert found == [one.passage.seq]


def test_a_merged_project_brings_its_passages_along(m, ctx, open_stack, tmp_path):
    (tmp_path / "other").mkdir()
    other = open_stack(workspace=tmp_path / "other")
    m.remember("The plum harvest is in May")
    other.remember("The fig harvest is in June")
    other.ingest([{"text": "We planted okra by the wall", "conversation": "c"}])
    m.projects.merge(m.projects.current().project.id, other.projects.current().project.id)
    m.remember("The kiwi harvest is in July")
    for word in ("plum", "fig", "okra", "kiwi"):
        assert word in m.search(word)[0].memory.content
    check_look_ups(ctx)
