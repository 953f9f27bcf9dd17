"""`chat` in a real pseudo-terminal, against a scripted model."""

import os
import threading

import pexpect
import pytest

from memstrata.core.configuring import configure
from memstrata.records import records
from tests.support.model_server import Say

ESC, CTRL_C, CTRL_D = "\x1b", "\x03", "\x04"
STDIN_ONLY = "`-` reads stdin only in `memstrata memory`"


class Terminal:
    def __init__(self, child):
        self.child = child
        self.see("Talking to scripted")

    def see(self, *texts):
        for text in texts:
            self.child.expect_exact(text)

    def type(self, line, *then_see):
        self.child.send(f"{line}\r")
        self.see(*then_see)

    def press(self, key, *then_see):
        self.child.send(key)
        self.see(*then_see)

    def leave(self, keys="/exit\r"):
        self.child.send(keys)
        self.child.expect(pexpect.EOF)
        self.child.close()
        assert self.child.exitstatus == 0
        assert "Traceback" not in self.child.before


@pytest.fixture
def chat(command, ctx, model_server):
    model_server.bind(ctx)
    # Or upkeep would ask the scripted model for a summary in the middle of the talk.
    configure(ctx, ("maintenance",), {"interval_hours": 0})
    children = []

    def start(*options, term="xterm"):
        children.append(
            pexpect.spawn(
                command[0],
                [*command[1:], "chat", *map(str, options)],
                env=os.environ | {"TERM": term},
                encoding="utf-8",
                timeout=60,
                dimensions=(40, 200),
            )
        )
        return Terminal(children[-1])

    yield start
    for child in children:
        child.close(force=True)


def contents(ctx):
    return [record.content for record in records.list_records(ctx)]


def test_the_worked_example_runs_and_each_write_reaches_the_next_request(
    chat, ctx, model_server, tmp_path
):
    model_server.script("First reply.", "Second reply.", "Third reply.")
    screen = chat()
    screen.type('/memory add The deploy needs the vpn profile "office".', "revision 1  project")
    screen.type("/memory add --global I prefer short answers, don't ramble.", "revision 1  global")
    screen.type("/memory search vpn profile", "revision 1  project")
    screen.type("How do I deploy?", "First reply.")
    first = model_server.requests[0].text
    assert first.index("vpn profile") < first.index("don't ramble")

    short = records.search(ctx, "vpn")[0].short_id
    screen.type(f"/memory edit --revision 1 {short} The deploy needs region eu.", "revision 2")
    screen.type("And now?", "Second reply.")
    assert "region eu" in model_server.requests[1].text
    assert "vpn profile" not in model_server.requests[1].text

    file = tmp_path / "mem.md"
    screen.type(f"/memory export > {file}", "Wrote")
    file.write_text(file.read_text().replace("region eu", "region us"))
    screen.type(f"/memory import {file}", "1 revised")
    screen.type(f"/memory archive --revision 3 {short}", "archived")
    screen.type("Once more?", "Third reply.")
    assert "region" not in model_server.requests[2].text
    screen.leave(CTRL_D)


@pytest.mark.parametrize("term", ["xterm", "dumb"])
def test_y_runs_a_command_that_asks_and_n_or_esc_cancels_it(chat, ctx, term):
    record = records.add(ctx, "The cache is cleared on Mondays.")
    screen = chat(term=term)
    for key in ("n", ESC, CTRL_C, "x\rn"):
        screen.type(f"/memory forget {record.short_id}", "[y/n]")
        screen.press(key, "nothing was changed")
        assert contents(ctx) == [record.content]
    screen.type(f"/memory forget {record.short_id}", "[y/n]")
    screen.press("y", "Forgot")
    assert contents(ctx) == []
    screen.type("/memory purge", "[y/n]")
    screen.press("y", "Purged 1 memory")
    screen.leave()


