"""Kernle's documented commands and calls, spelled as its users spell them."""

import asyncio
import json
import re
from datetime import UTC, datetime

import pytest
from mcp import Client

from memstrata import InferenceRequiredError
from memstrata.agents.mcp_server import build_server
from tests.exports import kernle_export, uuid

NOTES = """\
- The boiler is serviced in March.
- Seed trays are kept in the north shed.
- Water the ferns before nine.

## Beliefs
- Early watering prevents mildew.
"""


@pytest.fixture
def k(open_stack, clock):
    """The stack `my-project`, on a clock that starts where the command line's stands."""
    clock.now = datetime.now(UTC)
    return open_stack(stack_id="my-project")


@pytest.fixture
def written_ago(clock):
    def write(days, call, *args, **options):
        clock.advance(days=-days)
        memory = call(*args, **options)
        clock.advance(days=days)
        return memory

    return write


@pytest.fixture
def dormant(k, written_ago):
    """A note of three half-lives ago, at strength 0.125."""
    return written_ago(180, k.note, "The old pump rattles")


@pytest.fixture
def crowded(k):
    """About 11,000 tokens of notes, and a checkpoint."""
    for number in range(90):
        k.note(f"Bed {number} " + "needs weeding and mulch. " * 18)
    k.checkpoint("Replanting the south beds")


def audit(typed):
    lines = typed("memstrata -s my-project audit export --format jsonl").splitlines()
    return [json.loads(line) for line in lines]


def found(k, query):
    return [hit.memory.id for hit in k.search(query, track_access=False)]


def loaded(k, **options):
    return k.load(track_access=False, **options)["memories"]


def test_forget_candidates_lists_what_is_dormant(k, dormant, typed):
    fresh = k.note("The new pump is quiet")
    printed = typed("memstrata -s my-project forget candidates")
    assert printed.startswith("Forgetting Candidates (strength < 0.2, Dormant tier)\n===")
    assert f"1. [note      ] {dormant.short_id}" in printed
    assert "Strength: [█░░░░] 0.12\n   Summary: The old pump rattles" in printed
    assert f"Accessed: 0 times\n   Created: {dormant.created_at.date()}" in printed
    assert fresh.short_id not in printed
    assert "0.12 (Dormant)" in typed(f"memstrata -s my-project forget strength {dormant.id[:6]}")


def test_forget_run_previews_archives_and_recovers(k, dormant, typed):
    assert dormant.short_id in typed("memstrata -s my-project forget run --dry-run")
    assert typed("memstrata -s my-project forget list") == ""
    assert dormant.short_id in typed("memstrata -s my-project forget run")
    assert dormant.short_id in typed("memstrata -s my-project forget list")
    assert k.show(dormant.id).strength == 0
    assert "0.20 (Weak)" in typed(f"memstrata -s my-project forget recover {dormant.id[:6]}")
    assert (found(k, "pump"), loaded(k)) == ([dormant.id], [])


def test_a_protected_memory_never_decays(k, dormant, typed, clock):
    typed(f"memstrata -s my-project forget protect {dormant.id[:6]}")
    clock.advance(days=3650)
    assert (k.show(dormant.id).strength, k.forget_run()) == (1, [])


def test_a_forgotten_memory_is_recovered_weak_and_verified_stronger(k, typed):
    short = k.note("The gate code changes monthly").id[:6]
    typed(f'memstrata -s my-project forget execute {short} --reason "The gate is gone"')
    assert "The gate is gone" in typed("memstrata -s my-project forget list")
    typed(f"memstrata -s my-project forget recover {short}")
    assert k.show(short).strength == 0.2
    typed(f'memstrata -s my-project verify {short} --evidence "It changed today"')
    assert k.show(short).strength == pytest.approx(0.6)


@pytest.mark.parametrize(
    ("amount", "in_load", "in_search"),
    [(0, True, True), (0.3, True, True), (0.6, False, True), (0.9, False, False)],
    ids=["strong", "fading", "weak", "dormant"],
)
def test_the_tier_decides_what_load_and_search_show(k, amount, in_load, in_search):
    note = k.note("The hose leaks")
    assert note.strength == 1
    assert k.weaken_memory(note.id, amount).strength == pytest.approx(1 - amount)
    assert (bool(loaded(k)), bool(found(k, "hose"))) == (in_load, in_search)


def test_a_fading_memory_loads_after_a_strong_one(k):
    strong, fading = k.note("The hose leaks"), k.note("The tap drips")
    k.weaken_memory(fading.id, 0.3)
    assert [item["id"] for item in loaded(k)] == [strong.short_id, fading.short_id]


