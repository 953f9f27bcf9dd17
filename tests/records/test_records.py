import subprocess

import pytest

from memstrata.core import drafts
from memstrata.domain.errors import ConflictError, LimitError, NotFoundError, UsageError
from memstrata.domain.strength import WEAK
from memstrata.records import curating, forgetting, records


def contents(found):
    return [memory.content for memory in found]


def test_list_covers_the_four_kinds_project_first(m, ctx, clock):
    for kind in ("preference", "decision", "fact", "lesson"):
        records.add(ctx, f"a {kind}", kind)
        clock.advance(minutes=1)
    records.add(ctx, "everywhere", scope="global")
    m.note("no record")
    expected = ["a lesson", "a fact", "a decision", "a preference", "everywhere"]
    assert contents(records.list_records(ctx)) == expected
    assert contents(records.list_records(ctx, scope="global")) == ["everywhere"]
    assert contents(records.list_records(ctx, scope="project")) == expected[:-1]


def test_add_goes_to_the_project_in_a_named_stack_too(open_stack):
    assert records.add(open_stack("named")._ctx, "here").scope == "project"


@pytest.mark.parametrize("kind", ["opinion", "episode", ""])
def test_a_kind_that_is_no_record_stores_nothing(m, ctx, kind):
    with pytest.raises(UsageError, match="unknown kind"):
        records.add(ctx, "text", kind)
    assert m.list() == []


def test_a_taken_key_is_a_conflict_until_its_holder_is_archived(ctx):
    first = records.add(ctx, "port 8080", key="port")
    with pytest.raises(ConflictError, match=first.short_id):
        records.add(ctx, "port 9090", key="port")
    records.archive(ctx, first.id, revision=1)
    records.add(ctx, "port 9090", key="port")
    with pytest.raises(ConflictError, match="taken"):
        records.restore(ctx, first.id, revision=2)


def test_one_key_said_twice_loads_the_last_and_keeps_both(m):
    m.remember("port 8080", key="port")
    memory = m.remember("port 9090", key="port")
    assert contents(m.history(memory.id)) == ["port 8080", "port 9090"]
    assert [item["content"] for item in m.load()["memories"]] == ["port 9090"]


@pytest.mark.parametrize(
    ("stored", "query"),
    [
        ("周五备份数据库", "备份"),
        ("Die Straße ist gesperrt", "STRASSE"),
        ("ΟΔΟΣ κλειστή", "οδος"),
        ("İstanbul ılık", "istanbul ILIK"),
        ("cafe\u0301 opens", "CAFÉ"),
        ("ＶＰＮ profile", "vpn"),
        ("blue-green AND deploy", "blue-green AND deploy"),
        ("C++ won't do 100%", "100% won't c++"),
        ('a lone " mark', '"'),
        ("Use uv, not pip.", "uv"),
    ],
)
def test_search_finds_text_in_any_script_and_case(ctx, stored, query):
    records.add(ctx, stored)
    records.add(ctx, "something else")
    assert contents(records.search(ctx, query)) == [stored]


def test_every_word_must_be_in_the_content_or_the_key(ctx):
    records.add(ctx, "use the office profile", key="vpn")
    assert len(records.search(ctx, "VPN office")) == 1
    assert records.search(ctx, "vpn home") == []
    assert records.search(ctx, "%") == records.search(ctx, "off_ce") == []


def test_search_orders_by_scope_trust_match_and_recency(ctx, clock):
    expected = []
    for text, options in [
        ("port of the world", {"scope": "global"}),
        ("port by a model", {"author": "model"}),
        ("an older report", {}),
        ("a newer report", {}),
    ]:
        clock.advance(minutes=1)
        expected.insert(0, records.add(ctx, text, **options).content)
    clock.advance(days=-1)
    records.add(ctx, "the oldest port")
    assert contents(records.search(ctx, "port")) == ["the oldest port", *expected]
    assert contents(records.search(ctx, "port", limit=1)) == ["the oldest port"]


def test_search_refuses_an_empty_or_huge_query(ctx):
    with pytest.raises(UsageError, match="empty"):
        records.search(ctx, " ")
    with pytest.raises(LimitError):
        records.search(ctx, "x" * 70_000)


