"""`import` and `export`."""

import sys
from typing import Any, Literal

import click

from memstrata.cli import support
from memstrata.domain.errors import ConflictError, UsageError
from memstrata.domain.quoting import one_line, shorten
from memstrata.transfer.import_report import OUTCOMES, Conflict, ImportReport, Item

_CHOICES = "[y]es / [n]o / [e]dit / [s]kip all / [a]ccept all"
_ANSWERS = ("yes", "no", "edit", "skip", "accept")
_SHOWN_CHARACTERS = 2000
_DEFAULT = click.core.ParameterSource.DEFAULT


@click.command()
@click.argument("path", required=False, type=click.Path(allow_dash=True))
@click.option(
    "--format",
    "-f",
    type=click.Choice(["json"], case_sensitive=False),
    default="json",
    help="For Markdown that you can edit, see `memory export`.",
)
@click.option("--all-owners", is_flag=True, help="In a shared stack, everyone's private memories.")
@support.json_option
def export(path: str | None, format: Literal["json"], all_owners: bool, as_json: bool) -> None:
    """Write the whole stack as JSON, to PATH or standard output. `import` reads it back."""
    if path is None or path == "-":
        support.stack().export(sys.stdout, format=format, all_owners=all_owners)
        return
    chosen = click.get_current_context().get_parameter_source("format") is not _DEFAULT
    if path.lower().endswith((".md", ".csv", ".txt")) and not chosen:
        raise click.UsageError(
            "this writes JSON, so name it .json; for Markdown, see `memory export`"
        )
    counts = support.stack().export(path, format=format, all_owners=all_owners)
    if as_json:
        support.out_json({"path": path} | counts)
    else:
        support.say(f"Exported {_some(counts['memories'], 'memory', 'memories')} to {path}")


@click.command("import")
@click.argument("file", type=click.Path(allow_dash=True))
@click.option("--dry-run", "-n", is_flag=True, help="Show what would happen, and change nothing.")
@click.option("--interactive", "-i", is_flag=True, help=f"Ask about each item: {_CHOICES}.")
@click.option("--merge", is_flag=True, help="Bring an export into a stack that has content.")
@click.option(
    "--prefer",
    type=click.Choice(["ours", "theirs"], case_sensitive=False),
    help="Settle the conflicts of a merge for this stack, or for the file.",
)
@click.option("--format", "-f", metavar="NAME", help="json, markdown or csv, whatever the name.")
@click.option(
    "--drop-missing-sources",
    is_flag=True,
    help="In Kernle's export, drop links to records that it left out.",
)
@support.scope_options
@support.json_option
def import_(file: str, interactive: bool, as_json: bool, **options: Any) -> None:
    """Seed an empty stack from FILE, or merge an export into a used one.

    JSON from memstrata or Kernle brings every kind of memory. Markdown and CSV bring raw entries
    only. All of the file is imported, or none of it.
    """
    if interactive and file == "-":
        raise UsageError("--interactive reads its answers from standard input; name a file")
    report = support.stack().import_file(
        sys.stdin.buffer if file == "-" else file,
        review=_Questions() if interactive else None,
        **options,
    )
    if as_json:
        support.out_json(report)
    else:
        support.out("\n".join(_lines(report)))
    if report.skipped:
        kinds = ", ".join(f"{kind}: {count}" for kind, count in report.skipped.items())
        remedy = " `memstrata ingest` reads them all as raw." if report.format == "markdown" else ""
        support.say(f"Skipped as not raw: {one_line(kinds)}.{remedy}")
    if report.conflicts and not report.dry_run:
        raise ConflictError(
            f"{_some(len(report.conflicts), 'conflict', 'conflicts')} left open; the rest was"
            " merged. To settle, run it again with --prefer ours or --prefer theirs"
        )


class _Questions:
    """Asks about each item until the user skips or accepts all that are left."""

    def __init__(self) -> None:
        self._asked = 0
        self._standing: str | None = None

    def __call__(self, item: Item) -> str | None:
        answer = self._standing or self._ask(item)
        if answer in ("skip", "accept"):
            self._standing = answer
        if answer == "edit":
            return _edited(item.text)
        return item.text if answer in ("yes", "accept") else None

    def _ask(self, item: Item) -> str:
        self._asked += 1
        support.say(f"\n{self._asked}. [{item.kind}] {shorten(item.text, _SHOWN_CHARACTERS)}")
        while True:
            typed = _typed(f"Import? {_CHOICES}").lower().removesuffix(" all")
            if answer := next(
                (answer for answer in _ANSWERS if typed and answer.startswith(typed)), None
            ):
                return answer


def _edited(text: str) -> str:
    """In a terminal the text is there to be changed. An empty answer keeps it."""
    if not (sys.stdin.isatty() and sys.stderr.isatty()):
        return _typed("New text") or text
    from prompt_toolkit import PromptSession
    from prompt_toolkit.output import create_output

    session: PromptSession[str] = PromptSession(output=create_output(sys.stderr))
    return session.prompt("New text: ", default=text).strip() or text


def _typed(question: str) -> str:
    click.echo(f"{question}: ", nl=False, err=True)
    if not (line := sys.stdin.readline()):
        raise UsageError(
            "no answer came, so nothing was imported; use a terminal, or leave out --interactive"
        )
    return line.strip()


def _lines(report: ImportReport) -> list[str]:
    lines = [
        f"Found {_some(report.found, 'item', 'items')} to import{':' if report.found else '.'}"
    ]
    lines += [f"  {kind}: {count}" for kind, count in report.counts.items()]
    if report.skipped:
        lines.append(f"  skipped_non_raw: {report.skipped.total()}")
    if report.dry_run:
        lines += ["", "=== DRY RUN (no changes made) ===", ""]
        lines += [f"{n}. [{item.kind}] {item.text}" for n, item in enumerate(report.items, 1)]
    counts = ((report.outcomes[outcome], said) for outcome, said in OUTCOMES.items())
    summary = "; ".join(f"{count} {said}" for count, said in counts if count) or "nothing"
    lines += ["", f"{'Would import' if report.dry_run else 'Imported'}: {summary}."]
    return lines + [line for conflict in report.conflicts for line in _conflict(conflict)]


def _conflict(conflict: Conflict) -> list[str]:
    cause, ours, theirs = conflict
    what = f"{ours.short_id} was changed on both sides"
    if cause == "key":
        what = f"{ours.short_id} and {theirs.short_id} both hold the key {one_line(ours.key or '')}"
    sides = [
        f"  {side:6} (revision {memory.revision}, {memory.state}): {one_line(memory.text)}"
        for side, memory in (("ours", ours), ("theirs", theirs))
    ]
    return ["", f"Conflict: {what}", *sides]


def _some(count: int, one: str, many: str) -> str:
    return f"{count} {one if count == 1 else many}"
