import io
import json
import random
import tracemalloc
from contextlib import suppress

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from memstrata import LimitError, NotFoundError, UsageError
from memstrata.domain.kinds import KINDS
from memstrata.learning import epochs
from tests.exports import erase, exported, imported, kernle_export, texts


@pytest.fixture
def full(m, ctx, clock, open_stack, git, tmp_path):
    """A stack with every kind and state, and something in every table."""
    said = {"id": "7", "conversation": "c1", "speaker": "Ana", "text": "Bed four reads low"}
    m.ingest([said], embed=False)
    raw = m.raw("温室の窓は手動です \u202e\x1b[0m")
    episode = m.episode("Recalibrate", "Stable", ["Warm up"], arousal=0.6, derived_from=[raw.id])
    belief = m.belief_add("Sensors drift", 0.6, derived_from=[episode.id])
    m.belief_supersede(belief.id, "Sensors drift in winter")
    for kind in ("preference", "decision", "lesson", "long_term", "summary", "narrative"):
        clock.advance(days=3)
        m.remember(f"One {kind}", kind=kind, tags=["Mixed Case"], importance=1 / 3)
    m.value("Care", "Check twice", 70, scope="global", protected=True)
    m.goal_complete(m.goal("Calibrate").id)
    m.drive_set("growth", 0.7, ["soil"])
    m.relation_add("Ana", sentiment=-0.2)
    m.remember("port 8080", key="port")
    m.remember("port 9090", key="port")
    m.remember("port 1", key="port", author="model")
    m.record_access(episode.id)
    m.forget_execute(m.note("Old valve order").id, "no longer relevant")
    secret = m.remember("plumcanary42")
    m.note("Learned from something erased", derived_from=[secret.id])
    erase(m, secret)
    m.checkpoint("Order valves", ["Get a quote"], "Bed four")
    ctx.store.memories.mark_processed([episode.id], "consolidation")
    epochs.close_epoch(ctx, "The first weeks")
    other = git(tmp_path / "other", "init")
    git(other, "remote", "add", "origin", "https://example.com/team/other.git")
    open_stack(workspace=other).remember("In another project")
    return m


def test_export_import_export_gives_the_same_bytes(full, open_elsewhere, clock):
    first = exported(full)
    document = json.loads(first)
    assert {memory["kind"] for memory in document["memories"]} == set(KINDS)
    assert {memory["state"] for memory in document["memories"]} == {"active", "archived", "erased"}
    assert all(document.values())
    clock.advance(days=40)
    copy = open_elsewhere()
    imported(copy, first)
    assert exported(copy) == first


def test_the_copy_behaves_like_the_original(full, open_elsewhere, clock):
    copy = open_elsewhere()
    imported(copy, exported(full))
    clock.advance(days=50)

    def seen(stack):
        port = stack.search("port", track_access=False)[0].memory
        return (
            [memory.to_dict() for memory in stack.list(scope="everywhere", limit=None)],
            [memory.to_dict() for memory in stack.forget_list()],
            [version.content for version in stack.history(port.id)],
            stack.checkpoint_load(),
            epochs.list_epochs(stack._ctx),
            stack.status()["pending_suggestions"],
        )

    assert seen(copy) == seen(full)


def test_an_archived_memory_keeps_its_id_dates_and_strength(m, open_elsewhere, clock):
    note = m.note("Old valve order")
    clock.advance(days=30)
    archived = m.forget_execute(note.id, "done")
    copy = open_elsewhere()
    imported(copy, exported(m))
    assert copy.show(note.id) == archived
    assert copy.recover(note.id).strength == m.recover(note.id).strength


def test_an_erased_memory_travels_as_a_marker_that_still_works(m, open_elsewhere):
    message = {"id": "1", "conversation": "c", "text": "plumcanary42"}
    m.ingest([message], embed=False)
    erase(m, m.raw_list()[0])
    assert "plumcanary42" not in exported(m)
    copy = open_elsewhere()
    imported(copy, exported(m))
    copy.ingest([message], embed=False)
    assert texts(copy) == []


