"""The `long-term` commands."""

from typing import Any

import click

from memstrata.cli.consolidate import consolidate
from memstrata.cli.forget import print_strength
from memstrata.cli.support import (
    json_option,
    out_json,
    reach_options,
    say,
    scope_options,
    stack,
    text_from,
)


@click.group("long-term", commands=[consolidate])
def group() -> None:
    """Distilled knowledge, which decays unless it is retrieved."""


@group.command()
@click.argument("content", nargs=-1, required=True)
@click.option("--importance", default=0.5, show_default=True, help="Its first strength, 0 to 1.")
@click.option("--tag", "-t", "tags", multiple=True, help="A tag; may be repeated.")
@click.option("--source", default="manual", show_default=True, help="How it arrived.")
@click.option("--derived-from", metavar="ID", multiple=True, help="A source memory.")
@scope_options
@json_option
def create(content: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Keep knowledge directly."""
    print_strength(stack().long_term.create(text_from(content), **options), as_json)


@group.command()
@click.argument("memory_id", metavar="ID")
@json_option
def get(memory_id: str, as_json: bool) -> None:
    """Retrieve one memory, which strengthens it."""
    print_strength(stack().long_term.get(memory_id), as_json, in_full=True)


@group.command()
@click.argument("query", nargs=-1, required=True)
@click.option("--limit", "-n", default=10, show_default=True, help="The most to list.")
@click.option("--min-strength", type=float, help="The default is the archiving threshold.")
@click.option("--tag", "-t", "tags", multiple=True, help="Only with this tag; may be repeated.")
@reach_options
@json_option
def search(query: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Find long-term memories, which strengthens them."""
    hits = stack().long_term.find(" ".join(query), **options)
    if as_json:
        out_json(hits)
        return
    for hit in hits:
        print_strength(hit.memory, as_json=False, in_full=True)
    if not hits:
        say("Nothing found.")


@group.command()
@click.argument("memory_id", metavar="ID")
@click.option("--amount", default=0.2, show_default=True, help="What to add, from 0 to 1.")
@click.option("--reason", help="Why; kept in the audit trail.")
@json_option
def boost(as_json: bool, **options: Any) -> None:
    """Add to a memory's strength."""
    print_strength(stack().long_term.boost(**options), as_json)


@group.command()
@click.argument("memory_id", metavar="ID")
@json_option
def restore(memory_id: str, as_json: bool) -> None:
    """Bring back an archived memory as strong as when it was new."""
    print_strength(stack().long_term.restore(memory_id), as_json)
