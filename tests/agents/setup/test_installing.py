import json
import tomllib

import json5
import pytest

from memstrata.agents.clients import CLIENTS


def files(folder):
    found = (path for name in ("user", "work") for path in (folder / name).rglob("*"))
    return {path: path.read_bytes() for path in found if path.is_file()}


def put(path, text, encoding="utf-8"):
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(text.encode(encoding))
    return path


@pytest.mark.parametrize("scope", [[], ["--user"]])
@pytest.mark.parametrize("client", CLIENTS)
def test_setup_is_idempotent_and_removal_leaves_nothing(cli, tmp_path, client, scope):
    assert "would be created" in cli("setup", client, *scope, "--dry-run").stdout
    assert files(tmp_path) == {}
    cli("setup", client, *scope)
    once = files(tmp_path)
    assert {one["action"] for one in cli.json("setup", client, *scope)["files"]} == {"unchanged"}
    assert files(tmp_path) == once
    assert all(b"--as model" in text for path, text in once.items() if ".md" in path.suffix)
    cli("setup", client, *scope, "--remove")
    assert files(tmp_path) == {}


def test_everything_else_is_kept_byte_for_byte(cli, tmp_path, workspace):
    theirs = {"hooks": [{"type": "command", "command": "lint && memstrata hook codex"}]}
    hooks = json.dumps({"note": "né \ud83d", "hooks": {"Stop": [theirs]}}, indent="\t")
    put(workspace / ".codex/hooks.json", hooks.replace("\\u00e9", "é").replace("\n", "\r\n"))
    config = put(workspace / ".codex/config.toml", '# mine\n[mcp_servers.other]\ncommand = "x"\n')
    put(workspace / "AGENTS.md", "# Rules\n\nBe kind.\n")
    before = files(tmp_path)
    cli("setup", "codex")
    assert set(tomllib.loads(config.read_text())["mcp_servers"]) == {"other", "memstrata"}
    cli("setup", "codex", "--remove")
    assert files(tmp_path) == before


def test_running_it_again_updates_the_command_and_keeps_the_users_timeout(cli, workspace):
    old = {"type": "command", "command": "/old/bin/memstrata hook claude-code", "timeout": 99}
    text = json.dumps({"hooks": {"Stop": [{"hooks": [old]}]}})
    path = put(workspace / ".claude/settings.json", text, "utf-16")
    cli("-s", "team", "setup", "claude-code", "--portable")
    new = old | {"command": "memstrata hook claude-code -s team"}
    assert json.loads(path.read_text())["hooks"]["Stop"] == [{"hooks": [new]}]


def test_gemini_timeouts_are_milliseconds(cli, workspace):
    cli("setup", "gemini")
    settings = json.loads((workspace / ".gemini/settings.json").read_text())
    assert settings["hooks"]["BeforeAgent"][0]["hooks"][0]["timeout"] == 5000
    assert settings["mcpServers"]["memstrata"]["args"][-1] == "mcp"


@pytest.mark.parametrize(
    ("client", "name", "text"),
    [
        ("claude-code", ".mcp.json", "{broken"),
        ("claude-code", ".mcp.json", '{"mcpServers": {"memstrata": {"url": "x"}}}'),
        ("gemini", ".gemini/settings.json", "// mine\n{"),
        ("cursor", ".cursor/hooks.json", '{"hooks": []}'),
        ("codex", ".codex/config.toml", "model = "),
        ("codex", "AGENTS.md", "<!-- memstrata: begin -->\nmine"),
    ],
)
def test_a_file_that_cannot_be_merged_stops_every_change(cli, tmp_path, client, name, text):
    path = put(tmp_path / "work" / name, text)
    assert str(path) in cli("setup", client, code=2).stderr
    assert files(tmp_path) == {path: text.encode()}


def test_a_subfolder_sets_up_its_repository(cli, git, workspace):
    (git(workspace, "init") / "src").mkdir()
    cli("--workspace", workspace / "src", "setup", "claude-code")
    assert (workspace / ".mcp.json").exists()


