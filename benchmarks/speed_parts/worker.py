"""One job on one product, run by that product's own Python. It prints its result as JSON.

    worker.py PRODUCT JOB WORK SIZE

The store is under HOME, which speed.py points at a scratch folder.
"""

import json
import os
import random
import statistics
import sys
import time
import uuid
from datetime import UTC, datetime, timedelta
from pathlib import Path

CHUNK = 1000
RECORDS_IN_CHUNK = 100
"""The rest of a chunk is messages, a user's and an agent's in turn."""
PASSAGES = {"record": (1, 1), "user": (1, 2), "assistant": (1, 10)}
SMALL, LARGE = 10_000, 100_000
MILLION = 1_000_000
"""Passages."""
SMALLER = {LARGE: SMALL}
"""A store is filled from a copy of the next smaller."""
OF_ANOTHER = 0.6
WRITES = 1000
COPIED = {
    "search_passages": "memory, start, stop, wording",
    "search_entries": "traits, substance, terms",
}


class Corpus:
    def __init__(self, work, size):
        self.work, self.size = work, size
        stored = json.loads((work / "corpus.json").read_text())
        self.passages, self.queries = stored["passages"], stored["queries"]
        self.of_users = stored["of_users"]

    def chunks(self, first=0):
        """Lists of memories, each a list of passages by number."""
        for start in range(first, self.size, CHUNK):
            rng = random.Random(start)
            yield start, [self._memory(rng, at) for at in range(CHUNK)]

    def texts(self, memories):
        return ["\n\n".join(self.passages[at] for at in own) for own in memories]

    def vectors(self, passages):
        import numpy as np

        real = np.load(self.work / "passages.npy", mmap_mode="r")
        others = np.random.default_rng(passages).integers(len(real), size=len(passages))
        sums = real[passages] + OF_ANOTHER * real[others]
        return sums / np.linalg.norm(sums, axis=1, keepdims=True)

    def passage_at(self, memory, offset):
        for at in memory:
            offset -= len(self.passages[at]) + 2
            if offset < 0:
                break
        return at

    def _memory(self, rng, at):
        kind = "record" if at < RECORDS_IN_CHUNK else ("user", "assistant")[at % 2]
        span = (self.of_users, len(self.passages)) if kind == "assistant" else (self.of_users,)
        return [rng.randrange(*span) for _ in range(rng.randint(*PASSAGES[kind]))]


def _signed_bytes(vectors):
    scaled = 127 * vectors / abs(vectors).max(axis=1, keepdims=True)
    return list(map(bytes, scaled.round().astype("int8")))


def _whole_vectors(corpus, memories):
    """For a product that keeps one vector for each memory."""
    return corpus.vectors([own[0] for own in memories]).tolist()


class Memstrata:
    def __init__(self):
        import memstrata

        self.m = memstrata.Memstrata()

    def store(self, start, texts):
        with self.m._ctx.store.write():
            for number, text in enumerate(texts[:RECORDS_IN_CHUNK], start):
                self.m.remember(f"{text} ({number})")
        self.m.ingest(_messages(start, texts[RECORDS_IN_CHUNK:]), embed=False)

    def fill(self, corpus, start, memories):

        from memstrata.recall.vectors import embedder
        from memstrata.store.index import Embedded

        self.store(start, corpus.texts(memories))
        ctx, seqs = self.m._ctx, range(start + 1, start + CHUNK + 1)
        stored, passages = ctx.store.memories.by_seq(seqs), ctx.store.index.passages(seqs)
        sources = [corpus.passage_at(memories[one.memory - seqs[0]], one.start) for one in passages]
        rows = _signed_bytes(corpus.vectors(sources))
        made = [
            Embedded(one, stored[one.memory].version, row)
            for one, row in zip(passages, rows, strict=True)
        ]
        ctx.store.index.save_vectors(embedder(ctx).tag, made, incidental=False)

    def search(self, query):
        return self.m.search(query, limit=10)

    def write(self, text):
        self.m.raw(text)


