"""Consolidation: what recurs among episodes becomes long-term memory."""

from collections.abc import Callable
from dataclasses import replace
from datetime import datetime

from memstrata.core.context import Context
from memstrata.domain.memory import new_id
from memstrata.domain.times import When, parse_time
from memstrata.learning.consolidation_report import Consolidation


def consolidate(ctx: Context, *, since: When | None = None, dry_run: bool = False) -> Consolidation:
    """Distil what recurs among your episodes, in this project and globally.

    A theme becomes a long-term memory, or strengthens the one that holds it already. What recurs
    in captured text becomes a suggestion. `since` leaves out what happened before a time, and
    `dry_run` reports without saving. With nothing new to read, a run changes nothing.
    """
    start = None if since is None else parse_time(since, now=ctx.now())
    scopes = dict.fromkeys((ctx.project(), None))
    ctx = replace(ctx, correlation_id=ctx.correlation_id or new_id())
    runs = [in_scope(ctx, project, since=start, dry_run=dry_run) for project in scopes]
    return Consolidation(
        tuple(change for run in runs for change in run.changes),
        tuple(dict.fromkeys(problem for run in runs for problem in run.problems)),
        dry_run,
    )


def in_scope(
    ctx: Context,
    project: str | None,
    *,
    since: datetime | None = None,
    dry_run: bool = False,
    pulse: Callable[[], None] = lambda: None,
) -> Consolidation:
    """Consolidate the caller's own memories in one project, or their global ones.

    `pulse` is called between small pieces of work, and what it raises ends the run.
    """
    # The client imports this module at start-up, and clustering needs numpy.
    from memstrata.learning.consolidation_run import Run

    return Run(ctx.acting_as("model"), project, since, dry_run, pulse).report()
