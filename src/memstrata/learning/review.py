"""Showing the user what was learned, and dropping what they do not want."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal

from memstrata.core import provenance, writing
from memstrata.core.context import Context
from memstrata.core.keeping import write_learned
from memstrata.core.lookup import expect_revision, resolve_active
from memstrata.core.remote.calls import served
from memstrata.core.superseded import supersede
from memstrata.domain import validation
from memstrata.domain.errors import UsageError
from memstrata.domain.memory import LEARNED, Memory
from memstrata.domain.times import When, iso, parse_time
from memstrata.domain.view import Filter
from memstrata.recall.said_earlier import said_earlier
from memstrata.store import statements

Sort = Literal["rule", "said", "command", "episode"]

_KINDS = ("preference", "decision", "fact", "lesson", "episode")
_MOST_QUOTES = 1000


@dataclass(frozen=True, slots=True)
class Learned:
    """A rule, command, episode or line of `Said earlier`, and the words that it came from."""

    sort: Sort
    text: str
    memory: Memory
    """For a line of `Said earlier`, the message."""
    sources: tuple[Memory, ...]

    @property
    def id(self) -> str:
        return self.memory.id

    def to_dict(self) -> dict[str, Any]:
        sources = [
            {"id": source.id, "speaker": source.speaker, "content": source.content}
            for source in self.sources
        ]
        return {
            "id": self.id,
            "sort": self.sort,
            "text": self.text,
            "scope": self.memory.scope,
            "occurred_at": iso(self.memory.occurred_at),
            "sources": sources,
        }


@served("learned.list", "read")
def list_learned(
    ctx: Context, *, since: When | None = None, scope: str | None = None, limit: int | None = 50
) -> list[Learned]:
    """What was learned from your conversations, the last learned first."""
    most = None if limit is None else validation.count(limit, "the limit")
    start = parse_time(since, now=ctx.now()) if since else None
    view, memories = ctx.view(scope), ctx.store.memories
    outlines = memories.outlines(Filter(view=view, kinds=_KINDS))
    seqs = sorted(
        outline.seq
        for outline in outlines
        if (outline.source, outline.owner) == (LEARNED, ctx.owner)
    )
    found = [_of(ctx, memory) for memory in memories.by_seq(seqs[-(most or 0) :]).values()]
    projects: list[str | None] = [view.project]
    if view.reach == "everywhere":
        projects += [project.id for project in ctx.store.projects.all()]
    quotes = {
        item.memory.id: Learned("said", item.text, item.memory, (item.memory,))
        for project in projects
        for item in said_earlier(ctx, view._replace(project=project), most or _MOST_QUOTES)
    }
    found += quotes.values()
    found.sort(
        key=lambda learned: (learned.memory.created_at, learned.memory.occurred_at), reverse=True
    )
    return [learned for learned in found if start is None or learned.memory.created_at >= start][
        :most
    ]


@served("learned.dismiss", "write")
def dismiss(
    ctx: Context, ids: str | Iterable[str], *, revision: int | None = None
) -> list[Learned]:
    """Drop learned memories or lines of `Said earlier`, all or none. They are not learned again.

    Each is kept as an archived record, which `records.restore` brings into force.
    """
    ctx.require_user("dismiss what was learned")
    with ctx.store.write():
        named = [resolve_active(ctx, memory_id) for memory_id in validation.several(ids, "ids")]
        for memory in named:
            expect_revision(memory, revision)
        if not named:
            raise UsageError("give the id of what to dismiss; `memstrata learned` lists them")
        return [
            _of(ctx, writing.revise(ctx, record, "memory.dismissed", state="archived"))
            for memory in {memory.id: memory for memory in named}.values()
            for record in _records_for(ctx, memory)
        ]


@served("learned.keep", "write")
def keep(
    ctx: Context, memory_id: str, text: str | None = None, *, revision: int | None = None
) -> Learned:
    """Confirm a learned memory, or make a rule of a line of `Said earlier`; `text` rewords it."""
    ctx.require_user("confirm what was learned")
    with ctx.store.write():
        memory = resolve_active(ctx, memory_id)
        expect_revision(memory, revision)
        record, *rest = _records_for(ctx, memory)
        for other in rest:
            confirmed = writing.revise(ctx, other, "memory.confirmed", verification="confirmed")
            if text is not None:
                supersede(ctx, confirmed, record)
        content = record.content if text is None else text
        changes: dict[str, Any] = {"verification": "confirmed", "content": content}
        return _of(ctx, writing.change(ctx, record, "memory.confirmed", **changes).memory)


def _records_for(ctx: Context, memory: Memory) -> list[Memory]:
    """A line of `Said earlier` becomes a record, so that its dismissal travels with an export."""
    ctx.require_own(memory)
    if memory.source == LEARNED:
        return [memory]
    from memstrata.learning.statement_finding import Found
    from memstrata.learning.statement_keeping import draft_of

    db, made = ctx.store.db, []
    for statement in statements.in_message(db, memory.id):
        if statement.quoted:
            draft = draft_of(Found(statement, memory, is_sure=False))
            new = write_learned(ctx, draft, statement.project or None, memory, statement.start)
            made.append(new)
            statements.save(db, statement._replace(record_id=new.id, quoted=0))
    if not made:
        raise UsageError(f"{memory.short_id} is not a learned memory; see `memstrata learned`")
    return made


def _of(ctx: Context, memory: Memory) -> Learned:
    sort: Sort = "command" if "command" in memory.details else "rule"
    return Learned(
        "episode" if memory.kind == "episode" else sort,
        memory.text,
        ctx.with_strength(memory),
        tuple(provenance.cited(ctx, memory.derived_from)),
    )
