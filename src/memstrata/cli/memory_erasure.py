"""`memory forget` and `memory purge`."""

import click

from memstrata.cli.memory_terminal import (
    counted,
    go_ahead,
    one_scope,
    out_json,
    terminal,
    yes_option,
)
from memstrata.cli.support import json_option, summary
from memstrata.domain.memory import Memory
from memstrata.services.control import erasure


@click.command()
@click.argument("ids", metavar="ID...", nargs=-1, required=True)
@one_scope
@yes_option
@click.option(
    "--related",
    "with_related",
    is_flag=True,
    help="Also erase its sources, what was derived from it and what holds its text.",
)
@json_option
def forget(
    ids: tuple[str, ...], scope: str | None, yes: bool, with_related: bool, as_json: bool
) -> None:
    """Erase a record for good, with its revisions. Asks first.

    It lists the memories that may say the same, and offers to erase them too. With --yes they
    stay, unless you add --related. The bytes remain on disk until `purge`.
    """
    here = terminal()
    here.context.require_user("erase a memory")
    found = erasure.related(here.context, ids, scope=scope)
    groups = {
        "Holding the same text": found.copies,
        "Derived from it": found.derived,
        "Its sources": found.sources,
    }
    chosen = [*found.memories, *(found.others if with_related else ())]
    if not yes:
        here.say(_listed(found.memories))
    for title, group in groups.items():
        if group:
            here.say(f"{title}:\n{_listed(group)}")
    go_ahead(f"Forget {counted(len(chosen))} for good?", yes)
    for title, group in groups.items():
        if group and not (yes or with_related) and here.ask(f"{title}: forget {len(group)} too?"):
            chosen += group
    erased = {one.id: one for one in erasure.forget(here.context, [one.id for one in chosen])}
    kept = [one for one in found.others if one.id not in erased]
    if as_json:
        out_json({"forgotten": list(erased), "related": kept})
    else:
        here.out(f"Forgot {' '.join(one.short_id for one in chosen)}.")
    if kept:
        names = " ".join(one.short_id for one in kept)
        here.say(f"To forget the related ones too: {here.prefix} forget {names}")
    here.say(f"To remove the bytes from the disk: {here.prefix} purge")


@click.command()
@one_scope
@yes_option
@json_option
def purge(scope: str | None, yes: bool, as_json: bool) -> None:
    """Rewrite the stack's files without forgotten content. Asks first.

    All scopes share the files, so all are cleaned; a scope flag narrows only the count.
    """
    here = terminal()
    here.context.require_user("purge")
    go_ahead("Rewrite the stack without the bytes of what was forgotten?", yes)
    count = erasure.purge(here.context, scope)
    if as_json:
        out_json({"purged": count})
    else:
        here.out(f"Purged {counted(count)}.")


def _listed(memories: list[Memory]) -> str:
    return "\n".join(f"  {summary(memory)}" for memory in memories)
