import math
from concurrent.futures import ThreadPoolExecutor

import pytest

from memstrata.domain.budget import tokens


def test_a_memory_comes_back_as_the_library_shows_it(api, open_stack):
    sent = api.add("Ship on Fridays", kind="episode", details={"outcome": "bad"}, tags=["ops"])
    assert api("GET", f"memories/{sent['id'][:8]}") == sent
    assert open_stack(owner="ana").show(sent["id"]).to_dict() == sent
    assert (sent["scope"], sent["owner"], sent["author"]) == ("project", "ana", "user")


def test_a_repeat_reinforces_and_a_taken_key_conflicts_unless_told_to_revise(api):
    first = api.add("port 8080", key="port")
    assert api("POST", "memories", {"content": "port 8080", "key": "port"})["id"] == first["id"]
    other = {"content": "port 9090", "key": "port"}
    assert api("POST", "records", other, 409)["error"]["code"] == "conflict"
    assert api("POST", "memories", other | {"taken_key": "revise"})["revision"] == 2
    history = api("GET", f"memories/{first['id']}/history")
    assert [one["content"] for one in history] == ["port 8080", "port 9090"]


@pytest.mark.parametrize("path", ["memories", "records"])
def test_pages_cover_everything_once(api, path):
    ids = [api.add(f"Fact number {n}")["id"] for n in range(6)]
    first = api("GET", path, limit=3)
    last = api("GET", path, limit=3, offset=first["next_offset"])
    assert [one["id"] for one in first["items"] + last["items"]] == ids[::-1]
    assert last["next_offset"] is None


def test_lists_are_filtered(api):
    api.add("Use the office VPN", tags=["net"])
    api.add("VPN was down", kind="note", occurred_at="2026-01-01")
    api.add("Short answers", scope="global")
    assert api.contents(tag="net") == ["Use the office VPN"]
    assert api.contents(kind="note") == api.contents(until="2026-02-01") == ["VPN was down"]
    assert api.contents(scope="global") == ["Short answers"]
    assert api.contents("records", words="vpn OFFICE") == ["Use the office VPN"]


def test_of_racing_edits_at_one_revision_exactly_one_wins(api):
    path = f"/v1/memories/{api.add('first')['id']}"
    with ThreadPoolExecutor(8) as pool:
        edits = pool.map(
            lambda n: api.patch(path, json={"content": f"edit {n}", "revision": 1}), range(8)
        )
        assert sorted(edit.status_code for edit in edits) == [200] + [409] * 7


def test_tags_can_be_edited_alone(api):
    made = api.add("Use uv", tags=["old"])
    edited = api("PATCH", f"memories/{made['id']}", {"revision": 1, "tags": ["new"]})
    assert (edited["content"], edited["tags"], edited["revision"]) == ("Use uv", ["new"], 2)


def test_each_action_changes_its_field_and_refuses_a_stale_revision(api):
    path = f"memories/{api.add('Use uv', author='model')['id']}"
    steps = [
        ("confirm", "verification", "confirmed"),
        ("protect", "protected", True),
        ("unprotect", "protected", False),
        ("archive", "state", "archived"),
        ("restore", "state", "active"),
    ]
    for revision, (action, field, value) in enumerate(steps, 1):
        api("POST", f"{path}/{action}", {"revision": revision + 1}, 409)
        assert api("POST", f"{path}/{action}", {"revision": revision})[field] == value
    api("DELETE", path, status=409, revision=1)
    api("DELETE", path, status=204)
    api("GET", path, status=404)


@pytest.mark.parametrize("action", ["archive", "forget"])
def test_a_failure_in_bulk_stops_no_other(api, action):
    one, two = api.add("one"), api.add("two")
    targets = [{"id": one["id"], "revision": 7}, {"id": "nothing"}, {"id": two["id"]}]
    outcomes = api("POST", "bulk", {"action": action, "memories": targets})
    assert [o["error"] and o["error"]["code"] for o in outcomes] == ["conflict", "not_found", None]
    assert api.contents() == ["one"]


def test_a_models_edit_of_the_users_memory_waits_as_a_suggestion(api, as_owner):
    model = as_owner("ana", for_model=True)
    made = api.add("port 8080")
    asked = model.patch(f"/v1/memories/{made['id']}", json={"content": "port 9090", "revision": 1})
    assert (asked.status_code, asked.json()["content"]) == (202, "port 8080")
    path = asked.headers["location"].removeprefix("/v1/")
    assert api("GET", path)["target_id"] == made["id"]
    assert api.contents("suggestions") == ["port 9090"]
    model("POST", f"{path}/accept", status=403)
    model("POST", "memories", {"content": "as the user", "author": "user"}, 403)
    model("DELETE", f"memories/{made['id']}", status=403)
    assert api("POST", f"{path}/accept")["content"] == "port 9090"
    assert api.contents("suggestions") == []


def test_a_dismissed_suggestion_changes_nothing(api):
    made = api.add("port 8080")
    api("POST", f"memories/{made['id']}/archive", {"author": "model"}, 202)
    [waiting] = api("GET", "suggestions")["items"]
    assert api("POST", f"suggestions/{waiting['id']}/dismiss")["status"] == "dismissed"
    assert api.contents() == ["port 8080"]
    assert api.get("/v1/suggestions?status=dismissed").json()["items"][0]["id"] == waiting["id"]


def test_context_quotes_a_message_and_around_gives_its_neighbours(api):
    said = [{"conversation": "c", "text": text} for text in ("Deploys need the VPN.", "Noted.")]
    api("POST", "ingest", {"messages": said})
    recalled = api("POST", "context", {"query": "deploy vpn", "budget": 200})
    assert "Deploys need the VPN." in recalled["text"]
    around = api("GET", f"memories/{recalled['sources'][0]}/around")
    assert [one["content"] for one in around] == ["Deploys need the VPN.", "Noted."]


