"""Finding one memory by its id."""

from collections.abc import Iterable, Sequence

from memstrata.core import team_rules
from memstrata.core.context import Context
from memstrata.domain import limits, validation
from memstrata.domain.errors import ConflictError, NotFoundError, UsageError
from memstrata.domain.kinds import KINDS
from memstrata.domain.memory import Memory
from memstrata.domain.quoting import one_line
from memstrata.domain.view import Filter

_SHOWN_WHEN_AMBIGUOUS = 5


def id_prefix(given: str) -> str:
    """An id as people paste it: in any case, in brackets, ending in dots, or as `kind:id`."""
    text = validation.storable(given, "the id", limits.LABEL_BYTES).strip().lower().strip("[].")
    kind, _, rest = text.partition(":")
    prefix = rest if kind in KINDS else text
    if not prefix:
        raise UsageError("the id is empty")
    return prefix


def resolve(
    ctx: Context, given: str, *, scope: str | None = "everywhere", kinds: Sequence[str] = ()
) -> Memory:
    """The one active or archived memory whose id starts with `given`, with its strength.

    An id is its own address, so by default it is found in any project that the caller may see.
    """
    prefix = id_prefix(given)
    wanted = Filter(view=team_rules.view(ctx, "everywhere"), states=("active", "archived"))
    found = ctx.store.memories.with_prefix(prefix, wanted, _SHOWN_WHEN_AMBIGUOUS)
    if not found:
        raise NotFoundError(f"no memory has the id {one_line(given)}")
    memory = found[0]
    if len(found) > 1 and memory.id != prefix:
        options = ", ".join(other.short_id for other in found)
        raise UsageError(f"the id {one_line(given)} is ambiguous ({options}); give more of it")
    if not team_rules.view(ctx, scope).sees(memory):
        where = f"in project {memory.project}" if memory.project else "global"
        raise NotFoundError(f"{memory.short_id} is not in this scope; it is {where}")
    if kinds and memory.kind not in kinds:
        raise UsageError(f"{memory.short_id} is of kind {memory.kind}, not {' or '.join(kinds)}")
    return ctx.with_strength(memory)


def expect_revision(memory: Memory, revision: int | None) -> Memory:
    """Call it on a memory read inside the write, so that only one of two racers passes."""
    if revision is not None and revision != memory.revision:
        raise ConflictError(
            f"conflict: {memory.short_id} is at revision {memory.revision}, not {revision};"
            " read it again and retry"
        )
    return memory


def visible(ctx: Context, memories: Iterable[Memory]) -> list[Memory]:
    """Those that are not erased and that the caller may see, in any project, with strength."""
    view = ctx.view("everywhere")
    return [
        ctx.with_strength(memory)
        for memory in memories
        if memory.state != "erased" and view.sees(memory)
    ]


def changeable(memory: Memory) -> Memory:
    """The memory, unless it is the copy of a rule in a repository's file."""
    if memory.is_team_rule:
        raise UsageError(
            f"{memory.short_id} is the repository's rule; edit or delete {memory.file}, or add a"
            " rule of your own"
        )
    return memory


def unprotected(memory: Memory) -> Memory:
    """The memory, if it may be weakened or archived."""
    if changeable(memory).protected:
        raise UsageError(
            f"{memory.short_id} is protected; lift that first:"
            f" memstrata forget protect --off {memory.short_id}"
        )
    return memory


def resolve_active(ctx: Context, given: str, *, kinds: Sequence[str] = ()) -> Memory:
    """`resolve`, for a change that makes no sense on an archived memory."""
    memory = resolve(ctx, given, kinds=kinds)
    if memory.state != "active":
        raise ConflictError(
            f"{memory.short_id} is archived; bring it back first:"
            f" memstrata forget recover {memory.short_id}"
        )
    return memory
