"""The pipeline: a language model reads what is new in each layer and proposes the layer above."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any, NamedTuple

from memstrata.core.binding import Binding, required_model, show_model
from memstrata.core.context import Context
from memstrata.domain import validation
from memstrata.domain.errors import ModelError
from memstrata.domain.memory import new_id
from memstrata.learning.pipeline_report import Backlog, ProcessReport, Step
from memstrata.learning.pipeline_run import Progress, TransitionRun, unread_by
from memstrata.learning.pipeline_steps import (
    TRANSITIONS,
    Processing,
    Transition,
    transitions_named,
)
from memstrata.learning.suggestions import list_suggestions


class ProcessStatus(NamedTuple):
    model: Binding | None
    backlogs: list[Backlog]
    pending_suggestions: int

    def to_dict(self) -> dict[str, Any]:
        return {
            "model": self.model.to_dict() if self.model else None,
            "backlogs": [backlog.to_dict() for backlog in self.backlogs],
            "pending_suggestions": self.pending_suggestions,
        }


def process(
    ctx: Context,
    auto_promote: bool = False,
    force: bool = False,
    *,
    transitions: str | Iterable[str] = (),
    scope: str | None = None,
    limit: int | None = None,
    batch_size: int | None = None,
    progress: Progress | None = None,
) -> ProcessReport:
    """Run the transitions in order. Results are suggestions, or with `auto_promote` memories.

    `force` runs those under their threshold too. `limit` caps the sources that each one reads.
    A failure of the model is in the report's `failures`, and its sources wait for the next run.
    """
    chosen = transitions_named(transitions)
    most = None if limit is None else validation.count(limit, "the limit")
    size = None if batch_size is None else validation.count(batch_size, "the batch size")
    projects = _scopes(ctx, scope)
    model = required_model(
        ctx, "processing", "`memstrata suggestions extract` and `memstrata promote` need none"
    )
    run_id = new_id()
    ctx = replace(ctx, correlation_id=run_id, author="model")
    steps: list[Step] = []
    stopped = None
    try:
        for transition in chosen:
            for backlog in _backlogs(ctx, transition, projects):
                steps.append(step := Step(**vars(backlog)))
                if step.pending and (force or step.ready):
                    reader = TransitionRun(ctx, model, transition, step, auto_promote, progress)
                    reader.run(most, size or _settings(ctx, step.project).batch_size)
    except ModelError as error:
        stopped = str(error)
    return ProcessReport(
        correlation_id=run_id,
        model=model.name,
        steps=steps,
        input_tokens=model.usage.input_tokens,
        output_tokens=model.usage.output_tokens,
        tokens_estimated=model.usage.estimated,
        stopped=stopped,
    )


def process_status(ctx: Context, scope: str | None = None) -> ProcessStatus:
    """The bound model, and how many sources wait for each transition. It needs no model."""
    projects = _scopes(ctx, scope)
    backlogs = [
        backlog for transition in TRANSITIONS for backlog in _backlogs(ctx, transition, projects)
    ]
    return ProcessStatus(show_model(ctx), backlogs, len(list_suggestions(ctx, scope=scope)))


def _scopes(ctx: Context, scope: str | None) -> list[str | None]:
    """The projects to work on one by one; None is the global scope."""
    view = ctx.view(scope)
    if view.reach == "everywhere":
        return [*(project.id for project in ctx.store.projects.all()), None]
    return [*filter(None, [view.project]), *[None] * (view.reach != "project")]


def _settings(ctx: Context, project: str | None) -> Processing:
    return ctx.settings.section("process", Processing, ctx.project_names(project))


def _backlogs(ctx: Context, transition: Transition, projects: list[str | None]) -> list[Backlog]:
    """One for each scope where sources wait, or else an empty one."""
    every = [
        Backlog(
            transition=transition.name,
            project=project,
            pending=ctx.store.memories.count(unread_by(ctx, transition, project)),
            threshold=_settings(ctx, project).threshold(transition),
        )
        for project in projects
    ]
    return [backlog for backlog in every if backlog.pending] or every[:1]
