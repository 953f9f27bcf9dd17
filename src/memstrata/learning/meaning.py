"""Memories and statements as vectors that can be compared, for the length of one run."""

import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

import numpy as np

from memstrata.core.context import Context
from memstrata.domain.lint import gist
from memstrata.domain.memory import Memory
from memstrata.embedding.embedder import unit_rows
from memstrata.embedding.embedder_files import EmbedderSettings
from memstrata.learning.clustering import Vectors, unit
from memstrata.learning.theme_rules import lessons
from memstrata.recall import vectors
from memstrata.store.database import batches
from memstrata.text.terms import query_terms

T = TypeVar("T")

_AT_ONCE = 64
_WORD_DIMENSIONS = 512
_TELLING_TERMS = 3
_LESSON_WEIGHT = 1.3
_OBJECTIVE_WEIGHT = 0.3
_STOCK_PHRASE = 3
"""An outcome that this many episodes share word for word is too common to compare by."""


class Meaning:
    """Vectors from the embedder or, when there is none, from the words of the text."""

    def __init__(self, ctx: Context, pulse: Callable[[], None]) -> None:
        self._pulse = pulse
        self._ctx = ctx
        self._embedder = vectors.embedder(ctx)
        self._known: dict[str, Vectors] = {}
        self._baseline = 0.0
        if self._embedder:
            self._baseline = ctx.settings.section("embedder", EmbedderSettings).baseline
        else:
            ctx.warn("With no embedder, consolidation finds only memories that share their words.")

    def level(self, similarity: float) -> float:
        """The cosine at which this model's vectors are that similar."""
        return self._baseline + (1 - self._baseline) * similarity

    def of_texts(self, texts: Sequence[str]) -> Vectors:
        for new in self._in_pieces(
            text for text in dict.fromkeys(texts) if text not in self._known
        ):
            rows = unit_rows(self._embedder.embed_texts(new)) if self._embedder else _by_words(new)
            self._known.update(zip(new, rows, strict=True))
        return np.stack([self._known[text] for text in texts])

    def of_memories(self, memories: Sequence[Memory]) -> Vectors:
        """The whole text of each, from the store where it has been embedded already."""
        pieces = []
        for piece in self._in_pieces(memories):
            stored = vectors.vectors_of(self._ctx, piece)
            pieces.append(
                _by_words([memory.text for memory in piece]) if stored is None else stored
            )
        return np.vstack(pieces)

    def of_sources(self, sources: Sequence[Memory]) -> Vectors:
        """An episode's outcome and its lessons each count about as much as its whole text.

        What recurs is what happened and what it taught, while the objective differs each time.
        An outcome such as `success` would make strangers look alike, so it is left out.
        """
        if all(memory.kind != "episode" for memory in sources):
            return self.of_memories(sources)
        outcomes = [memory.details.get("outcome", "") for memory in sources]
        uses = Counter(map(gist, outcomes))
        parts: list[tuple[int, str, float]] = []
        for row, (memory, outcome) in enumerate(zip(sources, outcomes, strict=True)):
            taught = lessons(memory)
            told = [outcome] if len(query_terms(outcome)) >= _TELLING_TERMS else []
            parts.append((row, ". ".join([memory.content, *told, *taught]), 1))
            parts.append((row, memory.content, _OBJECTIVE_WEIGHT))
            parts += [(row, text, 1) for text in told if uses[gist(text)] < _STOCK_PHRASE]
            parts += [(row, lesson, _LESSON_WEIGHT / len(taught)) for lesson in taught]
        at, texts, weights = zip(*parts, strict=True)
        weighted = self.of_texts(texts) * np.array(weights, np.float32)[:, None]
        rows = np.zeros((len(sources), weighted.shape[1]), np.float32)
        np.add.at(rows, list(at), weighted)
        return unit(rows)

    def _in_pieces(self, items: Iterable[T]) -> Iterator[list[T]]:
        for piece in batches(items, _AT_ONCE):
            self._pulse()
            yield piece


def _by_words(texts: Sequence[str]) -> Vectors:
    rows = np.zeros((len(texts), _WORD_DIMENSIONS), np.float32)
    for row, text in zip(rows, texts, strict=True):
        for term in query_terms(text):
            code = zlib.crc32(term.encode())
            row[code % _WORD_DIMENSIONS] += 1 if code >> 31 else -1
    return unit(rows)
