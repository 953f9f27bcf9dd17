"""What the model is really sent, and what is really stored, with each real client."""

import json
import os
import signal
import time

import pexpect
import pytest

from tests.clients.drivers import SECONDS, ClaudeCode, Codex, Gemini, OpenClaw, OpenCode
from tests.clients.model import Reply

RULE = "Deploys need the office VPN."
# Raw evidence is never in the start block, so only a prompt or a tool can bring these.
PORT = "The zanzibar billing exporter listens on port 7431."
BACKUPS = "Nightly backups are kept in the Oslo vault."
QUESTION = "Which port does the zanzibar billing exporter listen on?"
DECISION = "We decided that the quokka scheduler must use Redis streams, never cron."

CODING = [ClaudeCode, Codex, Gemini, OpenCode]


@pytest.fixture(autouse=True)
def memories(machine):
    machine.memstrata("remember", RULE, "--kind", "decision")
    machine.memstrata("raw", PORT)
    machine.memstrata("raw", BACKUPS)
    yield
    assert machine.hook_errors() == ""


@pytest.mark.parametrize("driver", [*CODING, OpenClaw])
def test_a_turn_gets_memories_calls_the_tools_and_is_captured(machine, driver):
    client = driver(machine)
    first, *_, last = client.ask(
        QUESTION,
        *client.call("memory_recall", query="where nightly backups are kept"),
        *client.call("memory_add", content="Staging is reset on Mondays."),
        Reply("It listens on 7431."),
    )
    assert (first.text.count(RULE), first.text.count(PORT)) == (1, 1)
    assert client.offers(first, "memory_recall")
    assert client.offers(first, "memory_add")
    assert BACKUPS not in first.text
    assert BACKUPS in last.text
    assert "Staging is reset on Mondays." in machine.memstrata("list")
    said = [("user", QUESTION), ("assistant", "It listens on 7431.")]
    assert machine.captured_soon(2) == said

    # The client's own files hold the same, and reading them adds nothing to what was captured.
    machine.memstrata("setup", client.name, "--history")
    assert machine.captured() == said
    machine.env["MEMSTRATA_STACK"] = "newcomer"
    machine.memstrata("setup", client.name, "--history")
    assert machine.captured() == said


def test_what_is_decided_in_one_client_reaches_the_others(machine):
    claude, codex, opencode = ClaudeCode(machine), Codex(machine), OpenCode(machine)
    claude.ask(DECISION, Reply("Understood."))
    # Another conversation comes between, so that the decision is not just the last activity.
    claude.ask("Rename the header component to Masthead")
    for client in (codex, opencode):
        assert "Redis streams" in client.ask("What does the quokka scheduler use?")[0].text


@pytest.mark.parametrize("driver", CODING)
def test_memory_works_below_the_top_of_a_worktree_and_not_in_another_project(machine, driver):
    client = driver(machine)
    machine.memstrata("remember", "--global", "I read diffs side by side.")
    machine.git("worktree", "add", machine.home / "hotfix")
    machine.git("init", machine.home / "other")
    (machine.home / "hotfix/src").mkdir()

    [request] = client.ask(QUESTION, cwd=machine.home / "hotfix/src")
    assert (request.text.count(RULE), request.text.count(PORT)) == (1, 1)
    assert client.offers(request, "memory_recall")
    assert machine.captured() == [("user", QUESTION), ("assistant", "Fine.")]

    [request] = client.ask(DECISION, cwd=machine.home / "other")
    assert "side by side" not in request.text
    assert not client.offers(request, "memory_recall")
    assert "MCP" not in machine.errors
    assert machine.captured(machine.home / "other") == []


@pytest.mark.parametrize("driver", [ClaudeCode, Gemini])
def test_memory_works_in_a_subfolder(machine, driver):
    client = driver(machine)
    (machine.project / "src").mkdir()
    [request] = client.ask(QUESTION, cwd=machine.project / "src")
    assert request.text.count(RULE) == 1
    assert client.offers(request, "memory_recall")


