import json

import pexpect
import pytest


@pytest.fixture
def notes(workspace):
    (workspace / "MEMORY.md").write_text("- One\n- Two\n- Three\n- Four\n\n## Beliefs\n- Five\n")
    return "MEMORY.md"


def stored(cli, *options):
    return sorted(memory["content"] for memory in cli.json("raw", "list", *options))


def test_a_dry_run_lists_what_would_be_imported(cli, notes):
    shown = cli("import", notes, "--dry-run").stdout
    assert shown.startswith(
        "Found 5 items to import:\n  raw: 4\n  skipped_non_raw: 1\n\n"
        "=== DRY RUN (no changes made) ===\n\n1. [raw] One\n2. [raw] Two\n"
    )
    assert stored(cli) == []


def test_a_used_stack_is_refused_but_can_be_previewed(cli, notes):
    report = cli.json("import", notes)
    assert (report["added"], report["skipped_non_raw"]) == (4, 1)
    refusal = cli("import", notes, code=2).stderr
    assert "ingest" in refusal
    assert "--merge" in refusal
    assert "This stack has content" in cli("import", notes, "--dry-run").stderr


@pytest.mark.parametrize(
    ("answers", "kept"),
    [
        ("y\nn\ne\nThird\ns\n", ["One", "Third"]),
        ("what\n\nN\naccept all\n", ["Four", "Three", "Two"]),
        ("s\n", []),
    ],
)
def test_interactive_answers(cli, notes, answers, kept):
    cli("import", notes, "--interactive", input=answers)
    assert stored(cli) == kept


def test_answers_that_run_out_import_nothing(cli, notes):
    assert "no answer" in cli("import", notes, "-i", input="y\n", code=2).stderr
    assert stored(cli) == []


def test_in_a_terminal_the_text_is_edited_in_place(cli, command, notes):
    child = pexpect.spawn(command[0], [*command[1:], "import", notes, "-i"], timeout=120)
    for prompt, keys in [(r"ccept all: ", "e"), ("New text", " more"), ("ccept all: ", "s")]:
        child.expect(prompt)
        child.send(f"{keys}\r")
    child.expect(pexpect.EOF)
    assert child.wait() == 0
    assert stored(cli) == ["One more"]


def test_an_export_goes_through_a_pipe(cli, run):
    cli("raw", "Crème \u2028 brûlée")
    first = run("export", "--format", "json").stdout
    run("-s", "copy", "import", "-", input=first)
    assert run("-s", "copy", "export").stdout == first


def test_conflicts_are_shown_and_exit_1_until_they_are_settled(cli):
    cli("remember", "port 8080", "--key", "port", "--global")
    cli("export", "a.json")
    cli("-s", "b", "import", "a.json")
    cli("remember", "port 1111", "--key", "port", "--global")
    cli("-s", "b", "remember", "port 2222", "--key", "port")
    assert cli.json("-s", "b", "export", "b.json")["memories"] == 1
    shown = cli("import", "b.json", "--merge", code=1)
    assert all(text in shown.stdout for text in ("port 1111", "port 2222"))
    assert "--prefer" in shown.stderr
    (conflict,) = cli.json("import", "b.json", "--merge", code=1)["conflicts"]
    assert conflict["theirs"]["content"] == "port 2222"
    assert cli.json("import", "b.json", "--merge", "--prefer", "theirs")["updated"] == 1


def test_a_project_from_another_machine_gets_a_hint(cli, workspace):
    cli("remember", "In a folder with no remote")
    document = json.loads(cli("export").stdout)
    (project,) = document["projects"]
    project["keys"] = [{"key": "path:another:/srv/app", "remote": None}]
    (workspace / "a.json").write_text(json.dumps(document))
    assert f"memory relink {project['id']}" in cli("-s", "b", "import", "a.json").stderr


@pytest.mark.parametrize(("path", "message"), [("missing.md", "cannot read"), (".", "a folder")])
def test_a_path_that_is_no_file_is_refused(cli, path, message):
    assert message in cli("import", path, code=2).stderr


def test_export_to_a_folder_fails_cleanly(cli):
    assert "cannot write" in cli("export", ".", code=1).stderr
