"""One person's epochs in one scope, with their summaries and narrative."""

from dataclasses import replace
from datetime import timedelta

from memstrata.core import writing
from memstrata.core.context import Context
from memstrata.core.drafts import new_memory
from memstrata.domain import validation
from memstrata.domain.epoch import Epoch
from memstrata.domain.errors import NotFoundError
from memstrata.domain.kinds import KINDS
from memstrata.domain.memory import Draft, Memory, new_id
from memstrata.domain.times import MICROSECOND
from memstrata.domain.view import Filter
from memstrata.learning import schedule

_TOPIC = "epochs"
_LIVED = tuple(name for name, kind in KINDS.items() if kind.family not in ("evidence", "distilled"))


class Timeline:
    """The caller's epochs in one project, or their global ones."""

    def __init__(self, ctx: Context, project: str | None) -> None:
        self.ctx = ctx
        self.project = project
        self._view = writing.scope_view(ctx.owner, project)
        # A project's key hides the same global one, and a project may have several people in it.
        self._narrative_key = f"narrative:{ctx.owner}{'' if project else ':global'}"

    def closed(self) -> list[Epoch]:
        stored = map(Epoch.from_dict, self.ctx.store.state.all(_TOPIC).values())
        own = (
            epoch
            for epoch in stored
            if (epoch.owner, epoch.project) == (self.ctx.owner, self.project)
        )
        in_order = sorted(own, key=lambda epoch: (epoch.started_at, epoch.id))
        # Numbered on reading, since an import may bring epochs from another machine.
        return [replace(epoch, number=number) for number, epoch in enumerate(in_order, 1)]

    def current(self) -> Epoch | None:
        """The open epoch. It begins with the first memory since the last one was closed."""
        closed = self.closed()
        ended = max((epoch.ended_at for epoch in closed if epoch.ended_at), default=None)
        wanted = Filter(view=self._view, kinds=_LIVED, since=ended and ended + MICROSECOND)
        found = self.ctx.store.memories.find(wanted, order="oldest", limit=1)
        if not found or found[0].occurred_at > self.ctx.now():
            return None
        return Epoch(
            id=None,
            number=len(closed) + 1,
            owner=self.ctx.owner,
            project=self.project,
            started_at=found[0].occurred_at,
        )

    def close(self, least_age: timedelta = timedelta()) -> Epoch | None:
        """Close the open epoch, if there is one and it is old enough."""
        with self.ctx.store.write():
            current, now = self.current(), self.ctx.now()
            if current is None or now - current.started_at < least_age:
                return None
            closed = replace(current, id=new_id(), ended_at=now)
            self._save(closed)
            self.ctx.audit("epoch.closed", epoch_id=closed.id, project=self.project)
        return closed

    def rotate(self) -> Epoch | None:
        days = schedule.settings(self.ctx, self.project).epoch_days
        return self.close(timedelta(days=days)) if days else None

    def numbered(self, number: int | None) -> Epoch:
        """A closed epoch, by default the last."""
        closed = self.closed()
        if not closed:
            raise NotFoundError("no epoch has been closed here; run `memstrata epoch close`")
        if number is not None and validation.count(number, "the epoch") > len(closed):
            raise NotFoundError(
                f"epoch {number} is not closed; the last closed epoch is {len(closed)}"
            )
        return closed[-1 if number is None else number - 1]

    def memories(self, epoch: Epoch) -> list[Memory]:
        """The records, experience and identity from an epoch, oldest first."""
        wanted = Filter(view=self._view, kinds=_LIVED, since=epoch.started_at, until=epoch.ended_at)
        return self.ctx.store.memories.find(wanted, order="oldest")

    def summaries(self) -> list[Memory]:
        ids = [epoch.summary_id for epoch in self.closed() if epoch.summary_id]
        found = self.ctx.store.memories.by_id(ids)
        kept = (
            found[memory_id]
            for memory_id in ids
            if memory_id in found and found[memory_id].state == "active"
        )
        return [self.ctx.with_strength(memory) for memory in kept]

    def narrative(self) -> Memory | None:
        held = writing.key_holder(self.ctx, self.project, self._narrative_key)
        return held and self.ctx.with_strength(held)

    def summarise(self, epoch: Epoch, draft: Draft) -> writing.Written:
        key, details = f"summary:{str(epoch.id)[:12]}", {"epoch": epoch.id}
        draft = replace(draft, kind="summary", key=key, details=details, occurred_at=epoch.ended_at)
        with self.ctx.store.write():
            written = self._put(draft)
            self._save(replace(epoch, summary_id=written.memory.id))
        return written

    def narrate(self, draft: Draft) -> writing.Written:
        draft = replace(draft, kind="narrative", key=self._narrative_key)
        with self.ctx.store.write():
            return self._put(replace(draft, occurred_at=self.ctx.now()))

    def _put(self, draft: Draft) -> writing.Written:
        ctx = self.ctx
        draft = validation.checked(replace(draft, author=ctx.author))
        held = writing.key_holder(ctx, self.project, draft.key)
        if held is None:
            new = new_memory(ctx, draft, self.project)
            return writing.Written(writing.insert(ctx, new), "created")
        if held.content == draft.content:
            return writing.Written(ctx.with_strength(held), "unchanged")
        draft = replace(draft, conversation=held.conversation or draft.conversation)
        said = ("content", "source", "derived_from", "occurred_at", "conversation")
        return writing.change(ctx, held, "memory.revised", **{n: getattr(draft, n) for n in said})

    def _save(self, epoch: Epoch) -> None:
        self.ctx.store.state.set(_TOPIC, str(epoch.id), epoch.to_dict(), self.ctx.now())
