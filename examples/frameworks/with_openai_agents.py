"""An agent of the OpenAI Agents SDK that remembers from one session to the next."""

from agents import Agent, RunConfig, Runner, SQLiteSession
from agents.testing import ScriptedModel, assistant_message

from memstrata import Memstrata
from memstrata.integrations.openai_agents import MemstrataSession

# It stands in for your model, so that this runs with no API key.
model = ScriptedModel([[assistant_message("Noted.")], [assistant_message("There.")]])
agent = Agent(name="Assistant", model=model)
m = Memstrata("example")

for conversation, prompt in (("monday", "I moved to Lisbon."), ("friday", "Where do I live?")):
    session = MemstrataSession(SQLiteSession(conversation), m.user("ana"))
    config = RunConfig(call_model_input_filter=session.add_context, tracing_disabled=True)
    Runner.run_sync(agent, prompt, session=session, run_config=config)

print(model.last_call.input[0]["content"])
