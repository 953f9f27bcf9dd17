"""What only the remote faces do. All that they share with the local ones is in test_faces.py."""

import socket
import ssl
import subprocess
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, date, datetime

import pytest

from memstrata import ForbiddenError, ServerError, TimedOutError, UsageError, connect
from memstrata.core import keys
from memstrata.server.app import service_app
from memstrata.server.keyring import Keyring
from memstrata.server.rates import Rates
from tests.support.middleman import Middleman

TOKEN, OTHER_TOKEN = (f"ghp_{letters * 3}" for letters in ("a1B2c3D4e5F6", "z9Y8x7W6v5U4"))


@pytest.fixture
def key(ctx):
    return keys.create(ctx, "app", service=True).secret


@pytest.fixture
def client(network, key):
    with connect(network.url, key=key) as opened:
        yield opened


def test_results_equal_the_local_ones_field_for_field(client, m):
    odd = {"$": "tuple", "v": [1, {"$": "Memory"}], "é": None}
    kept = client.user("ana").remember("Tea.", metadata=odd, occurred_at=date(2026, 1, 2))
    assert kept.metadata == odd
    asked = {"since": datetime(2026, 1, 1, tzinfo=UTC), "track_access": False}
    hits = client.user("ana").search("tea", tags=iter([]), **asked)
    assert hits == m.user("ana").search("tea", **asked) != []
    assert hits[0].memory.short_id == kept.short_id


def test_nothing_is_sent_before_it_is_redacted(client, network, caplog):
    ana, text = client.user("ana"), f"Use {TOKEN} <private>my diagnosis</private> today"
    ana.remember(text, tags=[TOKEN], metadata={"note": text, TOKEN: 1})
    ana.checkpoint(text, [text])
    ana.search(text)
    for name in (TOKEN, OTHER_TOKEN):
        ana.add([{"role": "user", "content": text, "id": name}], conversation=name)
    assert len(ana.list("raw", conversation=TOKEN)) == 1
    assert "today" in network.crossed
    assert TOKEN not in network.crossed
    assert "diagnosis" not in network.crossed
    assert "[REDACTED]" in caplog.text


def test_only_a_service_key_reaches_end_users(ctx, url, client):
    client.user("ana").remember("Tea.")
    with connect(url, key=keys.create(ctx).secret) as plain:
        for call in (plain.users, plain.user("ana").list, plain.user("ana").erase):
            with pytest.raises(ForbiddenError, match="--service"):
                call()


@pytest.mark.parametrize("limit", [{"read_only": True}, {"for_model": True}])
def test_a_limited_service_key_erases_nobody(ctx, url, client, limit):
    client.user("ana").remember("Tea.")
    with connect(url, key=keys.create(ctx, service=True, **limit).secret) as limited:
        with pytest.raises(ForbiddenError):
            limited.user("ana").erase()
        assert len(limited.user("ana").list()) == 1


def test_a_revoked_key_is_forbidden(ctx, client, key):
    keys.revoke(ctx, key)
    with pytest.raises(ForbiddenError, match="revoked"):
        client.status()


@pytest.mark.parametrize("fault", ["hang", "trickle"])
def test_the_timeout_is_for_the_whole_call(network, key, fault):
    network.mode = fault
    with pytest.raises(TimedOutError):
        connect(network.url, key=key, timeout=0.2).list()


@pytest.mark.parametrize("fault", ["down", "lose replies", 200, 307, 404, 502])
def test_a_failed_call_is_a_server_error_and_is_not_sent_again(client, network, fault):
    network.mode = fault
    with pytest.raises(ServerError, match=network.url):
        client.add("Hello")
    assert len(network.seen) == 1
    network.mode = "up"
    assert len(client.list()) == (fault == "lose replies")


def test_a_refused_connection_is_a_server_error(key):
    with socket.create_server(("127.0.0.1", 0)) as closed:
        port = closed.getsockname()[1]
    with pytest.raises(ServerError, match="refused"):
        connect(f"http://127.0.0.1:{port}", key=key).list()


def test_a_call_over_the_rate_waits_if_the_timeout_allows(ctx, start):
    key, ticks = keys.create(ctx).secret, iter([0, 0, 59.5, 60])
    url = start(lambda port: service_app(Keyring(ctx, rates=Rates(1, lambda: next(ticks)))))
    with connect(url, key=key, timeout=20) as client:
        client.remember("One.")
        with pytest.raises(ServerError, match="wait 60 s"):
            client.remember("Two.")
        client.remember("Three.")
    assert next(ticks, None) is None


def test_threads_share_a_client(client):
    def write(number):
        return client.user(number).remember(f"I am {number}").content

    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(write, range(18))) == [f"I am {number}" for number in range(18)]


def test_tls_is_verified_and_no_proxy_is_taken(url, key, tmp_path, network, monkeypatch):
    pem = tmp_path / "server.pem"
    make = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test"
    names = ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", f"{pem}.key", "-out", pem]
    subprocess.run([*make.split(), *names], check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(pem, f"{pem}.key")
    monkeypatch.setenv("HTTPS_PROXY", network.url)
    with Middleman(url, tls) as front:
        with pytest.raises(ServerError, match="certificate"):
            connect(front.url, key=key).list()
        assert not front.seen
        monkeypatch.setenv("SSL_CERT_FILE", str(pem))
        with connect(front.url, key=key) as client:
            assert client.list() == client.list() == []


@pytest.mark.parametrize("bad", [{"key": "msk_1\r\nX: y"}, {"key": None}, {"timeout": 0}])
def test_bad_arguments_are_refused_at_once(key, bad):
    with pytest.raises(UsageError):
        connect("http://127.0.0.1", **{"key": key} | bad)
