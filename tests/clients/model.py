"""A scripted model on loopback that streams in the four APIs which the clients speak."""

import json
import threading
import time
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple


class Reply(NamedTuple):
    text: str = ""
    tool: str = ""
    """The end of a tool's name."""
    args: dict | str | None = None
    """A string is code, for a tool that takes some."""
    seconds: float = 0


class Call(NamedTuple):
    id: str
    name: str
    args: dict | str | None


class Model(ThreadingHTTPServer):
    """A request that offers tools takes the next reply of `script`; any other is for a title."""

    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.script = []
        self.requests = []
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def handle_error(self, request, client_address):
        """A client that is interrupted hangs up."""


class Request:
    def __init__(self, body):
        items = [item for item in body.get("input") or () if isinstance(item, dict)]
        offered = [tool for holder in (body, *items) for tool in holder.get("tools") or ()]
        self.tools = list(_names(offered))
        self.text = "\n".join(_strings(body))


def _names(tools):
    for tool in tools:
        if inner := tool.get("tools") or tool.get("functionDeclarations"):
            yield from _names(inner)
        elif not tool.get("defer_loading"):
            yield tool.get("function", tool).get("name") or ""


def _strings(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        self.send_error(404)

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        if "count" in self.path.lower():
            return self._send("application/json", '{"input_tokens": 100, "totalTokens": 100}')
        request, reply, call = Request(body), Reply("A title"), None
        if request.tools:
            self.server.requests.append(request)
            reply = self.server.script.pop(0) if self.server.script else Reply("Fine.")
            # A step that is a function can look at the request, and wait for a tool.
            reply = reply(request) if callable(reply) else reply
        if reply.tool:
            name = next((name for name in request.tools if name.endswith(reply.tool)), reply.tool)
            call = Call(uuid.uuid4().hex, name, reply.args)
        time.sleep(reply.seconds)
        apis = {"/messages": _anthropic, "/responses": _responses, "/chat/": _chat, "": _gemini}
        make = next(make for part, make in apis.items() if part in self.path)
        events = make(reply.text, call)
        if ":generateContent" in self.path:
            return self._send("application/json", json.dumps(events[0]))
        lines = [
            (f"event: {event['type']}\n" if "type" in event else "") + f"data: {json.dumps(event)}"
            for event in events
        ]
        lines += ["data: [DONE]"] if make is _chat else []
        return self._send("text/event-stream", "\n\n".join(lines) + "\n\n")

    def _send(self, kind, text):
        self.send_response(200)
        self.send_header("content-type", kind)
        self.send_header("content-length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())


def _anthropic(text, call):
    usage = {"input_tokens": 100, "output_tokens": 10}
    message = {"id": f"msg_{uuid.uuid4().hex}", "type": "message", "role": "assistant"}
    message |= {"model": "scripted", "usage": usage, "content": [], "stop_reason": None}
    blocks = [({"type": "text", "text": ""}, {"type": "text_delta", "text": text})] if text else []
    if call:
        use = {"type": "tool_use", "id": f"toolu_{call.id}", "name": call.name, "input": {}}
        blocks.append((use, {"type": "input_json_delta", "partial_json": json.dumps(call.args)}))
    events = [{"type": "message_start", "message": message}]
    for index, (block, delta) in enumerate(blocks):
        events += [
            {"type": "content_block_start", "index": index, "content_block": block},
            {"type": "content_block_delta", "index": index, "delta": delta},
            {"type": "content_block_stop", "index": index},
        ]
    stop = {"stop_reason": "tool_use" if call else "end_turn"}
    events.append({"type": "message_delta", "delta": stop, "usage": usage})
    return [*events, {"type": "message_stop"}]


def _responses(text, call):
    items = []
    if text:
        message = {"type": "message", "role": "assistant", "id": f"msg_{uuid.uuid4().hex}"}
        items.append(message | {"content": [{"type": "output_text", "text": text}]})
    if call:
        named = {"call_id": call.id, "name": call.name}
        items.append(named | {"type": "custom_tool_call", "input": call.args})
    response = {"id": f"resp_{uuid.uuid4().hex}"}
    usage = {"input_tokens": 100, "output_tokens": 10, "total_tokens": 110}
    return [
        {"type": "response.created", "response": response},
        *({"type": "response.output_item.done", "item": item} for item in items),
        {"type": "response.completed", "response": response | {"usage": usage}},
    ]


def _chat(text, call):
    delta = {"role": "assistant", "content": text}
    if call:
        function = {"name": call.name, "arguments": json.dumps(call.args)}
        delta["tool_calls"] = [
            {"index": 0, "id": call.id, "type": "function", "function": function}
        ]
    head = {"id": uuid.uuid4().hex, "object": "chat.completion.chunk", "created": 1, "model": "m"}
    end = {"index": 0, "delta": {}, "finish_reason": "tool_calls" if call else "stop"}
    usage = {"prompt_tokens": 100, "completion_tokens": 10}
    return [
        head | {"choices": [{"index": 0, "delta": delta}]},
        head | {"choices": [end], "usage": usage},
    ]


def _gemini(text, call):
    parts = [{"text": text}] if text else []
    parts += [{"functionCall": {"name": call.name, "args": call.args}}] if call else []
    candidate = {"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}
    usage = {"promptTokenCount": 100, "candidatesTokenCount": 10}
    return [{"candidates": [candidate], "usageMetadata": usage}]
