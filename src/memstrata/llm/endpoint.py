"""Where a language model is served, and which key may be sent there."""

import os
import re
from dataclasses import dataclass
from types import ModuleType
from typing import Any, ClassVar, Literal, NamedTuple
from urllib.parse import urlsplit

from memstrata.domain import validation
from memstrata.domain.errors import InferenceRequiredError, UsageError

SMALL_CONTEXT = 4096
"""Assumed of a server that we know nothing about; it is Ollama's default."""
LEAST_CONTEXT = 1024


class Provider(NamedTuple):
    protocol: Literal["openai", "anthropic"]
    url: str
    context: int = SMALL_CONTEXT
    variables: str = ""
    """The prefix of the provider's own environment variables."""


PROVIDERS = {
    "openai": Provider("openai", "https://api.openai.com/v1", 128_000, "OPENAI"),
    "anthropic": Provider("anthropic", "https://api.anthropic.com", 200_000, "ANTHROPIC"),
    "ollama": Provider("openai", "http://localhost:11434/v1"),
    "llama.cpp": Provider("openai", "http://localhost:8080/v1"),
}


@dataclass(frozen=True)
class Endpoint:
    """The `[model]` settings. An empty text or a zero stands for the provider's default."""

    BELONGS_TO: ClassVar = {"provider": {"base_url", "key_env"}, "base_url": {"key_env"}}

    provider: str = ""
    name: str = ""
    base_url: str = ""
    key_env: str = ""
    context: int = 0
    timeout: float = 300.0
    retries: int = 2

    def __post_init__(self) -> None:
        if not self.provider:
            return
        if self.provider not in PROVIDERS:
            known = ", ".join(PROVIDERS)
            raise UsageError(f"unknown provider {self.provider!r}; choose one of: {known}")
        if validation.label(self.name, "the model's name") != self.name:
            raise UsageError("the model's name looks like a key, or has stray white space")
        # These messages repeat nothing, since what was given may be a secret.
        if not re.fullmatch(r"([A-Z_][A-Z0-9_]*)?", self.key_env):
            raise UsageError(
                "give the name of the environment variable that holds the key, such as"
                " MY_API_KEY, and not the key: keys are never stored"
            )
        if self.base_url:
            _check_url(self.base_url)
        if self.context:
            validation.count(self.context, "the context", low=LEAST_CONTEXT)
        validation.number(self.timeout, "the timeout", low=0.01, high=86_400)
        validation.count(self.retries, "retries", low=0, high=10)

    @property
    def protocol(self) -> str:
        return PROVIDERS[self.provider].protocol

    @property
    def url(self) -> str:
        """The address as its SDK wants it, however much of the path was typed."""
        given = (self.base_url or self._home).rstrip("/")
        if self.protocol == "anthropic":
            return given.removesuffix("/messages").removesuffix("/v1")
        given = given.removesuffix("/chat/completions")
        return given if urlsplit(given).path else f"{given}/v1"

    @property
    def _home(self) -> str:
        provider = PROVIDERS[self.provider]
        moved = provider.variables and os.environ.get(f"{provider.variables}_BASE_URL")
        return moved or provider.url

    @property
    def at_home(self) -> bool:
        """Whether this is the provider's own service: the only place that its key may go."""
        here, home = urlsplit(self.url), urlsplit(self._home)
        return bool(PROVIDERS[self.provider].variables) and here[:2] == home[:2]

    @property
    def context_tokens(self) -> int:
        return self.context or (PROVIDERS[self.provider].context if self.at_home else SMALL_CONTEXT)

    @property
    def key_variable(self) -> str | None:
        own = f"{PROVIDERS[self.provider].variables}_API_KEY" if self.at_home else None
        return self.key_env or own

    @property
    def names_a_loose_key(self) -> bool:
        """Whether a key of the user's choice would follow wherever the environment points."""
        own = PROVIDERS[self.provider].variables
        return bool(own and not self.base_url and self.key_env not in ("", f"{own}_API_KEY"))

    def key(self) -> str | None:
        if self.key_variable is None:
            return None
        if self.names_a_loose_key and self._home != PROVIDERS[self.provider].url:
            raise InferenceRequiredError(
                f"the environment points {self.provider} at another address, and {self.key_env}"
                " was not set up for it; run `memstrata model set` again, with --base-url"
            )
        key = os.environ.get(self.key_variable, "").strip()
        if not key:
            raise InferenceRequiredError(f"{self.name} needs a key; set {self.key_variable}")
        if not re.fullmatch(r"[!-~]+", key):
            raise UsageError(
                f"{self.key_variable} holds characters that cannot be in a key; set it again"
            )
        return key

    def transport_options(self) -> dict[str, Any]:
        """Keys and memories follow no redirect, and take no proxy to a server on this machine."""
        local = re.fullmatch(r"localhost|127(\.\d+){3}|::1", urlsplit(self.url).hostname or "")
        return {"follow_redirects": False, "trust_env": not local or self.url.startswith("https")}

    def client_options(self, sdk: ModuleType) -> dict[str, Any]:
        """Arguments for either SDK's client that leave it nothing to take from the environment."""
        headers = {}
        if not self.at_home:
            ambient = os.environ.get(f"{self.protocol.upper()}_CUSTOM_HEADERS", "").splitlines()
            names = [line.partition(":")[0].strip() for line in ambient if ":" in line]
            headers = dict.fromkeys([*names, "OpenAI-Organization", "OpenAI-Project"], sdk.omit)
        key = self.key() or "none"
        return {
            "api_key": key,
            "base_url": self.url,
            "timeout": self.timeout,
            "max_retries": self.retries,
            "default_headers": headers | {"Authorization": f"Bearer {key}"},
        }


def _check_url(url: str) -> None:
    try:
        parts = urlsplit(url)
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if not valid or re.search(r"\s", url) or not url.isprintable():
        raise UsageError("the base URL must look like http://localhost:8000/v1")
    if "@" in parts.netloc or parts.query or parts.fragment:
        raise UsageError(
            "the base URL must hold no password or query, since it is stored; put a key in an"
            " environment variable and name that with --key-env"
        )
