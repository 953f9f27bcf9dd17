import shutil
import subprocess
import time

import pytest

from memstrata.embedding.embedder_files import DEFAULT_MODEL, local_files
from memstrata.recall import vectors
from memstrata.recall.reindex import check_index
from tests.support.onnx_model import lookup_model


def test_a_sound_index_needs_nothing(m, ctx):
    assert (check_index(ctx), m.reindex().indexed) == ([], 0)
    assert not ctx.store.db.exists()
    m.remember("Port 8080", key="port")
    m.remember("Port 9090", key="port")
    assert check_index(ctx) == []
    assert m.reindex().to_dict() == {
        "indexed": 1,
        "repaired": 0,
        "embedded": 0,
        "without_vector": 1,
    }


@pytest.mark.parametrize(
    "damage",
    [
        "DELETE FROM search_entries",
        "UPDATE search_entries SET terms = 'wrong'",
        "UPDATE search_entries SET model = 7",
        "UPDATE search_shelves SET listed = 1",
    ],
)
def test_damage_is_reported_and_mended(m, ctx, damage):
    m.remember("Deploys need the VPN.")
    ctx.store.db.execute(damage)
    assert "memstrata reindex" in check_index(ctx)[0]
    m.reindex()
    assert check_index(ctx) == []
    assert m.search("vpn")
    assert m.search("wrong") == []


@pytest.mark.embedder
def test_a_killed_reindex_loses_nothing_and_the_next_one_finishes(
    m, ctx, command, run, tmp_path, monkeypatch
):
    # The default model would spend a minute on this many.
    vectors.embedder(ctx)
    shutil.copy(local_files(DEFAULT_MODEL).tokenizer, tmp_path)
    (tmp_path / "model.onnx").write_bytes(lookup_model(dimensions=64))
    monkeypatch.setenv("MEMSTRATA_EMBEDDER", str(tmp_path))
    total = 2050 if ctx.database_url else 6050
    m.ingest([{"text": f"n{number}"} for number in range(total)], embed=False)
    with subprocess.Popen([*command, "reindex"]) as process:
        while not vectors.coverage(ctx).embedded and process.poll() is None:
            time.sleep(0.02)
        process.kill()
    before = vectors.coverage(ctx)
    assert 0 < before.embedded < total
    assert m.search("n0", semantic=False)[0].memory.content == "n0"

    assert f"Embedded: {before.missing}." in run("reindex").stdout
    assert vectors.coverage(ctx).embedded == total
    assert check_index(ctx) == []
    terms = [f"n{number}" for number in range(total)]
    for text in terms[::1004]:
        assert m.search(text)[0].memory.content == text


@pytest.mark.sqlite_only
def test_after_compacting_no_table_holds_a_removed_term(m, ctx):
    m.remember("plumcanary42", key="bird")
    m.remember("Something else.", key="bird")
    ctx.store.index.compact()
    tables = ctx.store.db.rows("SELECT name FROM sqlite_master WHERE type = 'table'")
    for (table,) in tables:
        if table.startswith("search_"):
            assert "plumcanary" not in repr(ctx.store.db.rows(f"SELECT * FROM {table}")), table
