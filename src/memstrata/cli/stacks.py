"""`stack` and `backup`."""

import click

from memstrata.cli import support
from memstrata.transfer import stacks

_ALWAYS_SHOWN = {"episode": "Episodes", "note": "Notes", "belief": "Beliefs", "raw": "Raw"}


@click.group()
def stack() -> None:
    """List and delete stacks. A stack is made by its first write: memstrata -s NAME ..."""


@stack.command("list")
@support.json_option
def list_stacks(as_json: bool) -> None:
    """Show each stack with its active memories by kind."""
    found = support.stack().stack_list()
    if as_json:
        support.out_json(found)
        return
    support.out(support.heading(f"Local Stacks ({len(found)} total)"))
    for listed in found:
        support.out(
            f"\n  {listed.name}{' ← current' if listed.current else ''}\n    {_holdings(listed)}"
        )


@stack.command()
@click.argument("name")
@click.option("--force", "--yes", "-f", "force", is_flag=True, help="Do not ask.")
@support.json_option
def delete(name: str, force: bool, as_json: bool) -> None:
    """Delete a stack and all that it holds. It cannot be undone."""
    ctx = support.context()
    doomed = stacks.deletable(ctx, name)
    question = f"Delete the stack {name} for good, for all who use it? ({_holdings(doomed)})"
    support.confirm(question, given=force, flag="--force")
    deleted = support.stack().stack_delete(name)
    if as_json:
        support.out_json(deleted)
    else:
        support.out(f"Deleted the stack {name}.")


@click.command()
@click.argument("path", type=click.Path())
@click.option("--force", "-f", is_flag=True, help="Replace the file if it exists.")
@support.json_option
def backup(path: str, force: bool, as_json: bool) -> None:
    """Copy the stack to PATH, a file or a folder. It is safe while others write.

    The copy is a complete stack. To restore it, put it in the folder of stacks as NAME.db.
    From PostgreSQL the copy is an export, which `import` restores.
    """
    ctx = support.context()
    copy = support.stack().backup(path, overwrite=force)
    if as_json:
        support.out_json({"stack": ctx.stack, "path": str(copy), "bytes": copy.stat().st_size})
    else:
        support.out(f"Backed up the stack {ctx.stack} to {copy}")


def _holdings(listed: stacks.Stack) -> str:
    if listed.error:
        return f"Unreadable: {listed.error}"
    shown = {label: listed.counts[kind] for kind, label in _ALWAYS_SHOWN.items()}
    further = {"Other": listed.total - sum(shown.values()), "Archived": listed.archived}
    shown |= {label: count for label, count in further.items() if count}
    return "  ".join(f"{label}: {count}" for label, count in shown.items())
