"""The official MCP client against `/mcp`."""

import asyncio

import httpx2
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from memstrata.core import keys


@pytest.fixture(params=["auto", "legacy"])
def call(request, ctx, url):
    async def session(secret, project, tool, arguments):
        headers = {"Authorization": f"Bearer {secret}"}
        async with httpx2.AsyncClient(headers=headers, trust_env=False, timeout=60) as http:
            transport = streamable_http_client(f"{url}/mcp?project={project}", http_client=http)
            async with Client(transport, mode=request.param) as client:
                return await client.call_tool(tool, arguments)

    def call_one(tool, *, project="shop", read_only=False, **arguments):
        secret = keys.create(ctx, "ana", read_only=read_only).secret
        result = asyncio.run(session(secret, project, tool, arguments))
        return result.is_error, result.content[0].text

    return call_one


def test_a_tool_writes_as_a_model_for_the_keys_owner_in_the_named_project(call, api):
    failed, said = call("memory_add", content="Deploys need the VPN")
    assert not failed, said
    [memory] = api("GET", "memories")["items"]
    assert (memory["author"], memory["owner"], memory["scope"]) == ("model", "ana", "project")
    assert "VPN" in call("memory_search", query="deploy")[1]
    assert "VPN" not in call("memory_search", query="deploy", project="other")[1]


def test_a_read_only_key_can_search_and_cannot_add(call, api):
    made = api.add("Deploys need the VPN")
    assert "VPN" in call("memory_search", query="deploy", read_only=True)[1]
    failed, said = call("memory_add", content="Sneaked in", read_only=True)
    assert failed
    assert "read-only" in said
    assert api("GET", "memories")["items"] == [made]


def test_a_failing_store_is_not_described_to_a_remote_caller(call, ctx):
    ctx.store.db.execute("DROP TABLE checkpoints")
    failed, said = call("memory_load")
    assert failed
    assert "the database is unavailable" in said
    assert ctx.store.db.location not in said
