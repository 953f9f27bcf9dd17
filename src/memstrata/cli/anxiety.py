"""The `anxiety` command."""

import click

from memstrata.cli.support import advice, bar, heading, json_option, out, out_json, stack


@click.command()
@json_option
def anxiety(as_json: bool) -> None:
    """Score how much needs attention, from 0 to 100, and say what lowers it."""
    found = stack().anxiety()
    if as_json:
        out_json(found)
        return
    out(heading(f"Anxiety: {int(found)}/100 ({found.level})"))
    for name, score, _, detail, remedy, _ in found.dimensions:
        out(f"{bar(score / 100)} {score:>3}  {name.replace('_', ' ').capitalize()}: {detail}")
        if score:
            out(advice(f"{'':13}Lower it: {remedy}"))
