"""Prints docs/commands.md, from the commands' own `--help`."""

from collections.abc import Iterator

import click

from memstrata.cli.main import root

OPENING = """# Command reference

Generated from `--help` by `make reference`. `-s`, `--workspace` and `--as` are accepted before or
after any subcommand. Exit code 2 is a usage error or a refusal; 1 is a conflict, a missing memory
or a failure.

For completion, add `eval "$(_MEMSTRATA_COMPLETE=bash_source memstrata)"` to your shell's start-up
file, with `zsh_source` or `fish_source` for those shells.
"""


def sections(command: click.Command, name: str, parent: click.Context | None) -> Iterator[str]:
    settings = command.context_settings | {"terminal_width": 100}
    ctx = click.Context(command, parent, info_name=name, **settings)
    depth = "#" * max(2, len(ctx.command_path.split()))
    yield f"{depth} {ctx.command_path}\n\n```text\n{command.get_help(ctx)}\n```\n"
    if isinstance(command, click.Group):
        for child in command.list_commands(ctx):
            if (found := command.get_command(ctx, child)) and not found.hidden:
                yield from sections(found, child, ctx)


def reference() -> str:
    return "\n".join([OPENING, *sections(root, "memstrata", None)])


if __name__ == "__main__":
    print(reference(), end="")
