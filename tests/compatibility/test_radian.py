"""Radian's grammar, flag by flag. `tests/cli` has its worked example, its errors and the chat."""

import json

import pytest


@pytest.fixture
def listed(typed):
    def contents(arguments):
        return [one["content"] for one in json.loads(typed(f"memstrata memory {arguments}"))]

    return contents


@pytest.fixture
def short(typed, m):
    """The id of a global record, in a stack that also has a project one."""
    typed("memstrata memory add --global --kind preference --key tone Keep reviews kind")
    typed("memstrata memory add --kind decision Reviews need two approvals")
    return m.list("preference")[0].short_id


@pytest.mark.parametrize("command", ["list {} --json", "search {} --json REVIEWS"])
def test_scope_flags_narrow_a_list_and_a_search(short, listed, command):
    project, everywhere = "Reviews need two approvals", "Keep reviews kind"
    assert listed(command.format("")) == [project, everywhere]
    assert listed(command.format("--project")) == [project]
    assert listed(command.format("--global")) == [everywhere]


def test_a_record_has_radians_fields(short, typed):
    record = json.loads(typed(f"memstrata memory show --global --json {short}"))
    assert record["id"].startswith(short)
    fields = ("content", "scope", "kind", "key", "source", "verification", "revision")
    assert [record[name] for name in fields] == [
        *("Keep reviews kind", "global", "preference", "tone", "manual", "unconfirmed", 1)
    ]
    typed(f"memstrata memory show --project {short}", code=1)


def test_every_change_takes_the_global_flag(short, typed, listed, m):
    typed(f"memstrata memory edit --global --revision 1 {short} Keep reviews short")
    typed(f"memstrata memory archive --global --revision 2 {short}")
    assert listed("list --global --json") == listed("search --json short") == []
    assert listed("list --global --all --json") == ["Keep reviews short"]
    typed(f"memstrata memory restore --global --revision 3 {short}")
    typed(f"memstrata memory confirm --global --revision 4 {short}")
    assert (m.show(short).verification, m.show(short).source) == ("confirmed", "manual")
    typed(f"memstrata memory forget --global --yes {short}")
    typed("memstrata reindex")
    assert listed("list --global --all --json") == []
    assert "Purged 1 " in typed("memstrata memory purge --global --yes")
    typed("memstrata memory purge --project --yes")


def test_a_global_record_needs_no_flag(short, typed, listed):
    typed(f"memstrata memory edit --revision 1 {short} Keep reviews short")
    assert listed("list --global --json") == ["Keep reviews short"]


@pytest.mark.parametrize("flag", ["--global", "--project"])
def test_one_scope_is_exported_edited_and_imported(short, typed, listed, tmp_path, flag):
    file = tmp_path / "mem.md"
    file.write_text(typed(f"memstrata memory export {flag}").replace("eviews", "eleases"))
    typed(f"memstrata memory import {flag} '{file}'")
    assert listed(f"search {flag} --json releases") == listed("search --json releases") != []
    assert len(listed("search --json reviews")) == 1
