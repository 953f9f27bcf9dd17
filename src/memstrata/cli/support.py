"""What commands share: the open stack, common options, questions and printing."""

import json
import math
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Any, TypeVar

import click

from memstrata.core.context import Context
from memstrata.core.opening import missing_stack, open_context
from memstrata.core.remote.opening import where_chosen
from memstrata.domain import limits
from memstrata.domain.errors import LimitError, UsageError
from memstrata.domain.kinds import KINDS
from memstrata.domain.memory import Memory
from memstrata.domain.quoting import LOW_TRUST, file_name, one_line, printable, replacement_note
from memstrata.domain.times import local_day

if TYPE_CHECKING:
    from memstrata import Client, Memstrata

F = TypeVar("F", bound=Callable[..., Any])

_COMMAND_WORDS = ("list", "ls", "show", "get", "delete", "remove", "search", "capture", "process")


def _note_option(ctx: click.Context, option: click.Parameter, value: object) -> None:
    if value is not None:
        ctx.meta[f"memstrata.{option.name}"] = value


def shared_options(*, hidden: bool) -> list[click.Option]:
    """Options that are accepted before or after any subcommand."""
    common: dict[str, Any] = {"expose_value": False, "callback": _note_option, "hidden": hidden}
    return [
        click.Option(["-s", "--stack"], metavar="NAME", help="The stack to use.", **common),
        click.Option(["--workspace"], metavar="DIR", help="The project's folder.", **common),
        click.Option(
            ["--as", "acting"],
            type=click.Choice(["user", "model"], case_sensitive=False),
            help="Who is writing. A model cannot overwrite the user's memories.",
            **common,
        ),
    ]


def add_shared_options(command: click.Command) -> click.Command:
    taken = {flag for option in command.params for flag in option.opts}
    command.params += [
        shared for shared in shared_options(hidden=True) if not taken & set(shared.opts)
    ]
    if isinstance(command, click.Group):
        for subcommand in command.commands.values():
            add_shared_options(subcommand)
    return command


def context(
    default_workspace: str | None = None, wait: float = math.inf, *, local: bool = False
) -> Context:
    """The stack that the running command was pointed at, closed when the command ends.

    With `local` it is this machine's, even where a server is set.
    """
    running = click.get_current_context()
    meta = running.meta
    if "memstrata.context" not in meta:
        opened = open_context(
            meta.get("memstrata.stack"),
            meta.get("memstrata.workspace", default_workspace),
            listener=lambda message, warning: say(message),
            wait=wait,
        )
        opened = opened if local else where_chosen(opened)
        running.find_root().call_on_close(opened.close)
        meta["memstrata.context"] = opened.acting_as(meta.get("memstrata.acting"))
    return meta["memstrata.context"]  # type: ignore[no-any-return]


def stack(*, local: bool = False) -> "Memstrata":
    """The library on that stack. Commands call it, so that Python can do all that they do."""
    from memstrata.api.stack import stack_of

    return stack_of(context(local=local))


def client() -> "Client":
    """What the everyday commands call."""
    return stack()


class DefaultGroup(click.Group):
    """A group such as `raw`, where words that name no subcommand are meant for `add`."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if not args or args[0] in ctx.help_option_names:
            return super().parse_args(ctx, args)
        options = (
            param for param in self.commands["add"].params if isinstance(param, click.Option)
        )
        valued = {flag for option in options if not option.is_flag for flag in option.opts}
        at = 0
        while at < len(args) and args[at].startswith("-") and args[at] not in ("-", "--"):
            at += 2 if args[at] in valued else 1
        if at < len(args) and args[at] in self.commands:
            return super().parse_args(ctx, [args[at], *args[:at], *args[at + 1 :]])
        if at < len(args):
            refuse_command_as_text(args[at:], self.commands, f"{self.name} add")
        return super().parse_args(ctx, ["add", *args])


def refuse_command_as_text(words: Sequence[str], commands: Iterable[str], way_round: str) -> None:
    """Stop `note list` or `goal lst` from being stored as a memory."""
    if len(words) > 2 or not re.fullmatch(r"[a-z]{2,10}", words[0]):
        return
    from difflib import get_close_matches

    mistyped = len(words) == 1 and get_close_matches(words[0], commands, cutoff=0.75)
    if mistyped or words[0] in _COMMAND_WORDS:
        raise click.UsageError(
            f"{words[0]!r} is not a command here; see `memstrata list` and `memstrata show`."
            f" To store it as text, use `memstrata {way_round}`"
        )


def combined(*decorators: Callable[[F], F]) -> Callable[[F], F]:
    """Several options as one decorator, listed in the order given."""

    def decorate(function: F) -> F:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return decorate


class _ScopeFlag(click.Option):
    """Click lets the last of two flags for one value win; here that would be a silent mistake."""

    def handle_parse_result(self, ctx: click.Context, opts: Any, args: list[str]) -> Any:
        if self.name in opts:
            if ctx.params.get("scope"):
                raise click.UsageError("give only one of the scope flags", ctx)
            ctx.params["scope"] = self.flag_value
        ctx.params.setdefault("scope", None)
        return None, args


def scope_flag(flag: str, scope: str, help: str) -> Callable[[F], F]:
    """A flag that sets the command's `scope` argument, which is otherwise None."""
    name = f"only_{scope}"
    return click.option(flag, name, cls=_ScopeFlag, flag_value=scope, expose_value=False, help=help)


def scope_options(function: F) -> F:
    """`--project` and `--global`, for a write."""
    return combined(
        scope_flag("--project", "project", "Store it for this project."),
        scope_flag("--global", "global", "Store it for every project."),
    )(function)


