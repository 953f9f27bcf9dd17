import os
import subprocess
import sys

import pytest

from memstrata.cli.main import COMMANDS


@pytest.mark.parametrize(
    ("words", "kind"),
    [
        ("remember Use uv --kind Preference", "preference"),
        ("raw an idea", "raw"),
        ("raw --tag list an idea", "raw"),
        ("episode Deploy success --lesson a --lesson b --arousal 0.5 --importance 0.9", "episode"),
        ("note something", "note"),
        ("belief add Tests help --confidence 0.7", "belief"),
        ("value Care Slowly", "value"),
        ("goal Ship --priority high", "goal"),
        ("drive set curiosity 0.7", "drive"),
        ("relation add Maya --notes Lead", "relationship"),
        ("long-term create Knowledge --importance 0.9", "long_term"),
    ],
)
def test_each_kind_is_written_and_read_on_a_new_install(cli, words, kind):
    written = cli.json(*words.split())
    assert (written["kind"], written["scope"], written["author"]) == (kind, "project", "user")
    short = written["id"][:8]
    for command in ("show", "why", "history"):
        assert written["content"] in cli(command, short).stdout
    assert cli.json("status")["counts"][kind] == 1
    assert short in cli("list", "--kind", kind).stdout
    assert cli.json("search", written["content"])[0]["id"] == written["id"]


def test_shared_options_work_before_and_after_the_subcommand(cli, tmp_path):
    cli("-s", "one", "--as", "model", "raw", "first")
    cli("raw", "-s", "one", "second", "--as", "model", "--workspace", tmp_path)
    listed = cli.json("raw", "-s", "one", "list")
    assert [(one["content"], one["author"]) for one in listed] == [
        ("second", "model"),
        ("first", "model"),
    ]


def test_text_comes_from_standard_input_and_notices_go_to_standard_error(cli):
    cli("remember", "-", "--key", "k", input="\ufeffcafé\r\nline two".encode())
    result = cli("remember", "newer", "--key", "k")
    assert ("Revised" in result.stderr, "Revised" in result.stdout) == (True, False)
    assert cli.json("history", result.stdout[:8])[0]["content"] == "café\nline two"


@pytest.mark.parametrize(
    ("args", "code", "message"),
    [
        (["remember", ""], 2, "empty"),
        (["remember", "x", "--kind", "rumour"], 2, "unknown kind"),
        (["remember", "x", "--global", "--project"], 2, "only one"),
        (["remember", "x", "--derived-from", "abc"], 1, "no memory has the id abc"),
        (["search", "x", "--since", "last tuesday"], 2, "not a date"),
        (["-s", "../x", "remember", "x"], 2, "not a stack name"),
        (["--workspace", "missing", "load"], 2, "not a folder"),
        (["drive", "set", "rest", "nan"], 2, "from 0 to 1"),
        (["note", "list"], 2, "not a command"),
        (["goal", "lst"], 2, "not a command"),
        (["raw", "show", "abc"], 2, "not a command"),
        (["serach", "x"], 2, "Did you mean 'search'"),
        (["export", "out.md"], 2, "memory export"),
        (["--as", "model", "backup", "out.db"], 2, "a model cannot"),
        (["forget", "3fa9c1"], 2, "memstrata forget execute 3fa9c1"),
        (["forget", "3fa9c1"], 2, "memstrata memory forget 3fa9c1"),
        (["show", "abc", "--around", "-1"], 2, "--around must be"),
        (["show", "abc"], 1, "no memory"),
        (["goal", "update", "abc"], 1, "no memory"),
    ],
)
def test_bad_input_gets_one_message_and_its_exit_code(cli, home, args, code, message):
    result = cli(*args, code=code)
    assert (message in result.stderr, result.stdout) == (True, "")
    assert cli.json("status")["total"] == 0


def test_a_mistyped_stack_is_pointed_out_and_advice_keeps_the_stack(cli):
    assert "no stack named typo" in cli("-s", "typo", "load").stderr
    kept = cli.json("-s", "team", "note", "Keep this", "--protect")["id"]
    refusal = cli("-s", "team", "forget", "execute", kept, code=2).stderr
    assert "memstrata -s team forget protect --off" in refusal


def test_stored_text_cannot_drive_the_terminal(run):
    short = run("remember", "red \x1b[31m \x9b alert", "--key", "\x1b]0;x").stdout[:8]
    for args in (["show", short], ["show", short, "--json"], ["history", short], ["load"]):
        assert not {"\x1b", "\x9b"} & set(run(*args).stdout)


def test_output_is_utf8_whatever_the_locale(run):
    env = os.environ | {"PYTHONIOENCODING": "ascii"}
    assert "备份" in run("remember", "备份", env=env).stdout


def test_a_checkpoint_is_saved_loaded_and_cleared(cli):
    cli("checkpoint", "save", "Fix login", "--pending", "write test")
    assert "Pending: write test" in cli("checkpoint", "load").stdout
    assert "Checkpoint: Yes" in cli("status").stdout
    cli("checkpoint", "clear")
    assert cli.json("checkpoint", "load") is None


