import re
import sys

import pytest

from memstrata.cli.memory import memory as group


def head(printed):
    """The id and the revision on a record's first line."""
    return re.match(r"(\w+)  revision (\d+)  ", printed).groups()


@pytest.fixture
def memory(cli):
    return lambda *args, **options: cli("memory", *args, **options)


def test_the_worked_example(memory, tmp_path):
    deploy = 'The deploy needs the vpn profile "office"'
    memory("add", f"{deploy}.")
    memory("add", "--global", *["I", "prefer", "short", "answers", "with", "no", "preamble."])
    lines = memory("list").stdout.splitlines()
    assert lines[0].endswith("  revision 1  project  fact  key=-  source=manual  unconfirmed")
    assert lines[1::2] == [f"  {deploy}.", "  I prefer short answers with no preamble."]
    assert memory("search", "vpn", "profile").stdout.splitlines() == lines[:2]
    short, revision = head(memory("show", head(lines[0])[0]).stdout)
    memory("edit", "--revision", revision, short, f"{deploy}, region eu.")
    shown = memory("show", short).stdout
    assert shown.endswith("region eu.\n")
    memory("archive", "--revision", head(shown)[1], short)
    assert "revision 3" in memory("list", "--all").stdout
    file = tmp_path / "mem.md"
    file.write_text(memory("export").stdout + "\n## lesson\nTest the tunnel first.\n")
    assert "1 added, 0 revised" in memory("import", file).stdout
    assert memory("list", "--project").stdout.splitlines()[1:] == ["  Test the tunnel first."]


@pytest.mark.parametrize(
    ("line", "code", "message"),
    [
        ("add --kind opinion text", 2, "unknown kind"),
        ("add", 2, "Missing argument"),
        ("add --key taken other", 1, "conflict"),
        ("edit ID text", 2, "--revision"),
        ("confirm ID", 2, "--revision"),
        ("edit --revision two ID text", 2, "--revision"),
        ("archive --revision 7 ID", 1, "at revision 1, not 7"),
        ("show zzzz", 1, "no memory"),
        ("show --global ID", 1, "not in this scope"),
        ("list --global --project", 2, "only one"),
        ("import missing.md", 2, "cannot read missing.md: No such file"),
        ("import .", 2, "cannot read .: "),
        ("forget ID", 2, "--yes"),
        ("forget --yes zzzz", 1, "no memory"),
        ("forget --yes --as model ID", 2, "a model cannot"),
        ("forget --yes", 2, "either ids or --containing"),
        ("forget --yes --containing text ID", 2, "either ids or --containing"),
        ("forget --yes --containing text --global", 2, "no scope flag"),
        ("forget --yes --containing ex", 2, "at least 4"),
        ("forget --containing text", 2, "--yes"),
        ("purge", 2, "--yes"),
        ("relink zzzz", 1, "no project"),
        ("project old", 2, "new"),
    ],
)
def test_errors_have_their_exit_code_and_change_nothing(cli, memory, line, code, message):
    record = cli.json("memory", "add", "--key", "taken", "text")
    result = memory(*line.replace("ID", record["id"]).split(), code=code)
    assert (message in result.stderr, result.stdout) == (True, "")
    assert cli.json("memory", "list", "--all") == [record]


def test_every_command_offers_json():
    assert all("as_json" in [one.name for one in each.params] for each in group.commands.values())


def test_a_dash_reads_standard_input(cli, memory):
    record = cli.json("memory", "add", "-", input="one\r\ntwo\r\n")
    assert record["content"] == "one\ntwo"
    memory("edit", "--revision", 1, record["id"], "-", input="three")
    memory("import", "-", input=memory("export").stdout.replace("three", "four"))
    assert cli.json("memory", "show", record["id"])["content"] == "four"


def test_content_cannot_pose_as_a_record_or_drive_the_terminal(memory):
    short, _ = head(memory("add", "one\nabcd1234  revision 1  project \x1b[2J" + "x" * 500).stdout)
    assert len(memory("list").stdout.splitlines()) == 2
    _, *content = memory("show", short).stdout.splitlines()
    assert content == ["  one", "  abcd1234  revision 1  project \\u001b[2J" + "x" * 500]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_an_export_saved_by_a_windows_editor_reads_the_same(cli, memory, workspace, encoding):
    memory("add", "Café opens at 8\nand shuts at 5")
    memory("add", "```\nuntouched – “quoted”")
    text = memory("export").stdout.replace("at 8", "at 9")
    (workspace / "m.md").write_text(text, encoding=encoding, newline="\r\n")
    assert "0 added, 1 revised, 1 unchanged" in memory("import", "m.md").stdout
    assert cli.json("memory", "list")[0]["content"] == "Café opens at 9\nand shuts at 5"