def test_text_that_was_erased_and_then_said_again_is_restored(m, open_elsewhere):
    erase(m, m.remember("Said twice"))
    m.remember("Said twice")
    copy = open_elsewhere()
    imported(copy, exported(m))
    assert texts(copy) == ["Said twice"]


def test_only_portable_state_is_exported(m, ctx, workspace):
    for topic in ("keys", "transcripts"):
        ctx.store.state.set(topic, "name", {"a": "b"}, ctx.now())
    (workspace / "notes.md").write_text("- A note")
    m.ingest(workspace / "notes.md")
    assert [value["topic"] for value in json.loads(exported(m))["state"]] == ["notes"]


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text(st.characters(codec="utf-8", exclude_characters="\0")), st.floats(0, 1))
def test_any_text_and_number_survive(open_elsewhere, text, importance):
    first, second = open_elsewhere(), open_elsewhere()
    memory = first.remember(f"a{text}z", importance=importance, tags=[f"t{text[:20]}"])
    imported(second, exported(first))
    assert second.show(memory.id) == memory


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_an_export_that_a_tool_sorted_and_recoded_reads_the_same(full, open_elsewhere, encoding):
    text = json.dumps(json.loads(exported(full)), sort_keys=True, indent=2).replace("\n", "\r\n")
    copy = open_elsewhere()
    copy.import_file(io.BytesIO(text.encode(encoding)))
    assert json.loads(exported(copy)) == json.loads(text)


def test_export_and_import_hold_only_a_part_of_the_stack_at_a_time(
    m, open_elsewhere, tmp_path, monkeypatch
):
    for number in range(120):
        m.raw(f"{number} {'.' * 100_000}")
    monkeypatch.setattr("memstrata.domain.limits.FILE_BYTES", 2**20)
    file, copy = tmp_path / "all.json", open_elsewhere()
    imported(copy, exported(copy))
    tracemalloc.start()
    m.export(file)
    report = copy.import_file(file)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert report.counts == {"raw": 120}
    assert peak < file.stat().st_size / 2


EMPTY_EPOCH = {"topic": "epochs", "name": "a", "value": {}, "updated_at": "2026-01-01"}


def changed(**fields):
    return lambda document: document["memories"][-1].update(fields)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (changed(derived_from=["feed"]), "derives from feed, which is missing"),
        (lambda d: d["memories"][0].update(derived_from=[d["memories"][1]["id"]]), "circular"),
        (changed(confidence=float("nan")), "item 2 of memories: not valid JSON.*NaN"),
        (changed(importance=1.5), r"item 2 of memories \(id \w+\): importance must be"),
        (changed(trace={"level": -1, "since": "2026-01-01"}), "level must be"),
        (changed(access_count=2**40), "access_count must be"),
        (changed(id="../X"), "id must be up to 64 lower-case"),
        (changed(kind="rumour"), "unknown kind"),
        (changed(protected="false"), "protected must be true or false"),
        (changed(created_at=None), "created_at"),
        (changed(content=None), "must be text"),
        (changed(project="beef"), "project beef, which the file does not list"),
        (changed(key="first"), "both active with the key 'first'"),
        (lambda d: d["memories"].append(d["memories"][0]), "in the file twice"),
        (lambda d: changed(revisions=d["memories"][:1])(d), "earlier versions of it"),
        (lambda d: d["memories"].append(7), "item 3 of memories: it must be an object"),
        (lambda d: d["state"].append({"topic": "keys"}), "unknown topic 'keys'"),
        (lambda d: d["state"].append(EMPTY_EPOCH), "item 1 of state: id must be"),
        (lambda d: d.update(version=3), "upgrade memstrata"),
        (lambda d: d.pop("audit"), "no list of audit"),
    ],
)
def test_a_bad_export_names_the_fault_and_imports_nothing(m, open_elsewhere, spoil, message):
    m.note("Second", derived_from=[m.remember("First", key="first").id])
    document, copy = json.loads(exported(m)), open_elsewhere()
    before = exported(copy)
    spoil(document)
    with pytest.raises(UsageError, match=message):
        imported(copy, document)
    assert exported(copy) == before


