"""ChatGPT's export: its chats, and the saved memories and instructions inside them."""

import re
from collections.abc import Iterable, Iterator

from memstrata.capture.readers.entry import Entry, Record, branch, date_if_any, turn
from memstrata.capture.readers.inputs import Input
from memstrata.core.formats import json_lines
from memstrata.domain.memory import Author, digest
from memstrata.text.json_values import mapping, sequence, string, texts_of

# Between private-use characters stand a widget's name and its fields.
_MARK = re.compile(r"( ?)(?:\ue200([^\ue200\ue201\n]*)\ue201?|【[^【】†]{0,40}†[^【】]{0,200}】)")
_SAVED = re.compile(r"(?m)^\d+\. (?:\[(\d{4}-\d\d-\d\d)\]\.? )?")


def is_chat(record: Record) -> bool:
    return isinstance(record.get("mapping"), dict)


def read(chats: Iterable[Record], found: Input) -> Iterator[Entry]:
    saved: set[str] = set()
    for chat in chats:
        nodes = {name: mapping(node) for name, node in mapping(chat.get("mapping")).items()}
        yield from _turns(chat, nodes, found)
        for node in nodes.values():
            for entry in _memories(mapping(node.get("message")), chat.get("create_time")):
                if entry.text and entry.ref not in saved:
                    saved.add(entry.ref)
                    yield entry


def _turns(chat: Record, nodes: dict[str, Record], found: Input) -> Iterator[Entry]:
    """The branch that was on screen last."""
    parents = {name: string(node.get("parent")) for name, node in nodes.items()}
    name = string(chat.get("conversation_id") or chat.get("id")) or digest(" ".join(nodes)[:200])
    kept = dict.fromkeys(branch(parents, string(chat.get("current_node"))))
    for node in kept | dict.fromkeys(nodes):
        message = mapping(nodes[node].get("message"))
        role = string(mapping(message.get("author")).get("role"))
        content = mapping(message.get("content"))
        code = content.get("text") if content.get("content_type") == "code" else None
        text = _without_marks("\n\n".join(texts_of(code or content.get("parts"))))
        hidden = mapping(message.get("metadata")).get("is_visually_hidden_from_conversation")
        shown = role in ("user", "assistant") and message.get("recipient") in (None, "all")
        if text and shown and not hidden:
            if node in kept:
                time = message.get("create_time") or chat.get("create_time")
                yield turn(text, role, conversation=name, ref=node, time=time)
            else:
                found.leave("replaced by an edit or a retry")


def _memories(message: Record, started: object) -> Iterator[Entry]:
    def entry(text: str, author: Author, day: object = None) -> Entry:
        time = date_if_any(day or message.get("create_time") or started)
        return Entry(text=text.strip(), ref=f"chatgpt:{digest(text)}", author=author, time=time)

    content = mapping(message.get("content"))
    if message.get("recipient") == "bio":
        yield entry("\n\n".join(texts_of(content.get("parts") or content.get("text"))), "model")
    first, *listed = _SAVED.split(string(content.get("model_set_context")))
    for day, text in [(None, first), *zip(listed[::2], listed[1::2], strict=True)]:
        yield entry(text, "model", day)
    typed = mapping(mapping(message.get("metadata")).get("user_context_message_data"))
    for name in ("about_user_message", "about_model_message"):
        yield entry(string(typed.get(name)), "user")


def _without_marks(text: str) -> str:
    return re.sub("[\ue200-\ue206]", "", _MARK.sub(_shown, text))


def _shown(mark: re.Match[str]) -> str:
    """A citation shows nothing. A name or a link is part of its sentence."""
    kind, *fields = (mark[2] or "").split("\ue202")
    if not fields or not kind.endswith(("entity", "url", "link_title", "product", "video")):
        return ""
    # A name comes second in a list, after its category.
    names = sequence(json_lines.value_in(fields[0]))[:2]
    label = string(names[-1]) if names else fields[0]
    address = f" ({fields[1]})" if fields[1:] and fields[1].startswith("http") else ""
    return f"{mark[1]}{label}{address}"