def test_access_strengthens_with_diminishing_returns(k, dormant, clock):
    gains = []
    for _ in range(3):
        before = k.show(dormant.id).strength
        gains.append(k.record_access(dormant.id).strength - before)
        clock.advance(days=1)
    assert gains[0] > gains[1] > gains[2] > 0


def test_an_intense_episode_decays_slower(k, clock):
    calm = k.episode("Sweep the yard", "success")
    intense = k.episode("Put out the shed fire", "success", arousal=0.9)
    clock.advance(days=60)
    assert k.show(intense.id).strength > k.show(calm.id).strength == pytest.approx(0.5)


def test_the_forgetting_calls(k, dormant, written_ago):
    kept = written_ago(180, k.note, "The well is forty metres deep")
    assert {one.id for one in k.forget_candidates()} == {dormant.id, kept.id}
    k.forget_protect(kept.id)
    assert [one.id for one in k.forget_run(dry_run=True)] == [dormant.id]
    assert k.show(dormant.id).state == "active"
    for bring_back in (k.forget_recover, k.recover):
        assert k.forget_memory(dormant.id).strength == 0
        assert bring_back(dormant.id).strength == 0.2
    assert 0.2 < k.verify_memory(dormant.id).strength < 1


def test_promote_prints_a_reflection_prompt_whose_actions_run(k, typed):
    k.episode("Graft the pear tree", "success", ["Seal the cut at once"])
    belief = k.belief_add("Grafts take best in spring", confidence=0.8)
    prompt = typed("memstrata -s my-project promote --limit 20")
    assert prompt == k.promote(limit=20) + "\n"
    assert re.findall("^#+ (.*)", prompt, re.MULTILINE) == [
        "Memory Consolidation - Reflection Prompt",
        *("Recent Episodes:", "Current Beliefs (for context):"),
        *("Reflection Questions:", "Actions:"),
    ]
    assert '✓ "Graft the pear tree"' in prompt
    assert 'Lessons: ["Seal the cut at once"]' in prompt
    assert '- "Grafts take best in spring" (80% confidence)' in prompt

    typed('memstrata -s my-project belief add "Sealed cuts heal" --confidence 0.8')
    typed(f"memstrata -s my-project belief reinforce {belief.id[:6]}")
    listed = typed("memstrata -s my-project belief list")
    assert listed.startswith("Beliefs (2 total, 2 active)\n===")
    assert f"🟢 [████░] 81% (+1)\n   Grafts take best in spring\n   ID: {belief.short_id}" in listed
    assert "🟢 [████░] 80%\n   Sealed cuts heal" in listed


def test_consolidate_is_no_command(cli):
    cli("consolidate", code=2)


def test_beliefs_are_revised_checked_and_superseded(k, typed):
    old = k.belief_add("The greenhouse heater is reliable")
    episode = k.episode("Check the beds", "failure", ["The greenhouse heater is not reliable"])
    revised = typed(f"memstrata -s my-project belief revise {episode.id[:6]}")
    assert revised.startswith(f"Challenges: {old.short_id}")

    rival = k.belief_add("The greenhouse heater is not reliable")
    pairs = typed("memstrata -s my-project belief contradictions")
    assert old.short_id in pairs
    assert rival.short_id in pairs

    typed(f'memstrata -s my-project belief supersede {old.id[:6]} "The heater fails in frost"')
    assert {one.content for one in k.belief_list()} == {rival.content, "The heater fails in frost"}
    events = {entry["operation"]: entry for entry in audit(typed)}
    assert events["belief.deactivated"]["memory_id"] == old.id
    assert events["belief.revised"]["details"]["supersedes"] == old.id


def test_the_belief_calls(k):
    belief = k.belief_add("Compost needs turning weekly", confidence=0.8)
    assert k.belief_reinforce(belief.id).confidence == pytest.approx(0.81)
    new = k.belief_supersede(belief.id, "Compost needs turning when it cools")
    assert k.belief_list() == [new]


def test_markdown_seeds_an_empty_stack_with_raw_entries(k, typed, workspace):
    (workspace / "MEMORY.md").write_text(NOTES)
    preview = typed("memstrata -s my-project import MEMORY.md --dry-run")
    assert preview.startswith(
        "Found 4 items to import:\n  raw: 3\n  skipped_non_raw: 1\n\n"
        "=== DRY RUN (no changes made) ===\n\n1. [raw] The boiler is serviced in March.\n"
    )
    assert k.list() == []
    typed("memstrata -s my-project import MEMORY.md")
    typed("memstrata -s my-project import MEMORY.md", code=2)
    assert "DRY RUN" in typed("memstrata -s my-project import MEMORY.md --dry-run")
    assert [one.kind for one in k.list()] == ["raw"] * 3


