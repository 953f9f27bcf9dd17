"""The `belief` commands."""

from typing import Any

import click

from memstrata.cli.support import (
    advice,
    bar,
    entry_options,
    heading,
    json_option,
    out,
    out_json,
    reach_options,
    say,
    stack,
    summary,
    text_from,
)
from memstrata.domain.memory import Memory
from memstrata.domain.quoting import LOW_TRUST, one_line
from memstrata.domain.view import Reach

_NEXT_STEP = {"supports": "belief reinforce {}", "challenges": 'belief supersede {} "STATEMENT"'}


@click.group()
def belief() -> None:
    """Statements held to be true, each with a confidence."""


@belief.command()
@click.argument("statement", nargs=-1, required=True)
@entry_options
def add(statement: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Add a belief. One that it seems to contradict is reported, and both stay."""
    _print(stack().belief_add(text_from(statement), **options), as_json)


@belief.command("list")
@click.option("--all", is_flag=True, help="Retired beliefs too.")
@reach_options
@json_option
def list_beliefs(all: bool, scope: Reach | None, as_json: bool) -> None:
    """List beliefs, the most confident first."""
    every = stack().belief_list(all=True, scope=scope)
    active = [memory for memory in every if memory.state == "active"]
    title = f"Beliefs ({len(every)} total, {len(active)} active)"
    _print_list(title, every if all else active, as_json)


@belief.command()
@click.argument("belief_id", metavar="ID")
@click.option("--derived-from", metavar="ID", multiple=True, help="A memory that bears it out.")
@json_option
def reinforce(belief_id: str, derived_from: tuple[str, ...], as_json: bool) -> None:
    """Count one more confirmation of a belief."""
    _print(stack().belief_reinforce(belief_id, derived_from), as_json)


@belief.command()
@click.argument("belief_id", metavar="ID")
@click.argument("statement", nargs=-1, required=True)
@click.option("--confidence", type=float, help="From 0 to 1.")
@json_option
def supersede(
    belief_id: str, statement: tuple[str, ...], confidence: float | None, as_json: bool
) -> None:
    """Retire a belief in favour of a new one."""
    _print(stack().belief_supersede(belief_id, text_from(statement), confidence), as_json)


@belief.command()
@click.argument("belief_id", metavar="ID")
@json_option
def history(belief_id: str, as_json: bool) -> None:
    """List the beliefs that led to this one and followed it, oldest first."""
    _print_list("Belief history", stack().belief_history(belief_id), as_json)


@belief.command()
@click.argument("episode_id", metavar="EPISODE_ID")
@json_option
def revise(episode_id: str, as_json: bool) -> None:
    """Show which beliefs an episode supports or challenges. Nothing is changed."""
    found = stack().belief_revise(episode_id)
    if as_json:
        out_json(found)
        return
    for held, stance, reason in found:
        out(f"{stance.capitalize()}: {summary(held)}\n  Why: {reason}")
        if stance in _NEXT_STEP:
            out(advice(f"  Next: memstrata {_NEXT_STEP[stance].format(held.short_id)}"))
    if not found:
        say("The episode bears on no belief.")


@belief.command("contradictions")
@reach_options
@json_option
def list_contradictions(scope: Reach | None, as_json: bool) -> None:
    """List pairs of beliefs that seem to disagree. Nothing is changed."""
    found = stack().belief_contradictions(scope)
    if as_json:
        out_json(found)
        return
    for first, second, reason in found:
        out(f"Possible contradiction ({reason}):\n  {summary(first)}\n  {summary(second)}")
    say("Retire one with: memstrata forget execute ID" if found else "No contradictions found.")


def _print(held: Memory, as_json: bool) -> None:
    if as_json:
        out_json(held)
        return
    times = held.details.get("times_reinforced")
    notes = [f"(+{times})" if times else "", "" if held.trusted else LOW_TRUST]
    if held.state != "active":
        notes.append("superseded" if held.superseded_by else "archived")
    mark = "🟢" if held.state == "active" else "⚫"
    out(" ".join(filter(None, [mark, bar(held.confidence), f"{held.confidence:.0%}", *notes])))
    out(f"   {one_line(held.content, 200)}\n   ID: {held.short_id}")


def _print_list(title: str, found: list[Memory], as_json: bool) -> None:
    if as_json:
        out_json(found)
        return
    out(heading(title))
    for held in found:
        out()
        _print(held, as_json=False)
