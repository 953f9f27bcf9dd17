"""Commands that look at what is stored."""

import textwrap
from typing import Any

import click

from memstrata.cli.support import (
    KIND_HELP,
    bar,
    client,
    heading,
    json_option,
    note_missing_stack,
    out,
    out_json,
    out_memories,
    reach_options,
    stack,
    summary,
)
from memstrata.domain import limits, validation
from memstrata.domain.kinds import RECORD_KINDS
from memstrata.domain.memory import Memory
from memstrata.domain.quoting import one_line
from memstrata.domain.strength import tier_of
from memstrata.domain.times import local_minute, parse_time

_DEEPEST_INDENT = 20


@click.command("list")
@click.option("--kind", "-k", multiple=True, help=f"{KIND_HELP} May be repeated.")
@click.option("--tag", "-t", "tags", multiple=True, help="A tag it must have; may be repeated.")
@click.option("--since", metavar="DATE", help="From this date, or an age such as 7d.")
@click.option("--until", metavar="DATE", help="Up to and including this date.")
@click.option("--limit", "-n", default=50, show_default=True, help="The most to list.")
@click.option("--all", is_flag=True, help="Archived memories too.")
@reach_options
@json_option
def list_memories(all: bool, as_json: bool, **options: Any) -> None:
    """List memories of any kind, newest first."""
    states: Any = ("active", "archived") if all else ("active",)
    out_memories(client().list(state=states, **options), as_json)
    note_missing_stack()


@click.command()
@click.argument("memory_id", metavar="ID")
@click.option("--around", type=int, metavar="N", help="Print it with N messages on each side.")
@json_option
def show(memory_id: str, around: int | None, as_json: bool) -> None:
    """Print one memory in full. Any unique start of its id will do."""
    if around is not None:
        validation.count(around, "--around", low=0, high=limits.LIST_ITEMS)
        _print_messages(client().around(memory_id, around, around), as_json)
        return
    memory = client().show(memory_id)
    if as_json:
        out_json(memory)
    else:
        out(f"{memory.content}\n\n{_table(_facts(memory))}")


def _print_messages(messages: list[Memory], as_json: bool) -> None:
    if as_json:
        out_json(messages)
        return
    for message in messages:
        who = one_line(message.speaker or message.kind)
        out(f"{message.short_id}  {local_minute(message.occurred_at)}  {who}")
        out(textwrap.indent(message.text, "    ") + "\n")


@click.command()
@click.argument("memory_id", metavar="ID")
@json_option
def why(memory_id: str, as_json: bool) -> None:
    """Print the chain of sources that a memory came from."""
    chain = stack().why(memory_id)
    if as_json:
        out_json(chain)
        return
    for link in chain:
        indent = "  " * min(link.depth, _DEEPEST_INDENT)
        shown = summary(link.memory) if link.memory else f"{link.short_id}  (erased or private)"
        out(f"{indent}{'from ' if link.depth else ''}{shown}")
        if link.memory and not link.memory.derived_from:
            out(f"{indent}  by the {link.memory.author}, source: {link.memory.source}")


@click.command()
@click.argument("memory_id", metavar="ID")
@json_option
def history(memory_id: str, as_json: bool) -> None:
    """Print every revision of a memory, oldest first."""
    revisions = client().history(memory_id)
    if as_json:
        out_json(revisions)
        return
    for memory in revisions:
        facts = f"{memory.author}, {memory.verification}, {memory.state}"
        out(f"Revision {memory.revision}  {local_minute(memory.updated_at)}  ({facts})")
        out(textwrap.indent(memory.text, "  "))


@click.command()
@json_option
def status(as_json: bool) -> None:
    """Count what is stored for this project and globally."""
    found = client().status()
    note_missing_stack()
    if as_json:
        out_json(found)
        return
    counts, project, vectors = found["counts"], found["project"], found["vectors"]
    always = {
        "Records": sum(counts[kind] for kind in RECORD_KINDS),
        "Values": counts["value"],
        "Beliefs": counts["belief"],
        "Goals": f"{found['active_goals']} active",
        "Episodes": counts["episode"],
        "Raw": f"{counts['raw']} ({found['unprocessed_raw']} unprocessed)" if counts["raw"] else 0,
    }
    if_any = {
        "Notes": counts["note"],
        "Drives": counts["drive"],
        "Relationships": counts["relationship"],
        "Long-term": counts["long_term"],
        "Summaries": counts["summary"] + counts["narrative"],
        "Repository rules": found["repository_rules"],
        "Archived": found["archived"],
        "Other projects": found["in_other_projects"],
        "Suggestions": found["pending_suggestions"] and f"{found['pending_suggestions']} pending",
    }
    about = {
        **({"Not sent yet": f"{unsent} conversations"} if (unsent := found.get("unsent")) else {}),
        "Checkpoint": "Yes" if found["checkpoint"] else "No",
        "Project": f"{project['name']} ({project['id']})" if project else "none here yet",
        "Vectors": _vectors(vectors),
        "Stored in": found["location"],
    }
    if found["sync"]:
        about["Sync"] = _sync(found["sync"])
    out(heading(f"Memory Status for {found['stack']}"))
    out(_table(always | {name: count for name, count in if_any.items() if count} | about))


def _sync(state: dict[str, Any]) -> str:
    when = local_minute(parse_time(state["last_run"])) if state["last_run"] else "never"
    trouble = "; see `memstrata doctor`" if state["problems"] else ""
    return f"last ran {when}, through {state['folder']} (readable text){trouble}"


def _vectors(coverage: dict[str, Any]) -> str:
    if coverage["model"] is None:
        return "off"
    to_do = coverage["missing"] + coverage["stale"]
    waiting = f", {to_do} to do" if to_do else ""
    return f"{coverage['embedded']}{waiting} ({coverage['model']})"


def _facts(memory: Memory) -> dict[str, object]:
    used = (
        memory.last_accessed and f"{memory.access_count}, last {local_minute(memory.last_accessed)}"
    )
    details = {
        name.replace("_", " ").capitalize(): "; ".join(value) if isinstance(value, list) else value
        for name, value in memory.details.items()
    }
    facts = details | {
        "Id": memory.id,
        "Kind": memory.kind,
        "Key": memory.key,
        "Scope": f"project {memory.project}" if memory.project else "global",
        "Revision": memory.revision,
        "State": f"{memory.state}, protected" if memory.protected else memory.state,
        "Author": f"{memory.author} ({memory.verification})",
        "Source": memory.source,
        "Speaker": memory.speaker,
        "Conversation": memory.conversation,
        "Ref": memory.ref,
        "Tags": ", ".join(memory.tags) or None,
        "Strength": f"{bar(memory.strength)} {memory.strength:.2f} ({tier_of(memory.strength)})",
        "Importance": f"{memory.importance:g}",
        "Confidence": f"{memory.confidence:.0%}",
        "Accesses": used,
        "Happened": local_minute(memory.occurred_at)
        if memory.occurred_at != memory.created_at
        else None,
        "Written": local_minute(memory.created_at),
        "Derived from": " ".join(memory.derived_from) or None,
    }
    return {name: value for name, value in facts.items() if value is not None}


def _table(rows: dict[str, Any]) -> str:
    width = max(map(len, rows)) + 2
    return "\n".join(f"{name + ':':<{width}}{value}" for name, value in rows.items())
