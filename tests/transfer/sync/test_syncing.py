import json
import shutil
import sqlite3
import time
from itertools import count

import pytest

from memstrata import ForbiddenError, MemstrataError, UsageError
from memstrata.transfer.sync import sending, sync_folder
from tests.exports import erase, texts
from tests.folders import files_in, holds, settle, sync

SAID = {"conversation": "monday", "id": "u1", "role": "user", "time": "2026-03-01T10:00:00Z"}
RULE = SAID | {"text": "From now on, always use pnpm and never npm."}


def port(stack):
    return next(memory for memory in stack.list() if memory.key == "port")


def written_by(stack, folder):
    """The files that a sync of the stack adds."""
    before = files_in(folder)
    stack.sync()
    return [path for path in files_in(folder) if path not in before]


def test_records_conversations_and_edits_travel_both_ways(pair):
    desk, laptop = pair
    desk.ingest([SAID | {"text": "Why does the build fail?"}])
    desk.remember("I like tea", scope="global")
    laptop.remember("port 9090", key="port")
    _, report, _ = sync(desk, laptop, desk)
    assert (report.sent, report.added, report.conflicts, len(report.machines)) == (1, 2, 0, 1)
    assert texts(desk) == texts(laptop) == ["I like tea", "Why does the build fail?", "port 9090"]
    assert [hit.memory.conversation for hit in laptop.search("build")] == ["monday"]


def test_a_machine_touches_only_its_own_files_and_repeats_nothing(pair, folder):
    desk, laptop = pair
    secret = desk.remember("The code is plumcanary")
    [file] = written_by(desk, folder)
    before = files_in(file.parent)
    assert laptop.sync().sent == 0
    erase(laptop, secret)
    [problem] = laptop.sync().problems
    assert str(file.parent) in problem
    assert files_in(file.parent) == before


def test_stacks_of_other_names_stay_apart(pair, machine, folder):
    work = machine("laptop", stack_id="work")
    work.remember("Only for work")
    assert work.sync(folder).machines == []
    settle(folder, *pair)
    assert (texts(work), texts(pair[0])) == (["Only for work"], ["port 8080"])


def test_what_is_private_to_another_owner_stays_behind(pair, machine, folder):
    machine("desk", owner="ana").remember("Ana likes tea", scope="global")
    settle(folder, *pair)
    assert not holds(folder, "Ana likes")
    with pytest.raises(UsageError, match="another owner syncs"):
        machine("desk", owner="ana").sync(folder)


def test_a_checkpoint_shows_on_the_other_machine_and_the_next_one_follows_it(pair, machine):
    desk, laptop = pair
    desk.checkpoint("Write the parser")
    sync(desk, laptop)
    assert "Write the parser" in laptop.load_text()
    assert machine("laptop", "blog").checkpoint_load() is None
    laptop.checkpoint("Test the parser")
    sync(laptop, desk)
    assert desk.checkpoint_load().task == laptop.checkpoint_load().task == "Test the parser"
    desk.checkpoint_clear()
    sync(desk, laptop)
    assert desk.checkpoint_load() is laptop.checkpoint_load() is None


def test_checkpoints_saved_apart_are_both_shown_until_the_next(pair, folder):
    desk, laptop = pair
    desk.checkpoint("Refunds", pending=["call Ann"])
    laptop.checkpoint("Styles")
    settle(folder, *pair)
    for stack in pair:
        for shown in (stack.load_text(), stack.checkpoint_load().text, str(stack.load())):
            assert all(words in shown for words in ("Refunds", "call Ann", "Styles", "elsewhere"))
    laptop.checkpoint("Both done")
    settle(folder, *pair)
    assert [stack.checkpoint_load().text for stack in pair] == ["Both done"] * 2


def test_a_checkpoint_outside_any_project_shows_on_the_other_machine(open_stack, tmp_path, folder):
    stacks = []
    for name in ("desk", "laptop"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "machine").write_text(name)
        stacks.append(
            open_stack(workspace=tmp_path / "user", home=tmp_path / name, database_url="")
        )
    stacks[0].checkpoint("Plan the trip")
    for stack in stacks:
        stack.sync(folder)
    assert stacks[1].checkpoint_load().task == "Plan the trip"


def test_a_replaced_checkpoint_leaves_the_folder(pair, folder):
    for task in ("Try the code plumcanary", "Go home"):
        pair[0].checkpoint(task)
        pair[0].sync()
        assert holds(folder, task)
    assert not holds(folder, "plumcanary")


