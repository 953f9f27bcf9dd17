"""Who gets into the local page's server."""

import pytest

from memstrata.server.ui import Door, ui_app


@pytest.fixture
def door(ctx):
    return Door(ctx)


@pytest.fixture
def url(door, start):
    return start(lambda port: ui_app(door, port))


def test_the_token_buys_one_session_and_is_no_key_itself(m, door, url, connect):
    m.remember("Use uv")
    replaced, token = door.new_token(), door.new_token()
    assert connect(url, replaced).post("/session").status_code == 401
    holder = connect(url, token)
    holder("GET", "memories", status=401)
    session = holder.post("/session").json()["session"]
    assert holder.post("/session").status_code == 401
    assert connect(url, session, project=None).contents() == ["Use uv"]


def test_another_host_or_origin_is_refused_without_spending_the_token(door, url, connect):
    holder = connect(url, door.new_token())
    port = url.rsplit(":", 1)[1]
    for headers in (
        {"Host": f"example.com:{port}", "Origin": f"http://example.com:{port}"},
        {"Host": "127.0.0.1:1"},
        {"Origin": "http://127.0.0.1:1"},
    ):
        assert holder.post("/session", headers=headers).status_code == 403
        assert holder.get("/", headers=headers).status_code == 403
    assert holder.post("/session", headers={"Host": f"localhost:{port}"}).status_code == 200


def test_only_the_pages_own_files_are_served_and_under_a_strict_policy(url, connect):
    client = connect(url)
    policy = client.get("/").headers["content-security-policy"]
    assert policy.startswith("default-src 'none'")
    assert "unsafe" not in policy
    assert client.get("/%2e%2e/ui.py").status_code == 404


def test_a_taken_port_is_met_with_a_flag_that_ui_has(url, cli):
    said = cli("ui", "--no-open", "--port", url.rsplit(":", 1)[1], code=1).stderr
    assert said.rstrip().endswith("choose another with --port")
