import socket
import time
from contextlib import suppress

import pytest

from memstrata.core import keys, reading
from memstrata.server import stalls

PERIOD = 0.5


@pytest.fixture(autouse=True)
def little_patience(monkeypatch):
    monkeypatch.setattr(stalls, "SECONDS", PERIOD)


@pytest.fixture
def line(url, connect):
    connect(url).get("/healthz")
    with socket.socket() as opened:
        opened.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
        opened.settimeout(10)
        opened.connect(("127.0.0.1", int(url.rpartition(":")[2])))
        yield opened


def head(secret, request="POST /v1/memories", length=0):
    return (
        f"{request} HTTP/1.1\r\nHost: here\r\nAuthorization: Bearer {secret}\r\n"
        f"Content-Type: application/json\r\nContent-Length: {length}\r\n\r\n"
    ).encode()


def read_until_dropped(line):
    """Raises TimeoutError if the server keeps the connection."""
    received = b""
    with suppress(ConnectionResetError):
        while more := line.recv(1 << 16):
            received += more
    return received


@pytest.mark.parametrize(
    "sent", [b"", b"GET /healthz HTTP/1.1\r\n", b"GET /healthz HTTP/1.1\r\nHost: x\r\n\r\nGET /"]
)
def test_a_client_that_never_finishes_its_headers_is_dropped(line, sent):
    line.sendall(sent)
    assert read_until_dropped(line).count(b"200 OK") == sent.count(b"\r\n\r\n")


@pytest.mark.parametrize("part", ["headers", "body", "refused body"])
def test_trickling_does_not_keep_a_connection(ctx, line, part):
    secret = "wrong" if part == "refused body" else keys.create(ctx).secret
    line.sendall(b"GET /" if part == "headers" else head(secret, length=10_000_000))

    def trickle():
        for _ in range(240):
            line.sendall(b"a" * (40_000 if part == "refused body" else 1))
            time.sleep(0.02)

    with pytest.raises(ConnectionError):
        trickle()


def test_a_client_that_never_reads_its_reply_is_dropped(ctx, m, line):
    for number in range(8):
        m.raw(f"{number} {'a' * 1_000_000}", scope="global")
    line.sendall(head(keys.create(ctx).secret, "GET /v1/memories"))
    line.recv(1)
    time.sleep(6 * PERIOD)
    assert len(read_until_dropped(line)) < 8_000_000


def test_a_slow_upload_that_keeps_moving_is_served(ctx, line):
    body = b'{"content": "Slow and steady."' + b" " * 1_000_000 + b"}"
    line.sendall(head(keys.create(ctx).secret, length=len(body)))
    for start in range(0, len(body), 25_000):
        line.sendall(body[start : start + 25_000])
        time.sleep(PERIOD / 10)
    assert b"201 Created" in line.recv(100)


def test_the_time_that_the_server_takes_is_not_held_against_the_client(api, monkeypatch):
    monkeypatch.setattr(reading, "list_memories", lambda *_, **__: time.sleep(4 * PERIOD) or [])
    assert api.contents() == []
