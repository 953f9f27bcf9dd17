"""`setup`."""

import sys
import time
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from memstrata.agents.clients import CLIENTS
from memstrata.agents.setup import installing, server
from memstrata.agents.setup.installing import Plan
from memstrata.capture.switch import is_capturing
from memstrata.cli import support
from memstrata.core.context import Context
from memstrata.core.remote.address import Address, checked_key, checked_url
from memstrata.core.remote.choosing import NO_SERVER
from memstrata.core.remote.opening import where_chosen
from memstrata.domain import limits
from memstrata.domain.errors import ForbiddenError, ServerError, TimedOutError
from memstrata.recall import vectors

_PATIENCE_SECONDS = 30


@click.command()
@click.argument("client", required=False, type=click.Choice(list(CLIENTS), case_sensitive=False))
@support.scope_flag("--project", "project", "For this project; the default inside one.")
@support.scope_flag("--user", "user", "For every project of yours.")
@click.option("--dry-run", is_flag=True, help="Show the changes, and make none.")
@click.option("--remove", is_flag=True, help="Take out what setup put in. Memories stay.")
@click.option("--portable", is_flag=True, help="Name no path of this machine, for files in git.")
@click.option(
    "--capture/--no-capture",
    default=None,
    help="Turn the capture of this project's conversations on or off, for every client.",
)
@click.option("--history/--no-history", default=None, help="Read past conversations, or do not.")
@click.option(
    "--url",
    help="Keep memory on this server; `none` goes back to this machine. The key is taken from"
    " MEMSTRATA_KEY, or asked for, and saved outside the project.",
)
@click.option("--yes", "-y", is_flag=True, help="With no client named, do not ask.")
@support.json_option
def setup(
    client: str | None,
    dry_run: bool,
    capture: bool | None,
    history: bool | None,
    url: str | None,
    yes: bool,
    as_json: bool,
    **how: Any,
) -> None:
    """Connect a coding agent or chat app: its hooks, the MCP server and a short instruction.

    With no client named, it finds those that are installed, and asks before it writes their files
    and before it reads their past conversations. Everything else in a client's files is kept, and
    running it again changes nothing.
    """
    ctx, remove = support.context(local=True), how["remove"]
    if url is not None and remove:
        raise click.UsageError("to leave a server, use --url none without --remove")
    if client:
        plans = [installing.plan(ctx, client, **how)]
    else:
        has_client = any(client.is_installed for client in CLIENTS.values())
        plans = installing.plan_all(ctx, **how) if has_client or url is None else []
    root = plans[0].root if plans else installing.root_for(ctx, how["scope"])
    choice = None if url is None else _server_choice(ctx, url, tries=not dry_run)
    asks = not (client or dry_run or yes) and any(plan.changed for plan in plans)
    if (dry_run or asks) and not as_json:
        for plan in plans:
            _show_files(plan, remove=remove, planned=True, diffs=dry_run)
    if asks:
        support.confirm("Make these changes?", given=False)
    if not dry_run:
        # First, so that a hook never runs before it is told where to capture, or not to.
        if choice:
            server.choose_server(ctx, root, *choice)
            where = "this machine" if choice[0] == NO_SERVER else choice[0]
            support.say(f"Memory for {root or 'all your projects'} is now on {where}.")
        if capture is not None:
            where = support.stack().capture_set(capture)
            support.say(f"Capture is {'on' if capture else 'off'} for {where}.")
        for plan in plans:
            # Anew: two clients may share a file, and a running one may have changed its own.
            installing.apply(ctx, installing.plan(ctx, plan.client, **how))
    if as_json:
        reports = [plan.to_dict() | {"dry_run": dry_run} for plan in plans]
        support.out_json(reports[0] if client else reports)
    elif dry_run:
        support.say("Nothing was written.")
    else:
        for plan in plans:
            _show_outcome(plan, remove=remove, with_files=not asks)
    if dry_run or remove:
        return
    try:
        ctx = where_chosen(ctx)
        click.get_current_context().call_on_close(ctx.close)
        if root and not ctx.place.in_git:
            # Or a conversation in a subfolder would start a project of its own.
            server.register_project(ctx)
        if not ctx.server:
            # A hook has no time to download the embedding model, so that is done here.
            vectors.embedder(ctx)
        if history or (history is None and is_capturing(ctx)):
            _offer_history(ctx, plans, agreed=history or (yes and not client), asks=not client)
    except (ForbiddenError, ServerError, TimedOutError) as error:
        if history:
            raise
        support.say(f"The server is not in use yet: {error}")
    support.say("\nTo check it all: memstrata doctor")