class Release(Memstrata):
    """The last release, for the commands that use no vector."""

    def fill(self, corpus, start, memories):
        self.store(start, corpus.texts(memories))


class Mempalace:
    def __init__(self):
        self.path = os.environ["MEMPALACE_PALACE_PATH"]

    def fill(self, corpus, start, memories):
        from mempalace.palace import get_collection

        numbers = range(start, start + len(memories))
        get_collection(self.path).upsert(
            ids=[f"drawer_{number}" for number in numbers],
            documents=corpus.texts(memories),
            embeddings=_whole_vectors(corpus, memories),
            metadatas=[
                {
                    "wing": "bench",
                    "room": "talk",
                    "source_file": f"c{n // 30}",
                    "chunk_index": n % 30,
                }
                for n in numbers
            ],
        )

    def search(self, query):
        from mempalace.searcher import search_memories

        return search_memories(query, self.path, n_results=10)["results"]

    def recall(self, name, messages, questions):
        from mempalace.palace import get_collection
        from mempalace.searcher import search_memories

        path = f"{self.path}-{name}"
        get_collection(path).upsert(
            ids=list(messages),
            documents=list(messages.values()),
            metadatas=[{"wing": "bench", "room": "talk", "source_file": ref} for ref in messages],
        )
        found = (search_memories(one, path, n_results=10)["results"] for one in questions)
        return [[hit["source_file"] for hit in hits] for hits in found]


class Mem0ai:
    def __init__(self):
        from mem0 import Memory

        local = {"api_key": "none", "openai_base_url": os.environ["EMBEDDING_URL"]}
        store = {"path": str(Path.home() / "qdrant"), "on_disk": True, "embedding_model_dims": 384}
        self.m = Memory.from_config(
            {
                "embedder": {"provider": "openai", "config": local},
                "llm": {"provider": "openai", "config": local},
                "vector_store": {"provider": "qdrant", "config": store},
            }
        )

    def fill(self, corpus, start, memories):
        self.m.vector_store.insert(
            vectors=_whole_vectors(corpus, memories),
            ids=[str(uuid.uuid4()) for _ in memories],
            payloads=[{"data": text, "user_id": "bench"} for text in corpus.texts(memories)],
        )

    def search(self, query):
        return self.m.search(query, filters={"user_id": "bench"}, top_k=10)["results"]

    def recall(self, name, messages, questions):
        for ref, text in messages.items():
            self.m.add(text, user_id=name, metadata={"ref": ref}, infer=False)
        found = (self.m.search(one, filters={"user_id": name}, top_k=10) for one in questions)
        return [[hit["metadata"]["ref"] for hit in hits["results"]] for hits in found]


def _messages(start, texts):
    first = datetime(2026, 1, 1, tzinfo=UTC)
    return [
        {
            "id": number,
            "conversation": f"c{number // 30}",
            "role": ("user", "assistant")[number % 2],
            "time": (first + timedelta(minutes=number)).isoformat(),
            "text": text,
        }
        for number, text in enumerate(texts, start)
    ]


def _seconds(function, *args):
    started = time.perf_counter()
    function(*args)
    return time.perf_counter() - started


def fill(product, corpus):
    for start, memories in corpus.chunks(SMALLER.get(corpus.size, 0)):
        product.fill(corpus, start, memories)


def search(product, corpus):
    """The median in milliseconds, once the first queries have warmed it up."""
    # A virtual machine may have dropped the store from its disk cache since it was filled.
    for path in Path.home().rglob("*"):
        if path.is_file():
            with path.open("rb") as file:
                while file.read(1 << 20):
                    pass
    warm_up, timed = corpus.queries[:10], corpus.queries[10:]
    if not any([product.search(query) for query in warm_up]):  # noqa: C419 (all must run)
        sys.exit("the store answers no query")
    return 1000 * statistics.median(_seconds(product.search, query) for query in timed)


