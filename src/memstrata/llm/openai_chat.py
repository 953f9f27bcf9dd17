"""Chat Completions, as OpenAI, Ollama, llama.cpp and many others serve it."""

from collections.abc import Callable, Iterable
from typing import Any

import openai
from openai.types import CompletionUsage
from openai.types.chat import ChatCompletion, ChatCompletionChunk

from memstrata.llm.dialogue import Answer, Ending, Message, Reply, Request, ToolCall, Usage
from memstrata.llm.endpoint import Endpoint
from memstrata.llm.failures import complaint, guarded, is_too_long

_ENDINGS: dict[str | None, Ending] = {"length": "cut_off", "content_filter": "refused"}
# What a compatible server may turn down, and what it means to go on without.
_OPTIONAL = {
    "response_format": "replies are checked here instead",
    "stream_options": "token counts are estimates",
    "tools": "the model cannot call any",
    "max_tokens": "max_completion_tokens is sent instead",
    "store": "it is not asked to discard requests",
}


class OpenAIChat:
    def __init__(self, endpoint: Endpoint, warn: Callable[[str], None]) -> None:
        self._endpoint = endpoint
        self._warn = warn
        transport = openai.DefaultHttpxClient(
            event_hooks={"response": [_give_up_on_billing]}, **endpoint.transport_options()
        )
        self._client = openai.OpenAI(http_client=transport, **endpoint.client_options(openai))
        # OpenAI's reasoning models refuse `max_tokens`, and Ollama ignores its successor.
        self._unsupported = {"max_tokens"} if endpoint.at_home else set()

    def __call__(self, request: Request) -> Answer:
        return guarded(self._endpoint, openai, self._answer(request))

    def _answer(self, request: Request) -> Answer:
        if request.stream:
            with self._create(request) as chunks:
                yield from _streamed(chunks)
        else:
            yield _whole(self._create(request))

    def _create(self, request: Request) -> Any:
        arguments = self._arguments(request)
        try:
            return self._client.chat.completions.create(**arguments)
        except (openai.BadRequestError, openai.UnprocessableEntityError) as error:
            named = [name for name in _OPTIONAL if name in arguments and name in complaint(error)]
            if is_too_long(error) or not named or (named[0] == "store" and self._endpoint.at_home):
                raise
        self._unsupported.add(named[0])
        self._warn(f"{self._endpoint.name} does not take {named[0]}; {_OPTIONAL[named[0]]}.")
        return self._create(request)

    def _arguments(self, request: Request) -> dict[str, Any]:
        limit = "max_completion_tokens" if "max_tokens" in self._unsupported else "max_tokens"
        arguments: dict[str, Any] = {
            "model": self._endpoint.name,
            "messages": [_message(message) for message in request.messages],
            limit: request.max_tokens,
            "store": False,  # Left unsaid, OpenAI may keep the conversation in the account.
        }
        if request.schema:
            form = {"name": "reply", "strict": True, "schema": request.schema}
            arguments["response_format"] = {"type": "json_schema", "json_schema": form}
        if request.tools:
            arguments["tools"] = [
                {"type": "function", "function": tool._asdict()} for tool in request.tools
            ]
        if request.stream:
            arguments |= {"stream": True, "stream_options": {"include_usage": True}}
        return {name: value for name, value in arguments.items() if name not in self._unsupported}


def _whole(answer: ChatCompletion) -> Reply:
    choice = answer.choices[0]
    said = choice.message
    calls = tuple(
        ToolCall(call.id, call.function.name, call.function.arguments)
        for call in said.tool_calls or ()
        if call.type == "function"
    )
    ending = "refused" if said.refusal else _ENDINGS.get(choice.finish_reason, "done")
    return Reply(said.content or said.refusal or "", ending, calls, _usage(answer.usage))


def _streamed(chunks: Iterable[ChatCompletionChunk]) -> Answer:
    pieces: list[str] = []
    calls: dict[int, ToolCall] = {}
    finish, refused, usage = None, False, None
    for chunk in chunks:
        usage = _usage(chunk.usage) or usage
        for choice in chunk.choices or ():
            finish = choice.finish_reason or finish
            if not (delta := choice.delta):
                continue
            refused = refused or bool(delta.refusal)
            if piece := delta.content or delta.refusal:
                pieces.append(piece)
                yield piece
            for part in delta.tool_calls or ():
                call = calls.get(part.index, ToolCall("", "", ""))
                name, more = (
                    (part.function.name, part.function.arguments) if part.function else ("", "")
                )
                calls[part.index] = ToolCall(
                    part.id or call.id, name or call.name, call.arguments + (more or "")
                )
    if not (finish or pieces or calls):
        raise ValueError("the answer is not a stream of chunks")
    ending = "refused" if refused else _ENDINGS.get(finish, "done") if finish else "cut_off"
    yield Reply("".join(pieces), ending, tuple(calls.values()), usage)


def _message(message: Message) -> dict[str, Any]:
    sent: dict[str, Any] = {"role": message.role, "content": message.content}
    if message.role == "tool":
        sent["tool_call_id"] = message.call_id
    if message.tool_calls:
        sent["tool_calls"] = [
            {"id": call_id, "type": "function", "function": {"name": name, "arguments": arguments}}
            for call_id, name, arguments in message.tool_calls
        ]
    return sent


def _usage(usage: CompletionUsage | None) -> Usage | None:
    return Usage(usage.prompt_tokens or 0, usage.completion_tokens or 0) if usage else None


def _give_up_on_billing(response: Any) -> None:
    """The SDK retries every 429, but an empty account does not fill up by waiting."""
    if response.status_code == 429 and b"insufficient_quota" in response.read():
        response.headers["x-should-retry"] = "false"
