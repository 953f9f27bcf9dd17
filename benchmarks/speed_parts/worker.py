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
"""The rest of a chunk is messages."""
WRITES = 1000


class Corpus:
    def __init__(self, work, size):
        self.work, self.size = work, size
        stored = json.loads((work / "corpus.json").read_text())
        self.turns, self.queries = stored["turns"], stored["queries"]

    def chunks(self):
        """Lists of pairs of turns."""
        count = len(self.turns)
        picks = random.Random(2).sample(range(count * (count - 1)), self.size)
        for start in range(0, self.size, CHUNK):
            pairs = (divmod(pick, count - 1) for pick in picks[start : start + CHUNK])
            yield start, [(one, (one + step + 1) % count) for one, step in pairs]

    def texts(self, pairs):
        return [f"{self.turns[one]} {self.turns[other]}" for one, other in pairs]

    def vectors(self, pairs):
        import numpy as np

        sums = np.load(self.work / "turns.npy")[np.array(pairs)].sum(axis=1)
        return sums / np.linalg.norm(sums, axis=1, keepdims=True)


class Memstrata:
    def __init__(self):
        import memstrata

        self.m = memstrata.Memstrata()

    def fill(self, corpus, start, pairs):
        import numpy as np

        from memstrata.recall.vectors import embedder
        from memstrata.store.index import Embedded

        ctx, texts = self.m._ctx, corpus.texts(pairs)
        with ctx.store.write():
            for text in texts[:RECORDS_IN_CHUNK]:
                self.m.remember(text)
        self.m.ingest(_messages(start, texts[RECORDS_IN_CHUNK:]), embed=False)
        stored = ctx.store.memories.by_seq(range(start + 1, start + len(pairs) + 1))
        vectors = corpus.vectors(pairs)
        rows = np.rint(127 * vectors / np.abs(vectors).max(axis=1, keepdims=True)).astype(np.int8)
        made = [
            Embedded(seq, stored[seq].version, bytes(row))
            for seq, row in enumerate(rows, start + 1)
        ]
        ctx.store.index.save_vectors(embedder(ctx).tag, made)

    def search(self, query):
        return self.m.search(query, limit=10)

    def write(self, text):
        self.m.raw(text)


class Kernle:
    def __init__(self):
        import kernle

        self.k = kernle.Kernle(stack_id="bench", strict=False)

    def fill(self, corpus, start, pairs):
        for at, text in enumerate(corpus.texts(pairs)):
            (self.k.note if at < RECORDS_IN_CHUNK else self.k.raw)(text)

    def search(self, query):
        return self.k.search(query, limit=10)

    def write(self, text):
        self.k.raw(text)


class Mempalace:
    def __init__(self):
        self.path = os.environ["MEMPALACE_PALACE_PATH"]

    def fill(self, corpus, start, pairs):
        from mempalace.palace import get_collection

        numbers = range(start, start + len(pairs))
        get_collection(self.path).upsert(
            ids=[f"drawer_{number}" for number in numbers],
            documents=corpus.texts(pairs),
            embeddings=corpus.vectors(pairs).tolist(),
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

    def fill(self, corpus, start, pairs):
        self.m.vector_store.insert(
            vectors=corpus.vectors(pairs).tolist(),
            ids=[str(uuid.uuid4()) for _ in pairs],
            payloads=[{"data": text, "user_id": "bench"} for text in corpus.texts(pairs)],
        )

    def search(self, query):
        return self.m.search(query, filters={"user_id": "bench"}, top_k=10)["results"]


def _messages(start, texts):
    first = datetime(2023, 1, 1, tzinfo=UTC)
    return [
        {
            "id": number,
            "conversation": f"c{number // 25}",
            "speaker": ("Ana", "Ravi")[number % 2],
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
    for start, pairs in corpus.chunks():
        product.fill(corpus, start, pairs)


def search(product, corpus):
    """The median in milliseconds, once the first queries have warmed it up."""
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
    """Messages a second with real vectors, then the bare embedder's rate on the same texts."""
    from memstrata.recall.vectors import embedder

    model = embedder(product.m._ctx)
    ours = bare = 0.0
    for start, pairs in corpus.chunks():
        texts = corpus.texts(pairs)
        ours += _seconds(product.m.ingest, _messages(start, texts))
        bare += _seconds(model.embed_texts, texts)
    return corpus.size / ours, corpus.size / bare


def exactness(product, corpus):
    """The share of the ten nearest by an exact scan of floats that our vector search finds."""
    import numpy as np

    from memstrata.domain.view import Filter
    from memstrata.embedding.embedder import unit_rows
    from memstrata.recall.vectors import embedder

    ctx = product.m._ctx
    model = embedder(ctx)
    asked = [model.embed_query(query) for query in corpus.queries[:50]]
    scores = np.vstack([corpus.vectors(pairs) @ unit_rows(asked).T for _, pairs in corpus.chunks()])
    shares = []
    for vector, column in zip(asked, scores.T, strict=True):
        exact = set((np.argpartition(-column, 10)[:10] + 1).tolist())
        shares.append(
            len(exact & set(ctx.store.index.nearest(model.tag, vector, Filter(), 10))) / 10
        )
    return statistics.mean(shares)


if __name__ == "__main__":
    name, job, work, size = sys.argv[1:]
    products = {one.__name__.lower(): one for one in (Memstrata, Kernle, Mempalace, Mem0ai)}
    jobs = {one.__name__: one for one in (fill, search, write, ingest, exactness)}
    print(json.dumps(jobs[job](products[name](), Corpus(Path(work), int(size)))))
