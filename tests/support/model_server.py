"""A scripted language model on loopback that speaks OpenAI's protocol and Anthropic's.

    with ModelServer() as server:
        server.bind(ctx)
        server.script("a reply", {"items": []}, Say(status=429), lambda seen: seen.text.upper())

Each request takes the next step of the script, and then `server.otherwise`. A step is a `Say`,
its text, JSON to send as text, or a function from the request to one of those.
"""

import json
import re
import threading
from collections import deque
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from memstrata.core.binding import set_model

INPUT_TOKENS, OUTPUT_TOKENS = 100, 20
_STOP_REASONS = {"stop": "end_turn", "length": "max_tokens", "tool_calls": "tool_use"}


@dataclass
class Say:
    text: str = ""
    finish: str = "stop"
    """`stop`, `length` or `refusal`."""
    calls: tuple = ()
    """Tool calls, as (name, arguments)."""
    status: int = 200
    """With an error status, `text` is the message and `code` its type."""
    code: str = "error"
    body: str | None = None
    """Sent as it is, in place of a proper answer."""
    location: str | None = None
    hold: threading.Event | None = None
    """The answer waits for this: a stream after its first piece, anything else before it starts."""


@dataclass
class Seen:
    path: str
    headers: dict
    body: dict = field(repr=False)

    @property
    def messages(self):
        """(role, text) in order, the same for both protocols."""
        opening = [("system", self.body["system"])] if "system" in self.body else []
        return opening + [(one["role"], _text(one["content"])) for one in self.body["messages"]]

    @property
    def text(self):
        return "\n".join(text for _, text in self.messages)

    @property
    def ids(self):
        """The ids of the memories that were shown."""
        return re.findall(r"^- \[(\w+)\]", self.text, re.MULTILINE)


def _text(content):
    if isinstance(content, list):
        return "\n".join(block.get("text") or block.get("content", "") for block in content)
    return content or ""


class ModelServer:
    def __init__(self):
        self.requests = []
        self.otherwise = {"items": []}
        self._steps = deque()
        self._holds = []
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._http.model = self
        self._http.handle_error = lambda *_: None  # Clients hang up on purpose.
        self.url = f"http://127.0.0.1:{self._http.server_port}/v1"

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *error):
        for hold in self._holds:
            hold.set()
        self._http.shutdown()
        self._http.server_close()

    def bind(self, ctx, provider="openai", **options):
        """Save this server in `config.toml`, where other processes find it too."""
        return set_model(ctx, provider, "scripted", base_url=self.url, **{"retries": 0} | options)

    def script(self, *steps):
        self._steps.extend(steps)

    def answer(self, seen):
        self.requests.append(seen)
        step = self._steps.popleft() if self._steps else self.otherwise
        step = step(seen) if callable(step) else step
        if not isinstance(step, Say):
            step = Say(step if isinstance(step, str) else json.dumps(step))
        if step.hold:
            self._holds.append(step.hold)
        return step


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *args):
        pass

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        headers = {name.lower(): value for name, value in self.headers.items()}
        say = self.server.model.answer(Seen(self.path, headers, body))
        protocol = {"/v1/chat/completions": _OpenAI, "/v1/messages": _Anthropic}[self.path]
        if body.get("stream") and say.status == 200 and say.body is None:
            self._start(200, "text/event-stream")
            for name, data, spoke in protocol.events(say):
                named = f"event: {name}\n" if name else ""
                self.wfile.write(f"{named}data: {json.dumps(data)}\n\n".encode())
                if spoke and say.hold:
                    say.hold.wait()
            return
        if say.hold:
            say.hold.wait()
        error = {"error": {"message": say.text, "type": say.code, "code": say.code}}
        answer = protocol.whole(say) if say.status == 200 else error
        kind = "text/html" if (say.body or "")[:1] == "<" else "application/json"
        self._start(say.status, kind, say.location)
        self.wfile.write((json.dumps(answer) if say.body is None else say.body).encode())

    def _start(self, status, content_type, location=None):
        self.send_response(status)
        if location:
            self.send_header("Location", location)
        self.send_header("Content-Type", content_type)
        self.send_header("Retry-After-Ms", "1")
        self.end_headers()


def _pieces(text):
    return re.findall(r"\S+\s*|\s+", text)


def _finish(say):
    return "tool_calls" if say.calls else say.finish


class _OpenAI:
    head = {"id": "reply", "created": 0, "model": "scripted"}  # noqa: RUF012
    usage = {"prompt_tokens": INPUT_TOKENS, "completion_tokens": OUTPUT_TOKENS}  # noqa: RUF012

    @staticmethod
    def _parts(say):
        calls = [
            {
                "index": at,
                "id": f"call{at}",
                "type": "function",
                "function": {"name": name, "arguments": json.dumps(arguments)},
            }
            for at, (name, arguments) in enumerate(say.calls)
        ]
        refused = say.finish == "refusal"
        return "refusal" if refused else "content", calls, "stop" if refused else _finish(say)

    @classmethod
    def whole(cls, say):
        where, calls, finish = cls._parts(say)
        message = {"role": "assistant", where: say.text, "tool_calls": calls or None}
        choice = {"index": 0, "message": message, "finish_reason": finish}
        return cls.head | {"object": "chat.completion", "choices": [choice], "usage": cls.usage}

    @classmethod
    def events(cls, say):
        where, calls, finish = cls._parts(say)
        head = cls.head | {"object": "chat.completion.chunk"}
        deltas = [{where: piece} for piece in _pieces(say.text)]
        for call in calls:
            arguments = call["function"]["arguments"]
            first = call | {"function": call["function"] | {"arguments": arguments[:3]}}
            rest = {"index": call["index"], "function": {"arguments": arguments[3:]}}
            deltas += [{"tool_calls": [first]}, {"tool_calls": [rest]}]
        for delta in deltas:
            yield None, head | {"choices": [{"index": 0, "delta": delta}]}, True
        yield None, head | {"choices": [{"index": 0, "delta": {}, "finish_reason": finish}]}, False
        yield None, head | {"choices": [], "usage": cls.usage}, False


class _Anthropic:
    @staticmethod
    def whole(say):
        content = [{"type": "text", "text": say.text}] if say.text else []
        content += [
            {"type": "tool_use", "id": f"call{at}", "name": name, "input": arguments}
            for at, (name, arguments) in enumerate(say.calls)
        ]
        return {
            "id": "reply",
            "type": "message",
            "role": "assistant",
            "model": "scripted",
            "content": content,
            "stop_reason": _STOP_REASONS.get(_finish(say), say.finish),
            "usage": {"input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS},
        }

    @classmethod
    def events(cls, say):
        def event(name, **data):
            return name, {"type": name, **data}, name == "content_block_delta"

        whole = cls.whole(say)
        yield event("message_start", message=whole | {"content": [], "stop_reason": None})
        for at, block in enumerate(whole["content"]):
            if block["type"] == "text":
                empty = {"text": ""}
                deltas = [{"type": "text_delta", "text": piece} for piece in _pieces(say.text)]
            else:
                empty = {"input": {}}
                deltas = [{"type": "input_json_delta", "partial_json": json.dumps(block["input"])}]
            yield event("content_block_start", index=at, content_block=block | empty)
            yield from (event("content_block_delta", index=at, delta=delta) for delta in deltas)
            yield event("content_block_stop", index=at)
        stop = {"stop_reason": whole["stop_reason"]}
        yield event("message_delta", delta=stop, usage={"output_tokens": OUTPUT_TOKENS})
        yield event("message_stop")