def test_workspace_picks_the_project_but_not_where_a_file_is(cli, memory, tmp_path, workspace):
    (other := tmp_path / "other").mkdir()
    (workspace / "m.md").write_text("## fact\nover there")
    memory("--workspace", other, "import", "m.md")
    assert cli.json("memory", "list") == []
    assert len(cli.json("memory", "list", "--workspace", other)) == 1


def test_yes_erases_only_what_was_named_and_lists_the_rest(cli, memory):
    record = cli.json("memory", "add", "plumcanary42")
    note = cli.json("note", "a bird", "--derived-from", record["id"])
    copy = cli.json("raw", "I said plumcanary42")
    said = memory("forget", "--yes", record["id"]).stderr
    assert f"memory forget {copy['id'][:8]} {note['id'][:8]}\n" in said
    again = cli.json("raw", "so I said plumcanary42 twice")
    done = cli.json("memory", "forget", "--yes", "--related", copy["id"])
    assert done == {"forgotten": [copy["id"], again["id"]], "related": []}
    assert cli.json("memory", "purge", "--yes") == {"purged": 3}


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
@pytest.mark.parametrize(("answers", "code", "left"), [("n", 2, 2), ("yn", 0, 1), ("yy", 0, 0)])
def test_forget_asks_on_a_terminal(m, command, answers, code, left):
    import pexpect

    record = m.remember("plumcanary42")
    m.note("a bird", derived_from=[record.id])
    child = pexpect.spawn(command[0], [*command[1:], "memory", "forget", record.id], timeout=120)
    for answer in answers:
        child.expect_exact("[y/N]")
        child.sendline(answer)
    child.expect(pexpect.EOF)
    child.close()
    assert (child.exitstatus, len(m.list())) == (code, left)


def test_what_an_id_leaves_is_forgotten_by_its_text_from_standard_input(cli, memory):
    record = cli.json("memory", "add", "plumcanary42 is the safe word")
    cli("checkpoint", "save", "rotate plumcanary42 tomorrow")
    assert "forget --containing" in memory("forget", "--yes", record["id"]).stderr
    assert "Messages" in memory("search", "plumcanary42").stderr
    done = memory("forget", "--yes", "--containing", "-", input="PlumCanary42\n")
    assert "1 checkpoint" in done.stdout
    assert "canary" not in (done.output + cli("load").output).lower()
    assert "Nothing" in memory("forget", "--containing", "plumcanary42").stderr


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_a_terminal_is_asked_for_the_text_and_then_for_a_yes(m, command):
    import pexpect

    record = m.remember("it is plumcanary42")
    arguments = [*command[1:], "memory", "forget", "--containing", "-"]
    child = pexpect.spawn(command[0], arguments, timeout=120)
    child.expect_exact("Text to forget")
    child.sendline("PLUMCANARY42")
    child.expect_exact("[y/N]")
    assert record.short_id.encode() in child.before
    assert b"PLUM" not in child.before
    child.sendline("y")
    child.expect(pexpect.EOF)
    child.close()
    assert (child.exitstatus, m.list()) == (0, [])


def test_projects_are_registered_split_and_merged(cli, memory, tmp_path, workspace):
    assert cli.json("memory", "project")["state"] == "unregistered"
    first = cli.json("memory", "project", "new")["id"]
    assert str(workspace) in memory("project").stdout
    (other := tmp_path / "other").mkdir()
    second = cli.json("memory", "add", "--workspace", other, "--key", "port", "9090")["project"]
    memory("add", "--key", "port", "8080")
    moving = cli.json("memory", "add", "moving")["id"]
    assert "--yes" in memory("split", first, second, moving, code=2).stderr
    assert "Moved 1 memory" in memory("split", "--yes", first, second, moving).stdout
    assert f"{second}  other  2 memories" in memory("project", "list").stdout
    assert f"memory merge {second} {first}" in memory("relink", second).stderr
    assert "--yes" in memory("merge", second, first, code=2).stderr
    report = memory("merge", "--yes", second, first).stdout
    assert all(part in report for part in ("Key conflict on port", "8080", "9090"))
    assert len(cli.json("memory", "list")) == 3
