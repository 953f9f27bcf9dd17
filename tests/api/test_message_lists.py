"""Each SDK's messages, as objects and as they are saved. Only speech is kept, by who spoke."""

import json

import pytest
from anthropic.types import Message as AnthropicMessage
from anthropic.types import TextBlock, ThinkingBlock, ToolUseBlock
from langchain_core import messages as lc
from langchain_core.load import dumpd
from openai.types.chat import ChatCompletionMessage
from openai.types.realtime import RealtimeConversationItemAssistantMessage
from openai.types.responses import ResponseFunctionToolCall, ResponseOutputMessage
from pydantic_ai import messages as pai

from memstrata import UsageError

ASK, OUTPUT, REPLY = "Is my parcel on its way?", "I am held at the depot.", "It is at customs."
SYSTEM = "You are a support agent."
CALL = {"id": "c1", "type": "function", "function": {"name": "track", "arguments": "{}"}}


def openai_chat():
    image = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}
    return [
        {"role": "developer", "content": SYSTEM},
        {"role": "user", "content": [{"type": "text", "text": ASK}, image]},
        ChatCompletionMessage(role="assistant", content=None, tool_calls=[CALL]),
        {"role": "tool", "tool_call_id": "c1", "content": OUTPUT},
        {"role": "function", "name": "track", "content": OUTPUT},
        {"role": "user", "content": ""},
        ChatCompletionMessage(role="assistant", content=REPLY),
    ]


def openai_responses():
    text = {"type": "output_text", "text": REPLY, "annotations": []}
    return [
        {"type": "message", "role": "user", "content": [{"type": "input_text", "text": ASK}]},
        {"type": "reasoning", "id": "r1", "content": [{"type": "reasoning_text", "text": OUTPUT}]},
        ResponseFunctionToolCall(type="function_call", call_id="c1", name="track", arguments="{}"),
        {"type": "function_call_output", "call_id": "c1", "output": OUTPUT},
        {"type": "web_search_call", "id": "w1", "status": "completed"},
        {"type": "mcp_list_tools", "id": "l1", "tools": []},
        {"type": "item_reference", "id": "m0"},
        ResponseOutputMessage(
            id="m1", type="message", role="assistant", status="completed", content=[text]
        ),
    ]


def anthropic():
    thought = ThinkingBlock(type="thinking", thinking=OUTPUT, signature="s")
    call = ToolUseBlock(type="tool_use", id="c1", name="track", input={})
    result = {
        "type": "tool_result",
        "tool_use_id": "c1",
        "content": [{"type": "text", "text": OUTPUT}],
    }
    reply = [TextBlock(type="text", text=REPLY)]
    return [
        {"role": "user", "content": ASK},
        {"role": "assistant", "content": [thought, call]},
        {"role": "user", "content": [result]},
        AnthropicMessage.model_construct(id="m1", type="message", role="assistant", content=reply),
    ]


def langchain():
    return [
        lc.SystemMessage(SYSTEM),
        lc.HumanMessage(ASK, name="Ana"),
        lc.AIMessage("", tool_calls=[{"id": "c1", "name": "track", "args": {}}]),
        lc.ToolMessage(OUTPUT, tool_call_id="c1"),
        lc.ToolMessageChunk(OUTPUT, tool_call_id="c1"),
        lc.FunctionMessage(OUTPUT, name="track"),
        lc.RemoveMessage("m0"),
        lc.AIMessageChunk([{"type": "reasoning", "reasoning": OUTPUT}, REPLY], id="m1"),
    ]


def pydantic_ai():
    image = pai.BinaryContent(b"\x89", media_type="image/png")
    return [
        pai.ModelRequest(
            [pai.SystemPromptPart(SYSTEM), pai.UserPromptPart([pai.TextContent(ASK), image])]
        ),
        pai.ModelResponse([pai.ThinkingPart(OUTPUT), pai.ToolCallPart("track", {}, "c1")]),
        pai.ModelRequest([pai.ToolReturnPart("track", OUTPUT, "c1"), pai.UserPromptPart(OUTPUT)]),
        pai.ModelRequest([pai.RetryFeedbackPart(OUTPUT, retry=pai.RetryInfo(cause="model_retry"))]),
        pai.ModelResponse([pai.TextPart(REPLY)]),
    ]


def openai_chat_aloud():
    audio = {"id": "a1", "data": "AAAA", "expires_at": 0, "transcript": REPLY}
    return [{"role": "user", "content": ASK}, ChatCompletionMessage(role="assistant", audio=audio)]


def openai_realtime():
    heard = {"type": "input_audio", "audio": "AAAA", "transcript": ASK}
    reply = [{"type": "output_audio", "transcript": REPLY}]
    return [
        {"type": "message", "role": "user", "content": [heard | {"transcript": None}]},
        {"type": "message", "role": "user", "content": [heard]},
        RealtimeConversationItemAssistantMessage(type="message", role="assistant", content=reply),
    ]


def pydantic_ai_aloud():
    result = pai.ToolReturnPart("track", OUTPUT, "c1")
    return [
        pai.ModelRequest([pai.SpeechPart(speaker="user")]),
        pai.ModelRequest([result, pai.SpeechPart(speaker="user", transcript=ASK)]),
        pai.ModelResponse([pai.SpeechPart(speaker="assistant", transcript=REPLY)]),
    ]


def as_json(messages):
    return json.loads(json.dumps(messages, default=lambda one: one.model_dump(mode="json")))


