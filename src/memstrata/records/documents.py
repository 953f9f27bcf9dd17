"""An app's own JSON under a namespace and a key, kept as it is and found by meaning.

A document is a raw entry. Its content is the text to search, redacted like any other, and its
`document` detail is the JSON, which is not. One with nothing to search is archived.
"""

import json
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from memstrata.core import writing
from memstrata.core.context import Context
from memstrata.core.drafts import new_memory
from memstrata.domain import limits, metadata, validation
from memstrata.domain.errors import UsageError
from memstrata.domain.memory import Draft, Memory, State, digest
from memstrata.domain.names import clean
from memstrata.domain.view import Filter, View
from memstrata.recall import vectors
from memstrata.recall.search import checked_query
from memstrata.records import erasure
from memstrata.text.redaction import redact
from memstrata.text.terms import query_terms, text_terms

_SOURCE = "store"
_NO_TEXT = "A stored item with no text to search."


class Document(NamedTuple):
    namespace: tuple[str, ...]
    key: str
    value: dict[str, Any]
    memory: Memory


def as_json(value: dict[str, Any]) -> dict[str, Any]:
    """`value` as it will be read back."""
    try:
        spelled = json.dumps(value, allow_nan=False, ensure_ascii=False)
    except (TypeError, ValueError, RecursionError) as error:
        raise UsageError(f"an item's value must be JSON: {error}") from None
    read: dict[str, Any] = json.loads(validation.storable(spelled, "the item"))
    return read


def get(ctx: Context, namespace: Sequence[str], key: str) -> Document | None:
    origin = Draft(content="", ref=_hashed(namespace, key)).origin or ""
    own = View(ctx.owner, None, "global")
    found = ctx.store.memories.find(
        Filter(view=own, origins=(origin,), states=("active", "archived"))
    )
    return next(map(_document, found), None)


def put(ctx: Context, namespace: Sequence[str], key: str, value: dict[str, Any], text: str) -> None:
    """Inside the caller's write. An earlier value stays among the revisions."""
    content = redact(clean(text)).strip()[: limits.MEMORY_BYTES // 4]
    state: State = "active" if content else "archived"
    prefixes = [_hashed(namespace[:depth]) for depth in range(len(namespace) + 1)]
    details = {
        "document": json.dumps([namespace, key, value], ensure_ascii=False),
        "metadata": {"namespaces": prefixes},
    }
    draft = Draft(
        content=content or _NO_TEXT,
        kind="raw",
        author="model",
        source=_SOURCE,
        details=details,
        ref=_hashed(namespace, key),
    )
    if (held := get(ctx, namespace, key)) is None:
        new = new_memory(ctx, validation.checked(draft), None)
        writing.insert(ctx, replace(new, state=state, processed=True))
    elif (held.memory.content, held.memory.details) != (draft.content, details):
        changes = {"content": draft.content, "details": details, "occurred_at": ctx.now()}
        writing.revise(ctx, held.memory, "memory.revised", logged=None, state=state, **changes)


def delete(ctx: Context, namespace: Sequence[str], key: str) -> None:
    """Inside the caller's write."""
    if held := get(ctx, namespace, key):
        erasure.erase(ctx, held.memory)


def under(ctx: Context, prefix: Sequence[str]) -> list[Document]:
    """Every owner's documents in or below a namespace, in the order of their first `put`."""
    [label] = metadata.labels({"namespaces": _hashed(prefix)})
    labelled = ctx.store.memories.labelled(label)
    return [_document(memory) for memory in labelled if "document" in memory.details]


def likeness(ctx: Context, query: str, documents: Sequence[Document]) -> list[float | None]:
    """Each document's similarity to `query`, by its best passage; None if it has no text.

    With no embedder it is the share of the query's words that the text holds.
    """
    text = checked_query(query)
    searched = [document.memory for document in documents if document.memory.state == "active"]
    if searched and (model := vectors.embedder(ctx)):
        asked, stored = model.embed_query(text), _vectors(ctx, model.tag, searched)
        scores = {name: max(model.similarities(asked, own)) for name, own in stored.items()}
    else:
        words = set(query_terms(text))
        scores = {
            memory.id: len(words.intersection(text_terms(memory.content))) / (len(words) or 1)
            for memory in searched
        }
    return [scores.get(document.memory.id) for document in documents]


def _vectors(ctx: Context, model: int, memories: Sequence[Memory]) -> dict[str, list[bytes]]:
    """By id, a vector for each passage. Those that are missing are made now."""
    index = ctx.store.index
    ids = {
        seq: name for name, seq in ctx.store.memories.seqs(memory.id for memory in memories).items()
    }
    passages = index.passages(ids)
    stored = index.vectors((passage.seq for passage in passages), model)
    if lacking := [passage for passage in passages if passage.seq not in stored]:
        vectors.embed(ctx, lacking)
        stored |= index.vectors((passage.seq for passage in lacking), model)
    found: dict[str, list[bytes]] = {}
    for passage in passages:
        if passage.seq in stored:
            found.setdefault(ids[passage.memory], []).append(stored[passage.seq])
    return found


def _hashed(namespace: Sequence[str], key: str | None = None) -> str:
    # A digest ignores how spaces are laid out.
    return digest(json.dumps([list(namespace), key]).replace(" ", r"\s"))


def _document(memory: Memory) -> Document:
    namespace, key, value = json.loads(memory.details["document"])
    return Document(tuple(namespace), key, value, memory)
