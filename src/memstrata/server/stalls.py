"""Dropping clients that hold a connection and neither send their request nor read its reply."""

import asyncio

import h11
from uvicorn.protocols.http.h11_impl import H11Protocol

SECONDS = 10.0
LEAST_BYTES = 16 * 1024
"""A client that the server waits for must move this much in each period of `SECONDS`."""


class WatchedProtocol(H11Protocol):
    """uvicorn itself times only the silence after a reply, and any one byte ends that."""

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._start_period()

    def connection_lost(self, exc: Exception | None) -> None:
        self._timer.cancel()
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        # The rest of a refused request is thrown away, so sending it is no progress.
        if self.conn.our_state is not h11.DONE:
            self._received += len(data)
        super().data_received(data)

    def _start_period(self) -> None:
        self._received, self._unsent = 0, self.transport.get_write_buffer_size()
        self._waited = self._waiting()
        self._timer = self.loop.call_later(SECONDS, self._end_period)

    def _end_period(self) -> None:
        moved = self._received + abs(self._unsent - self.transport.get_write_buffer_size())
        if self._waited and self._waited == self._waiting() and moved < LEAST_BYTES:
            self.transport.abort()
        else:
            self._start_period()

    def _waiting(self) -> tuple[object, object] | None:
        """The request and the part of it that the client owes. None while the delay is ours."""
        theirs = self.conn.their_state
        held_back = self.flow.read_paused or self.conn.they_are_waiting_for_100_continue
        owes_request = theirs in (h11.IDLE, h11.SEND_BODY) and not held_back
        unread = self.transport.get_write_buffer_size()
        return (self.cycle, theirs) if owes_request or unread else None
