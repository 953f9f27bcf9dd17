"""Claude.ai's export: its chats, its memory, and the instructions of its projects."""

import re
from collections.abc import Iterable, Iterator

from memstrata.capture.readers.entry import Entry, Record, branch, date_if_any, turn
from memstrata.capture.readers.inputs import Input
from memstrata.core.formats.markdown import read_markdown
from memstrata.domain.memory import Author, digest
from memstrata.text.json_values import mapping, sequence, string, texts_of

_SIGNS = {"chat_messages", "conversations_memory", "project_memories", "memory_files"}
_UPLOAD = "an uploaded file"
_CITATION = re.compile(r'<((?:antml:)?cite) index="[^"<>]*">([^<]*)</\1>')


def is_record(record: Record) -> bool:
    return bool(record.keys() & _SIGNS) or {"prompt_template", "uuid"} <= record.keys()


def read(records: Iterable[Record], found: Input) -> Iterator[Entry]:
    for record in records:
        yield from _turns(record, found)
        for title, text, author in _standing_texts(record):
            for note in read_markdown(text, found.leave, title):
                yield Entry(
                    text=note.content,
                    ref=f"claude.ai:{digest(note.content)}",
                    author=author,
                    time=date_if_any(record.get("updated_at")),
                )
        for upload in sequence(record.get("docs")):
            found.leave(_UPLOAD, string(mapping(upload).get("filename")))


def _turns(chat: Record, found: Input) -> Iterator[Entry]:
    """The newest branch if messages name their parents, else all of them."""
    listed = [mapping(message) for message in sequence(chat.get("chat_messages"))]
    by_id = {string(message.get("uuid")): message for message in listed}
    parents = {name: string(message.get("parent_message_uuid")) for name, message in by_id.items()}
    if any(parent in parents for parent in parents.values() if parent):
        last = string(chat.get("current_leaf_message_uuid"))
        listed = [by_id[name] for name in branch(parents, last)]
        for _ in range(len(by_id) - len(listed)):
            found.leave("replaced by an edit or a retry")
    name = string(chat.get("uuid")) or digest(f"{chat.get('name')} {chat.get('created_at')}")
    for message in listed:
        for upload in sequence(message.get("attachments")):
            found.leave(_UPLOAD, string(mapping(upload).get("file_name")))
        # `text` repeats the blocks, with thinking and stand-ins for tool calls mixed in.
        texts = texts_of(message.get("content") or message.get("text"))
        if texts and message.get("sender") in ("human", "assistant"):
            yield turn(
                _CITATION.sub(r"\2", "\n\n".join(texts)),
                message["sender"],
                conversation=name,
                ref=message.get("uuid"),
                time=message.get("created_at") or chat.get("created_at"),
            )


def _standing_texts(record: Record) -> Iterator[tuple[str, str, Author]]:
    """Markdown that is no chat, with its title and who wrote it."""
    files = [mapping(file).get("content") for file in sequence(record.get("memory_files"))]
    of_projects = mapping(record.get("project_memories")).values()
    for text in map(string, [record.get("conversations_memory"), *of_projects, *files]):
        # Its sections are titled by a line in bold.
        yield "", re.sub(r"(?m)^\*\*([^*\n]{1,80})\*\*[ \t]*$", r"## \1", text), "model"
    if "prompt_template" in record and not record.get("is_starter_project"):
        for field in ("description", "prompt_template"):
            yield string(record.get("name")), string(record.get(field)), "user"
