"""mem0's side of `end_users.py`, with no language model and its default store, local Qdrant."""

import json
import resource
import socket
import sys
import time
import uuid
from statistics import median
from tempfile import TemporaryDirectory

from mem0 import Memory


class Known:
    def __init__(self, vectors):
        self._vectors = vectors

    def embed(self, text, action=None):
        return [float(number) for number in self._vectors[text]]


def run(job, folder):
    with socket.create_server(("127.0.0.1", 0)) as closed:
        nowhere = f"http://127.0.0.1:{closed.getsockname()[1]}"
    unused = {"provider": "openai", "config": {"api_key": "none", "openai_base_url": nowhere}}
    store = {"provider": "qdrant", "config": {"path": folder, "embedding_model_dims": 384}}
    m = Memory.from_config({"embedder": unused, "llm": unused, "vector_store": store})
    m.embedding_model = known = Known(job["vectors"])

    def search(person, question):
        hits = m.search(question, filters={"user_id": person}, top_k=10)["results"]
        return "\n".join(hit["memory"] for hit in hits)

    def milliseconds():
        times = []
        for asked in job["questions"][:9]:
            started = time.perf_counter()
            search(*asked)
            times.append(time.perf_counter() - started)
        return round(1000 * median(times), 1)

    def add(who):
        for person, messages in job["turns"]:
            if person == who:
                m.add(messages, user_id=person, infer=False)

    add("ana")
    alone = milliseconds()
    add("dev")
    given = [search(*asked) for asked in job["questions"]]
    his = [one["content"] for person, turn in job["turns"] if person == "dev" for one in turn]
    vectors = [*map(known.embed, his)]
    for other in range(job["users"] - 2):
        payloads = [{"data": text, "user_id": str(other)} for text in his]
        m.vector_store.insert(vectors, payloads, [str(uuid.uuid4()) for _ in his])
    times = {"alone_ms": alone, "among_many_ms": milliseconds()}
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    return {"given": given, **times, "peak_mb": peak}


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        print(json.dumps(run(json.load(sys.stdin), scratch)))