def test_hooks_that_name_this_machine_leave_the_file_that_a_team_shares(cli, workspace):
    old = {"type": "command", "command": "/old/bin/memstrata hook claude-code"}
    text = json.dumps({"model": "opus", "hooks": {"Stop": [{"hooks": [old]}]}})
    shared = put(workspace / ".claude/settings.json", text)
    cli("setup", "claude-code")
    assert json.loads(shared.read_text()) == {"model": "opus"}
    assert "hook claude-code" in shared.with_stem("settings.local").read_text()


@pytest.mark.parametrize(
    "text",
    [
        '// Top\n{\n  // The look\n  "ui": {"theme": "Dark"} // Last\n}\n',
        "{ /* None yet */ }",
        "{\n  mcpServers: {\n    // Docs\n    docs: { command: 'x', },\n  },\n}\n",
    ],
)
def test_comments_are_kept_where_the_client_allows_them(cli, workspace, text):
    path = put(workspace / ".gemini/settings.json", text)
    cli("setup", "gemini")
    assert json5.loads(path.read_text())["mcpServers"]["memstrata"]["args"][-1] == "mcp"
    cli("setup", "gemini", "--remove")
    assert "".join(path.read_text().split()) == "".join(text.split())


def test_a_comment_that_would_be_lost_stops_every_change(cli, workspace):
    put(workspace / ".gemini/settings.json", '{"hooks": {"AfterAgent": [/* Mine */]}}')
    assert "comment" in cli("setup", "gemini", code=2).stderr


@pytest.mark.parametrize(
    ("variables", "config", "folders"),
    [
        ({}, "", [".openclaw/workspace"]),
        ({"OPENCLAW_PROFILE": "job"}, "", [".openclaw-job/workspace"]),
        ({"OPENCLAW_STATE_DIR": "~/state"}, "", ["state/workspace"]),
        ({"OPENCLAW_WORKSPACE_DIR": "~/w"}, "{agents: {defaults: {workspace: '~/c'}}}", ["c"]),
        (
            {},
            "{agents: {entries: {a: {workspace: '~/a'}, b: {}}}}",
            [".openclaw/workspace-b", "a"],
        ),
    ],
)
def test_openclaw_is_told_in_the_workspaces_that_it_uses(
    cli, tmp_path, monkeypatch, variables, config, folders
):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    put(tmp_path / "user/.openclaw/openclaw.json", config)
    cli("setup", "openclaw")
    found = sorted(path.parent for path in files(tmp_path) if path.name == "AGENTS.md")
    assert found == [tmp_path / "user" / folder for folder in folders]


@pytest.mark.parametrize("client", CLIENTS)
def test_no_secret_is_written(cli, tmp_path, monkeypatch, client):
    monkeypatch.setenv("PGPASSWORD", "plumcanary")
    cli("setup", client)
    assert not [path for path, text in files(tmp_path).items() if b"plumcanary" in text]


def test_a_model_cannot_change_the_settings(cli, tmp_path):
    cli("--as", "model", "setup", "codex", code=2)
    assert files(tmp_path) == {}


@pytest.mark.parametrize(
    ("client", "link", "target"),
    [
        ("codex", "AGENTS.md", "../user/.bashrc"),
        ("codex", "AGENTS.md", "../user/not-yet.md"),
        ("codex", "AGENTS.md", ".env"),
        ("gemini", "GEMINI.md", ".git/notes.md"),
        ("claude-code", ".claude", "../user"),
    ],
)
def test_a_link_from_the_repository_is_not_followed(cli, tmp_path, workspace, client, link, target):
    put(tmp_path / "user/.bashrc", "export EDITOR=vi\n")
    (workspace / link).symlink_to(target)
    before = files(tmp_path)
    assert "through a link" in cli("setup", client, code=2).stderr
    assert files(tmp_path) == before


def test_a_link_between_instruction_files_stays_a_link(cli, workspace):
    shared = put(workspace / "CLAUDE.md", "# Rules\n")
    (workspace / "AGENTS.md").symlink_to("CLAUDE.md")
    cli("setup", "codex")
    assert (workspace / "AGENTS.md").is_symlink()
    assert "memstrata" in shared.read_text()
