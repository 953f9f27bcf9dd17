import asyncio
import json
import os
import subprocess
import sys

import pytest
from mcp import Client, StdioServerParameters

from memstrata.agents.mcp_server import build_server
from memstrata.core.proposing import propose
from memstrata.domain.memory import Draft

HELLO = {
    "jsonrpc": "2.0",
    "id": 1,
    "method": "initialize",
    "params": {
        "protocolVersion": "2025-11-25",
        "capabilities": {},
        "clientInfo": {"name": "test", "version": "1"},
    },
}


@pytest.fixture
def call(ctx):
    """Call a tool through the SDK's client, and check whether it reports an error."""
    server = build_server(lambda request, writes: ctx)

    async def ask(name, arguments):
        async with Client(server) as client:
            return await client.call_tool(name, arguments)

    def call_one(name, error=False, **arguments):
        result = asyncio.run(ask(name, arguments))
        assert result.is_error == error, result.content
        return result.content[0].text

    return call_one


@pytest.mark.parametrize("mode", [{}, {"mode": "legacy"}])
def test_a_client_process_sees_a_small_schema_and_writes_to_its_project(
    command, open_stack, tmp_path, mode
):
    (project := tmp_path / "project").mkdir()
    env = os.environ | {"CLAUDE_PROJECT_DIR": str(project)}
    server = StdioServerParameters(command=command[0], args=[*command[1:], "mcp"], env=env)

    async def converse():
        async with Client(server, **mode) as client:
            await client.call_tool("memory_add", {"content": "Use uv", "kind": "decision"})
            return (await client.list_tools()).tools

    listed = asyncio.run(converse())
    schema = [tool.model_dump(mode="json", by_alias=True, exclude_none=True) for tool in listed]
    assert len(listed) <= 12
    assert len(json.dumps(schema)) <= 6000
    assert {tool.name for tool in listed if tool.annotations.read_only_hint} == {
        *("memory_load", "memory_recall", "memory_search", "memory_reflect"),
        *("memory_context", "memory_around"),
    }
    [memory] = open_stack(workspace=project).list()
    assert (memory.content, memory.author, memory.scope) == ("Use uv", "model", "project")


def test_search_takes_a_query_or_ids_and_orders_by_scope_then_trust(m, call):
    wide = m.remember("vpn for everything", scope="global")
    call("memory_add", content="vpn is flaky")
    mine = m.remember("vpn profile office " + "x" * 2000)
    found = call("memory_search", query="VPN")
    places = [found.index(text) for text in ("profile office", "is flaky", "for everything")]
    assert places == sorted(places)
    assert "trust the user's" in found
    assert wide.short_id not in call("memory_search", query="vpn", scope="project")
    assert "flaky" not in call("memory_search", query="vpn", limit=1)
    assert mine.content not in found
    assert mine.content in call("memory_search", ids=[mine.short_id])
    for arguments in ({}, {"query": "vpn", "ids": [mine.id]}):
        assert "never both" in call("memory_search", error=True, **arguments)


def test_recall_returns_an_old_message_as_dated_quoted_history(m, call):
    m.ingest([{"speaker": "Ana", "time": "2025-05-08T13:56:00Z", "text": "send the invoices"}])
    lines = call("memory_recall", query="invoices").splitlines()
    assert lines[0] == "<memstrata-memory>"
    assert "2025-05-08" in lines[2]
    assert lines[2].endswith('said by Ana: "send the invoices"')
    assert call("memory_recall", query="volcano") == "No memory bears on that."


def test_a_long_message_is_shown_by_its_passage_and_read_with_its_neighbours(m, call):
    long = "I read the files and ran the tests. " * 60 + "The webhook secret rotates monthly."
    m.ingest([{"conversation": "c", "text": text} for text in ("Look into it.", long)])
    assert "rotates monthly" in call("memory_recall", query="webhook secret")
    assert "rotates monthly" in call("memory_context", query="webhook secret")
    assert "Look into it." in call("memory_around", id=m.search("webhook")[0].memory.id)


def test_load_honours_its_budget_and_keeps_the_checkpoint(m, call):
    for number in range(50):
        m.remember(f"Fact number {number}")
    call("memory_checkpoint", task="Fix login", pending=["write test"])
    loaded = call("memory_load", budget=200, truncate=True)
    assert len(loaded) <= 800
    assert "Fix login | pending: write test" in loaded


def test_a_model_changes_its_own_memories(m, call):
    call(
        "memory_add", content="Deploy", kind="episode", details={"outcome": "ok", "lessons": ["a"]}
    )
    call("memory_add", content="anything", kind="raw")
    [episode] = m.list("episode")
    assert "Revised" in call("memory_edit", id=episode.short_id, revision=1, content="Deploy v2")
    assert "at revision 2" in call("memory_archive", error=True, id=episode.id, revision=1)
    assert "Archived" in call("memory_archive", id=episode.id, revision=2)
    assert [memory.kind for memory in m.list()] == ["raw"]


