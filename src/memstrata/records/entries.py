"""Writing one memory of each kind."""

from collections.abc import Iterable, Mapping
from typing import Any, TypedDict, Unpack

from memstrata.core import writing
from memstrata.core.context import Context
from memstrata.core.remote.calls import served
from memstrata.domain import validation
from memstrata.domain.memory import Draft, Memory
from memstrata.domain.times import When, parse_time
from memstrata.records import contradictions


class Options(TypedDict, total=False):
    """What may be said of a memory of any kind."""

    scope: str | None
    """`project` or `global`. The default is the project in the default stack, else global."""
    author: str | None
    tags: Iterable[str]
    importance: float | None
    confidence: float | None
    protected: bool
    derived_from: Iterable[str]
    occurred_at: When | None
    source: str | None
    metadata: Mapping[str, Any] | None


def remember(
    ctx: Context,
    text: str,
    kind: str | None = None,
    key: str | None = None,
    **options: Unpack[Options],
) -> Memory:
    """Keep `text`, by default as a fact. On a taken `key` it revises the memory that holds it."""
    return write(ctx, kind, text, {}, options, key)


def raw(ctx: Context, text: str, **options: Unpack[Options]) -> Memory:
    """Capture text as it is, to be searched now and learned from later."""
    return write(ctx, "raw", text, {}, options)


def episode(
    ctx: Context,
    objective: str,
    outcome: str,
    lessons: Iterable[str] = (),
    *,
    outcome_type: str | None = None,
    arousal: float | None = None,
    valence: float | None = None,
    **options: Unpack[Options],
) -> Memory:
    """Record what was tried and how it went. `arousal`, from 0 to 1, slows its fading."""
    # Only checked here: the write redacts it, and says so.
    validation.text(outcome, "the outcome")
    details = {
        "outcome": outcome,
        "outcome_type": outcome_type or None,
        "lessons": lessons,
        "arousal": arousal,
        "valence": valence,
    }
    return write(ctx, "episode", objective, details, options)


def note(
    ctx: Context,
    text: str,
    *,
    type: str | None = None,
    reason: str | None = None,
    **options: Unpack[Options],
) -> Memory:
    """Jot down something that may fade if it is never needed."""
    return write(ctx, "note", text, {"type": type, "reason": reason}, options)


def belief(
    ctx: Context, /, statement: str, confidence: float | None = None, **options: Any
) -> Memory:
    """Hold a statement to be true, with a confidence from 0 to 1."""
    return write(ctx, "belief", statement, {}, options | {"confidence": confidence})


def value(
    ctx: Context, name: str, statement: str, priority: int | None = None, **options: Unpack[Options]
) -> Memory:
    """State a principle. Stating a `name` again revises it."""
    details = {"name": validation.label(name, "the name"), "priority": priority}
    return write(ctx, "value", statement, details, options)


def goal(
    ctx: Context,
    title: str,
    description: str | None = None,
    priority: str | None = None,
    **options: Unpack[Options],
) -> Memory:
    """Set a goal; `priority` is low, medium or high."""
    details = {"description": description, "priority": priority}
    return write(ctx, "goal", title, details, options)


def drive(
    ctx: Context,
    type: str,
    intensity: float,
    focus: Iterable[str] = (),
    **options: Unpack[Options],
) -> Memory:
    """Set how strong a motive is, from 0 to 1. Setting a `type` again revises it."""
    details = {"intensity": validation.number(intensity, "intensity"), "focus": focus}
    return write(ctx, "drive", type, details, options)


def relationship(
    ctx: Context,
    name: str,
    *,
    type: str | None = None,
    notes: str | None = None,
    sentiment: float | None = None,
    **options: Unpack[Options],
) -> Memory:
    """Describe a person, team or system. Adding a `name` again revises it."""
    details = {"type": type, "notes": notes, "sentiment": sentiment}
    return write(ctx, "relationship", name, details, options)


@served("write", "write")
def write(
    ctx: Context,
    kind: str | None,
    content: str,
    details: Mapping[str, object],
    options: Mapping[str, Any],
    key: str | None = None,
    taken_key: writing.TakenKey = "revise",
) -> Memory:
    """Write a memory, and tell the caller if that did anything other than create one."""
    memory = reported(ctx, add(ctx, kind, content, details, options, key, taken_key))
    for suspicion in contradictions.suspicions_about(ctx, memory):
        ctx.listener(suspicion, True)
    return memory


def add(
    ctx: Context,
    kind: str | None,
    content: str,
    details: Mapping[str, object],
    options: Mapping[str, Any],
    key: str | None,
    taken_key: writing.TakenKey,
) -> writing.Written:
    given = {name: option for name, option in options.items() if option is not None}
    ctx = ctx.acting_as(given.pop("author", None))
    scope = given.pop("scope", None)
    details = {**details, "metadata": given.pop("metadata", details.get("metadata"))}
    if "occurred_at" in given:
        given["occurred_at"] = parse_time(given["occurred_at"], now=ctx.now())
    draft = Draft(
        content=content, kind="fact" if kind is None else kind, key=key, details=details, **given
    )
    taken_key = "revise_text" if kind is None else taken_key
    return writing.add(ctx, draft, scope=scope, taken_key=taken_key)


def reported(ctx: Context, written: writing.Written) -> Memory:
    """The memory, once the caller has been told what became of the write."""
    if remark := written.remark:
        ctx.listener(remark, written.outcome == "suggested")
    return written.memory