def test_commands_run_during_a_turn_without_interrupting_it(chat, ctx, model_server):
    records.add(ctx, "Backups run at two.")
    hold = threading.Event()
    model_server.script(
        Say("Looking into it.", calls=[("memory_search", {"query": "backups"})], hold=hold),
        "All done.",
        "Queued answer.",
    )
    screen = chat()
    screen.type("Tell me everything.", "Looking")
    screen.type("/memory list", "Backups run at two.")
    screen.type("/memory add Staging is wiped on Sundays.", "revision 1")
    screen.type("One more thing.", "will be sent when the reply has ended")
    assert len(model_server.requests) == 1
    hold.set()
    screen.see("Looking into it.", "memory_search", "All done.", "Queued answer.")
    assert "Sundays" not in model_server.requests[0].text
    assert "Sundays" in model_server.requests[1].text
    screen.leave()


def test_a_lone_dash_and_paths_that_leave_the_workspace_are_refused(chat, ctx, workspace, tmp_path):
    record = records.add(ctx, "Use uv.")
    outside = tmp_path / "outside.md"
    outside.write_text("untouched")
    (workspace / "link").symlink_to(tmp_path)
    (workspace / "alias.md").symlink_to(outside)
    screen = chat()
    screen.type("/memory add -", f"{STDIN_ONLY}; type the text here")
    screen.type(f"/memory edit --revision 1 {record.short_id} -", "; type the text here")
    screen.type("/memory import -", f"{STDIN_ONLY}; give a file path here")
    screen.type("/memory import ../outside.md", "contains `..`")
    screen.type("/memory import link/outside.md", "symbolic link")
    screen.type(f"/memory import {workspace / 'alias.md'}", "symbolic link")
    screen.type("/memory export > alias.md", "symbolic link")
    screen.type("/memory import missing.md", "cannot read")
    screen.leave()
    assert contents(ctx) == ["Use uv."]
    assert outside.read_text() == "untouched"


def test_relative_paths_resolve_against_the_workspace(chat, tmp_path):
    (other := tmp_path / "other").mkdir()
    screen = chat("--workspace", other)
    screen.type("/memory add Lint before pushing.", "revision 1")
    screen.type("/memory export > notes.md", "Wrote")
    screen.type("/memory import notes.md", "1 unchanged")
    screen.leave()
    assert "Lint before pushing." in (other / "notes.md").read_text()


def test_the_chat_goes_on_after_a_stopped_or_failed_turn(chat, model_server):
    model_server.script(
        Say("Rambling on and on", hold=threading.Event()),
        Say("overloaded", status=500),
        "Plain \x1b]0;title\x07 text.",
        Say("Endless reply", hold=threading.Event()),
    )
    screen = chat()
    screen.type("First question.", "Rambling")
    screen.press(CTRL_C, "Stopped.")
    screen.type("Second question.", "answered 500")
    screen.type("Third question.", r"\u001b]0;title\u0007 text.")
    assert model_server.requests[2].messages[1:] == [("user", "Third question.")]
    screen.type("Fourth question.", "Endless")
    screen.leave()


def test_without_a_terminal_each_line_is_a_message_or_a_command(cli, ctx, model_server):
    model_server.bind(ctx)
    model_server.script("Line one.\n\nLine two.", "Fresh.")
    lines = "/memory add Use uv.\r\n\r\n/usr/bin/python is old\n/clear\nHello again\n/exit\nunsent"
    result = cli("chat", input=lines)
    assert result.stdout.endswith("Line one.\n\nLine two.\nFresh.\n")
    assert [seen.messages[1:] for seen in model_server.requests] == [
        [("user", "/usr/bin/python is old")],
        [("user", "Hello again")],
    ]
    assert "--yes" in cli("chat", input="/memory purge\n", code=2).stderr
    assert "/help" in cli("chat", input="/memroy list\n", code=2).stderr


def test_a_chat_needs_a_model(cli, home):
    assert "memstrata model set" in cli("chat", input="Hello\n", code=2).stderr
    assert not home.exists()
