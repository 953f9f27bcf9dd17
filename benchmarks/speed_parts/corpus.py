"""The memories and queries that every product gets, and a loopback server for the one embedder.

A memory is two different turns of the data set, so there are millions of distinct ones. Its cached
vector is the sum of its turns' real vectors. Queries are embedded when they are asked.
"""

import json
import random
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
from locomo import read_samples

from memstrata.embedding.embedder import unit_rows

QUERIES = 200


def prepare(data, work, embedder):
    """Write the turns, their vectors and the queries into `work`, once."""
    if (work / "turns.npy").exists():
        return
    samples = read_samples(data)
    turns = sorted({message["text"].strip() for one in samples for message in one.messages})
    questions = [question.text for one in samples for question in one.questions]
    asked = random.Random(1).sample(questions, QUERIES)
    (work / "corpus.json").write_text(json.dumps({"turns": turns, "queries": asked}))
    np.save(work / "turns.npy", unit_rows(embedder.embed_texts(turns)))


@contextmanager
def embedding_server(embedder):
    """Yield the URL of an OpenAI-style embeddings endpoint that runs our model."""

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_POST(self):
            texts = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["input"]
            texts = [texts] if isinstance(texts, str) else texts
            rows = unit_rows([embedder.embed_query(text) for text in texts]).tolist()
            data = [{"index": at, "embedding": row} for at, row in enumerate(rows)]
            body = json.dumps({"data": data}).encode()
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *args):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/v1"
        server.shutdown()
