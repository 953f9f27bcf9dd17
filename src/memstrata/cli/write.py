"""Commands that write records, captures and experience."""

from typing import Any

import click

from memstrata.cli.support import (
    KIND_HELP,
    DefaultGroup,
    client,
    entry_options,
    json_option,
    out_memories,
    out_memory,
    reach_options,
    refuse_command_as_text,
    stack,
    text_from,
)
from memstrata.domain.kinds import OUTCOME_TYPES


@click.command()
@click.argument("text", nargs=-1, required=True)
@click.option("--kind", "-k", help=f"{KIND_HELP} The default is fact.")
@click.option("--key", help="A name for what it is about. Using the name again revises it.")
@entry_options
def remember(text: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Keep a fact, decision, preference or lesson. `-` reads the text from standard input."""
    out_memory(client().remember(text_from(text), **options), as_json)


@click.group(cls=DefaultGroup)
def raw() -> None:
    """Capture text as it is with `raw TEXT`, or list captures."""


@raw.command("add")
@click.argument("text", nargs=-1, required=True)
@entry_options
def raw_add(text: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Capture text, to be searched now and learned from later. `add` may be left out."""
    out_memory(stack().raw(text_from(text), **options), as_json)


@raw.command("list")
@click.option("--unprocessed", is_flag=True, help="Only what nothing was learned from yet.")
@click.option("--limit", "-n", default=50, show_default=True, help="The most to list.")
@reach_options
@json_option
def raw_list(as_json: bool, **options: Any) -> None:
    """List raw entries, newest first."""
    out_memories(stack().raw_list(**options), as_json, "There are no raw entries.")


@click.command()
@click.argument("objective")
@click.argument("outcome")
@click.option("--lesson", "-l", "lessons", multiple=True, help="What it taught; may be repeated.")
@click.option("--outcome-type", type=click.Choice(OUTCOME_TYPES, case_sensitive=False))
@click.option("--arousal", type=float, help="How intense it was, from 0 to 1. It fades slower.")
@click.option("--valence", type=float, help="How good it felt, from -1 to 1.")
@entry_options
def episode(as_json: bool, **options: Any) -> None:
    """Record what was tried and how it went."""
    out_memory(stack().episode(**options), as_json)


@click.command()
@click.argument("text", nargs=-1, required=True)
@click.option("--type", help="What sort of note it is, such as insight or quote.")
@click.option("--reason", help="Why it is worth keeping.")
@entry_options
def note(text: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Jot down something that may fade if it is never needed."""
    refuse_command_as_text(text, (), "remember --kind note")
    out_memory(stack().note(text_from(text), **options), as_json)
