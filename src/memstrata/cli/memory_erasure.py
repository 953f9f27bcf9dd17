"""`memory forget` and `memory purge`."""

import click

from memstrata.api import erasing
from memstrata.api.stack import stack_of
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
from memstrata.domain.view import Reach
from memstrata.records import erasure

_TRACES = {"checkpoints": "checkpoint", "suggestions": "suggestion", "reasons": "audit reason"}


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
    help="Also erase its sources, what was derived from it, and what holds its text or details.",
)
@json_option
def forget(
    ids: tuple[str, ...],
    containing: str | None,
    scope: Reach | None,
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
    ids: tuple[str, ...], scope: Reach | None, yes: bool, with_related: bool, as_json: bool
) -> None:
    here = terminal()
    erasing.capture_what_waits(here.context)
    found = stack_of(here.context).records.related(ids, scope=scope)
    groups = {
        "Holding the same text": found.copies,
        "Derived from it": found.derived,
        "Its sources": found.sources,
        "Holding the same number, address or code": found.same_detail,
    }
    chosen = [*found.memories, *(found.others if with_related else ())]
    if not yes:
        here.say(_listed(found.memories))
    for title, group in groups.items():
        if group:
            here.say(f"{title}:\n{_listed(group)}")
    if found.learned:
        here.say(f"Learned from it, and erased with it:\n{_listed(found.learned)}")
    if going := _traces(found.going_too):
        here.say(f"Made from it, and erased with it: {going}.")
    if quoting := _traces(found.quoting):
        here.say(
            f"Its text is {'cut from' if with_related else 'also in, and stays in,'} {quoting}."
        )
    go_ahead(f"Forget {counted(len(chosen))} for good?", yes)
    for title, group in groups.items():
        if group and not (yes or with_related) and here.ask(f"{title}: forget {len(group)} too?"):
            chosen += group
    quoted = found.memories if with_related else []
    listed = [memory.id for memory in chosen], [memory.id for memory in quoted]
    erased = {memory.id for memory in erasing.forget_listed(here.context, *listed)}
    kept = [other for other in found.others if other.id not in erased]
    if as_json:
        out_json({"forgotten": [memory.id for memory in chosen], "related": kept})
    else:
        here.out(f"Forgot {' '.join(memory.short_id for memory in chosen)}.")
    if kept:
        names = " ".join(memory.short_id for memory in kept)
        here.say(f"To forget the related ones too: {here.prefix} forget {names}")
    here.say(f"To erase a secret wherever it is repeated: {here.prefix} forget --containing TEXT")
    here.say(f"To remove the bytes from the disk: {here.prefix} purge")


def _forget_text(text: str, yes: bool, as_json: bool) -> None:
    here = terminal()
    if not yes:
        if not (found := stack_of(here.context).records.containing(text)):
            _report(found, as_json)
            return
        if found.memories:
            here.say(_listed(found.memories))
        go_ahead(f"The text is in {_places(found)}. Forget it for good?", yes)
    _report(stack_of(here.context).records.forget_containing(text), as_json)


def _report(done: erasure.Containing, as_json: bool) -> None:
    here = terminal()
    if as_json:
        forgotten = [memory.id for memory in done.memories]
        out_json({"forgotten": forgotten, **_counts(done), "related": done.same_detail})
    elif done:
        here.out(f"Forgot the text in {_places(done)}.")
    else:
        here.say("Nothing that you can see holds this text.")
    if done.same_detail:
        names = " ".join(memory.short_id for memory in done.same_detail)
        here.say(f"These write the same detail in another way:\n{_listed(done.same_detail)}")
        here.say(f"To forget them too: {here.prefix} forget {names}")
    here.say(f"To remove the bytes from the disk: {here.prefix} purge")


def _counts(found: erasure.Containing) -> dict[str, int]:
    return {name: getattr(found, name) for name in _TRACES}


def _places(found: erasure.Containing) -> str:
    return ", ".join(filter(None, [counted(len(found.memories)), _traces(_counts(found))]))


def _traces(counts: dict[str, int]) -> str:
    return ", ".join(f"{n} {_TRACES[name]}{'s' * (n > 1)}" for name, n in counts.items() if n)


@click.command()
@one_scope
@yes_option
@json_option
def purge(scope: Reach | None, yes: bool, as_json: bool) -> None:
    """Rewrite the stack's files without forgotten content. Asks first.

    All scopes share the files, so all are cleaned; a scope flag narrows only the count.
    """
    here = terminal()
    here.context.require_user("purge")
    go_ahead("Rewrite the stack without the bytes of what was forgotten?", yes)
    count = stack_of(here.context).records.purge(scope)
    if as_json:
        out_json({"purged": count})
    else:
        here.out(f"Purged {counted(count)}.")


def _listed(memories: list[Memory]) -> str:
    return "\n".join(f"  {summary(memory)}" for memory in memories)
