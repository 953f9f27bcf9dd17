import json
import random
from datetime import timedelta
from itertools import permutations

import pytest

from memstrata import UsageError
from memstrata.learning import epochs
from tests.exports import erase, exported, imported, merged, texts


@pytest.fixture
def pair(m, open_elsewhere):
    """Two machines that start from one keyed memory."""
    m.remember("port 8080", key="port")
    other = open_elsewhere()
    imported(other, exported(m))
    return m, other


def port(stack):
    return next(memory for memory in stack.list() if memory.key == "port")


def history(stack):
    versions = sorted(stack.history(port(stack).id), key=lambda version: version.revision)
    return [version.content for version in versions]


def test_a_used_stack_is_refused_without_merge(pair):
    with pytest.raises(UsageError, match=r"already has content.*ingest.*--merge"):
        imported(pair[0], exported(pair[1]))


def test_new_memories_are_added_and_changed_ones_move_forward(pair):
    here, there = pair
    here.remember("Only here")
    there.remember("Only there")
    there.remember("port 9090", key="port")
    there.remember("port 9191", key="port")
    assert merged(here, there).outcomes == {"added": 1, "updated": 1}
    assert texts(here) == ["Only here", "Only there", "port 9191"]
    assert history(here) == ["port 8080", "port 9090", "port 9191"]
    assert [hit.memory.content for hit in here.search("9191")] == ["port 9191"]


def test_merging_again_changes_nothing(pair):
    here, there = pair
    there.remember("port 9090", key="port")
    there.remember("port 1", key="port", author="model")
    there.checkpoint("Task")
    merged(here, there)
    once = exported(here)
    assert merged(here, there).outcomes == {"unchanged": 1}
    assert exported(here) == once


def test_an_older_export_does_not_undo_a_change(pair):
    here, there = pair
    here.remember("port 9090", key="port")
    assert not merged(here, there).conflicts
    assert texts(here) == ["port 9090"]


def test_a_change_on_both_sides_is_reported_and_the_rest_is_merged(pair):
    here, there = pair
    here.remember("port 1111", key="port")
    for text in ("port 2222", "port 3333"):
        there.remember(text, key="port")
    there.remember("Only there")
    ((cause, ours, theirs),) = merged(here, there).conflicts
    assert (cause, ours.content, theirs.content) == ("revision", "port 1111", "port 3333")
    assert texts(here) == ["Only there", "port 1111"]


@pytest.mark.parametrize(("side", "winner"), [("ours", "port 1111"), ("theirs", "port 2222")])
def test_a_settled_conflict_keeps_both_texts_and_stays_settled(pair, side, winner):
    here, there = pair
    here.remember("port 1111", key="port")
    there.remember("port 2222", key="port")
    reports = [merged(here, there, prefer=side), merged(here, there), merged(there, here)]
    assert not any(report.conflicts for report in reports)
    assert texts(here) == texts(there) == [winner]
    assert {"port 1111", "port 2222"} <= set(history(here)) & set(history(there))


def test_an_export_edited_by_hand_is_a_conflict_and_not_ignored(pair):
    here, there = pair
    edited = exported(there).replace("8080", "8081")
    assert imported(here, edited, merge=True).conflicts
    imported(here, edited, merge=True, prefer="theirs")
    assert history(here) == ["port 8080", "port 8081"]


def test_two_memories_with_one_key_conflict(pair):
    here, there = pair
    ours = here.remember("host alpha", key="host")
    there.note("About the host", derived_from=[there.remember("host beta", key="host").id])
    assert [conflict.cause for conflict in merged(here, there).conflicts] == ["key"]
    assert "host beta" not in texts(here)
    merged(here, there, prefer="theirs")
    assert "host beta" in texts(here)
    assert here.show(ours.id).state == "archived"


def test_a_key_that_a_later_record_frees_is_no_conflict(pair):
    here, there = pair
    first = port(there)
    there.forget_execute(first.id, "moved")
    second = there.remember("port 9090", key="port")
    merged(here, there)
    there.forget_execute(second.id, "moved back")
    there.recover(first.id)
    assert not merged(here, there).conflicts
    assert texts(here) == ["port 8080"]


def test_what_was_erased_here_is_never_revived(pair):
    here, there = pair
    there.remember("plumcanary42", key="port")
    there.remember("plumcanary42 again", key="port", author="model")
    there.verify_memory(port(there).id, "saw plumcanary42")
    erase(here, port(here))
    assert merged(here, there, prefer="theirs").outcomes == {"withheld": 1}
    assert "plumcanary42" not in exported(here)


