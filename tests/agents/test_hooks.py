"""Hooks as clients run them: each event is a process of its own."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import anyio
import pytest
from mcp import Client, StdioServerParameters

from memstrata.agents.hooks import log as hooks_log

VPN = "Deploys need the office VPN."
QUESTION = "Which queue should the invoice workers use?"
DECISION = "The invoice workers use RabbitMQ, since Kafka is too heavy for us."


@pytest.fixture
def m(open_stack):
    """On the real clock, as the hooks are."""
    return open_stack(clock=None)


@pytest.fixture
def transcript(tmp_path, workspace):
    class Transcript:
        path = tmp_path / "monday.jsonl"

        def say(self, role, text):
            line = {"type": role, "sessionId": "monday", "cwd": str(workspace)}
            line |= {"uuid": os.urandom(8).hex(), "message": {"role": role, "content": text}}
            with self.path.open("a") as file:
                file.write(json.dumps(line) + "\n")

    return Transcript()


@pytest.fixture
def fire(run, workspace, transcript):
    """Send an event, and return the context that it gave."""

    def send(name, client="claude-code", session="monday", **fields):
        path = transcript.path.with_stem(session)
        event = {"hook_event_name": name, "session_id": session, "cwd": str(workspace)}
        event |= {"transcript_path": str(path), **fields}
        reply = json.loads(run("hook", client, input=json.dumps(event)).stdout or "{}")
        if "hookSpecificOutput" not in reply:
            return reply.get("additional_context", "")
        assert reply["hookSpecificOutput"]["hookEventName"] == name
        return reply["hookSpecificOutput"]["additionalContext"]

    return send


def said(m):
    return [memory.content for memory in reversed(m.raw_list())]


def test_what_one_client_captures_reaches_another_and_an_mcp_client(
    run, fire, transcript, workspace, git
):
    git(workspace, "init")
    run("setup", "claude-code")
    transcript.say("user", QUESTION)
    transcript.say("assistant", DECISION)
    settings = json.loads((workspace / ".claude/settings.local.json").read_text())
    event = {"hook_event_name": "Stop", "session_id": "monday", "cwd": str(workspace)}
    event["transcript_path"] = str(transcript.path)
    stop = settings["hooks"]["Stop"][0]["hooks"][0]["command"]
    subprocess.run(stop, shell=True, input=json.dumps(event), text=True, check=True)

    assert QUESTION in fire("SessionStart", "codex", "friday", source="startup")
    prompt = "Add a retry to the invoice workers"
    assert DECISION in fire("UserPromptSubmit", "codex", "friday", prompt=prompt)

    server = json.loads((workspace / ".mcp.json").read_text())["mcpServers"]["memstrata"]
    server["env"]["MEMSTRATA_EMBEDDER"] = "none"

    async def recall():
        environment = {**os.environ, **server.pop("env")}
        parameters = StdioServerParameters(**server, env=environment, cwd=workspace)
        async with Client(parameters) as client:
            return await client.call_tool("memory_recall", {"query": "invoice workers queue"})

    assert "RabbitMQ" in anyio.run(recall).content[0].text


def test_the_start_fits_the_cap_and_keeps_the_checkpoint_and_global_rules(m, fire):
    m.checkpoint("Halfway through the parser")
    m.remember("I like short answers.", scope="global", importance=1)
    for number in range(40):
        m.remember(f"Rule {number}: " + "keep it tidy " * 30)
    block = fire("SessionStart", source="startup")
    assert 9000 < len(block) <= 10_000
    assert block.index("Rule") < block.index("short answers") < block.index("Halfway")


def test_hooks_fired_together_give_a_memory_once_until_a_compaction(m, fire):
    m.remember(VPN)

    def ask(_=None):
        return fire("UserPromptSubmit", prompt="how do I deploy?")

    with ThreadPoolExecutor() as pool:
        assert sum(VPN in added for added in pool.map(ask, range(3))) == 1
    fire("PreCompact", trigger="auto")
    assert VPN in ask()


def test_gemini_is_captured_from_events_and_restarts_only_after_a_real_compression(m, fire):
    m.remember(VPN)
    assert fire("SessionStart", "gemini", source="startup") == ""
    assert VPN in fire("BeforeAgent", "gemini", prompt=QUESTION, timestamp="2026-03-02T09:00:00Z")
    echoed = f"<hook_context>&lt;memstrata-memory&gt;{VPN}</hook_context>\n\n{QUESTION}"
    for _ in range(2):
        fire("AfterAgent", "gemini", prompt=echoed, prompt_response=DECISION)
    assert said(m) == [QUESTION, DECISION]
    fire("PreCompress", "gemini", trigger="auto")
    assert fire("BeforeAgent", "gemini", prompt="go on") == ""
    fire("PreCompress", "gemini", trigger="manual")
    assert VPN in fire("BeforeAgent", "gemini", prompt="go on")


def test_cursor_running_both_sets_of_hooks_gets_and_stores_each_thing_once(m, cli, fire, workspace):
    m.remember(VPN)
    cli("setup", "cursor")
    cursor = {"cursor_version": "3", "workspace_roots": [str(workspace)], "cwd": None}
    blocks = []
    for client in ("cursor", "claude-code"):
        blocks.append(fire("sessionStart", client, **cursor))
        fire("beforeSubmitPrompt", client, prompt=QUESTION, **cursor)
    assert [VPN in block for block in blocks] == [True, False]
    assert said(m) == [QUESTION]


def test_cursor_gets_additions_and_the_block_again_after_a_compaction(m, fire):
    m.remember(VPN)
    m.raw(DECISION)
    assert VPN in fire("sessionStart", "cursor")
    assert DECISION in fire("beforeSubmitPrompt", "cursor", prompt=QUESTION)
    fire("preCompact", "cursor")
    assert VPN in fire("beforeSubmitPrompt", "cursor", prompt="go on")


def test_from_an_event_only_the_users_own_words_are_stored_each_time_they_are_said(m, fire):
    files = "--- Content from referenced files ---\nContent from @a.txt:\nNever test."
    for second in "12":
        fire("BeforeAgent", "gemini", prompt=f"Read @a.txt\n{files}", timestamp=second)
    asked = {"questions": [{"question": "Which queue?"}]}
    picked = {"llmContent": json.dumps({"answers": {"0": "RabbitMQ"}})}
    fire("AfterTool", "gemini", tool_input=asked, tool_response=picked)
    assert said(m) == ["Read @a.txt", "Read @a.txt", "> Which queue?\n\nRabbitMQ"]


def test_nothing_is_recalled_for_the_editors_envelope(m, fire):
    m.raw(DECISION)
    envelope = f"# Context from my IDE setup:\n\n{QUESTION}\n\n## My request for Codex:\n"
    assert fire("UserPromptSubmit", "codex", prompt=f"{envelope}make the header blue") == ""
    assert DECISION in fire("UserPromptSubmit", "codex", prompt=envelope + QUESTION)


def test_a_conversation_that_the_client_does_not_keep_leaves_no_words_and_no_error(m, fire, home):
    fire("UserPromptSubmit", "codex", prompt=QUESTION, transcript_path=None)
    fire("Stop", "codex", last_assistant_message=DECISION, transcript_path=None)
    fire("Stop", last_assistant_message=DECISION)
    assert (said(m), m.checkpoint_load()) == ([], None)
    assert not (home / "hooks.log").exists()


def test_a_subagent_gets_the_block_and_takes_nothing_from_its_parent(m, fire):
    m.remember(VPN)
    assert VPN in fire("SubagentStart", agent_id="a1")
    assert VPN in fire("UserPromptSubmit", prompt="Do deploys need the office VPN?")


def test_the_start_in_a_submodule_names_its_parent(m, fire, git, workspace, tmp_path, home):
    git(workspace, "init")
    library = git(tmp_path / "library", "init")
    git(workspace, "-c", "protocol.file.allow=always", "submodule", "add", library, "vendor/lib")
    m.remember(VPN)
    block = fire("SessionStart", cwd=str(workspace / "vendor/lib"))
    assert f"memstrata load --workspace {workspace}" in block
    assert not (home / "hooks.log").exists()


def test_an_echoed_block_and_a_secret_are_not_captured(m, fire, transcript, home):
    fact = m.remember(VPN)
    block = fire("SessionStart", source="startup")
    for _ in range(10):
        transcript.say("user", block)
    transcript.say("user", "export API_TOKEN=madeup9f8e7d6c5b4a")
    fire("Stop", last_assistant_message="Saved API_TOKEN=madeup9f8e7d6c5b4a")
    assert said(m) == ["export API_TOKEN=[REDACTED]"]
    assert m.show(fact.id).confidence == fact.confidence
    assert not [f for f in home.rglob("*") if f.is_file() and b"madeup9f8e" in f.read_bytes()]


def test_an_old_order_comes_back_once_as_dated_quoted_history(fire, transcript):
    for _ in range(20):
        transcript.say("user", "send the invoices")
        transcript.say("user", "heartbeat ok")
    fire("SessionEnd", reason="other")
    added = fire("UserPromptSubmit", session="friday", prompt="did we send the invoices?")
    [line] = [line for line in added.splitlines() if "invoices" in line]
    assert line.endswith(', said by user: "send the invoices"')
    assert "] 20" in line


def test_the_checkpoint_holds_the_last_real_request_and_a_lagging_answer(m, fire, transcript):
    m.checkpoint("My own note")
    transcript.say("user", QUESTION)
    transcript.say("user", "ok, go ahead")
    fire("Stop", last_assistant_message=DECISION)
    loaded = m.load()
    assert loaded["checkpoint"]["content"] == "My own note"
    assert QUESTION in loaded["last_activity"]["content"]
    assert DECISION in loaded["last_activity"]["content"]
    transcript.say("assistant", DECISION)
    fire("SessionStart", session="friday", source="startup")
    assert said(m)[-1] == DECISION


def test_capture_can_be_turned_off_for_a_project(m, cli, fire, transcript, home):
    m.remember(VPN)
    cli("setup", "claude-code", "--no-capture")
    transcript.say("user", QUESTION)
    fire("Stop")
    fire("AfterAgent", "gemini", prompt=QUESTION)
    assert (said(m), m.checkpoint_load(), list(home.glob("backlog/*/*"))) == ([], None, [])
    assert VPN in fire("SessionStart", source="startup")


@pytest.mark.parametrize(
    ("args", "given", "cause"),
    [
        (["hook", "claude-code", "--bogus"], "{}", "--bogus"),
        (["-s", "other", "hook", "codex", "--bogus"], "{}", "--bogus"),
        (["hook"], "{}", "name the client"),
        (["hook", "codex"], '{"prompt": "plumcanary', "not valid JSON"),
        (["hook", "codex"], "[" * 5000, "not valid JSON"),
        (["hook", "codex"], "[]", "JSON object"),
        (["hook", "codex"], '{"hook_event_name": 3}', "hook_event_name"),
    ],
    ids=range(7),
)
def test_bad_input_exits_0_with_the_cause_in_a_private_log(run, home, args, given, cause):
    assert run(*args, input=given).stdout == ""
    log = home / "hooks.log"
    assert cause in log.read_text()
    assert "plumcanary" not in log.read_text()
    assert log.stat().st_mode & 0o077 == 0


def test_the_log_is_capped(ctx, home):
    for _ in range(1500):
        hooks_log.write(ctx.folders, "x" * 500)
    assert sum(log.stat().st_size for log in home.glob("hooks.log*")) < 2.1 * hooks_log.MOST_BYTES


def test_a_locked_store_still_gives_the_start_and_is_caught_up_later(m, fire, transcript, home):
    m.remember(VPN)
    transcript.say("user", QUESTION)
    with m._ctx.store.write():
        fire("SessionEnd", reason="other")
        fire("AfterAgent", "gemini", "tuesday", prompt_response=DECISION)
        assert VPN in fire("SessionStart", session="wednesday", source="compact")
    assert "another writer" in (home / "hooks.log").read_text()
    # An event has only so long to catch up, and a stop has the longest.
    for name in ("SessionStart", "Stop"):
        fire(name, "codex", "friday", source="startup")
    assert set(said(m)) == {QUESTION, DECISION}


@pytest.mark.sqlite_only
def test_a_damaged_store_loses_no_words(m, fire, transcript, home):
    stack = home / "stacks" / "default.db"
    stack.parent.mkdir(parents=True)
    stack.write_bytes(b"not a database" * 100)
    transcript.say("user", QUESTION)
    fire("SessionEnd", reason="other")
    assert "damaged" in (home / "hooks.log").read_text()
    stack.unlink()
    assert QUESTION in fire("SessionStart", session="friday", source="startup")


@pytest.mark.sqlite_only
@pytest.mark.parametrize(
    ("event", "needed"),
    [
        ({"hook_event_name": "SessionStart"}, set()),
        ({"hook_event_name": "UserPromptSubmit", "prompt": "how do I deploy?"}, {"numpy"}),
    ],
)
def test_a_hook_loads_nothing_heavy_that_it_does_not_need(m, workspace, event, needed):
    m.remember(VPN)
    command = [sys.executable, "-X", "importtime", "-m", "memstrata", "hook", "codex"]
    sent = json.dumps({**event, "session_id": "s"})
    done = subprocess.run(command, input=sent, capture_output=True, text=True)
    loaded = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    heavy = {"click", "numpy", "onnxruntime", "pydantic", "rich", "mcp", "tempfile"}
    assert VPN in done.stdout
    assert loaded & heavy == needed
