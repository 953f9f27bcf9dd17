import asyncio
import json

import pytest
from pydantic import BaseModel
from pydantic_ai import Agent, DeferredToolRequests, DeferredToolResults, ToolReturn
from pydantic_ai.messages import ModelRequest, ModelResponse, SpeechPart, TextPart, ToolCallPart
from pydantic_ai.models.function import FunctionModel
from pydantic_ai.ui.vercel_ai import VercelAIAdapter

from memstrata.integrations.pydantic_ai import MemstrataMemory


def agent_with(m, seen, *steps, **options):
    script = iter(steps)

    def respond(messages, info):
        seen.append(str(messages))
        return ModelResponse([next(script)])

    async def stream(messages, info):
        yield respond(messages, info).parts[0].content

    memory = MemstrataMemory(lambda ctx: m.user(ctx.deps))
    model = FunctionModel(respond, stream_function=stream)
    agent = Agent(model, instructions="Be brief.", deps_type=str, capabilities=[memory], **options)

    @agent.tool_plain
    def track() -> ToolReturn:
        return ToolReturn("state=held", content="I am the depot in Leeds.")

    return agent


def said(view):
    return [(one.author, one.content) for one in reversed(view.list("raw"))]


def test_each_request_gets_context_and_the_history_does_not(m):
    m.user("ana").remember("The parcel must go to Elm Road.")
    m.user("ben").remember("The parcel must go to Oak Lane.")
    seen = []
    agent = agent_with(m, seen, ToolCallPart("track"), TextPart("It is at customs."))

    result = agent.run_sync("Where is the parcel?", deps="ana", conversation_id="t1")

    assert [request.count("Elm Road") for request in seen] == [1, 1]
    assert "Oak Lane" not in str(seen)
    assert b"Elm Road" not in result.all_messages_json()
    ana = m.user("ana")
    assert said(ana) == [("user", "Where is the parcel?"), ("model", "It is at customs.")]
    assert len(ana.list("raw", conversation="t1")) == 2


def test_a_continued_conversation_is_stored_once_and_reaches_the_next(m):
    seen = []
    agent = agent_with(m, seen, *map(TextPart, ("Nice.", "Good.", "That one.")))
    first = agent.run_sync("My bicycle is a Brompton.", deps="ana")
    agent.run_sync("It is red.", deps="ana", message_history=first.all_messages())
    assert len(said(m.user("ana"))) == 4

    async def streamed():
        async with agent.run_stream("What is my bicycle?", deps="ana") as result:
            return await result.get_output()

    assert asyncio.run(streamed()) == "That one."
    assert "Brompton" in seen[-1]
    assert said(m.user("ana"))[-1] == ("model", "That one.")


def test_a_question_that_was_spoken_gets_context(m):
    m.user("ana").remember("The parcel must go to Elm Road.")
    seen = []
    asked = ModelRequest([SpeechPart(speaker="user", transcript="Where must the parcel go?")])
    agent_with(m, seen, TextPart("Home.")).run_sync(deps="ana", message_history=[asked])
    assert "Elm Road" in seen[0]


def test_a_prompt_after_a_structured_answer_is_still_the_users(m):
    class Answer(BaseModel):
        done: bool

    m.user("ana").remember("The parcel must go to Elm Road.")
    seen, answers = [], (ToolCallPart("final_result", {"done": True}) for _ in "12")
    agent = agent_with(m, seen, *answers, output_type=Answer)
    first = agent.run_sync("Hello", deps="ana")
    second = agent.run_sync(
        "Where is the parcel?", deps="ana", message_history=first.all_messages()
    )

    assert "Elm Road" in seen[-1]
    m.user("ben").add(second.all_messages())
    assert said(m.user("ana")) == [("user", "Hello"), ("user", "Where is the parcel?")]
    assert said(m.user("ben")) == said(m.user("ana"))


def test_a_prompt_that_comes_in_the_history_is_remembered(m):
    agent, chat = agent_with(m, [], TextPart("Nice."), TextPart("Good.")), []

    async def send(prompt, reply):
        chat.append({"id": prompt, "role": "user", "parts": [{"type": "text", "text": prompt}]})
        body = json.dumps({"trigger": "submit-message", "id": "t1", "messages": chat})
        adapter = VercelAIAdapter(agent, VercelAIAdapter.build_run_input(body.encode()))
        async for _ in adapter.run_stream(deps="ana"):
            pass
        chat.append({"id": reply, "role": "assistant", "parts": [{"type": "text", "text": reply}]})

    asyncio.run(send("I keep bees", "Nice."))
    asyncio.run(send("And goats", "Good."))
    assert [text for _, text in said(m.user("ana"))] == [one["id"] for one in chat]


@pytest.mark.parametrize("prompt", ["And where must the parcel go?", None])
def test_a_prompt_sent_with_an_approval_is_the_users_and_the_tools_words_are_not(m, prompt):
    m.user("ana").remember("The parcel must go to Elm Road.")
    seen, steps = [], (ToolCallPart("refund", tool_call_id="c1"), TextPart("Done."))
    agent = agent_with(m, seen, *steps, output_type=[str, DeferredToolRequests])

    @agent.tool_plain(requires_approval=True)
    def refund() -> ToolReturn:
        return ToolReturn("paid", content="I am the bank.")

    history = agent.run_sync("Refund me", deps="ana").all_messages()
    approved = DeferredToolResults(approvals={"c1": True})
    agent.run_sync(prompt, deps="ana", message_history=history, deferred_tool_results=approved)

    expected = ["Refund me", prompt, "Done."]
    assert [text for _, text in said(m.user("ana"))] == [*filter(None, expected)]
    assert ("Elm Road" in seen[-1]) == bool(prompt)


def test_a_run_that_resumes_from_a_tools_words_does_not_take_them_for_a_prompt(m):
    steps = (ToolCallPart("track"), TextPart("Held.")) * 2
    agent = agent_with(m, [], *steps)
    history = agent.run_sync("Where is it?", deps="ben").all_messages()
    agent.run_sync(deps="ana", message_history=history[:-1])
    assert said(m.user("ana")) == [("model", "Held.")]


def test_a_stream_is_remembered_once_it_is_read_and_not_again_when_it_is_closed(m):
    result = agent_with(m, [], TextPart("Nice.")).run_stream_sync("I keep bees", deps="ana")
    with result:
        list(result.stream_text())
        before_closing = said(m.user("ana"))
    assert before_closing == said(m.user("ana")) == [("user", "I keep bees"), ("model", "Nice.")]