def reach_options(function: F) -> F:
    """`--project`, `--global` and `--all-projects`, for a read."""
    return combined(
        scope_flag("--project", "project", "Only this project's."),
        scope_flag("--global", "global", "Only global ones."),
        scope_flag("--all-projects", "everywhere", "Other projects' too."),
    )(function)


def json_option(function: F) -> F:
    return click.option("--json", "as_json", is_flag=True, help="Print JSON.")(function)


def entry_options(function: F) -> F:
    """The options of `entries.Options`, and `--json`."""
    return combined(
        scope_options,
        click.option("--tag", "-t", "tags", multiple=True, help="A tag; may be repeated."),
        click.option("--importance", type=float, help="From 0 to 1."),
        click.option("--confidence", type=float, help="From 0 to 1."),
        click.option("--protect", "protected", is_flag=True, help="Never let it fade."),
        click.option("--derived-from", metavar="ID", multiple=True, help="A source memory."),
        click.option("--date", "occurred_at", metavar="DATE", help="When it happened."),
        json_option,
    )(function)


def text_from(words: Iterable[str]) -> str:
    """The words of a text argument, or standard input for a lone `-`."""
    text = " ".join(words)
    if text != "-":
        return text
    from memstrata.core.formats.decoding import decode

    # Four times over, since UTF-16 and UTF-32 take more bytes for the same text.
    data = sys.stdin.buffer.read(4 * limits.MEMORY_BYTES + 1)
    if len(data) > 4 * limits.MEMORY_BYTES:
        limit = limits.describe(limits.MEMORY_BYTES)
        raise LimitError(f"the text is over the limit of {limit}; use `memstrata ingest`")
    return decode(data, "standard input")


def confirm(question: str, *, given: bool, flag: str = "--yes") -> None:
    """Go on only if the flag was `given` or the user says yes."""
    if given:
        return
    if not sys.stdin.isatty():
        raise UsageError(f"{question} There is no terminal to ask on; pass {flag} to go ahead")
    if not click.confirm(printable(question), err=True):
        raise UsageError("cancelled; nothing was changed")


def out(text: str = "") -> None:
    """Print a result."""
    click.echo(printable(text))


def say(text: str) -> None:
    """Print a notice."""
    click.echo(printable(advice(text)), err=True)


def advice(text: str) -> str:
    """`text` with any `-s` that was given added to its commands, so that they can be pasted."""
    running = click.get_current_context(silent=True)
    name = running.meta.get("memstrata.stack") if running else None
    if not name or not re.fullmatch(r"[\w.-]+", name):
        return text
    return re.sub(r"(?<=[`:]) ?memstrata (?!-s |--stack |stack )", rf"\g<0>-s {name} ", text)


def note_missing_stack() -> None:
    """A mistyped name would else look like an empty stack."""
    if name := missing_stack(context()):
        say(f"There is no stack named {name} yet; see `memstrata stack list`.")


def out_json(value: object) -> None:
    """Print JSON; anything in it with a `to_dict` is printed as that."""
    out(json.dumps(_plain(value), ensure_ascii=False, indent=2))


def _plain(value: object) -> object:
    if hasattr(value, "to_dict"):
        return _plain(value.to_dict())
    if isinstance(value, dict):
        return {name: _plain(item) for name, item in value.items()}
    return [_plain(item) for item in value] if isinstance(value, list | tuple) else value


def summary(memory: Memory, width: int = 100, text: str | None = None) -> str:
    """A memory on one line; `text` stands in for its own."""
    notes: list[str] = [memory.scope] if memory.scope == "global" else []
    if memory.author == "file":
        notes.append(f"from {one_line(file_name(memory.file or 'a file'))}")
    notes += [LOW_TRUST] if not memory.trusted else []
    status = memory.details.get("status", "active")
    notes += [status] if status != "active" else []
    notes += [memory.state] if memory.state != "active" else []
    notes += [replacement_note(memory)] if memory.superseded_by else []
    text = text or memory.text
    said = f"{memory.speaker}: {text}" if memory.speaker else text
    tail = f"  ({', '.join(notes)})" if notes else ""
    date = local_day(memory.occurred_at)
    return f"{memory.short_id}  {date}  {memory.kind}  {one_line(said, width)}{tail}"


def out_memory(memory: Memory, as_json: bool) -> None:
    if as_json:
        out_json(memory)
    else:
        out(summary(memory))


def out_memories(memories: list[Memory], as_json: bool, empty: str = "Nothing found.") -> None:
    if as_json:
        out_json(memories)
    elif memories:
        out("\n".join(map(summary, memories)))
    else:
        say(empty)


def heading(title: str) -> str:
    return f"{title}\n{'=' * 60}"


def bar(fraction: float, cells: int = 5) -> str:
    filled = round(fraction * cells)
    return f"[{'█' * filled}{'░' * (cells - filled)}]"


KIND_HELP = f"One of: {', '.join(KINDS)}."


@contextmanager
def progress_bar(description: str) -> Iterator[Callable[[int, int | None], None]]:
    """Yield `progress(done, total)`, which draws on standard error if that is a terminal."""
    if not sys.stderr.isatty():
        yield lambda done, total: None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as drawn:
        task = drawn.add_task(description, total=None)
        yield lambda done, total: drawn.update(task, completed=done, total=total)


@contextmanager
def progress_bars() -> Iterator[Callable[[str, int, int | None], None]]:
    """Yield `progress(step, done, total)`, which draws a bar for each step in turn."""
    with ExitStack() as shown:
        bars = {}

        def progress(step: str, done: int, total: int | None) -> None:
            if step not in bars:
                shown.close()
                bars[step] = shown.enter_context(progress_bar(step.capitalize()))
            bars[step](done, total)

        yield progress
