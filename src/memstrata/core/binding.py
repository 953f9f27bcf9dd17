"""Binding a language model: an endpoint in `config.toml`, or a function for one open stack."""

import os
from collections.abc import Callable
from dataclasses import asdict, dataclass, field, replace
from importlib.util import find_spec
from typing import Any, NamedTuple

from memstrata.core.context import Context
from memstrata.domain import validation
from memstrata.domain.errors import InferenceRequiredError, UsageError
from memstrata.llm.dialogue import Backend
from memstrata.llm.endpoint import LEAST_CONTEXT, SMALL_CONTEXT, Endpoint
from memstrata.llm.language import LanguageModel, callable_backend
from memstrata.settings import DEFAULT_STACK, Settings

_INSTALL = "install memstrata with its `llm` extra"


class Binding(NamedTuple):
    """The bound model. It names the variable that holds the key, and never the key."""

    provider: str
    name: str
    context: int
    base_url: str | None = None
    key_env: str | None = None
    problem: str | None = None
    """What keeps it from being used, as far as can be told without a request."""

    def to_dict(self) -> dict[str, Any]:
        return self._asdict()


@dataclass
class _Bound:
    function: tuple[Binding, Backend] | None = None
    clients: dict[tuple[Endpoint, str, str | None], Backend] = field(default_factory=dict)


def set_model(
    ctx: Context,
    provider: str | Callable[[str], object],
    name: str | None = None,
    *,
    base_url: str | None = None,
    key_env: str | None = None,
    context: int | None = None,
    timeout: float | None = None,
    retries: int | None = None,
) -> Binding:
    """Bind the model `name` of `openai`, `anthropic`, `ollama` or `llama.cpp`, and save that.

    `provider` may instead be a function from a prompt to a reply, which is bound until the
    instance is dropped. `key_env` names the environment variable that holds the key.
    """
    ctx.require_user("choose the language model")
    size = context if context is None else validation.count(context, "the context", LEAST_CONTEXT)
    options = {"base_url": base_url, "key_env": key_env, "timeout": timeout, "retries": retries}
    given: dict[str, Any] = {
        option: value for option, value in options.items() if value is not None
    }
    if callable(provider):
        if given:
            raise UsageError(f"{min(given)} is for an endpoint, not for a function")
        called = name or getattr(provider, "__name__", type(provider).__name__)
        binding = Binding("python", called, size or SMALL_CONTEXT)
        ctx.shared(_Bound).function = binding, callable_backend(provider)
        return binding
    spelled = validation.label(provider, "the provider").lower()
    spelled = "llama.cpp" if spelled in ("llamacpp", "llama-cpp", "llama_cpp") else spelled
    if name is None:
        raise UsageError("give the model's name after its provider, such as: ollama llama3.2")
    for option in given.keys() & {"base_url", "key_env"}:
        given[option] = validation.storable(given[option], option).strip()
    endpoint = Endpoint(spelled, name, context=size or 0, **given)
    if endpoint.names_a_loose_key:
        endpoint = replace(endpoint, base_url=endpoint.url)
    # Every value is written, so that no key meant for an earlier address is left in force.
    _save(ctx, asdict(endpoint))
    return _described(endpoint)


def show_model(ctx: Context) -> Binding | None:
    """The bound model, or None."""
    if function := ctx.shared(_Bound).function:
        return function[0]
    endpoint = _endpoint(ctx)
    return _described(endpoint) if endpoint.provider else None


def clear_model(ctx: Context) -> Binding | None:
    """Unbind the model and return what it was. A function is unbound without touching settings."""
    ctx.require_user("choose the language model")
    was = show_model(ctx)
    if ctx.shared(_Bound).function:
        ctx.shared(_Bound).function = None
    elif was:
        # An empty provider, where no value at all would let the default stack's show through.
        _save(ctx, dict.fromkeys(asdict(Endpoint())) | {"provider": ""})
    return was


def bound_model(ctx: Context) -> LanguageModel | None:
    """A handle with its own count of tokens, or None if no model is bound.

    A model that is bound but lacks its key or its SDK is an `InferenceRequiredError`.
    """
    bound = ctx.shared(_Bound)
    if function := bound.function:
        return LanguageModel(function[0].name, function[0].context, function[1])
    endpoint = _endpoint(ctx)
    if not endpoint.provider:
        return None
    identity = endpoint, endpoint.url, endpoint.key()
    if identity not in bound.clients:
        bound.clients[identity] = _connect(ctx, endpoint)
    return LanguageModel(endpoint.name, endpoint.context_tokens, bound.clients[identity])


def required_model(ctx: Context, work: str, instead: str = "") -> LanguageModel:
    """`bound_model` for `work`, such as "chat", that cannot be done without one."""
    if model := bound_model(ctx):
        return model
    raise InferenceRequiredError(
        f"{work} needs a language model, and none is bound. Bind one with `memstrata model set`"
        + (instead and f"; {instead}")
    )


def _endpoint(ctx: Context) -> Endpoint:
    # A server that has run for days must stop sending text as soon as the model is cleared.
    return Settings(ctx.settings.path, ctx.stack).section("model", Endpoint)


def _save(ctx: Context, values: dict[str, Any]) -> None:
    from memstrata.core.configuring import configure

    table = ("model",) if ctx.stack == DEFAULT_STACK else ("stacks", ctx.stack, "model")
    if ctx.stack == DEFAULT_STACK:
        # A stack's own key stays with the address that the stack has inherited so far.
        for stack, own in ctx.settings.stacks_with("model").items():
            if own.get("key_env"):
                was = _endpoint(replace(ctx, stack=stack))
                address = {"provider": was.provider, "name": was.name, "base_url": was.base_url}
                configure(ctx, ("stacks", stack, "model"), address)
    configure(ctx, table, values)
    ctx.shared(_Bound).function = None


def _described(endpoint: Endpoint) -> Binding:
    variable, problem = endpoint.key_variable, None
    if find_spec(endpoint.protocol) is None:
        problem = f"the {endpoint.protocol} package is missing; {_INSTALL}"
    elif variable and not os.environ.get(variable):
        problem = f"{variable} is not set"
    return Binding(
        endpoint.provider, endpoint.name, endpoint.context_tokens, endpoint.url, variable, problem
    )


def _connect(ctx: Context, endpoint: Endpoint) -> Backend:
    if problem := _described(endpoint).problem:
        raise InferenceRequiredError(f"{endpoint.name} cannot be used: {problem}")
    if endpoint.protocol == "anthropic":
        from memstrata.llm.anthropic_chat import AnthropicChat

        return AnthropicChat(endpoint)
    from memstrata.llm.openai_chat import OpenAIChat

    return OpenAIChat(endpoint, ctx.warn)
