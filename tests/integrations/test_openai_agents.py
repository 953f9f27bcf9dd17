import asyncio

import pytest
from agents import Agent, RunConfig, Runner, Session, SQLiteSession, function_tool
from agents.testing import ScriptedModel, assistant_message, function_call

from memstrata import AsyncMemstrata
from memstrata.integrations.openai_agents import MemstrataSession


@function_tool
def track() -> str:
    """Where the parcel is."""
    return "depot=Leeds state=held"


def run(session, prompt, *steps, streamed=False):
    """The inputs that the model was given."""
    model = ScriptedModel([[step] for step in steps])
    agent = Agent(name="Support", instructions="Be brief.", model=model, tools=[track])
    adding = getattr(session, "add_context", None)
    config = RunConfig(call_model_input_filter=adding, tracing_disabled=True)

    async def to_the_end():
        if not streamed:
            return await Runner.run(agent, prompt, session=session, run_config=config)
        result = Runner.run_streamed(agent, prompt, session=session, run_config=config)
        return [event async for event in result.stream_events()]

    asyncio.run(to_the_end())
    return [call.input for call in model.calls]


def with_a_tool():
    return function_call("track", "{}", call_id="c1"), assistant_message("It is at customs.")


def said(view):
    return [(one.author, one.content) for one in reversed(view.list("raw"))]


@pytest.mark.parametrize("streamed", [False, True])
def test_each_model_call_gets_context_and_the_history_stays_verbatim(m, streamed):
    ana = m.user("ana")
    ana.remember("The parcel must go to Elm Road.")
    m.user("ben").remember("The parcel must go to Oak Lane.")
    plain, session = SQLiteSession("t1"), MemstrataSession(SQLiteSession("t1"), ana)
    assert isinstance(session, Session)

    run(plain, "Where is the parcel?", *with_a_tool(), streamed=streamed)
    inputs = run(session, "Where is the parcel?", *with_a_tool(), streamed=streamed)

    assert [str(given).count("Elm Road") for given in inputs] == [1, 1]
    assert "Oak Lane" not in str(inputs)
    assert inputs[0][-1]["content"] == "Where is the parcel?"
    assert asyncio.run(session.get_items()) == asyncio.run(plain.get_items())
    assert said(ana) == [("user", "Where is the parcel?"), ("model", "It is at customs.")]


def test_what_was_said_in_one_session_reaches_the_next():
    memory = AsyncMemstrata()
    first = MemstrataSession(SQLiteSession("t1"), memory.user("ana"))
    run(first, "My bicycle is a Brompton.", assistant_message("Nice."))
    asyncio.run(first.clear_session())
    assert asyncio.run(first.get_items()) == []

    second = MemstrataSession(SQLiteSession("t2"), memory.user("ana"))
    assert "Brompton" in str(run(second, "What is my bicycle?", assistant_message("That one.")))
    memory.sync.close()


def test_a_popped_item_leaves_memory_too(m):
    session = MemstrataSession(SQLiteSession("t1"), ana := m.user("ana"))
    for prompt in ("yes", "yes"):
        run(session, prompt, *with_a_tool())
    assert len(said(ana)) == 4

    popped = [asyncio.run(session.pop_item()) for _ in range(4)]
    assert popped[-1] == {"role": "user", "content": "yes"}
    assert said(ana) == [("user", "yes"), ("model", "It is at customs.")]


def test_a_prompt_past_the_limit_of_a_query_still_gets_its_context(m):
    m.remember("Invoices go to Priya.")
    session = MemstrataSession(SQLiteSession("t1"), m)
    prompt = "雨雨雨\n" * 7000 + "\nWho do invoices go to?"
    assert "Priya" in str(run(session, prompt, assistant_message("Her.")))
