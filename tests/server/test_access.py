import re

import pytest

from memstrata.core import keys
from memstrata.server.app import service_app
from memstrata.server.keyring import Keyring

READS_BY_POST = {
    "search",
    "context",
    "load",
    "load_text",
    "search_long_term",
    "list_related",
    "preview_prompt",
}


def operations(client):
    """Every documented call under /v1, so that a new route is covered without a new test."""
    return [
        (method.upper(), re.sub(r"\{\w+\}", "abc", path), operation["operationId"])
        for path, methods in client.get("/openapi.json").json()["paths"].items()
        for method, operation in methods.items()
        if path != "/healthz"
    ]


def test_every_route_but_the_health_check_needs_a_good_key(ctx, url, connect, open_stack):
    revoked = keys.create(ctx)
    keys.revoke(ctx, revoked.key.id)
    foreign = keys.create(open_stack("other")._ctx).secret
    relabelled = foreign.replace("other", "default")
    for secret in (None, "nonsense", revoked.secret, foreign, relabelled):
        client = connect(url, secret)
        for method, path, _ in [*operations(client), ("POST", "/mcp", "")]:
            response = client.request(method, path)
            assert response.status_code == 401, (secret, method, path)
            assert response.headers["www-authenticate"] == "Bearer"
            assert not secret or secret not in response.text
    assert connect(url).get("/healthz").json() == {"status": "ok"}


def test_revoking_takes_effect_on_the_next_request(ctx, url, connect):
    made = keys.create(ctx)
    client = connect(url, made.secret)
    client("GET", "memories")
    keys.revoke(ctx, made.key.id)
    assert "revoked" in client("GET", "memories", status=401)["error"]["message"]


def test_a_read_only_key_is_refused_every_write_and_no_read(as_owner):
    reader = as_owner("ana", read_only=True)
    for method, path, name in operations(reader):
        writes = method != "GET" and name not in READS_BY_POST
        refused = writes or path.startswith("/v1/users")  # Those need a service key.
        assert (reader.request(method, path).status_code == 403) == refused, (method, path)


def test_a_read_only_key_strengthens_nothing(api, as_owner):
    made = api("POST", "long-term", {"content": "Use uv", "importance": 0.9}, 201)
    reader = as_owner("ana", read_only=True)
    assert reader("POST", "search", {"query": "uv"})
    assert reader("POST", "load", {})["memories"]
    assert reader("GET", f"long-term/{made['id']}") == made
    assert api("GET", f"memories/{made['id']}") == made


def test_owners_share_a_projects_memories_and_nothing_private(api, as_owner):
    ben = as_owner("ben")
    private = api.add("Pelican is my password hint", scope="global")
    api("POST", "ingest", {"messages": [{"text": "Pelican came up in my chat"}]})
    api("PUT", "checkpoint", {"task": "Pelican work"})
    shared = api.add("The shop runs on port 80", scope="project", derived_from=[private["id"]])
    assert ben.contents(scope="everywhere") == ["The shop runs on port 80"]
    for method, path, body in [
        ("POST", "search", {"query": "pelican", "scope": "everywhere"}),
        ("POST", "load", {}),
        ("POST", "related", {"ids": [shared["id"]]}),
        ("POST", "bulk", {"action": "forget", "memories": [{"id": private["id"]}]}),
        ("GET", "checkpoint", None),
        ("GET", f"memories/{shared['id']}/provenance", None),
    ]:
        assert "Pelican" not in str(ben(method, path, body))
    ben("GET", f"memories/{private['id']}", status=404)
    ben("DELETE", f"memories/{private['id']}", status=404)
    assert api("GET", f"memories/{private['id']}") == private


def test_a_caller_is_in_the_project_it_names_and_never_the_servers_folder(m, as_owner):
    m.remember("Of the server's own folder")
    nowhere = as_owner("me", project=None)
    assert nowhere.contents() == []
    assert nowhere.add("Mine everywhere")["scope"] == "global"
    made = nowhere("POST", "memories", {"content": "Of the café"}, 201, project="café")
    for named in ({"project": made["project"]}, {"project": "café"}):
        assert nowhere.contents(scope="project", **named) == ["Of the café"]
    by_header = as_owner("me", project="café".encode())
    assert by_header.contents(scope="project") == ["Of the café"]
    assert nowhere.contents(scope="project", project="other") == []


def test_a_remotes_url_names_the_project_of_its_clones(open_stack, git, tmp_path, as_owner):
    clone = git(tmp_path / "clone", "init")
    git(clone, "remote", "add", "origin", "git@example.com:team/shop.git")
    open_stack(workspace=clone).remember("Use uv")
    assert as_owner("ben", project="https://example.com/team/shop").contents() == ["Use uv"]


def test_one_server_can_serve_several_stacks_apart(ctx, start, connect, open_stack, cleanup, cli):
    keyring = Keyring(ctx, lambda stack: cleanup.callback(stack.store.db.close))
    url = start(lambda port: service_app(keyring))
    team_key = keys.create(open_stack("our_team")._ctx, "ana").secret
    home, team = connect(url, keys.create(ctx, "ana").secret), connect(url, team_key)
    home.add("At home")
    assert team.add("In the team")["scope"] == "project"
    assert (home.contents(), team.contents()) == (["At home"], ["In the team"])
    connect(url, team_key.replace("our_team", "absent"))("GET", "memories", status=401)
    assert {stack["name"] for stack in cli.json("stack", "list")} == {"default", "our_team"}


@pytest.mark.parametrize("origin", ["https://example.com", "null", "http://127.0.0.1:1"])
def test_another_sites_page_is_refused(api, origin):
    for path in ("/v1/search", "/mcp"):
        assert api.post(path, json={"query": "x"}, headers={"Origin": origin}).status_code == 403