@pytest.mark.parametrize("met_before", [True, False])
def test_a_merge_of_projects_travels(pair, machine, folder, met_before):
    desk, laptop = pair
    blogs = [machine(name, "blog") for name in ("desk", "laptop")]
    blogs[0].remember("Styles use Less", key="styles")
    blogs[1].remember("Posts are in Markdown")
    if met_before:
        settle(folder, desk, laptop)
    desk.projects.merge("shop", "blog")
    blogs[0].remember("Styles use Sass", key="styles")
    blogs[1].remember("Drafts are hidden")
    settle(folder, desk, laptop)
    for stack in (*pair, *blogs):
        assert len(stack.projects.list()) == 1
        assert len(stack.list()) == 4
        assert "Sass" in stack.load_text()


def test_a_project_that_was_split_off_is_not_merged_back(pair, folder):
    desk, _ = pair
    desk.projects.new(force=True)
    desk.remember("A fresh start")
    settle(folder, *pair)
    assert [memory.content for memory in desk.list()] == ["A fresh start"]


@pytest.mark.parametrize("eraser", [0, 1])
def test_erased_text_leaves_every_file_after_a_sync_on_each_machine(pair, folder, eraser):
    desk, laptop = pair
    kept = desk.remember("Keep this")
    secret = desk.remember("The code is plumcanary", key="code")
    desk.checkpoint("Try plumcanary at the door")
    sync(desk, laptop)
    laptop.remember("The code is plumcanary, then hash", key="code")
    laptop.remember("It was plumcanary all along", key="code", author="model")
    sync(laptop, desk)
    for file in files_in(folder):
        shutil.copy(file, file.with_name(f"{file.stem} (conflicted copy 2026-03-02).jsonl"))
    assert holds(folder, "plumcanary")
    pair[eraser].records.forget_containing("plumcanary")
    sync(pair[eraser], pair[1 - eraser])
    assert not holds(folder, "plumcanary")
    assert holds(folder, secret.id)
    assert texts(desk) == texts(laptop) == [kept.content, "port 8080"]
    assert not any("plumcanary" in stack.load_text() or stack.suggestions.list() for stack in pair)


def test_a_deleted_file_that_the_replicator_brings_back_is_deleted_again(pair, folder):
    desk, _ = pair
    secret = desk.remember("The code is plumcanary")
    [file] = written_by(desk, folder)
    data = file.read_bytes()
    erase(desk, secret)
    desk.sync()
    file.write_bytes(data)
    desk.sync()
    assert not holds(folder, "plumcanary")


def test_words_said_again_after_an_erasure_stay_though_the_clock_is_behind(pair, folder):
    desk, laptop = pair
    erase(desk, desk.remember("Deploys need the VPN"))
    sync(desk, laptop)
    laptop.remember("Deploys need the VPN")
    settle(folder, laptop, desk)
    assert texts(desk) == texts(laptop) == ["Deploys need the VPN", "port 8080"]


@pytest.mark.parametrize("ref", ["u1", "an id that may hold words"])
def test_what_both_machines_learned_from_one_message_is_one_record(pair, folder, ref):
    earlier = SAID | {"id": "u0", "text": "Hello"}
    for stack, before in zip(pair, ([], [earlier]), strict=True):
        stack.ingest([*before, RULE | {"id": ref}])
        assert len(stack.list("preference")) == 1
    settle(folder, *pair)
    for stack in pair:
        [message] = [one for one in stack.list("raw") if one.ref == ref]
        [rule] = stack.list("preference")
        assert (rule.derived_from, stack.suggestions.list()) == ((message.id,), [])
    erase(pair[1], message)
    sync(pair[1], pair[0])
    assert not holds(folder, "pnpm")


def test_what_was_learned_there_from_a_message_erased_here_does_not_come_in(pair, machine, folder):
    desk, laptop = machine("desk", learning="off"), pair[1]
    desk.ingest([RULE])
    sync(desk, laptop)
    assert len(laptop.list("preference")) == 1
    erase(desk, desk.list("raw")[0])
    desk.sync()
    assert texts(desk) == ["port 8080"]
    laptop.sync()
    assert not holds(folder, "pnpm")


def test_what_both_machines_suggest_from_one_message_is_asked_once(pair, machine, folder):
    pair = [machine(name, learning="suggest") for name in ("desk", "laptop")]
    for stack in pair:
        stack.ingest([RULE])
    settle(folder, *pair)
    [suggestion] = pair[0].suggestions.list()
    pair[0].suggestions.dismiss(suggestion.id)
    settle(folder, *pair)
    assert pair[1].suggestions.list() == []


