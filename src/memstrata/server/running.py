"""Listening on a port, and running an app there until it is stopped."""

import ipaddress
import logging
import os
import socket

import uvicorn
from fastapi import FastAPI

from memstrata.domain.errors import MemstrataError
from memstrata.server.stalls import WatchedProtocol

_SECONDS_TO_FINISH = 10


def listen(host: str, port: int, flags: str = "--port") -> socket.socket:
    """Bind first, so that the address can be printed, and a taken port is one clear error."""
    try:
        family, kind, protocol, _, address = socket.getaddrinfo(
            host, port, type=socket.SOCK_STREAM
        )[0]
        bound = socket.create_server(address, family=family, backlog=2048)
    except (OSError, UnicodeError) as error:
        number = getattr(error, "errno", None) or 0
        cause = os.strerror(number) if number > 0 else "it is not an address"
        raise MemstrataError(
            f"cannot listen on {host}, port {port}: {cause}; choose another with {flags}"
        ) from None
    # asyncio turns off Nagle's algorithm, and its 40 ms a reply, only if the socket says it is TCP.
    return socket.socket(family, kind, protocol, bound.detach())


def is_loopback(listening: socket.socket) -> bool:
    return ipaddress.ip_address(listening.getsockname()[0]).is_loopback


def url_of(listening: socket.socket) -> str:
    host, port = listening.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def server_for(app: FastAPI) -> uvicorn.Server:
    # No access log: a query string may hold the words of a memory.
    config = uvicorn.Config(
        app,
        log_level=logging.WARNING,
        access_log=False,
        server_header=False,
        http=WatchedProtocol,
        ws="none",
        timeout_graceful_shutdown=_SECONDS_TO_FINISH,
    )
    return uvicorn.Server(config)
