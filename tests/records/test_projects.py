import shutil
from dataclasses import replace

import pytest

from memstrata.api.stack import stack_of
from memstrata.core.workspace import local_path
from memstrata.domain.errors import ConflictError, NotFoundError, UsageError
from memstrata.domain.project import named_place, normalise_remote
from memstrata.records import erasure, projects, records
from tests.transcripts import claude_line, jsonl

REMOTE = "https://example.com/team/api.git"


@pytest.fixture
def at(open_stack, tmp_path):
    """The stack as seen from a folder, which is made if it is not there."""

    def open_at(folder, **options):
        (tmp_path / folder).mkdir(parents=True, exist_ok=True)
        return open_stack(workspace=tmp_path / folder, **options)

    return open_at


@pytest.fixture
def repository(git, tmp_path):
    def make(folder, remote=None):
        path = git(tmp_path / folder, "init")
        return git(path, "remote", "add", "origin", remote) if remote else path

    return make


def seen(m):
    return sorted(memory.content for memory in m.list())


def test_folders_that_only_share_a_name_are_different_projects(at, repository):
    folders = ["a/api", "b/api", "a-api"]
    assert len({at(folder).remember("x").project for folder in folders}) == 3
    assert len({at(repository(f"git/{one}")).remember("x").project for one in folders}) == 3


def test_the_main_checkout_sees_what_a_subfolder_of_a_worktree_adds(at, repository, git, tmp_path):
    git(repository("main"), "worktree", "add", tmp_path / "branch")
    at("branch/src/deep").remember("from the worktree")
    assert seen(at("main")) == ["from the worktree"]


def test_worktrees_of_a_bare_repository_are_one_project(at, repository, git, tmp_path):
    git(tmp_path, "clone", "--bare", repository("source"), "api/.bare")
    for name in ("one", "two"):
        git(tmp_path / "api/.bare", "worktree", "add", tmp_path / "api" / name)
    at("api/one").remember("shared")
    assert seen(at("api/two")) == ["shared"]
    assert projects.current(at("api/two")._ctx).project.name == "api"


@pytest.mark.parametrize(
    "url",
    [
        "git@example.com:team/api.git",
        "ssh://git@Example.com:2222/Team/api/",
        "https://name:s3cret@example.com/team/api?token=s3cret",
    ],
)
def test_clones_are_one_project_however_the_remote_is_spelled(at, repository, url):
    at(repository("one", url)).remember("shared")
    there = at(repository("two", REMOTE))
    assert seen(there) == ["shared"]
    assert "s3cret" not in str(projects.list_projects(there._ctx))


def test_a_remote_with_no_path_loses_its_credentials_too():
    assert normalise_remote("https://name:s3cret@example.com") == "example.com/"


@pytest.mark.parametrize("order", [("source", "copy"), ("copy", "source")])
def test_a_local_clone_is_the_same_project(at, repository, git, tmp_path, order):
    git(tmp_path, "clone", repository("source"), "copy")
    at(order[0]).remember("shared")
    assert seen(at(order[1])) == ["shared"]


def test_git_init_a_new_remote_and_a_move_orphan_nothing(at, repository, git, tmp_path):
    at("api").remember("kept")
    at("api").checkpoint("halfway")
    assert seen(at(repository("api"))) == ["kept"]
    git(tmp_path / "api", "remote", "add", "origin", REMOTE)
    assert seen(at("api")) == ["kept"]
    (tmp_path / "api").rename(tmp_path / "moved")
    assert seen(at("moved")) == ["kept"]
    assert at("moved").checkpoint_load().task == "halfway"


def test_a_fork_keeps_its_project_when_the_remote_becomes_upstream(at, repository, git):
    path = repository("api", REMOTE)
    at(path).remember("kept")
    git(path, "remote", "rename", "origin", "upstream")
    git(path, "remote", "add", "origin", "https://example.com/me/api")
    assert seen(at(path)) == ["kept"]


def test_a_reused_path_never_joins_two_remotes(at, repository, caplog):
    first = at(path := repository("api", REMOTE)).remember("first")
    shutil.rmtree(path)
    at(repository("api", "https://example.com/other/api")).remember("second")
    assert f"relink {first.project}" in caplog.text
    assert seen(at("api")) == ["second"]
    assert seen(at(repository("again", REMOTE))) == ["first"]


@pytest.mark.parametrize("first", ["api", "clone"])
def test_memories_follow_a_renamed_remote_into_every_clone(at, repository, git, first):
    renamed = "https://example.com/team/checkout.git"
    paths = {name: repository(name, REMOTE) for name in ("api", "clone")}
    at("api").remember("kept")
    assert seen(at("clone")) == ["kept"]
    for name in sorted(paths, key=lambda name: name != first):
        assert seen(at(git(paths[name], "remote", "set-url", "origin", renamed))) == ["kept"]
    assert seen(at(repository("fresh", renamed))) == ["kept"]


