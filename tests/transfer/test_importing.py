import json
import textwrap
from datetime import UTC, datetime

import pytest

from memstrata import LimitError, UsageError
from memstrata.domain import validation
from tests.exports import erase, exported, imported, kernle_export, texts, uuid


@pytest.fixture
def seed(m, workspace):
    def write_and_import(text, name="MEMORY.md", encoding="utf-8", **options):
        (workspace / name).write_text(textwrap.dedent(text), encoding, newline="")
        return m.import_file(workspace / name, **options)

    return write_and_import


def test_kernles_export_is_read_whole(m):
    report = imported(m, kernle_export())
    assert (report.format, report.found, report.outcomes) == ("kernle", 9, {"added": 9})
    episode = m.show(uuid(2))
    assert episode.details == {
        "outcome": "Stable",
        "outcome_type": "success",
        "lessons": ["Let the probe warm up"],
        "arousal": 0.5,
        "valence": -0.25,
    }
    assert (episode.tags, episode.access_count, episode.source) == (("sensors",), 3, "import")
    assert episode.created_at == datetime(2026, 1, 15, 10, tzinfo=UTC)
    assert m.show(uuid(3)).derived_from == ()
    assert m.show(uuid(1)).processed
    assert m.show(uuid(9)).protected
    assert m.show(uuid(8)).details["interactions"] == 4
    chain = [link.memory.kind for link in m.why(uuid(9))]
    assert chain == ["value", "belief", "episode", "raw", "note", "raw"]
    assert m.value("care", "Check three times").id == uuid(9)


def test_kernles_remarks_are_no_links_and_its_repeats_do_not_fold(m):
    document = kernle_export()
    document["beliefs"][0]["derived_from"] += ["context:cli", "kernle:auto-linked"]
    document["values"].append(document["values"][0] | {"id": uuid(10)})
    document["beliefs"].append(document["beliefs"][0] | {"id": uuid(11), "is_active": False})
    imported(m, document)
    assert texts(m).count("Check twice") == 2
    assert m.show(uuid(11)).state == "archived"


def test_the_words_of_kernles_pipeline_become_the_nearest_of_ours(m):
    document = kernle_export()
    document["goals"][0] |= {"priority": "critical", "source_type": "processing"}
    for episode, outcome in zip(document["episodes"], ("neutral", "mixed"), strict=True):
        episode["outcome_type"] = outcome
    imported(m, document)
    assert (m.show(uuid(6)).details["priority"], m.show(uuid(6)).author) == ("high", "model")
    assert [m.show(uuid(n)).details.get("outcome_type") for n in (3, 2)] == [None, "partial"]


def test_a_link_to_a_belief_that_kernle_retired_can_be_dropped(m):
    document = kernle_export()
    document["beliefs"][0]["derived_from"].append(f"belief:{uuid(99)}")
    with pytest.raises(UsageError, match="--drop-missing-sources"):
        imported(m, document)
    imported(m, document, drop_missing_sources=True)
    assert m.show(uuid(5)).derived_from == (uuid(2), uuid(4))


def test_a_short_file_written_by_hand_needs_few_fields(m):
    raw = [{"id": 1, "content": "Low reading"}]
    notes = [{"id": 1, "content": "Probe is old", "derived_from": ["raw:1"]}, {"content": "No id"}]
    imported(m, {"notes": notes, "raw_entries": raw})
    note = m.search("probe")[0].memory
    assert [link.memory.content for link in m.why(note.id)] == ["Probe is old", "Low reading"]


@pytest.mark.parametrize(
    ("section", "fields", "message"),
    [
        (
            "beliefs",
            {"derived_from": ["episode:gone"]},
            f"belief:{uuid(5)} derives from episode:gone",
        ),
        ("beliefs", {"derived_from": [f"episode:{uuid(1)}"]}, "which is missing"),
        ("notes", {"derived_from": [f"value:{uuid(9)}"]}, f"circular.*note:{uuid(4)}"),
        ("beliefs", {"confidence": float("nan")}, f"{uuid(5)}.*confidence must be.*nan"),
        ("drives", {"intensity": float("inf")}, "intensity must be"),
        ("relationships", {"sentiment": -2}, "sentiment must be"),
        ("episodes", {"times_accessed": -1}, "times_accessed must be"),
        ("episodes", {"id": uuid(2)}, "in the file twice"),
        ("goals", {"title": None}, "title is empty"),
        ("goals", {"created_at": "soon"}, "not a date"),
        ("values", {"id": "../x"}, "the id must be"),
    ],
)
def test_a_bad_record_is_named_and_nothing_is_imported(m, ctx, section, fields, message):
    document = kernle_export()
    document[section][0] |= fields
    with pytest.raises(UsageError, match=message):
        imported(m, document)
    assert not ctx.store.db.exists()


