"""The root command. A subcommand's module is imported only when it runs."""

import importlib
import io
import os
import sys
from typing import Any

import click

from memstrata.cli.support import add_shared_options, say, shared_options
from memstrata.domain.errors import MemstrataError
from memstrata.text.redaction import telling

# Section, then command: the module that defines it, and its line in `--help`.
COMMANDS = {
    "Every day": {
        "setup": ("setup", "Connect a coding agent or chat app."),
        "remember": ("write", "Keep a fact, decision, preference or lesson."),
        "search": ("search", "Find what bears on a question."),
        "load": ("load", "Print what an agent should start from, within a token budget."),
        "learned": ("learned", "List what was learned from conversations, or dismiss it."),
        "ui": ("serve", "Open the web page."),
    },
    "Look and correct": {
        "status": ("inspect", "Count what is stored."),
        "context": ("search", "Print what bears on a question, ready for a prompt."),
        "list": ("inspect", "List memories of any kind."),
        "show": ("inspect", "Print one memory in full."),
        "why": ("inspect", "Print where a memory came from."),
        "history": ("inspect", "Print every revision of a memory."),
        "memory": ("memory", "List, edit, archive and erase records; manage projects."),
    },
    "Write other kinds": {
        "raw": ("write", "Capture text as it is, or list captures."),
        "episode": ("write", "Record what was tried and how it went."),
        "note": ("write", "Jot down something that may fade."),
        "belief": ("beliefs", "Add, reinforce, supersede and check beliefs."),
        "value": ("identity", "State a principle."),
        "goal": ("identity", "Set, update and complete goals."),
        "drive": ("identity", "Set how strong a motive is."),
        "relation": ("identity", "Describe a person, team or system."),
        "checkpoint": ("load", "Save where the work stands."),
    },
    "Learn": {
        "suggestions": ("suggestions", "Review what is proposed."),
        "promote": ("promote", "Print a prompt for reflecting on recent episodes."),
        "process": ("process", "Learn from captures and episodes with a language model."),
        "long-term": ("long_term", "Keep, find and consolidate distilled knowledge."),
        "model": ("model", "Choose the language model."),
        "chat": ("chat", "Talk to the language model, with memory."),
        "epoch": ("epochs", "List and close periods of work."),
        "summary": ("epochs", "Write and read the summaries of epochs."),
        "narrative": ("epochs", "Write and read the story so far."),
    },
    "Keep healthy": {
        "forget": ("forget", "Let weak memories go, protect or recover them."),
        "verify": ("forget", "Strengthen a memory that proved true."),
        "anxiety": ("anxiety", "Score how much needs attention."),
        "maintain": ("maintain", "Run all upkeep once."),
        "doctor": ("doctor", "Check the store, the embedder and the hooks."),
        "reindex": ("search", "Rebuild the search indexes."),
    },
    "Move and share": {
        "ingest": ("ingest", "Read conversations, exports and notes."),
        "sync": ("sync", "Keep your machines in step through a folder."),
        "share": ("sync", "Put a record into the repository, for your team."),
        "import": ("transfer", "Seed an empty stack from a file, or merge an export."),
        "export": ("transfer", "Write the whole stack as JSON."),
        "backup": ("stacks", "Copy the stack safely while it is in use."),
        "stack": ("stacks", "List and delete stacks."),
        "audit": ("audit", "Export the audit trail."),
        "serve": ("serve", "Serve the HTTP API, and MCP over HTTP."),
        "key": ("keys", "Create, list and revoke API keys."),
    },
    "Called by agents": {
        "mcp": ("mcp", "Serve MCP on standard input and output."),
        "hook": ("hook", "Handle one event from a client."),
    },
}
_MODULES = {name: entry[0] for section in COMMANDS.values() for name, entry in section.items()}


class _Root(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            return None
        if cmd_name not in self.commands:
            module = importlib.import_module(f"memstrata.cli.{_MODULES[cmd_name]}")
            for value in vars(module).values():
                if isinstance(value, click.Command) and value.name == cmd_name:
                    self.add_command(add_shared_options(value))
                    break
        return self.commands[cmd_name]

    def resolve_command(self, ctx: click.Context, args: list[str]) -> Any:
        """Click looks for a near name only among the commands that are loaded."""
        if args[0] not in _MODULES and not args[0].startswith("-") and not ctx.resilient_parsing:
            from difflib import get_close_matches

            near = get_close_matches(args[0], [*_MODULES, "long-term consolidate"], n=1)
            hint = f" Did you mean '{near[0]}'?" if near else ""
            ctx.fail(f"No such command {args[0]!r}.{hint}")
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """Written before the options, in `format_options`."""

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, _MODULES))
        for title, section in COMMANDS.items():
            with formatter.section(title):
                formatter.write_dl([(name.ljust(width), e[1]) for name, e in section.items()])
        super().format_options(ctx, formatter)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with telling(say):
                return super().invoke(ctx)
        except click.NoSuchOption as error:
            params = error.ctx.command.params if error.ctx else []
            if not any(isinstance(param, click.Argument) for param in params):
                raise
            hint = "If it is text, put -- before it, after any options."
            raise click.UsageError(f"{error.format_message()}\n{hint}", error.ctx) from None
        except MemstrataError as error:
            say(f"Error: {error}")
            ctx.exit(error.exit_code)


@click.group(
    "memstrata",
    cls=_Root,
    params=[*shared_options(hidden=False)],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="memstrata", message="%(package)s %(version)s")
def root() -> None:
    """Memory for AI agents: it remembers, returns the right part, and lets the rest fade."""


def run() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        root(prog_name="memstrata")
    except Exception as error:
        if os.environ.get("MEMSTRATA_DEBUG"):
            raise
        say(f"Error: {type(error).__name__}: {error} (set MEMSTRATA_DEBUG=1 for a traceback)")
        sys.exit(1)
