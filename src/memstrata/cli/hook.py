"""`hook`, for its help and for options that come before it. `__main__` has the quick way in."""

import click

from memstrata.agents.hooks import entry as hooks


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("words", nargs=-1, type=click.UNPROCESSED, metavar="CLIENT [--home DIR]")
@click.pass_context
def hook(running: click.Context, words: tuple[str, ...]) -> None:
    """Handle one event from a client, read from standard input.

    `memstrata setup` installs it. It always exits 0; causes go to hooks.log in the data folder.
    """
    shared = {name: running.meta.get(f"memstrata.{name}") for name in ("stack", "workspace")}
    hooks.main([*words, *(f"--{name}={value}" for name, value in shared.items() if value)])
