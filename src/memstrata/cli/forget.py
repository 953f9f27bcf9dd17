"""Commands about strength: letting memories go, keeping them and bringing them back."""

import re
from typing import Any

import click

from memstrata.cli.support import (
    advice,
    bar,
    heading,
    json_option,
    out,
    out_json,
    reach_options,
    say,
    stack,
    summary,
)
from memstrata.domain.memory import Memory
from memstrata.domain.quoting import one_line
from memstrata.domain.strength import tier_of
from memstrata.domain.times import local_day, local_minute
from memstrata.domain.view import Reach

_id_argument = click.argument("memory_id", metavar="ID")


class _Forget(click.Group):
    def resolve_command(self, ctx: click.Context, args: list[str]) -> Any:
        if re.fullmatch(r"[0-9a-f]+", given := args[0]) and not ctx.resilient_parsing:
            ctx.fail(
                advice(
                    f"No such command {given!r}. To archive that memory, run `memstrata forget"
                    f" execute {given}`; to erase it for good, `memstrata memory forget {given}`."
                )
            )
        return super().resolve_command(ctx, args)


@click.group(cls=_Forget)
def forget() -> None:
    """Let weak memories go, protect them or recover them.

    What is forgotten here is archived and can come back. `memory forget` erases for good.
    """


@forget.command()
@click.option("--limit", "-n", default=50, show_default=True, help="The most to list.")
@reach_options
@json_option
def candidates(limit: int, scope: Reach | None, as_json: bool) -> None:
    """List the dormant memories that `forget run` would archive, weakest first."""
    found = stack().forget_candidates(limit, scope)
    _print_faded("Forgetting Candidates (strength < 0.2, Dormant tier)", found, as_json)


@forget.command()
@click.option("--dry-run", is_flag=True, help="List what would go, and change nothing.")
@reach_options
@json_option
def run(dry_run: bool, scope: Reach | None, as_json: bool) -> None:
    """Archive every dormant memory that is not protected."""
    found = stack().forget_run(dry_run, scope)
    title = "Would be forgotten (dry run)" if dry_run else "Forgotten"
    _print_faded(f"{title}: {len(found)}", found, as_json)


@forget.command()
@_id_argument
@json_option
def strength(memory_id: str, as_json: bool) -> None:
    """Explain a memory's strength, and say when it will reach the next tier."""
    report = stack().forget_strength(memory_id)
    if as_json:
        out_json(report)
        return
    print_strength(report.memory, as_json=False)
    for reason in report.reasons:
        out(f"  {reason}")
    if report.next_tier and report.next_tier_at:
        when = local_minute(report.next_tier_at)
        out(f"  If it is not used, it will be {report.next_tier.capitalize()} on {when}.")


@forget.command()
@_id_argument
@click.option("--off", is_flag=True, help="Lift the protection.")
@json_option
def protect(memory_id: str, off: bool, as_json: bool) -> None:
    """Return a memory to full strength and keep it from ever fading."""
    print_strength(stack().forget_protect(memory_id, not off), as_json)


@forget.command()
@_id_argument
@click.option("--reason", help="Why; `forget list` shows it.")
@json_option
def execute(memory_id: str, reason: str | None, as_json: bool) -> None:
    """Archive one memory, whatever its strength."""
    print_strength(stack().forget_memory(memory_id, reason), as_json)


@forget.command("list")
@click.option("--limit", "-n", default=50, show_default=True, help="The most to list.")
@reach_options
@json_option
def list_forgotten(limit: int, scope: Reach | None, as_json: bool) -> None:
    """List archived memories, the latest first."""
    found = stack().forget_list(limit, scope)
    reasons = stack().forget_reasons()
    if as_json:
        out_json([memory.to_dict() | {"reason": reasons.get(memory.id)} for memory in found])
        return
    for memory in found:
        out(summary(memory))
        if memory.id in reasons:
            out(f"  Reason: {reasons[memory.id]}")
    if not found:
        say("Nothing is forgotten.")


@forget.command()
@_id_argument
@json_option
def recover(memory_id: str, as_json: bool) -> None:
    """Bring a memory back at strength 0.2. Verify or use it to make it stronger."""
    print_strength(stack().recover(memory_id), as_json)


@click.command()
@_id_argument
@click.option("--evidence", help="What showed it to be true; kept in the audit trail.")
@json_option
def verify(memory_id: str, evidence: str | None, as_json: bool) -> None:
    """Strengthen a memory that proved true, by half of what it lacks."""
    print_strength(stack().verify_memory(memory_id, evidence), as_json)


def print_strength(memory: Memory, as_json: bool, *, in_full: bool = False) -> None:
    if as_json:
        out_json(memory)
        return
    tier = tier_of(memory.strength).capitalize() + (", protected" if memory.protected else "")
    out(summary(memory, len(memory.text)) if in_full else summary(memory))
    out(f"  Strength: {bar(memory.strength)} {memory.strength:.2f} ({tier})")


def _print_faded(title: str, memories: list[Memory], as_json: bool) -> None:
    if as_json:
        out_json(memories)
        return
    out(heading(title))
    for number, memory in enumerate(memories, 1):
        out(
            f"\n{number}. [{memory.kind:<10}] {memory.short_id}\n"
            f"   Strength: {bar(memory.strength)} {memory.strength:.2f}\n"
            f"   Summary: {one_line(memory.text)}\n"
            f"   Confidence: {memory.confidence:.0%} | Accessed: {memory.access_count} times\n"
            f"   Created: {local_day(memory.created_at)}"
        )
    if not memories:
        out("Nothing has faded that far.")