def write(product, corpus):
    """Single writes a second, each committed before the next."""
    first, *texts = corpus.texts(next(corpus.chunks())[1][:WRITES])
    product.write(first)
    return len(texts) / sum(_seconds(product.write, text) for text in texts)


def ingest(product, corpus):
    """Messages a second with real vectors, then the bare embedder's rate on their passages."""
    from memstrata.recall.vectors import embedder
    from memstrata.text.passages import passages_in

    model, texts = embedder(product.m._ctx), corpus.texts(next(corpus.chunks())[1])
    ours = bare = 0.0
    for start in range(RECORDS_IN_CHUNK, CHUNK, 300):
        part = texts[start : start + 300]
        passages = [text[start:end] for text in part for start, end, _ in passages_in(text)]
        ours += _seconds(product.m.ingest, _messages(start, part))
        bare += _seconds(model.embed_texts, passages)
    return [(CHUNK - RECORDS_IN_CHUNK) / seconds for seconds in (ours, bare)]


def widen(product, corpus):
    """Index the passages again, under new numbers and with other vectors, up to a million."""
    import numpy as np

    from memstrata.domain.view import Filter
    from memstrata.recall.vectors import embedder

    store, tag = product.m._ctx.store, embedder(product.m._ctx).tag
    shelves, rng = store.index.shelves(Filter()), np.random.default_rng(1)
    more = MILLION / sum(shelf.size for shelf in shelves) - 1
    for shelf in shelves:
        count = int(more * shelf.size) + 1
        for done in range(0, count, 5 * CHUNK):
            places = range(done, min(count, done + 5 * CHUNK))
            pairs = [(shelf.last + 1 + at, shelf.first + at % shelf.size) for at in places]
            sources = rng.integers(len(corpus.passages), size=len(pairs)).tolist()
            rows = _signed_bytes(corpus.vectors(sources))
            with store.write():
                for table, columns in COPIED.items():
                    copy = f"INSERT INTO {table} (seq, {columns}) SELECT ?, {columns} FROM {table}"
                    store.db.execute_many(f"{copy} WHERE seq = ?", pairs)
                store.index._set_vectors(tag, dict(zip(dict(pairs), rows, strict=True)))
    store.index.compact()


def exactness(product, corpus):
    """The share of the ten nearest by an exact scan that ours finds, and the passages scanned."""
    import numpy as np

    from memstrata.domain.view import Filter
    from memstrata.embedding.embedder import unit_rows
    from memstrata.recall.vectors import embedder

    index, model = product.m._ctx.store.index, embedder(product.m._ctx)
    asked = [model.embed_query(query) for query in corpus.queries[:50]]
    shelves, seqs, scores = index.shelves(Filter()), [], []
    for shelf in shelves:
        for first in range(shelf.first, shelf.last + 1, 20_000):
            stored = index.vectors(range(first, min(first + 20_000, shelf.last + 1)), model.tag)
            seqs += stored
            scores.append(unit_rows(list(stored.values())) @ unit_rows(asked).T)
    shares = []
    for vector, column in zip(asked, np.vstack(scores).T, strict=True):
        exact = {seqs[at] for at in np.argpartition(-column, 10)[:10]}
        found = [index.nearest(model.tag, vector, shelf, 15) for shelf in shelves]
        shares.append(len(exact & set().union(*found)) / 10)
    return statistics.mean(shares), len(seqs)


def recall(product, corpus):
    """For each history that recall.py left, the messages found for each question."""
    histories = json.loads((corpus.work / "histories.json").read_text())
    return [product.recall(f"h{number}", *history) for number, history in enumerate(histories)]


if __name__ == "__main__":
    name, job, work, size = sys.argv[1:]
    products = {one.__name__.lower(): one for one in (Memstrata, Mempalace, Mem0ai)}
    products["memstrata-0.1.0"] = Release
    jobs = {one.__name__: one for one in (fill, search, write, ingest, widen, exactness, recall)}
    print(json.dumps(jobs[job](products[name](), Corpus(Path(work), int(size)))))
