"""Gemini CLI's sessions: JSON Lines, or in older versions one JSON object."""

import hashlib
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from memstrata.capture.readers.entry import Entry, Record, turn
from memstrata.capture.readers.inputs import Input
from memstrata.capture.readers.tool_calls import ToolCalls
from memstrata.core.formats import json_lines
from memstrata.core.formats.noise import answered, spoken
from memstrata.text.json_values import mapping, sequence, string, texts_of

# The client says these itself, to keep the model going.
_FILLERS = (
    "Please continue.",
    "System: Please continue.",
    "Got it. Thanks for the additional context!",
)
_PLAN_REFUSED = re.compile(r"(?s)Plan rejected\. User feedback: (.*)\n\nThe plan is stored at:")


def is_record(record: Record) -> bool:
    return {"sessionId", "projectHash"} <= record.keys() or record.get("type") == "gemini"


def read(records: Iterable[Record], found: Input) -> Iterator[Entry]:
    """A message is written again whenever it changes, and also after a compression."""
    conversation, folder, calls = found.conversation or "gemini", None, ToolCalls()
    written: set[int] = set()
    said: set[int] = set()
    copying = False
    for record in _with_listed(records):
        if "projectHash" in record:
            conversation = string(record.get("sessionId")) or conversation
            folder = _folder(found, string(record["projectHash"]))
            if record.get("kind") == "subagent":
                return
            if not (folder or found.asked_for) and ".gemini" in Path(found.path or "").parts:
                found.leave("its project is unknown; name the file to read it here")
                return
        copying |= "</state_snapshot>" in _text(record.get("content"))
        for role, text, ref in _turns(record):
            if text and text not in _FILLERS and _is_new((ref, text), written):
                copying &= not _is_new((role, text), said)
                if not copying:
                    time = record.get("timestamp")
                    yield calls.attach(
                        turn(
                            text, role, conversation=conversation, ref=ref, time=time, folder=folder
                        )
                    )
        for call in map(mapping, sequence(record.get("toolCalls"))):
            if call.get("status") == "success" and _is_new(string(call.get("id")), written):
                failed = bool(re.search(r"(?m)^Exit Code: -?[1-9]", _output(call)))
                printed = string(call.get("resultDisplay")) or _output(call)
                calls.add(call.get("name"), call.get("args"), printed, failed=failed)


def _with_listed(records: Iterable[Record]) -> Iterator[Record]:
    for record in records:
        yield record
        listed = record.get("messages") or mapping(record.get("$set")).get("messages")
        yield from map(mapping, sequence(listed))


def _is_new(value: object, seen: set[int]) -> bool:
    is_new = hash(value) not in seen
    seen.add(hash(value))
    return is_new


def _turns(message: Record) -> Iterator[tuple[str, str, str]]:
    role, ref = string(message.get("type")), string(message.get("id"))
    if role in ("user", "gemini"):
        # `content` is the prompt with its files and commands expanded.
        yield role, spoken(_text(message.get("displayContent") or message.get("content"))), ref
    for call in map(mapping, sequence(message.get("toolCalls"))):
        yield "user", _reply(call), string(call.get("id"))


def _text(content: object) -> str:
    parts = content if isinstance(content, list) else [content]
    return "".join(texts_of([part for part in parts if not mapping(part).get("thought")]))


def _output(call: Record) -> str:
    responses = (mapping(part).get("functionResponse") for part in sequence(call.get("result")))
    return "".join(
        string(mapping(mapping(response).get("response")).get("output")) for response in responses
    )


def _reply(call: Record) -> str:
    """What the user answered to a question, or said against a plan."""
    if call.get("name") == "exit_plan_mode":
        return refusal[1] if (refusal := _PLAN_REFUSED.match(_output(call))) else ""
    if call.get("name") != "ask_user":
        return ""
    answers = mapping((json_lines.record_in(_output(call)) or {}).get("answers"))
    questions = map(mapping, sequence(mapping(call.get("args")).get("questions")))
    return answered(
        (asked.get("question"), answers.get(str(n))) for n, asked in enumerate(questions)
    )


def _folder(found: Input, project_hash: str) -> str | None:
    """A session holds only a hash of its folder. Newer versions write the folder beside it."""
    if root := found.beside("../.project_root"):
        return root.text().read().strip() or None
    here = Path.cwd()
    folders = map(str, (here, *here.parents))
    return next((folder for folder in folders if _hash(folder) == project_hash), None)


def _hash(folder: str) -> str:
    return hashlib.sha256(folder.encode(errors="replace")).hexdigest()
