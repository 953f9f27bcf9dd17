"""Claude Code transcripts and Codex rollouts, read a line at a time."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from memstrata.capture.readers import replies
from memstrata.capture.readers.entry import Entry, turn
from memstrata.capture.readers.tool_calls import ToolCalls
from memstrata.core.formats.noise import words_in
from memstrata.domain.names import clean
from memstrata.text.json_values import mapping, sequence, string, texts_of

if TYPE_CHECKING:
    from memstrata.capture.readers.inputs import Input

_CODEX_LINES = ("session_meta", "response_item", "event_msg", "turn_context", "compacted")
_CODEX_ROLES = {
    "user_message": "user",
    "UserMessage": "user",
    "agent_message": "assistant",
    "AgentMessage": "assistant",
}
# Lines of the harness, of subagents and of teammates: nobody in the conversation said these.
_CLAUDE_ASIDES = ("isMeta", "isSidechain", "isCompactSummary", "isApiErrorMessage", "teamName")
_CLAUDE_HUMAN_ORIGINS = (None, "human", "unclassified")


def is_codex(record: dict[str, Any]) -> bool:
    return record.get("type") in _CODEX_LINES and "payload" in record


def is_claude_code(record: dict[str, Any]) -> bool:
    if "type" not in record or record.keys() & {"text", "role", "speaker"}:
        return False
    if "message" in record:
        return isinstance(record["message"], dict) and record["type"] != "message"
    return any(name in record for name in ("sessionId", "leafUuid", "snapshot"))


def read(records: Iterable[dict[str, Any]], found: "Input") -> Iterator[Entry]:
    transcript, calls = Transcript(found.conversation or "unnamed"), ToolCalls()
    for record in records:
        calls.read(record)
        if entry := transcript.read(record):
            yield calls.attach(entry)


@dataclass(slots=True)
class Transcript:
    """What earlier lines have told. It is plain data, so that reading can go on another day."""

    conversation: str
    folder: str | None = None
    subagent: bool = False
    layers: dict[str, str] = field(default_factory=dict)
    """Codex logs each turn twice. By role, the type of line that came first and is followed."""
    asked: list[str] = field(default_factory=list)
    """The ids of the calls that put a question to the user, and have no result yet."""

    def read(self, record: dict[str, Any]) -> Entry | None:
        """The message on this line, if it has one."""
        return self._codex(record) if is_codex(record) else self._claude_code(record)

    def _claude_code(self, record: dict[str, Any]) -> Entry | None:
        self.conversation = clean(string(record.get("sessionId"))) or self.conversation
        # The first folder holds: an agent's `cd` does not move the conversation to another project.
        self.folder = self.folder or clean(string(record.get("cwd"))) or None
        message, role = mapping(record.get("message")), string(record.get("type"))
        attachment = mapping(record.get("attachment"))
        origin = mapping(record.get("origin") or attachment.get("origin")).get("kind")
        if (
            any(record.get(flag) or attachment.get(flag) for flag in _CLAUDE_ASIDES)
            or message.get("model") == "<synthetic>"
            or (role != "assistant" and origin not in _CLAUDE_HUMAN_ORIGINS)
        ):
            return None
        if attachment.get("type") == "queued_command":
            # What the user types while the agent works is logged only in this form.
            typed = attachment.get("commandMode", "prompt") == "prompt"
            return self._turn(record, "user", attachment.get("prompt")) if typed else None
        replied = replies.in_claude_code(record, self.asked)
        return self._turn(record, role, [*replied, *texts_of(message.get("content"))])

    def _codex(self, record: dict[str, Any]) -> Entry | None:
        layer, payload = record["type"], mapping(record["payload"])
        if layer in ("session_meta", "turn_context"):
            if layer == "session_meta" and not self.folder:
                self.conversation = clean(string(payload.get("id"))) or self.conversation
                self.subagent = "subagent" in mapping(payload.get("source"))
            self.folder = self.folder or clean(string(payload.get("cwd"))) or None
            return None
        if layer == "response_item" and payload.get("type") == "message":
            role, content = string(payload.get("role")), _without_harness_blocks(payload)
        elif layer == "event_msg":
            item = (
                mapping(payload.get("item")) if payload.get("type") == "item_completed" else payload
            )
            role = _CODEX_ROLES.get(string(item.get("type")), "")
            content = item.get("content") or item.get("message")
        else:
            replied = "" if self.subagent else replies.in_codex(payload, self.asked)
            return self._turn(record, "user", replied)
        entry = None if self.subagent else self._turn(record, role, content)
        return entry if entry and self.layers.setdefault(role, layer) == layer else None

    def _turn(self, record: dict[str, Any], role: str, content: object) -> Entry | None:
        if role not in ("user", "assistant"):
            return None
        text = words_in(content)
        if not text:
            return None
        return turn(
            text,
            role,
            conversation=self.conversation,
            ref=record.get("uuid"),
            time=record.get("timestamp"),
            folder=self.folder,
        )


def _without_harness_blocks(message: dict[str, Any]) -> object:
    """The content of a Codex message. Newer versions say what each block of it is."""
    blocks = sequence(message.get("content"))
    about = mapping(message.get("internal_chat_message_metadata_passthrough"))
    kinds = [string(kind) for kind in sequence(about.get("content_item_kinds"))]
    if message.get("role") != "user" or not kinds or len(kinds) != len(blocks):
        return message.get("content")
    labelled = zip(blocks, kinds, strict=True)
    return [block for block, kind in labelled if kind.startswith(("user.", "unknown"))]
