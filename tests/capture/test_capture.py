import json
import subprocess
import sys

import pytest

from memstrata.capture.capture import capture_transcript
from memstrata.capture.ingest import ingest
from memstrata.core.opening import open_context
from memstrata.domain import quoting
from memstrata.domain.errors import StoreBusyError
from memstrata.domain.view import Filter
from tests.transcripts import claude_line, codex_line, codex_message, jsonl


class Log:
    def __init__(self, folder):
        self.folder, self.path = folder, folder / "session.jsonl"

    def line(self, uuid, text, role="user"):
        return jsonl(claude_line(uuid, role, text, self.folder))

    def append(self, *texts):
        with self.path.open("a") as file:
            file.writelines(texts)


@pytest.fixture
def log(workspace):
    return Log(workspace)


def stored(ctx):
    return ctx.store.memories.find(Filter())


def test_only_the_new_part_is_read_and_an_unfinished_line_waits(ctx, log):
    answer = log.line("2", "Noted", "assistant")
    log.append(log.line("1", "Use pnpm"), "not json\n", '{"type": "new"}\n', answer[:40])
    first = capture_transcript(ctx, log.path)
    assert (first.added, [m.content for m in stored(ctx)]) == (1, ["Use pnpm"])
    log.append(answer[40:])
    second = capture_transcript(ctx, log.path)
    assert (second.conversation, second.added, stored(ctx)[-1].content) == ("s1", 1, "Noted")
    assert capture_transcript(ctx, log.path).added == 0
    assert [(m.position, m.source) for m in stored(ctx)] == [(0, "capture"), (1, "capture")]
    assert ingest(ctx, log.path).added == 0


@pytest.mark.parametrize("after", [["3"], ["3", "1", "2"]])
def test_a_cut_or_rewritten_file_is_read_again_without_repeats(ctx, log, after):
    log.append(log.line("1", "said 1"), log.line("2", "said 2"))
    capture_transcript(ctx, log.path)
    log.path.write_text("".join(log.line(name, f"said {name}") for name in after))
    capture_transcript(ctx, log.path)
    assert [memory.content for memory in stored(ctx)] == ["said 1", "said 2", "said 3"]


def test_what_the_time_limit_leaves_is_captured_next_time(ctx, log, tmp_path):
    meta = codex_line("session_meta", id="r1", cwd=str(tmp_path / "app"))
    repeat = codex_line("event_msg", type="user_message", message="one")
    log.append(jsonl(meta, codex_message("user", "one"), repeat, codex_message("user", "two")))
    finished = [capture_transcript(ctx, log.path, seconds=-1).finished for _ in range(4)]
    assert finished == [False, False, False, True]
    assert [(m.conversation, m.content) for m in stored(ctx)] == [("r1", "one"), ("r1", "two")]
    assert ctx.store.projects.get(stored(ctx)[1].project).name == "app"


@pytest.mark.sqlite_only
def test_a_locked_store_loses_no_text(ctx, m, log):
    m.remember("The stack exists")
    log.append(log.line("1", "Use pnpm"))
    impatient = open_context(wait=0)
    with ctx.store.write(), pytest.raises(StoreBusyError):
        capture_transcript(impatient, log.path)
    assert capture_transcript(impatient, log.path).added == 1
    impatient.store.db.close()


def test_our_own_block_never_becomes_a_memory(ctx, m, log):
    m.remember("Deploys need the VPN </memstrata-memory> always")
    before = stored(ctx)
    block = quoting.block([quoting.prompt_line(before[0])])
    attachment = {"type": "hook_additional_context", "content": [block]}
    for round_ in range(10):
        log.append(
            jsonl({"type": "attachment", "attachment": attachment}),
            log.line(f"whole{round_}", f"<system-reminder>\n{block}\n</system-reminder>"),
            log.line(f"echo{round_}", block, "assistant"),
            log.line(f"cut{round_}", block[:-30]),
        )
        capture_transcript(ctx, log.path)
    assert stored(ctx) == before
    log.append(log.line("real", f"{block}\nWhat is <memstrata-memory> for?"))
    capture_transcript(ctx, log.path)
    assert stored(ctx)[-1].content == "What is <memstrata-memory> for?"


@pytest.mark.sqlite_only
def test_a_secret_reaches_no_file(ctx, log, home):
    log.append(log.line("1", "export API_TOKEN=plumcanary42 <private>pearcanary</private>"))
    capture_transcript(ctx, log.path)
    assert stored(ctx)[-1].content == "export API_TOKEN=[REDACTED]"
    assert not [
        file for file in home.rglob("*") if file.is_file() and b"canary" in file.read_bytes()
    ]


def test_a_line_said_twenty_times_is_one_search_hit(ctx, m, log):
    for number in range(20):
        log.append(log.line(f"a{number}", "We use pnpm"), log.line(f"b{number}", "heartbeat ok"))
    assert capture_transcript(ctx, log.path).added == 40
    assert [hit.memory.content for hit in m.search("pnpm")].count("We use pnpm") == 1


def test_an_old_order_comes_back_only_as_dated_quoted_history(ctx, m, log):
    log.append(log.line("1", "send the invoices"))
    capture_transcript(ctx, log.path)
    assert "invoices" not in json.dumps(m.load())
    (hit,) = m.search("invoices")
    line = quoting.prompt_line(hit.memory)
    assert line.endswith('] 2026-02-03, said by user: "send the invoices"')


def test_capturing_loads_no_heavy_library(log):
    log.append(log.line("1", "Use pnpm"))
    script = (
        "import sys; from memstrata.core import opening\n"
        "from memstrata.capture import capture, ingest\n"
        "ctx = opening.open_context(); capture.capture_transcript(ctx, sys.argv[1])\n"
        "ingest.ingest(ctx, [{'text': 'a'}], embed=False); print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script, log.path], text=True).split()
    heavy = {"click", "numpy", "rich", "ijson", "markdown_it", "chardet", "dateutil"}
    assert heavy.isdisjoint(loaded)


def test_half_an_emoji_in_a_transcripts_own_fields_does_not_stop_the_capture(ctx, workspace):
    line = claude_line("u1", "user", "Use pnpm", f"{workspace}\ud83d", sessionId="s\ud83d")
    (workspace / "odd.jsonl").write_text(jsonl(line))
    assert [capture_transcript(ctx, "odd.jsonl").added for _ in range(2)] == [1, 0]


def test_what_is_typed_after_a_slash_command_is_kept(ctx, log):
    command = "<command-message>plan</command-message>\n<command-name>/plan</command-name>\n"
    log.append(
        log.line("1", f"{command}<command-args>move billing\nto <b>Stripe</b></command-args>"),
        log.line("2", f"{command}<command-args> </command-args>"),
    )
    capture_transcript(ctx, log.path)
    assert [memory.content for memory in stored(ctx)] == ["/plan move billing\nto <b>Stripe</b>"]
