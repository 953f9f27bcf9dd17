import re
import socket
import subprocess
import sys
from contextlib import contextmanager

import httpx2
import pytest


@contextmanager
def started(command, *args):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*command, *args], text=True, **pipes) as process:
        try:
            yield process
        finally:
            process.terminate()
            process.wait(30)
        errors = process.stderr.read()
    assert process.returncode == 0, errors
    assert "Traceback" not in errors


def post(url, token, **options):
    headers = {"Authorization": f"Bearer {token}"}
    return httpx2.post(url, headers=headers, trust_env=False, timeout=60, **options)


def test_serve_listens_on_loopback_shares_the_stack_and_stops_cleanly(command, cli):
    secret = cli.json("key", "create")["key"]
    with started(command, "serve", "--port", "0") as server:
        url = re.search(r"http://127\.0\.0\.1:\d+", server.stdout.readline())[0]
        made = post(f"{url}/v1/memories", secret, json={"content": "Use uv"}).json()
    assert cli.json("show", made["id"])["content"] == "Use uv"


def test_ui_prints_a_link_that_works_once_and_another_on_enter(command):
    with started(command, "ui", "--no-open") as server:
        for _ in range(2):
            url, token = server.stdout.readline().strip().split("/#token=")
            assert [post(f"{url}/session", token).status_code for _ in range(2)] == [200, 401]
            server.stdin.write("\n")
            server.stdin.flush()


def test_a_taken_port_is_one_clear_error(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = cli("serve", "--port", taken.getsockname()[1], code=1)
    assert "in use" in result.stderr
    assert "--port" in result.stderr


@pytest.mark.parametrize("name", ["serve", "ui"])
def test_without_the_extra_it_says_what_to_install(cli, monkeypatch, name):
    monkeypatch.setitem(sys.modules, "fastapi", None)
    assert "needs the server extra" in cli(name, code=2).stderr