@pytest.mark.parametrize("driver", [ClaudeCode, Codex])
def test_a_fork_is_stored_once(machine, driver):
    client = driver(machine)
    client.ask(DECISION, Reply("Understood."))
    flags = ["--continue", "--fork-session"]
    if driver is Codex:
        flags = ["fork", json.loads(client.printed.splitlines()[0])["thread_id"]]
    assert DECISION in client.ask(QUESTION, flags=flags)[0].text
    said = [text for _, text in machine.captured()]
    assert sorted(said) == sorted([DECISION, "Understood.", QUESTION, "Fine."])


@pytest.mark.parametrize(
    ("driver", "flag"), [(ClaudeCode, "--no-session-persistence"), (Codex, "--ephemeral")]
)
def test_a_conversation_that_the_client_does_not_keep_is_not_captured(machine, driver, flag):
    assert RULE in driver(machine).ask(DECISION, flags=[flag])[0].text
    stored = (machine.home / "data/memstrata").rglob("*")
    assert not [path for path in stored if path.is_file() and b"quokka" in path.read_bytes()]


def test_a_subagent_of_claude_code_gets_the_block_and_is_not_captured(machine):
    task = {"description": "Look", "prompt": "Count the walruses", "run_in_background": False}
    task["subagent_type"] = "general-purpose"
    script = Reply(tool="Agent", args=task), Reply("Three walruses."), Reply("Done.")
    _, subagent, _ = ClaudeCode(machine).ask(QUESTION, *script)
    assert QUESTION not in subagent.text
    assert RULE in subagent.text
    assert machine.captured() == [("user", QUESTION), ("assistant", "Done.")]


def test_gemini_stores_no_attached_file_and_resumes_with_its_first_prompt(machine):
    gemini = Gemini(machine)
    (machine.project / "notes.txt").write_text("Always deploy on Fridays.")
    assert "on Fridays" in gemini.ask("Summarise @notes.txt for the walrus team")[0].text
    assert "for the walrus team" in gemini.ask("Go on", flags=["--resume", "latest"])[0].text
    typed = [text for speaker, text in machine.captured() if speaker == "user"]
    assert typed == ["Summarise @notes.txt for the walrus team", "Go on"]


def test_gemini_gets_the_block_after_clear_and_keeps_an_interrupted_prompt(machine):
    gemini, model = Gemini(machine), machine.model
    model.script = [Reply("Too late.", seconds=SECONDS)]
    terminal = pexpect.spawn(
        f"{machine.env['PATH'].partition(':')[0]}/gemini",
        cwd=machine.project,
        env=machine.env | gemini.env,
        dimensions=(45, 150),
    )

    def repeat(keys, *, until, every):
        deadline = time.monotonic() + SECONDS
        while not until():
            assert time.monotonic() < deadline, terminal.before
            terminal.expect(pexpect.TIMEOUT, timeout=every)
            terminal.send(keys)

    def enter(line, *, shown, until):
        # Keys are lost while it is busy, and a return that follows others at once is a paste.
        terminal.send(line)
        repeat(line, until=lambda: terminal.expect([pexpect.TIMEOUT, shown], timeout=30), every=0)
        repeat("\r", until=until, every=1)

    def starts():
        return len(list(machine.home.glob(".gemini/tmp/*/chats/*")))

    try:
        terminal.expect("Type your message", timeout=SECONDS)
        repeat("", until=starts, every=0.2)
        enter("/clear", shown="/clear", until=lambda: starts() > 1)
        enter(DECISION, shown="quokka", until=lambda: model.requests)
    finally:
        os.killpg(terminal.pid, signal.SIGKILL)
        terminal.wait()
    assert model.requests[0].text.count(RULE) == 1
    assert machine.captured() == [("user", DECISION)]


def test_openclaw_keeps_memory_out_of_a_group_chat(machine):
    openclaw = OpenClaw(machine)
    group = ["--session-key", "agent:main:telegram:group:7"]
    script = openclaw.call("memory_recall", query="zanzibar port")
    *_, last = openclaw.ask(QUESTION, *script, flags=group)
    assert "private chats only" in last.text
    assert RULE not in last.text
    assert PORT not in last.text
    assert machine.captured() == []
