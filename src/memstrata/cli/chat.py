"""`chat`."""

import sys
from dataclasses import replace

import click

from memstrata.agents.chat.conversation import Conversation
from memstrata.agents.chat.screens import Pipes, Terminal
from memstrata.agents.chat.session import Screen, Session
from memstrata.cli.memory import memory
from memstrata.cli.memory_line import run_line
from memstrata.cli.memory_terminal import Chat
from memstrata.cli.support import context
from memstrata.core.formats.decoding import decode
from memstrata.learning.maintenance import in_background


@click.command()
@click.option("--capture", is_flag=True, help="Keep the conversation, for search and learning.")
def chat(capture: bool) -> None:
    """Talk to the language model, with memory.

    Every request carries the memories that matter, and the model can search for more.
    `/memory COMMAND` works as `memstrata memory COMMAND` does. With no terminal, each line of
    standard input is a message or a command.
    """
    if sys.stdin.isatty():
        terminal = Terminal(list(memory.commands))
        chatting = _chat(terminal)
        session = _session(chatting, terminal, capture)
        with terminal.opened(), in_background(chatting.context):
            session.interact()
    else:
        pipes = Pipes(decode(line, "standard input") for line in sys.stdin.buffer)
        click.get_current_context().exit(_session(_chat(pipes), pipes, capture).run_script())


def _chat(screen: Screen) -> Chat:
    heard = replace(context(), listener=lambda message, warning: screen.show(message, True))
    return Chat(heard, screen.show, screen.confirm)


def _session(chatting: Chat, screen: Screen, capture: bool) -> Session:
    conversation = Conversation(chatting.context, capture=capture)
    return Session(conversation, screen, lambda line: run_line(line, chatting))
