"""Hooks and MCP on a teammate's machine, with a real server behind a network that can fail."""

import asyncio
import json
import os
import shutil

import pytest
from mcp import Client, StdioServerParameters

from memstrata.agents.hooks import handling, patience
from memstrata.agents.hooks.protocol import read_event
from memstrata.core import keys
from memstrata.domain.errors import MemstrataError
from memstrata.domain.view import Filter
from tests.transcripts import claude_talk, failed, jsonl, ran

VPN = "Deploys need the office VPN."
TOKEN = "ghp_" + "a1B2c3D4e5F6" * 3
TURNS = [[f"Rename the invoice table, step {n}", f"Renamed it in step {n}."] for n in range(4)]


@pytest.fixture
def m(open_stack):
    """The server's stack, on the real clock as the hooks are."""
    return open_stack(clock=None)


@pytest.fixture(autouse=True)
def clone(git, workspace, sit_as, monkeypatch):
    git(git(workspace, "init"), "remote", "add", "origin", "git@example.com:team/shop.git")
    sit_as("ana")
    wait(monkeypatch, 30)


def wait(monkeypatch, seconds):
    monkeypatch.setattr(patience, "_SECONDS", {})
    monkeypatch.setattr(patience, "_USUAL_SECONDS", seconds)
    monkeypatch.setattr(patience, "_PROBE_SECONDS", seconds / 3)
    monkeypatch.setattr(handling, "_SECONDS_TO_SEND", seconds / 2)


@pytest.fixture
def fire(workspace, tmp_path):
    """The text that an event gives, or None if its hook failed. `turns` are its transcript."""

    def send(name, turns=None, client="claude-code", session="s1", folder=workspace, **fields):
        path = tmp_path / f"{session}.jsonl"
        if turns:
            path.write_text(jsonl(*claude_talk(turns, folder, session, time=None)))
        event = {"hook_event_name": name, "session_id": session, "cwd": str(folder)}
        event |= {"transcript_path": str(path), **fields}
        try:
            return handling.handle(read_event(client, json.dumps(event).encode()), print)
        except MemstrataError:
            return None

    return send


def stored(ctx, kind="raw"):
    found = ctx.store.memories.find(Filter(kinds=(kind,)))
    return [one.content for one in sorted(found, key=lambda one: one.position or 0)]


def flat(turns):
    return [text for turn in turns for text in turn]


def test_a_conversation_is_kept_on_the_server_and_reaches_the_next(fire, ctx, tmp_path):
    fire("Stop", [["Which queue do the invoice workers use?", "The invoice workers use RabbitMQ."]])
    assert "Which queue" in fire("SessionStart", session="s2", source="startup")
    assert "RabbitMQ" in fire("UserPromptSubmit", session="s3", prompt="invoice workers queue")
    assert {one.owner for one in ctx.store.memories.find(Filter())} == {"ana"}
    assert not (tmp_path / "ana-laptop" / "stacks").exists()


def test_a_teammates_clone_shares_the_records_but_not_the_talk(fire, cli, sit_as, tmp_path):
    cli("remember", VPN)
    fire("Stop", TURNS)
    sit_as("ben")
    theirs = shutil.copytree(tmp_path / "work", tmp_path / "bens-clone")
    start = fire("SessionStart", session="s2", folder=theirs, source="startup")
    assert VPN in start
    assert "invoice" not in start


def test_the_server_learns_from_what_is_captured(fire, ctx):
    request = "From now on, always use pnpm and never npm in this repository."
    work = [failed("pytest", "ModuleNotFoundError: shop"), ran("python -m pytest")]
    fire("Stop", [[request, *work, "Done."]])
    fire("SessionEnd")
    learned = [one.text for one in ctx.store.memories.find(Filter()) if one.kind != "raw"]
    assert any("always use pnpm" in text for text in learned)
    assert any("python -m pytest" in text for text in learned)
    assert "always use pnpm" in fire("SessionStart", session="s2", source="startup")


def test_no_secret_or_private_span_leaves_or_waits_on_disk(fire, network, ctx, tmp_path):
    text = f"Push the invoices with {TOKEN} <private>my diagnosis</private> today"
    work = failed(f"curl -H 'Authorization: Bearer {TOKEN}' example.com", f"bad token {TOKEN}")
    fire("UserPromptSubmit", prompt=text)
    fire("Stop", [[text, work, text]], last_assistant_message=text)
    network.mode = "down"
    fire("BeforeAgent", client="gemini", session="s2", prompt=text)
    files = [path for path in (tmp_path / "ana-laptop").rglob("*") if path.is_file()]
    waiting = "".join(path.read_text() for path in files)
    network.mode = "up"
    fire("AfterAgent", client="gemini", session="s2", prompt_response=f"Done: {text}")
    assert len(stored(ctx)) == 4
    for left in (network.crossed, waiting):
        assert "Push the invoices" in left
        assert TOKEN not in left
        assert "diagnosis" not in left


