"""`memory`: the commands on records. They reach the user only through a `Terminal`."""

from collections.abc import Callable

import click

from memstrata.api.choices import RecordKind
from memstrata.api.stack import stack_of
from memstrata.cli import memory_erasure, memory_projects
from memstrata.cli.memory_terminal import one_scope, out_json, terminal
from memstrata.cli.support import F, combined, json_option
from memstrata.core.formats.files import write_text
from memstrata.domain.kinds import RECORD_KINDS
from memstrata.domain.memory import Memory, Scope
from memstrata.domain.view import Reach
from memstrata.records import record_lines

_ARCHIVED = click.option("--all", "archived", is_flag=True, help="Include archived records.")
_TEXT = click.argument("words", metavar="TEXT", nargs=-1, required=True)


class _InOrder(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


@click.group(cls=_InOrder)
def memory() -> None:
    """List, edit, archive and erase records, and manage projects.

    A record is a preference, decision, fact or lesson. Commands that take an ID work on any
    memory, and any unique start of an id will do.
    """


@memory.command("list")
@one_scope
@_ARCHIVED
@json_option
def list_records(scope: Reach | None, archived: bool, as_json: bool) -> None:
    """List records, the project's first and then global ones."""
    found = stack_of(terminal().context).records.list(scope=scope, archived=archived)
    _print_all(found, as_json, f"No records yet. Add one with: {terminal().prefix} add TEXT")


@memory.command()
@click.argument("words", nargs=-1, required=True)
@one_scope
@_ARCHIVED
@click.option("--limit", type=int, metavar="N", help="Print at most this many.")
@json_option
def search(
    words: tuple[str, ...], scope: Reach | None, archived: bool, limit: int | None, as_json: bool
) -> None:
    """Find records with every word in their content or key."""
    query = " ".join(words)
    found = stack_of(terminal().context).records.search(
        query, scope=scope, limit=limit, archived=archived
    )
    nothing = (
        "No record holds every one of these words. Messages, other kinds of memory and"
        " checkpoints were not searched; `memstrata search` covers all memories."
    )
    _print_all(found, as_json, nothing)


@memory.command()
@click.argument("memory_id", metavar="ID")
@one_scope
@json_option
def show(memory_id: str, scope: Reach | None, as_json: bool) -> None:
    """Read one record in full."""
    _print(
        stack_of(terminal().context).records.show(memory_id, scope=scope),
        as_json,
        record_lines.in_full,
    )


@memory.command()
@_TEXT
@one_scope
@click.option("--kind", default="fact", metavar="|".join(RECORD_KINDS), help="The default is fact.")
@click.option("--key", metavar="KEY", help="A name that one active record in the scope may hold.")
@json_option
def add(
    words: tuple[str, ...], scope: Scope | None, kind: RecordKind, key: str | None, as_json: bool
) -> None:
    """Add a record to the project, or a global one. A lone - reads standard input."""
    here = terminal()
    _print(stack_of(here.context).records.add(here.text(words), kind, key, scope=scope), as_json)


def _at_revision(function: F) -> F:
    return combined(
        click.argument("memory_id", metavar="ID"),
        one_scope,
        click.option(
            "--revision",
            type=int,
            required=True,
            metavar="N",
            help="The current revision, which `show` and `list` print.",
        ),
        json_option,
    )(function)


@memory.command()
@_at_revision
@_TEXT
def edit(
    memory_id: str, words: tuple[str, ...], scope: Reach | None, revision: int, as_json: bool
) -> None:
    """Change the content. A lone - reads standard input."""
    here = terminal()
    text = here.text(words)
    _print(
        stack_of(here.context).records.edit(memory_id, text, revision=revision, scope=scope),
        as_json,
    )


@memory.command()
@_at_revision
def archive(memory_id: str, scope: Reach | None, revision: int, as_json: bool) -> None:
    """Keep a record stored, but out of loading and search."""
    _print(
        stack_of(terminal().context).records.archive(memory_id, revision=revision, scope=scope),
        as_json,
    )


@memory.command()
@_at_revision
def restore(memory_id: str, scope: Reach | None, revision: int, as_json: bool) -> None:
    """Bring back an archived record."""
    _print(
        stack_of(terminal().context).records.restore(memory_id, revision=revision, scope=scope),
        as_json,
    )


@memory.command()
@_at_revision
def confirm(memory_id: str, scope: Reach | None, revision: int, as_json: bool) -> None:
    """Vouch for a record. It keeps its source."""
    _print(
        stack_of(terminal().context).records.confirm(memory_id, revision=revision, scope=scope),
        as_json,
    )


memory.add_command(memory_erasure.forget)
memory.add_command(memory_erasure.purge)


@memory.command()
@one_scope
@click.option("--output", "-o", metavar="FILE", help="Write the Markdown to this file.")
@json_option
def export(scope: Scope | None, output: str | None, as_json: bool) -> None:
    """Print one scope, by default the project, as editable Markdown."""
    here = terminal()
    if as_json and output:
        raise click.UsageError("--output writes Markdown; redirect --json instead")
    if as_json:
        out_json(stack_of(here.context).records.list(scope=scope or "project"))
        return
    markdown = stack_of(here.context).records.export(scope)
    if output:
        write_text(here.path(output), markdown, private=True)
        here.say(f"Wrote {output}.")
    else:
        here.out(markdown.removesuffix("\n"))


@memory.command("import")
@click.argument("source")
@one_scope
@json_option
def import_records(source: str, scope: Scope | None, as_json: bool) -> None:
    """Apply an edited export, whole or not at all. A lone - reads standard input."""
    here = terminal()
    file = None if source == "-" else str(here.path(source).resolve())
    done = stack_of(here.context).records.import_markdown(here.read(source), scope, file=file)
    if as_json:
        out_json(done)
        return
    counts = f"{len(done.added)} added, {len(done.revised)} revised"
    here.out(f"Imported {done.scope} records: {counts}, {len(done.unchanged)} unchanged.")
    if done.suggested:
        here.say(f"Changes to the user's records wait as suggestions: {len(done.suggested)}.")
    for line in sorted(done.forgotten):
        here.say(f"The entry at line {line} was left out: it has been forgotten.")


for _command in memory_projects.COMMANDS:
    memory.add_command(_command)


def _print(
    record: Memory, as_json: bool, layout: Callable[[Memory], str] = record_lines.two_lines
) -> None:
    if as_json:
        out_json(record)
    else:
        terminal().out(layout(record))


def _print_all(found: list[Memory], as_json: bool, empty: str) -> None:
    if as_json:
        out_json(found)
    elif found:
        terminal().out("\n".join(map(record_lines.two_lines, found)))
    else:
        terminal().say(empty)