def _server_choice(ctx: Context, url: str, *, tries: bool) -> tuple[str, str | None]:
    """The URL, and the key if there is one to be had."""
    if url.strip().lower() == NO_SERVER:
        return NO_SERVER, None
    url = checked_url(url)
    key = server.known_key(ctx, url)
    if tries and not key:
        if sys.stdin.isatty():
            key = click.prompt("Key", default="", show_default=False, hide_input=True, err=True)
        else:
            key = sys.stdin.readline(limits.LABEL_BYTES)
    key = checked_key(key) if key and key.strip() else None
    if tries and key:
        server.try_server(ctx, Address(url, key))
    return url, key


def _where(plan: Plan) -> str:
    return f"in {plan.root}" if plan.root else "for your user"


def _show_files(plan: Plan, *, remove: bool, planned: bool = False, diffs: bool = False) -> None:
    if planned:
        support.out(f"{plan.client}, {_where(plan)}:")
    for change in plan.changed if remove else plan.changes:
        differs = change in plan.changed
        action = f"would be {change.action}" if planned and differs else change.action
        support.out(f"  {_short(change.path, plan.root)}: {action} ({', '.join(change.holds)})")
        if diffs and differs:
            support.out(change.diff() + "\n")


def _short(path: Path, root: Path | None) -> Path:
    if root and path.is_relative_to(root):
        return path.relative_to(root)
    return "~" / path.relative_to(Path.home()) if path.is_relative_to(Path.home()) else path


def _show_outcome(plan: Plan, *, remove: bool, with_files: bool) -> None:
    if remove and not plan.changed:
        other = " (for your user's settings, add --user)" if plan.root else ""
        support.out(f"{plan.client} is not set up {_where(plan)}{other}.")
    else:
        state = "no longer set up" if remove else "set up"
        support.out(f"{plan.client} is {state} {_where(plan)}.{' Memories are kept.' * remove}")
    if with_files:
        _show_files(plan, remove=remove)
    for step in plan.steps:
        support.out(f"  Next: {step}")


def _offer_history(ctx: Context, plans: Sequence[Plan], *, agreed: bool, asks: bool) -> None:
    from memstrata.agents.setup import history

    found = [
        conversation
        for plan in plans
        for conversation in history.find(ctx, CLIENTS[plan.client], everywhere=not plan.root)
    ]
    whose = "this project" if any(plan.root for plan in plans) else "all your projects"
    if not found:
        if agreed:
            support.say(f"\nThere are no past conversations of {whose} to read.")
        return
    counts = Counter(conversation.client for conversation in found)
    listed = ", ".join(f"{count:,} in {name}" for name, count in counts.items())
    support.say(f"\nPast conversations of {whose}: {listed}.")
    question = "Read them, so that your next one starts from what was said?"
    if not (agreed or (asks and sys.stdin.isatty() and click.confirm(question, True, err=True))):
        support.say("To read them, run this command again with --history.")
        return
    tell_at = time.monotonic() + _PATIENCE_SECONDS
    with support.progress_bars() as draw:

        def progress(step: str, done: int, total: int | None) -> None:
            nonlocal tell_at
            draw(step, done, total)
            if done and time.monotonic() > tell_at:
                tell_at = float("inf")
                support.say(
                    "The newest are read, so you can start work. If you stop this, --history goes"
                    " on from here."
                )

        added = history.read(ctx, found, progress)
    support.say(f"Read {added:,} new messages. To see what an agent starts with: `memstrata load`")