def test_two_repositories_made_from_one_template_stay_apart(at, repository, git):
    for name in ("shop", "clinic"):
        at(path := repository(name, REMOTE)).remember(f"{name} as cloned")
        git(path, "remote", "set-url", "origin", f"https://example.com/me/{name}")
        at(name).remember(f"only {name}")
    assert seen(at("clinic")) == ["only clinic"]
    assert "only clinic" not in seen(at("shop"))


@pytest.mark.parametrize("remote", [None, REMOTE])
def test_a_new_repository_at_a_used_path_starts_empty(at, repository, caplog, remote):
    first = at(path := repository("api", remote)).remember("first")
    shutil.rmtree(path)
    assert seen(at(repository("api"))) == []
    assert f"relink {first.project}" in caplog.text


@pytest.mark.parametrize("shelf", ["user/Desktop", "user/code", "user/Documents/Projects"])
def test_folders_on_one_shelf_are_not_part_of_its_project(at, shelf):
    at(shelf).remember("on the shelf")
    at(f"{shelf}/shop").remember("shop")
    assert (seen(at(f"{shelf}/clinic")), seen(at(f"{shelf}/shop/src"))) == ([], ["shop"])
    assert seen(at(shelf)) == ["on the shelf"]


@pytest.mark.parametrize("top", [r"C:\Users\ana", "/Users/ana", r"\\files\team", "D:"])
def test_conversations_from_folders_of_another_system_stay_apart(m, tmp_path, top):
    slash = "/" if "/" in top else "\\"
    for number, below in enumerate(["", "shop", "clinic", f"shop{slash}src"]):
        line = claude_line("u", "user", f"in {below}", top + slash + below, sessionId=str(number))
        (tmp_path / "log.jsonl").write_text(jsonl(line))
        m.ingest(tmp_path / "log.jsonl")
    sizes = {project.name: project.memories for project in m.projects.list()}
    assert (sizes["shop"], sizes["clinic"], len(sizes)) == (2, 1, 3)


def test_every_spelling_of_a_windows_folder_is_one_path():
    spellings = [r"Q:\Ana\Shop", "q:/ana/shop/", "/q:/Ana/Shop", r"\\?\Q:\Ana\Shop"]
    assert len(set(map(local_path, spellings))) == 1
    assert local_path(r"\\wsl.localhost\Ubuntu\home\ana").as_posix() == "/home/ana"


def test_a_submodule_names_its_parent(cli, at, repository, git):
    outer = repository("outer")
    git(outer, "-c", "protocol.file.allow=always", "submodule", "add", repository("lib"), "a b/lib")
    parent = at(outer).remember("outer").project
    assert f"relink {parent}" in cli("load", "--workspace", outer / "a b/lib").stderr
    own = at(outer / "a b/lib").remember("inner").project
    assert f"merge {parent} {own}" in cli("load", "--workspace", outer / "a b/lib").stderr


def test_a_path_means_nothing_on_another_machine(at, home):
    at("api").remember("here")
    (home / "machine").write_text("another")
    assert seen(at("api")) == []


def test_a_repository_inside_another_is_its_own_project(at, repository):
    at(repository("outer")).remember("outer")
    assert seen(at(repository("outer/inner"))) == []


def test_a_symbolic_link_leads_to_the_same_project(at, tmp_path):
    at("real").remember("kept")
    (tmp_path / "link").symlink_to(tmp_path / "real")
    assert seen(at("link")) == ["kept"]


def test_outside_git_the_nearest_registered_folder_counts(at):
    outer = at("top").remember("outer").project
    assert at("top/sub/deep").remember("also outer").project == outer
    inner = projects.new(at("top/sub")._ctx).project.id
    assert at("top/sub/deep").remember("inner").project == inner != outer
    assert projects.new(at("top/sub")._ctx).project.id == inner
    assert projects.new(at("top/sub")._ctx, force=True).project.id != inner


def test_home_is_never_a_project_even_as_a_repository(at, repository, caplog):
    home = at(repository("user"))
    assert records.add(home._ctx, "anywhere").scope == "global"
    assert "stored as global" in caplog.text
    assert at("user/a").remember("x").project != at("user/b").remember("x").project
    with pytest.raises(UsageError, match="cannot be a project"):
        projects.new(home._ctx)


@pytest.mark.parametrize("in_git", [False, True])
@pytest.mark.parametrize("new_name", ["renamed", "far/away"])
def test_a_renamed_folder_is_told_how_to_relink(at, repository, tmp_path, caplog, in_git, new_name):
    project = at(repository("api") if in_git else "api").remember("kept").project
    at("api").checkpoint("halfway")
    (tmp_path / "far").mkdir()
    (tmp_path / "api").rename(tmp_path / new_name)
    moved = at(new_name)
    assert moved.load()["memories"] == []
    assert f"memstrata memory relink {project}" in caplog.text
    projects.relink(moved._ctx, project[:6])
    assert (seen(moved), moved.checkpoint_load().task) == (["kept"], "halfway")
    caplog.clear()
    at("neighbour").load()
    assert caplog.text == ""


