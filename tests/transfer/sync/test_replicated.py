"""Sync through a folder that git replicates, and from the MCP server."""

import asyncio
import os
import time

from mcp import Client, StdioServerParameters

from tests.exports import erase, texts
from tests.folders import holds


def test_two_clones_of_a_repository_stay_in_step_and_never_conflict(machine, git, tmp_path):
    origin = git(tmp_path / "origin.git", "init", "--bare", "--initial-branch=main")
    stacks = {name: machine(name) for name in ("desk", "laptop")}
    clones = {name: tmp_path / f"{name}-clone" for name in stacks}
    git(tmp_path, "clone", origin, clones["desk"])
    git(clones["desk"], "commit", "--allow-empty", "-m", "Start")
    git(clones["desk"], "push", "origin", "HEAD:main")
    # As on Windows, where git rewrites line endings.
    git(tmp_path, "clone", "--config=core.autocrlf=true", origin, clones["laptop"])

    def exchange():
        for _ in range(3):
            for name, stack in stacks.items():
                stack.sync(clones[name])
                git(clones[name], "add", "--all")
                git(clones[name], "commit", "--allow-empty", "-m", "Sync")
                git(clones[name], "pull", "--no-rebase", "origin", "main")
                git(clones[name], "push", "origin", "HEAD:main")

    secret = stacks["desk"].remember("The door code is plumcanary")
    stacks["laptop"].remember("port 9090", key="port")
    exchange()
    assert texts(stacks["laptop"]) == ["The door code is plumcanary", "port 9090"]
    erase(stacks["laptop"], secret)
    exchange()
    for name, stack in stacks.items():
        assert (texts(stack), stack.sync().problems) == (["port 9090"], [])
        assert not holds(clones[name] / "default", "plumcanary")


def test_what_an_agent_saves_over_mcp_reaches_the_folder_by_itself(cli, command, folder):
    cli("sync", folder)
    server = StdioServerParameters(command=command[0], args=[*command[1:], "mcp"], env=os.environ)

    async def save():
        async with Client(server) as client:
            await client.call_tool("memory_add", {"content": "The port is 8080"})

    asyncio.run(save())
    deadline = time.monotonic() + 120
    while cli.json("status")["sync"]["unsent"] or not holds(folder, "The port is 8080"):
        assert time.monotonic() < deadline
        time.sleep(0.1)
