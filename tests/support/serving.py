"""Real servers on loopback, in threads of the test's process so that they share its clock."""

import threading
from contextlib import ExitStack

import pytest

from memstrata.core import keys
from tests.support.middleman import Middleman


@pytest.fixture
def cleanup():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def start(cleanup):
    """Run the app that `make(port)` gives, and return its URL."""
    from memstrata.server import running

    def start_one(make):
        listening = cleanup.enter_context(running.listen("127.0.0.1", 0))
        url = running.url_of(listening)
        server = running.server_for(make(listening.getsockname()[1]))
        thread = threading.Thread(target=server.run, args=[[listening]])
        thread.start()
        cleanup.callback(thread.join)
        cleanup.callback(setattr, server, "should_exit", True)
        return url

    return start_one


@pytest.fixture
def url(ctx, start):
    # Imported here, since they take a second and most tests need no server.
    from memstrata.server.app import service_app
    from memstrata.server.keyring import Keyring

    return start(lambda port: service_app(Keyring(ctx)))


@pytest.fixture
def network(url, cleanup):
    return cleanup.enter_context(Middleman(url))


@pytest.fixture
def sit_as(ctx, network, tmp_path, monkeypatch):
    """Move to a teammate's machine, which reaches `ctx` only through the `network`."""

    def sit(owner, **key):
        monkeypatch.setenv("MEMSTRATA_HOME", str(tmp_path / f"{owner}-laptop"))
        monkeypatch.delenv("MEMSTRATA_DATABASE_URL", raising=False)
        monkeypatch.setenv("MEMSTRATA_URL", network.url)
        monkeypatch.setenv("MEMSTRATA_KEY", secret := keys.create(ctx, owner, **key).secret)
        return secret

    return sit
