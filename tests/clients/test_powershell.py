"""The commands that `setup` writes on Windows, run by the real PowerShell."""

import json
import shlex

import pytest

from memstrata.agents.config import shells
from memstrata.agents.setup import check, installing
from tests.clients.drivers import INSTALLED, MEMSTRATA


@pytest.fixture
def program(tmp_path, monkeypatch):
    """An installation in a folder whose name holds all that PowerShell would act on."""
    folder = tmp_path / "Zoë O'Neil’s $apps (x86); 100%"
    folder.mkdir()
    (folder / "memstrata").symlink_to(MEMSTRATA)
    for module in (installing, check):
        monkeypatch.setattr(module, "this_program", lambda: (str(folder / "memstrata"),))
    monkeypatch.setattr(shells, "native", lambda: "powershell")
    monkeypatch.setenv("MEMSTRATA_HOME", str(folder / "données"))
    monkeypatch.setenv("PATH", f"{INSTALLED}/tools/bin:/usr/bin:/bin")
    monkeypatch.setenv("POWERSHELL_TELEMETRY_OPTOUT", "1")
    return folder / "memstrata"


def doctor(cli, name, code=0):
    return next(one for one in cli.json("doctor", code=code)["checks"] if one["name"] == name)


def test_doctor_runs_each_hook_through_powershell(cli, program, workspace):
    cli("setup", "claude-code")
    settings = json.loads((workspace / ".claude/settings.local.json").read_text())
    assert settings["hooks"]["Stop"][0]["hooks"][0]["shell"] == "powershell"
    assert doctor(cli, "claude-code hooks")["status"] == "ok"
    assert {one["action"] for one in cli.json("setup", "claude-code")["files"]} == {"unchanged"}


def test_doctor_fails_a_command_that_is_quoted_for_another_shell(cli, program, tmp_path):
    handler = {"command": shlex.join([str(program), "hook", "cursor"])}
    (tmp_path / "user/.cursor").mkdir()
    (tmp_path / "user/.cursor/hooks.json").write_text(
        json.dumps({"hooks": {"sessionStart": [handler]}})
    )
    assert "exited 1" in doctor(cli, "cursor hooks", code=1)["detail"]


def test_the_command_that_a_model_is_told_to_run_works(cli, program, workspace, machine):
    cli("remember", "Deploys need the office VPN.")
    cli("setup", "codex")
    [line] = (
        line for line in (workspace / "AGENTS.md").read_text().splitlines() if "QUEST" in line
    )
    words = shells.invocation(line.replace("QUESTION", "deploys"), "powershell")
    assert "office VPN" in machine.run(*words, cwd=workspace)
