"""The `model` commands."""

from typing import Any

import click

from memstrata.api.choices import Provider
from memstrata.cli.support import json_option, out, out_json, say, stack
from memstrata.core.binding import Binding

NO_MODEL = "No language model is bound. Bind one with: memstrata model set PROVIDER NAME"


@click.group()
def model() -> None:
    """Choose the language model that `process` and `chat` use."""


@model.command("set")
@click.argument("provider")
@click.argument("name")
@click.option("--base-url", metavar="URL", help="Where it is served, if not at the usual address.")
@click.option("--key-env", metavar="VARIABLE", help="The environment variable that holds the key.")
@click.option("--context", "size", type=int, metavar="TOKENS", help="The size of its context.")
@click.option("--timeout", type=float, metavar="SECONDS", help="How long to wait.  [default: 300]")
@click.option("--retries", type=int, help="After a time-out, 429 or 5xx.  [default: 2]")
@json_option
def set_model(
    provider: Provider, name: str, size: int | None, as_json: bool, **options: Any
) -> None:
    """Bind the model NAME. PROVIDER is openai, anthropic, ollama or llama.cpp.

    For any other OpenAI-compatible server, give openai and --base-url. Keys are read from the
    environment and never stored. OPENAI_API_KEY and ANTHROPIC_API_KEY go to their own provider
    only; another address gets the key that --key-env names, or none.

    In the default stack this binds the model for every stack that has none of its own.
    """
    _print(stack().model_set(provider, name, context=size, **options), as_json)
    say("From now on memories are sent to this model, also by upkeep in the background.")


@model.command()
@json_option
def show(as_json: bool) -> None:
    """Show the bound model. No request is sent."""
    _print(stack().model_show(), as_json)


@model.command()
@json_option
def clear(as_json: bool) -> None:
    """Unbind the model."""
    was = stack().model_clear()
    if as_json:
        out_json(was)
    else:
        out(f"Unbound {was.name}." if was else "No language model was bound.")


def _print(bound: Binding | None, as_json: bool) -> None:
    if as_json:
        out_json(bound)
    elif bound is None:
        out(NO_MODEL)
    else:
        out(f"Model:    {bound.name} ({bound.provider})")
        out(f"Address:  {bound.base_url}")
        out(f"Key:      {f'from {bound.key_env}' if bound.key_env else 'none is sent'}")
        out(f"Context:  {bound.context:,} tokens")
    if bound and bound.problem:
        say(f"It cannot be used yet: {bound.problem}.")
