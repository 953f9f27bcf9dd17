"""`epoch`, `summary` and `narrative`."""

import click

from memstrata.cli.support import (
    F,
    combined,
    context,
    json_option,
    out,
    out_json,
    out_memories,
    out_memory,
    say,
    scope_flag,
    text_from,
)
from memstrata.domain.epoch import Epoch
from memstrata.domain.errors import NotFoundError
from memstrata.domain.memory import SHORT_ID, Memory
from memstrata.learning import epochs


def _options(function: F) -> F:
    return combined(
        scope_flag("--project", "project", "This project's."),
        scope_flag("--global", "global", "The global ones."),
        json_option,
    )(function)


def _line(one: Epoch) -> str:
    state = "closed" if one.ended_at else "open"
    summarised = f"  summary {one.summary_id[:SHORT_ID]}" if one.summary_id else ""
    return f"{one.number}  {one.span}  {state}{summarised}"


def _print_in_full(memory: Memory, as_json: bool) -> None:
    if as_json:
        out_json(memory)
    else:
        out(memory.content)


@click.group()
def epoch() -> None:
    """List and close periods of work. Maintenance closes one every 30 days."""


@epoch.command("list")
@_options
def epoch_list(scope: str | None, as_json: bool) -> None:
    """List the epochs, oldest first."""
    found = epochs.list_epochs(context(), scope)
    if as_json:
        out_json(found)
    elif found:
        out("\n".join(map(_line, found)))
    else:
        say("There are no epochs; the first memory that you write here opens one.")


@epoch.command("show")
@click.argument("number", type=int, required=False)
@_options
def epoch_show(number: int | None, scope: str | None, as_json: bool) -> None:
    """List the memories from an epoch, by default the latest."""
    out_memories(epochs.epoch_memories(context(), number, scope), as_json)


@epoch.command("close")
@click.option("--summary", "text", metavar="TEXT", help="What it came to; - reads standard input.")
@_options
def epoch_close(text: str | None, scope: str | None, as_json: bool) -> None:
    """End the open epoch now. The next memory opens another."""
    closed = epochs.close_epoch(context(), text and text_from([text]), scope)
    if as_json:
        out_json(closed)
    else:
        out(_line(closed))


@click.group()
def summary() -> None:
    """Write and read the summaries of epochs."""


@summary.command("write")
@click.argument("text", nargs=-1)
@click.option("--epoch", "number", type=int, help="A closed epoch; by default the last.")
@_options
def summary_write(
    text: tuple[str, ...], number: int | None, scope: str | None, as_json: bool
) -> None:
    """Set an epoch's summary. With no TEXT the language model writes it."""
    given = text_from(text) if text else None
    out_memory(epochs.write_summary(context(), given, number, scope), as_json)


@summary.command("list")
@_options
def summary_list(scope: str | None, as_json: bool) -> None:
    """List the summaries, oldest first."""
    out_memories(epochs.summaries(context(), scope), as_json, "There are no summaries.")


@summary.command("show")
@click.argument("number", type=int, required=False)
@_options
def summary_show(number: int | None, scope: str | None, as_json: bool) -> None:
    """Print the summary of an epoch, by default the last that was closed."""
    _print_in_full(epochs.summary(context(), number, scope), as_json)


@click.group()
def narrative() -> None:
    """Write and read the story so far."""


@narrative.command("write")
@click.argument("text", nargs=-1)
@_options
def narrative_write(text: tuple[str, ...], scope: str | None, as_json: bool) -> None:
    """Set the narrative. With no TEXT the language model writes it from the summaries."""
    given = text_from(text) if text else None
    out_memory(epochs.write_narrative(context(), given, scope), as_json)


@narrative.command("show")
@_options
def narrative_show(scope: str | None, as_json: bool) -> None:
    """Print the narrative."""
    found = epochs.narrative(context(), scope)
    if found is None:
        raise NotFoundError("there is no narrative here; run `memstrata narrative write`")
    _print_in_full(found, as_json)
