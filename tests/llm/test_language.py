"""Both SDKs against the scripted server."""

import json
import threading
from dataclasses import dataclass

import pytest

from memstrata import ModelError
from memstrata.core.binding import bound_model
from memstrata.llm.dialogue import ContextError, Message, ReplyError, Tool, Usage
from tests.support.model_server import ModelServer, Say

HELLO = [Message("user", "Hello")]
SEARCH = Tool("memory_search", "Search.", {"type": "object", "properties": {}})


@dataclass
class Answer:
    text: str


@pytest.fixture(params=["openai", "anthropic"])
def connect(request, ctx, model_server):
    def bind(**options):
        model_server.bind(ctx, request.param, **options)
        return bound_model(ctx)

    return bind


@pytest.fixture
def openai_model(ctx, model_server):
    model_server.bind(ctx, retries=2)
    return bound_model(ctx)


def test_a_reply_is_validated_and_its_tokens_are_counted(connect, model_server):
    model_server.script({"text": "yes"}, {"other": 1})
    model = connect()
    assert model.ask("Answer.", "Well?", Answer) == Answer("yes")
    with pytest.raises(ReplyError, match="does not fit the schema"):
        model.ask("Answer.", "Well?", Answer)
    assert model.usage == Usage(200, 40)
    body = model_server.requests[0].body
    form = body.get("output_config", {}).get("format") or body["response_format"]["json_schema"]
    assert form["schema"]["required"] == ["text"]
    assert "temperature" not in body


@pytest.mark.parametrize(
    ("say", "error", "message"),
    [
        (Say('{"text": "whole"}', finish="length"), ReplyError, "cut off"),
        (Say("No.", finish="refusal"), ReplyError, "refused"),
        (Say(""), ReplyError, "empty"),
        (Say("prompt is too long", status=400), ContextError, "--context"),
        (Say("slow down", status=429), ModelError, r"429 \(slow down\).*rate-limited"),
        (Say("overloaded", status=529), ModelError, "529.*try again"),
        (Say("who?", status=401), ModelError, "--key-env"),
        (Say("no such model", status=404), ModelError, "no such model.*model show"),
        (Say(body="<html>Log in</html>"), ModelError, "check the address"),
        (Say(body="{}"), ModelError, "check the address"),
        (Say(body='{"choi'), ModelError, "check the address"),
        (
            Say(body='{"choices": 1, "content": [{"type": "text", "text": 1}]}'),
            ModelError,
            "check the address",
        ),
    ],
)
def test_each_failure_has_its_own_message(connect, model_server, say, error, message):
    model_server.script(say)
    with pytest.raises(ModelError, match=message) as raised:
        connect().ask("Answer.", "Well?", Answer)
    assert raised.type is error


def test_a_silent_server_times_out(connect, model_server):
    model_server.script(Say(hold=threading.Event()))
    with pytest.raises(ModelError, match=r"timed out after 0\.2 s"):
        connect(timeout=0.2).chat(HELLO)


def test_a_stopped_server_is_named(ctx):
    with ModelServer() as server:
        server.bind(ctx)
    with pytest.raises(ModelError, match=f"cannot reach {server.url}"):
        bound_model(ctx).chat(HELLO)


def test_passing_failures_are_retried(connect, model_server):
    model_server.script(Say(status=429), Say(status=503), "there")
    assert connect(retries=2).chat(HELLO).text == "there"


def test_an_empty_account_is_not_retried(openai_model, model_server):
    model_server.otherwise = Say("no credit", status=429, code="insufficient_quota")
    with pytest.raises(ModelError, match="billing"):
        openai_model.chat(HELLO)
    assert len(model_server.requests) == 1


def test_a_server_without_structured_output_is_used_with_a_warning(
    openai_model, model_server, caplog
):
    model_server.script(Say("response_format is unavailable", status=400), {"text": "yes"})
    assert openai_model.ask("Answer.", "Well?", Answer) == Answer("yes")
    assert ["response_format" in seen.body for seen in model_server.requests] == [True, False]
    assert "does not take response_format" in caplog.text


def test_the_reply_limit_takes_the_name_that_the_server_wants(openai_model, model_server):
    model_server.script(Say("'max_tokens' is not supported", status=400), "hi")
    openai_model.chat(HELLO)
    first, second = (seen.body for seen in model_server.requests)
    assert first["max_tokens"] == second["max_completion_tokens"] == 1024
    assert "max_tokens" not in second


def test_too_much_material_is_never_sent(connect, model_server):
    with pytest.raises(ContextError):
        connect().ask("Answer.", "word " * 5000, Answer)
    assert model_server.requests == []


@pytest.mark.parametrize("streamed", [False, True])
def test_a_turn_with_tools_and_a_late_system_message(connect, model_server, streamed):
    model_server.script(Say("Let me look", calls=[("memory_search", {"query": "port"})]), "9090")
    model, heard = connect(), []
    messages = [Message("system", "Be brief"), *HELLO]
    reply = model.chat(messages, [SEARCH], heard.append if streamed else None)
    (call,) = reply.tool_calls
    assert (reply.text, reply.ending, reply.usage) == ("Let me look", "done", Usage(100, 20))
    assert (call.name, json.loads(call.arguments)) == ("memory_search", {"query": "port"})
    assert heard == (["Let ", "me ", "look"] if streamed else [])

    messages += [reply.message, Message("tool", "found", call_id=call.id), Message("system", "New")]
    assert model.chat(messages, [SEARCH]).text == "9090"
    sent = model_server.requests[1].messages
    assert (sent[0], sent[-2][1], sent[-1]) == (("system", "Be brief"), "found", ("system", "New"))


def test_what_a_listener_raises_ends_the_stream_and_is_not_disguised(connect, model_server):
    model_server.script(Say("one two", hold=threading.Event()))
    with pytest.raises(ValueError, match="invalid literal"):
        connect().chat(HELLO, on_text=int)


def test_a_stream_that_stalls_times_out(connect, model_server):
    model_server.script(Say("one two", hold=threading.Event()))
    with pytest.raises(ModelError, match="timed out"):
        connect(timeout=0.3).chat(HELLO, on_text=len)


@pytest.mark.parametrize("body", ["<html>Log in</html>", "{}"])
def test_an_answer_that_is_no_stream_is_an_error(connect, model_server, body):
    model_server.script(Say(body=body))
    with pytest.raises(ModelError, match="check the address"):
        connect().chat(HELLO, on_text=len)


def test_a_secret_that_was_stored_long_ago_is_not_sent(connect, model_server):
    connect().chat([Message("user", '- [1] raw: "mysql -u root -pZq7heron44 shop"')])
    assert model_server.requests[0].text == '- [1] raw: "mysql -u root -p[REDACTED] shop"'
