"""The memories and queries that every product gets, and a loopback server for the one embedder.

Memories are put together from passages of BEAM's messages, so there are millions of distinct ones.
A passage's cached vector is its real one, mixed with a random other's so that no two are equal.
Queries are embedded when they are asked.
"""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
from recall_sets import read_json

from memstrata.embedding.embedder import unit_rows
from memstrata.text.passages import passages_in


def prepare(beam_path, work, embedder):
    """Write the passages, their vectors and the queries into `work`, once."""
    if (work / "passages.npy").exists():
        return
    histories = read_json(beam_path)
    said = {"user": [], "assistant": []}
    for message in (message for history in histories for message in history["messages"]):
        text = message["text"]
        # Without fences, which would turn the passages after them into code.
        own = [text[start:end] for start, end, _ in passages_in(text)]
        said[message["speaker"]] += [one for one in own if "```" not in one]
    passages = said["user"] + said["assistant"]
    asked = [question["text"] for history in histories for question in history["questions"]]
    stored = {"passages": passages, "of_users": len(said["user"]), "queries": asked}
    (work / "corpus.json").write_text(json.dumps(stored))
    np.save(work / "passages.npy", unit_rows(embedder.embed_texts(passages)))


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
