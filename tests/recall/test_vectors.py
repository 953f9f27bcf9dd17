import shutil
import socket
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from memstrata import UsageError
from memstrata.embedding import embedder_files
from memstrata.recall import vectors
from memstrata.recall.reindex import check_index
from tests.support.onnx_model import lookup_model

pytestmark = pytest.mark.embedder


@pytest.fixture
def model_folder(tmp_path, ctx):
    """A copy of the default model, as a user would keep one."""
    vectors.embedder(ctx)
    files = embedder_files.local_files(embedder_files.DEFAULT_MODEL)
    (tmp_path / "model").mkdir()
    shutil.copy(files.network, tmp_path / "model" / "model.onnx")
    shutil.copy(files.tokenizer, tmp_path / "model")
    return tmp_path / "model"


def counts(ctx):
    covered = vectors.coverage(ctx)
    return covered.embedded, covered.missing, covered.stale


def test_a_write_makes_no_vector_and_backfill_makes_the_missing_ones(m, ctx):
    for text in ("One.", "Two.", "Three."):
        m.remember(text)
    assert counts(ctx) == (0, 3, 0)
    told = []
    assert vectors.backfill(ctx, limit=2, progress=lambda *step: told.append(step)) == 2
    assert told == [(2, 2)]
    assert (vectors.backfill(ctx), vectors.backfill(ctx)) == (1, 0)


def test_search_clears_a_small_backlog_and_warns_of_a_large_one(m, ctx, monkeypatch, caplog):
    monkeypatch.setattr(vectors, "SMALL_BACKLOG", 2)
    m.remember("My car broke down.")
    assert m.search("vehicle trouble")
    m.ingest([{"text": f"Parcel {number} arrived"} for number in range(3)], embed=False)
    assert [hit.passage[:6] for hit in m.search("parcel")[:3]] == ["Parcel"] * 3
    assert counts(ctx) == (1, 3, 0)
    assert "memstrata reindex" in caplog.text


def test_vectors_from_another_process_are_seen(m, open_stack):
    m.remember("Invoices go out monthly.")
    assert m.search("monthly")
    open_stack().ingest([{"text": "My car broke down."}])
    assert m.search("vehicle trouble")[0].memory.content == "My car broke down."


def test_a_memory_revised_while_it_is_embedded_keeps_no_old_vector(m, ctx, open_stack, monkeypatch):
    m.remember("My car broke down.", key="news")
    model = vectors.embedder(ctx)
    embed_texts = model.embed_texts

    def revise_meanwhile(texts):
        open_stack().remember("Invoices go out monthly.", key="news")
        return embed_texts(texts)

    monkeypatch.setattr(model, "embed_texts", revise_meanwhile)
    assert vectors.backfill(ctx) == 0
    assert counts(ctx) == (0, 1, 0)


def test_threads_write_and_search_at_once(m):
    def write_and_find(number):
        memory = m.remember(f"Parcel {number} arrived.")
        return memory.id == m.search(f"parcel {number}")[0].memory.id

    with ThreadPoolExecutor(4) as threads:
        assert all(threads.map(write_and_find, range(24)))


def test_vectors_of_gives_unit_rows_whether_stored_or_not(m, ctx):
    memories = [m.remember(text) for text in ("My car broke.", "The vehicle failed.", "Tea time.")]
    fresh = vectors.vectors_of(ctx, memories)
    vectors.backfill(ctx, limit=1)
    assert np.array_equal(vectors.vectors_of(ctx, memories), fresh)
    assert np.allclose(np.linalg.norm(fresh, axis=1), 1)
    assert fresh[0] @ fresh[1] > 0.4 > fresh[0] @ fresh[2]


def test_the_same_model_in_a_folder_keeps_its_vectors(m, ctx, model_folder, monkeypatch):
    m.ingest([{"text": "My car broke down."}])
    monkeypatch.setenv("MEMSTRATA_EMBEDDER", str(model_folder))
    assert m.search("vehicle trouble")
    assert counts(ctx) == (1, 0, 0)


@pytest.mark.parametrize("change", ["same dimension", "other dimension"])
def test_vectors_of_two_models_never_mix(m, open_stack, configure, model_folder, caplog, change):
    m.ingest([{"text": "My car broke down."}, {"text": "Invoices go out monthly."}])
    if change == "other dimension":
        (model_folder / "model.onnx").write_bytes(lookup_model(dimensions=16))
    configure(f"[embedder]\nmodel = '{model_folder}'\npooling = 'mean'\ntext_prefix = 'note: '\n")
    changed = open_stack()
    changed.remember("The car is red.")
    hits = {hit.memory.content: hit.evidence.similarity for hit in changed.search("car")}
    assert hits["My car broke down."] is None
    assert hits["The car is red."] is not None
    assert "another embedding model" in caplog.text
    assert "memstrata reindex" in caplog.text
    assert "another embedding model" in check_index(changed._ctx)[0]
    assert changed.reindex().embedded == 2
    assert counts(changed._ctx) == (3, 0, 0)
    assert all(hit.evidence.similarity is not None for hit in changed.search("car"))


@pytest.mark.parametrize("fault", ["missing", "damaged"])
def test_a_model_that_cannot_be_had_leaves_keywords_and_one_warning(
    m, model_folder, monkeypatch, caplog, fault
):
    (model_folder / "model.onnx").write_text("not a model")
    monkeypatch.setenv(
        "MEMSTRATA_EMBEDDER", str(model_folder if fault == "damaged" else model_folder / "gone")
    )
    m.ingest([{"text": "Deploys need the VPN."}])
    assert m.search("vpn")
    assert m.search("deploy")
    assert m.reindex().without_vector == 1
    assert ["keywords only" in message for message in caplog.messages] == [True]


def test_with_no_network_the_first_search_warns_and_answers(m, run, tmp_path, monkeypatch):
    m.remember("Deploys need the VPN.")
    with socket.socket() as refusing:
        refusing.bind(("127.0.0.1", 0))
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{refusing.getsockname()[1]}")
        monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "empty"))
        done = run("search", "vpn")
    assert "VPN" in done.stdout
    assert done.stderr.count("keywords only") == 1
    assert len(done.stderr.splitlines()) <= 2, done.stderr


def test_turning_the_embedder_off_is_silent(configure, open_stack, caplog):
    configure("[embedder]\nmodel = 'none'\n")
    m = open_stack()
    memory = m.remember("Deploys need the VPN.")
    assert m.search("vpn")
    assert vectors.vectors_of(m._ctx, [memory]) is None
    assert vectors.coverage(m._ctx).model is None
    assert caplog.messages == []


def test_a_bad_setting_is_named(configure, open_stack):
    configure("[embedder]\npooling = 'max'\n")
    with pytest.raises(UsageError, match="pooling"):
        vectors.coverage(open_stack()._ctx)


def test_ingest_embeds_what_it_read_and_not_what_others_left(m, ctx, open_stack):
    open_stack(owner="ana").ingest([{"text": f"Parcel {n}"} for n in range(5)], embed=False)
    said = [{"text": "Where is it?", "conversation": "c"}]
    m.ingest(said, embed=False)
    assert m.ingest(said).embedded == 1
    assert counts(ctx) == (1, 5, 0)
