import sys

import pexpect
import pytest

from tests.transcripts import jsonl


def test_it_says_what_became_of_the_entries(cli, workspace):
    (workspace / "chat.jsonl").write_text(jsonl({"text": "Hello"}, {"text": " "}))
    (workspace / "notes.md").write_text("- Use uv")
    assert cli("ingest", ".").stdout == (
        "Read 2 files (messages, notes): 2 added, 1 skipped (nothing to keep).\n"
    )
    report = cli.json("ingest", "notes.md", "--no-embed")
    assert (report["added"], report["unchanged"], report["files"]) == (0, 1, {"notes": 1})


@pytest.mark.parametrize("arguments", [["-"], []])
def test_it_reads_standard_input(run, cli, arguments):
    run("ingest", "--global", *arguments, input=jsonl({"text": "We use pnpm"}))
    (memory,) = cli.json("raw", "list")
    assert (memory["content"], memory["scope"]) == ("We use pnpm", "global")


def test_bad_input_is_one_message_and_exit_2(cli):
    assert "cannot read gone.md" in cli("ingest", "gone.md", code=2).stderr
    assert "line 1: not valid JSON" in cli("ingest", input="{'text': 'a'}", code=2).stderr
    failed = cli("ingest", "-", input='{"text": "a"}\n{oops\n', code=2)
    assert (failed.stdout, failed.stderr.count("\n")) == ("", 1)
    assert "stdin, line 2: not valid JSON" in failed.stderr


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_a_terminal_gets_a_progress_bar(command, workspace, monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    (workspace / "notes.md").write_text("- Use uv")
    shown = pexpect.run(command[0] + " -m memstrata ingest notes.md", encoding="utf-8", timeout=120)
    assert "Storing" in shown
    assert "1 added" in shown


@pytest.mark.embedder
def test_vectors_are_filled_in_unless_turned_off(cli):
    assert cli.json("ingest", "--no-embed", input="Use uv")["embedded"] == 0
    assert cli.json("ingest", input="Ship on Friday")["embedded"] == 1
    assert cli.json("reindex")["embedded"] == 1
