"""Fit the weights in `text/wording.json`.

    python benchmarks/fit_wording.py [--write]

Each scale is a logistic regression on the model-written, model-labelled texts in `data/wording`.
The figures that it prints are from five folds; the messages of one person stay in one fold.
"""

import argparse
import json
from collections import Counter
from functools import cache
from pathlib import Path

import numpy as np

from memstrata.embedding import embedder_files
from memstrata.embedding.embedder import Embedder, unit_rows
from memstrata.embedding.embedder_files import DEFAULT_MODEL, EmbedderSettings
from memstrata.learning.own_words import clauses
from memstrata.text import wording

DATA = Path(__file__).parent / "data" / "wording"
FOLDS = 5
PENALTY = 1.0
VECTOR_SCALE = 2.5
GRAMMAR_SCALE = 2.0
WORD_SCALE = 0.7
"""A larger scale is a smaller penalty: single words are trusted least."""
LEAST_SEEN = 3
STEPS = 200


@cache
def embedder():
    files = embedder_files.local_files(DEFAULT_MODEL) or embedder_files.download(DEFAULT_MODEL)
    return Embedder(files, EmbedderSettings())


def lines(*names):
    """Each text with its fold."""
    read = [line for name in names for line in (DATA / f"{name}.txt").read_text().splitlines()]
    return [(line, number % FOLDS) for number, line in enumerate(read)]


def message_clauses(without_person):
    """The clauses of whole messages that are inside a lasting span, and those of the others."""
    lasting, passing = [], []
    for one in map(json.loads, (DATA / "messages.jsonl").read_text().splitlines()):
        if one["person"] == without_person:
            continue
        for start, end, _ in clauses(one["text"]):
            clause = one["text"][start:end]
            if not one["span"]:
                passing.append((clause, one["person"] % FOLDS))
            elif clause.strip(".") in one["span"] or one["span"] in clause:
                lasting.append((clause, one["person"] % FOLDS))
    return lasting, passing


def examples(without_person=None):
    """For each scale, the texts for which it holds and those for which it does not."""
    lasting, passing = message_clauses(without_person)
    return {
        "lasting": (
            lines("personal", "project") + lasting,
            lines("passing", "opens", "follows", "thanks") + passing,
        ),
        "personal": (lines("personal"), lines("project")),
        "follows": (lines("follows", "thanks"), lines("opens")),
        "thanks": (lines("thanks"), lines("follows", "opens", "project")),
    }


def regression(rows, labels):
    """Gradient descent with momentum. The first column is the constant."""
    rows, labels = rows.astype(np.float32), labels.astype(np.float32)
    direction = np.ones(rows.shape[1], np.float32)
    for _ in range(10):
        direction = rows.T @ (rows @ (direction / np.linalg.norm(direction)))
    steepest = np.linalg.norm(direction) / 4 + PENALTY
    momentum = 1 - 2 / (1 + (steepest / PENALTY) ** 0.5)
    weights = ahead = np.zeros_like(direction)
    for _ in range(STEPS):
        slope = rows.T @ (1 / (1 + np.exp(-(rows @ ahead))) - labels) + PENALTY * ahead
        moved = ahead - slope / steepest
        weights, ahead = moved, moved + momentum * (moved - weights)
    return weights.astype(float)


def fit(yes, no, name=None):
    """With a `name`, it also prints how well the scale does on texts left out."""
    texts, folds = zip(*yes, *no, strict=True)
    labels, folds = np.array([1.0] * len(yes) + [0.0] * len(no)), np.array(folds)
    found = [wording.signs(text) for text in texts]
    seen = Counter(sign for signs in found for sign in signs)
    names = sorted(sign for sign, count in seen.items() if count >= LEAST_SEEN)
    scales = np.array([GRAMMAR_SCALE if sign[0] == ":" else WORD_SCALE for sign in names])
    words = np.array([[sign in signs for sign in names] for signs in found]) * scales
    vectors = unit_rows(embedder().embed_texts(texts)) * VECTOR_SCALE
    fitted = {}
    for form, parts in (("words", [words]), ("meaning", [words, vectors])):
        rows = np.hstack([np.ones((len(texts), 1)), *parts])
        if name:
            report(f"{name}, by {form}", rows, labels, folds)
        constant, of_words, of_vector = np.split(regression(rows, labels), [1, 1 + len(names)])
        fitted[form] = {
            "constant": round(constant[0], 2),
            "signs": dict(zip(names, (of_words * scales).round(2).tolist(), strict=True)),
            "vector": (of_vector * VECTOR_SCALE).round(2).tolist(),
        }
    return fitted


def report(title, rows, labels, folds):
    odds = np.zeros(len(rows))
    for fold in range(FOLDS):
        out = folds == fold
        odds[out] = rows[out] @ regression(rows[~out], labels[~out])
    for level in (0, 1, 2, 3):
        found, wrong = (np.mean(odds[labels == side] > level) for side in (1, 0))
        print(f"{title}, over {level}: finds {found:.2f}, lets in {wrong:.3f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--write", action="store_true", help="replace the package's weights")
    write = parser.parse_args().write
    fitted = {name: fit(*texts, name) for name, texts in examples().items()}
    if write:
        weights = {"embedder": embedder().tag, **fitted}
        wording.WEIGHTS.write_text(json.dumps(weights, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main()
