"""What a stack holds, as seen from here."""

from typing import Any

from memstrata.capture import backlog
from memstrata.core import checkpoints, team_rules
from memstrata.core.context import Context
from memstrata.core.remote.calls import served
from memstrata.domain.kinds import KINDS
from memstrata.domain.view import Filter
from memstrata.learning import doctor as checking
from memstrata.learning import suggestions
from memstrata.learning.doctor import Check
from memstrata.recall import vectors
from memstrata.transfer.sync import syncing


def status(ctx: Context) -> dict[str, Any]:
    """Counts for this project and global, with the state of the checkpoint and the vectors."""
    synced = syncing.status(ctx)
    counted = _counted(ctx) | {"sync": synced and synced.to_dict()}
    if ctx.server:
        return counted | {"location": ctx.server.address.url, "unsent": backlog.count(ctx)}
    return counted | {"location": ctx.store.db.location}


@served("status", "read")
def _counted(ctx: Context) -> dict[str, Any]:
    view = ctx.view()
    memories = ctx.store.memories
    project = ctx.store.projects.get(view.project) if view.project else None
    rules = team_rules.in_force(ctx)
    with ctx.store.snapshot():
        counts = memories.counts(Filter(view=view))
        goals = memories.find(Filter(view=view, kinds=("goal",)))
        everywhere = memories.count(Filter(view=ctx.view("everywhere")))
        return {
            "stack": ctx.stack,
            "project": project and {"id": project.id, "name": project.name},
            "total": sum(counts.values()),
            "counts": {kind: counts.get(kind, 0) for kind in KINDS},
            "active_goals": sum(goal.details.get("status", "active") == "active" for goal in goals),
            "unprocessed_raw": memories.count(Filter(view=view, kinds=("raw",), processed=False)),
            "archived": memories.count(Filter(view=view, states=("archived",))),
            "in_other_projects": everywhere - sum(counts.values()),
            "pending_suggestions": len(suggestions.list_suggestions(ctx)),
            "checkpoint": checkpoints.current(ctx) is not None,
            "vectors": vectors.coverage(ctx, ctx.view("everywhere")).to_dict(),
            "repository_rules": len(rules),
        }


def doctor(ctx: Context) -> list[Check]:
    """The stack's checks and, if it is set up, that of sync."""
    found = checking.doctor(ctx)
    if found[0].status == "failed" or syncing.status(ctx) is None:
        return found
    return [*found, Check("sync", *syncing.finding(ctx))]
