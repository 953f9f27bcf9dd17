"""The connection to a server. All text is redacted before it is sent.

It is built on `http.client`, which a hook imports in a third of the time of a fuller library. That
also follows no redirect and takes no proxy from the environment, so the key goes to one host.
"""

import http.client
import inspect
import json
import math
import os
import threading
import time
from collections.abc import Mapping
from concurrent.futures import Future
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import urlsplit

from memstrata.core.remote import wire
from memstrata.core.remote.address import Address
from memstrata.core.remote.calls import Call
from memstrata.domain import errors, limits
from memstrata.domain.errors import LimitError, MemstrataError, ServerError, TimedOutError
from memstrata.domain.quoting import one_line
from memstrata.text.redaction import redact

if TYPE_CHECKING:
    from ssl import SSLContext

    from memstrata.core.context import Context

ERROR_HEADER = "X-Memstrata-Error"
"""Names the class of an error. It also tells the server's own refusal from a proxy's."""

_REUSE_SECONDS = 2
"""Well within the five for which the server keeps an idle connection."""
_NAMES = ("conversation", "id", "ref", "turn", "agent", "stored_as")


class _Reply(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    body: bytes


class Link:
    """Safe across threads. `timeout` is the seconds that one call may take in all."""

    def __init__(self, address: Address, timeout: float) -> None:
        self.address = address
        self.timeout = timeout
        self.deadline = math.inf
        """By `time.monotonic`: no call goes on after it."""
        self._idle: list[tuple[int, float, http.client.HTTPConnection]] = []

    def call(self, ctx: "Context", call: Call, args: tuple[Any, ...], kwargs: Any) -> Any:
        names = list(inspect.signature(call.function).parameters)[1:]
        arguments = {
            name: wire.packed(value) if name in call.verbatim else wire.packed(value, _safe, name)
            for name, value in {**dict(zip(names, args, strict=False)), **kwargs}.items()
        }
        caller = {"place": wire.packed(ctx.place), "author": ctx.author, "user": ctx.end_user}
        body = wire.dumps({**caller, "arguments": arguments})
        if len(body) > limits.BODY_BYTES:
            raise _too_large()
        reply = self._post(f"/v1/calls/{call.name}", body)
        try:
            if reply.status != 200:
                raise self._refusal(reply)
            answer = wire.loads(reply.body, wire.types_in(call.function, result=True))
            result, notices = answer["result"], answer["notices"]
        except MemstrataError:
            raise
        except (LookupError, TypeError, ValueError):
            raise self._strange(reply) from None
        for message, is_warning in notices:
            ctx.listener(message, is_warning)
        return result

    def close(self) -> None:
        with suppress(IndexError):
            while True:
                self._idle.pop()[-1].close()

    def _post(self, path: str, body: bytes) -> _Reply:
        """Only a call that was turned away for its rate is sent again: any other may have run."""
        deadline = min(self.deadline, time.monotonic() + self.timeout)
        while True:
            reply = self._post_by(deadline, path, body)
            wait = reply.headers.get("Retry-After", "")
            if reply.status != 429 or not wait.isdecimal():
                return reply
            if time.monotonic() + (seconds := max(1, int(wait))) >= deadline:
                return reply
            time.sleep(seconds)

    def _post_by(self, deadline: float, path: str, body: bytes) -> _Reply:
        """A socket's timeout covers neither the name lookup nor a reply that trickles."""
        reply: Future[_Reply] = Future()

        def exchange() -> None:
            try:
                reply.set_result(self._exchange(path, body, seconds))
            except Exception as error:  # noqa: BLE001 (it is raised in the caller's thread)
                reply.set_exception(error)

        try:
            if (seconds := deadline - time.monotonic()) <= 0:
                raise TimeoutError
            threading.Thread(target=exchange, daemon=True).start()
            return reply.result(seconds)
        except TimeoutError:
            raise TimedOutError(
                f"{self.address.url} did not answer in time; a write may still take effect"
            ) from None
        except (OSError, http.client.HTTPException) as error:
            cause = one_line(getattr(error, "strerror", None) or str(error), 200)
            raise ServerError(f"cannot reach {self.address.url}: {cause}") from None

    def _exchange(self, path: str, body: bytes, seconds: float) -> _Reply:
        connection = self._connection()
        connection.timeout = seconds
        headers = {
            "Authorization": f"Bearer {self.address.key}",
            "Content-Type": "application/json",
        }
        try:
            if connection.sock:
                connection.sock.settimeout(seconds)
            connection.request("POST", urlsplit(self.address.url).path + path, body, headers)
            response = connection.getresponse()
            reply = _Reply(response.status, response.headers, response.read())
        except BaseException:
            connection.close()
            raise
        self._idle.append((os.getpid(), time.monotonic(), connection))
        return reply

    def _connection(self) -> http.client.HTTPConnection:
        with suppress(IndexError):
            while True:
                # After a fork, two processes would read each other's replies.
                process, since, connection = self._idle.pop()
                is_fresh = process == os.getpid() and time.monotonic() - since < _REUSE_SECONDS
                if is_fresh and not _has_closed(connection):
                    return connection
                connection.close()
        url = urlsplit(self.address.url)
        if url.scheme == "http":
            return http.client.HTTPConnection(url.netloc)
        return http.client.HTTPSConnection(url.netloc, context=self._tls)

    @cached_property
    def _tls(self) -> "SSLContext":
        import ssl

        import truststore

        return truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)

    def _refusal(self, reply: _Reply) -> MemstrataError:
        kinds: Mapping[str, Any] = vars(errors)
        kind = kinds[reply.headers.get(ERROR_HEADER, "")]
        if not issubclass(kind, MemstrataError):
            return self._strange(reply)
        error: MemstrataError = kind(one_line(json.loads(reply.body)["error"]["message"], 1000))
        return error

    def _strange(self, reply: _Reply) -> ServerError:
        return ServerError(
            f"{self.address.url} gave a reply (HTTP {reply.status}) that this version of memstrata"
            " does not know; check the URL, and that the server is running and up to date"
        )


def _has_closed(connection: http.client.HTTPConnection) -> bool:
    """An idle connection has something to read only if the other end has left."""
    import selectors

    if connection.sock is None:
        return True
    with selectors.DefaultSelector() as selector:
        selector.register(connection.sock, selectors.EVENT_READ)
        return bool(selector.select(0))


def _safe(text: str, field: object) -> str:
    if len(text) > limits.BODY_BYTES:
        raise _too_large()
    if (redacted := redact(text)) == text or field not in _NAMES:
        return redacted
    from memstrata.domain.names import stored_name

    # Two names that differ only in what looks like a secret must stay two.
    return stored_name(text)


def _too_large() -> LimitError:
    size = limits.describe(limits.BODY_BYTES)
    return LimitError(
        f"this is over the limit of {size} for one call to a server; send it in parts"
    )
