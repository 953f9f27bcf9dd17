"""`audit`."""

import json
from typing import Any

import click

from memstrata.cli import support


@click.group()
def audit() -> None:
    """Export the audit trail: who did what to which memory, and when."""


@audit.command()
@click.option(
    "--format",
    "-f",
    "layout",
    type=click.Choice(["jsonl", "json"], case_sensitive=False),
    default="jsonl",
    show_default=True,
    help="An object on each line, or one array.",
)
@click.option("--operation", metavar="NAME", help="Such as belief.revised, or all of belief.")
@click.option("--memory", "--memory-id", "memory_id", metavar="ID", help="One memory's trail.")
@click.option("--kind", "--memory-type", "kind", metavar="KIND", help=support.KIND_HELP)
@click.option("--author", metavar="WHO", help="Who acted: user or model.")
@click.option("--correlation-id", metavar="ID", help="One run of the pipeline, or one import.")
@click.option("--since", metavar="DATE", help="From this date, or an age such as 7d.")
@click.option("--until", metavar="DATE", help="Up to and including this date.")
@click.option("--all-owners", is_flag=True, help="In a shared stack, everyone's entries.")
@support.json_option
def export(layout: str, as_json: bool, **filters: Any) -> None:
    """Print the entries, oldest first. They hold ids, never the text of a memory."""
    entries = support.stack().audit(**filters)
    if as_json or layout == "json":
        support.out_json(list(entries))
        return
    for entry in entries:
        support.out(json.dumps(entry.to_dict(), ensure_ascii=False))