def test_ingest_is_idempotent_and_search_gives_reasons_that_add_up(api):
    messages = [
        {"id": 1, "conversation": "c", "speaker": "Ana", "text": "Deploys need the VPN."},
        {"id": 2, "conversation": "c", "role": "assistant", "content": "Noted.", "model": "x"},
    ]
    assert api("POST", "ingest", {"messages": messages})["added"] == 2
    assert api("POST", "ingest", {"messages": messages})["unchanged"] == 2
    hit = api("POST", "search", {"query": "how do I deploy?"})[0]
    assert (hit["ref"], hit["matched"], hit["access_count"]) == ("1", ["deploy"], 1)
    assert sum(reason["share"] for reason in hit["reasons"]) == pytest.approx(hit["score"])
    assert all(" " in reason["meaning"] for reason in hit["reasons"])


def test_ingest_never_reads_a_path(api, workspace):
    notes = workspace / "notes.md"
    notes.write_text("- A private note on the server\n")
    for messages in (str(notes), [str(notes)], [{"path": str(notes)}]):
        api("POST", "ingest", {"messages": messages}, 422)
    assert api.contents() == []


def test_load_fits_its_budget_and_starts_with_the_checkpoint(api):
    for n in range(30):
        api.add(f"Rule {n} says to keep the build green at all times")
    api("PUT", "checkpoint", {"task": "Fix the cart"})
    loaded = api.post("/v1/load", json={"budget": 300})
    assert tokens(loaded.text) <= 300
    assert loaded.json()["checkpoint"]["content"] == "Fix the cart"
    assert loaded.json()["_meta"]["excluded_count"] > 0
    block = api("POST", "load/text", {"budget": 300})
    assert tokens(block["text"]) == block["tokens"] <= 300
    assert len(block["shown"]) + block["excluded"] == 30
    assert {item["line"] for item in block["shown"]} < set(block["text"].splitlines())
    assert api("DELETE", "checkpoint") == {"cleared": 1}
    assert api("GET", "checkpoint") is None


def test_provenance_goes_both_ways_and_survives_an_erased_source(api):
    raw = api.add("we said uv", kind="raw")
    note = api.add("uv it is", kind="note", derived_from=[raw["id"]])
    fact = api.add("Use uv", derived_from=[note["id"]])
    assert {one["id"] for one in api("POST", "related", {"ids": [note["id"]]})} == {
        raw["id"],
        fact["id"],
    }
    api("DELETE", f"memories/{raw['id']}", status=204)
    found = api("GET", f"memories/{note['id']}/provenance")
    assert found["chain"][1] == {
        "id": raw["id"],
        "depth": 1,
        "cited_by": note["id"],
        "memory": None,
    }
    assert [one["id"] for one in found["derived"]] == [fact["id"]]


def test_long_term_memory_decays_and_is_strengthened_boosted_and_restored(api, clock):
    made = api("POST", "long-term", {"content": "Python for services", "importance": 0.5}, 201)
    path = f"long-term/{made['id']}"
    clock.advance(weeks=10)
    faded = 0.5 / math.e
    assert api("GET", f"memories/{made['id']}/strength")["strength"] == pytest.approx(faded)
    assert api("POST", "long-term/search", {"query": "python", "min_strength": 0.3}) == []
    read = api("GET", path)["strength"]
    assert read == pytest.approx(faded + 0.1 * math.log(2))
    assert api("POST", f"{path}/boost", {"amount": 0.2})["strength"] == pytest.approx(read + 0.2)
    [hit] = api("POST", "long-term/search", {"query": "python", "min_strength": 0.3})
    assert hit["access_count"] == 2
    api("POST", f"{path}/restore", status=409)
    api("POST", f"memories/{made['id']}/archive")
    assert api("POST", f"{path}/restore")["state"] == "active"


def test_consolidation_previews_and_then_saves(api):
    for service in ("cart", "search", "billing", "login"):
        details = {"outcome": "failure", "lessons": ["Run the migrations before the deploy"]}
        api.add(f"Deploy {service} before its migrations", kind="episode", details=details)
    assert api("POST", "long-term/consolidate", {"dry_run": True})["created"] == 1
    assert api.contents(kind="long_term") == []
    assert api("POST", "long-term/consolidate")["created"] == 1
    assert len(api.contents(kind="long_term")) == 1


def test_status_and_health_describe_the_stack_but_not_the_server(api):
    api.add("Use uv")
    status = api("GET", "status")
    assert status["total"] == 1
    assert "location" not in status
    assert api("GET", "health")["level"] == "calm"
    [project] = api("GET", "projects")
    assert project == {"id": project["id"], "name": "shop", "current": True}


def test_a_reply_says_what_was_taken_out(api):
    told = api.put("/v1/checkpoint", json={"task": "Use API_TOKEN=plumcanary42"})
    assert "looks like a secret" in told.headers["X-Memstrata-Notice"]
    assert "X-Memstrata-Notice" not in api.get("/v1/checkpoint").headers


def test_conversations_that_ended_at_one_moment_are_each_on_one_page(api):
    names = [f"talk{n}" for n in range(5)]
    api("POST", "ingest", {"messages": [{"conversation": one, "text": one} for one in names]})
    listed, window = [], {"limit": 2}
    for _ in range(3):
        page = api("GET", "conversations", **window)
        listed += [one["name"] for one in page["items"]]
        window["cursor"] = page["next_cursor"]
    assert (listed, window["cursor"]) == (names, None)