def test_csv_brings_only_its_raw_rows(k, typed, workspace):
    (workspace / "rows.csv").write_text("type,content\nraw,Order twine\nbelief,Twine rots\n")
    assert "skipped_non_raw: 1" in typed("memstrata -s my-project import rows.csv")
    assert [one.content for one in k.list()] == ["Order twine"]


@pytest.mark.parametrize(
    ("answers", "starts"),
    [
        ("y\nn\ne\nMist the ferns.\n", ["Mist", "The"]),
        ("y\ns\n", ["The"]),
        ("n\na\n", ["Seed", "Water"]),
    ],
)
def test_an_interactive_import_asks_about_each_item(k, cli, workspace, answers, starts):
    (workspace / "MEMORY.md").write_text(NOTES)
    asked = cli("-s", "my-project", "import", "MEMORY.md", "--interactive", input=answers).stderr
    assert "[y]es / [n]o / [e]dit / [s]kip all / [a]ccept all" in asked
    assert sorted(one.content.split()[0] for one in k.list()) == starts


def test_json_brings_every_type_with_its_provenance(k, typed, workspace):
    (workspace / "export.json").write_text(json.dumps(kernle_export()))
    assert "Found 9 items" in typed("memstrata -s my-project import export.json --dry-run")
    assert k.list() == []
    typed("memstrata -s my-project import export.json")
    assert {one.kind for one in k.list()} == {
        *("raw", "episode", "note", "belief", "value", "goal", "drive", "relationship")
    }
    assert [link.memory.kind for link in k.why(uuid(5))][:3] == ["belief", "episode", "raw"]
    assert len(json.loads(typed("memstrata -s my-project export --format json"))["memories"]) == 9


def test_json_with_a_broken_chain_imports_nothing(k, typed, workspace):
    (workspace / "export.json").write_text(json.dumps(kernle_export() | {"raw_entries": []}))
    typed("memstrata -s my-project import export.json", code=2)
    assert k.list() == []


def test_stacks_are_listed_and_deleted(k, typed, open_stack, monkeypatch):
    monkeypatch.setenv("MEMSTRATA_STACK", "my-project")
    k.raw("Frost is forecast")
    open_stack(stack_id="test-stack").episode("Try it out", "success")
    listed = typed("memstrata stack list")
    assert listed.startswith("Local Stacks (2 total)\n===")
    assert "my-project ← current\n    Episodes: 0  Notes: 0  Beliefs: 0  Raw: 1" in listed
    assert "test-stack\n    Episodes: 1  Notes: 0  Beliefs: 0  Raw: 0" in listed
    typed("memstrata stack delete test-stack", code=2)
    assert "test-stack" in typed("memstrata stack list")
    typed("memstrata stack delete test-stack --force")
    assert "test-stack" not in typed("memstrata stack list")


def test_the_maintenance_routine(typed):
    typed('memstrata raw "The vents stuck again"')
    assert typed("memstrata anxiety").startswith("Anxiety: 0/100")
    assert "The vents stuck again" in typed("memstrata raw list --unprocessed")
    assert "0 recent episodes" in typed("memstrata promote")
    assert "Nothing has faded" in typed("memstrata forget candidates")
    typed('memstrata checkpoint save "Vents are next"')
    assert "Vents are next" in typed("memstrata checkpoint load")


def test_anxiety_compares_with_a_number_and_a_checkpoint_lowers_it(k):
    for number in range(25):
        k.raw(f"Reading {number}")
    anxiety = k.anxiety()
    assert 0 < anxiety < 85
    k.checkpoint("Emergency save")
    assert k.anxiety() < anxiety


def test_processing_needs_a_model_even_by_force(k, typed):
    k.raw("We decided to water at dawn")
    with pytest.raises(InferenceRequiredError):
        k.process(force=True)
    typed("memstrata -s my-project process run", code=2)


@pytest.fixture
def learner(k):
    """`k` with one capture, and a model that makes a note of it."""
    raw = k.raw("We decided to water at dawn")

    def model(prompt):
        note = {"text": "Watering is done at dawn", "sources": [raw.short_id]}
        return json.dumps({"items": [] if '"objective"' in prompt else [note]})

    k.model_set(model)
    return k


def test_processing_suggests_by_default_and_one_id_groups_the_run(learner, typed):
    assert learner.process().suggestions == []
    report = learner.process(auto_promote=False, force=True)
    [suggestion] = report.suggestions
    assert learner.list("note") == []
    assert learner.suggestions.accept(suggestion.id).content == "Watering is done at dawn"
    events = {entry["operation"]: entry for entry in audit(typed)}
    assert "raw.ingested" in events
    assert events["suggestion.created"]["correlation_id"] == report.correlation_id
    assert events["suggestion.resolved"]["details"]["resolution"] == "accepted"


