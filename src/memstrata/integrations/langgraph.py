"""A long-term store for LangGraph."""

import asyncio
import operator
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from langgraph.store.base import (
    BaseStore,
    GetOp,
    Item,
    ListNamespacesOp,
    MatchCondition,
    Op,
    PutOp,
    Result,
    SearchItem,
    SearchOp,
    get_text_at_path,
    validate_op_namespace,
)

from memstrata.api.stack import Memstrata
from memstrata.core import end_users
from memstrata.core.context import Context
from memstrata.domain.errors import UsageError
from memstrata.records import documents
from memstrata.records.documents import Document

USER = "{user}"

_PLAIN_FIELDS = ("", "text", "content", "data", "memory", "value")
"""Names that add nothing to the meaning of their text."""
_ORDERS = {"$gt": operator.gt, "$gte": operator.ge, "$lt": operator.lt, "$lte": operator.le}


class MemstrataStore(BaseStore):
    """Gives back exactly the JSON that was put, and searches it by meaning with no API key.

    With `users=("memories", "{user}")`, an item in or under such a namespace belongs to that end
    user, so that their `context`, `export` and `erase` cover it. Other items are the stack owner's.
    """

    def __init__(self, memory: Memstrata, *, users: Sequence[str] = ()) -> None:
        if not isinstance(memory, Memstrata):
            raise UsageError("give a Memstrata, and name its users' namespace with `users`")
        if users and (isinstance(users, str) or users[-1] != USER):
            raise UsageError(f'`users` must be a namespace that ends in "{USER}"')
        self._ctx, self._users = memory._ctx, tuple(users)

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        """As in LangGraph's own stores, reads see what was there before the batch's writes."""
        listed = list(ops)
        for op in listed:
            validate_op_namespace(op)
        results = [None if isinstance(op, PutOp) else self._read(op) for op in listed]
        if puts := [op for op in listed if isinstance(op, PutOp)]:
            with self._ctx.store.write(turn="stack" if self._users else "common"):
                for op in puts:
                    self._put(op)
        return results

    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        """`batch`, on a worker thread."""
        return await asyncio.to_thread(self.batch, list(ops))

    def _read(self, op: GetOp | SearchOp | ListNamespacesOp) -> Result:
        if isinstance(op, GetOp):
            found = documents.get(self._keeper(op.namespace), op.namespace, op.key)
            return found and Item(**_fields(found))
        if isinstance(op, SearchOp):
            return self._search(op)
        conditions = op.match_conditions or ()
        start = next(
            (condition.path for condition in conditions if condition.match_type == "prefix"), ()
        )
        names = {
            document.namespace[: op.max_depth]
            for document in self._under(start[: start.index("*")] if "*" in start else start)
            if all(_fits(document.namespace, condition) for condition in conditions)
        }
        return sorted(names)[op.offset : op.offset + op.limit]

    def _search(self, op: SearchOp) -> list[SearchItem]:
        found = [
            document
            for document in self._under(op.namespace_prefix)
            if _matches(document.value, op.filter or {})
        ]
        query = (op.query or "").strip()
        scores = documents.likeness(self._ctx, query, found) if query else [None] * len(found)
        ranked = sorted(
            zip(found, scores, strict=True), key=lambda pair: (pair[1] is None, -(pair[1] or 0))
        )
        page = ranked[op.offset : op.offset + op.limit]
        return [SearchItem(**_fields(document), score=score) for document, score in page]

    def _put(self, op: PutOp) -> None:
        if op.ttl is not None:
            raise UsageError("items do not expire in this store; give no ttl")
        ctx = self._keeper(op.namespace)
        if op.value is None:
            documents.delete(ctx, op.namespace, op.key)
            return
        if not isinstance(op.value, Mapping):
            raise UsageError(f"an item's value must be a dict, not {type(op.value).__name__}")
        value = documents.as_json(dict(op.value))
        if op.index is None:
            lines = list(_lines("", value))
        else:
            lines = [text for path in op.index or () for text in get_text_at_path(value, path)]
        documents.put(ctx, op.namespace, op.key, value, "\n".join(lines))

    def _under(self, prefix: tuple[str, ...]) -> list[Document]:
        found = documents.under(self._ctx, prefix)
        return [
            document
            for document in found
            if document.memory.owner == self._keeper(document.namespace).owner
        ]

    def _keeper(self, namespace: tuple[str, ...]) -> Context:
        depth = len(self._users)
        if 0 < depth <= len(namespace) and tuple(namespace[: depth - 1]) == self._users[:-1]:
            return end_users.as_user(self._ctx, namespace[depth - 1])
        return self._ctx


def _fields(found: Document) -> dict[str, Any]:
    times = {"created_at": found.memory.created_at, "updated_at": found.memory.updated_at}
    return {"namespace": found.namespace, "key": found.key, "value": found.value, **times}


def _lines(name: str, value: object) -> Iterator[str]:
    """JSON as lines of text, which an embedder reads better than braces."""
    if isinstance(value, dict):
        for inner, item in value.items():
            yield from _lines(inner, item)
    elif isinstance(value, list):
        for item in value:
            yield from _lines(name, item)
    elif value is not None:
        yield str(value) if name in _PLAIN_FIELDS else f"{name.replace('_', ' ')}: {value}"


def _fits(namespace: tuple[str, ...], condition: MatchCondition) -> bool:
    path = condition.path
    start = 0 if condition.match_type == "prefix" else len(namespace) - len(path)
    pairs = zip(path, namespace[start:], strict=False)
    return len(namespace) >= len(path) and all(wanted in ("*", label) for wanted, label in pairs)


def _matches(value: Any, wanted: Any) -> bool:
    if isinstance(wanted, dict):
        return all(
            _compares(value, name, inner)
            if name.startswith("$")
            else isinstance(value, dict) and _matches(_at(value, name), inner)
            for name, inner in wanted.items()
        )
    if isinstance(wanted, list | tuple):
        alike = isinstance(value, list) and len(value) == len(wanted)
        return alike and all(map(_matches, value, wanted))
    return bool(value == wanted)


def _at(value: Any, name: str) -> Any:
    """A name with dots is a path, as in LangGraph's SQLite store, unless it is a field itself."""
    if not isinstance(value, dict):
        return None
    first, dot, rest = name.partition(".")
    return _at(value.get(first), rest) if dot and name not in value else value.get(name)


def _compares(value: Any, how: str, wanted: Any) -> bool:
    if how in ("$eq", "$ne"):
        return bool(value == wanted) == (how == "$eq")
    if how not in _ORDERS:
        raise UsageError(f"unknown operator {how}; choose one of: $eq, $ne, {', '.join(_ORDERS)}")
    sort = str if isinstance(wanted, str) else (int, float)
    return isinstance(value, sort) and bool(_ORDERS[how](value, wanted))