def test_the_same_fact_told_to_both_is_one(pair, folder):
    for stack in pair:
        stack.remember("Deploys need the VPN")
    settle(folder, *pair)
    assert texts(pair[0]) == texts(pair[1]) == ["Deploys need the VPN", "port 8080"]


@pytest.mark.parametrize("key", ["port", "new"])
@pytest.mark.parametrize("answer", ["accept", "dismiss"])
def test_a_conflict_keeps_both_texts_and_is_answered_once(pair, folder, clock, key, answer):
    desk, laptop = pair
    desk.remember("It is 1111", key=key)
    laptop.remember("It is 2222", key=key)
    laptop.remember("Only there")
    assert sum(report.conflicts for report in sync(desk, laptop, desk)) == 1
    assert texts(desk) == texts(laptop)
    assert {"It is 1111", "Only there"} <= set(texts(desk))
    clock.advance(days=30)
    [here], [there] = desk.suggestions.list(), laptop.suggestions.list()
    assert (here.id, here.draft.content) == (there.id, "It is 2222")
    getattr(desk.suggestions, answer)(here.id)
    settle(folder, desk, laptop)
    [stands] = [one for one in laptop.list() if one.key == key]
    assert stands.content == ("It is 2222" if answer == "accept" else "It is 1111")
    assert (stands.author, laptop.suggestions.list()) == ("user", [])


def test_a_machine_that_was_away_is_not_asked_about_what_was_over_before_it_heard(pair, folder):
    desk, laptop = pair
    laptop.remember("The host is beta", key="host")
    gone = desk.remember("The host is alpha", key="host")
    desk.sync()
    desk.forget_execute(gone.id)
    desk.sync()
    settle(folder, laptop, desk)
    assert texts(desk) == ["The host is beta", "port 8080"]
    assert desk.suggestions.list() == []


def test_the_losing_side_can_be_taken_after_the_other_is_archived(pair, folder):
    desk, laptop = pair
    desk.remember("port 1111", key="port")
    laptop.remember("port 2222", key="port")
    settle(folder, desk, laptop)
    desk.forget_execute(port(desk).id)
    desk.suggestions.accept(desk.suggestions.list()[0].id)
    assert texts(desk) == ["port 2222"]


def test_changes_that_do_not_clash_are_joined_without_a_question(pair, folder):
    desk, laptop = pair
    desk.remember("port 8080", key="port", tags=["network"], protected=True)
    laptop.remember("port 9090", key="port")
    settle(folder, desk, laptop)
    for stack in pair:
        joined = port(stack)
        assert (joined.content, joined.tags, joined.protected) == ("port 9090", ("network",), True)
        assert stack.suggestions.list() == []


def test_an_edit_outlives_an_archiving_which_waits_in_the_inbox(pair, folder):
    desk, laptop = pair
    desk.forget_execute(port(desk).id)
    laptop.remember("port 9090", key="port")
    settle(folder, desk, laptop)
    assert texts(desk) == ["port 9090"]
    assert [one.action for one in desk.suggestions.list()] == ["archive"]


def test_the_users_word_stands_over_a_models_later_one(pair, folder):
    desk, laptop = pair
    laptop.remember("Use pnpm", key="manager")
    desk.remember("Use npm", key="manager", author="model")
    settle(folder, desk, laptop)
    assert texts(desk) == texts(laptop) == ["Use pnpm", "port 8080"]


def test_what_faded_on_one_machine_stays_if_it_is_used_on_the_other(pair, clock):
    desk, laptop = pair
    note = desk.note("The printer is upstairs")
    sync(desk, laptop)
    clock.advance(days=400)
    assert [one.id for one in desk.forget_run()] == [note.id]
    laptop.note("The printer is upstairs")
    sync(desk, laptop)
    assert note.content in texts(laptop)


def test_a_half_copied_file_waits_and_holds_up_nothing_else(pair, folder):
    desk, laptop = pair
    desk.remember("First")
    [file] = written_by(desk, folder)
    desk.remember("Second")
    desk.sync()
    data = file.read_bytes()
    for part in (b"", data[:-1], data[: data.index(b"\n") + 1], bytes(len(data))):
        file.write_bytes(part)
        [problem] = laptop.sync().problems
        assert "not arrived whole" in problem
    assert texts(laptop) == ["Second", "port 8080"]
    copy = file.with_name(f"{file.stem}.sync-conflict-20260302-090000-ABCDEFG.jsonl")
    copy.write_bytes(data.replace(b"\n", b"\r\n"))
    assert laptop.sync().problems == []
    assert "First" in texts(laptop)


