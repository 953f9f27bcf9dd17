import os
import shutil
import time
from dataclasses import replace
from datetime import UTC, datetime

import pytest

from memstrata.capture import following, switch
from tests.transcripts import claude_line, jsonl


@pytest.fixture
def at(ctx):
    def context_at(folder):
        folder.mkdir(parents=True, exist_ok=True)
        ctx.settings.reload()
        return replace(ctx, workspace=folder)

    return context_at


@pytest.fixture
def clone(git, tmp_path):
    def make(folder, remote):
        made = git(tmp_path / folder, "init")
        return git(made, "remote", "add", "origin", f"git@example.com:team/{remote}.git")

    return make


def test_off_holds_in_every_clone_worktree_and_nested_repository(at, clone, git, tmp_path):
    first = clone("payroll", "pay")
    switch.set_capturing(at(first), False)
    git(first, "worktree", "add", tmp_path / "linked")
    git(tmp_path, "clone", first, "local")
    inside = [clone("hotfix", "pay"), clone("payroll/vendor/lib", "lib"), first / "src"]
    for folder in (*inside, tmp_path / "linked", tmp_path / "local"):
        assert not switch.is_capturing(at(folder)), folder
    assert switch.is_capturing(at(clone("other/payroll", "open")))


@pytest.mark.parametrize("in_git", [True, False])
@pytest.mark.parametrize("carry", [shutil.move, shutil.copytree])
def test_off_follows_a_folder_with_no_remote(at, git, tmp_path, in_git, carry):
    diary = git(tmp_path / "diary", "init") if in_git else tmp_path / "diary"
    switch.set_capturing(at(diary), False)
    moved = carry(diary, tmp_path / "old")
    assert not switch.is_capturing(at(tmp_path / moved / "2026"))
    switch.set_capturing(at(tmp_path / moved), True)
    assert switch.is_capturing(at(tmp_path / moved / "2026"))


def test_on_in_a_namesake_changes_nothing_for_the_other(at, clone, configure):
    configure("[projects.api.capture]\nenabled = false\n")
    secret, other = clone("a/api", "secret"), clone("b/api", "open")
    switch.set_capturing(at(other), True)
    assert [switch.is_capturing(at(one)) for one in (secret, other)] == [False, True]


def test_off_in_one_clone_outweighs_an_earlier_on_in_another(at, clone, configure):
    configure("[capture]\nenabled = false\n")
    first, second = clone("one", "pay"), clone("two", "pay")
    switch.set_capturing(at(first), True)
    assert switch.is_capturing(at(second))
    switch.set_capturing(at(second), False)
    assert not switch.is_capturing(at(first))


def test_off_and_on_again_leaves_nothing(at, workspace, home, configure):
    configure("# mine\n")
    for enabled in (False, True):
        switch.set_capturing(at(workspace), enabled)
    assert (home / "config.toml").read_text().strip() == "# mine"
    assert list(workspace.iterdir()) == []


@pytest.mark.parametrize(
    "name", ["PAY", "teams", "~/teams", "https://example.com/team/pay.git", "example.com/Team/pay"]
)
def test_a_project_may_be_named_as_people_would(at, clone, configure, name):
    configure(f'[projects."{name}".capture]\nenabled = false')
    assert not switch.is_capturing(at(clone("user/teams/hotfix", "pay")))


def transcript(path, folder, **texts):
    stamps = {text: datetime.fromtimestamp(when, UTC).isoformat() for text, when in texts.items()}
    lines = (claude_line(text, "user", text, folder, timestamp=at) for text, at in stamps.items())
    path.write_text(jsonl(*lines))
    return str(path)


def test_a_conversation_that_began_where_capture_is_off_stays_out(m, at, tmp_path, workspace):
    switch.set_capturing(at(tmp_path / "payroll"), False)
    path = transcript(tmp_path / "s.jsonl", tmp_path / "payroll", salary=time.time())
    following.follow(at(workspace), "s", transcript=path, seconds=30)
    assert m.raw_list(scope="everywhere") == []


@pytest.mark.parametrize("way", ["fork", "ingest"])
def test_what_was_said_while_off_stays_out(m, at, configure, home, tmp_path, workspace, way):
    now = time.time()
    configure("[projects.work.capture]\nenabled = false")
    following.follow(at(workspace), "first", transcript=str(tmp_path / "first.jsonl"), seconds=30)
    configure("")
    os.utime(home / "config.toml", (now + 60, now + 60))
    times = {"before": now - 60, "during": now + 30, "after": now + 90}
    path = transcript(tmp_path / "fork.jsonl", workspace, **times)
    here = at(workspace)
    if way == "fork":
        following.follow(here, "fork", transcript=path, seconds=30)
    else:
        m.ingest(path)
    assert {one.content for one in m.raw_list()} == {"before", "after"}
