import pytest

HELLO = {"messages": [{"role": "user", "content": "I moved to Lisbon"}], "conversation": "t1"}


@pytest.fixture
def app(as_owner):
    return as_owner("app", project=None, service=True)


def test_a_service_key_adds_searches_exports_and_erases_for_each_user(app):
    [name] = app("POST", "messages", HELLO, user="ána/1")["ids"]
    app("POST", "messages", HELLO | {"conversation": "t2"}, user="ána/1")
    app("POST", "memories", {"content": "Ben lives in Leeds"}, 201, user="ben")
    assert app("GET", "users") == ["ben", "ána/1"]
    assert app("POST", "search", {"query": "Lisbon"}, user="ben") == app.contents() == []
    app("GET", f"memories/{name}", status=404, user="ben")
    by_header = app.get("/v1/user/export", headers={"X-Memstrata-User": "ána/1".encode()}).text
    assert "Lisbon" in by_header
    assert "Leeds" not in by_header
    assert app("DELETE", "user", user="ána/1", conversation="t2")["erased"] >= 1
    app("GET", f"memories/{name}", user="ána/1")
    app("DELETE", "user", user="ána/1")
    assert app("GET", "users") == ["ben"]


def test_what_is_shared_is_read_by_all_and_changed_by_none(app):
    policy = app("POST", "memories", {"content": "Refunds: 5 days"}, 201, project="end-users")
    path = f"memories/{policy['id']}"
    assert app.contents(user="ana") == ["Refunds: 5 days"]
    app("PATCH", path, {"content": "Never", "revision": 1}, 403, user="ana")
    app("DELETE", path, status=403, user="ana")
    for action in ("archive", "protect", "confirm"):
        app("POST", f"{path}/{action}", status=403, user="ana")
    assert app("GET", path, user="ana") == policy


def test_a_user_is_not_told_of_the_operators_projects(app):
    app("POST", "memories", {"content": "Plans"}, 201, project="takeover")
    assert "takeover" not in str(app("GET", "projects", user="ana"))


def test_a_blank_or_ambiguous_user_is_never_taken_for_the_operator(app):
    app("POST", "messages", HELLO, 422, user="")
    app("POST", "messages", HELLO, 422, user=["ana", "ben"])
    assert app.post("/v1/messages", json=HELLO, headers={"X-Memstrata-User": ""}).status_code == 422
    app("DELETE", "user", status=422)
    assert app.contents() == []


def test_other_keys_act_for_nobody_else(api):
    api("GET", "memories", status=403, user="ana")
    api("GET", "users", status=403)