def test_what_both_machines_were_told_is_erased_on_both_but_said_later_it_stays(pair, clock):
    here, there = pair
    there.note("A conclusion", derived_from=[there.remember("plumcanary42").id])
    clock.advance(minutes=1)
    erase(here, here.remember("plumcanary42"))
    assert merged(here, there).outcomes["withheld"] == 1
    merged(there, here)
    assert "plumcanary42" not in exported(here) + exported(there)
    clock.advance(minutes=1)
    there.remember("plumcanary42")
    merged(here, there)
    assert texts(here) == texts(there) == ["A conclusion", "plumcanary42", "port 8080"]


def test_a_copy_that_the_user_kept_is_not_erased_by_way_of_the_other_machine(pair, clock):
    here, there = pair
    doomed = here.remember("plumcanary42")
    merged(there, here)
    here.remember("plumcanary42", key="kept")
    clock.advance(minutes=1)
    erase(here, doomed)
    for stack, other in ((there, here), (here, there), (there, here)):
        merged(stack, other)
        assert texts(stack) == ["plumcanary42", "port 8080"]


def test_a_text_erased_here_leaves_all_that_held_it_there(pair):
    here, there = pair
    here.remember("port 1, login plumcanary", key="port", author="model")
    here.checkpoint("rotate plumcanary, then figcanary", ["tell Ana"])
    here.verify_memory(port(here).id, "saw plumcanary")
    merged(there, here)
    old = exported(there)
    here.records.forget_containing("plumcanary")
    there.records.forget_containing("figcanary")
    merged(there, here)
    merged(here, there)
    for stack in pair:
        imported(stack, old, merge=True)
        assert "canary" not in exported(stack)
        assert stack.checkpoint_load().pending == ("tell Ana",)


def test_a_cleared_checkpoint_stays_cleared_and_a_later_one_wins_whatever_the_clock(pair, clock):
    here, there = pair
    here.checkpoint("First")
    merged(there, here)
    here.checkpoint_clear()
    merged(here, there)
    merged(there, here)
    assert here.checkpoint_load() is there.checkpoint_load() is None
    clock.advance(days=-1)
    there.checkpoint("Second")
    merged(here, there)
    assert here.checkpoint_load().task == "Second"


@pytest.mark.parametrize(("side", "winner"), [("ours", "host alpha"), ("theirs", "host beta")])
def test_a_settled_key_stays_settled_both_ways(pair, side, winner):
    here, there = pair
    here.remember("host alpha", key="host")
    there.remember("host beta", key="host")
    reports = [merged(here, there, prefer=side), merged(there, here), merged(here, there)]
    assert not any(report.conflicts for report in reports)
    assert texts(here) == texts(there) == [winner, "port 8080"]
    assert len(here.forget_list()) == len(there.forget_list()) == 1


def test_machines_that_settle_a_key_differently_are_told_and_lose_neither_text(pair):
    here, there = pair
    here.remember("host alpha", key="host")
    there.remember("host beta", key="host")
    early = exported(here)
    merged(here, there, prefer="ours")
    imported(there, early, merge=True, prefer="ours")
    assert merged(here, there).conflicts
    assert "host alpha" in texts(here)


def test_the_same_change_on_both_machines_is_no_conflict(pair):
    for stack in pair:
        stack.remember("port 9090", key="port")
    here, there = pair
    assert not merged(here, there).conflicts + merged(there, here).conflicts
    assert port(here).version == port(there).version


@pytest.mark.parametrize("given_id", ["1", None])
@pytest.mark.parametrize("met_before", [True, False])
@pytest.mark.parametrize("fate", ["erased", "archived", "edited"])
def test_a_message_that_both_machines_captured_shares_its_fate(pair, fate, met_before, given_id):
    for stack in pair:
        stack.ingest([{"id": given_id, "conversation": "c", "text": "Bed four"}])
    here, there = pair
    if met_before:
        merged(here, there)
    (message,) = here.raw_list()
    if fate == "erased":
        erase(here, message)
    elif fate == "archived":
        here.forget_execute(message.id)
    else:
        here.records.edit(message.id, "Bed five", revision=message.revision)
    merged(there, here)
    if fate == "erased" and not (met_before or given_id):
        # Only the machine that erased it can recognise it.
        merged(here, there)
        merged(there, here)
    assert not merged(here, there).conflicts
    assert texts(here) == texts(there) == ["Bed five"] * (fate == "edited") + ["port 8080"]


