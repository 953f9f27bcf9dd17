"""Commands and edits are kept with the message that follows them."""

import json

import pytest

from memstrata.capture.capture import capture_transcript
from memstrata.domain.work import Step, work_before
from tests.transcripts import claude_talk, codex_line, codex_message, edited, failed, jsonl, ran


@pytest.fixture
def work_in(m, workspace):
    def read(*lines):
        (workspace / "t.jsonl").write_text(jsonl(*lines))
        m.ingest(workspace / "t.jsonl")
        return all_work(m)

    return read


def all_work(m):
    messages = sorted(m.list(scope="everywhere"), key=lambda one: one.position or 0)
    return [step for message in messages if message.kind == "raw" for step in work_before(message)]


def test_only_the_command_and_one_line_of_its_error_are_kept(work_in, workspace):
    trace = 'Traceback (most recent call last):\n  File "a.py", line 1\nKeyError: 7\nbye'
    turn = [
        "go",
        failed("python a.py", trace),
        edited(f"{workspace}/a.py"),
        ran("make", "42"),
        "Ok",
    ]
    assert work_in(*claude_talk([turn], workspace)) == [
        Step("failed", "python a.py", "KeyError: 7"),
        Step("edited", "a.py"),
        Step("ran", "make"),
    ]


def test_secrets_are_taken_out_and_long_work_is_cut(work_in, workspace):
    token = "ghp_" + "a1B2" * 9
    steps = [ran(f"step {n}") for n in range(100)]
    steps += [failed(f"gh api -H {token}", f"error: bad {token}"), ran("cat <<X\nbody\nX")]
    work = work_in(*claude_talk([["go", *steps, "Done."]], workspace))
    assert len(work) == 40
    assert token not in str(work)
    assert work[-1] == Step("ran", "cat <<X ...")


def test_a_refused_call_did_not_fail_and_a_pipe_hides_no_failure(work_in, workspace):
    refused = failed("rm -r build", "The user doesn't want to proceed with this tool use.")
    piped = ran("pytest | tail -3", "sh: pytest: command not found")
    assert work_in(*claude_talk([["go", refused, piped, "Hm."]], workspace)) == [
        Step("failed", "pytest | tail -3", "sh: pytest: command not found")
    ]


def test_a_capture_may_stop_at_any_line(m, ctx, workspace):
    turns = [["go", "Trying.", failed("make", "no rule"), ran("just"), "Done."]]
    path = workspace / "t.jsonl"
    for line in claude_talk(turns, workspace):
        with path.open("a") as file:
            file.write(jsonl(line))
        capture_transcript(ctx, path)
        assert "make" not in json.dumps(ctx.store.state.all("transcripts"))
    assert all_work(m) == [Step("failed", "make", "no rule"), Step("ran", "just")]


def test_codex_in_its_three_forms(work_in, workspace):
    def call(name, arguments, output, *between):
        given = {"call_id": name, "name": name, "arguments": json.dumps(arguments)}
        result = codex_line(
            "response_item", type="function_call_output", call_id=name, output=output
        )
        return [codex_line("response_item", type="function_call", **given), *between, result]

    def item(**fields):
        return codex_line("event_msg", type="item_completed", item=fields)

    run = {"command": ["/bin/bash", "-lc", "tox"], "aggregated_output": "no tox\n", "exit_code": 1}
    old = json.dumps({"output": "ok", "metadata": {"exit_code": 0}})
    assert work_in(
        codex_line("session_meta", id="c1", cwd=str(workspace)),
        codex_message("user", "run the tests"),
        *call(
            "exec_command",
            {"cmd": "tox"},
            "Process exited with code 1\nOutput:\nno tox\n",
            item(type="CommandExecution", id="exec_command", **run),
        ),
        *call("shell_command", {"command": "nox"}, "Exit code: 2\nWall time: 1\nOutput:\nno nox"),
        *call("shell", {"command": ["bash", "-lc", "pytest"]}, old),
        item(type="FileChange", status="completed", changes={f"{workspace}/a.py": {}}),
        codex_message("assistant", "They pass."),
    ) == [
        Step("failed", "tox", "no tox"),
        Step("failed", "nox", "no nox"),
        Step("ran", "pytest"),
        Step("edited", "a.py"),
    ]
