"""These tests run real clients, so they run only where there is no network to reach."""

import fcntl
import socket
import struct
from pathlib import Path

import pytest

from tests.clients.drivers import INSTALLED, Machine
from tests.clients.model import Model

_SET_INTERFACE_FLAGS, _UP = 0x8914, 1


@pytest.fixture(scope="session", autouse=True)
def loopback():
    routes = Path("/proc/net/route").read_text().splitlines()[1:]
    if routes or not (INSTALLED / ".installed").exists():
        pytest.exit("run these with `make test-clients`", returncode=2)
    with socket.socket() as control:
        fcntl.ioctl(control, _SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", _UP))


@pytest.fixture
def machine(tmp_path):
    with Model() as model:
        yield Machine(tmp_path, model)
        model.shutdown()