def test_auto_promote_writes_directly(learner, typed):
    learner.process(auto_promote=True, force=True)
    [note] = learner.list("note")
    promoted = [one["memory_id"] for one in audit(typed) if one["operation"] == "memory.promoted"]
    assert (promoted, learner.suggestions.list()) == ([note.id], [])


def test_process_run_uses_the_saved_model(k, typed, model_server):
    k.raw("We decided to water at dawn")
    model_server.bind(k._ctx)
    typed("memstrata -s my-project process run")
    assert model_server.requests == []
    typed("memstrata -s my-project process run --force")
    assert "water at dawn" in model_server.requests[0].text


def test_extracted_suggestions_are_dismissed_or_expire(k, typed, clock):
    assert k.detect_significance(k.raw("We decided to water the beds at dawn.").content)
    assert not k.detect_significance("ok thanks")
    k.raw("I prefer clay pots to plastic ones.")
    first, _ = k.extract_suggestions()
    k.suggestions.dismiss(first.id)
    clock.advance(days=30)
    k.suggestions.expire()
    resolved = [one for one in audit(typed) if one["operation"] == "suggestion.resolved"]
    assert [one["details"]["resolution"] for one in resolved] == ["dismissed", "expired"]


@pytest.mark.parametrize(
    ("flags", "budget"),
    [("", 8000), ("--budget 6000", 6000), ("-b 2000", 2000), ("--budget 8000 --no-truncate", 8000)],
)
def test_load_fills_its_budget_and_no_more(crowded, typed, flags, budget):
    printed = typed(f"memstrata -s my-project load {flags}")
    assert 0.9 * 4 * budget < len(printed) <= 4 * budget
    assert printed.index("Replanting the south beds") < printed.index("Bed ")


def test_load_as_json_reports_on_its_budget(crowded, typed):
    assert 7200 < len(typed("memstrata -s my-project load --budget 2000 --json")) <= 8000
    document = json.loads(typed("memstrata -s my-project load --budget 4000 --json"))
    meta = document["_meta"]
    assert 3600 < meta["budget_used"] <= meta["budget_total"] == 4000
    assert meta["excluded_count"] == 90 - len(document["memories"])


def test_the_budget_has_a_floor_and_a_ceiling(cli):
    assert "-b, --budget" in cli("load", "--help").stdout
    assert "Budget must be at least 100" in cli("load", "--budget", 99, code=2).stderr
    assert cli.json("load", "--budget", 60_000)["_meta"]["budget_total"] == 50_000


def test_kinds_load_in_order_of_priority(k):
    k.value("Patience", "Let things grow")
    k.belief_add("Shade slows bolting")
    k.goal("Harvest in June")
    k.drive_set("growth", 0.5)
    k.episode("Thin the carrots", "success")
    k.note("Buy labels")
    k.relation_add("The seed supplier")
    assert [item["kind"] for item in loaded(k)] == [
        *("value", "belief", "goal", "drive", "episode", "note", "relationship")
    ]


def test_the_load_call_truncates_and_tracks_access_on_request(k):
    note = k.note("n" * 900)

    def length(memory):
        return len(memory["memories"][0]["content"])

    assert length(k.load(budget=6000, track_access=False)) == 500
    assert k.show(note.id).access_count == 0
    assert length(k.load(budget=8000, truncate=False)) == 900
    assert length(k.load(budget=8000, truncate=True, max_item_chars=300)) == 300
    assert k.show(note.id).access_count == 2
    meta = k.load(budget=6000).get("_meta", {})
    assert (meta.get("budget_total"), meta.get("excluded_count")) == (6000, 0)


def test_the_mcp_tool_loads_within_a_budget(k, crowded):
    async def ask():
        async with Client(build_server(lambda request, writes: k._ctx)) as client:
            return await client.call_tool("memory_load", {"budget": 6000, "truncate": True})

    assert 21_600 < len(asyncio.run(ask()).content[0].text) <= 24_000


def test_status_counts_the_inventory(k, typed):
    k.value("Patience", "Let things grow")
    k.goal("Harvest in June")
    k.checkpoint("Thinning the carrots")
    printed = re.sub(" +", " ", typed("memstrata -s my-project status"))
    assert printed.startswith("Memory Status for my-project\n===")
    assert "Values: 1\nBeliefs: 0\nGoals: 1 active\nEpisodes: 0\nRaw: 0\nCheckpoint: Yes" in printed
    assert "Thinning the carrots" in typed("memstrata -s my-project checkpoint load")