def test_one_persons_file_neither_changes_nor_shows_what_is_private_to_another(open_stack):
    ana, bob = open_stack(owner="ana"), open_stack(owner="bob")
    secret = ana.remember("First", key="k", scope="global")
    edited = exported(ana).replace("First", "Forged")
    report = imported(bob, edited, merge=True, prefer="theirs")
    assert (report.outcomes, report.conflicts) == ({"declined": 1}, [])
    assert ana.show(secret.id).content == "First"


def test_an_erasure_spreads_even_over_a_change(pair):
    here, there = pair
    here.remember("port 9090", key="port")
    erase(there, port(there))
    assert merged(here, there, dry_run=True).items == [("erase", "port 9090")]
    assert merged(here, there).outcomes == {"erased": 1}
    assert "port 8080" not in exported(here)
    assert texts(here) == []


def test_reads_on_the_other_machine_count_here(m, open_elsewhere, clock):
    note, there = m.note("Fading"), open_elsewhere()
    imported(there, exported(m))
    clock.advance(days=50)
    read = there.record_access(note.id)
    merged(m, there)
    assert (m.show(note.id).strength, m.show(note.id).access_count) == (read.strength, 1)


@pytest.fixture
def used_here(m, open_elsewhere, clock):
    """A note that is read on this machine and has gone dormant on the other."""
    note, there = m.note("Kiwis ripen in May"), open_elsewhere()
    imported(there, exported(m))
    for _ in range(20):
        clock.advance(days=10)
        note = m.record_access(note.id)
    return note, there


@pytest.mark.parametrize("first", ["here", "there", "both at once"])
def test_what_faded_there_stays_active_if_it_is_in_use_here(m, used_here, first):
    note, there = used_here
    assert len(there.forget_run()) == 1
    early = exported(m)
    if first == "there":
        merged(there, m)
    merged(m, there)
    assert m.show(note.id).strength == note.strength
    if first == "both at once":
        imported(there, early, merge=True)
    for stack, other in ((there, m), (m, there)):
        assert not merged(stack, other).conflicts
    assert m.show(note.id) == there.show(note.id)
    assert there.show(note.id).strength == note.strength


def test_what_the_user_retired_there_is_archived_though_it_is_in_use_here(m, used_here):
    note, there = used_here
    there.forget_execute(note.id)
    merged(m, there)
    merged(there, m)
    assert texts(m) == texts(there) == []


def test_what_faded_on_both_machines_is_archived(m, used_here, clock):
    _, there = used_here
    clock.advance(days=400)
    there.forget_run()
    merged(m, there)
    assert texts(m) == []


def test_clones_of_one_repository_are_one_project(open_elsewhere, git, tmp_path):
    machines = []
    for name in ("desk", "laptop"):
        clone = git(tmp_path / name, "init")
        git(clone, "remote", "add", "origin", "git@example.com:team/app.git")
        machines.append(open_elsewhere(workspace=clone))
        machines[-1].remember(f"From the {name}")
    merged(*machines)
    assert sorted(one.content for one in machines[0].list()) == ["From the desk", "From the laptop"]
    assert len(json.loads(exported(machines[0]))["projects"]) == 1


def test_a_message_captured_on_both_machines_is_kept_once(pair):
    for stack in pair:
        stack.ingest([{"id": "1", "conversation": "c", "text": "Bed four"}], embed=False)
    here, there = pair
    derived = there.note("Check the bed", derived_from=[there.raw_list()[0].id])
    merged(here, there)
    (message,) = here.raw_list()
    assert here.show(derived.id).derived_from == (message.id,)


@pytest.fixture
def maintained(m, open_elsewhere):
    """Two machines that have each consolidated the same episodes."""
    for service in ("billing", "search", "auth"):
        m.episode(f"Deploy {service}", "It timed out", ["Connect to the VPN first"])
    there = open_elsewhere()
    imported(there, exported(m))
    for stack in (m, there):
        stack.maintain()
    return m, there


def test_what_both_machines_consolidated_is_kept_once(maintained):
    here, there = maintained
    derived = there.note("Ask for VPN access", derived_from=[there.list("long_term")[0].id])
    for stack, other in ((here, there), (there, here), (here, there)):
        assert not merged(stack, other).conflicts
        assert [one.content for one in stack.list("long_term")] == ["Connect to the VPN first"]
    assert here.show(derived.id).derived_from == (here.list("long_term")[0].id,)


