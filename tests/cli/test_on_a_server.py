"""The command line on a teammate's machine."""

import json
import stat

import pytest

from memstrata.domain.view import Filter
from tests.transcripts import claude_talk, jsonl

VPN = "Deploys need the office VPN."
TOKEN = "ghp_" + "a1B2c3D4e5F6" * 3


@pytest.fixture
def secret(git, workspace, sit_as):
    git(git(workspace, "init"), "remote", "add", "origin", "git@example.com:team/shop.git")
    return sit_as("ana")


def test_the_everyday_commands_print_what_they_would_on_the_server(
    cli, secret, m, home, monkeypatch, tmp_path, clock
):
    assert "[REDACTED]" in cli("remember", f"{VPN} Use {TOKEN}", "--key", "vpn").stderr
    name = cli.json("list")[0]["id"]
    cli("memory", "edit", name, VPN, "--revision", 1)
    cli("episode", "Upgrade the database", "It worked", "--lesson", "Back up first")
    cli("checkpoint", "save", "Moving the invoices")
    for words, expected in {
        "search deploys --explain": VPN,
        "context office VPN": VPN,
        "load": "Moving the invoices",
        "load --json": "Back up first",
        f"show {name}": "Revision:",
        f"show {name} --around 1": VPN,
        f"history {name}": "[REDACTED]",
        f"why {name}": "source: manual",
        "memory list": VPN,
        "memory search office": VPN,
        "checkpoint load": "Moving the invoices",
        "status": "Stored in:",
    }.items():
        assert expected in cli(*words.split()).stdout, words
    assert cli.json("learned") == []
    assert m.show(name).to_dict() == cli.json("show", name)
    cli("memory", "forget", name, "--yes")
    cli("show", name, code=1)
    assert not (tmp_path / "ana-laptop" / "stacks").exists()


def test_a_models_change_waits_for_the_user_who_accepts_it(cli, secret):
    name = cli.json("remember", VPN)["id"]
    cli("--as", "model", "memory", "edit", name, "No VPN is needed.", "--revision", 1)
    [waiting] = cli.json("suggestions", "list")
    assert VPN in cli("suggestions", "show", waiting["id"]).stdout
    assert cli.json("suggestions", "accept", waiting["id"])["content"] == "No VPN is needed."


def test_text_is_erased_by_its_words_unless_they_look_like_a_secret(cli, secret, network):
    cli("remember", "The gate opens with walrus seven.")
    assert "never sent" in cli("memory", "forget", "--containing", TOKEN, "-y", code=2).stderr
    assert TOKEN.lower() not in network.crossed.lower()
    cli("memory", "forget", "--containing", "Walrus Seven", "-y")
    assert cli.json("list") == []


def test_files_are_read_here_and_stored_there_as_they_would_be_locally(
    cli, secret, ctx, network, workspace, tmp_path, open_elsewhere
):
    notes, chat, session = (tmp_path / name for name in ("notes.md", "chat.jsonl", "s1.jsonl"))
    notes.write_text(f"- Staging is wiped on Sundays.\n- The token is {TOKEN}\n- Tabs, always.\n")
    many = ({"text": "yes", "conversation": f"c{n // 400}"} for n in range(1200))
    chat.write_text(jsonl(*many, {"text": "long words " * 120_000, "conversation": "big"}))
    session.write_text(jsonl(*claude_talk([["Fix the build", "Fixed."]], workspace)))
    local = open_elsewhere()

    def both():
        report = cli.json("ingest", notes, chat, session)
        assert report == json.loads(json.dumps(local.ingest([notes, chat, session]).to_dict()))
        return report

    assert both()["added"] == 1207
    notes.write_text("- Staging is wiped on Mondays.\n- Tabs, always.\n")
    report = both()
    assert (report["added"], report["revised"], report["archived"]) == (0, 1, 1)
    here, there = (one.store.memories.find(Filter()) for one in (local._ctx, ctx))
    assert [(m.ref, m.text, m.scope) for m in here] == [(m.ref, m.text, m.scope) for m in there]
    assert TOKEN not in network.crossed


@pytest.mark.parametrize("words", ["export", "maintain", "reindex", "memory purge --yes"])
def test_a_command_that_needs_the_files_says_so_and_touches_none(cli, secret, tmp_path, words):
    assert "MEMSTRATA_URL=none" in cli(*words.split(), code=2).stderr
    assert not (tmp_path / "ana-laptop" / "stacks").exists()


def test_doctor_and_status_tell_of_the_server(cli, secret, network, sit_as):
    assert cli.json("status")["location"] == network.url
    assert "knows you as ana" in cli("doctor").stdout
    sit_as("ana", read_only=True)
    assert cli.json("doctor")["checks"][0]["status"] == "warning"
    assert "read-only" in cli("remember", VPN, code=2).stderr
    network.mode = "down"
    assert "cannot reach" in cli("doctor", code=1).stdout
    assert "cannot reach" in cli("status", code=1).stderr


@pytest.mark.parametrize(
    "client", ["claude-code", "codex", "gemini", "cursor", "opencode", "openclaw", "claude-desktop"]
)
def test_setup_writes_the_key_to_one_private_file(cli, secret, network, tmp_path, client):
    said = cli("setup", client, "--url", network.url).output
    assert "knows you as ana" in said
    assert "ignored" not in said + cli("status").output
    files = [path for path in tmp_path.rglob("*") if path.is_file()]
    [holder] = [path for path in files if secret.encode() in path.read_bytes()]
    assert holder == tmp_path / "ana-laptop" / "servers.json"
    assert stat.S_IMODE(holder.stat().st_mode) == 0o600
    assert secret not in said


def test_after_setup_no_variable_is_needed_until_the_server_is_left(
    cli, secret, network, monkeypatch
):
    monkeypatch.delenv("MEMSTRATA_URL")
    monkeypatch.delenv("MEMSTRATA_KEY")
    cli("setup", "codex", "--url", network.url, "--dry-run")
    wrong = secret[:-4] + "0000"
    assert "not known" in cli("setup", "codex", "--url", network.url, input=wrong, code=2).stderr
    assert cli.json("status")["location"] != network.url
    cli("setup", "codex", "--url", network.url, input=f"{secret}\r\n")
    cli("setup", "gemini", "--url", network.url)
    assert cli.json("status")["location"] == network.url
    cli("setup", "codex", "--url", "none")
    assert cli.json("status")["location"] != network.url


def test_past_conversations_go_only_to_their_own_projects_server(
    cli, secret, network, ctx, workspace, tmp_path, git, monkeypatch
):
    monkeypatch.delenv("MEMSTRATA_URL")
    hobby = git(tmp_path / "hobby", "init")
    for folder in (workspace, hobby):
        path = tmp_path / "user/.claude/projects" / folder.name / f"{folder.name}.jsonl"
        path.parent.mkdir(parents=True)
        path.write_text(jsonl(*claude_talk([[f"About {folder.name}"]], folder, folder.name)))
    cli("--workspace", hobby, "setup", "claude-code", "--url", "none")
    cli("setup", "claude-code", "--user", "--url", network.url, "--history")
    assert [one.content for one in ctx.store.memories.find(Filter())] == ["About work"]