def test_forgetting_from_the_command_line(cli, m):
    short = m.note("An old note").short_id  # written on the test's clock, long ago
    m.weaken_memory(short, 0.9)
    for command in ("forget candidates", "forget run --dry-run", "forget run"):
        assert "Strength: [░░░░░]" in cli(*command.split()).stdout
    assert "0.20 (Weak)" in cli("forget", "recover", short).stdout
    assert "0.60 (Fading)" in cli("verify", short, "--evidence", "Tested").stdout
    assert "it will be Weak on" in cli("forget", "strength", short).stdout
    cli("forget", "execute", short, "--reason", "No longer relevant")
    assert "Reason: No longer relevant" in cli("forget", "list").stdout
    cli("forget", "recover", short)
    assert "(Strong, protected)" in cli("forget", "protect", short).stdout


def test_beliefs_from_the_command_line(cli):
    first = cli.json("belief", "add", "Retries are safe")["id"]
    assert "may contradict" in cli("belief", "add", "Retries are unsafe").stderr
    assert "(opposite)" in cli("belief", "contradictions").stdout
    assert "Lower it: memstrata forget execute" in cli("anxiety").stdout
    assert "[████░] 81% (+1)" in cli("belief", "reinforce", first).stdout
    episode = cli.json("episode", "Retry a charge", "Retries are not safe")["id"]
    assert f"belief supersede {first[:8]}" in cli("belief", "revise", episode).stdout
    cli("belief", "supersede", first, "Idempotent calls can be repeated")
    assert "Beliefs (3 total, 2 active)" in cli("belief", "list").stdout
    assert "superseded" in cli("belief", "history", first).stdout


def test_goals_drives_and_relationships_are_listed_and_updated(cli):
    goal = cli.json("goal", "Ship")["id"]
    assert cli.json("goal", "update", goal, "--title", "Ship v2")["content"] == "Ship v2"
    cli("goal", "complete", goal)
    assert (cli.json("goal", "list"), "completed" in cli("goal", "list", "--all").stdout) == (
        [],
        True,
    )
    cli("drive", "set", "curiosity", 0.2)
    cli("drive", "update", "curiosity", "--intensity", 0.9)
    assert "intensity: 0.9" in cli("drive", "list").stdout
    cli("relation", "add", "Maya")
    cli("relation", "update", "maya", "--notes", "Reviews migrations")
    assert "Reviews migrations" in cli("relation", "list").stdout


def test_long_term_from_the_command_line(cli):
    made = cli.json("long-term", "create", "Sarah likes Python", "--importance", 0.4, "-t", "sarah")
    assert cli.json("long-term", "get", made["id"])["access_count"] == 1
    assert cli.json("long-term", "search", "python", "--min-strength", 0.9) == []
    assert cli.json("long-term", "boost", made["id"], "--amount", 0.5)["strength"] > 0.9
    cli("forget", "execute", made["id"])
    cli("long-term", "restore", made["id"])
    assert "Sarah likes Python" in cli("long-term", "search", "python").stdout


@pytest.mark.parametrize("name", [name for section in COMMANDS.values() for name in section])
def test_every_listed_command_exists(cli, name):
    assert f"Usage: memstrata {name}" in cli(name, "--help").stdout


def test_shell_completion_offers_commands(run):
    words = {
        "_MEMSTRATA_COMPLETE": "bash_complete",
        "COMP_WORDS": "memstrata rem",
        "COMP_CWORD": "1",
    }
    assert run(env=os.environ | words).stdout == "plain,remember\n"


@pytest.mark.embedder
@pytest.mark.parametrize(
    "args",
    [
        ["-m", "memstrata", "remember", "x"],
        ["-m", "memstrata", "load"],
        ["-c", "from memstrata import Memstrata as M; m = M(); m.remember('x'); m.load()"],
    ],
)
def test_writing_and_loading_import_nothing_heavy(args):
    done = subprocess.run(
        [sys.executable, "-X", "importtime", *args], capture_output=True, text=True
    )
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert (done.returncode, "sqlite3" in imported) == (0, True)
    assert not imported & {"numpy", "onnxruntime", "pydantic", "rich", "mcp"}


def test_a_write_says_what_it_took_out(cli):
    assert "never closed" in cli("remember", "Salaries: <private>mine is due").stderr
    assert "private" in cli("checkpoint", "save", "a <private>b</private> c").stderr
    assert "[REDACTED]" in cli("episode", "log in", "worked with API_TOKEN=plumcanary42").stderr
    record = cli.json("memory", "add", "plain")
    edited = cli("memory", "edit", "--revision", 1, record["id"], "API_TOKEN=plumcanary42")
    assert "[REDACTED]" in edited.stderr
    assert cli("remember", "The token is [REDACTED] in logs").stderr == ""


def test_every_field_and_every_file_says_what_was_taken_out(cli, m, workspace, caplog):
    secret = "API_TOKEN=plumcanary42"
    (workspace / "rows.csv").write_text(f"type,content\nraw,{secret}\n")
    assert "secret" in cli("import", "rows.csv").stderr
    assert "secret" in cli("remember", "plain", "--tag", secret).stderr
    assert "secret" in cli("ingest", input=f'{{"text": "{secret}"}}').stderr
    m.ingest([{"text": "Salaries: <private>mine is due"}])
    assert [(one.levelname, "never closed" in one.message) for one in caplog.records] == [
        ("WARNING", True)
    ]
