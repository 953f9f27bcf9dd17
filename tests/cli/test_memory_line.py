from concurrent.futures import ThreadPoolExecutor

import pytest

from memstrata.cli.memory_line import run_line
from memstrata.cli.memory_terminal import Chat


@pytest.fixture
def typed(ctx, capfd, tmp_path, monkeypatch):
    """Run a line in a thread, away from the workspace, and return all that the chat showed."""
    monkeypatch.chdir(tmp_path)

    def run(line, code=0, answer=False):
        shown = []
        chat = Chat(ctx, lambda text, notice: shown.append(text), lambda question: answer)
        with ThreadPoolExecutor(1) as pool:
            assert pool.submit(run_line, line, chat).result() == code, shown
        assert tuple(capfd.readouterr()) == ("", "")
        return "\n".join(shown)

    return run


@pytest.mark.parametrize(
    "text",
    ['The profile is "office".', "it's  C:\\temp --global > x", '"quoted" first', "- a dash"],
)
def test_text_is_literal(typed, m, text):
    typed(f'add --kind lesson --key "two words" {text}')
    [record] = m.list()
    assert (record.content, record.kind, record.key) == (text, "lesson", "two words")
    typed(f"edit --revision 1 {record.short_id} {text} again")
    assert m.show(record.id).content == f"{text} again"


def test_two_dashes_end_the_flags(typed, m):
    typed("add -- --help is a flag")
    assert m.list()[0].content == "--help is a flag"


def test_a_bare_dash_writes_nothing(typed, m):
    record = m.remember("kept")
    notice = "`-` reads stdin only in `memstrata memory`; "
    assert typed("add -", 2) == notice + "type the text here"
    assert typed(f"edit --revision 1 {record.id} -", 2) == notice + "type the text here"
    assert typed("import -", 2) == notice + "give a file path here"
    assert m.list() == [record]


def test_export_and_import_resolve_against_the_workspace(typed, m, workspace):
    typed("add port 8080")
    typed('export > "my file.md"')
    file = workspace / "my file.md"
    file.write_text(file.read_text().replace("port 8080", "port 9090"))
    assert "1 revised" in typed('import "my file.md"')
    assert "1 unchanged" in typed(f"import '{file}'")
    assert "cannot read" in typed("import missing.md", 2)


def test_paths_that_leave_by_dots_or_links_are_refused(typed, m, workspace, tmp_path):
    (outside := tmp_path / "outside").mkdir()
    (outside / "m.md").write_text("## fact\ntext")
    (workspace / "folder").symlink_to(outside)
    (workspace / "link.md").symlink_to(outside / "m.md")
    for path in ("../outside/m.md", "folder/m.md", "link.md", workspace / "link.md"):
        assert "refused" in typed(f"import {path}", 2)
    assert m.list() == []
    assert "1 added" in typed(f"import {workspace}/folder/m.md")


def test_forget_asks_the_chat(typed, m):
    record = m.remember("kept")
    assert "cancelled" in typed(f"forget {record.id}", 2)
    assert "/memory purge" in typed(f"forget {record.id}", answer=True)
    assert m.list() == []


def test_help_errors_and_notices_go_to_the_chat(typed):
    assert "relink" in typed("")
    assert "Usage: /memory edit" in typed("edit --help")
    assert "no command" in typed("frob", 2)
    assert "--revision" in typed("archive abc", 2)
    assert "only in" in typed("list --workspace elsewhere", 2)
    typed("add twice")
    assert "Already known" in typed("add twice")
    assert typed("search --json nothing") == "[]"
