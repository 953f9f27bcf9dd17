"""Text as vectors, from an ONNX sentence model on this machine's processor."""

import math
import os
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Tokenizer

from memstrata.domain.errors import ModelError
from memstrata.embedding.embedder_files import EmbedderSettings, ModelFiles, model_tag
from memstrata.text.english import STOP_WORDS

MOST_TOKENS = 256
_MOST_CHARACTERS = 16 * MOST_TOKENS
_MOST_THREADS = 8
_RECENT = 32
_FATAL_ONLY = 4
_MARKS = "\"'“”‘’«»()¿?¡!.,;:。，！？"
_MOST_WORDS = 64
_ENGLISH = frozenset(STOP_WORDS.split())
_SOME, _SOME_MORE = 0.1, 0.3
"""A text is foreign from this share of unknown words, and wholly so at that much more."""
_ONE_LANGUAGE_TOKENS = 100_000
_EVERYDAY, _RARE = 500, 15_000
"""Ranks of words by how often they are used."""


class Embedder:
    """Makes vectors of one signed byte a dimension. Safe across threads."""

    def __init__(self, files: ModelFiles, settings: EmbedderSettings) -> None:
        self._settings = settings
        onnxruntime.disable_telemetry_events()  # If the host program imported it before us.
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = _FATAL_ONLY
        with self._reported("cannot be loaded"):
            self.tag = model_tag(files, settings)
            self._tokenizer = Tokenizer.from_file(str(files.tokenizer))
            self._session = onnxruntime.InferenceSession(
                files.network, options, providers=["CPUExecutionProvider"]
            )
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(MOST_TOKENS)
        # Other tokenizers mark where a word starts, so a bare word says nothing of what they know.
        self._multilingual = (
            self._tokenizer.get_vocab_size() > _ONE_LANGUAGE_TOKENS
            or self._tokenizer.token_to_id("##s") is None
        )
        self._inputs = {given.name for given in self._session.get_inputs()}
        self._recent: dict[int, bytes] = {}
        """By the hash of their text, which may be erased since."""

    def embed_query(self, query: str) -> bytes:
        return self._embed(self._settings.query_prefix + query)

    def start_query(self, query: str) -> Future[bytes]:
        """Embed on another thread, so that the caller can search by keywords meanwhile."""
        thread = ThreadPoolExecutor(1)
        vector = thread.submit(self.embed_query, query)
        thread.shutdown(wait=False)
        return vector

    def embed_texts(self, texts: Sequence[str]) -> list[bytes]:
        """One text to a thread beats padded batches, and a text always gets the same vector."""
        prefixed = [self._settings.text_prefix + text[:_MOST_CHARACTERS] for text in texts]
        # Learning asks for a message's sentences just after its passages, which are often the same.
        known = {text: made for text in prefixed if (made := self._recent.get(hash(text)))}
        new = [text for text in dict.fromkeys(prefixed) if text not in known]
        with ThreadPoolExecutor(min(_MOST_THREADS, os.cpu_count() or 1)) as threads:
            known.update(
                zip(new, (threads.map if len(new) > 1 else map)(self._embed, new), strict=True)
            )
        kept = self._recent if len(self._recent) < _RECENT else {}
        self._recent = kept | {hash(text): known[text] for text in new[-_RECENT:]}
        return [known[text] for text in prefixed]

    def similarities(self, vector: bytes, others: Sequence[bytes]) -> list[float]:
        """How like `vector` each of `others` is: about 0 for unrelated text, 1 for the same."""
        if not others:
            return []
        rows = unit_rows([vector, *others])
        # Not `@`, which wakes a pool of threads for what takes microseconds.
        cosines = np.einsum("ij,j->i", rows[1:], rows[0])
        scaled = 1 - (1 - cosines) / (1 - self._settings.baseline)
        return scaled.tolist()  # type: ignore[no-any-return]

    def foreignness(self, text: str) -> float:
        """From 0 to 1, how far `text` is in a language that the model does not know.

        The model spells such words out in pieces, and then finds all texts of that language alike.
        """
        words = [word for part in text.split() if (word := part.strip(_MARKS)).isalpha()]
        if self._multilingual or not words:
            return 0.0
        words = [word.lower() for word in words[:_MOST_WORDS]]
        unknown = sum(
            not word.isascii() or self._tokenizer.token_to_id(word) is None for word in words
        )
        english = sum(word in _ENGLISH for word in words)
        return min(1.0, max(0.0, ((unknown - english) / len(words) - _SOME) / _SOME_MORE))

    def commonness(self, word: str) -> float:
        """From 0 to 1, how everyday a word is. A WordPiece vocabulary lists the commonest first."""
        place = None if self._multilingual else self._tokenizer.token_to_id(word.lower())
        if place is None:
            return 0.0
        rank = max(1, place - (self._tokenizer.token_to_id("the") or 0))
        return min(1.0, max(0.0, math.log(_RARE / rank) / math.log(_RARE / _EVERYDAY)))

    def _embed(self, text: str) -> bytes:
        with self._reported("failed"):
            ids = np.array([self._tokenizer.encode(text[:_MOST_CHARACTERS]).ids], dtype=np.int64)
            feed = {
                "input_ids": ids,
                "attention_mask": np.ones_like(ids),
                "token_type_ids": np.zeros_like(ids),
            }
            output = self._session.run(None, {name: feed[name] for name in self._inputs})[0][0]
        if output.ndim == 2:
            output = output[0] if self._settings.pooling == "cls" else output.mean(axis=0)
        return bytes(np.rint(output * (127 / (np.abs(output).max() or 1))).astype(np.int8))

    @contextmanager
    def _reported(self, what: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # The errors of both libraries have no narrower base.
            reason = str(error).strip().partition("\n")[0]
            raise ModelError(
                f"the embedding model {self._settings.model} {what}: {reason}"
            ) from error


def unit_rows(vectors: Sequence[bytes]) -> NDArray[np.float32]:
    """Stored vectors as rows of length 1, whose dot products are cosine similarities."""
    rows = _matrix(vectors).astype(np.float32)
    rows /= np.sqrt(np.einsum("ij,ij->i", rows, rows)).clip(min=1)[:, None]
    return rows


def mean_rows(groups: Sequence[Sequence[bytes]]) -> NDArray[np.float32]:
    """A row of length 1 for each group of stored vectors."""
    rows = unit_rows([vector for group in groups for vector in group])
    if len(rows) > len(groups):
        rows = np.add.reduceat(rows, np.cumsum([0, *map(len, groups[:-1])]))
        rows /= np.linalg.norm(rows, axis=1, keepdims=True).clip(min=1e-9)
    return rows


def _matrix(vectors: Sequence[bytes]) -> NDArray[np.int8]:
    width = len(vectors[0]) if vectors else 0
    return np.frombuffer(b"".join(vectors), dtype=np.int8).reshape(len(vectors), width)