MODELS = (openai_chat, openai_chat_aloud, openai_responses, openai_realtime, anthropic, langchain)
LISTS = {
    **{make.__name__: make for make in (*MODELS, pydantic_ai, pydantic_ai_aloud)},
    **{f"{make.__name__} as JSON": lambda make=make: as_json(make()) for make in MODELS},
    "langchain to dict": lambda: lc.messages_to_dict(langchain()),
    "langchain dumped": lambda: dumpd(langchain()),
    "langchain pairs": lambda: [
        ("system", SYSTEM),
        ("human", ASK),
        ("tool", OUTPUT),
        ("ai", REPLY),
    ],
    "pydantic_ai as JSON": lambda: json.loads(
        pai.ModelMessagesTypeAdapter.dump_json(pydantic_ai())
    ),
}


@pytest.mark.parametrize("make", LISTS.values(), ids=LISTS)
def test_only_speech_is_kept_by_add_and_by_ingest(m, make):
    ana = m.user("ana")
    added = [ana.show(one) for one in ana.add(make(), conversation="t1")]
    m.ingest(make())
    for stored in (added, sorted(m.list("raw"), key=lambda one: one.position)):
        assert [(one.author, one.content) for one in stored] == [("user", ASK), ("model", REPLY)]


def test_objects_pass_through_every_face(face):
    ana = face.user("ana")
    history = pydantic_ai()
    assert ana.add(history) == ana.add(history)
    assert [ana.show(one).content for one in ana.add(iter(langchain()))] == [ASK, REPLY]


@pytest.mark.parametrize(
    "one",
    [ASK, ("user", ASK), {"text": ASK}, lc.HumanMessage(ASK)],
    ids=lambda message: type(message).__name__,
)
def test_one_message_needs_no_list(m, one):
    assert [m.show(added).content for added in m.add(one)] == [ASK]


def test_a_placeholder_is_no_id(m):
    for text in ("One", "Two"):
        m.add({"role": "assistant", "content": text, "id": "__fake_id__"}, conversation="t1")
    assert [one.content for one in m.list("raw")] == ["Two", "One"]


def test_a_whole_reply_of_an_sdk_is_refused_and_not_misread(m):
    with pytest.raises(UsageError, match="message 1"):
        m.add({"object": "chat.completion", "choices": [{"message": {"content": REPLY}}]})


def test_ingest_keeps_the_metadata_of_a_message(m):
    m.ingest([{"text": ASK, "metadata": {"ticket": 7}}, {"text": REPLY}])
    assert [one.content for one in m.list("raw", where={"ticket": 7})] == [ASK]


@pytest.mark.parametrize(
    "item",
    [
        {"type": "additional_tools", "role": "developer", "tools": []},
        {"type": "compaction_trigger"},
        {"type": "configuration_update", "text": {"verbosity": "low"}},
        {"id": "msg_1"},
        {"id": "msg_1", "type": None},
        {"type": "program_output", "call_id": "c1", "result": OUTPUT},
        {"type": "not_yet_invented", "role": "assistant", "steps": 3},
        {"type": "not_yet_invented", "content": OUTPUT},
        {"type": "not_yet_invented", "content": {"state": OUTPUT}, "id": {"of": 1}},
        {"type": "web_search_call", "content": {"state": OUTPUT}},
    ],
    ids=str,
)
def test_an_item_that_is_not_speech_is_skipped(m, item):
    assert [m.show(one).content for one in m.add([item, {"role": "user", "content": ASK}])] == [ASK]


@pytest.mark.parametrize(
    "message",
    [
        {},
        {"role": "user", "id": "1"},
        {"type": "message", "role": "user"},
        {"type": "human"},
        {"type": "post", "speaker": "Ana"},
    ],
    ids=str,
)
def test_a_message_that_lacks_its_text_is_refused(m, message):
    with pytest.raises(UsageError, match='no "text"'):
        m.add([message])


def test_an_apps_own_type_does_not_hide_what_was_said(m):
    for fields in (
        {"speaker": "Ana", "content": ASK},
        {"role": "user", "content": ASK},
        {"text": ASK},
    ):
        assert [m.show(one).content for one in m.add({"type": "post", **fields})] == [ASK]
    assert m.ingest([{"type": "post", "content": REPLY}]).added == 1


def cited_by_anthropic():
    source = {"type": "char_location", "cited_text": "5 days"}
    return [
        TextBlock(type="text", text="Let me look."),
        ToolUseBlock(type="tool_use", id="c1", name="search", input={}),
        TextBlock(type="text", text="Refunds take "),
        TextBlock.model_construct(type="text", text="five days", citations=[source]),
        TextBlock(type="text", text="."),
    ]


@pytest.mark.parametrize(
    "make",
    [
        lambda: {"role": "assistant", "content": cited_by_anthropic()},
        lambda: lc.AIMessage(
            [
                {"type": "text", "text": "Let me look."},
                {"type": "text", "text": "Refunds take "},
                {"type": "text", "text": "five days", "annotations": [{"type": "citation"}]},
                {"type": "text", "text": "."},
            ]
        ),
        lambda: pai.ModelResponse(
            [
                pai.TextPart("Let me look."),
                pai.ThinkingPart(OUTPUT),
                *map(pai.TextPart, ("Refunds take ", "five days", ".")),
            ]
        ),
    ],
    ids=["anthropic", "langchain", "pydantic_ai"],
)
def test_a_sentence_that_citations_split_is_put_together(m, make):
    [reply] = m.add([make()])
    assert m.show(reply).content == "Let me look.\n\nRefunds take five days."
