import json

import pytest

from tests.exports import erase


@pytest.fixture
def trail(cli):
    def read(*filters):
        lines = cli("audit", "export", "--format", "jsonl", *filters).stdout.splitlines()
        return [json.loads(line) for line in lines]

    return read


def operations(entries):
    return [entry["operation"] for entry in entries]


def test_the_trail_is_in_order_and_holds_no_text(m, cli, trail):
    raw = m.raw("plumcanary42")
    m.belief_add("plumcanary42 matters", derived_from=[raw.id])
    assert operations(trail())[-2:] == ["raw.ingested", "memory.created"]
    assert "plumcanary42" not in json.dumps(trail())
    assert cli.json("audit", "export") == trail()


def test_filters_combine(m, clock, trail):
    old = m.belief_add("Sensors drift")
    clock.advance(days=2)
    m.belief_supersede(old.id, "Sensors drift in winter")
    note = m.note("By the model", author="model")
    assert set(operations(trail("--operation", "belief"))) == {
        "belief.revised",
        "belief.deactivated",
    }
    assert operations(trail("--memory", old.short_id, "--until", "2026-03-02")) == [
        "memory.created"
    ]
    assert trail("--kind", "note") == trail("--author", "model") == trail("--memory", note.id)
    assert trail("--since", "2026-03-05") == trail("--operation", "bel") == []


def test_an_erased_memory_still_has_a_trail(m, trail):
    memory = m.remember("Gone")
    erase(m, memory)
    assert len(trail("--memory", memory.short_id)) == 2


def test_one_import_has_one_correlation_id(cli, trail):
    cli("import", "-", "--format", "csv", "--global", input="text\nOne\nTwo\n")
    cli("raw", "Three")
    run = trail("--correlation-id", trail()[0]["correlation_id"])
    assert operations(run) == ["raw.ingested", "raw.ingested", "import.completed"]


def test_other_owners_entries_must_be_asked_for(open_stack, cli, trail):
    open_stack(owner="ana").remember("Hers", scope="global")
    assert (len(trail()), len(trail("--all-owners"))) == (0, 1)
    cli("--as", "model", "audit", "export", "--all-owners", code=2)


@pytest.mark.parametrize(
    ("option", "value", "code"), [("--since", "soon", 2), ("--kind", "x", 2), ("--memory", "f", 1)]
)
def test_a_bad_filter_is_an_error(cli, option, value, code):
    assert cli("audit", "export", option, value, code=code).stdout == ""
