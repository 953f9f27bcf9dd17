import subprocess
import sys
import threading
import time

import pytest

from memstrata.domain.errors import ConflictError, UsageError
from memstrata.learning import maintenance, schedule
from memstrata.recall import vectors
from tests.support.model_server import Say


def recurring(m, lesson="Connect to the VPN before deploying"):
    for name in ("billing", "search"):
        m.episode(f"Deploy the {name} service", "It timed out on the way", [lesson])


def maintenance_threads():
    return [one for one in threading.enumerate() if one.name == "memstrata-maintenance"]


def test_a_run_covers_every_owner_and_project_without_mixing_them(m, open_stack, tmp_path):
    (folder := tmp_path / "other").mkdir()
    stacks = [m, open_stack(workspace=folder), open_stack(owner="colleague")]
    for stack in stacks:
        recurring(stack)
    assert m.maintain().created == 3
    for memory in m.list("long_term", scope="everywhere"):
        sources = [m.show(source) for source in memory.derived_from]
        assert {(one.owner, one.project) for one in sources} == {(memory.owner, memory.project)}
    assert m.maintain() == maintenance.Maintenance()


def test_it_archives_what_has_faded_and_expires_suggestions(m, clock):
    unread, read = m.long_term.create("The old proxy is slow."), m.long_term.create("Use uv.")
    m.long_term.get(read.id)
    note = m.note("A note may fade, but only `forget run` archives it.")
    m.remember("Port 8080.", key="port")
    m.remember("Port 9090.", key="port", author="model")
    clock.advance(weeks=52)
    report = m.maintain()
    assert (report.archived, report.expired) == (1, 1)
    assert [m.show(one.id).state for one in (unread, read, note)] == ["archived", *["active"] * 2]


@pytest.mark.embedder
def test_it_leaves_no_memory_without_a_vector(m):
    recurring(m)
    assert m.maintain().embedded == 3
    assert m.maintain().embedded == 0


def test_the_schedule_is_kept_in_the_store(m, open_stack, clock):
    m.note("Something.")
    assert m.maintain(if_due=True)
    clock.advance(hours=5)
    assert open_stack().maintain(if_due=True) is None
    clock.advance(hours=1)
    assert open_stack().maintain(if_due=True)


def test_the_interval_is_a_setting_and_zero_turns_it_off(configure, open_stack):
    configure("[maintenance]\ninterval_hours = 0\n")
    open_stack().note("Something.")
    assert open_stack().maintain(if_due=True) is None
    assert open_stack().maintain()
    configure("[maintenance]\ninterval_hours = -1\n")
    with pytest.raises(UsageError, match="interval_hours"):
        open_stack().maintain(if_due=True)


def test_one_process_runs_at_a_time_and_a_dead_ones_lease_runs_out(m, ctx, clock):
    recurring(m)
    dead = schedule.Lease(ctx)
    assert dead.take(only_if_due=True)
    assert m.maintain(if_due=True) is None
    with pytest.raises(ConflictError, match="another process"):
        m.maintain()
    clock.now += schedule.LEASE
    assert m.maintain(if_due=True).created == 1
    with pytest.raises(schedule.InterruptedRunError):
        dead.keep()


def test_a_failing_model_does_not_stop_the_other_steps(m, ctx, cli, clock, model_server):
    m.long_term.create("The old proxy is slow.")
    clock.advance(weeks=52)
    recurring(m)
    model_server.bind(ctx)
    model_server.otherwise = Say(status=500)
    report = m.maintain()
    assert (report.created, report.archived) == (0, 1)
    assert "500" in report.problems[0]
    assert "500" in cli("maintain", code=1).stderr


def test_a_short_process_catches_up_and_prints_nothing(m, ctx, capfd):
    recurring(m)
    for _ in range(20):
        with maintenance.in_background(ctx):
            pass
        if schedule.last_run(ctx):
            break
    assert len(m.list("long_term")) == 1
    assert capfd.readouterr().out == ""


@pytest.mark.embedder
def test_between_runs_new_memories_get_vectors(m, ctx):
    m.note("Before the run.")
    m.maintain()
    m.note("After the run.")
    with maintenance.in_background(ctx):
        for _ in range(600):
            time.sleep(0.1 * vectors.coverage(ctx).missing)
    assert vectors.coverage(ctx).embedded == 2


@pytest.mark.embedder
def test_a_process_that_ends_while_the_embedder_loads_exits_cleanly(m):
    recurring(m)
    script = """
import threading, onnxruntime, memstrata
from memstrata.learning import maintenance
maintenance._GRACE_SECONDS = maintenance._STOP_SECONDS = 0
loading, load = threading.Event(), onnxruntime.InferenceSession
onnxruntime.InferenceSession = lambda *args, **options: loading.set() or load(*args, **options)
with memstrata.Memstrata().maintaining():
    assert loading.wait(120)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


def test_a_stack_that_does_not_exist_is_not_created(m, ctx, cli):
    with maintenance.in_background(ctx):
        m.maintain()
    assert cli("maintain").stdout == "Nothing was changed.\n"
    assert not ctx.store.db.exists()


def test_a_run_that_waits_on_the_model_lets_the_process_end_and_stays_due(m, ctx, model_server):
    asked, hold = threading.Event(), threading.Event()
    recurring(m)
    model_server.bind(ctx)
    model_server.script(lambda seen: asked.set() or Say(hold=hold))
    model_server.otherwise = {"statement": "Connect to the VPN before deploying"}
    with maintenance.in_background(ctx):
        assert asked.wait(60)
    (stuck,) = (one for one in maintenance_threads() if one.join(2) or one.is_alive())
    assert stuck.daemon
    assert m.maintain(if_due=True).created == 1
    hold.set()
    stuck.join()
    assert len(m.list("long_term")) == 1