@pytest.mark.parametrize("mangle", [lambda text: text[:-2], lambda text: text * 2])
def test_a_file_that_is_cut_off_or_doubled_imports_nothing(m, open_elsewhere, mangle):
    m.remember("First")
    copy = open_elsewhere()
    with pytest.raises(UsageError, match="not valid JSON"):
        imported(copy, mangle(exported(m)))
    assert texts(copy) == []


@pytest.mark.parametrize("item", ["[" * 5000, f'"{"x" * 9 * 2**20}"'], ids=["deep", "long"])
def test_a_record_past_a_limit_is_refused(m, item):
    with pytest.raises(LimitError):
        imported(m, exported(m).replace('"memories": [', f'"memories": [{item}'))


JUNK = [
    None,
    True,
    -1,
    0,
    1.5,
    10**30,
    "",
    " ",
    "\0",
    "\ud800",
    "9999-12-31",
    [],
    [[]],
    {},
    {"a": {}},
]


def slots(value):
    inner = value.items() if isinstance(value, dict) else enumerate(value)
    for name, item in inner:
        yield value, name
        if isinstance(item, dict | list):
            yield from slots(item)


@pytest.mark.parametrize("ours", [True, False])
def test_junk_in_any_field_is_refused_or_leaves_a_working_stack(full, open_elsewhere, ours):
    text, chance = exported(full) if ours else json.dumps(kernle_export()), random.Random(1)
    for _ in range(30):
        document, copy = json.loads(text), open_elsewhere()
        holder, name = chance.choice(list(slots(document)))
        holder[name] = chance.choice(JUNK)
        with suppress(UsageError):
            imported(copy, document)
        copy.load()
        imported(copy, exported(copy), merge=True, dry_run=True)
        copy.close()


def test_secrets_in_an_export_are_redacted(m, open_elsewhere):
    m.remember("First SLOT", key="k")
    m.remember("Second SLOT", key="k")
    m.checkpoint("Task SLOT")
    copy = open_elsewhere()
    imported(copy, exported(m).replace("SLOT", "API_TOKEN=made0up0token0value"))
    assert exported(copy).count("API_TOKEN=[REDACTED]") == 3


def test_a_model_cannot_import_an_export(m, open_elsewhere):
    m.remember("The user said so")
    with pytest.raises(UsageError, match="a model cannot"):
        imported(open_elsewhere(author="model"), exported(m))


def test_what_is_private_to_others_stays_out_and_the_rest_imports(open_stack, open_elsewhere):
    ana, ben = open_stack(owner="ana"), open_stack(owner="ben")
    private = ana.remember("Ana's own", scope="global")
    ana.remember("Shared", scope="project", derived_from=[private.id])
    ana.checkpoint("Ana's task")
    ben.remember("Ben's own", scope="global")
    assert "Ana's" not in exported(ben)
    local = open_elsewhere()
    imported(local, exported(ben))
    assert texts(local) == ["Ben's own", "Shared"]

    moved = open_elsewhere(owner="ben")
    imported(moved, exported(ben, all_owners=True))
    assert exported(moved, all_owners=True) == exported(ben, all_owners=True)
    assert texts(moved) == ["Ben's own", "Shared"]
    with pytest.raises(UsageError, match="a model cannot"):
        exported(open_stack(owner="ben", author="model"), all_owners=True)


def test_a_mistyped_stack_does_not_empty_an_earlier_export(m, open_stack, tmp_path):
    m.remember("Kept")
    m.export(tmp_path / "all.json")
    with pytest.raises(NotFoundError):
        open_stack("typo").export(tmp_path / "all.json")
    assert "Kept" in (tmp_path / "all.json").read_text()
    assert (tmp_path / "all.json").stat().st_mode & 0o077 == 0


@pytest.mark.parametrize(
    "words", [("export",), ("backup", "--force"), ("memory", "export", "--output")]
)
def test_a_file_that_is_replaced_can_be_read_only_by_its_owner(cli, workspace, words):
    cli("remember", "My salary is due.")
    (target := workspace / "out").write_text("old")
    target.chmod(0o644)
    cli(*words, target)
    assert target.stat().st_mode & 0o777 == 0o600
