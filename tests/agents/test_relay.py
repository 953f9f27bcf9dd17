"""The hook in the user's settings that serves a project from its subfolders and worktrees."""

import json
import subprocess

import pytest

VPN = "Deploys need the office VPN."


@pytest.fixture
def user_hooks(tmp_path):
    return tmp_path / "user/.codex/hooks.json"


def start(path, folder, session="s"):
    command = json.loads(path.read_text())["hooks"]["SessionStart"][0]["hooks"][0]["command"]
    event = json.dumps(
        {"hook_event_name": "SessionStart", "session_id": session, "cwd": str(folder)}
    )
    return subprocess.check_output(command, shell=True, input=event, text=True, timeout=60)


def test_it_serves_listed_projects_with_their_own_stack(cli, git, workspace, tmp_path, user_hooks):
    git(git(workspace, "init"), "worktree", "add", tmp_path / "hotfix")
    for stack in ("team", "default"):
        cli("-s", stack, "remember", "--global", f"This is the {stack} stack.")
    cli("-s", "team", "setup", "codex")
    assert "the team stack" in start(user_hooks, tmp_path / "hotfix/src")
    assert start(user_hooks, git(workspace / "unrelated", "init"), "other") == ""


def test_only_one_of_it_and_the_projects_hook_answers(cli, workspace, user_hooks):
    cli("remember", VPN)
    cli("setup", "codex")
    own = workspace / ".codex/hooks.json"
    assert [VPN in start(path, workspace) for path in (own, user_hooks, own)] == [True, False, True]


def test_it_stays_for_as_long_as_a_project_needs_it(cli, git, tmp_path, user_hooks):
    for name in "ab":
        cli("--workspace", git(tmp_path / name, "init"), "setup", "codex")
    cli("--workspace", tmp_path / "a", "setup", "codex", "--remove")
    relay = user_hooks.read_text()
    cli("setup", "codex", "--user")
    cli("--workspace", tmp_path / "b", "setup", "codex")
    assert "--projects" not in user_hooks.read_text()
    cli("setup", "codex", "--user", "--remove")
    assert user_hooks.read_text() == relay
    cli("--workspace", tmp_path / "b", "setup", "codex", "--remove")
    assert not user_hooks.parent.exists()


def test_user_settings_that_cannot_be_changed_are_reported_and_stop_nothing(cli, user_hooks):
    user_hooks.parent.mkdir()
    user_hooks.write_text("{broken")
    assert f"cannot change {user_hooks}" in cli("setup", "codex").stdout
    assert user_hooks.read_text() == "{broken"
