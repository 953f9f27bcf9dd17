import json

import pytest

from memstrata.core import keys
from memstrata.domain import limits
from memstrata.server.app import service_app
from memstrata.server.keyring import Keyring
from tests.support.postgres import PASSWORD

JSON = {"Content-Type": "application/json"}


def refusal(response):
    return response.status_code, response.json()["error"]["message"]


@pytest.mark.parametrize("path", ["/v1/memories", "/mcp"])
def test_an_oversized_or_deep_body_is_refused_by_name(api, path):
    big = b" " * (limits.BODY_BYTES + 1)
    for content, limit in [
        (big, "16 MiB"),
        (iter([big]), "16 MiB"),
        (b"[" * 101 + b"]" * 101, "100 levels"),
        (b'{"a\\\\":' * 200_000, "100 levels"),
    ]:
        status, message = refusal(api.post(path, content=content, headers=JSON))
        assert status == 413
        assert limit in message
    api.add("The server still works")


def test_a_field_past_its_limit_is_refused_by_name(api):
    for path, body, limit in [
        ("memories", {"content": "x" * (limits.MEMORY_BYTES + 1)}, "1 MiB"),
        ("search", {"query": "x" * (limits.QUERY_BYTES + 1)}, "64 KiB"),
        ("memories", {"content": "x", "tags": ["t"] * 1001}, "1000"),
        ("ingest", {"messages": [{"text": "x"}] * 10_001}, "10000"),
    ]:
        assert limit in api("POST", path, body, 413)["error"]["message"]
    assert api.contents() == []


def test_input_at_a_limit_is_taken(api):
    tags = [f"tag{n}" for n in range(limits.LIST_ITEMS)]
    made = api.add("word " * (limits.MEMORY_BYTES // 5), tags=tags)
    assert [hit["id"] for hit in api("POST", "search", {"query": "word", "tags": tags})] == [
        made["id"]
    ]
    deep = b'{"messages": [{"text": "x", "other": ' + b"[" * 97 + b"]" * 97 + b'}, {"text": "y"}]}'
    assert api.post("/v1/ingest", content=deep, headers=JSON).status_code == 200


def test_a_malformed_body_gets_one_clear_error_and_stores_nothing(api):
    for content, status, cause in [
        (b'{"content": ', 400, "not valid JSON"),
        (b'{"content": "\xff"}', 400, "parsing"),
        (b'{"content": "x", "importance": ' + b"9" * 5000 + b"}", 400, "parsing"),
        (b"", 422, "required"),
        (b"[]", 422, "body"),
        (b'{"content": "x", "tgas": []}', 422, "tgas"),
        (b'{"content": "x", "\\ud800": 1}', 422, "string"),
        (b'{"content": "x", "importance": NaN}', 422, "importance"),
        (b'{"content": "x", "details": {"\\ud800": 1}}', 422, "detail"),
        (b'{"content": "x", "occurred_at": "soon"}', 422, "not a date"),
        (b'{"content": "a\\u0000b"}', 422, "NUL"),
        (b'{"content": "\\ud800"}', 422, "content"),
        (b'{"content": "   "}', 422, "empty"),
    ]:
        answered, message = refusal(api.post("/v1/memories", content=content, headers=JSON))
        assert (answered, cause in message) == (status, True), message
    assert "Content-Type" in refusal(api.post("/v1/memories", data={"content": "x"}))[1]
    assert api.contents() == []


def test_bad_addresses_get_the_same_shape_of_error(api):
    assert api("GET", "nothing", status=404)["error"]["code"] == "not_found"
    assert api("PUT", "search", status=405)["error"]["code"] == "method_not_allowed"
    assert api.put("/v1/memories/abc").headers["allow"] == "GET, PATCH, DELETE"
    api("GET", "memories/%00", status=422)
    api("GET", "memories", status=422, project="a\0b")
    api("GET", "memories", status=422, offset=2**70)
    assert api.get("/v1/memories", headers={"X-Memstrata-Project": b"\xff"}).status_code == 422


def test_text_stays_text(api):
    for text in [
        "<script>alert(1)</script><img src=x onerror=alert(1)>",
        "'); DROP TABLE memories; --",
        "one\r\nSet-Cookie: a=b",
        '"[{' * 500 + '\\"\\',
        "周五备份数据库 🙂",
    ]:
        response = api.get(f"/v1/memories/{api.add(text)['id']}")
        assert json.loads(response.content)["content"] == text
        assert response.headers["content-type"] == "application/json"
        assert response.headers["x-content-type-options"] == "nosniff"
        api("POST", "search", {"query": text})


@pytest.mark.sqlite_only
def test_a_failing_store_is_a_503_that_names_no_path_and_then_recovers(api, ctx, home, caplog):
    api.add("Acknowledged")
    file = home / "stacks" / "default.db"
    ctx.store.db.close()
    good = file.read_bytes()
    file.write_bytes(b"not a database" * 100)
    for response in (api.get("/v1/memories"), api.get("/healthz")):
        assert (response.status_code, response.headers["retry-after"]) == (503, "1")
        assert str(home) not in response.text
    assert "damaged" in caplog.text
    file.write_bytes(good)
    assert api.contents() == ["Acknowledged"]


def test_a_database_restart_is_a_503_and_loses_no_acknowledged_write(
    postgres, database_url, monkeypatch, open_stack, start, connect, caplog
):
    monkeypatch.setenv("MEMSTRATA_DATABASE_URL", database_url)
    ctx = open_stack()._ctx
    api = connect(start(lambda port: service_app(Keyring(ctx))), keys.create(ctx).secret)
    api.add("Before")
    postgres.stop()
    try:
        refused = api("POST", "memories", {"content": "During"}, 503)
        assert api.get("/healthz").status_code == 503
    finally:
        postgres.start()
    api.add("After")
    assert api.contents() == ["After", "Before"]
    assert PASSWORD not in f"{refused} {caplog.text}"
