"""The `process` commands."""

from typing import Any

import click

from memstrata.cli.model import NO_MODEL
from memstrata.cli.suggestions import line
from memstrata.cli.support import (
    json_option,
    out,
    out_json,
    reach_options,
    say,
    stack,
    summary,
)
from memstrata.domain.errors import ModelError
from memstrata.domain.view import Reach
from memstrata.learning.pipeline_report import Backlog, ProcessReport, Step


@click.group()
def process() -> None:
    """Learn from captures, episodes and beliefs with the bound language model."""


@process.command()
@click.option("--auto-promote", is_flag=True, help="Write memories, not suggestions.")
@click.option("--force", is_flag=True, help="Run transitions that are under their threshold.")
@click.option(
    "--transition", "transitions", metavar="NAME", multiple=True, help="Only this; may be repeated."
)
@click.option("--limit", "-n", type=int, help="The most sources that a transition reads.")
@click.option("--batch-size", type=int, help="The most sources in one request.")
@reach_options
@json_option
def run(as_json: bool, **options: Any) -> None:
    """Run each transition that has enough new sources.

    It is safe to interrupt: the next run goes on from the last finished batch.
    """
    report = stack().process(progress=_show_progress, **options)
    if as_json:
        out_json(report)
    else:
        _print(report)
    if report.failures:
        listed = "".join(f"\n  {failure}" for failure in report.failures)
        hint = "" if report.stopped else ", perhaps with a smaller --batch-size or another model"
        raise ModelError(f"some sources stay unprocessed:{listed}\nRun it again{hint}.")


@process.command()
@reach_options
@json_option
def status(scope: Reach | None, as_json: bool) -> None:
    """Show how many sources wait for each transition."""
    found = stack().process_status(scope)
    if as_json:
        out_json(found)
        return
    model = found.model
    problem = f"; {model.problem}" if model and model.problem else ""
    out(f"Model: {model.name} ({model.provider}){problem}" if model else NO_MODEL)
    for backlog in found.backlogs:
        out(f"{_title(backlog)}{_waiting(backlog)}{'; ready' if backlog.ready else ''}")
    out(f"Suggestions to review: {found.pending_suggestions}")


def _show_progress(transition: str, done: int, total: int, tokens: int) -> None:
    say(f"{transition}: {done:,} of {total:,} sources; {tokens:,} tokens so far")


def _title(backlog: Backlog) -> str:
    return f"{backlog.transition:<25}{backlog.project or 'global':<14}"


def _waiting(backlog: Backlog) -> str:
    return f"{backlog.pending:,} waiting, threshold {backlog.threshold:,}"


def _outcome(step: Step) -> str:
    counts = {
        "small talk": step.small_talk,
        "suggested": len(step.suggestions),
        "written": len(step.memories),
        **{f"rejected ({reason})": count for reason, count in step.rejected.items()},
    }
    parts = [f"{count:,} {what}" for what, count in counts.items() if count]
    return ", ".join([f"{step.processed:,} of {step.pending:,} processed", *parts])


def _print(report: ProcessReport) -> None:
    for step in report.steps:
        out(_title(step) + (_outcome(step) if step.ran else f"skipped: {_waiting(step)}"))
        for made in [*map(line, step.suggestions), *map(summary, step.memories)]:
            out(f"  {made}")
    about = "about " if report.tokens_estimated else ""
    out(f"Tokens: {about}{report.input_tokens:,} in, {report.output_tokens:,} out")
    out(f"Correlation id: {report.correlation_id}")
    if report.suggestions:
        say("Review with: memstrata suggestions list")
    if any(step.pending and not step.ran for step in report.steps):
        say("--force runs the transitions that are under their threshold.")
