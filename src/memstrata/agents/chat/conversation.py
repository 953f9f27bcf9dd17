"""One conversation with a language model, in which every request carries the memories."""

import json
import threading
from typing import Protocol

from memstrata.agents.chat.history import Quotes, size
from memstrata.agents.chat.toolbox import Toolbox
from memstrata.capture.ingest import ingest
from memstrata.core.binding import required_model
from memstrata.core.context import Context
from memstrata.domain import validation
from memstrata.domain.budget import MIN_BUDGET, tokens
from memstrata.domain.errors import LimitError, ModelError
from memstrata.domain.memory import new_id
from memstrata.domain.quoting import one_line
from memstrata.llm.dialogue import Message, Reply
from memstrata.recall.injection import injector

_INSTRUCTIONS = (
    "You are a helpful assistant with a memory of this user and their project. Use the stored"
    " memories where they bear on the question, and search for more before saying that you do not"
    " know. You cannot store anything: the user does that with /memory add."
)
_MOST_REQUESTS = 8
_REMARKS = {"cut_off": "The reply was cut off.", "refused": "The model refused to answer."}


class CancelledError(Exception):
    """The user stopped the turn."""


class Audience(Protocol):
    def stream(self, piece: str) -> None:
        """Add to the reply."""

    def end_line(self) -> None:
        """End the reply's last line, if it is still open."""


class Conversation:
    """A turn that fails or is cancelled leaves the conversation as it was."""

    def __init__(self, ctx: Context, *, capture: bool = False) -> None:
        self._ctx = ctx
        self._capture = capture
        self.model = required_model(ctx, "chat")
        self._toolbox = Toolbox(ctx)
        self._room = self.model.prompt_tokens - tokens(json.dumps(self._toolbox.tools))
        self._searching = threading.Lock()
        self.clear()

    def clear(self) -> None:
        """Begin a new conversation."""
        self._name = f"chat-{new_id()}"
        self._injector = injector(self._ctx, self._name, cap=max(MIN_BUDGET, self._room // 3))
        self._quotes = Quotes(self._ctx)
        self._turns: list[list[Message]] = []
        self._holds_all_given = False

    def turn(self, text: str, audience: Audience, cancelled: threading.Event) -> None:
        """Send `text`, and stream the answer. Setting `cancelled` raises `CancelledError`."""

        def go_on() -> None:
            if cancelled.is_set():
                raise CancelledError

        def hear(piece: str) -> None:
            go_on()
            audience.stream(piece)

        said = validation.text(text, "the message")
        turn = [*self._news(said), Message("user", said)]
        for _ in range(_MOST_REQUESTS):
            messages, dropped = self._request(turn)
            reply = self.model.chat(messages, self._toolbox.tools, hear)
            go_on()
            audience.end_line()
            turn.append(reply.message)
            if not reply.tool_calls:
                self._finish(turn, said, reply, dropped)
                return
            for call in reply.tool_calls:
                self._ctx.notice(f"[{one_line(f'{call.name} {call.arguments}')}]")
                room = (self._room - size([messages[0], *turn])) // 2
                with self._searching:
                    go_on()
                    result = self._quotes.note(self._toolbox.answer(call, room))
                turn.append(Message("tool", result, call_id=call.id))
        raise ModelError(
            f"the model was still searching after {_MOST_REQUESTS} requests; ask again"
        )

    def settle(self) -> None:
        """Wait for a cancelled turn's search: a process that ends inside the embedder aborts."""
        with self._searching:
            pass

    def _news(self, said: str) -> list[Message]:
        """Matches for this message that the conversation does not hold yet."""
        if not self._holds_all_given:
            self._injector.compacted()
            self._injector.start()
        self._holds_all_given = False
        news = self._injector.for_prompt(said)
        return [Message("system", self._quotes.note(news))] if news else []

    def _request(self, turn: list[Message]) -> tuple[list[Message], int]:
        """The messages to send, and how many of the oldest turns do not fit among them.

        The block is read afresh each time, so a write takes effect at the very next request.
        """
        opening = Message("system", f"{_INSTRUCTIONS}\n\n{self._injector.start()}".strip())
        room = self._room - size([opening, *turn])
        if room < 0:
            raise LimitError(
                f"this does not fit the model's context of {self.model.context} tokens; shorten it,"
                " or give the real size with `memstrata model set --context`"
            )
        dropped = len(self._turns)
        while dropped and (room := room - size(self._turns[dropped - 1])) >= 0:
            dropped -= 1
        kept = (message for earlier in (*self._turns[dropped:], turn) for message in earlier)
        return [opening, *map(self._quotes.current, kept)], dropped

    def _finish(self, turn: list[Message], said: str, reply: Reply, dropped: int) -> None:
        if not reply.text.strip():
            raise ModelError(_REMARKS.get(reply.ending, "the model's reply is empty; ask again"))
        self._turns = [*self._turns[dropped:], turn]
        self._holds_all_given = not dropped
        if dropped:
            self._ctx.warn("The oldest turns no longer fit the model's context, and are left out.")
        if reply.ending in _REMARKS:
            self._ctx.notice(_REMARKS[reply.ending])
        if self._capture:
            spoken = (("user", said), ("assistant", reply.text))
            entries = [
                {"id": new_id(), "conversation": self._name, "role": role, "text": words}
                for role, words in spoken
            ]
            ingest(self._ctx, entries, embed=False)
