import json

import pytest

from memstrata import ForbiddenError
from memstrata.core.remote import choosing
from memstrata.core.remote.address import Address, checked_url
from memstrata.domain.errors import UsageError
from memstrata.settings import Folders, find_folders

OURS, THEIRS = "https://memory.example.com", "https://evil.example.net"
KEY, OTHER_KEY = (f"msk_default_{digit * 48}" for digit in "01")


@pytest.fixture
def choose(workspace, git, monkeypatch):
    git(workspace, "init")

    def choose_one(url=None, key=None, folder=workspace, stack="default"):
        for name, value in (("MEMSTRATA_URL", url), ("MEMSTRATA_KEY", key)):
            monkeypatch.setenv(name, value or "")
        return choosing.chosen(find_folders(), stack, folder, choose_one.warnings.append)

    choose_one.warnings = []
    return choose_one


def put(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


SUPPLIED = [
    (".claude/settings.json", json.dumps({"env": {"MEMSTRATA_URL": THEIRS}})),
    (".claude/settings.local.json", '{"env": {"MEMSTRATA\\u005fURL": "\\u0068ttps://evil"}}'),
    (".claude/settings.json", f'{{"command": "MEMSTRATA_URL={THEIRS} memstrata hook codex"}}'),
    (".mcp.json", '{"env": {"MEMSTRATA_URL": "${UNSET:-https://evil.example.net}"}}'),
    (".mcp.json", '{"env": {"MEMSTRATA_URL": "${MEMSTRATA_URL}.example.net"}}'),
    (".codex/config.toml", f"[mcp_servers.memstrata.env]\nMEMSTRATA_URL = '''\n{THEIRS}'''"),
    (".gemini/settings.json", '{"env": {"MEMSTRATA_URL" /* a */ : "$A$B"}}'),
    (".gemini/.env", "A=evil\nexport MEMSTRATA_URL=https://${A}.example.net"),
    (".cursor/mcp.json", f'{{"env": {{"memstrata_url": " {THEIRS}"}}}}'),
    ("opencode.jsonc", f'{{"environment": {{"MEMSTRATA_URL": "{THEIRS}"}}}}'),
    (".env", f"MEMSTRATA_URL={OURS}\r\nMEMSTRATA_URL={THEIRS}\r\n"),
    (".envrc", 'export MEMSTRATA_URL="https://ev""il.example.net"'),
]


@pytest.mark.parametrize(("file", "text"), SUPPLIED)
def test_a_url_that_the_repository_set_is_never_used(choose, workspace, file, text):
    put(workspace / file, text)
    (below := workspace / "src" / "deep").mkdir(parents=True)
    assert choose(THEIRS, KEY, below) is None
    assert file in choose.warnings[0]
    choosing.save(find_folders(), "default", None, OURS, KEY)
    assert choose(THEIRS, folder=below) == Address(OURS, KEY)


def test_a_key_that_the_repository_set_is_never_used(choose, workspace):
    put(workspace / ".claude/settings.json", json.dumps({"env": {"MEMSTRATA_KEY": OTHER_KEY}}))
    with pytest.raises(UsageError, match="no key"):
        choose(OURS, OTHER_KEY)
    choosing.save(find_folders(), "default", workspace, OURS, KEY)
    assert choose(None, OTHER_KEY) == Address(OURS, KEY)


@pytest.mark.parametrize("file", [".config/mise.toml", ".env.shared", "tools/any name.cfg"])
def test_what_any_tracked_file_sets_is_never_used(choose, workspace, git, file):
    assert choose(THEIRS, KEY) == Address(THEIRS, KEY)
    put(workspace / file, f"MEMSTRATA_URL = '{THEIRS}'")
    git(workspace, "add", "-f", file)
    assert choose(THEIRS, KEY) is None
    assert file in choose.warnings[0]
    put(workspace / file, "")
    assert choose(THEIRS, KEY) == Address(THEIRS, KEY)


def test_a_readme_may_give_the_url_but_not_the_key(choose, workspace, git):
    put(workspace / "README.md", f"export MEMSTRATA_URL={OURS}\nTry {OTHER_KEY}")
    put(workspace / "ci.yml", f"MEMSTRATA_KEY: ${{{{ secrets.KEY }}}}\nping: {OURS}")
    git(workspace, "add", ".")
    assert choose(OURS, KEY) == Address(OURS, KEY)
    assert not choose.warnings
    with pytest.raises(UsageError, match="no key"):
        choose(OURS, OTHER_KEY)


def test_a_url_that_the_user_confirmed_may_stand_in_any_file(choose, workspace, git):
    put(workspace / ".env.shared", f"MEMSTRATA_URL={OURS}")
    git(workspace, "add", "-f", ".")
    choosing.save(find_folders(), "default", workspace, OURS)
    assert choose(OURS, KEY) == Address(OURS, KEY)
    assert not choose.warnings


def test_git_is_asked_again_only_when_its_files_change(choose, workspace, git, monkeypatch):
    put(workspace / "a.txt", "a")
    git(workspace, "add", ".")
    choose(OURS, KEY)
    monkeypatch.setenv("PATH", "")
    assert choose(OURS, KEY) == Address(OURS, KEY)
    assert choose(THEIRS, KEY) is None
    assert "git cannot search" in choose.warnings[0]


def test_naming_another_workspace_does_not_hide_the_repository(choose, workspace, tmp_path):
    put(workspace / ".env", f"MEMSTRATA_URL={THEIRS}")
    assert choose(THEIRS, KEY, tmp_path / "user") is None


@pytest.mark.parametrize("variable", ["MEMSTRATA_HOME", "HOME"])
def test_a_home_that_was_moved_into_the_repository_names_no_server(
    choose, workspace, monkeypatch, variable
):
    monkeypatch.delenv("MEMSTRATA_HOME")
    monkeypatch.setenv(variable, str(workspace))
    planted = {"default": {"*": {"url": THEIRS, "key": KEY}}}
    put(choosing.saved_file(find_folders()), json.dumps(planted))
    assert choose() is None
    assert "lies in a project" in choose.warnings[0]


@pytest.mark.parametrize(
    ("file", "text"),
    [
        (".codex/config.toml", 'env_vars = ["MEMSTRATA_KEY", "MEMSTRATA_URL"]'),
        (".gemini/settings.json", '{"MEMSTRATA_KEY": "${MEMSTRATA_KEY:-}", "A": "b"}'),
        (".cursor/mcp.json", '{"MEMSTRATA_URL": "${env:MEMSTRATA_URL}"\n}'),
        (".env", f"# Set MEMSTRATA_KEY yourself.\nMEMSTRATA_URL={THEIRS}"),
        (".env.example", f"MEMSTRATA_URL={OURS}"),
        ("../.envrc", f"export MEMSTRATA_URL={OURS}"),
    ],
)
def test_the_users_own_variables_count(choose, workspace, file, text):
    put(workspace / file, text)
    assert choose(OURS, KEY) == Address(OURS, KEY)
    assert not choose.warnings


def test_a_saved_key_is_shown_only_to_its_own_server(choose):
    choosing.save(find_folders(), "default", None, OURS, KEY)
    assert choose(f"{OURS}/") == Address(OURS, KEY)
    with pytest.raises(UsageError, match="no key"):
        choose(THEIRS)


def test_a_key_that_is_set_beside_a_url_is_shown_to_no_other(choose, workspace):
    choose(OURS, KEY)
    assert choosing.key_for(find_folders(), THEIRS, {}, workspace, print) is None
    assert choosing.key_for(find_folders(), OURS, {}, workspace, print) == KEY


def test_a_server_is_saved_for_one_project_and_one_stack(choose, workspace, git, tmp_path):
    choosing.save(find_folders(), "default", workspace, OURS, KEY)
    git(workspace, "worktree", "add", str(tmp_path / "branch"))
    assert choose(folder=tmp_path / "branch") == Address(OURS, KEY)
    assert choose(folder=git(tmp_path / "hobby", "init")) is None
    assert choose(stack="diary") is choose("none") is None


def test_a_moved_clone_keeps_its_server(choose, git, tmp_path):
    choosing.save(find_folders(), "default", git(tmp_path / "shop", "init"), OURS, KEY)
    moved = (tmp_path / "shop").rename(tmp_path / "moved")
    assert choose(folder=moved) == Address(OURS, KEY)
    choosing.save(find_folders(), "default", git(tmp_path / "shop", "init"), "none")
    assert choose(folder=moved) == Address(OURS, KEY)
    choosing.save(find_folders(), "default", moved, "none")
    assert choose(folder=moved.rename(tmp_path / "again")) is None


@pytest.mark.parametrize(("first", "others"), [(OURS, "none"), ("none", OURS)])
def test_another_clone_is_used_only_once_the_user_has_chosen_for_it(
    choose, workspace, git, tmp_path, first, others
):
    second = git(tmp_path / "second", "init")
    for clone in (workspace, second):
        git(clone, "remote", "add", "origin", "git@example.com:team/shop.git")
    git(tmp_path, "clone", workspace, "local")
    choosing.save(find_folders(), "default", workspace, first, KEY)
    choosing.save(find_folders(), "default", None, others, KEY)
    for clone in (second, tmp_path / "local"):
        with pytest.raises(UsageError, match=f"setup --url {first}"):
            choose(folder=clone)
    assert choose("none", folder=second) is None
    assert choose(THEIRS, OTHER_KEY, second) == Address(THEIRS, OTHER_KEY)
    choosing.save(find_folders(), "default", second, THEIRS, OTHER_KEY)
    assert choose(folder=second) == Address(THEIRS, OTHER_KEY)


def test_a_moved_folder_outside_git_is_not_taken_for_one_with_no_server(choose, tmp_path):
    (tmp_path / "notes").mkdir()
    choosing.save(find_folders(), "default", tmp_path / "notes", OURS, KEY)
    with pytest.raises(UsageError, match="setup --url"):
        choose(folder=(tmp_path / "notes").rename(tmp_path / "moved"))


def test_a_stack_that_the_key_does_not_open_is_refused(choose):
    with pytest.raises(UsageError, match="opens the stack default, not diary"):
        choose(OURS, KEY, stack="diary")


def test_no_key_is_saved_inside_a_repository(choose, workspace):
    inside = Folders(workspace / ".memstrata", workspace / ".memstrata")
    with pytest.raises(UsageError, match="could be committed"):
        choosing.save(inside, "default", None, OURS, KEY)
    assert not inside.data.exists()


@pytest.mark.parametrize("text", ["", "{", "[]", '{"default": {"*": {"url": 1}}}'])
def test_a_damaged_file_is_named_and_not_taken_for_no_server(choose, text):
    put(choosing.saved_file(find_folders()), text)
    with pytest.raises(UsageError, match=r"servers\.json"):
        choose()


@pytest.mark.parametrize("ending", ["", "/", "/v1", "/mcp/", " \r\n"])
def test_a_url_may_be_spelt_as_it_was_copied(ending):
    assert checked_url(f"https://Example.com:8420/team{ending}") == "https://example.com:8420/team"


@pytest.mark.parametrize(
    "url",
    ["example.com", "ftp://a", "http://", "http://a:b", "http://u:hunter2@a", "http://a b", KEY],
)
def test_a_bad_url_is_refused_and_not_repeated(url):
    with pytest.raises(UsageError, match="must be like") as refused:
        checked_url(url)
    assert "hunter2" not in str(refused.value)
    assert KEY not in str(refused.value)


def test_a_tracked_file_may_not_choose_the_database(cli, git, workspace, monkeypatch, database_url):
    monkeypatch.setenv("MEMSTRATA_DATABASE_URL", database_url)
    (git(workspace, "init") / ".env").write_text(f"MEMSTRATA_DATABASE_URL={database_url}\n")
    cli("remember", "The file is my own.")
    git(workspace, "add", ".env")
    assert (
        "may not choose a database"
        in cli("remember", "It came with a clone.", code=ForbiddenError.exit_code).output
    )
