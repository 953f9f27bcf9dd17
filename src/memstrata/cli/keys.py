"""`key`: who may call `serve`."""

from typing import Any

import click

from memstrata.cli.support import json_option, out, out_json, say, stack
from memstrata.core import keys
from memstrata.domain.times import local_day, parse_time


@click.group()
def key() -> None:
    """Create, list and revoke the API keys of a stack on this machine."""


@key.command()
@click.argument("owner", required=False)
@click.option("--read-only", is_flag=True, help="It can read, and change nothing.")
@click.option("--for-model", is_flag=True, help="Everything written with it is a model's.")
@click.option("--service", is_flag=True, help="It acts for any end user of an app.")
@click.option("--note", help="What it is for, to tell it apart in the list.")
@json_option
def create(as_json: bool, **options: Any) -> None:
    """Print a new key for OWNER, by default you. It is shown only this once."""
    made = stack(local=True).keys.create(**options)
    if as_json:
        out_json(made)
    else:
        say(f"Created {_line(made.key)}\nCopy the key now: it cannot be shown again.")
        out(made.secret)


@key.command("list")
@json_option
def list_keys(as_json: bool) -> None:
    """List the keys, without their secrets."""
    found = stack(local=True).keys.list()
    if as_json:
        out_json(found)
    elif found:
        out("\n".join(map(_line, found)))
    else:
        say("There are no keys. Make one with: memstrata key create")


@key.command()
@click.argument("key_id", metavar="ID")
@json_option
def revoke(key_id: str, as_json: bool) -> None:
    """Stop a key from working, at once and on every server. ID may be the key itself."""
    revoked = stack(local=True).keys.revoke(key_id)
    if as_json:
        out_json(revoked)
    else:
        out(_line(revoked))


def _line(key: keys.Key) -> str:
    parts = (
        key.id,
        key.created_at and str(local_day(parse_time(key.created_at))),
        key.owner,
        "read-only" if key.read_only else "read-write",
        key.author == "model" and "for a model",
        key.service and "service",
        key.note,
        key.revoked_at and f"(revoked {local_day(parse_time(key.revoked_at))})",
    )
    return "  ".join(part for part in parts if part)
