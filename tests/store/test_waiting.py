import os
import subprocess
import sys
import threading
import time

import pytest

from memstrata.core.opening import open_context
from memstrata.domain.errors import StoreBusyError
from memstrata.recall.injection import Injector
from memstrata.store import database


def test_a_command_says_that_it_waits_and_then_does_its_work(m, ctx, command):
    m.remember("First")
    with ctx.store.write():
        waiting = subprocess.Popen([*command, "remember", "Second"], stderr=subprocess.PIPE)
        assert b"Waiting for another writer" in waiting.stderr.readline()
    waiting.communicate()
    assert (waiting.returncode, len(m.list())) == (0, 2)


def test_a_writer_with_a_limit_says_that_it_waits_and_then_gives_up(m, ctx, monkeypatch):
    monkeypatch.setattr(database, "SILENT_WAIT", 0.05)
    m.remember("First")
    heard = []
    other = open_context(wait=0.2, listener=lambda message, _: heard.append(message))
    with ctx.store.write(), pytest.raises(StoreBusyError):
        other.store.db.execute("DELETE FROM state")
    other.store.db.execute("DELETE FROM state")
    other.store.db.close()
    assert len(heard) == 1


def test_a_job_of_many_writes_lets_another_writer_in(m, ctx, open_stack):
    m.remember("First")
    writer = threading.Thread(target=open_stack().remember, args=["Second"])
    with ctx.store.write():
        writer.start()
    for _ in range(100):
        with ctx.store.write():
            time.sleep(0.1)
            if len(m.list()) == 2:
                break
    else:
        pytest.fail("the other writer never had a turn")
    writer.join()


@pytest.mark.sqlite_only
@pytest.mark.skipif(sys.platform != "linux", reason="needs setpriv when run as root")
def test_a_stack_takes_writes_again_once_its_file_is_writable(m, home):
    m.remember("First")
    m.close()
    script = (
        "import os, sys, memstrata; m = memstrata.Memstrata(); os.chmod(sys.argv[1], 0o400)\n"
        "try: m.remember('Refused')\n"
        "except memstrata.StoreError: os.chmod(sys.argv[1], 0o600); m.remember('Second')"
    )
    plain_user = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    file = home / "stacks" / "default.db"
    subprocess.run([*plain_user, sys.executable, "-c", script, file], check=True)
    assert {one.content for one in m.list()} == {"First", "Second"}


@pytest.mark.embedder
def test_a_prompt_gets_a_new_memory_by_its_meaning_while_another_writes(m, ctx):
    m.remember("Invoices go out monthly.")
    m.remember("My dog is allergic to chicken.")
    hook = open_context(wait=0)
    with ctx.store.write():
        given = Injector(hook, "talk").for_prompt("Which meat can't the puppy eat?")
    hook.store.db.close()
    assert "allergic" in given
    assert "Invoices" not in given