@pytest.mark.parametrize("fault", ["down", "lose replies", "hang", 404, 429, 502])
@pytest.mark.parametrize("client", ["claude-code", "gemini"])
def test_capture_catches_up_once_and_in_order(fire, network, ctx, monkeypatch, client, fault):
    def talk(count):
        if client == "claude-code":
            return fire("Stop", TURNS[:count])
        prompt, answer = TURNS[count - 1]
        fire("BeforeAgent", client=client, prompt=prompt, timestamp=f"{count}a")
        return fire("AfterAgent", client=client, prompt_response=answer, timestamp=f"{count}b")

    talk(1)
    network.mode, network.only = fault, "capture." if fault == "lose replies" else ""
    if (fault, client) == ("lose replies", "claude-code"):
        network.only = "capture.transcript"
    with monkeypatch.context() as briefly:
        wait(briefly, 0.3 if fault == "hang" else 30)
        talk(2)
        talk(3)
    network.mode = "up"
    for _ in range(2):
        fire("Stop", session="another")
        assert stored(ctx) == flat(TURNS[:3])


def test_new_words_do_not_overtake_those_that_still_wait(fire, network, ctx, monkeypatch):
    network.mode = "down"
    fire("BeforeAgent", client="gemini", prompt="The first words", timestamp="1")
    network.mode = "up"
    with monkeypatch.context() as hurried:
        hurried.setattr(handling, "_SECONDS_TO_SEND", 0)
        fire("BeforeAgent", client="gemini", prompt="The second words", timestamp="2")
    fire("Stop", session="another")
    assert stored(ctx) == ["The first words", "The second words"]


def test_words_wait_through_a_revoked_key_for_its_replacement(fire, ctx, sit_as):
    keys.revoke(ctx, os.environ["MEMSTRATA_KEY"])
    for number in "12":
        fire("BeforeAgent", client="gemini", prompt=f"Words {number}", timestamp=number)
    sit_as("ana")
    for _ in "12":  # An event has only so long to catch up.
        fire("Stop", session="another")
    assert stored(ctx) == ["Words 1", "Words 2"]


def test_words_for_one_server_go_to_no_other_store(fire, network, url, ctx, cli, monkeypatch):
    network.mode = "down"
    fire("BeforeAgent", client="gemini", prompt="For the team", timestamp="1")
    for other in (url, "none"):
        monkeypatch.setenv("MEMSTRATA_URL", other)
        fire("Stop", session="another")
    assert stored(ctx) == cli.json("list") == []


def test_nothing_is_sent_to_be_kept_where_capture_is_off(fire, cli, network):
    cli("setup", "codex", "--no-capture")
    fire("Stop", TURNS, last_assistant_message=TURNS[-1][1])
    assert "invoice" not in network.crossed
    assert "Renamed" not in network.crossed


@pytest.mark.parametrize("fault", ["down", "late replies"])
def test_a_start_block_that_was_missed_comes_with_a_prompt(fire, cli, network, monkeypatch, fault):
    cli("remember", VPN)
    network.mode, network.only = fault, "hook.answer"
    with monkeypatch.context() as briefly:
        wait(briefly, 0.5)
        assert fire("SessionStart", source="startup") is None
    network.mode = "up"
    assert VPN in fire("UserPromptSubmit", prompt="thanks")
    assert fire("UserPromptSubmit", prompt="thanks") == ""


def test_a_server_that_hung_is_only_probed_until_it_answers(fire, network, monkeypatch):
    network.mode = "hang"
    wait(monkeypatch, 0.3)
    fire("Stop", TURNS)
    network.seen.clear()
    fire("Stop", TURNS)
    assert [one.split()[0] for one in network.seen] == ["/v1/calls/access"]


def test_a_hook_leaves_a_trickling_server_before_its_own_time_is_up(run, network, tmp_path):
    network.mode = "trickle"
    event = {"hook_event_name": "UserPromptSubmit", "session_id": "s1", "prompt": "deploy it"}
    assert run("hook", "claude-code", input=json.dumps(event)).stdout == ""
    assert "did not answer in time" in (tmp_path / "ana-laptop" / "hooks.log").read_text()


def test_mcp_tools_run_on_the_server_as_a_model(command, network, ctx, workspace):
    program = StdioServerParameters(
        command=command[0], args=[*command[1:], "mcp"], env=dict(os.environ), cwd=workspace
    )

    async def talk():
        async with Client(program) as client:
            added = await client.call_tool("memory_add", {"content": f"{VPN} Use {TOKEN}"})
            found = await client.call_tool("memory_recall", {"query": "office VPN"})
            network.mode = "down"
            return added, found, await client.call_tool("memory_load", {})

    added, found, refused = asyncio.run(talk())
    assert "replaced with [REDACTED]" in added.content[0].text
    assert VPN in found.content[0].text
    assert refused.is_error
    assert "cannot reach" in refused.content[0].text
    [memory] = ctx.store.memories.find(Filter())
    assert (memory.owner, memory.author, memory.scope) == ("ana", "model", "project")
    assert TOKEN not in network.crossed


def test_the_repositorys_rules_are_shared_and_given_beside_the_servers_block(cli, fire, workspace):
    cli("remember", "I like tea.")
    cli("share", cli.json("remember", VPN)["id"])
    assert [one["content"] for one in cli.json("memory", "list")] == ["I like tea."]
    for block in (fire("SessionStart"), cli("load").stdout):
        assert block.index("I like tea.") < block.index("repository's rules") < block.index(VPN)
    assert "on a server" in cli("sync", workspace / "folder", code=2).stderr
