"""The `suggestions` commands."""

import sys
from typing import Any

import click

from memstrata.cli.support import (
    json_option,
    out,
    out_json,
    out_memory,
    reach_options,
    say,
    scope_options,
    stack,
    summary,
    text_from,
)
from memstrata.domain.errors import UsageError
from memstrata.domain.quoting import one_line
from memstrata.domain.suggestion import CONFLICT, STATUSES, Suggestion
from memstrata.domain.times import local_day, local_minute

_NEXT = "Next: memstrata suggestions show|accept|dismiss ID"


@click.group()
def suggestions() -> None:
    """Review proposed memories and changes. What you accept is confirmed."""


@suggestions.command("list")
@click.option("--status", default="pending", help=f"One of: {', '.join(STATUSES)}, all.")
@click.option("--kind", help="Only suggestions of this kind.")
@click.option("--limit", "-n", type=int, help="At most this many.")
@reach_options
@json_option
def list_suggestions(as_json: bool, **options: Any) -> None:
    """List suggestions, oldest first; by default those that wait for review."""
    _print(stack().suggestions.list(**options), as_json, "No suggestions.")


@suggestions.command()
@click.argument("suggestion_id", metavar="ID")
@json_option
def show(suggestion_id: str, as_json: bool) -> None:
    """Print a suggestion in full, with what it would change and what it rests on."""
    suggestion = stack().suggestions.show(suggestion_id)
    if as_json:
        out_json(suggestion)
        return
    target, sources = stack().suggestions.related(suggestion.id)
    draft = suggestion.draft
    rows = [
        ("Suggestion", f"{suggestion.id} ({suggestion.status})"),
        ("Action", f"{suggestion.action} {draft.kind} {target.short_id if target else ''}".strip()),
        ("Scope", f"project {suggestion.project}" if suggestion.project else "global"),
        ("Proposed", f"{local_minute(suggestion.created_at)} by {suggestion.proposer}"),
        ("Reason", suggestion.reason),
        ("Key", draft.key),
        ("Tags", ", ".join(draft.tags)),
        ("Now", target.text if target and target.text != draft.text else None),
        ("Text", draft.text),
        *(("Change", change) for change in (suggestion.other_changes(target) if target else ())),
        *(("Source", summary(source)) for source in sources),
        ("Memory", suggestion.memory_id),
    ]
    for name, value in rows:
        if value:
            out(f"{name + ':':<12}" + value.replace("\n", "\n" + " " * 12))


@suggestions.command()
@click.argument("suggestion_ids", metavar="ID...", nargs=-1, required=True)
@click.option("--content", "--text", help="Accept it in these words; - reads standard input.")
@click.option("--edit", "in_editor", is_flag=True, help="Change the words in your editor first.")
@click.option("--kind", help="Accept it as this kind.")
@click.option("--key", help="Give it this key.")
@click.option("--tag", "-t", "tags", multiple=True, help="A tag; may be repeated.")
@click.option("--importance", type=float, help="From 0 to 1.")
@click.option("--confidence", type=float, help="From 0 to 1.")
@scope_options
@json_option
def accept(
    suggestion_ids: tuple[str, ...],
    content: str | None,
    in_editor: bool,
    tags: tuple[str, ...],
    as_json: bool,
    **edits: Any,
) -> None:
    """Carry out suggestions, with any edits. If one of several cannot be, none is."""
    if len(suggestion_ids) > 1 and (content is not None or in_editor or edits["key"]):
        raise UsageError("--content, --edit and --key take one suggestion at a time")
    content = None if content is None else text_from([content])
    if in_editor:
        content = _from_editor(content or stack().suggestions.show(suggestion_ids[0]).draft.content)
    edits |= {"content": content, "tags": tags or None}
    memories = stack().suggestions.accept_all(suggestion_ids, **edits)
    if as_json and len(suggestion_ids) > 1:
        out_json(memories)
        return
    for memory in memories:
        out_memory(memory, as_json)


@suggestions.command()
@click.argument("suggestion_ids", metavar="ID...", nargs=-1, required=True)
@json_option
def dismiss(suggestion_ids: tuple[str, ...], as_json: bool) -> None:
    """Turn suggestions down for good."""
    dismissed = stack().suggestions.dismiss_all(suggestion_ids)
    if as_json:
        out_json(dismissed if len(suggestion_ids) > 1 else dismissed[0])
    else:
        out("\n".join(map(line, dismissed)))


@suggestions.command()
@click.option("--days", type=float, help="Those that have waited this long.  [default: 7]")
@json_option
def expire(days: float | None, as_json: bool) -> None:
    """Close the suggestions that have waited too long."""
    _print(stack().suggestions.expire(days), as_json, "No suggestion has waited that long.")


@suggestions.command()
@click.argument("raw_ids", metavar="[RAW_ID]...", nargs=-1)
@click.option("--since", metavar="DATE", help="Only text captured since then.")
@click.option("--limit", "-n", type=int, help="At most this many, the latest first.")
@reach_options
@json_option
def extract(raw_ids: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Suggest the decisions, preferences and lessons that captured text states outright.

    It needs no model, and never suggests the same thing twice.
    """
    found = stack().extract_suggestions(raw_ids, **options)
    _print(found, as_json, "Nothing new to suggest.")


def line(suggestion: Suggestion) -> str:
    """A suggestion on one line."""
    notes = [f"{suggestion.action}s {suggestion.target_id[:8]}"] if suggestion.target_id else []
    notes += ["a conflict between machines"] if suggestion.proposer == CONFLICT else []
    notes += ["global"] if suggestion.project is None else []
    notes += [suggestion.status] if suggestion.status != "pending" else []
    tail = f"  ({', '.join(notes)})" if notes else ""
    draft, date = suggestion.draft, local_day(suggestion.created_at)
    return f"{suggestion.short_id}  {date}  {draft.kind}  {one_line(draft.text)}{tail}"


def _print(found: list[Suggestion], as_json: bool, empty: str) -> None:
    if as_json:
        out_json(found)
    elif not found:
        say(empty)
    else:
        out("\n".join(map(line, found)))
        if any(suggestion.status == "pending" for suggestion in found):
            say(_NEXT)


def _from_editor(text: str) -> str:
    if not sys.stdin.isatty():
        raise UsageError("there is no terminal for an editor; give the new words with --content")
    edited = click.edit(text)
    if edited is None:
        raise UsageError("the editor was closed without saving; nothing was accepted")
    return edited
