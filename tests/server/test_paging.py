import random

import pytest


def pages(api, path, **params):
    page = api("GET", path, limit=2, **params)
    yield page["items"]
    while page["next_cursor"]:
        page = api("GET", path, limit=2, cursor=page["next_cursor"], **params)
        yield page["items"]


@pytest.mark.parametrize("same_moment", [True, False])
@pytest.mark.parametrize(
    ("path", "params"), [("memories", {}), ("records", {}), ("records", {"words": "fact"})]
)
def test_writes_between_pages_skip_and_repeat_nothing(api, clock, path, params, same_moment):
    chance, revisions, seen = random.Random(1), {}, []
    for number in range(14):
        clock.advance(seconds=0 if same_moment else 1)
        revisions[api.add(f"Fact number {number}")["id"]] = 1
    originals = [one["id"] for one in api("GET", path, **params)["items"]]
    for turn, items in enumerate(pages(api, path, **params)):
        seen += [one["id"] for one in items]
        clock.advance(seconds=1)
        api.add(f"A new fact {turn}")
        if turn % 2 and revisions.pop(seen[-1], None):
            api("DELETE", f"memories/{seen[-1]}", status=204)
        for name in chance.sample(sorted(revisions), 3):
            change = {"content": f"Facts {name} {turn}", "revision": revisions[name]}
            revisions[name] = api("PATCH", f"memories/{name}", change)["revision"]
    assert [name for name in seen if name in originals] == originals
    assert len(seen) == len(set(seen))


def test_settling_suggestions_while_paging_skips_none(api):
    for number in range(7):
        memory = api.add(f"Fact number {number}")
        change = {"content": f"Other fact {number}", "revision": 1, "author": "model"}
        api("PATCH", f"memories/{memory['id']}", change, 202)
    waiting = [one["id"] for one in api("GET", "suggestions")["items"]]
    seen = []
    for items in pages(api, "suggestions"):
        seen += [one["id"] for one in items]
        api("POST", f"suggestions/{seen[-1]}/dismiss")
    assert seen == waiting
    assert len(seen) == 7


@pytest.mark.parametrize("cursor", ["", "abc", "1_'", "999999999999999999_a"])
def test_a_cursor_that_no_page_gave_is_refused(api, cursor):
    assert "cursor" in api("GET", "memories", status=422, cursor=cursor)["error"]["message"]
