"""`memory project`, `relink`, `split` and `merge`."""

import click

from memstrata.api.stack import stack_of
from memstrata.cli.memory_terminal import counted, go_ahead, out_json, terminal, yes_option
from memstrata.cli.support import json_option, summary
from memstrata.records import projects
from memstrata.records.record_lines import two_lines


@click.command()
@click.argument("action", type=click.Choice(["new", "list"]), required=False)
@click.option("--force", is_flag=True, help="With `new`: leave the project that this is now.")
@json_option
def project(action: str | None, force: bool, as_json: bool) -> None:
    """Show this workspace's identity key and project.

    `new` registers the workspace, and `list` prints every project with its id.
    """
    here = terminal()
    if force and action != "new":
        raise click.UsageError("--force goes with `new`")
    if action == "new":
        _print(stack_of(here.context).projects.new(force=force), as_json)
    elif action is None:
        _print(stack_of(here.context).projects.current(), as_json)
    elif as_json:
        out_json(stack_of(here.context).projects.list())
    elif found := stack_of(here.context).projects.list():
        here.out("\n".join(map(_described, found)))
    else:
        here.say("There are no projects yet.")


@click.command()
@click.argument("project_id")
@json_option
def relink(project_id: str, as_json: bool) -> None:
    """Attach this workspace's identity key to an existing project."""
    _print(stack_of(terminal().context).projects.relink(project_id), as_json)


@click.command()
@click.argument("source", metavar="FROM")
@click.argument("target", metavar="TO")
@click.argument("ids", metavar="ID...", nargs=-1, required=True)
@yes_option
@json_option
def split(source: str, target: str, ids: tuple[str, ...], yes: bool, as_json: bool) -> None:
    """Move records from one project to another, all or none. Asks first."""
    here = terminal()
    old, new = projects.two_projects(here.context, source, target)
    chosen = projects.to_split(here.context, old.id, new.id, ids)
    move = f"{counted(len(chosen))} from {old.name} ({old.id}) to {new.name} ({new.id})"
    if not yes:
        here.say("\n".join(f"  {summary(memory)}" for memory in chosen))
    go_ahead(f"Move {move}?", yes)
    moved = stack_of(here.context).projects.split(old.id, new.id, [memory.id for memory in chosen])
    if as_json:
        out_json(moved)
    else:
        here.out(f"Moved {move}.")


@click.command()
@click.argument("into")
@click.argument("source", metavar="FROM")
@yes_option
@json_option
def merge(into: str, source: str, yes: bool, as_json: bool) -> None:
    """Merge one project into another, reporting key conflicts. Asks first."""
    here = terminal()
    kept, gone = projects.two_projects(here.context, into, source)
    both = f"{gone.name} ({gone.id}) into {kept.name} ({kept.id})"
    go_ahead(f"Merge {both}?", yes)
    merged = stack_of(here.context).projects.merge(kept.id, gone.id)
    if as_json:
        out_json(merged)
        return
    here.out(f"Merged {both}: {counted(merged.moved)} moved.")
    for conflict in merged.conflicts:
        here.out(f"\nKey conflict on {conflict.key}. Both are kept; archive the one that is wrong:")
        here.out(f"{two_lines(conflict.kept)}\n{two_lines(conflict.renamed)}")


COMMANDS = (project, relink, split, merge)


def _print(workspace: projects.Workspace, as_json: bool) -> None:
    here = terminal()
    if as_json:
        out_json(workspace)
        return
    here.out(f"Key:      {workspace.key or 'none: this folder cannot be a project'}")
    here.out(f"State:    {workspace.state}")
    if found := workspace.project:
        here.out(f"Project:  {found.id}\nName:     {found.name}\nMemories: {found.memories}")
    elif workspace.key:
        here.say(
            f"The first write registers it, as does `{here.prefix} project new`."
            f" `{here.prefix} project list` shows the projects that `relink` can attach it to."
        )


def _described(found: projects.ProjectInfo) -> str:
    lines = [f"{found.id}  {found.name}  {counted(found.memories)}"]
    for key in found.keys:
        gone = any(key.endswith(f":{folder}") for folder in found.missing_folders)
        lines.append(f"  {key}{'  (gone)' if gone else ''}")
    return "\n".join(lines)
