import pytest

from memstrata.embedding.embedder_files import DEFAULT_MODEL, is_folder, local_files

PINNED = "751bff37182d3f1213fa05d7196b954e230abad9"


def model_in(folder):
    folder.mkdir(parents=True)
    for name in ("model.onnx", "tokenizer.json"):
        (folder / name).write_text("junk")
    return folder


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hub"))
    return tmp_path / "hub" / f"models--{DEFAULT_MODEL.replace('/', '--')}"


@pytest.mark.parametrize("model", [DEFAULT_MODEL, "other/model", "./model"])
def test_no_model_is_loaded_from_the_working_folder(cache, workspace, model):
    folder = model_in(workspace / model)
    assert local_files(model) is None
    assert is_folder(model) == (model != DEFAULT_MODEL)
    assert local_files(str(folder)).network == folder / "model.onnx"


def test_a_newer_commit_in_the_cache_does_not_replace_the_pinned_one(cache):
    model_in(cache / "snapshots/newer")
    (cache / "refs").mkdir()
    (cache / "refs/main").write_text("newer")
    assert local_files(DEFAULT_MODEL) is None
    pinned = model_in(cache / "snapshots" / PINNED)
    assert local_files(DEFAULT_MODEL).network.parent == pinned