def test_an_archived_record_is_out_of_sight_until_restored(m, ctx):
    record = records.add(ctx, "deploy on fridays")
    records.archive(ctx, record.id, revision=1)
    assert records.list_records(ctx) == records.search(ctx, "deploy") == m.search("deploy") == []
    assert m.load()["memories"] == []
    assert len(records.list_records(ctx, archived=True)) == 1
    assert len(records.search(ctx, "deploy", archived=True)) == 1
    assert records.restore(ctx, record.id, revision=2).strength == 1
    assert len(m.search("deploy")) == 1


def test_a_faded_memory_is_restored_findable(m, ctx, clock):
    note = m.note("the printer jams")
    clock.advance(days=400)
    forgetting.run(ctx)
    assert records.restore(ctx, note.id, revision=2).strength == WEAK
    assert len(m.search("printer")) == 1


def test_confirming_keeps_source_and_author_and_stops_the_fading(m, ctx, clock):
    guess = m.remember("tests use pytest", author="model", source="capture")
    clock.advance(days=300)
    confirmed = records.confirm(ctx, guess.id, revision=1)
    assert (confirmed.source, confirmed.author, confirmed.trusted) == ("capture", "model", True)
    clock.advance(days=3000)
    assert records.confirm(ctx, guess.id, revision=2).revision == 2
    assert m.show(guess.id).strength == 1


@pytest.mark.parametrize("action", ["edit", "archive", "restore", "confirm"])
def test_a_stale_revision_changes_nothing(m, ctx, action):
    record = records.edit(ctx, records.add(ctx, "one").id, "two", revision=1)
    with pytest.raises(ConflictError, match="revision 2, not 1"):
        getattr(m.records, action)(record.id, *["three"] * (action == "edit"), revision=1)
    assert m.show(record.id) == record


def test_a_mistyped_or_ambiguous_id_changes_nothing(ctx, monkeypatch):
    records.add(ctx, "first")
    ids = iter(f"zz{number:030}" for number in range(9))
    monkeypatch.setattr(drafts, "new_id", lambda: next(ids))
    records.add(ctx, "second")
    records.add(ctx, "third")
    before = records.list_records(ctx)
    with pytest.raises(UsageError, match="ambiguous"):
        records.edit(ctx, "zz", "changed", revision=1)
    with pytest.raises(NotFoundError):
        records.edit(ctx, "zy", "changed", revision=1)
    assert records.list_records(ctx) == before


def test_a_model_suggests_changes_to_the_users_record_and_never_confirms(m, ctx):
    model = ctx.acting_as("model")
    record, own = records.add(ctx, "mine"), records.add(model, "a guess")
    assert curating.edit(model, record.id, "theirs").outcome == "suggested"
    assert curating.act(model, "archive", record.id).outcome == "suggested"
    assert curating.edit(model, own.id, "better").outcome == "revised"
    assert m.show(record.id) == record
    with pytest.raises(UsageError, match="a model cannot confirm"):
        records.confirm(model, own.id, revision=2)


def test_commands_with_an_id_work_on_any_kind(m, ctx):
    episode = m.episode("ship", "went well")
    assert records.edit(ctx, episode.id, "ship v2", revision=1).details == episode.details
    assert contents(records.read(ctx, [episode.short_id, episode.id])) == ["ship v2"]
    with pytest.raises(NotFoundError, match="not in this scope"):
        m.records.show(episode.id, scope="global")


def test_of_processes_editing_at_one_revision_exactly_one_wins(m, ctx, command):
    record = records.add(ctx, "start")
    edit = [*command, "memory", "edit", "--revision", "1", record.id]
    # All of them start while the stack is locked, so none is done before another begins.
    with ctx.store.write():
        racers = [subprocess.Popen([*edit, f"racer {number}"]) for number in range(4)]
    codes = [racer.wait() for racer in racers]
    assert sorted(codes) == [0, 1, 1, 1]
    assert contents(m.history(record.id)) == ["start", f"racer {codes.index(0)}"]
