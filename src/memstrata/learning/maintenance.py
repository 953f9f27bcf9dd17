"""Upkeep of a whole stack: once on request, or on a schedule inside a long-running process."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from memstrata.core.context import Context
from memstrata.domain.errors import ConflictError, MemstrataError
from memstrata.domain.memory import new_id
from memstrata.learning import consolidation, schedule, suggestions
from memstrata.learning.schedule import InterruptedRunError, Lease
from memstrata.learning.timeline import Timeline
from memstrata.recall import cutting, vectors
from memstrata.records import forgetting
from memstrata.store.conversations import count_learned

_VECTORS_AT_ONCE = 32
_POLL_SECONDS = 60.0
_GRACE_SECONDS = 1.0
"""How long an ending process lets a run go on. MCP clients wait two seconds before they kill it."""
_STOP_SECONDS = 0.3


@dataclass(slots=True)
class Maintenance:
    """What a run did, as counts: it may span several people's memories."""

    embedded: int = 0
    learned: int = 0
    created: int = 0
    strengthened: int = 0
    suggested: int = 0
    archived: int = 0
    expired: int = 0
    epochs_closed: int = 0
    summaries: int = 0
    narratives: int = 0
    problems: list[str] = field(default_factory=list)
    """The steps that failed. They are tried again in the next run."""

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def maintain(ctx: Context, *, if_due: bool = False) -> Maintenance | None:
    """Do all upkeep now, for every owner and project in the stack.

    It fills in vectors, learns from conversations, consolidates, archives faded long-term and
    learned memories, expires suggestions and closes old epochs; a bound model reads closed threads
    and writes summaries and the narrative. With `if_due` it returns None, and does nothing,
    unless the schedule calls for a run and no other process has begun one.
    """
    if if_due and not schedule.is_due(ctx):
        return None
    if not ctx.store.db.exists():
        return Maintenance()
    lease = Lease(ctx)
    with suppress(InterruptedRunError):
        report = _under_lease(ctx, lease, lease.keep, only_if_due=if_due)
        if report or if_due:
            return report
    raise ConflictError("another process is maintaining this stack; try again in a few minutes")


@contextmanager
def in_background(ctx: Context) -> Iterator[None]:
    """Run maintenance on a thread, whenever it is due, for as long as the block lasts.

    A run that is cut short keeps what it has written and stays due, so the next process goes on.
    Between runs, new messages get their vectors and are learned from within a minute.
    """
    watcher = _Watcher(ctx)
    try:
        yield
    finally:
        watcher.stop()


class _Watcher:
    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx
        self._lease = Lease(ctx)
        self._ending = threading.Event()
        self._cancelled = threading.Event()
        self._loading = threading.Lock()
        self._worker = _start(self._watch)

    def stop(self) -> None:
        self._ending.set()
        self._worker.join(_GRACE_SECONDS)
        self._cancelled.set()
        # The process would abort if it ended while another thread was loading the embedder.
        with self._loading:
            pass
        self._worker.join(_STOP_SECONDS)
        if self._worker.is_alive():
            # It may be waiting on the model, and giving up the lease may wait on another writer.
            _start(_warning(self._ctx)(self._lease.release)).join(_STOP_SECONDS)

    def _watch(self) -> None:
        while True:
            with _warning(self._ctx), suppress(InterruptedRunError):
                self._work()
            if self._ending.wait(_POLL_SECONDS):
                return

    def _work(self) -> None:
        from memstrata.learning import learner, model_reading

        ctx = self._ctx
        if not schedule.is_on(ctx):
            return
        due, coverage = schedule.is_due(ctx), vectors.coverage(ctx)
        if coverage.available and (due or coverage.missing or learner.has_work(ctx)):
            with self._loading:
                self._unless_cancelled()
                vectors.embedder(ctx)
        self._unless_cancelled()
        if not due:
            _embed_backlog(ctx, self._unless_cancelled)
            learner.learn(ctx, pulse=self._unless_cancelled)
            model_reading.read_closed_threads(ctx, self._unless_cancelled)
        elif report := _under_lease(ctx, self._lease, self._pulse, only_if_due=True):
            for problem in report.problems:
                ctx.warn(f"Maintenance: {problem}")

    def _unless_cancelled(self) -> None:
        if self._cancelled.is_set():
            raise InterruptedRunError

    def _pulse(self) -> None:
        self._unless_cancelled()
        self._lease.keep()


