"""The HTTP API while its PostgreSQL crashes and comes back."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.postgres import PASSWORD


@pytest.fixture
def m(open_stack, database_url):
    return open_stack(database_url=database_url)


def test_it_answers_503_without_the_password_and_then_recovers(api, postgres, caplog):
    api.add("Before")
    postgres.stop()
    try:
        answers = [
            api.post("/v1/memories", json={"content": "While it is down"}),
            api.get("/v1/memories"),
            api.get("/healthz"),
        ]
    finally:
        postgres.start()
    for answer in answers:
        assert (answer.status_code, answer.json()["error"]["code"]) == (503, "unavailable")
        assert answer.headers["Retry-After"]
        assert PASSWORD not in answer.text + str(answer.headers)
    assert "is not available" in caplog.text
    assert PASSWORD not in caplog.text
    api.add("After")
    assert sorted(api.contents()) == ["After", "Before"]
    assert api.get("/healthz").status_code == 200


def test_no_acknowledged_write_is_lost_to_a_crash_in_the_middle_of_writing(as_owner, postgres):
    clients = [as_owner("ana") for _ in range(4)]
    under_way = threading.Barrier(len(clients) + 1, timeout=60)

    def write_until_refused(client):
        acknowledged = []
        while True:
            if len(acknowledged) == 3:
                under_way.wait()
            text = f"Write {len(acknowledged)} of client {clients.index(client)}"
            answer = client.post("/v1/memories", json={"content": text})
            if answer.status_code != 201:
                assert answer.status_code == 503, answer.text
                return acknowledged, text
            acknowledged.append(text)

    with ThreadPoolExecutor(len(clients)) as pool:
        writers = [pool.submit(write_until_refused, client) for client in clients]
        under_way.wait()
        postgres.stop()
    postgres.start()
    results = [writer.result() for writer in writers]
    acknowledged = [text for texts, _ in results for text in texts]
    assert set(acknowledged) <= set(clients[0].contents(limit=1000))
    # A refused write may have committed all the same, so sending it again must not double it.
    refused = [text for _, text in results]
    for text in refused:
        assert clients[0].post("/v1/memories", json={"content": text}).is_success
    assert sorted(clients[0].contents(limit=1000)) == sorted(acknowledged + refused)