def test_a_change_to_the_users_record_waits_for_the_user(m, call, cli):
    mine = m.remember("port 8080", key="port")
    assert "waits as suggestion" in call("memory_edit", id=mine.id, revision=1, content="port 1")
    call("memory_add", content="port 2", key="port")
    call("memory_archive", id=mine.id, revision=1)
    assert m.show(mine.id) == mine
    edit, *_ = pending = m.suggestions.list()
    assert [one.action for one in pending] == ["edit", "edit", "archive"]
    for action in ("accept", "dismiss"):
        assert "user" in call("memory_suggestions", error=True, action=action, id=edit.id)
    assert m.suggestions.accept(edit.id).content == "port 1"


def test_an_agent_reflects_and_learns_with_no_api_key(m, ctx, call):
    episode = m.episode("Fix the flake", "success", ["Wait for readiness"])
    assert "Wait for readiness" in call("memory_reflect")
    call("memory_add", content="Sleeps are safe", kind="belief", derived_from=[episode.short_id])
    [belief] = m.belief_list()
    call("memory_reinforce", id=belief.short_id)
    assert m.show(belief.id).details["times_reinforced"] == 1
    assert "may contradict" in call("memory_add", content="Sleeps are not safe", kind="belief")
    with ctx.store.write():
        proposed = propose(ctx, Draft(content="Use probes", author="model"), ctx.project())
    assert "Use probes" in call("memory_suggestions")
    call("memory_suggestions", action="accept", id=proposed.short_id)
    assert not m.list("fact")[0].trusted


@pytest.mark.parametrize(
    ("name", "arguments", "advice"),
    [
        ("memory_add", {"content": "x", "kind": "rumour"}, "choose one of: raw, preference"),
        ("memory_add", {"content": " "}, "empty"),
        ("memory_add", {"content": "x", "details": {"colour": 1}}, "no detail 'colour'"),
        ("memory_load", {"budget": 5}, "at least 100"),
        ("memory_recall", {"query": "x", "since": "soon"}, "2026-05-08"),
        ("memory_edit", {"id": "abc", "revision": 1, "content": "x"}, "no memory has the id"),
    ],
)
def test_an_error_says_what_to_do(call, name, arguments, advice):
    assert advice in call(name, error=True, **arguments)


NOISY = """
import os, sys
from memstrata import Memstrata
from memstrata.cli.main import run

def noisy(*args, **options):
    print("from print", end="")
    os.write(1, b"from descriptor 1\\n")
    return "quiet"

Memstrata.load_text = noisy
sys.argv = ["memstrata", "mcp"]
run()
"""


def start(command):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    return subprocess.Popen(command, text=True, start_new_session=True, **pipes)


def send(server, message):
    print(json.dumps(message), file=server.stdin, flush=True)
    return json.loads(server.stdout.readline()) if "id" in message else None


def test_a_library_that_prints_does_not_break_the_protocol():
    server = start([sys.executable, "-c", NOISY])
    send(server, HELLO)
    send(server, {"jsonrpc": "2.0", "method": "notifications/initialized"})
    request = {"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": {"name": "memory_load"}}
    assert send(server, request)["result"]["content"][0]["text"] == "quiet"
    rest, errors = server.communicate(timeout=60)
    assert rest == ""
    assert "from print" in errors
    assert "from descriptor 1" in errors


def test_closing_standard_input_leaves_no_process(m, command):
    m.episode("Something to maintain", "done")
    for _ in range(5):
        servers = [start([*command, "mcp"]) for _ in range(4)]
        for server in servers:
            assert send(server, HELLO)["result"]["serverInfo"]["name"] == "memstrata"
            server.communicate(timeout=60)
            assert server.returncode == 0
            with pytest.raises(ProcessLookupError):
                os.killpg(server.pid, 0)


def test_every_tool_that_writes_says_what_it_took_out(m, call):
    text = "Log in with API_TOKEN=plumcanary42"
    own, users = m.remember("Log in", author="model"), m.remember("Log out")
    assert "secret" not in call("memory_edit", id=users.id, revision=1, content="Log off")
    for name, arguments in (
        ("memory_add", {"content": "Deploy", "tags": [text]}),
        ("memory_edit", {"id": own.id, "revision": 1, "content": text}),
        ("memory_edit", {"id": users.id, "revision": 1, "content": text}),
        ("memory_checkpoint", {"task": "Deploy", "pending": [text]}),
    ):
        assert call(name, **arguments).count("looks like a secret") == 1
