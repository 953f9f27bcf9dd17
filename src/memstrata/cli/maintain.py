"""`maintain`."""

import click

from memstrata.cli.support import json_option, out, out_json, progress_bar, say, stack
from memstrata.domain.errors import MemstrataError

_LABELS = {
    "embedded": "Vectors made",
    "learned": "Memories learned from conversations",
    "created": "Long-term memories created",
    "strengthened": "Long-term memories strengthened",
    "archived": "Long-term memories archived",
    "suggested": "Suggestions made",
    "expired": "Suggestions expired",
    "epochs_closed": "Epochs closed",
    "summaries": "Summaries written",
    "narratives": "Narratives written",
}


@click.command()
@click.option("--if-due", is_flag=True, help="Only if the schedule calls for it; suits cron.")
@json_option
def maintain(if_due: bool, as_json: bool) -> None:
    """Run all upkeep once, for every project in the stack.

    It fills in vectors, learns from conversations, consolidates, archives faded long-term and
    learned memories, expires suggestions and closes old epochs. A bound language model also reads
    closed threads, and writes summaries and the narrative.
    """
    with progress_bar("Maintaining"):
        report = stack().maintain(if_due=if_due)
    if as_json:
        out_json(report)
    elif report is None:
        say("Maintenance is not due.")
    else:
        counts = report.to_dict()
        done = [f"{label}: {counts[name]}" for name, label in _LABELS.items() if counts[name]]
        out("\n".join(done) or "Nothing was changed.")
    if report and report.problems:
        raise MemstrataError("; ".join(report.problems))
