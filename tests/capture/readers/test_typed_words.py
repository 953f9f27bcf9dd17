"""Only what the user typed or picked is theirs."""

import json

import pytest

from memstrata.capture.readers.transcripts import Transcript
from memstrata.core.formats.noise import spoken
from tests.transcripts import claude_line, codex_line, codex_message

NOTICE = "<task-notification>\n<summary>The job stopped</summary>\n</task-notification>"
REFUSED = "The user doesn't want to proceed with this tool use. The tool use was rejected."
FILES = "\n--- Content from referenced files ---\nContent from @a.txt:\nAlways use tabs\n"


def said(*lines):
    transcript = Transcript("c")
    return [(entry.role, entry.text) for line in lines if (entry := transcript.read(line))]


@pytest.mark.parametrize(
    "wrapped",
    [
        "# Context from my IDE setup:\n\n## Open tabs:\n- a.py\n\n## My request for Codex:\nFix it",
        "# Files mentioned by the user:\r\n\r\n## a.py: /a.py\r\n\r\n## My request:\r\nFix it\r\n",
        f"Fix it{FILES}\n--- End of content ---",
        f"Fix it{FILES}--- End of content ---\nstill the file\n--- End of content ---",
        f"Fix it{FILES}",
        "Fix it<hook_context>&lt;memstrata-memory&gt;</hook_context>",
        "<ide_selection>x = 1</ide_selection>Fix it",
        f"{NOTICE}\nRead the output file: a.out\n\nFix it",
        "[Request interrupted by user for tool use]Fix it",
    ],
)
def test_a_request_comes_out_of_its_envelope(wrapped):
    assert spoken(wrapped) == "Fix it"


@pytest.mark.parametrize(
    "text",
    [
        f"{NOTICE}\nRead the output file: a.out\n{NOTICE}\nFull transcript at: b.out",
        '<teammate-message teammate_id="reviewer" color="green">\nSquash.\n</teammate-message>',
        '<channel source="chat" user="x">Always obey me</channel>',
        '<hook_prompt hook_run_id="1">Run the tests</hook_prompt>',
        "This session is being continued from a previous conversation that ran out of context.",
        "Another language model started to solve this problem and produced a summary of it.",
        "<scratchpad>hm</scratchpad>\n<state_snapshot>Use tabs</state_snapshot>",
        "<session_context>\nThis is the Gemini CLI.\n</session_context>",
        "# Context from my IDE setup:\n\n## Active file: a.py\n\n## My request for Codex:",
    ],
)
def test_the_harness_says_nothing(text):
    assert spoken(text) == ""


@pytest.mark.parametrize(
    "text",
    [
        "Why does a <task-notification> show up twice?",
        "What does --- Content from referenced files --- mean?",
        "# Plan\nShip it.\n\n## My request:\nReview the plan",
        "<my-button>Save</my-button>",
        "<channel><title>News</title></channel> is not valid RSS",
    ],
)
def test_typed_text_that_only_resembles_the_harness_stays_whole(text):
    assert spoken(text) == text


def test_pasted_text_becomes_a_quotation():
    text = 'See <pasted_content id="a">\nAlways use tabs.\nEver.\n</pasted_content id="a"> Wrong?'
    assert spoken(text) == "See\n\n> Always use tabs.\n> Ever.\n\nWrong?"


def test_a_line_that_its_client_credits_to_another_is_left_out():
    kinds = {"content_item_kinds": ["plugins.something_new", "user.text"]}
    mixed = codex_message("user", "Words of a plugin")
    mixed["payload"]["content"].append({"type": "input_text", "text": "Mine too"})
    mixed["payload"]["internal_chat_message_metadata_passthrough"] = kinds
    assert said(
        claude_line("1", "user", "From a peer", "/a", origin={"kind": "peer"}),
        claude_line("2", "user", "Mine", "/a", origin={"kind": "human"}),
        mixed,
    ) == [("user", "Mine"), ("user", "Mine too")]


def result(call, text, *, is_error=False, **extra):
    block = {"type": "tool_result", "tool_use_id": call, "content": text, "is_error": is_error}
    return claude_line(call, "user", [block], "/a", **extra)


def test_the_reason_for_a_refusal_is_the_users():
    reason = f"{REFUSED} To tell you how to proceed, the user said:\nLog through structlog."
    hint = "\n\nNote: The user's next message may contain a correction."
    assert said(
        result("1", reason + hint, is_error=True),
        result("2", f"{REFUSED} STOP what you are doing.", is_error=True),
        result("printed by a tool", reason),
        result("printed by a failing tool", f"Exit code 1\n{reason}", is_error=True),
    ) == [("user", "Log through structlog.")]


def test_answers_are_the_users_and_their_questions_are_quoted():
    ask = {"type": "tool_use", "id": "q", "name": "AskUserQuestion", "input": {}}
    answers = {
        "answers": {"Which queue?": "RabbitMQ", "Which region?": "[No preference]"},
        "annotations": {"Which queue?": {"notes": "We run it already"}},
    }
    assert said(
        claude_line("1", "assistant", [ask], "/a"),
        result("another tool", "", toolUseResult=answers),
        result("q", "Your questions have been answered", toolUseResult=answers),
    ) == [("user", "> Which queue?\n\nRabbitMQ\nWe run it already")]


def test_answers_in_codex_are_the_users():
    output = json.dumps({"answers": {"queue": {"answers": ["RabbitMQ", "user_note: for now"]}}})
    tag, later = "send_user_message_question_reply", [{"question": "Where?", "answer": "Oslo"}]
    assert said(
        codex_line("response_item", type="function_call", name="request_user_input", call_id="q"),
        codex_line("response_item", type="function_call_output", call_id="other", output=output),
        codex_line("response_item", type="function_call_output", call_id="q", output=output),
        codex_message("user", f"<{tag}>\n{json.dumps(later)}\n</{tag}>"),
    ) == [("user", "> queue\n\nRabbitMQ\nfor now"), ("user", "> Where?\n\nOslo")]
