"""Anthropic's Messages API."""

import json
from itertools import groupby, takewhile
from typing import Any

import anthropic

from memstrata.llm.dialogue import Answer, Ending, Message, Reply, Request, ToolCall, Usage
from memstrata.llm.endpoint import Endpoint
from memstrata.llm.failures import guarded

_ENDINGS: dict[str | None, Ending] = {
    None: "cut_off",
    "max_tokens": "cut_off",
    "model_context_window_exceeded": "cut_off",
    "refusal": "refused",
    "schema_enforcement_failed": "off_schema",
}


class AnthropicChat:
    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        transport = anthropic.DefaultHttpxClient(**endpoint.transport_options())
        self._client = anthropic.Anthropic(
            http_client=transport, open_telemetry=False, **endpoint.client_options(anthropic)
        )

    def __call__(self, request: Request) -> Answer:
        return guarded(
            self._endpoint, anthropic, self._answer(self._arguments(request), request.stream)
        )

    def _answer(self, arguments: dict[str, Any], streamed: bool) -> Answer:
        if streamed:
            with self._client.messages.stream(**arguments) as stream:
                yield from stream.text_stream
                yield _reply(stream.get_final_message())
        else:
            yield _reply(self._client.messages.create(**arguments))

    def _arguments(self, request: Request) -> dict[str, Any]:
        opening = list(takewhile(lambda message: message.role == "system", request.messages))
        spoken = (
            message
            for message in request.messages[len(opening) :]
            if message.content or message.tool_calls or message.call_id
        )
        # The results of one turn's tool calls must come back together, as the user's.
        turns = groupby(
            spoken, key=lambda message: "user" if message.role == "tool" else message.role
        )
        arguments: dict[str, Any] = {
            "model": self._endpoint.name,
            "max_tokens": request.max_tokens,
            "messages": [
                {"role": role, "content": [block for message in turn for block in _blocks(message)]}
                for role, turn in turns
            ],
        }
        if opening:
            arguments["system"] = "\n\n".join(message.content for message in opening)
        if request.schema:
            schema = anthropic.transform_schema(dict(request.schema))
            arguments["output_config"] = {"format": {"type": "json_schema", "schema": schema}}
        if request.tools:
            arguments["tools"] = [
                {"name": name, "description": description, "input_schema": parameters}
                for name, description, parameters in request.tools
            ]
        return arguments


def _reply(answer: anthropic.types.Message) -> Reply:
    text = "".join(block.text for block in answer.content if block.type == "text")
    calls = tuple(
        ToolCall(block.id, block.name, json.dumps(block.input))
        for block in answer.content
        if block.type == "tool_use"
    )
    usage = Usage(answer.usage.input_tokens, answer.usage.output_tokens) if answer.usage else None
    return Reply(text, _ENDINGS.get(answer.stop_reason, "done"), calls, usage)


def _blocks(message: Message) -> list[dict[str, Any]]:
    if message.role == "tool":
        return [{"type": "tool_result", "tool_use_id": message.call_id, "content": message.content}]
    said = [{"type": "text", "text": message.content}] if message.content else []
    return said + [
        {"type": "tool_use", "id": call_id, "name": name, "input": json.loads(arguments)}
        for call_id, name, arguments in message.tool_calls
    ]
