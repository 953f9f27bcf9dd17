"""Commands that carry work from one conversation to the next."""

from typing import Any

import click

from memstrata.cli.support import (
    client,
    context,
    json_option,
    note_missing_stack,
    out,
    out_json,
    say,
    stack,
    text_from,
)
from memstrata.core import identity
from memstrata.domain.budget import DEFAULT_BUDGET, MAX_ITEM_CHARS
from memstrata.domain.checkpoint import Checkpoint
from memstrata.domain.quoting import quoted
from memstrata.domain.times import local_minute


@click.command()
@click.option(
    "--budget",
    "-b",
    default=DEFAULT_BUDGET,
    show_default=True,
    help="Tokens for the whole output: at least 100, and clamped to 50,000.",
)
@click.option("--query", "-q", help="The task at hand; what bears on it comes first.")
@click.option("--truncate/--no-truncate", default=True, help="Cut long items, or leave them out.")
@click.option(
    "--max-item-chars", default=MAX_ITEM_CHARS, show_default=True, help="Where items are cut."
)
@click.option("--track-access/--no-track-access", default=True, help="Strengthen what is shown.")
@json_option
def load(as_json: bool, **options: Any) -> None:
    """Print what an agent should start from: the checkpoint, then what matters most."""
    out(quoted(stack().load(**options)) if as_json else client().load_text(**options))
    if not context().server:
        identity.give_hints(context(), identity.known_project(context()))
    note_missing_stack()


@click.group()
def checkpoint() -> None:
    """Save where the work stands, for `load` to show first."""


@checkpoint.command("save")
@click.argument("task", nargs=-1, required=True)
@click.option("--pending", "-p", multiple=True, help="A step still to do; may be repeated.")
@click.option("--context", "-c", "notes", help="What else the next conversation needs.")
@json_option
def save(task: tuple[str, ...], pending: tuple[str, ...], notes: str | None, as_json: bool) -> None:
    """Save this worktree's checkpoint, in place of the last."""
    _print(client().checkpoint(text_from(task), pending, notes), as_json)


@checkpoint.command("load")
@json_option
def load_checkpoint(as_json: bool) -> None:
    """Print this worktree's checkpoint in full."""
    _print(client().checkpoint_load(), as_json)


@checkpoint.command("clear")
@json_option
def clear(as_json: bool) -> None:
    """Remove this worktree's checkpoints."""
    cleared = stack().checkpoint_clear()
    if as_json:
        out_json({"cleared": cleared})
    else:
        out("Cleared the checkpoint." if cleared else "There is no checkpoint.")


def _print(found: Checkpoint | None, as_json: bool) -> None:
    if as_json:
        out_json(found)
    elif found is None:
        say('There is no checkpoint. Save one with: memstrata checkpoint save "TASK"')
    else:
        name = "Automatic checkpoint" if found.automatic else "Checkpoint"
        out(f"{name} of {local_minute(found.saved_at)}: {found.task}")
        for step in found.pending:
            out(f"  Pending: {step}")
        if found.context:
            out(f"  Context: {found.context}")
