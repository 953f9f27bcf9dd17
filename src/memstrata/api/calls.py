"""The everyday calls by name. Every face, local, async or remote, ends in one of these."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any, Literal

from memstrata.api import services
from memstrata.core.context import Context
from memstrata.core.lookup import resolve
from memstrata.core.remote.calls import served
from memstrata.domain import validation
from memstrata.domain.errors import UsageError
from memstrata.domain.memory import Memory

if TYPE_CHECKING:
    from memstrata.core.writing import Written

_LEARNING_SECONDS = 1.0
"""What is left then waits for the next call, or for `maintain`."""


@served("add", "write")
def add(
    ctx: Context,
    messages: list[dict[str, Any]],
    conversation: str | None = None,
    metadata: Mapping[str, Any] | None = None,
) -> list[str]:
    ids = services.appending.append(ctx, messages, conversation, metadata)
    if ids:
        services.vectors.embed_newest(ctx, len(ids), lambda done, total: None)
        services.learner.learn(ctx, _LEARNING_SECONDS)
    return ids


def write(
    ctx: Context,
    /,
    content: str,
    kind: str,
    key: str | None,
    details: Mapping[str, Any] | None,
    taken_key: Literal["revise", "conflict"],
    **options: Any,
) -> "Written":
    _check_details(details)
    taken_key = validation.choice(taken_key, "taken_key", ("revise", "conflict"))
    add = partial(services.entries.add, ctx, kind, content, details or {}, options, key, taken_key)
    if options["source"] != "mcp":
        return add()
    with ctx.store.write():
        written = add()
        if written.suggestion:
            return written
        return written._replace(memory=services.saved_by_agent.link_to_message(ctx, written.memory))


@served("edit", "write")
def edit(
    ctx: Context,
    memory_id: str,
    text: str | None = None,
    tags: Iterable[str] | None = None,
    confidence: float | None = None,
    details: Mapping[str, Any] | None = None,
    revision: int | None = None,
) -> Memory:
    if text is None and tags is None and confidence is None and details is None:
        raise UsageError("say what to change: the text, the tags, the confidence or details")
    _check_details(details)
    written = services.curating.edit(
        ctx, memory_id, text, tags=tags, confidence=confidence, details=details, revision=revision
    )
    return (
        written.memory if written.outcome == "revised" else services.entries.reported(ctx, written)
    )


def _check_details(details: object) -> None:
    if not isinstance(details, Mapping | None):
        raise UsageError("details must be a dict, such as {'outcome': 'It worked'}")


@served("delete", "write")
def delete(ctx: Context, ids: str | Iterable[str]) -> int:
    found = [resolve(ctx, given) for given in validation.several(ids, "ids")]
    return len(services.erasing.forget(ctx, [memory.id for memory in found])) if found else 0


def status(ctx: Context) -> dict[str, Any]:
    return services.status.status(ctx)


# A function is looked up when it is called, so that `remember` imports no search.
CALLS: dict[str, Callable[[], Callable[..., Any]]] = {
    "add": lambda: add,
    "remember": lambda: services.entries.remember,
    "search": lambda: services.search.search,
    "context": lambda: services.context.context,
    "load_text": lambda: services.load.load_text,
    "show": lambda: services.reading.show,
    "around": lambda: services.reading.around,
    "list": lambda: services.reading.list_memories,
    "history": lambda: services.reading.history,
    "edit": lambda: edit,
    "delete": lambda: delete,
    "checkpoint": lambda: services.checkpoints.save,
    "checkpoint_load": lambda: services.checkpoints.current,
    "export_user": lambda: services.end_users.export_user,
    "erase_user": lambda: services.end_users.erase_user,
    "users": lambda: services.end_users.users,
    "status": lambda: status,
}