def test_kernles_export_merges_once_and_respects_erasure(m, clock):
    m.remember("Already here")
    imported(m, kernle_export(), merge=True)
    erase(m, m.show(uuid(4)))
    clock.advance(days=30)
    before = exported(m)
    assert imported(m, kernle_export(), merge=True).outcomes == {"unchanged": 8, "withheld": 1}
    assert exported(m) == before


@pytest.mark.parametrize(
    ("text", "format"),
    [(json.dumps(kernle_export()), None), ("- One\n", "markdown"), ("text\nOne\n", "csv")],
    ids=["kernle", "markdown", "csv"],
)
def test_what_a_model_imports_is_the_models(m, open_stack, text, format):
    imported(open_stack(author="model"), text, format=format)
    assert {(one.trusted, one.source) for one in m.list(limit=None)} == {(False, "import")}


@pytest.mark.parametrize("ours", [False, True])
def test_a_review_can_decline_a_source_and_edit_what_came_from_it(m, open_elsewhere, ours):
    document = kernle_export()
    if ours:
        imported(elsewhere := open_elsewhere(), document)
        document = exported(elsewhere)
    answers = {"Recalibrate bed four": None, "Sensors drift in winter": "Sensors drift"}
    report = imported(m, document, review=lambda item: answers.get(item.text, item.text))
    assert report.outcomes == {"added": 8, "declined": 1}
    assert (m.show(uuid(5)).content, m.show(uuid(5)).derived_from) == ("Sensors drift", (uuid(4),))


NOTES = """\
    # Notes

    Crème brûlée needs a torch.

    ## Core Beliefs
    - Mulch saves water

    ## Release notes
    - Valves ship in May
    """


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_markdown_brings_raw_entries_and_counts_the_rest(m, seed, encoding):
    report = seed(textwrap.dedent(NOTES).replace("\n", "\r\n"), encoding=encoding)
    assert (report.counts, report.skipped) == ({"raw": 2}, {"belief": 1})
    assert texts(m) == [
        "Notes > Release notes: Valves ship in May",
        "Notes: Crème brûlée needs a torch.",
    ]


def test_a_title_is_no_section_though_a_section_has_its_name(m, seed):
    report = seed("# Notes\n\n## Build\n- Needs Java 17.\n\n## Notes\n- misc\n")
    assert (texts(m), report.skipped) == (["Notes > Build: Needs Java 17."], {"note": 1})


def test_ingest_goes_on_from_where_import_left_a_file(m, seed, workspace):
    seed(NOTES)
    file = workspace / "MEMORY.md"
    file.write_text(file.read_text().replace("ship in May", "ship in late May"))
    m.ingest([str(file)], embed=False)
    assert len(texts(m)) == 3
    assert "Notes > Release notes: Valves ship in late May" in texts(m)


@pytest.mark.parametrize(
    ("text", "entries"),
    [
        (
            "- Water\n  - at dawn\n  and at dusk\n\n1. Open\n2. Close\n",
            ["1. Open\n2. Close", "Water\n  - at dawn\n  and at dusk"],
        ),
        ("Run:\n\n```sh\n# comment\nmake\n```\n", ["Run:\n\n```sh\n# comment\nmake\n```"]),
        (
            "## Beds\n### Empty\n### Sizes\n| Bed | Area |\n|--|--|\n| 4 | 9 m² |\n",
            ["Beds > Sizes: Bed: 4; Area: 9 m²"],
        ),
        (
            "---\nname: Watering\ntype: feedback: garden\n---\nWater early.\n\n---\n\nWhy: heat.\n",
            ["Watering: Water early.\n\n---\n\nWhy: heat."],
        ),
        ("# Memory\n\n## People\n- [name]\n\n## Goals\n- TODO\n", []),
        ("", []),
    ],
    ids=["nested", "fence", "table", "topic", "template", "empty"],
)
def test_memory_files_as_people_keep_them(m, seed, text, entries):
    assert seed(text, "notes.md").found == len(entries)
    assert texts(m) == entries


