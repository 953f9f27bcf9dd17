import io
import json
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import replace

import pytest

from memstrata.agents.hooks import log as hooks_log
from memstrata.api import erasing
from memstrata.capture import following
from memstrata.capture.backlog import Said
from memstrata.core import checkpoints
from memstrata.core.opening import open_context
from memstrata.core.proposing import Lint, propose
from memstrata.domain.errors import NotFoundError, StoreError, UsageError
from memstrata.domain.memory import Draft, digest
from memstrata.records import erasure, forgetting, records
from memstrata.records.related import related
from memstrata.store import sqlite_scrub
from memstrata.store.codes import coded
from tests.support.disk import found_in_files
from tests.transcripts import claude_line, jsonl

CANARY = "plumcanary42"


def files_with(home, word=b"canary"):
    """Read by another process: closing a file here would drop this one's locks on it."""
    script = (
        "import pathlib, sys\n"
        "for path in pathlib.Path(sys.argv[1]).rglob('*'):\n"
        f"    if path.is_file() and {word!r} in path.read_bytes().lower(): print(path.name)"
    )
    return subprocess.check_output([sys.executable, "-c", script, home], text=True).split()


def ids(memories):
    return {memory.id for memory in memories}


@contextmanager
def other_process(*, reading):
    """Keeps the stack open until the block ends; if `reading`, in the middle of a read."""
    script = (
        "import contextlib, sys; from memstrata import Memstrata; m = Memstrata()\n"
        f"with m._ctx.store.snapshot() if {reading} else contextlib.nullcontext():\n"
        "    m.list(); print(flush=True); sys.stdin.read()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script], **pipes) as process:
        process.stdout.readline()
        yield


@pytest.mark.sqlite_only
def test_forgotten_and_purged_text_is_in_no_file_while_the_stack_is_open(m, ctx, home):
    m.ingest([{"text": f"filler number {number}"} for number in range(300)])
    record = m.remember(CANARY, key=CANARY, tags=[CANARY])
    records.edit(ctx, record.id, f"now {CANARY} " + "and a long tail " * 900, revision=1)
    records.edit(ctx.acting_as("model"), record.id, f"{CANARY}, says a model", revision=2)
    belief = m.belief_add(f"I think that {CANARY} matters", derived_from=[record.id])
    m.ingest([{"id": CANARY, "conversation": CANARY, "text": f"It is {CANARY.upper()}!"}])
    m.checkpoint(f"use {CANARY}", pending=[f"test {CANARY}"], context=f"{CANARY} is new")
    forgetting.verify(ctx, m.note("unrelated").id, f"checked against {CANARY}")
    hooks_log.write(ctx.folders, f"failed on {CANARY}")
    with ctx.store.write():
        propose(ctx, Draft(content=f"Always mind {CANARY}."), None)
    with other_process(reading=False):
        found = related(ctx, record.id)
        assert (ids(found.derived), len(found.copies)) == ({belief.id}, 1)
        erasure.forget(ctx, record.id, with_related=True)
        assert files_with(home)
        assert erasure.purge(ctx) == 3
        assert files_with(home) == []
    assert m.checkpoint_load().task == "use [forgotten]"
    assert m.search("filler number 7")[0].memory.content == "filler number 7"
    assert ctx.store.index.is_sound()


@pytest.mark.sqlite_only
@pytest.mark.embedder
def test_the_vector_goes_too(m, ctx, home):
    record = m.remember(f"the {CANARY} is a bird")
    m.reindex()
    vector = ctx.store.db.value("SELECT vector FROM search_vectors")
    traces = [vector, coded([vector]).tobytes()]
    assert all(found_in_files(home, [trace]) for trace in traces)
    erasure.forget(ctx, record.id)
    assert m.search("a bird") == []
    erasure.purge(ctx)
    assert found_in_files(home, traces) == files_with(home) == []


@pytest.mark.sqlite_only
def test_purge_says_that_it_could_not_finish_during_a_read(m, ctx, home, monkeypatch):
    monkeypatch.setattr(sqlite_scrub, "PATIENCE", 0.3)
    record = m.remember(CANARY)
    with other_process(reading=True):
        erasure.forget(ctx, record.id)
        with pytest.raises(StoreError, match=r"could not finish.*still reading"):
            erasure.purge(ctx)
        assert erasure.unpurged(ctx) == 1
    assert erasure.purge(ctx) == 1
    assert (files_with(home), erasure.unpurged(ctx)) == ([], 0)


@pytest.mark.sqlite_only
def test_a_note_from_a_file_leaves_no_trace_and_does_not_return(m, ctx, home, workspace):
    notes = workspace / "notes.md"
    notes.write_text(f"# About {CANARY}\n\n- It is a bird\n")
    m.ingest(notes)
    erasure.forget(ctx, ids(m.list()))
    erasure.purge(ctx)
    m.ingest(notes)
    assert (m.list(), files_with(home)) == ([], [])


@pytest.mark.sqlite_only
def test_words_waiting_to_be_captured_count_as_copies(m, ctx, home):
    record = m.remember(CANARY)
    hook = open_context(wait=0)
    said = [Said("user", f"please deploy {CANARY} today")]
    with ctx.store.write(), pytest.raises(StoreError):
        following.follow(hook, "talk", said=said, seconds=1)
    m.records.forget(record.id, with_related=True)
    erasure.purge(ctx)
    assert files_with(home) == []
    following.follow(hook, "talk", seconds=5)
    hook.store.db.close()
    assert m.list() == []


@pytest.mark.sqlite_only
def test_purge_creates_no_stack_and_spares_other_stacks(open_stack, ctx, home):
    assert erasure.purge(ctx) == 0
    assert not home.exists()
    other = open_stack("work.log")
    other.remember("kept")
    erasure.forget(ctx, records.add(ctx, CANARY).id)
    erasure.purge(ctx)
    assert len(other.list()) == 1


def test_a_forgotten_memory_is_in_no_view_or_rebuild(m, ctx):
    record = m.remember(CANARY, key="bird")
    erasure.forget(ctx, record.short_id)
    m.reindex()
    assert m.search(CANARY) == m.load()["memories"] == forgetting.forgotten(ctx) == []
    assert records.list_records(ctx, archived=True) == []
    for read in (m.show, m.history, m.why, m.recover):
        with pytest.raises(NotFoundError):
            read(record.id)
    assert m.remember("another", key="bird").revision == 1


def test_a_marker_stops_the_source_and_its_copies_but_not_words_said_again(m, ctx, clock):
    message = {"id": "7", "conversation": "c", "text": "I am vegetarian", "time": "2026-01-01"}
    unnamed = {"id": "1", "text": "I live in Porto"}
    m.ingest([message, unnamed])
    erasure.forget(ctx, ids(m.list()))
    erasure.purge(ctx)
    copies = [message, message | {"conversation": "fork"}, unnamed]
    assert m.ingest(copies).erased == m.ingest(copies, scope="global").erased == 3
    assert m.ingest([message | {"text": "edited"}]).erased == 1
    later = [message | {"conversation": "d", "time": "2026-04-01"}, {"text": "I am vegetarian"}]
    assert m.ingest(later).added == 2
    assert m.ingest([unnamed | {"text": "another message with that id"}]).added == 1


def test_an_erased_note_stays_out_of_a_renamed_file_but_may_be_written_anew(m, ctx, workspace):
    for name in ("2026-01-01.md", "2026-01-01-copy.md", "2026-04-01.md"):
        (workspace / name).write_text("- The spare key is under the mat")
    m.ingest(workspace / "2026-01-01.md")
    erasure.forget(ctx, ids(m.list()))
    assert m.ingest(workspace / "2026-01-01-copy.md").erased == 1
    assert m.ingest(workspace / "2026-04-01.md").added == 1


def test_what_was_learned_and_erased_is_learned_again_only_from_later_words(m, ctx, clock):
    def say(conversation):
        said = {"conversation": conversation, "role": "user", "text": "I prefer tabs in Go."}
        m.ingest([said], embed=False)
        return m.raw_list()[0].id

    draft = Draft(content="I prefer tabs in Go.", derived_from=(say("spring"),))
    erasure.forget(ctx, m.remember(draft.content, derived_from=draft.derived_from).id)
    assert Lint(ctx, ctx.project()).fault(draft) == "duplicate"
    clock.advance(days=30)
    assert Lint(ctx, ctx.project()).fault(replace(draft, derived_from=(say("autumn"),))) is None


@pytest.mark.parametrize("with_related", [False, True])
def test_erasing_a_short_message_changes_nothing_else(m, ctx, with_related):
    m.ingest([{"conversation": "b", "text": "no"}])
    doomed = ids(m.list())
    kept = m.remember("no trailing commas")
    m.checkpoint("Ship it; no downtime")
    m.verify_memory(kept.id, "no doubt")
    with ctx.store.write():
        propose(ctx, Draft(content="I prefer no tabs"), None)
    erasure.forget(ctx, doomed, with_related=with_related)
    assert (ids(m.list()), m.checkpoint_load().task) == ({kept.id}, "Ship it; no downtime")
    assert len(m.suggestions.list()) == 1
    assert [entry.reason for entry in m.audit(operation="memory.verified")] == ["no doubt"]


def test_forget_lists_what_goes_with_a_memory_and_what_stays(m, cli):
    record = m.remember("Call Mira on +1 (415) 555-0134")
    m.records.edit(record.id, "Call Mira at noon", revision=1)
    alike = m.note("her number: 415.555.0134")
    m.note("her sister has 415 555 0199")
    m.verify_memory(record.id, "she picked up")
    m.checkpoint("Call Mira at noon, then lunch")
    said = cli("memory", "forget", "--yes", record.id).stderr
    assert "erased with it: 1 audit reason" in said
    assert "stays in, 1 checkpoint" in said
    assert f"memory forget {alike.short_id}\n" in said
    assert m.checkpoint_load().task == "Call Mira at noon, then lunch"
    assert ids(m.records.forget_containing("555-0134").same_detail) == {alike.id}


def test_nothing_that_leaves_the_store_confirms_a_guess(m, ctx, workspace, tmp_path):
    text = f"Door PIN: 4821 {CANARY}"
    (workspace / "notes.md").write_text(f"- {text}\n- Kept")
    m.import_file(io.BytesIO(json.dumps({"stack_id": "s", "notes": [{"content": text}]}).encode()))
    m.ingest(workspace / "notes.md")
    m.ingest([{"text": text}, {"conversation": text, "id": "1", "text": "hello"}])
    m.ingest(
        [{"conversation": "c", "text": text}, {"conversation": "c", "id": "4821", "text": "x"}]
    )
    m.remember(text)
    m.injector("talk").start()
    held = m.records.containing("4821").memories
    names = [name for one in held for name in (one.content, one.conversation, one.ref) if name]
    hashes = {*map(digest, names), *(one.origin for one in held if one.origin)}
    hashes |= {digest(f"note 1 {text}"), digest(f"{text} ")}
    m.records.forget_containing("4821")
    assert m.ingest(workspace / "notes.md").erased == 1
    m.export(tmp_path / "export")
    m.backup(tmp_path / "backup")
    for left in (tmp_path / "export", tmp_path / "backup"):
        data = left.read_bytes()
        assert [one for one in hashes if one[:8].encode() in data] == []
        assert b"canary" not in data
        assert ctx.store.db.marker_key() not in data
        assert ctx.store.db.marker_key().hex().encode() not in data


def test_related_follows_chains_and_finds_whole_phrases_only(m, ctx):
    raw = m.raw("where it began")
    episode = m.episode("tried it", "worked", derived_from=[raw.id])
    record = m.remember("Use the port.", derived_from=[episode.id])
    belief = m.belief_add("harbours matter", derived_from=[record.id])
    value = m.value("sea", "love the sea", derived_from=[belief.id])
    copy, once = m.raw("so USE the\nport, then"), m.note("use the port")
    records.edit(ctx, once.id, "no longer", revision=1)
    m.raw("use the portal")
    found = related(ctx, record.id)
    assert ids(found.sources) == {raw.id, episode.id}
    assert ids(found.derived) == {belief.id, value.id}
    assert ids(found.copies) == {copy.id, once.id}
    erasure.forget(ctx, record.id)
    assert len(m.list()) == 7
    assert [link.memory is None for link in m.why(belief.id)] == [False, True]


def test_forgetting_a_message_drops_the_checkpoint_that_quotes_its_start(m, ctx):
    m.ingest([{"conversation": "talk", "text": f"{CANARY} and so on at great length"}])
    checkpoints.save(ctx, f"{CANARY} and so...", conversation="talk")
    erasure.forget(ctx, ids(m.list()))
    assert ctx.store.checkpoints.all() == []


def test_what_is_private_to_someone_else_is_left_alone(m, ctx):
    theirs = replace(ctx, owner="other")
    private = records.add(theirs, "use tabs", scope="global")
    checkpoints.save(theirs, "use tabs")
    erasure.forget(ctx, records.add(ctx, "use tabs", scope="global").id, with_related=True)
    assert records.list_records(theirs) == [private]
    assert checkpoints.current(theirs).task == "use tabs"
    with pytest.raises(NotFoundError):
        erasure.forget(ctx, private.id)


def test_one_bad_id_erases_nothing_and_a_model_erases_nothing(m, ctx):
    model = ctx.acting_as("model")
    record = records.add(model, "a guess")
    with pytest.raises(NotFoundError):
        erasure.forget(ctx, [record.id, "zzz"])
    with pytest.raises(UsageError, match="a model cannot"):
        erasure.forget(model, record.id)
    with pytest.raises(UsageError, match="a model cannot"):
        erasure.purge(model)
    assert m.list() == [record]


def test_forgetting_a_text_reaches_all_that_holds_it(m, ctx, home, workspace):
    kept = m.remember("plum trees need sun")
    edited = records.edit(ctx, m.note(f"was {CANARY}").id, "harmless now", revision=1)
    archived = records.archive(ctx, m.remember(f"{CANARY} is the safe word").id, revision=1)
    tagged = m.remember("a bird", tags=[CANARY], scope="global")
    lesson = m.episode("log in", "worked", [f"type x{CANARY.upper()}y"])
    m.checkpoint(f"rotate {CANARY.title()}s tomorrow")
    forgetting.verify(ctx, kept.id, f"checked against my{CANARY}")
    with ctx.store.write():
        propose(ctx, Draft(content=f"Always mind {CANARY}x."), None)
    transcript = workspace / "s1.jsonl"
    transcript.touch()
    following.follow(ctx, "s1", transcript=str(transcript), seconds=5)
    transcript.write_text(jsonl(claude_line("1", "assistant", f"I used {CANARY}", workspace)))

    found = m.records.containing(CANARY)
    assert ids(found.memories) == ids([edited, archived, tagged, lesson, *m.raw_list()])
    assert (len(found.memories), found.checkpoints, found.suggestions, found.reasons) == (
        5,
        1,
        1,
        1,
    )
    assert ids(m.records.forget_containing(f" {CANARY.upper()}\n").memories) == ids(found.memories)
    following.catch_up(ctx)
    m.records.purge()
    assert (ids(m.list()), files_with(home)) == ({kept.id}, [])
    assert m.checkpoint_load().task == "rotate [forgotten]s tomorrow"
    assert not m.records.containing(CANARY)


def test_forgetting_a_text_spares_other_owners_and_refuses_a_model_or_a_short_text(m, ctx):
    theirs = replace(ctx, owner="other")
    private = records.add(theirs, CANARY, scope="global")
    checkpoints.save(theirs, CANARY)
    forgetting.verify(theirs, records.add(theirs, "shared").id, CANARY)
    assert not erasing.forget_containing(ctx, CANARY)
    assert (records.list_records(theirs, scope="global"), checkpoints.current(theirs).task) == (
        [private],
        CANARY,
    )
    with pytest.raises(UsageError, match="a model cannot"):
        erasing.forget_containing(ctx.acting_as("model"), CANARY)
    with pytest.raises(UsageError, match="at least 4"):
        erasing.forget_containing(ctx, " a b ")
