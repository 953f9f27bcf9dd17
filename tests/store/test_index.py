"""The index's look-ups against a plain reading of its entries, on both databases."""

import random

import pytest

from memstrata.domain.view import Filter
from memstrata.recall.reindex import check_index
from memstrata.store import postgres_index
from memstrata.store.index import UNEMBEDDED, Embedded

pytestmark = pytest.mark.sqlite_only

WORDS = ["plum", "fig", "kiwi", "yam", "leek", "okra"]


@pytest.fixture(autouse=True, params=["sqlite", "postgres"])
def database(request, workspace, monkeypatch):
    if request.param == "postgres":
        monkeypatch.setenv("MEMSTRATA_DATABASE_URL", request.getfixturevalue("database_url"))
    return request.param


def check_look_ups(ctx):
    index = ctx.store.index
    with ctx.store.snapshot():
        rows = ctx.store.db.rows("SELECT seq, terms FROM search_entries ORDER BY seq DESC")
        for whole in index.shelves(Filter()):
            for shelf in (whole, whole._replace(first=whole.first + 3, last=whole.last - 70)):
                if shelf.size < 1:
                    continue
                held = {seq: set(t.split()) for seq, t in rows if shelf.first <= seq <= shelf.last}
                expected = [[seq for seq in held if word in held[seq]][:50] for word in WORDS]
                assert index.holders(WORDS, [shelf], 50) == expected
                both = [seq for seq, own in held.items() if "fig" in own and own & {"yam", "okra"}]
                assert index.holding(["fig"], ["yam", "okra"], shelf, Filter(), 20) == both[:20]
    assert check_index(ctx) == []


def test_look_ups_stay_right_as_passages_come_and_go(m, ctx):
    rng, ids = random.Random(1), []

    def add(count):
        with ctx.store.write():
            for _ in range(count):
                ids.append(m.raw(" ".join([*rng.sample(WORDS, 3), str(len(ids))])).id)

    add(2 * postgres_index.RUN + 2)
    assert ctx.store.index.shelves(Filter())[0].size == len(ids)
    check_look_ups(ctx)
    # From the end too, so that numbers in a packed run are given out again.
    m.records.forget([*ids[-6:], *rng.sample(ids[:-6], 10)])
    check_look_ups(ctx)
    add(10)
    check_look_ups(ctx)
    m.records.purge()
    check_look_ups(ctx)


def test_an_erased_word_is_in_no_list_and_a_damaged_list_is_mended(m, ctx, database):
    secret = m.raw("quincecanary fig")
    m.ingest([{"text": f"fig {n}"} for n in range(postgres_index.RUN)], embed=False)
    m.records.forget(secret.id)
    if database == "postgres":
        assert not ctx.store.db.rows("SELECT 1 FROM search_terms WHERE term LIKE 'quince%'")
        ctx.store.db.execute("DELETE FROM search_terms WHERE term = 'fig'")
    else:
        ctx.store.db.execute("INSERT INTO search_terms (search_terms) VALUES ('delete-all')")
    assert "damaged" in check_index(ctx)[0]
    m.reindex()
    check_look_ups(ctx)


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
                found = ctx.store.index.nearest(7, one.vector, shelf, Filter(), 1)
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
