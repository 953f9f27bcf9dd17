"""The `promote` command."""

import click

from memstrata.cli.support import context, json_option, out, out_json
from memstrata.learning.promote import scaffold


@click.command()
@click.option("--limit", "-n", default=20, show_default=True, help="How many recent episodes.")
@json_option
def promote(limit: int, as_json: bool) -> None:
    """Print a prompt for reflecting on recent episodes and current beliefs.

    It calls no model and changes nothing: you or your agent do the thinking.
    """
    made = scaffold(context(), limit)
    if as_json:
        out_json(made)
    else:
        out(made.prompt)
