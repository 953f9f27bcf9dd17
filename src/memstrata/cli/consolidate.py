"""`long-term consolidate`."""

import click

from memstrata.cli.support import json_option, out, out_json, progress_bar, say, stack
from memstrata.domain.errors import ModelError
from memstrata.domain.memory import SHORT_ID
from memstrata.domain.quoting import one_line
from memstrata.learning.consolidation_report import Change


@click.command()
@click.option("--since", metavar="DATE", help="Only what happened since: a date, or an age as 7d.")
@click.option("--dry-run", is_flag=True, help="Show what would change, and save nothing.")
@json_option
def consolidate(since: str | None, dry_run: bool, as_json: bool) -> None:
    """Distil what recurs among episodes and captured text."""
    with progress_bar("Consolidating"):
        report = stack().long_term.consolidate(since=since, dry_run=dry_run)
    if as_json:
        out_json(report)
    else:
        for change in report.changes:
            out(_line(change))
        counts = (
            f"{report.created} created, {report.strengthened} strengthened,"
            f" {report.suggested} suggested"
        )
        out(f"Dry run, nothing was saved: {counts}." if dry_run else f"{counts}.")
    if report.suggested and not dry_run:
        say("Review the suggestions with `memstrata suggestions list`.")
    if report.problems:
        raise ModelError("; ".join(report.problems))


def _line(change: Change) -> str:
    count = len(change.sources)
    return (
        f"{(change.id or '-')[:SHORT_ID]:{SHORT_ID}}  {change.action:12}"
        f"  {one_line(change.content)}  ({count} source{'s' * (count != 1)})"
    )
