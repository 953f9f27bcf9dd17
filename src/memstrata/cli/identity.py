"""Commands for values, goals, drives and relationships."""

from collections.abc import Callable
from typing import Any

import click

from memstrata.api.stack import Memstrata
from memstrata.cli.support import (
    DefaultGroup,
    combined,
    entry_options,
    json_option,
    out_memories,
    out_memory,
    reach_options,
    stack,
)
from memstrata.domain.kinds import GOAL_PRIORITIES, GOAL_STATUSES
from memstrata.domain.memory import Memory

_goal_options = combined(
    click.option("--description", "-d", help="What reaching it takes."),
    click.option("--priority", type=click.Choice(GOAL_PRIORITIES, case_sensitive=False)),
)
_focus_option = click.option("--focus", multiple=True, help="Where it points; may be repeated.")
_relation_options = combined(
    click.option("--type", help="What they are, such as person, team or service."),
    click.option("--notes", help="What to know about them."),
    click.option("--sentiment", type=float, help="From -1 to 1."),
)


def _one(
    group: click.Group, name: str, service: Callable[..., Memory], help: str, *parameters: Any
) -> None:
    """Add a subcommand that hands its parameters to `service` and prints the memory."""

    def command(as_json: bool, **options: Any) -> None:
        out_memory(service(stack(), **options), as_json)

    group.command(name, help=help)(combined(*parameters)(command))


def _list(
    group: click.Group, service: Callable[..., list[Memory]], help: str, *parameters: Any
) -> None:
    def command(as_json: bool, **options: Any) -> None:
        out_memories(service(stack(), **options), as_json, "There are none yet.")

    group.command("list", help=help)(combined(*parameters, reach_options, json_option)(command))


value = DefaultGroup("value", help="State a principle with `value NAME STATEMENT`, or list them.")
_one(
    value,
    "add",
    Memstrata.value,
    "State a principle. Stating a name again revises it. `add` may be left out.",
    click.argument("name"),
    click.argument("statement"),
    click.option("--priority", type=int, help="From 0 to 100."),
    entry_options,
)
_list(value, Memstrata.value_list, "List values, the highest priority first.")

goal = DefaultGroup("goal", help="Set a goal with `goal TITLE`, or list, update or complete one.")
_one(
    goal,
    "add",
    Memstrata.goal,
    "Set a goal. `add` may be left out.",
    click.argument("title"),
    _goal_options,
    entry_options,
)
_one(
    goal,
    "update",
    Memstrata.goal_update,
    "Change a goal.",
    click.argument("goal_id", metavar="ID"),
    click.option("--title", help="The new title."),
    _goal_options,
    click.option("--status", type=click.Choice(GOAL_STATUSES, case_sensitive=False)),
    json_option,
)
_one(
    goal,
    "complete",
    Memstrata.goal_complete,
    "Mark a goal completed. It is no longer loaded, and starts to fade.",
    click.argument("goal_id", metavar="ID"),
    json_option,
)
_list(
    goal,
    Memstrata.goal_list,
    "List open goals, the highest priority first.",
    click.option("--all", is_flag=True, help="Completed goals too."),
)

drive = click.Group("drive", help="Motives, such as curiosity, and how strong each is.")
_one(
    drive,
    "set",
    Memstrata.drive_set,
    "Set a drive's intensity, from 0 to 1. Setting a type again revises it.",
    click.argument("type"),
    click.argument("intensity", type=float),
    _focus_option,
    entry_options,
)
_one(
    drive,
    "update",
    Memstrata.drive_update,
    "Change the drive of this type, or with this id.",
    click.argument("type"),
    click.option("--intensity", type=float, help="From 0 to 1."),
    _focus_option,
    json_option,
)
_list(drive, Memstrata.drive_list, "List drives, the most intense first.")

relation = click.Group("relation", help="The people, teams and systems that the work involves.")
_one(
    relation,
    "add",
    Memstrata.relation_add,
    "Describe a person, team or system. Adding a name again revises it.",
    click.argument("name"),
    _relation_options,
    entry_options,
)
_one(
    relation,
    "update",
    Memstrata.relation_update,
    "Change the relationship of this name, or with this id.",
    click.argument("name"),
    _relation_options,
    json_option,
)
_list(relation, Memstrata.relation_list, "List relationships, by name.")
