"""A `/memory ...` line of a chat, run by the same parser as the command line."""

import re
from dataclasses import replace

import click

from memstrata.cli.memory import memory
from memstrata.cli.memory_terminal import TERMINAL, Chat
from memstrata.domain.errors import MemstrataError, UsageError
from memstrata.text.redaction import telling

_BEFORE_THE_TEXT = {"add": 0, "edit": 1}
"""The commands that end in literal text, and how many arguments come before it."""
_SHELL_ONLY = ("-s", "--stack", "--workspace", "--as")
# Quotes group only around a whole word, so an apostrophe or a Windows path needs no escape.
_WORD = re.compile(r"""\s*(?:"([^"]*)"(?!\S)|'([^']*)'(?!\S)|(\S+))""")


def run_line(line: str, chat: Chat) -> int:
    """Run what follows `/memory`, in any thread, and return the exit code it has in a shell.

    All output, errors and help too, goes to `chat`.
    """
    heard = replace(chat.context, listener=lambda message, warning: chat.say(message))
    try:
        with telling(chat.say):
            _run(line, replace(chat, context=heard))
    except click.ClickException as error:
        chat.say(error.format_message())
        return error.exit_code
    except MemstrataError as error:
        chat.say(str(error))
        return error.exit_code
    return 0


def _run(line: str, chat: Chat) -> None:
    # Click's own --help would print to the process's standard output.
    group = click.Context(memory, info_name=chat.prefix, help_option_names=[])
    group.meta[TERMINAL] = chat
    name, *rest = line.split(maxsplit=1) or ["help"]
    if name in ("help", "--help", "-h"):
        chat.out(group.get_help())
        return
    if (command := memory.commands.get(name)) is None:
        raise UsageError(f"there is no command {name!r}; choose from: {', '.join(memory.commands)}")
    arguments = _arguments(name, command, "".join(rest))
    flags = arguments[: arguments.index("--")] if "--" in arguments else arguments
    if "--help" in flags or "-h" in flags:
        chat.out(click.Context(command, group, name).get_help())
        return
    if refused := [flag for flag in flags if flag.partition("=")[0] in _SHELL_ONLY]:
        raise UsageError(f"{refused[0]} works only in `memstrata memory`")
    with command.make_context(name, arguments, group) as running:
        command.invoke(running)


def _arguments(name: str, command: click.Command, line: str) -> list[str]:
    options = (param for param in command.params if isinstance(param, click.Option))
    valued = {flag for option in options if not option.is_flag for flag in option.opts}
    flags: list[str] = []
    positional: list[str] = []
    at, only_text = 0, False
    while word := _WORD.match(line, at):
        said = word[word.lastindex or 0]
        if flags and flags[-1] in valued:
            flags.append(said)
        elif said == "--" and not only_text:
            only_text = True
        elif re.match(r"--\w|-[a-z]$", word[3] or "") and not only_text:
            flags.append(said)
        elif len(positional) == _BEFORE_THE_TEXT.get(name):
            return [*flags, "--", *positional, line[at:].strip()]
        elif name == "export" and said.startswith(">"):
            flags += ["--output", *filter(None, [said[1:]])]
        else:
            positional.append(said)
        at = word.end()
    return [*flags, "--", *positional] if positional else flags
