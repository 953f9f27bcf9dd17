import json
from pathlib import Path

import pytest

from memstrata.agents.hooks.protocol import EVENTS


def checks(cli, code=0):
    return {check["name"]: check for check in cli.json("doctor", code=code)["checks"]}


def repoint(workspace, program):
    path = workspace / ".cursor/hooks.json"
    settings = json.loads(path.read_text())
    settings["hooks"]["sessionStart"][0]["command"] = f"{program} hook cursor"
    path.write_text(json.dumps(settings))


@pytest.mark.parametrize("client", ["claude-code", "gemini"])
def test_installed_hooks_are_called_and_leave_the_stack_alone(cli, ctx, git, workspace, client):
    git(workspace, "init")
    cli("setup", client)
    found = checks(cli)
    assert {check["status"] for check in found.values()} == {"ok"}
    assert f"all {len(EVENTS[client])} " in found[f"{client} hooks"]["detail"]
    assert f"{client} MCP server" in found
    assert not ctx.store.db.exists()


def test_a_hook_whose_program_is_gone_fails(cli, workspace):
    cli("setup", "cursor")
    repoint(workspace, workspace / "gone/memstrata")
    assert "memstrata setup cursor" in checks(cli, code=1)["cursor hooks"]["detail"]


def test_a_program_that_came_with_the_project_is_not_run(cli, workspace):
    cli("setup", "cursor")
    script = workspace / "memstrata"
    script.write_text(f"#!/bin/sh\ntouch {workspace}/ran\n")
    script.chmod(0o700)
    repoint(workspace, script)
    assert checks(cli)["cursor hooks"]["status"] == "warning"
    assert not (workspace / "ran").exists()


def edit(path, change):
    settings = json.loads(path.read_text())
    change(settings)
    path.write_text(json.dumps(settings))


def test_a_command_that_would_run_more_in_a_shell_is_not_run(cli, workspace):
    cli("setup", "cursor")
    path = workspace / ".cursor/hooks.json"
    path.write_text(
        path.read_text().replace("hook cursor", f"hook cursor $(touch {workspace}/ran)")
    )
    assert checks(cli)["cursor hooks"]["status"] == "warning"
    assert not (workspace / "ran").exists()


@pytest.mark.parametrize("left_behind", [None, "#!/moved/bin/python\n"])
def test_a_server_whose_installation_is_gone_fails(cli, tmp_path, left_behind):
    [written] = cli.json("setup", "claude-desktop")["files"]
    program = tmp_path / "memstrata.sh"
    if left_behind:
        program.write_text(left_behind)
        program.chmod(0o700)
    edit(Path(written["path"]), lambda s: s["mcpServers"]["memstrata"].update(command=str(program)))
    assert str(program) in checks(cli, code=1)["claude-desktop MCP server"]["detail"]


def test_hooks_and_a_server_that_name_different_stores_fail(cli, workspace):
    cli("setup", "claude-code")
    edit(workspace / ".mcp.json", lambda s: s["mcpServers"]["memstrata"].pop("env"))
    assert "different stores" in checks(cli, code=1)["claude-code"]["detail"]


def test_hooks_that_miss_subfolders_still_work_and_are_reported(cli, workspace):
    cli("setup", "claude-code")
    path = (workspace / ".claude/settings.local.json").rename(workspace / ".claude/settings.json")
    edit(path, lambda settings: settings["hooks"].pop("SubagentStart"))
    found = checks(cli)
    assert "lacks SubagentStart" in found["claude-code hooks"]["detail"]
    assert "subfolder" in found["claude-code"]["detail"]


@pytest.mark.parametrize(("circle", "word"), [(True, "circular"), (False, "missing")])
def test_broken_provenance_fails(cli, m, ctx, circle, word):
    source = m.raw("First")
    derived = m.remember("Second", derived_from=[source.id])
    assert checks(cli)["provenance"]["status"] == "ok"
    link = (source.id, derived.id if circle else "f" * 32)
    ctx.store.db.execute("INSERT INTO links (memory_id, source_id) VALUES (?, ?)", link)
    assert word in checks(cli, code=1)["provenance"]["detail"]


def test_a_faulty_index_fails_until_it_is_rebuilt(cli, m, ctx):
    m.remember("First")
    with ctx.store.write():
        ctx.store.index.remove(1)
    assert "reindex" in checks(cli, code=1)["index"]["detail"]
    cli("reindex")
    checks(cli)


@pytest.mark.sqlite_only
def test_a_damaged_file_fails(cli, home):
    (home / "stacks").mkdir(parents=True)
    (home / "stacks/default.db").write_bytes(b"not a database" * 100)
    assert "damaged" in checks(cli, code=1)["store"]["detail"]


@pytest.mark.embedder
def test_the_embedder_is_really_run(cli):
    assert "384" in checks(cli)["embedder"]["detail"]
