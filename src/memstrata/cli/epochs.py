"""`epoch`, `summary` and `narrative`."""

import click

from memstrata.cli.support import (
    F,
    combined,
    json_option,
    out,
    out_json,
    out_memories,
    out_memory,
    say,
    scope_flag,
    stack,
    text_from,
)
from memstrata.domain.epoch import Epoch
from memstrata.domain.errors import NotFoundError
from memstrata.domain.memory import SHORT_ID, Memory, Scope


def _options(function: F) -> F:
    return combined(
        scope_flag("--project", "project", "This project's."),
        scope_flag("--global", "global", "The global ones."),
        json_option,
    )(function)


def _line(epoch: Epoch) -> str:
    state = "closed" if epoch.ended_at else "open"
    summarised = f"  summary {epoch.summary_id[:SHORT_ID]}" if epoch.summary_id else ""
    return f"{epoch.number}  {epoch.span}  {state}{summarised}"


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
def epoch_list(scope: Scope | None, as_json: bool) -> None:
    """List the epochs, oldest first."""
    found = stack().epoch_list(scope)
    if as_json:
        out_json(found)
    elif found:
        out("\n".join(map(_line, found)))
    else:
        say("There are no epochs; the first memory that you write here opens one.")


@epoch.command("show")
@click.argument("number", type=int, required=False)
@_options
def epoch_show(number: int | None, scope: Scope | None, as_json: bool) -> None:
    """List the memories from an epoch, by default the latest."""
    out_memories(stack().epoch_memories(number, scope), as_json)


@epoch.command("close")
@click.option("--summary", "text", metavar="TEXT", help="What it came to; - reads standard input.")
@_options
def epoch_close(text: str | None, scope: Scope | None, as_json: bool) -> None:
    """End the open epoch now. The next memory opens another."""
    closed = stack().epoch_close(text and text_from([text]), scope)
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
    text: tuple[str, ...], number: int | None, scope: Scope | None, as_json: bool
) -> None:
    """Set an epoch's summary. With no TEXT the language model writes it."""
    given = text_from(text) if text else None
    out_memory(stack().summary_write(given, number, scope), as_json)


@summary.command("list")
@_options
def summary_list(scope: Scope | None, as_json: bool) -> None:
    """List the summaries, oldest first."""
    out_memories(stack().summary_list(scope), as_json, "There are no summaries.")


@summary.command("show")
@click.argument("number", type=int, required=False)
@_options
def summary_show(number: int | None, scope: Scope | None, as_json: bool) -> None:
    """Print the summary of an epoch, by default the last that was closed."""
    _print_in_full(stack().summary_show(number, scope), as_json)


@click.group()
def narrative() -> None:
    """Write and read the story so far."""


@narrative.command("write")
@click.argument("text", nargs=-1)
@_options
def narrative_write(text: tuple[str, ...], scope: Scope | None, as_json: bool) -> None:
    """Set the narrative. With no TEXT the language model writes it from the summaries."""
    given = text_from(text) if text else None
    out_memory(stack().narrative_write(given, scope), as_json)


@narrative.command("show")
@_options
def narrative_show(scope: Scope | None, as_json: bool) -> None:
    """Print the narrative."""
    found = stack().narrative_show(scope)
    if found is None:
        raise NotFoundError("there is no narrative here; run `memstrata narrative write`")
    _print_in_full(found, as_json)
