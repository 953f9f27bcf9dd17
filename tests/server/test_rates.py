from memstrata.core import keys
from memstrata.server.app import service_app
from memstrata.server.keyring import Keyring
from memstrata.server.rates import Rates


def test_a_key_over_its_rate_is_told_how_long_to_wait_and_others_go_on(ctx, clock, start, connect):
    rates = Rates(6, lambda: clock().timestamp())
    url = start(lambda port: service_app(Keyring(ctx, rates=rates)))
    busy, calm = (connect(url, keys.create(ctx, "ana").secret) for _ in range(2))
    busy.add("One.")
    busy.add("Two.")
    for path in ("/v1/memories", "/mcp"):
        refused = busy.post(path, json={"content": "Three."})
        assert (refused.status_code, refused.headers["retry-after"]) == (429, "10")
        assert refused.json()["error"]["code"] == "too_many_requests"
    assert calm.contents() == ["Two.", "One."]
    assert busy.get("/healthz").status_code == 200
    clock.advance(seconds=9)
    assert busy.get("/v1/memories").headers["retry-after"] == "1"
    clock.advance(seconds=1)
    busy.add("Three.")
    clock.advance(days=1)
    assert [busy.get("/v1/memories").status_code for _ in range(3)] == [200, 200, 429]
