"""Other products' exports: ChatGPT, Claude.ai, mem0 and the reference MCP memory server."""

from collections.abc import Iterator
from typing import Any

from memstrata.domain.memory import digest
from memstrata.formats.sources.entry import (
    Entry,
    date_if_any,
    mapping,
    sequence,
    string,
    texts_of,
    turn,
)

Record = dict[str, Any]


def chatgpt(chat: Record) -> Iterator[Entry]:
    """The branch that was on screen last; abandoned edits and retries are left out."""
    nodes = {name: mapping(node) for name, node in mapping(chat.get("mapping")).items()}
    parents = {name: string(node.get("parent")) for name, node in nodes.items()}
    name = string(chat.get("conversation_id") or chat.get("id")) or digest(" ".join(nodes)[:200])
    for node in _branch(parents, string(chat.get("current_node"))):
        message = mapping(nodes[node].get("message"))
        role = string(mapping(message.get("author")).get("role"))
        content = mapping(message.get("content"))
        hidden = mapping(message.get("metadata")).get("is_visually_hidden_from_conversation")
        if (
            role in ("user", "assistant")
            and message.get("recipient") in (None, "all")
            and not hidden
        ):
            code = content.get("text") if content.get("content_type") == "code" else None
            if texts := texts_of(code or content.get("parts")):
                time = message.get("create_time") or chat.get("create_time")
                yield turn("\n\n".join(texts), role, conversation=name, ref=node, time=time)


def claude_ai(chat: Record) -> Iterator[Entry]:
    """The newest branch if messages name their parents, else all of them. No attachments."""
    listed = [mapping(message) for message in sequence(chat.get("chat_messages"))]
    by_id = {string(message.get("uuid")): message for message in listed}
    parents = {name: string(message.get("parent_message_uuid")) for name, message in by_id.items()}
    if any(parent in parents for parent in parents.values() if parent):
        last = string(chat.get("current_leaf_message_uuid"))
        listed = [by_id[name] for name in _branch(parents, last)]
    name = string(chat.get("uuid")) or digest(f"{chat.get('name')} {chat.get('created_at')}")
    for message in listed:
        # `text` repeats the blocks, with thinking and stand-ins for tool calls mixed in.
        texts = texts_of(message.get("content") or message.get("text"))
        if texts and message.get("sender") in ("human", "assistant"):
            yield turn(
                "\n\n".join(texts),
                message["sender"],
                conversation=name,
                ref=message.get("uuid"),
                time=message.get("created_at") or chat.get("created_at"),
            )


def _branch(parents: dict[str, str], last: str) -> list[str]:
    """The ids from the root down to `last`, or down to the newest if there is no such id."""
    node = last if last in parents else next(reversed(parents), "")
    path: dict[str, None] = {}
    while node in parents and node not in path:
        path[node] = None
        node = parents[node]
    return list(reversed(path))


def mem0(item: Record) -> Iterator[Entry]:
    """A memory that mem0's model wrote, tagged with whom it is about."""
    if text := string(item.get("memory")):
        owners = [
            f"{who}:{item[f'{who}_id']}" for who in ("user", "agent") if item.get(f"{who}_id")
        ]
        yield Entry(
            text=text,
            ref=f"mem0:{item.get('id') or digest(text)}",
            author="model",
            time=date_if_any(item.get("updated_at") or item.get("created_at")),
            tags=(*owners, *map(string, sequence(item.get("categories")))),
        )


def graph(item: Record) -> Iterator[Entry]:
    """Each observation and relation as a sentence that names its entities.

    The file has no ids. Entries are known by their words, which is what merges the repeats.
    """
    if item.get("type") == "entity" and (name := string(item.get("name"))):
        kind = string(item.get("entityType"))
        subject = f"{name} ({kind})" if kind else name
        seen = [text for text in map(string, sequence(item.get("observations"))) if text.strip()]
        facts = {f"{name}: {text}": f"{subject}: {text}" for text in seen} or {name: subject}
    elif item.get("type") == "relation":
        start, link, end = (string(item.get(part)) for part in ("from", "relationType", "to"))
        sentence = f"{start} {link.replace('_', ' ')} {end}"
        facts = {sentence: sentence} if start and end else {}
    else:
        return
    for identity, text in facts.items():
        yield Entry(text=text, ref=f"graph:{digest(identity)}", author="model")
