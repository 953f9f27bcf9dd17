"""`setup` with no client named, and the reading of past conversations."""

import json
import os
from datetime import UTC, datetime

import pexpect
import pytest

from tests.capture.readers import sessions
from tests.transcripts import claude_talk, codex_line, codex_message, jsonl


@pytest.fixture
def user(tmp_path, monkeypatch):
    """The home folder, on a machine with no client on its PATH."""
    monkeypatch.setenv("PATH", "/nowhere")
    return tmp_path / "user"


def put(path, text, changed=1_770_000_000):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    os.utime(path, (changed, changed))


def claude(user, name, folder, request, **when):
    lines = claude_talk([[request, "Done."]], folder, name, datetime.now(UTC).isoformat())
    put(user / f".claude/projects/p/{name}.jsonl", jsonl(*lines), **when)


def requests(cli, *reach):
    rows = cli.json("list", "--kind", "raw", *reach)
    return {row["content"] for row in rows if row["speaker"] == "user"}


def test_with_nothing_installed_it_names_the_clients(cli, user):
    assert "no client was found on this machine; name one of" in cli("setup", code=2).stderr


def test_with_no_terminal_it_shows_the_files_and_writes_none(cli, user, workspace):
    (user / ".codex").mkdir()
    result = cli("setup", code=2)
    assert ".codex/hooks.json: would be created" in result.stdout
    assert "--yes" in result.stderr
    assert not list(workspace.iterdir())


def test_it_sets_up_the_installed_clients_and_removes_them(cli, user, workspace):
    for folder in (".codex", ".gemini", ".openclaw"):
        (user / folder).mkdir()
    put(workspace / ".gemini/settings.json", "{broken")
    result = cli("setup", "--yes", "--json")
    assert [one["client"] for one in json.loads(result.stdout)] == ["codex"]
    assert "Left out gemini: cannot change" in result.stderr
    assert "Left out openclaw" in result.stderr
    assert (workspace / ".codex/hooks.json").exists()
    cli("setup", "--remove", "--yes")
    assert [path.name for path in workspace.iterdir()] == [".gemini"]
    assert "No client is set up" in cli("setup", "--remove").stderr


def test_only_this_projects_conversations_are_read(cli, git, tmp_path, workspace, request):
    git(workspace, "init")
    git(workspace, "worktree", "add", tmp_path / "hotfix")
    user = request.getfixturevalue("user")
    claude(user, "a", workspace / "src", "Fix the walrus importer")
    claude(user, "b", tmp_path / "hotfix", "Patch the release")
    claude(user, "c", tmp_path / "diary", "Plan my holiday")
    rollout = (
        codex_line("session_meta", id="d", cwd=str(workspace)),
        codex_message("user", "Bump zod"),
    )
    put(user / ".codex/sessions/2026/02/03/rollout-d.jsonl", jsonl(*rollout))
    put(user / ".config/opencode/opencode.json", "{}")
    database = user / ".local/share/opencode/opencode.db"
    put(database, "")
    theirs = sessions.opencode_session(tmp_path / "diary", "e")
    sessions.opencode_database(database, theirs, sessions.opencode_session(workspace, "f"))
    put(database.with_name("opencode-beta.db"), "SQLite format 3\0 and then damage")

    said = cli("setup", "--yes").stderr
    assert "2 in claude-code, 1 in codex, 1 in opencode" in said
    assert "opencode-beta.db is a database, and cannot be read" in said
    ours = {"Fix the walrus importer", "Patch the release", "Bump zod", "Use pnpm", "yes"}
    assert requests(cli, "--all-projects") == requests(cli) == ours
    assert "Read 0 new messages" in cli("setup", "--yes").stderr

    cli("setup", "claude-code", "--user", "--history")
    assert requests(cli) == ours
    assert requests(cli, "--all-projects") == {*ours, "Plan my holiday"}


def test_outside_git_a_subfolders_conversation_joins_the_project(cli, user, workspace):
    claude(user, "a", workspace / "src", "Fix the walrus importer")
    cli("setup", "--yes")
    assert requests(cli) == {"Fix the walrus importer"}


def test_the_start_block_tells_of_the_newest_conversation(cli, user, workspace):
    claude(user, "a", workspace, "Rename the header component", changed=1_760_000_000)
    claude(user, "b", workspace, "Fix the walrus importer", changed=1_770_000_000)
    cli("setup", "--yes")
    shown = cli("checkpoint", "load").stdout
    assert "walrus importer" in shown
    assert "2026-02-02" in shown


def test_what_was_said_before_setup_is_learned(cli, user, workspace):
    claude(user, "a", workspace, "From now on, always use pnpm and never npm.", changed=1)
    claude(user, "b", workspace, "Fix the walrus importer")
    cli("setup", "--yes")
    assert "always use pnpm" in cli("load").stdout


@pytest.mark.parametrize(
    "words", [["claude-code"], ["--yes", "--no-history"], ["--yes", "--no-capture"], ["--dry-run"]]
)
def test_nothing_is_read_without_consent(cli, user, workspace, words):
    claude(user, "a", workspace, "Fix the walrus importer")
    cli("setup", *words)
    assert requests(cli, "--all-projects") == set()


@pytest.mark.parametrize(("answer", "read"), [("", {"Fix the walrus importer"}), ("n", set())])
def test_in_a_terminal_it_asks_twice(cli, command, user, workspace, answer, read):
    claude(user, "a", workspace, "Fix the walrus importer")
    terminal = pexpect.spawn(command[0], [*command[1:], "setup"], encoding="utf-8", timeout=120)
    terminal.expect("(?s)would be created.*Make these changes")
    assert not list(workspace.iterdir())
    terminal.sendline("y")
    terminal.expect("(?s)1 in claude-code.*Read them")
    terminal.sendline(answer)
    terminal.expect(pexpect.EOF)
    assert terminal.wait() == 0
    assert ("Reading" in terminal.before) == bool(read)
    assert requests(cli) == read
