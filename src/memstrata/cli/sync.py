"""`sync` and `share`."""

import click

from memstrata.cli import support
from memstrata.domain.quoting import one_line
from memstrata.transfer.sync import syncing


@click.command()
@click.argument("folder", required=False)
@click.option("--off", is_flag=True, help="Stop syncing this stack. The folder's files stay.")
@click.option("--background", is_flag=True, hidden=True)
@support.json_option
def sync(folder: str | None, off: bool, background: bool, as_json: bool) -> None:
    """Keep this stack in step with your other machines, through FOLDER.

    Choose a folder that Syncthing, Dropbox or a private git repository replicates, and name it
    once on each machine. Hooks and the MCP server then sync by themselves. The folder holds your
    memories as readable text.
    """
    stack = support.stack()
    if off and folder:
        raise click.UsageError("--off takes no folder")
    if off:
        if was := stack.sync_off():
            support.say(f"The files in {was} stay, and no erasure will reach them.")
        support.out_json({"folder": None}) if as_json else support.out("Sync is off.")
    elif background:
        syncing.sync_unattended(support.context())
    elif as_json:
        support.out_json(stack.sync(folder))
    else:
        _tell(stack.sync(folder), support.context().stack)


@click.command()
@click.argument("ids", metavar="ID...", nargs=-1, required=True)
@support.json_option
def share(ids: tuple[str, ...], as_json: bool) -> None:
    """Put records into Markdown files in this repository, under .memstrata/rules.

    Commit the files. Your teammates' agents then get the rules of the branch that they have
    checked out. To change or withdraw a rule, edit or delete its file.
    """
    shared = support.stack().share(ids)
    if as_json:
        support.out_json(shared)
        return
    for rule in shared:
        support.out(str(rule.path))
        if rule.memory.state == "archived":
            support.say(f"The file now speaks for {rule.memory.short_id}, which is archived.")
    support.say("Whoever can read the repository will read this. Review it, then commit it.")


def _tell(report: syncing.SyncReport, stack: str) -> None:
    came = f"{report.added} added, {report.updated} updated, {report.erased} erased"
    support.out(f"Synced through {report.folder}: {report.sent} sent; {came}.")
    if not report.machines:
        support.say(f"No other machine has synced a stack named {stack} through it yet.")
    if report.conflicts:
        support.out(
            f"Conflicts: {report.conflicts}. Both sides are kept: memstrata suggestions list"
        )
    for problem in report.problems:
        support.say(one_line(problem, 1000))
