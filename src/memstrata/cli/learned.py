"""`learned`."""

from typing import Any

import click

from memstrata.cli.support import json_option, out, out_json, reach_options, say, stack
from memstrata.domain.quoting import one_line
from memstrata.domain.times import local_day
from memstrata.learning import review

_WIDTH = 200


@click.group(invoke_without_command=True)
@click.option("--since", help="Only what was learned after this: a date, or a span such as 7d.")
@click.option("--limit", "-n", type=int, default=50, show_default=True, help="At most this many.")
@reach_options
@json_option
def learned(as_json: bool, **options: Any) -> None:
    """List what was learned from your conversations, each with the words that it came from."""
    if click.get_current_context().invoked_subcommand:
        return
    found = stack().learned.list(**options)
    if as_json:
        out_json(found)
        return
    for item in found:
        out(_line(item))
        for source in item.sources[:1]:
            same = " ".join(source.content.split()) == item.text
            words = "the whole message" if same else one_line(source.content, _WIDTH)
            out(f"          from {source.short_id}, {one_line(source.speaker or 'user')}: {words}")
    say("To drop one: memstrata learned dismiss ID" if found else "Nothing was learned here yet.")


@learned.command()
@click.argument("ids", metavar="ID...", nargs=-1, required=True)
@json_option
def dismiss(ids: tuple[str, ...], as_json: bool) -> None:
    """Drop what was learned, or a line of "Said earlier". It is not learned again."""
    dropped = stack().learned.dismiss(ids)
    if as_json:
        out_json(dropped)
        return
    for item in dropped:
        out(f"Dismissed {item.memory.short_id}: {one_line(item.text, _WIDTH)}")


@learned.command()
@click.argument("memory_id", metavar="ID")
@click.argument("text", required=False)
@json_option
def keep(memory_id: str, text: str | None, as_json: bool) -> None:
    """Confirm what was learned, so that it does not fade. TEXT rewords it."""
    kept = stack().learned.keep(memory_id, text)
    if as_json:
        out_json(kept)
    else:
        out(f"Kept {kept.memory.short_id}: {one_line(kept.text, _WIDTH)}")


def _line(item: review.Learned) -> str:
    memory = item.memory
    where = "  (global)" if memory.scope == "global" else ""
    day = local_day(memory.occurred_at)
    return f"{memory.short_id}  {day}  {item.sort}  {one_line(item.text, _WIDTH)}{where}"
