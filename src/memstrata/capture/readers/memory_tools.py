"""What other memory tools have stored: mem0 and the reference MCP memory server."""

from collections.abc import Iterable, Iterator

from memstrata.capture.readers.entry import Entry, Record, date_if_any
from memstrata.capture.readers.inputs import Input
from memstrata.capture.readers.messages import is_message
from memstrata.domain.memory import digest
from memstrata.text.json_values import sequence, string


def is_mem0(item: Record) -> bool:
    return "memory" in item and not is_message(item)


def is_graph(item: Record) -> bool:
    return bool(item.keys() & {"entityType", "relationType"})


def mem0(items: Iterable[Record], _: Input) -> Iterator[Entry]:
    return (entry for item in items for entry in _memory(item))


def graph(items: Iterable[Record], _: Input) -> Iterator[Entry]:
    return (entry for item in items for entry in _facts(item))


def _memory(item: Record) -> Iterator[Entry]:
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


def _facts(item: Record) -> Iterator[Entry]:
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
