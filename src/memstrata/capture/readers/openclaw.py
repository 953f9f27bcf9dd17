"""OpenClaw's session transcripts."""

import re
from collections.abc import Iterable, Iterator

from memstrata.capture.readers.entry import Entry, Record, turn
from memstrata.capture.readers.inputs import Input
from memstrata.capture.readers.tool_calls import ToolCalls
from memstrata.core.formats.noise import words_in
from memstrata.text.json_values import mapping, sequence, string, texts_of

_SILENCE = ("NO_REPLY", "HEARTBEAT_OK")
_IN_A_GROUP = r'Conversation info.{0,40}\n```json\n[^`]{0,4000}"is_group_chat": ?true'


def is_record(record: Record) -> bool:
    if record.get("type") == "session":
        return {"id", "cwd"} <= record.keys()
    return record.get("type") == "message" and "role" in mapping(record.get("message"))


def read(records: Iterable[Record], found: Input) -> Iterator[Entry]:
    conversation, folder = found.conversation or "openclaw", None
    calls, arguments = ToolCalls(), dict[str, object]()
    in_group = False
    for record in records:
        if record.get("type") == "session":
            calls, in_group = ToolCalls(), False
            conversation = string(record.get("id")) or conversation
            folder = string(record.get("cwd")) or None
        message = mapping(record.get("message"))
        role = string(message.get("role"))
        if role == "user" and re.search(_IN_A_GROUP, "\n".join(texts_of(message.get("content")))):
            in_group = True
            found.leave("not a private chat")
        if in_group:
            continue
        # Other sessions and the gateway write on the user's lines too.
        sender = mapping(message.get("provenance")).get("kind", "external_user")
        is_copy = message.get("model") == "delivery-mirror"
        if role in ("user", "assistant") and sender == "external_user" and not is_copy:
            text = words_in(message.get("content")).removeprefix("[[reply_to_current]]").strip()
            if text and text not in _SILENCE:
                time = record.get("timestamp") or message.get("timestamp")
                ref = record.get("id")
                yield calls.attach(
                    turn(text, role, conversation=conversation, ref=ref, time=time, folder=folder)
                )
        if role == "assistant" and not is_copy:
            blocks = map(mapping, sequence(message.get("content")))
            arguments = {string(block.get("id")): block.get("arguments") for block in blocks}
        elif role == "toolResult":
            details = mapping(message.get("details"))
            # A command that went on in the background has no result yet.
            if details.get("status") in (None, "completed", "failed", "error"):
                given = arguments.get(string(message.get("toolCallId")))
                output = "\n".join(texts_of(message.get("content")))
                failed = bool(message.get("isError") or details.get("exitCode"))
                calls.add(message.get("toolName"), given, output, failed=failed)
