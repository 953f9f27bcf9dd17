"""`setup`."""

import click

from memstrata.agents.clients import CLIENTS
from memstrata.agents.setup import installing
from memstrata.capture.switch import set_capturing
from memstrata.cli import support


@click.command()
@click.argument("client", type=click.Choice(list(CLIENTS), case_sensitive=False))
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
@support.json_option
def setup(
    client: str,
    scope: str | None,
    dry_run: bool,
    remove: bool,
    portable: bool,
    capture: bool | None,
    as_json: bool,
) -> None:
    """Connect a coding agent or chat app: its hooks, the MCP server and a short instruction.

    Everything else in the client's files is kept, and running it again changes nothing.
    """
    ctx = support.context()
    plan = installing.plan(ctx, client, scope=scope, remove=remove, portable=portable)
    if not dry_run:
        # First, so that a hook never runs before it is told not to capture.
        if capture is not None:
            support.say(
                f"Capture is {'on' if capture else 'off'} for {set_capturing(ctx, capture)}."
            )
        installing.apply(ctx, plan)
    if as_json:
        support.out_json(plan.to_dict() | {"dry_run": dry_run})
        return
    changed = [change for change in plan.changes if change.action != "unchanged"]
    where = f"in {plan.root}" if plan.root else "for your user"
    if remove and not changed:
        other = " (for your user's settings, add --user)" if plan.root else ""
        support.out(f"{client} is not set up {where}{other}.")
        return
    for change in changed if remove else plan.changes:
        inside = plan.root and change.path.is_relative_to(plan.root)
        path = change.path.relative_to(plan.root) if plan.root and inside else change.path
        action = f"would be {change.action}" if dry_run else change.action
        support.out(f"{path}: {action} ({', '.join(change.holds)})")
        if dry_run and change in changed:
            support.out(change.diff() + "\n")
    if dry_run:
        support.say("Nothing was written.")
    elif remove:
        support.out(f"\n{client} is no longer set up {where}. Your memories are kept.")
    else:
        support.out(f"\n{client} is set up {where}. Next:")
        for number, step in enumerate([*plan.steps, "To check it all: memstrata doctor"], 1):
            support.out(f"  {number}. {step}")
