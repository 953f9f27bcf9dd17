"""Recall@10 on LoCoMo, through `ingest` and `search` with default settings, beside two baselines.

One stack for each sample and one memory for each turn. A question's recall is the share of its
evidence turns in the top ten; categories 1 to 4 count. The ranker's weights were fitted on five of
LoCoMo's samples, so for those see the held-out figures of `fit_ranker.py`.
"""

import argparse
import re
import sqlite3
import tempfile
from collections import defaultdict
from contextlib import closing, contextmanager
from pathlib import Path
from statistics import mean
from uuid import uuid4

from locomo import CATEGORIES, TOP, read_samples

from memstrata import Memstrata
from memstrata.embedding import embedder_files
from memstrata.embedding.embedder import Embedder


@contextmanager
def scratch_stack(config=""):
    """A new stack, deleted afterwards: in PostgreSQL if `MEMSTRATA_DATABASE_URL` is set."""
    with tempfile.TemporaryDirectory() as folder:
        (Path(folder) / "config.toml").write_text(config)
        with Memstrata(f"recall-{uuid4().hex}", workspace=folder, home=folder) as stack:
            try:
                yield stack
            finally:
                if stack.stack_id in [held.name for held in stack.stack_list()]:
                    stack.stack_delete(stack.stack_id)


def memstrata(sample, config=""):
    with scratch_stack(config) as stack:
        stack.ingest(sample.messages)
        for question in sample.questions:
            yield [hit.memory.ref for hit in stack.search(question.text, track_access=False)]


def without_embedder(sample):
    return memstrata(sample, '[embedder]\nmodel = "none"\n')


def plain_bm25(sample):
    """SQLite's own BM25 over Porter stems, for any of the question's words."""
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute("CREATE VIRTUAL TABLE turns USING fts5(ref UNINDEXED, text, tokenize=porter)")
        db.executemany("INSERT INTO turns VALUES (?, ?)", spoken(sample).items())
        for question in sample.questions:
            words = " OR ".join(f'"{word}"' for word in re.findall(r"\w+", question.text))
            rows = db.execute("SELECT ref FROM turns(?) ORDER BY rank LIMIT ?", (words, TOP))
            yield [ref for (ref,) in rows]


def plain_vectors(sample):
    """Cosine similarity under the default embedding model."""
    settings = embedder_files.EmbedderSettings()
    files = embedder_files.local_files(settings.model) or embedder_files.download(settings.model)
    model, turns = Embedder(files, settings), spoken(sample)
    vectors = model.embed_texts(list(turns.values()))
    for question in sample.questions:
        similarities = model.similarities(model.embed_query(question.text), vectors)
        yield [ref for _, ref in sorted(zip(similarities, turns, strict=True), reverse=True)]


def spoken(sample):
    return {turn["id"]: f"{turn['speaker']}: {turn['text']}" for turn in sample.messages}


SYSTEMS = {
    "memstrata": memstrata,
    "memstrata, no embedder": without_embedder,
    "plain BM25": plain_bm25,
    "plain vectors": plain_vectors,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("path", type=Path, help="a file in the layout of locomo10.json")
    samples = read_samples(parser.parse_args().path)
    columns = ["all", *CATEGORIES.values()]
    print(f"Recall@{TOP} over {sum(len(sample.questions) for sample in samples)} questions")
    print(" " * 24 + "".join(f"{column:>13}" for column in columns))
    for name, system in SYSTEMS.items():
        recalls = defaultdict(list)
        for sample in samples:
            for question, refs in zip(sample.questions, system(sample), strict=True):
                recalls["all"].append(question.recall(refs))
                recalls[question.category].append(question.recall(refs))
        cells = (f"{mean(recalls[column]):.3f}" if recalls[column] else "-" for column in columns)
        print(f"{name:24}" + "".join(f"{cell:>13}" for cell in cells), flush=True)


if __name__ == "__main__":
    main()
