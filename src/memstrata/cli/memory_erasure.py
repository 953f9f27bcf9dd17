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
from memstrata.records import erasure


@click.command()
@click.argument("ids", metavar="[ID]...", nargs=-1)
@click.option(
    "--containing",
    metavar="TEXT",
    help="Erase all that holds this text, in any case and project. A lone - reads standard input.",
)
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
    ids: tuple[str, ...],
    containing: str | None,
    scope: str | None,
    yes: bool,
    with_related: bool,
    as_json: bool,
) -> None:
    """Erase a record for good, with its revisions. Asks first.

    It lists the memories that may say the same, and offers to erase them too. With --yes they
    stay, unless you add --related. The bytes remain on disk until `purge`.

    To be rid of a secret, use --containing: it covers messages, earlier revisions, checkpoints
    and suggestions too.
    """
    here = terminal()
    here.context.require_user("erase a memory")
    if bool(ids) == (containing is not None):
        raise click.UsageError("give either ids or --containing TEXT, in quotes if it has spaces")
    if containing is None:
        _forget_ids(ids, scope, yes, with_related, as_json)
    elif scope or with_related:
        raise click.UsageError("--containing looks everywhere; give no scope flag or --related")
    else:
        _forget_text(here.secret(containing), yes, as_json)


def _forget_ids(
    ids: tuple[str, ...], scope: str | None, yes: bool, with_related: bool, as_json: bool
) -> None:
    here = terminal()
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
    here.say(f"To erase a secret wherever it is repeated: {here.prefix} forget --containing TEXT")
    here.say(f"To remove the bytes from the disk: {here.prefix} purge")


def _forget_text(text: str, yes: bool, as_json: bool) -> None:
    here = terminal()
    if not yes:
        if not (found := erasure.containing(here.context, text)):
            _report(found, as_json)
            return
        if found.memories:
            here.say(_listed(found.memories))
        go_ahead(f"The text is in {_places(found)}. Forget it for good?", yes)
    _report(erasure.forget_containing(here.context, text), as_json)


def _report(done: erasure.Containing, as_json: bool) -> None:
    here = terminal()
    if as_json:
        counts = {name: count for name, count in vars(done).items() if name != "memories"}
        out_json({"forgotten": [one.id for one in done.memories], **counts})
    elif done:
        here.out(f"Forgot the text in {_places(done)}.")
    else:
        here.say("Nothing that you can see holds this text.")
    here.say(f"To remove the bytes from the disk: {here.prefix} purge")


def _places(found: erasure.Containing) -> str:
    others = {
        "checkpoint": found.checkpoints,
        "suggestion": found.suggestions,
        "audit reason": found.reasons,
    }
    named = [f"{count} {name}{'s' * (count > 1)}" for name, count in others.items() if count]
    return ", ".join([counted(len(found.memories)), *named])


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