def test_a_memory_waits_for_the_file_that_brings_its_source(pair, folder):
    desk, laptop = pair
    source = desk.remember("Bed four reads low")
    desk.remember("Probes drift", derived_from=[source.id])
    desk.sync()
    desk.remember("Unrelated")
    desk.remember("Probes drift in winter", derived_from=[source.id])
    desk.sync()
    hidden = {path: data for path, data in files_in(folder).items() if b"Bed four" in data}
    for path in hidden:
        path.unlink()
    assert "have not arrived" in laptop.sync().problems[0]
    assert "Unrelated" in texts(laptop)
    for path, data in hidden.items():
        path.write_bytes(data)
    assert laptop.sync().problems == []
    assert texts(laptop) == texts(desk)


def test_sources_that_circle_hold_up_nothing_else(pair):
    desk, laptop = pair
    one, other = desk.remember("One"), desk.remember("Other")
    sync(desk, laptop)
    desk.remember("One", derived_from=[other.id])
    laptop.remember("Other", derived_from=[one.id])
    desk.remember("Unrelated")
    _, report = sync(desk, laptop)
    assert "circular" in report.problems[0]
    assert "Unrelated" in texts(laptop)


@pytest.mark.parametrize("harm", ["cut", "deleted"])
def test_a_machine_writes_its_damaged_files_again(pair, machine, folder, harm):
    for file in files_in(folder):
        file.write_bytes(file.read_bytes()[:50]) if harm == "cut" else file.unlink()
    sync(*pair)
    new = machine("new")
    assert new.sync(folder).problems == []
    assert texts(new) == ["port 8080"]


def test_deleting_a_retired_machines_files_loses_nothing(pair, machine, folder):
    desk, laptop = pair
    desk.remember("From the old desk")
    [file] = written_by(desk, folder)
    laptop.sync()
    shutil.rmtree(file.parent)
    laptop.sync()
    new = machine("new")
    new.sync(folder)
    assert texts(new) == ["From the old desk", "port 8080"]


def test_a_copied_data_folder_becomes_another_machine(pair, machine, folder, tmp_path):
    desk, laptop = pair
    laptop.close()
    shutil.copytree(tmp_path / "laptop", tmp_path / "copy")
    stacks = [desk, machine("laptop"), machine("copy")]
    secret = stacks[2].remember("The code is plumcanary")
    stacks[1].remember("From the laptop")
    settle(folder, *stacks)
    assert holds(folder, "plumcanary")
    erase(desk, secret)
    settle(folder, *stacks)
    assert [texts(stack) for stack in stacks] == [["From the laptop", "port 8080"]] * 3
    assert not holds(folder, "plumcanary")


def test_a_sync_that_dies_after_writing_a_file_loses_nothing(pair, folder, monkeypatch):
    desk, laptop = pair
    secret, write = desk.remember("The code is plumcanary"), sync_folder.write
    desk.remember("Keep this")
    with monkeypatch.context() as patch:
        patch.setattr(sync_folder, "write", lambda *args: write(*args) and 1 / 0)
        with pytest.raises(ZeroDivisionError):
            desk.sync()
    assert holds(folder, "plumcanary")
    erase(desk, secret)
    sync(desk, laptop)
    assert not holds(folder, "plumcanary")
    assert texts(laptop) == ["Keep this", "port 8080"]


def test_small_files_are_gathered_and_large_changes_are_cut(pair, machine, folder, monkeypatch):
    monkeypatch.setattr(sending, "_MOST_SMALL_FILES", 3)
    monkeypatch.setattr(sending, "FILE_ITEMS", 10)
    desk, _ = pair
    for number in range(25):
        desk.remember(f"Fact {number}")
        desk.sync()
    assert 3 <= len(files_in(folder)) <= 10
    new = machine("new")
    new.sync(folder)
    assert texts(new) == texts(desk)


