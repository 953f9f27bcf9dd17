"""Which embedding model is wanted, and where its files are. Light enough for `status`."""

import hashlib
import os
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

from memstrata.domain.errors import ModelError, UsageError

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
NO_MODEL = "none"

_REVISIONS = {DEFAULT_MODEL: "751bff37182d3f1213fa05d7196b954e230abad9"}
"""Whoever controls a name on the hub can change its files, but not those of a commit."""
_TOKENIZER = "tokenizer.json"
_NETWORKS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
_SAMPLES = 16
_PROBE_SECONDS = 5


@dataclass(frozen=True, slots=True)
class EmbedderSettings:
    """The `[embedder]` settings."""

    model: str = DEFAULT_MODEL
    pooling: str = "mean"
    query_prefix: str = ""
    text_prefix: str = ""
    baseline: float = 0.0
    """The cosine similarity that this model gives to unrelated texts."""

    def __post_init__(self) -> None:
        if not self.model.strip():
            raise UsageError(f"model must be a name on the hub, a folder, or {NO_MODEL!r}")
        if self.pooling not in ("mean", "cls"):
            raise UsageError("pooling must be one of: mean, cls")
        if not 0 <= self.baseline < 1:
            raise UsageError("baseline must be at least 0 and under 1")


class ModelFiles(NamedTuple):
    network: Path
    tokenizer: Path


def local_files(model: str) -> ModelFiles | None:
    """The model's files in the folder `model` or in the hub's cache, if they are there.

    A folder counts only by its full path: the working folder may be anybody's repository.
    """
    folder = Path(model).expanduser()
    if not folder.is_absolute():
        cached = _hub_cache() / f"models--{model.replace('/', '--')}"
        main = cached / "refs" / "main"
        revision = _REVISIONS.get(model) or (main.is_file() and main.read_text().strip())
        if not revision:
            return None
        folder = cached / "snapshots" / revision
    network = next((folder / name for name in _NETWORKS if (folder / name).is_file()), None)
    tokenizer = folder / _TOKENIZER
    return ModelFiles(network, tokenizer) if network and tokenizer.is_file() else None


def is_folder(model: str) -> bool:
    """Whether `model` means a folder, which must never be looked for on the hub."""
    path = Path(model)
    named = model.startswith((".", "~")) or path.is_absolute()
    return named or (model not in _REVISIONS and path.is_dir())


def download(model: str) -> ModelFiles:
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url

    # `HTTPError` is from whichever HTTP library this version of the hub's client is built on.
    from huggingface_hub.errors import (  # type: ignore[attr-defined]
        HTTPError,
        RemoteEntryNotFoundError,
    )

    # The default model is public, so the hub need not learn whose account is asking.
    revision, token = _REVISIONS.get(model), False if model in _REVISIONS else None
    fetch = partial(hf_hub_download, model, revision=revision, token=token)
    try:
        # A download retries for half a minute, which every search would wait for when offline.
        url = hf_hub_url(model, _TOKENIZER, revision=revision)
        get_hf_file_metadata(url, token=token, timeout=_PROBE_SECONDS)
        tokenizer = Path(fetch(_TOKENIZER))
        for name in _NETWORKS:
            try:
                return ModelFiles(Path(fetch(name)), tokenizer)
            except RemoteEntryNotFoundError:
                continue
    except (OSError, ValueError, HTTPError) as error:
        reason = str(error).strip().partition("\n")[0]
        raise ModelError(f"cannot download the embedding model {model}: {reason}") from error
    raise ModelError(f"{model} has no ONNX file; choose a model that has {_NETWORKS[1]}")


def model_tag(files: ModelFiles, settings: EmbedderSettings) -> int:
    """A positive number that is the same only for models whose vectors can be compared.

    It comes from the weights and not the name, so a folder may move and may not be swapped
    unnoticed. Samples stand in for the whole file, which would be slow to read at every start.
    """
    size = files.network.stat().st_size
    fingerprint = hashlib.sha256(f"{size} {settings.pooling} {settings.text_prefix}".encode())
    with files.network.open("rb") as network:
        for sample in range(_SAMPLES):
            network.seek(size * sample // _SAMPLES)
            fingerprint.update(network.read(4096))
    return 1 + int.from_bytes(fingerprint.digest()[:6])


def _hub_cache() -> Path:
    """Where `huggingface_hub` keeps models; importing it to ask would take a third of a second."""
    get = os.environ.get
    home = get("HF_HOME") or Path(get("XDG_CACHE_HOME") or "~/.cache") / "huggingface"
    cache = get("HF_HUB_CACHE") or get("HUGGINGFACE_HUB_CACHE") or Path(home) / "hub"
    return Path(os.path.expandvars(cache)).expanduser()