def test_after_a_write_in_the_renamed_folder_the_hint_is_to_merge(at, tmp_path, caplog):
    old = at("api").remember("old").project
    (tmp_path / "api").rename(tmp_path / "renamed")
    at("renamed/sub").list()
    assert f"relink {old} --workspace {tmp_path / 'renamed'}" in caplog.text
    new = at("renamed").remember("new").project
    records.list_records(at("renamed")._ctx)
    assert f"memstrata memory merge {new} {old}" in caplog.text


def test_a_remote_caller_who_names_a_project_writes_to_it_in_any_stack(open_stack):
    m = stack_of(replace(open_stack("team")._ctx, workspace=named_place("api")))
    assert m.remember("shared").scope == "project"


def test_split_moves_any_kind_and_its_pending_suggestions(at):
    a, b = at("a"), at("b")
    moving = [a.remember("record"), a.episode("episode", "fine"), a.raw("raw")]
    a.remember("stays")
    b.remember("there")
    records.edit(a._ctx.acting_as("model"), moving[0].id, "suggested", revision=1)
    projects.split(a._ctx, moving[0].project, b._ctx.project(), [one.short_id for one in moving])
    assert (seen(a), seen(b)) == (["stays"], ["episode", "raw", "record", "there"])
    assert (a.search("episode"), len(b.search("episode"))) == ([], 1)
    b.suggestions.accept(b.suggestions.list()[0].id)
    assert b.show(moving[0].id).content == "suggested"


def test_split_moves_all_or_nothing(at):
    a, b = at("a"), at("b")
    free, keyed = a.remember("free"), a.remember("8080", key="port")
    theirs = b.remember("9090", key="port")
    for second, error in ((keyed, ConflictError), (theirs, NotFoundError)):
        with pytest.raises(error):
            projects.split(a._ctx, free.project, theirs.project, [free.id, second.id])
    assert a.show(free.id) == free


def test_merge_moves_everything_and_keeps_both_sides_of_a_key(at, open_elsewhere, tmp_path):
    one, two = at("one"), at("two")
    kept, other = one.remember("8080", key="port"), two.remember("9090", key="port")
    two.episode("episode", "fine")
    two.ingest([{"conversation": "c", "text": "message"}])
    two.checkpoint("halfway")
    at("two", owner="colleague").ingest([{"conversation": "d", "text": "private"}])
    archived = records.archive(two._ctx, two.note("archived").id, revision=1)
    two.ingest([{"text": "erased"}])
    erasure.forget(two._ctx, two.raw_list()[0].id)
    records.edit(two._ctx.acting_as("model"), other.id, "7070", revision=1)

    merged = projects.merge(one._ctx, "one", "two")

    [conflict] = merged.conflicts
    assert (conflict.key, conflict.kept.id, conflict.renamed.id) == ("port", kept.id, other.id)
    one.ingest([{"text": "erased"}])
    assert seen(one) == seen(two) == ["8080", "9090", "episode", "message"]
    assert "private" in seen(at("one", owner="colleague"))
    assert {old.project for old in one.history(archived.id)} == {kept.project}
    assert (len(one.suggestions.list()), two.checkpoint_load().project) == (1, kept.project)
    assert [project.id for project in projects.list_projects(one._ctx)] == [kept.project]
    one.export(tmp_path / "all.json")
    open_elsewhere().import_file(tmp_path / "all.json")


def test_a_merge_that_fails_midway_changes_nothing(at, monkeypatch):
    one, two = at("one"), at("two")
    one.remember("8080", key="port")
    other = two.remember("9090", key="port")
    absorb = one._ctx.store.projects.absorb

    def absorb_and_stop(*ids):
        absorb(*ids)
        raise KeyboardInterrupt

    monkeypatch.setattr(one._ctx.store.projects, "absorb", absorb_and_stop)
    with pytest.raises(KeyboardInterrupt):
        projects.merge(one._ctx, "one", "two")
    assert two.list() == [other]


def test_projects_must_exist_differ_and_be_rearranged_by_the_user(at):
    ctx = at("a/api")._ctx
    first, second = records.add(ctx, "x").project, at("b/api").remember("y").project
    model = ctx.acting_as("model")
    for call, error, message in [
        (lambda: projects.merge(ctx, first, first[:8]), UsageError, "two different"),
        (lambda: projects.merge(ctx, first, "api"), UsageError, "ambiguous"),
        (lambda: projects.relink(ctx, "nowhere"), NotFoundError, "no project"),
        (lambda: projects.relink(model, second), UsageError, "a model cannot"),
        (lambda: projects.merge(model, first, second), UsageError, "a model cannot"),
    ]:
        with pytest.raises(error, match=message):
            call()