def _embed_backlog(ctx: Context, pulse: Callable[[], None]) -> int:
    total = 0
    while True:
        if cut := ctx.store.index.uncut(1):
            cutting.cut_some(ctx, _VECTORS_AT_ONCE)
        embedded = vectors.backfill(ctx, limit=_VECTORS_AT_ONCE)
        if not (cut or embedded):
            return total
        total += embedded
        pulse()


def _start(work: Callable[[], None]) -> threading.Thread:
    thread = threading.Thread(target=work, name="memstrata-maintenance", daemon=True)
    thread.start()
    return thread


@contextmanager
def _warning(ctx: Context) -> Iterator[None]:
    try:
        yield
    except MemstrataError as error:
        ctx.warn(f"Maintenance: {error}")


def _under_lease(
    ctx: Context, lease: Lease, pulse: Callable[[], None], *, only_if_due: bool
) -> Maintenance | None:
    if not lease.take(only_if_due=only_if_due):
        return None
    try:
        report = _Run(replace(ctx, correlation_id=new_id()), pulse).everything()
        lease.finish()
        return report
    finally:
        lease.release()


class _Run:
    """`pulse` is called between small pieces of work, and raises when the run must stop."""

    def __init__(self, ctx: Context, pulse: Callable[[], None]) -> None:
        self._ctx = ctx
        self._pulse = pulse
        self._report = Maintenance()

    def everything(self) -> Maintenance:
        ctx, report = self._ctx, self._report
        lines = [
            Timeline(replace(ctx, owner=owner), project)
            for owner, project in ctx.store.memories.scopes()
        ]
        with self._step():
            report.expired = len(suggestions.expire_overdue(ctx))
        self._embed()
        self._learn({line.ctx.owner for line in lines})
        for line in lines:
            with self._step():
                self._consolidate(line)
        # After consolidation, which may have strengthened one that had faded.
        with self._step():
            report.archived = len(forgetting.archive_faded(ctx, None, ("long_term",)))
        for line in lines:
            with self._step():
                report.epochs_closed += line.rotate() is not None
                self._recount(line)
        self._embed()
        report.problems = list(dict.fromkeys(report.problems))
        return report

    @contextmanager
    def _step(self) -> Iterator[None]:
        """A step that fails is reported, and does not keep the others from running."""
        self._pulse()
        try:
            yield
        except MemstrataError as error:
            self._report.problems.append(str(error))

    def _embed(self) -> None:
        with self._step():
            self._report.embedded += _embed_backlog(self._ctx, self._pulse)

    def _learn(self, owners: set[str]) -> None:
        from memstrata.learning import learner, model_reading

        ctx = self._ctx
        for owner in sorted(owners):
            with self._step():
                before = count_learned(ctx.store.db, owner)
                learner.learn(replace(ctx, owner=owner), pulse=self._pulse)
                self._report.learned += count_learned(ctx.store.db, owner) - before
        with self._step():
            learner.let_go(ctx)
            model_reading.read_closed_threads(ctx, self._pulse)

    def _consolidate(self, line: Timeline) -> None:
        done = consolidation.in_scope(line.ctx, line.project, pulse=self._pulse)
        self._report.created += done.created
        self._report.strengthened += done.strengthened
        self._report.suggested += done.suggested
        self._report.problems += done.problems

    def _recount(self, line: Timeline) -> None:
        from memstrata.core import binding
        from memstrata.learning import epoch_summaries

        if binding.show_model(line.ctx) is None:
            return
        for epoch in line.closed():
            if epoch.summary_id is None and line.memories(epoch):
                self._pulse()
                epoch_summaries.summarise(line, epoch)
                self._report.summaries += 1
        if epoch_summaries.narrative_is_behind(line):
            self._pulse()
            outcome = epoch_summaries.narrate(line).outcome
            self._report.narratives += outcome in ("created", "revised")
            self._report.suggested += outcome == "suggested"