def test_an_index_leads_to_files_in_its_folder_only(m, seed, workspace):
    (workspace / "beds.md").write_text("Bed four reads low")
    (workspace.parent / "outside.md").write_text("Not for import")
    seed("- [Beds](beds.md) - readings\n- [Other](../outside.md)\n")
    assert texts(m) == ["Bed four reads low"]


def test_a_graph_of_entities_is_merged(m, seed):
    entity = {"type": "entity", "name": "Ana", "entityType": "person", "observations": ["Gardens"]}
    relation = {"type": "relation", "from": "Ana", "to": "Beds", "relationType": "runs"}
    report = seed("\n".join(map(json.dumps, [entity, relation, entity])), "memory.jsonl")
    assert (report.found, texts(m)) == (2, ["Ana (person): Gardens", "Ana runs Beds"])


def test_csv_can_be_merged_twice_and_is_redacted(m, seed):
    rows = "Type;Content\r\nraw;Café opens at 9\r\nraw;API_TOKEN=made0up0token\r\ngoal;Grow\r\n"
    assert seed(rows, "rows.csv", "cp1252").skipped == {"goal": 1}
    assert seed(rows, "rows.csv", "utf-16", merge=True).outcomes["unchanged"] == 2
    assert texts(m) == ["API_TOKEN=[REDACTED]", "Café opens at 9"]


def test_erased_text_stays_out_of_a_stack_that_is_empty_again(m, seed):
    erase(m, m.raw("plumcanary42"))
    assert seed("- plumcanary42\n- Fine\n", "2026-01-01.md").outcomes["withheld"] == 1
    assert texts(m) == ["Fine"]


def test_a_dry_run_leaves_no_file_behind(m, home):
    assert len(imported(m, kernle_export(), dry_run=True).items) == 9
    assert not home.exists()


def test_of_two_imports_that_race_one_is_refused(m, open_stack):
    def overtaken(item):
        open_stack().remember("Got here first")
        return item.text

    with pytest.raises(UsageError, match="already has content"):
        imported(m, "- One\n", format="markdown", review=overtaken)
    assert texts(m) == ["Got here first"]


@pytest.mark.parametrize(
    ("name", "text", "options", "message"),
    [
        ("a.json", '{"beliefs": [', {}, "not valid JSON"),
        ("a.json", "", {}, "not valid JSON"),
        ("a.json", '{"name": "package"}', {}, "not an export.*ingest"),
        ("a.json", '{"version": "1.0"}', {}, "not an export.*ingest"),
        ("a.jsonl", '{"text": "Hello"}\n{"text": "Hi"}\n', {}, "not an export.*ingest"),
        ("a.json", '{"beliefs": {"a": 1}}', {}, "beliefs must be a list"),
        ("a.pdf", "%PDF", {}, "cannot tell what"),
        ("a.md", "One", {"merge": True}, "ingest"),
        ("a.md", "One", {"prefer": "ours"}, "add --merge"),
    ],
)
def test_a_file_that_import_cannot_take_says_what_to_do(seed, name, text, options, message):
    with pytest.raises(UsageError, match=message):
        seed(text, name, **options)


def test_deep_nesting_is_refused_by_name(seed):
    with pytest.raises(LimitError, match="100 levels"):
        seed('{"notes": ' + "[" * 100_000, "a.json")


@pytest.mark.parametrize("name", ["notes.md", "rows.csv", "export.json"])
def test_an_import_reads_and_checks_its_file_before_it_takes_the_lock(
    m, ctx, seed, open_elsewhere, monkeypatch, name
):
    other = open_elsewhere()
    other.remember("Deploys need the VPN")
    files = {"notes.md": "- Deploys need the VPN", "rows.csv": "content\nDeploys need the VPN"}
    text, locked, checked = files.get(name) or exported(other), [], validation.checked
    monkeypatch.setattr(
        validation, "checked", lambda one: locked.append(ctx.store.db._open.writing) or checked(one)
    )
    assert seed(text, name).outcomes["added"] == 1
    assert set(locked) == {False}


def test_the_document_itself_is_one_level_of_nesting(seed):
    document = '{"notes": [{"content": "Kept"}], "unread": %s}'
    with pytest.raises(LimitError, match="100 levels"):
        seed(document % ("[" * 100 + "]" * 100), "a.json")
    assert seed(document % ("[" * 99 + "]" * 99), "a.json").found == 1