@pytest.mark.sqlite_only
def test_the_databases_work_follows_what_changed(machine, folder, monkeypatch):
    steps, connect = count(), sqlite3.connect

    def counting(*args, **options):
        connection = connect(*args, **options)
        connection.set_progress_handler(lambda: next(steps) < 0, 100)
        return connection

    monkeypatch.setattr(sqlite3, "connect", counting)
    desk, laptop = machine("desk"), machine("laptop")
    work = []
    for size in (100, 1500):
        desk.ingest(
            [SAID | {"id": f"m{n}", "role": "assistant", "text": f"Done {n}"} for n in range(size)]
        )
        for stack in (desk, laptop, desk):
            stack.sync(folder)
        [message] = desk.list("raw", limit=1)
        for number in range(10):
            desk.remember(
                f"Fact {size} {number}", key=f"{size} {number}", derived_from=[message.id]
            )
        before = next(steps)
        assert sync(desk, laptop)[1].added == 10
        work.append(next(steps) - before)
    assert work[1] < 1.3 * work[0]


def test_a_file_of_a_later_version_is_named_and_left(pair, folder, monkeypatch):
    desk, laptop = pair
    desk.remember("From the future")
    with monkeypatch.context() as patch:
        patch.setattr(sync_folder, "VERSION", 2)
        desk.sync()
    assert "upgrade" in laptop.sync().problems[0]


def test_a_folder_that_is_gone_is_not_made_again_unasked(pair, folder):
    desk, _ = pair
    shutil.rmtree(folder)
    with pytest.raises(MemstrataError, match="is not there"):
        desk.sync()
    assert "is not there" in desk.status()["sync"]["problems"][0]
    desk.sync(folder)
    assert holds(folder, "port 8080")


def test_sync_can_be_turned_off_and_moved(pair, folder, tmp_path):
    desk, _ = pair
    assert desk.sync_off() == str(folder)
    desk.remember("While off")
    assert desk.status()["sync"] is None
    with pytest.raises(UsageError, match="not set up"):
        desk.sync()
    assert desk.sync(tmp_path / "other").sent == 2


@pytest.mark.parametrize("how", ["moved", "off", "erased while off"])
def test_a_machine_that_is_set_up_again_still_erases_from_its_files(pair, folder, tmp_path, how):
    desk, _ = pair
    secret = desk.remember("The code is plumcanary")
    desk.sync()
    if how == "moved":
        folder = folder.rename(tmp_path / "moved")
    else:
        desk.sync_off()
    if how != "erased while off":
        desk.sync(folder)
    erase(desk, secret)
    assert desk.sync(folder).problems == []
    assert not holds(folder, "plumcanary")
    pair[1].sync(folder)
    assert texts(pair[1]) == texts(desk) == ["port 8080"]


def test_a_copied_data_folder_is_set_up_under_a_name_of_its_own(pair, machine, folder, tmp_path):
    desk, laptop = pair
    laptop.remember("From the laptop")
    laptop.sync()
    laptop.sync_off()
    laptop.close()
    shutil.copytree(tmp_path / "laptop", tmp_path / "copy")
    for name in ("laptop", "copy"):
        (stack := machine(name)).remember(f"Later, from the {name}")
        stack.sync(folder)
    assert len(desk.sync().machines) == 2


def test_bad_folders_and_a_model_are_refused(m, open_stack, home, tmp_path):
    (tmp_path / "file").touch()
    for folder in ("", "https://example.com/x", tmp_path / "file", home, "a\0b", "~nobody-at-all"):
        with pytest.raises(UsageError):
            m.sync(folder)
    with pytest.raises(ForbiddenError):
        open_stack(author="model").sync(tmp_path / "folder")


def test_the_commands_say_when_it_ran_and_that_the_text_is_readable(cli, folder):
    cli("remember", "port 8080")
    done = cli("sync", folder)
    assert "readable text" in done.stderr
    assert "1 sent" in done.stdout
    assert "last ran 20" in cli("status").stdout
    [check] = [one for one in cli.json("doctor")["checks"] if one["name"] == "sync"]
    assert (check["status"], check["detail"][:11]) == ("ok", "last ran 20")


@pytest.mark.parametrize("event", ["SessionStart", "Stop", "SessionEnd"])
def test_a_hook_starts_a_sync_and_does_not_wait_for_it(cli, run, folder, home, workspace, event):
    from filelock import FileLock

    cli("sync", folder)
    cli("remember", "port 8080")
    before = cli.json("status")["sync"]["last_run"]
    given = {"hook_event_name": event, "session_id": "s", "cwd": str(workspace)}
    with FileLock(home / "default.sync.lock"):
        run("hook", "claude-code", input=json.dumps(given))
        assert not holds(folder, "port 8080")
    deadline = time.monotonic() + 120
    while cli.json("status")["sync"]["last_run"] == before:
        assert time.monotonic() < deadline
        time.sleep(0.1)
    assert holds(folder, "port 8080")
