"""The user's words inside a tool's result: why they refused a call, and what they answered.

Any tool can print such words, so an answer counts only as the result of a call that asked.
"""

from typing import Any

from memstrata.core.formats import json_lines
from memstrata.core.formats.noise import answered
from memstrata.text.json_values import mapping, sequence, string, texts_of

_REFUSED = "The user doesn't want to proceed with this tool use."
_REASON = "the user said:\n"
_HINT_TO_THE_MODEL = "\n\nNote: The user's next message may contain"
_NOT_TYPED = "The user wants to clarify these questions."
_NO_ANSWER = "[No preference]"
_MOST_OPEN = 20


def in_claude_code(record: dict[str, Any], asked: list[str]) -> list[str]:
    """`asked` holds the ids of open questions, and is kept up to date."""
    said = []
    for block in map(mapping, sequence(mapping(record.get("message")).get("content"))):
        if block.get("type") == "tool_use" and block.get("name") == "AskUserQuestion":
            _opens(block.get("id"), asked)
        elif block.get("type") == "tool_result":
            if _closes(block.get("tool_use_id"), asked):
                said += _answers(mapping(record.get("toolUseResult")))
            result = "\n".join(texts_of(block.get("content")))
            if block.get("is_error") and result.startswith(_REFUSED):
                reason = result.partition(_REASON)[2].partition(_HINT_TO_THE_MODEL)[0]
                said += [] if reason.startswith(_NOT_TYPED) else [reason]
    return said


def in_codex(item: dict[str, Any], asked: list[str]) -> str:
    """Each answer stands under the short name that the agent gave its question."""
    if item.get("type") == "function_call" and item.get("name") == "request_user_input":
        _opens(item.get("call_id"), asked)
    if item.get("type") != "function_call_output" or not _closes(item.get("call_id"), asked):
        return ""
    result = json_lines.record_in("".join(texts_of(item.get("output")))) or {}
    picked = {
        name: [
            text.removeprefix("user_note: ") for text in texts_of(mapping(answer).get("answers"))
        ]
        for name, answer in mapping(result.get("answers")).items()
    }
    return answered((name, "\n".join(texts)) for name, texts in picked.items())


def _opens(call: object, asked: list[str]) -> None:
    asked[:] = [*asked, string(call)][-_MOST_OPEN:]


def _closes(call: object, asked: list[str]) -> bool:
    if is_open := call in asked:
        asked.remove(string(call))
    return is_open


def _answers(result: dict[str, Any]) -> list[str]:
    pairs = []
    for question, answer in mapping(result.get("answers")).items():
        about = mapping(mapping(result.get("annotations")).get(question))
        picked = [] if about.get("unanswered") or answer == _NO_ANSWER else texts_of(answer)
        pairs.append((question, "\n".join([*picked, *texts_of(about.get("notes"))])))
    return [answered(pairs), string(result.get("response"))]