def test_a_consolidated_memory_that_faded_here_gains_from_its_twins_use(maintained, clock):
    here, there = maintained
    clock.advance(weeks=60)
    read = there.long_term.get(there.list("long_term")[0].id)
    here.maintain()
    merged(here, there)
    assert [one.strength for one in here.list("long_term")] == [read.strength]


@pytest.mark.parametrize(
    "authors", [(None, None), ("user", None), (None, "user"), ("model", "user")]
)
def test_an_epoch_that_both_machines_closed_is_one_epoch(maintained, clock, authors):
    for stack, author in zip(maintained, authors, strict=True):
        clock.advance(days=31)
        stack.maintain()
        if author:
            epochs.write_summary(stack._ctx.acting_as(author), f"By the {author}")
    here, there = maintained
    merged(here, there)
    merged(there, here)
    assert [epoch.ended_at for epoch in here.epoch_list()] == [clock.now]
    assert here.epoch_list() == there.epoch_list()
    assert [one.content for one in here.summary_list()] == ["By the user"] * any(authors)


def test_the_newer_checkpoint_wins(pair, clock):
    here, there = pair
    here.checkpoint("Older")
    clock.advance(hours=1)
    there.checkpoint("Newer")
    merged(there, here)
    merged(here, there)
    assert here.checkpoint_load().task == there.checkpoint_load().task == "Newer"


def test_a_preview_agrees_with_the_merge_and_changes_nothing(pair):
    here, there = pair
    here.remember("port 1111", key="port")
    there.remember("port 2222", key="port")
    there.remember("Only there")
    before = exported(here)
    preview = merged(here, there, dry_run=True)
    assert exported(here) == before
    done = merged(here, there)
    assert (preview.outcomes, preview.conflicts) == (done.outcomes, done.conflicts)
    assert preview.items == [("fact", "Only there")]


@pytest.mark.parametrize("seed", range(8))
def test_two_machines_agree_after_a_merge_each_way(pair, seed, clock):
    chance = random.Random(seed)
    for step in range(30):
        clock.advance(minutes=1)
        stack, other = chance.sample(pair, 2)
        held = stack.list()
        match chance.randrange(8):
            case 0 if held:
                erase(stack, chance.choice(held))
            case 1 if held:
                stack.forget_execute(chance.choice(held).id)
            case 2:
                merged(stack, other, prefer=chance.choice([None, "ours", "theirs"]))
            case _:
                stack.remember(f"Text {step}.", key=chance.choice(["port", "host", None]))
    here, there = pair
    merged(here, there, prefer="theirs")
    assert not merged(there, here).conflicts
    assert texts(here) == texts(there)


@pytest.mark.parametrize("seed", range(4))
def test_three_machines_agree_though_their_clocks_do_not(m, open_elsewhere, clock, seed):
    chance = random.Random(seed)
    m.remember("port 8080", key="port")
    skews = [timedelta(days=-3), timedelta(hours=5)]
    stacks = [m, *(open_elsewhere(clock=lambda skew=skew: clock() + skew) for skew in skews)]
    for stack in stacks[1:]:
        imported(stack, exported(m))
    for step in range(50):
        clock.advance(minutes=1)
        stack, other = chance.sample(stacks, 2)
        held, said = stack.list(), chance.randrange(4)
        match chance.randrange(10):
            case 0 if held:
                erase(stack, chance.choice(held))
            case 1 if held:
                stack.forget_execute(chance.choice(held).id)
            case 2 | 3:
                merged(stack, other, prefer=chance.choice([None, "ours", "theirs"]))
            case 4 | 5:
                stack.ingest([{"conversation": "c", "id": said, "text": f"Message {said}"}])
            case 6:
                stack.checkpoint(f"Task {step}") if said else stack.checkpoint_clear()
            case _:
                stack.remember(f"Text {step}.", key=chance.choice(["port", "host", None]))
    for other in stacks[1:]:
        merged(m, other, prefer="ours")
    for stack, other in [(stacks[1], m), (stacks[2], m), *permutations(stacks, 2)]:
        assert not merged(stack, other).conflicts
    before = list(map(exported, stacks))
    for stack, other in permutations(stacks, 2):
        assert not merged(stack, other).conflicts
        assert (texts(stack), stack.checkpoint_load()) == (texts(other), other.checkpoint_load())
    assert list(map(exported, stacks)) == before
