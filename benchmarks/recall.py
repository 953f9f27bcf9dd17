"""Recall through `ingest` and `search` with default settings, beside baselines and peers.

    python benchmarks/recall.py LOCOMO_JSON BEAM_JSON [--peers WORK_FOLDER]

A question's recall is the share of its evidence among the first ten hits. For the coding sets it is
whether any is among the first five. The ranker was fitted on all but the held-out coding set;
fit.py gives each kind with that kind left out. With --peers, mempalace and mem0ai are installed as
for speed.py, and get BEAM's messages whole, with our embedding model and no language model.
"""

import argparse
import json
import re
import sqlite3
import tempfile
from contextlib import closing, contextmanager
from functools import cache
from pathlib import Path
from statistics import mean
from uuid import uuid4

import locomo
import recall_sets
from speed_parts import corpus
from speed_parts.bench import Bench

from memstrata import Memstrata
from memstrata.embedding import embedder_files
from memstrata.embedding.embedder import Embedder

CODING_TOP = 5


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


@cache
def model():
    settings = embedder_files.EmbedderSettings()
    files = embedder_files.local_files(settings.model) or embedder_files.download(settings.model)
    return Embedder(files, settings)


def memstrata(sample, config=""):
    with scratch_stack(config) as stack:
        refs = sample.store(stack)
        for question in sample.questions:
            hits = stack.search(question.text, track_access=False)
            yield [refs.get(hit.memory.id) for hit in hits]


def without_embedder(sample):
    return memstrata(sample, '[embedder]\nmodel = "none"\n')


def plain_bm25(sample):
    """SQLite's own BM25 over Porter stems, for any of the question's words."""
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute("CREATE VIRTUAL TABLE turns USING fts5(ref UNINDEXED, text, tokenize=porter)")
        db.executemany("INSERT INTO turns VALUES (?, ?)", spoken(sample).items())
        for question in sample.questions:
            words = " OR ".join(f'"{word}"' for word in re.findall(r"\w+", question.text))
            rows = db.execute("SELECT ref FROM turns(?) ORDER BY rank LIMIT 10", (words,))
            yield [ref for (ref,) in rows]


def plain_vectors(sample):
    """Cosine similarity of whole messages, under the default embedding model."""
    turns = spoken(sample)
    vectors = model().embed_texts(list(turns.values()))
    for question in sample.questions:
        similarities = model().similarities(model().embed_query(question.text), vectors)
        yield [ref for _, ref in sorted(zip(similarities, turns, strict=True), reverse=True)]


def spoken(sample):
    return {one["id"]: f"{one.get('speaker', '')}: {one['text']}" for one in sample.memories}


def score(name, samples, found):
    """`found` has the hits for each question of each sample."""
    return mean(
        not question.evidence.isdisjoint(refs[:CODING_TOP])
        if name.startswith("coding")
        else question.recall(refs)
        for sample, hits in zip(samples, found, strict=True)
        for question, refs in zip(sample.questions, hits, strict=True)
    )


def peers(samples, beam_path, work):
    work.mkdir(parents=True, exist_ok=True)
    corpus.prepare(beam_path, work, model())
    histories = [[spoken(one), [asked.text for asked in one.questions]] for one in samples]
    (work / "histories.json").write_text(json.dumps(histories))
    with corpus.embedding_server(model()) as url:
        for peer in ("mempalace", "mem0ai"):
            found = Bench(work, url).on_empty(peer, "recall", 0)
            print(f"{peer} on BEAM: {score('BEAM', samples, found):.3f}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("locomo", type=Path, help="a file in the layout of locomo10.json")
    parser.add_argument("beam", type=Path)
    parser.add_argument("--peers", type=Path, metavar="WORK_FOLDER")
    args = parser.parse_args()
    held_out = recall_sets.written("held-out", long_answers=True)
    kinds = {
        "BEAM": recall_sets.beam(recall_sets.read_json(args.beam)),
        "LoCoMo": [
            recall_sets.Sample(one.messages, one.questions)
            for one in locomo.read_samples(args.locomo)
        ],
        "coding, held out": [recall_sets.together(held_out, 0)],
        "coding, commits": [recall_sets.commits([])],
    }
    print(" " * 18 + "".join(f"{name:>18}" for name in kinds))
    for system in (memstrata, without_embedder, plain_bm25, plain_vectors):
        scores = [score(name, samples, map(system, samples)) for name, samples in kinds.items()]
        print(f"{system.__name__:18}" + "".join(f"{one:18.3f}" for one in scores), flush=True)
    if args.peers:
        peers(kinds["BEAM"], args.beam, args.peers.resolve())


if __name__ == "__main__":
    main()
